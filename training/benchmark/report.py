"""A benchmark's results as JSON, CSV, plots and a summary."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.stats import trim_mean

from fridgefeast_env.core import seeds
from fridgefeast_env.core.contract import Json
from fridgefeast_env.core.seeds import Stream
from fridgefeast_env.documents.files import write_atomically, write_json
from fridgefeast_env.documents.outputs import PLOT, Kind, Output, json_with, starting_with
from fridgefeast_env.engine.arrays import Doubles
from fridgefeast_env.reports import figures
from fridgefeast_env.reports.intervals import Estimate, estimate
from fridgefeast_env.reports.tables import to_csv, to_text

RESULTS_FORMAT = 1
RESAMPLES = 5000
ALL_TASKS = "all tasks"
COLUMNS = (
    "task",
    "algo",
    "seed",
    "budget",
    "steps",
    "seconds",
    "win_share",
    "training_forfeits",
    "evaluation_forfeits",
    "error",
)


def outputs(folder: Path) -> list[Output]:
    """The files that `write` replaces."""
    kinds = {
        "results.json": json_with("a benchmark's results", "tasks", "summary", "runs"),
        "results.csv": Kind("a benchmark's results", lambda data: b"task,algo,seed," in data[:20]),
        "curves-steps.png": PLOT,
        "curves-seconds.png": PLOT,
        "summary.txt": starting_with("a benchmark's summary", b"algorithm"),
    }
    return [Output("--out", folder / name, kind) for name, kind in kinds.items()]


def interquartile_mean(by_task: Sequence[Doubles]) -> Estimate:
    """The mean of the middle half of all runs. Its interval resamples the seeds within each task."""
    generator = seeds.generator(0, Stream.BOOTSTRAP)
    draws = np.concatenate([generator.choice(shares, (RESAMPLES, len(shares))) for shares in by_task], axis=1)
    return estimate(trim_mean(np.concatenate(by_task), 0.25), trim_mean(draws, 0.25, axis=1))


def write(folder: Path, runs: list[Json], tasks: Json) -> str:
    groups: dict[str, dict[str, list[Json]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        if run["error"] is None:
            groups[run["algo"]][run["task"]].append(run)
    summary = []
    for algo, by_task in groups.items():
        summary += [_summarise(algo, task, [part]) for task, part in by_task.items()]
        if len(by_task) == len(tasks) > 1:
            summary.append(_summarise(algo, ALL_TASKS, list(by_task.values())))
    write_json(folder / "results.json", {"format": RESULTS_FORMAT, "tasks": tasks, "summary": summary, "runs": runs})
    write_atomically(folder / "results.csv", to_csv([COLUMNS, *([run.get(key) for key in COLUMNS] for run in runs)]))
    for axis in ("steps", "seconds"):
        _plot(folder / f"curves-{axis}.png", groups, list(tasks), axis)
    text = _as_text(summary, runs)
    write_atomically(folder / "summary.txt", text + "\n")
    return text


def _summarise(algo: str, task: str, parts: list[list[Json]]) -> Json:
    runs = [run for part in parts for run in part]
    middle = interquartile_mean([np.array([run["win_share"] for run in part]) for part in parts])
    return {
        "algo": algo,
        "task": task,
        "runs": len(runs),
        "mean": float(np.mean([run["win_share"] for run in runs])),
        "iqm": middle.value,
        "iqm_interval": middle[1:],
        "seconds": float(np.median([run["seconds"] for run in runs])),
        **{key: sum(run[key] for run in runs) for key in ("training_forfeits", "evaluation_forfeits")},
    }


def _as_text(summary: list[Json], runs: list[Json]) -> str:
    rows = [
        [
            "algorithm",
            "task",
            "runs",
            "mean win share",
            "interquartile mean (95%)",
            "seconds",
            "forfeits: training, evaluation",
        ]
    ]
    for row in summary:
        shares = f"{row['mean']:.1%}", Estimate(row["iqm"], *row["iqm_interval"]).as_percent()
        forfeits = f"{row['training_forfeits']}, {row['evaluation_forfeits']}"
        rows.append([row["algo"], row["task"], str(row["runs"]), *shares, f"{row['seconds']:.0f}", forfeits])
    failed = (
        f"FAILED: {run['algo']} on {run['task']}, seed {run['seed']}: {run['error']}" for run in runs if run["error"]
    )
    return "\n".join([to_text(rows), *failed])


def _plot(path: Path, groups: dict[str, dict[str, list[Json]]], tasks: list[str], axis: str) -> None:
    """A faint line for each seed, and a strong one for their mean."""
    figure = figures.new_figure(4 * len(tasks) + 1, 3.4)
    for axes, task in zip(figure.subplots(1, len(tasks), squeeze=False)[0], tasks, strict=True):
        for number, (algo, by_task) in enumerate(groups.items()):
            curves = [
                np.array([[point[axis], point["win_share"]] for point in run["curve"]]) for run in by_task.get(task, [])
            ]
            for curve in curves:
                axes.plot(*curve.T, color=f"C{number}", alpha=0.25, marker=".")
            if curves:
                points = min(map(len, curves))
                mean = np.mean([curve[-points:] for curve in curves], axis=0)
                axes.plot(*mean.T, color=f"C{number}", marker="o", linewidth=2, label=figures.plain(algo))
        axes.set(xlabel=axis, ylabel="win share", xlim=0, ylim=0)
        axes.locator_params(axis="x", nbins=4)
        figures.tidy(axes, task)
        if axes.lines:
            axes.legend(frameon=False)
    figures.save(figure, path)
