"""Plots, drawn without a display and without pyplot's global state."""

import io
import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..core.canvas import warn_of_missing_letters
from ..io.files import PathLike, write_atomically
from ..io.outputs import PLOT, Output

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")


def plot_output(path: PathLike | None) -> Output:
    """The output of `--plot`, for `check_outputs`. A name that gives no format is refused."""
    if path is not None and Path(path).suffix[1:].lower() not in FORMATS:
        raise ValueError(f"{path}: a plot's name must end in .{', .'.join(FORMATS)}")
    return Output("--plot", path, PLOT)


def new_figure(width: float, height: float) -> "Figure":
    """An empty figure of this size in inches."""
    from matplotlib.figure import Figure

    return Figure((width, height), dpi=100, layout="constrained")


def plain(text: str) -> str:
    """Matplotlib reads text between dollar signs as a formula."""
    return text.replace("$", r"\$")


def tidy(axes: "Axes", title: str) -> None:
    """Give a panel its title, a faint grid and no frame."""
    axes.set_title(plain(title), loc="left", fontsize=11)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.set_axisbelow(True)


def bars(axes: "Axes", title: str, rows: Mapping[str, Sequence[float]]) -> None:
    """One bar for each row of a value, its low end and its high end. An open end is an arrow."""
    from matplotlib.markers import CARETLEFTBASE, CARETRIGHTBASE

    table = np.array(list(rows.values()))
    values = table[:, 0]
    errors = np.abs(table[:, 1:].T - values)
    is_open = np.isinf(errors)
    axes.barh(range(len(rows)), values, xerr=np.where(is_open, 0, errors), color="#4a8f6b", height=0.65, capsize=2)
    for arrow, has_arrow in zip((CARETLEFTBASE, CARETRIGHTBASE), is_open, strict=True):
        axes.plot(values[has_arrow], np.flatnonzero(has_arrow), marker=arrow, linestyle="", color="black")
    axes.set_yticks(range(len(rows)), list(map(plain, rows)))
    axes.set_ylim(len(rows) - 0.4, -0.6)
    tidy(axes, title)


def save(figure: "Figure", path: PathLike) -> None:
    """Write the figure in the format that the name gives, with one warning for all the letters that the font lacks."""
    file = io.BytesIO()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure.savefig(file, format=Path(path).suffix[1:].lower())
    write_atomically(path, file.getvalue())
    missing = set()
    for warning in caught:
        if glyph := re.match(r"Glyph (\d+)", str(warning.message)):
            missing.add(chr(int(glyph[1])))
        else:
            warnings.warn(warning.message, stacklevel=2)
    warn_of_missing_letters(missing)
