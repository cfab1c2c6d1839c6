"""Ends a run of the tests with the replay's counts. They travel in the tests' reports, so several workers add up."""

from collections import Counter

import pytest

from harness.replay import REPLAYED, TALLY


@pytest.fixture(autouse=True)
def replay_counts(record_property):
    yield
    record_property("claims", dict(TALLY))
    TALLY.clear()


def pytest_terminal_summary(terminalreporter):
    endings = (report for report in terminalreporter.stats.get("", ()) if report.when == "teardown")
    counts = sum((Counter(dict(report.user_properties).get("claims")) for report in endings), Counter())
    for reason, count in counts.most_common():
        terminalreporter.write_line(
            f"Claims in feedback, {reason if reason == REPLAYED else f'left out ({reason})'}: {count:,}"
        )
