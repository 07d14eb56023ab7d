"""A benchmark's figures. An algorithm has one colour in all of them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fridgefeast_env.core.contract import Json
from fridgefeast_env.reports import figures

from .runs import Results
from .summary import estimate_in, suite_title

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COLUMNS = 4
PANEL_INCHES = 4, 3.2
BAR_INCHES = 0.3


def curves(path: Path, results: Results, axis: str) -> None:
    """A faint line for each seed, and a strong one for their mean."""
    figure, panels = _panels(len(results.tasks))
    for axes, task in zip(panels, results.tasks, strict=True):
        for algo, by_task in results.finished.items():
            runs = [run for run in by_task.get(task, []) if run.get(axis) is not None]
            lines = [np.array([[point[axis], point["win_share"]] for point in run["curve"]]) for run in runs]
            colour = _colour(results, algo)
            for line in lines:
                axes.plot(*line.T, color=colour, alpha=0.25, marker=".")
            if lines:
                points = min(map(len, lines))
                mean = np.mean([line[-points:] for line in lines], axis=0)
                axes.plot(*mean.T, color=colour, marker="o", linewidth=2, label=figures.plain(algo))
        axes.set(xlabel=axis, ylabel="win share", xlim=0, ylim=0)
        axes.locator_params(axis="x", nbins=4)
        _finish(axes, task)
    figures.save(figure, path)


def profiles(path: Path, results: Results, suites: list[Json]) -> None:
    """A panel for each suite, with each algorithm's performance profile in its 95% band."""
    figure, panels = _panels(len(suites))
    for axes, suite in zip(panels, suites, strict=True):
        for algo, profile in suite["profiles"].items():
            style: Json = {"color": _colour(results, algo)}
            axes.plot(suite["thresholds"], profile["share"], linewidth=2, label=figures.plain(algo), **style)
            axes.fill_between(suite["thresholds"], profile["low"], profile["high"], alpha=0.2, linewidth=0, **style)
        axes.set(xlabel="win share", ylabel="share of runs above it", xlim=(0, 1), ylim=(-0.02, 1.02))
        _finish(axes, suite_title(suite))
    figures.save(figure, path)


def improvement(path: Path, suites: list[Json]) -> None:
    """A bar for each pair of algorithms in each suite."""
    suites = [suite for suite in suites if suite["improvement"]]
    heights = [BAR_INCHES * len(suite["improvement"]) + 0.3 for suite in suites]
    figure = figures.new_figure(8, sum(heights) + 0.4 * len(suites) + 0.6)
    if not suites:
        figure.suptitle("No two algorithms ran the same task.")
    else:
        panels = figure.subplots(len(suites), squeeze=False, sharex=True, height_ratios=heights)[:, 0]
        for axes, suite in zip(panels, suites, strict=True):
            rows = {
                f"{pair['algo']} > {pair['over']}": estimate_in(pair, "probability") for pair in suite["improvement"]
            }
            figures.bars(axes, suite_title(suite), rows)
            axes.axvline(0.5, color="grey", linestyle=":")
        panels[-1].set(xlabel="probability of improvement", xlim=(-0.01, 1.01))
    figures.save(figure, path)


def _panels(count: int) -> tuple["Figure", Sequence["Axes"]]:
    columns = max(1, min(count, COLUMNS))
    rows = max(1, -(-count // columns))
    figure = figures.new_figure(PANEL_INCHES[0] * columns + 1, PANEL_INCHES[1] * rows + 0.2)
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _colour(results: Results, algo: str) -> str:
    return f"C{list(results.finished).index(algo)}"


def _finish(axes: "Axes", title: str) -> None:
    figures.tidy(axes, title)
    if axes.lines:
        axes.legend(frameon=False)
