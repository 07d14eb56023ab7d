"""Publish the baselines: their runs as data, and their figure. `make tables` then rewrites the table.

fridgefeast benchmark suite --out results  # or another of `PUBLISHED_CONFIGS`
python docs/publish_baselines.py results
"""

import itertools
import json
import sys
from pathlib import Path

from fridgefeast_env.core.contract import Json
from fridgefeast_training.benchmark.harness import RUNS, read_plan
from fridgefeast_training.benchmark.results import plots, run_file
from fridgefeast_training.benchmark.results.runs import (
    PUBLISHED,
    PUBLISHED_CONFIGS,
    RESULTS_FORMAT,
    Results,
    read_results,
)
from fridgefeast_training.benchmark.trial import Trial

DOCS = Path(__file__).parent
LEFT_OUT = {"policy"}  # The policy files are not shipped.


def compact(value: object) -> object:
    if isinstance(value, dict):
        return {key: compact(each) for key, each in value.items() if key not in LEFT_OUT}
    if isinstance(value, list):
        return list(map(compact, value))
    return round(value, 6) if isinstance(value, float) else value


def record_of(trial: Trial, folders: list[Path], published: list[Json]) -> Json | None:
    """The trial's run in one of the folders, or else the one that is published already."""
    new = (run_file.finished(folder / RUNS, trial) for folder in folders)
    old = (run for run in published if run | trial.identity() == run)
    return next(filter(None, itertools.chain(new, old)), None)


def publish(folders: list[Path]) -> None:
    """Write a results file with a line for each run. An algorithm and a task go in once all their seeds are done."""
    published = read_results(PUBLISHED).runs
    trials = [trial for config in PUBLISHED_CONFIGS for trial in read_plan(config, {})]
    runs = []
    tasks = {}
    for (_, task), seeds in itertools.groupby(trials, lambda trial: (trial.algo, trial.task)):
        records = [record_of(trial, folders, published) for trial in seeds]
        if all(records):
            runs += records
            tasks[task.id] = task.model_dump(exclude_defaults=True)
    lines = ",\n".join(json.dumps(compact(run), separators=(",", ":")) for run in runs)
    PUBLISHED.write_text(f'{{"format": {RESULTS_FORMAT},\n"tasks": {json.dumps(tasks)},\n"runs": [\n{lines}\n]}}\n')
    print(f"{PUBLISHED}: {len(runs)} of {len(trials)} runs")


def draw() -> None:
    """The learning curves of the default suite."""
    trials = read_plan("suite", {})
    names = {(trial.algo.label, trial.task.id): trial.algo.name for trial in trials}
    published = read_results(PUBLISHED).runs
    runs = [run | {"algo": name} for run in published if (name := names.get((run["algo"], run["task"])))]
    plots.curves(DOCS / "images/baselines.png", Results({trial.task.id: trial.task for trial in trials}, runs), "steps")


if __name__ == "__main__":
    publish(list(map(Path, sys.argv[1:])))
    draw()
