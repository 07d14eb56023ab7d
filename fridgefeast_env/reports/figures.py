"""Plots, drawn without a display and without pyplot's global state."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..documents.files import PathLike, write_atomically

FORMATS = ("png", "svg", "pdf")


def check_path(path: PathLike | None) -> None:
    """Refuse a bad name before the work that the plot is to show."""
    if path is not None and Path(path).suffix[1:].lower() not in FORMATS:
        raise ValueError(f"{path}: a plot's name must end in .{', .'.join(FORMATS)}")


def new_figure(width: float, height: float) -> Any:
    from matplotlib.figure import Figure

    return Figure((width, height), dpi=100, layout="constrained")


def plain(text: str) -> str:
    """Matplotlib reads text between dollar signs as a formula."""
    return text.replace("$", r"\$")


def tidy(axes: Any, title: str) -> None:
    axes.set_title(plain(title), loc="left", fontsize=11)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.set_axisbelow(True)


def bars(axes: Any, title: str, rows: Mapping[str, Sequence[float]]) -> None:
    """One bar for each row of a value, its low end and its high end."""
    values = [row[0] for row in rows.values()]
    errors = [[max(row[0] - row[1], 0) for row in rows.values()], [max(row[2] - row[0], 0) for row in rows.values()]]
    axes.barh(range(len(rows)), values, xerr=errors, color="#4a8f6b", height=0.65, capsize=2)
    axes.set_yticks(range(len(rows)), list(map(plain, rows)))
    axes.set_ylim(len(rows) - 0.4, -0.6)
    tidy(axes, title)


def save(figure: Any, path: PathLike) -> None:
    file = io.BytesIO()
    figure.savefig(file, format=Path(path).suffix[1:].lower())
    write_atomically(path, file.getvalue())
