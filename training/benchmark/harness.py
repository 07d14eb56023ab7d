"""A whole benchmark: the runs that are still to do, and the files that it leaves."""

import dataclasses
from concurrent.futures import Executor, as_completed
from pathlib import Path

from tqdm import tqdm

from fridgefeast_env.core.contract import Json
from fridgefeast_env.io.locks import locked_folder
from fridgefeast_env.io.outputs import check_folder

from .algorithms.lookup import BUILT_IN
from .plan import read_plan
from .results import report, run_file
from .results.comparison import COMPARISON, Comparison
from .results.runs import FILE, Results, read_results
from .trial import Finished, Trial, run_trial

__all__ = ["compare_folder", "read_plan", "run_plan"]

RUNS = "runs"


def run_plan(
    trials: list[Trial], folder: Path, executor: Executor, comparison: Comparison | None = None
) -> tuple[str, int]:
    """Do the runs that the folder lacks, and write the report. Return the summary, and how many runs failed."""
    check_folder("--out", folder / RUNS)
    with locked_folder(folder):
        report.prepare(folder)
        if comparison:
            comparison.check(folder, (trial.identity() for trial in trials))
        trials = _with_fingerprints(trials, executor)
        results = Results({trial.task.id: trial.task for trial in trials}, _run_all(trials, folder / RUNS, executor))
        summary = report.write(folder, results)
        if comparison:
            summary += f"\n\nThe comparison, in {folder / COMPARISON}:\n\n{comparison.write(folder, results)}"
    return summary, sum(run["error"] is not None for run in results.runs)


def compare_folder(folder: Path, comparison: Comparison) -> str:
    """Compare the results that a folder has already, and return the summary."""
    if not (folder / FILE).is_file():
        raise ValueError(f"--compare: {folder} has no {FILE}; name the algorithms or tasks to run first")
    with locked_folder(folder):
        results = read_results(folder)
        comparison.check(folder, results.runs)
        return comparison.write(folder, results)


def _with_fingerprints(trials: list[Trial], executor: Executor) -> list[Trial]:
    """A user's algorithm whose code has changed is another algorithm, whose runs are still to do."""
    own = {trial.algo.label: trial.algo for trial in trials if trial.algo.name not in BUILT_IN}
    jobs = {label: executor.submit(algo.fingerprint) for label, algo in own.items()}
    known = {label: own[label]._replace(code=job.result()) for label, job in jobs.items()}
    return [dataclasses.replace(trial, algo=known.get(trial.algo.label, trial.algo)) for trial in trials]


def _run_all(trials: list[Trial], folder: Path, executor: Executor) -> list[Json]:
    """Each trial's record: the stored one, or else a new one, which is stored as soon as it comes."""
    records = {number: record for number, trial in enumerate(trials) if (record := run_file.finished(folder, trial))}
    try:
        jobs = {
            executor.submit(run_trial, trial): number for number, trial in enumerate(trials) if number not in records
        }
        for job in tqdm(as_completed(jobs), total=len(trials), initial=len(records), unit=" runs"):
            trial = trials[jobs[job]]
            error = job.exception()
            run = Finished(trial.identity() | {"error": f"its process died: {error}"}) if error else job.result()
            records[jobs[job]] = run_file.write(folder, trial, run)
    except KeyboardInterrupt:
        kept = sum(record["error"] is None for record in records.values())
        raise KeyboardInterrupt(f"stopped with {kept} of {len(trials)} runs kept; the same command goes on") from None
    return [records[number] for number in range(len(trials))]
