"""What can be checked of the wrappers without the machines that they are for."""

import re

import pytest
from harness import write

from grader.sandbox import seatbelt
from grader.sandbox.next_step import how_to_allow_namespaces
from grader.sandbox.readable_paths import Layer

ALLOWED = {"proc/sys/user/max_user_namespaces": "63000\n", "proc/sys/kernel/unprivileged_userns_clone": "1\n"}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"proc/sys/user/max_user_namespaces": "0\n"}, "sysctl user.max_user_namespaces=15000"),
        ({"proc/sys/kernel/unprivileged_userns_clone": "0\n"}, "sysctl kernel.unprivileged_userns_clone=1"),
        ({"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n"}, "apparmor_restrict_unprivileged_userns=0"),
        ({".dockerenv": ""}, "--security-opt seccomp=unconfined"),
        ({}, "administrator"),
    ],
)
def test_the_step_undoes_what_forbids_user_namespaces(tmp_path, files, words):
    assert words in how_to_allow_namespaces(write(tmp_path, ALLOWED | files))


def test_the_macos_profile_takes_paths_as_parameters_and_keeps_their_order(monkeypatch):
    monkeypatch.setattr(seatbelt, "PROGRAM", __file__)
    layers = [Layer("/libraries", True), Layer('/libraries/odd ")(name', False), Layer("/libraries/env", True)]
    _, _, profile, *options, _ = seatbelt.Seatbelt().command(layers, "/scratch")
    parameters = dict(option.removeprefix("-D").split("=", 1) for option in options)
    assert set(re.findall(r'\(param "(\w+)"\)', profile)) == parameters.keys()
    rules = re.findall(r'\((allow|deny) file-read\* .*"(PATH_\d+)"', profile)
    assert [Layer(parameters[name], action == "allow") for action, name in rules] == layers
    code = re.sub(r";.*", "", profile)
    assert code.count("(") == code.count(")") and "odd" not in code
