"""A number that a student wrote as text."""

from harness import FIRST, SECOND, grade_class, small_course

SCORES = {"f'{424242.0001:.3f}'": 7, "' 424242 '": 7, "'424243'": 3, "'nan'": 3, "'424242 or 7'": 3, "'9' * 9999": 3}


def test_a_numeral_in_a_string_is_read_as_its_number(tmp_path):
    files = {f"s{index}.py": f"{FIRST}{SECOND}third = {text}\n" for index, text in enumerate(SCORES)}
    results = grade_class(tmp_path, small_course(tmp_path / "course"), files)
    assert [results[f"s{index}"]["score"] for index in range(len(SCORES))] == list(SCORES.values())
