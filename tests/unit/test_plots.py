"""Real Matplotlib figures, read as plots, sent as trees and compared."""

import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from grader.checks.alignment import aligned
from grader.checks.compare import difference, leaves, normal
from grader.checks.expectations import tree_of
from grader.guest.figures import close_figures, picture, stop_recording, take_plots
from grader.wire.decode import Malformed, inert_value
from grader.wire.literals import literal

x, y, z, names = [1, 2, 3, 4], [3.5, 1.0, 4.0, 1.5], [2, 7, 1, 8], ["n", "e", "s", "w"]
SCOPE = {
    "plt": plt,
    "np": np,
    "pd": pd,
    "x": x,
    "y": y,
    "z": z,
    "names": names,
    "table": pd.DataFrame({"y": y, "z": z}, index=names),
    "long": pd.Series(np.arange(12) ** 2, index=list("abcdefghijkl")),
    "dated": lambda every: pd.Series(y, index=pd.date_range("2021-01-31", periods=4, freq=every)),
}
TWO = "plt.plot(x, y, label='Y'); plt.plot(x, z, label='Z'); plt.legend()"
LABELLED = "plt.plot(x, y); plt.xlabel('Day of year')"


def drawn(code):
    close_figures()
    try:
        exec(code, dict(SCOPE))
    finally:
        stop_recording()
    return normal(inert_value(tree_of(take_plots(None)[0])))


def said(got, expected, ignore=()):
    return str(difference(*aligned(drawn(got), drawn(expected), ignore), 1e-6, 1e-9) or "")


