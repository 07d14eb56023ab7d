"""The statistics of a benchmark's results, as they stand in `results.json`."""

import itertools

import numpy as np

from fridgefeast_env.core.contract import Json
from fridgefeast_env.reports.intervals import Estimate

from . import aggregates
from .runs import Results, Suite

ALL_TASKS = "all tasks"
THRESHOLDS = np.arange(101) / 100


def summarise(results: Results) -> Json:
    rows = []
    gaps: list[Json] = []
    for algo, by_task in results.finished.items():
        rows += [_row(results, algo, task, [task]) for task in by_task]
        if len(by_task) == len(results.tasks) > 1:
            rows.append(_row(results, algo, ALL_TASKS, list(by_task)))
        gaps += filter(None, (_gap(results, algo, task) for task in by_task))
    return {"summary": rows, "gaps": gaps, "suites": [_suite(results, suite) for suite in results.suites()]}


def estimate_in(entry: Json, key: str) -> Estimate:
    return Estimate(entry[key], *entry[f"{key}_interval"])


def _entry(key: str, found: Estimate) -> Json:
    return {key: found.value, f"{key}_interval": found[1:]}


def _row(results: Results, algo: str, title: str, tasks: list[str]) -> Json:
    runs = [run for task in tasks for run in results.finished[algo][task]]
    seconds = [run["seconds"] for run in runs if run.get("seconds") is not None]
    row = {
        "algo": algo,
        "task": title,
        "runs": len(runs),
        "mean": float(np.mean([run["win_share"] for run in runs])),
        **_entry("iqm", aggregates.interquartile_mean([results.shares(algo, task) for task in tasks])),
        "seconds": float(np.median(seconds)) if seconds else None,
        **{key: sum(run[key] for run in runs) for key in ("training_forfeits", "evaluation_forfeits")},
        "simulated_steps": round(np.mean([run.get("simulated_steps", 0) for run in runs])),
        "flagged": sum(bool(run.get("flags")) for run in runs),
    }
    if len(tasks) == 1 and all(run.get("exploitability") for run in runs):
        shares = np.array([run["exploitability"]["win_share"] for run in runs])
        row |= _entry("exploitability", aggregates.mean(shares).within(0, 1))
    return row


def _gap(results: Results, algo: str, task: str) -> Json | None:
    """What a learner wins with the cards that it knows, or with the secrets, and what it wins without."""
    shares = results.shares(algo, task)
    control = results.tasks[task].control
    if all(run.get("training_win_share") is not None for run in results.finished[algo][task]):
        kind = "cards"
        known = results.shares(algo, task, "training_win_share")
        unknown = shares
        gap = aggregates.mean(known - unknown)
    elif control is not None and control in results.finished[algo]:
        kind = "secrets"
        known = shares
        unknown = results.shares(algo, control)
        gap = aggregates.difference_of_means(known, unknown)
    else:
        return None
    means = {"known": float(known.mean()), "unknown": float(unknown.mean())}
    return {"algo": algo, "task": task, "kind": kind} | means | _entry("gap", gap)


def _suite(results: Results, suite: Suite) -> Json:
    scores = {algo: [results.shares(algo, task) for task in suite.tasks] for algo in suite.algos}
    profiles = {}
    for algo, by_task in scores.items():
        shares, lows, highs = zip(*aggregates.performance_profile(by_task, THRESHOLDS), strict=True)
        profiles[algo] = {"share": shares, "low": lows, "high": highs}
    improvement = [
        {"algo": one, "over": other}
        | _entry("probability", aggregates.probability_of_improvement(scores[one], scores[other]))
        for one, other in itertools.combinations(suite.algos, 2)
    ]
    return {"tasks": suite.tasks, "thresholds": THRESHOLDS.tolist(), "profiles": profiles, "improvement": improvement}


def suite_title(suite: Json) -> str:
    first, *rest = suite["tasks"]
    return f"{first} and {len(rest)} more" if rest else first
