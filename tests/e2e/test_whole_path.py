"""From download to upload, on generated classes: the real command against a model of the TA's guide.

Set WHOLE_PATH_SEEDS to try more classes on each platform.
"""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from term import model
from term.classes import DAY, DUE, POINTS, Attempt, Decisions, Work, decide, draw_class
from term.desk import Desk, locked_course
from term.platforms import PLATFORMS

SEEDS = range(1, 1 + int(os.environ.get("WHOLE_PATH_SEEDS", 2)))


@pytest.fixture(scope="module")
def courses(tmp_path_factory):
    """The course, by whether it has a written question."""
    return {has_written: locked_course(tmp_path_factory.mktemp("term"), has_written) for has_written in (False, True)}


def desk_for(folder, courses, platform, sample):
    desk = Desk(folder / "desk", courses[sample.has_written], platform, sample)
    desk.save_download()
    desk.save_tables()
    return desk


def copy_of(desk, name):
    return replace(desk, folder=shutil.copytree(desk.folder, desk.folder.with_name(name)))


def differences(one, other):
    """The output files that differ between two desks, each with its two contents."""
    ones, others = one.outputs(), other.outputs()
    return {name: (ones.get(name), others.get(name)) for name in ones | others if ones.get(name) != others.get(name)}


def assert_follows_the_model(desk):
    """Each score and written cell is the model's, and every other cell is as exported."""
    sample, platform = desk.sample, desk.platform
    scores = desk.scores()
    assert len(scores) == len(sample.works)
    for work in sample.works:
        assert scores[platform.student(work)] == pytest.approx(model.score(sample, work)), (sample.rule, work)

    export, filled_in = desk.export(), desk.filled_in()
    kept = [at for at, title in enumerate(export[0]) if title != platform.other_assignment()]
    expected = [[row[at] for at in kept] for row in export]
    rows = {person.number: at for at, person in enumerate(sample.people, start=len(export) - len(sample.people))}
    for (number, title), value in model.written_cells(sample, platform).items():
        expected[rows[number]][expected[0].index(title)] = value if isinstance(value, str) else f"{value:.2f}"
    assert filled_in == expected


def upload(desk):
    """Puts the written scores on the platform, so that the next export holds them."""
    written = model.written_cells(desk.sample, desk.platform)
    for person in desk.sample.people:
        score = written.get((person.number, desk.platform.score_title(desk.sample)))
        if score is not None:
            person.cell, person.has_foreign_score = f"{score:.2f}", False


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", PLATFORMS)
def test_every_cell_is_the_models_before_and_after_marking(tmp_path, courses, name, seed):
    platform = PLATFORMS[name]
    desk = desk_for(tmp_path, courses, platform, draw_class(platform, seed))
    desk.run(desk.batch())
    assert_follows_the_model(desk)

    upload(desk)
    for work in desk.sample.works:
        work.attempt_seen = model.attempt_that_counts(desk.sample, work)
    decide(desk.sample, platform, seed)
    desk.save_tables()
    desk.save_marks()
    laptop = copy_of(desk, "laptop")
    desk.run(desk.batch())
    assert_follows_the_model(desk)

    (laptop.folder / "download.zip").unlink()
    laptop.run(laptop.publish())
    assert differences(laptop, desk) == {}


def assert_survives_a_kill_at_every_change(desk, arguments):
    """Kills the command before each of its changes in turn, repeats it, and compares with a run left alone."""
    whole = copy_of(desk, "whole")
    changes = whole.list_changes(arguments)
    assert_follows_the_model(whole)
    assert len(changes) > 5

    def left_wrong(number):
        cut = copy_of(desk, f"cut-{number}")
        cut.run_until_killed(arguments, number)
        cut.run(arguments)
        return sorted(differences(cut, whole))

    with ThreadPoolExecutor(2) as pool:
        wrong = pool.map(left_wrong, range(len(changes)))
    assert [(change, files) for change, files in zip(changes, wrong, strict=True) if files] == []


def small_class(platform):
    """Three students, of whom the last hands in nothing. The second has two attempts where there are attempts."""
    sample = draw_class(platform, 1)
    people = [replace(person, cell="", has_foreign_score=False, is_excused=False) for person in sample.people[:3]]
    attempts = [Attempt(DUE, frozenset({"first"})), Attempt(DUE + DAY, frozenset(POINTS))]
    works = [Work(people[:1], attempts[:1]), Work(people[1:2], attempts if platform.has_attempts else attempts[1:])]
    return replace(sample, people=people, works=works)


def test_a_first_run_can_be_killed_at_any_point(tmp_path, courses):
    platform = PLATFORMS["moodle"]
    desk = desk_for(tmp_path, courses, platform, small_class(platform))
    assert_survives_a_kill_at_every_change(desk, desk.batch())


def test_a_regrade_can_be_killed_at_any_point(tmp_path, courses):
    platform = PLATFORMS["brightspace-ids"]
    desk = desk_for(tmp_path, courses, platform, small_class(platform))
    desk.run(desk.batch())
    upload(desk)
    resubmitted, extended = desk.sample.works
    resubmitted.attempts.append(Attempt(DUE + DAY, frozenset(POINTS)))
    extended.decisions = Decisions(extension=1)
    desk.save_download()
    desk.save_tables()
    desk.save_marks()
    assert_survives_a_kill_at_every_change(desk, desk.batch())


def test_publishing_can_be_killed_at_any_point(tmp_path, courses):
    platform = PLATFORMS["canvas"]
    desk = desk_for(tmp_path, courses, platform, small_class(platform))
    desk.run(desk.batch())
    upload(desk)
    marked, overridden = desk.sample.works
    marked.decisions, overridden.decisions = Decisions(marks={"second": 1.5}), Decisions(override=7.5)
    desk.save_tables()
    desk.save_marks()
    assert_survives_a_kill_at_every_change(desk, desk.publish())