SAME = [
    ("plt.plot(x, y, drawstyle='steps-post')", "plt.step(x, y, where='post')"),
    ("plt.plot(x[::-1], y[::-1], 'ro'); plt.grid(); plt.title('Mine'); plt.axhline(0)", "plt.scatter(x, y)"),
    ("plt.scatter(x[:2], y[:2]); plt.scatter(x[2:], y[2:])", "plt.scatter(x, y, c=z); plt.colorbar()"),
    ("plt.plot(x, y); plt.scatter(x, y); plt.show(); plt.figure()", "plt.subplots()[1].plot(x, y, 'o-')"),
    ("plt.plot(x, y); plt.savefig(__import__('io').BytesIO()); plt.clf()", "plt.plot(x, y); plt.close()"),
    ("plt.plot(z); plt.clf(); plt.plot(x, y)", "plt.plot(x, y)"),
    ("h, e = np.histogram(y, 5); plt.bar(e[:-1], h, np.diff(e), align='edge')", "plt.hist(y, 5, rwidth=0.9)"),
    ("plt.hist(y, 5, histtype='step')", "pd.Series(y).hist(bins=5)"),
    ("plt.hist(y, 5, histtype='stepfilled')", "plt.stairs(*np.histogram(y, 5))"),
    ("plt.bar(names[::-1], y[::-1])", "table[['y']].plot.bar()"),
    ("plt.barh(x, y); plt.yticks(x, names)", "table.y.plot.barh()"),
    ("plt.bar(x, y)", "pd.Series(y, x).plot.bar()"),
    (
        "plt.bar(names, z, label='z'); plt.bar(names, y, bottom=z, label='y'); plt.legend()",
        "table.plot.bar(stacked=True)",
    ),
    ("plt.plot(names, z); plt.plot(names, y); plt.legend(['Z', 'Y'])", "table.plot()"),
    ("plt.plot(long)", "long.plot()"),
    ("plt.plot(x, y); plt.xticks(x, names)", "plt.plot(x, y)"),
    *((f"plt.plot(dated({every!r}))", f"dated({every!r}).plot()") for every in ("D", "W", "MS", "2D", "h")),
    ("plt.plot(dated(pd.offsets.MonthEnd()))", "dated(pd.offsets.MonthEnd()).plot()"),
    *((f"plt.bar(dated({every!r}).index, y)", f"dated({every!r}).plot.bar()") for every in "DW"),
    ("plt.plot([2, 4, 1], [4, 8, 2])", "plt.plot([1, 4], [2, 8])"),
    ("plt.plot(x, y); plt.hlines(2, 1, 4)", "plt.plot(x, y); plt.axhline(2)"),
    ("plt.plot(x, y); plt.axvline(2)", "plt.plot(x, y); plt.plot([2, 2], [0, 4])"),
    ("plt.bar(names, y, yerr=1)", "plt.bar(names, y)"),
    ("plt.boxplot(y + [99], widths=0.7, patch_artist=True, showmeans=True)", "plt.boxplot(y + [99])"),
    ("plt.boxplot([z, y]); plt.xticks([1, 2], ['Z', 'Y'])", "table.plot.box()"),
    ("plt.pcolormesh([y, z])", "plt.imshow([y, z], cmap='gray')"),
    ("table.y[::-1].plot.pie()", "plt.pie(y, labels=names)"),
    ("plt.semilogy(x, y); plt.fill_between(x, y)", "plt.plot(x, y); plt.yscale('log')"),
    ("plt.plot(x, y); plt.xlabel('day of  YEAR ')", LABELLED),
    ("plt.plot(x, y); plt.xlabel('When')", LABELLED, ["wording"]),
    (TWO.replace("'Y'", "'first'"), TWO, ["wording"]),
]
DIFFERENT = [
    ("plt.step(x, y)", "plt.plot(x, y)", "wrong"),
    ("plt.step(x, y, where='pre')", "plt.step(x, y, where='post')", "wrong"),
    ("plt.figure()", "plt.plot(x, y)", "There is no plot"),
    ("plt.plot(x, y); plt.show(); plt.plot(x, z)", TWO, "expected 1, got 2"),
    ("plt.plot(x, y)", TWO, "number of lines in the plot: expected 2, got 1"),
    ("plt.plot(x, y)", "plt.scatter(x, y)", "should show points"),
    ("plt.plot(x, z)", "plt.plot(x, y)", "wrong y values"),
    ("plt.plot(y)", "plt.plot(x, y)", "wrong x values"),
    ("plt.plot([2, 1, 3, 4], [1, 3.5, 4, 1.5])", "plt.plot(x, y)", "wrong order"),
    ("plt.scatter(y, x)", "plt.scatter(x, y)", "belongs on the y axis"),
    ("plt.scatter(x, sorted(y))", "plt.scatter(x, y)", "wrong y values for their x values"),
    ("plt.barh(names, y)", "plt.bar(names, y)", "belongs on the y axis"),
    ("plt.bar(names[::-1], y)", "plt.bar(names, y)", "wrong heights for their names"),
    ("plt.bar(range(4), y)", "plt.bar(names, y)", "names along an axis"),
    ("plt.plot(long.index[::-1], long.values)", "long.plot()", "wrong"),
    ("plt.hist(y, 5, density=True)", "plt.hist(y, 5)", "wrong heights"),
    ("table.plot.bar()", "table.plot.bar(stacked=True)", "should be stacked"),
    ("dated('D').shift(1, 'D').plot()", "dated('D').plot()", "wrong x values"),
    ("plt.plot(x, y); plt.axhline(3)", "plt.plot(x, y); plt.axhline(2)", "horizontal line is missing"),
    ("plt.imshow([z, y])", "plt.imshow([y, z])", "images have the wrong values"),
    ("plt.boxplot(z)", "plt.boxplot(y)", "boxes have the wrong values"),
    ("plt.boxplot([z, y]); plt.xticks([1, 2], ['Y', 'Z'])", "table.plot.box()", "wrong values for their names"),
    ("plt.bar(names, y)", "plt.bar(names, y, yerr=1)", "should show lines"),
    ("plt.fill_between(x, z)", "plt.fill_between(x, y)", "wrong outline"),
    ("plt.contour([z, y])", "plt.contour([y, z])", "Cannot compare"),
    ("plt.plot(x, y)", "plt.semilogy(x, y)", "y axis should have a log scale"),
    ("plt.plot(x, y); plt.xlabel('When')", LABELLED, "x axis label is not the one"),
    ("plt.plot(x, y)", LABELLED, ["wording"], "has no x axis label"),
    (TWO.removesuffix("; plt.legend()"), TWO, ["wording"], "has no legend"),
    ("plt.plot(x, y); plt.plot(x, z); plt.legend(['Z', 'Y'])", TWO, "entry 'Z' is on the wrong data"),
]


