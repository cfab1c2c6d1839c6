"""Records the figures that a call draws, and reads them as plots. Nothing here imports Matplotlib first.

While it records, pyplot draws off screen and keeps every figure, and figures that were already open are set aside.
So no window opens in the judge, and a student's live notebook is left as it was.
"""

import io
import sys
import warnings
from contextlib import ExitStack, suppress
from importlib.machinery import ModuleSpec, PathFinder
from types import SimpleNamespace
from typing import Any

import numpy as np

from grader.guest.axes import read_axes
from grader.wire.plots import Plot

_PYPLOT = "matplotlib.pyplot"
_PICTURE_PIXELS = 560  # along the longer side
_drawn: list[Any] = []  # the figures of the latest recording
_touched: dict[Any, None] = {}  # all that it changed, which may include figures made before it
_recording = ExitStack()  # undoes all that a recording changed


def close_figures() -> None:
    """Starts to record, with no figure open. `take_plots` or `stop_recording` must follow."""
    stop_recording()
    _drawn.clear()
    _touched.clear()
    if _PYPLOT in sys.modules:
        _record(sys.modules[_PYPLOT])
    else:
        sys.meta_path.insert(0, finder := _PyplotFinder())
        _recording.callback(sys.meta_path.remove, finder)


def stop_recording() -> None:
    """Gives pyplot back its own back end and open figures. It does nothing if there is no recording."""
    _recording.close()


def before_statement(starts_cell: bool) -> None:
    """Makes pyplot act while a file loads as it did for the student: a figure ends with its cell, or when shown."""
    if pyplot := sys.modules.get(_PYPLOT):
        vars(pyplot)["show"] = _show
        if starts_cell:
            pyplot.close("all")


def take_plots(value: object) -> tuple[list[Plot], bool]:
    """Ends the recording. Returns the plots of `value` and True, or if it has none those drawn and False."""
    stop_recording()
    own = _axes_of(value)
    return [plot for _, plot in _read(own)], bool(own)


def picture(value: object) -> bytes:
    """Returns a small PNG of the figures that `take_plots` reads, one below another, or b"" if there are none."""
    stop_recording()
    figures = list(dict.fromkeys(axes.figure.figure for axes, _ in _read(_axes_of(value))))
    with suppress(Exception), warnings.catch_warnings():  # text that cannot be typeset fails only when it is drawn
        warnings.simplefilter("ignore")
        return _stacked_png(figures[:4]) if figures else b""
    return b""


def _read(own: list[Any]) -> list[tuple[Any, Plot]]:
    """Reads these axes; or else those of the figures that pyplot made; or else those of any figure drawn on."""
    if own:
        return _plots_on(own)
    made, touched = ([axes for figure in figures for axes in figure.axes] for figures in (_drawn, _touched))
    return _plots_on(made) or _plots_on(touched)


def _plots_on(every: list[Any]) -> list[tuple[Any, Plot]]:
    """Reads some axes. Empty ones and colour bars are left out."""
    pairs = ((axes, read_axes(axes)) for axes in every if axes.get_visible() and not hasattr(axes, "_colorbar"))
    return [(axes, plot) for axes, plot in pairs if plot.contents]


def _axes_of(value: Any, depth: int = 0) -> list[Any]:
    """Returns the axes of a figure, of a seaborn grid, of an artist, or of a sequence of such."""
    if "matplotlib.figure" not in sys.modules:
        return []
    if type(value).__module__.startswith("seaborn."):
        value = getattr(value, "figure", None)
    if isinstance(value, sys.modules["matplotlib.artist"].Artist):
        axes = value.axes
        return list(axes) if isinstance(axes, list) else [axes] if axes else []
    is_sequence = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object)
    found = []
    for item in value if is_sequence and depth < 3 and getattr(value, "ndim", 1) else ():
        if not (axes := _axes_of(item, depth + 1)):
            return []
        found += axes
    return list(dict.fromkeys(found))


def _stacked_png(figures: list[Any]) -> bytes:
    from PIL import Image  # Matplotlib needs it too

    images = []
    for figure in figures:
        data = io.BytesIO()
        figure.savefig(data, format="png", dpi=_PICTURE_PIXELS / max(figure.get_size_inches()))
        images.append(Image.open(data))
    sheet = Image.new("RGB", (max(image.width for image in images), sum(image.height for image in images)), "white")
    for index, image in enumerate(images):
        sheet.paste(image, (0, sum(above.height for above in images[:index])))
    sheet.quantize(128).save(data := io.BytesIO(), "png")
    return data.getvalue()


class _PyplotFinder:
    """Begins the recording as soon as pyplot is imported, for code that imports it inside the call."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == _PYPLOT else None
        if spec:
            loader: Any = spec.loader
            run = loader.exec_module

            def run_and_record(module: Any) -> None:
                run(module)
                _record(module)

            _replace(loader, "exec_module", run_and_record)
        return spec


def _show(*args: Any, **keywords: Any) -> None:
    """Stands for `plt.show`. What is drawn next is a new figure, as on a screen."""
    sys.modules[_PYPLOT].close("all")


def _replace(owner: Any, name: str, value: object) -> None:
    _recording.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)


def _record(pyplot: Any) -> None:
    from matplotlib._pylab_helpers import Gcf
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    saved: list[Any] = []
    savefig, clear, stale = pyplot.Figure.savefig, pyplot.clf, pyplot.Figure.stale

    def manage(number: int, figure: Any) -> Any:
        _drawn.append(figure)
        return FigureCanvasAgg.new_manager(figure, number)

    def save(figure: Any, *args: Any, **keywords: Any) -> None:
        saved.append(figure)
        savefig(figure, *args, **keywords)

    def set_stale(figure: Any, is_stale: bool) -> None:  # which Matplotlib does whenever a figure changes
        if is_stale:
            _touched[figure] = None
        stale.fset(figure, is_stale)

    backend = SimpleNamespace(
        FigureCanvas=FigureCanvasAgg,
        new_figure_manager=lambda number, *args, FigureClass=pyplot.Figure, **keywords: manage(
            number, FigureClass(*args, **keywords)
        ),
        new_figure_manager_given_figure=manage,
        draw_if_interactive=lambda: None,
        show=_show,
    )
    _replace(Gcf, "figs", type(Gcf.figs)())
    _replace(pyplot, "_backend_mod", backend)
    _replace(pyplot, "switch_backend", lambda name: None)
    _replace(pyplot.Figure, "savefig", save)
    _replace(pyplot.Figure, "stale", stale.setter(set_stale))
    _replace(pyplot, "clf", lambda: pyplot.close() if pyplot.gcf() in saved else clear())
