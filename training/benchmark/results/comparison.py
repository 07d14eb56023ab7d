"""Setting one's own results beside others, such as the published ones. Nothing is run."""

import warnings
from collections.abc import Iterable
from pathlib import Path

from fridgefeast_env.core.contract import Json

from . import report
from .runs import PUBLISHED, Results, read_results

COMPARISON = "comparison"
CONDITIONS = "task", "budget", "evaluation_games", "cards"  # Runs can be compared if these are the same.


class Comparison:
    """Made before any run begins, so that results which cannot be read, or compared, cost no time."""

    def __init__(self, source: str | None) -> None:
        self._name = "the published results" if source is None else source
        self._suffix = "published" if source is None else "reference"
        self._runs = [run for run in read_results(source or PUBLISHED).runs if run["error"] is None]

    def check(self, folder: Path, own_runs: Iterable[Json]) -> None:
        """Refuse runs of which none has a match, and warn of the tasks that will be left out."""
        known = set(map(_conditions, self._runs))
        is_matched = {run["task"]: _conditions(run) in known for run in own_runs}
        cause = f"with the same steps, games and cards in {self._name}"
        if not any(is_matched.values()):
            raise ValueError(f"--compare: there is no run of {', '.join(is_matched) or 'these tasks'} {cause}")
        for task, has_match in is_matched.items():
            if not has_match:
                warnings.warn(f"--compare leaves out {task}, which has no run {cause}", stacklevel=2)
        report.prepare(folder / COMPARISON)

    def write(self, folder: Path, own: Results) -> str:
        """Write a report of both sets of runs, and return its summary."""
        shared = set(map(_conditions, own.runs)) & set(map(_conditions, self._runs))
        others = [run | {"algo": f"{run['algo']} ({self._suffix})"} for run in self._runs]
        runs = [run for run in own.runs + others if _conditions(run) in shared]
        return report.write(folder / COMPARISON, Results({run["task"]: own.tasks[run["task"]] for run in runs}, runs))


def _conditions(run: Json) -> tuple[object, ...]:
    return tuple(run[key] for key in CONDITIONS)
