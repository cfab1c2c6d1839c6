"""What the command and the package say about themselves."""

import re
from importlib import metadata, resources

import pytest
from harness import RIGHT, run, small_course, write

LOG_LINE = re.compile(r"^\d\d:\d\d:\d\d student: the automatic score is 7", re.M)


def test_the_version_is_the_packages():
    assert run("--version").stdout == f"grader {metadata.version('pac-grader')}\n"


def test_each_commands_help_has_an_example_of_it():
    commands = re.findall(r"^  (\w+) ", run("--help").stdout.partition("Commands:")[2], re.M)
    assert {"check", "grade", "batch", "verify"} <= set(commands)
    for command in commands:
        assert re.search(rf"Examples?:\n +grader {command}\b", run(command, "--help").stdout), command


@pytest.mark.parametrize(
    ("words", "logs"), [("--verbose grade", True), ("grade --verbose", True), ("-v grade -v", True), ("grade", False)]
)
def test_verbose_logs_to_standard_error_from_either_side_of_the_subcommand(tmp_path, words, logs):
    course, work = small_course(tmp_path / "course"), write(tmp_path, {"student.py": RIGHT}) / "student.py"
    done = run(*words.split(), work, "--course", course)
    assert len(LOG_LINE.findall(done.stderr)) == logs
    assert not LOG_LINE.search(done.stdout)


def test_the_package_says_that_it_is_typed():
    assert resources.files("grader").joinpath("py.typed").is_file()
