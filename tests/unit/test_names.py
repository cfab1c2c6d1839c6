"""File names for students' ids."""

from grader.runs.names import file_stems


def test_any_id_gets_a_file_name_of_its_own():
    ids = ["s1", "a/b", "a_b", "..", "NUL", "nul.x", "x" * 300, "x" * 301, "\u00e9", "e\u0301", "Q", "q", "end.", ""]
    stems = file_stems(ids)
    assert stems["s1"] == "s1" and stems["a_b"] == "a_b"
    assert len({stem.casefold() for stem in stems.values()}) == len(ids)
    for stem in stems.values():
        assert "/" not in stem and stem[0] != "." and len(stem) < 200 and stem.partition(".")[0].lower() != "nul"