@pytest.mark.parametrize("case", SAME, ids=lambda case: case[0])
def test_style_does_not_matter(case):
    assert drawn(case[1]) and said(*case) == ""


@pytest.mark.parametrize("case", DIFFERENT, ids=lambda case: case[0])
def test_a_difference_is_named(case):
    assert case[-1] in said(*case[:-1])


def test_a_check_can_ask_what_was_drawn():
    (plot,) = drawn("table.plot.bar(title='Wind', logy=True)")
    assert (plot.title, plot.y_scale, plot.legend) == ("Wind", "log", ("y", "z"))
    assert [(bar.name, bar.height) for bar in plot.bars if bar.label == "z"] == list(zip(names, z, strict=True))
    assert literal(tree_of(plot)) == "<a plot of 8 bars>" and 3.5 in leaves(plot)


def test_a_returned_figure_axes_or_artist_gives_only_its_own_plots():
    close_figures()
    plt.plot(z)
    figure, axes = plt.subplots(1, 2)
    lines, bars = axes[0].plot(x, y), axes[1].bar(x, y)
    found = [take_plots(value) for value in (figure, axes, (figure, axes), axes[0], lines, bars, [1], None)]
    assert [len(plots) for plots, _ in found] == [2, 2, 2, 1, 1, 1, 3, 3]
    assert [is_own for _, is_own in found] == [True] * 6 + [False] * 2
    assert picture(None).startswith(b"\x89PNG") and len(picture(figure)) < 30_000


@pytest.mark.parametrize(
    ("code", "heights"),
    [
        ("axes.clear(); axes.plot([3, 4]); plt.show()", [(3, 4)]),
        ("plt.Figure().subplots().plot([5, 6])", [(5, 6)]),
        ("axes.set_title('Old'); plt.plot([7, 8])", [(7, 8)]),
        ("pass", []),
    ],
)
def test_a_figure_that_pyplot_did_not_make_in_the_call_counts_if_only_it_is_drawn_on(code, heights):
    axes = plt.Figure().subplots()
    axes.plot([1, 2])
    close_figures()
    exec(code, {"plt": plt, "axes": axes})
    assert [plot.lines[0].y for plot in take_plots(None)[0]] == heights


@pytest.mark.parametrize("fields", [{"title": 1}, {"lines": [{"x": [1.0], "y": []}]}, {"bars": [[1]]}, [], None])
def test_a_forged_plot_is_refused(fields):
    with pytest.raises(Malformed):
        inert_value(["plot", tree_of(fields)])


def test_matplotlib_is_imported_only_by_the_call_and_is_left_as_it_was():
    code = """
import sys
from grader.guest.figures import close_figures, picture, take_plots
close_figures()
assert take_plots(None) == ([], False) and picture(None) == b"" and "matplotlib" not in sys.modules
close_figures()
import matplotlib.pyplot as plt
plt.plot([1, 2]); plt.show()
assert take_plots(None)[0][0].lines[0].y == (1, 2)
plt.switch_backend("svg")
mine = plt.figure()
close_figures()
plt.plot([3, 4]); plt.close("all")
assert len(take_plots(None)[0]) == 1 and plt.gcf() is mine and not mine.axes and plt.get_backend() == "svg"
"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=120)
