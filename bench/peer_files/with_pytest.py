"""pytest on stored cases. Run in a submission's folder."""

import runpy
from functools import cache

import pytest
import stored

load = cache(runpy.run_path)


@pytest.mark.parametrize("name", stored.CHECKS)
def test_check(name):
    stored.run(name, load(f"{stored.CHECKS[name][0]}.py"))
