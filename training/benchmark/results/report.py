"""A benchmark's results as JSON, CSV, plots and a summary."""

from pathlib import Path

from fridgefeast_env.core.contract import Json
from fridgefeast_env.io.files import remove_partials, write_atomically, write_json
from fridgefeast_env.io.outputs import CSV, JSON, PLOT, Kind, Output, check_outputs
from fridgefeast_env.reports.tables import to_csv, to_text

from . import plots
from .runs import FILE, RESULTS_FORMAT, Results
from .summary import estimate_in, suite_title, summarise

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
    "simulated_steps",
    "exploitability",
    "training_win_share",
    "rewards",
    "opponents",
    "full_state",
    "flags",
    "policy",
)
GAP_HEADINGS = {"cards": ("training sets", "test sets"), "secrets": ("secrets shown", "secrets hidden")}


def prepare(folder: Path) -> None:
    """Refuse a folder in which `write` would replace a file of another kind, and clear away half-written ones."""
    kinds = {
        FILE: JSON,
        "results.csv": CSV,
        "curves-steps.png": PLOT,
        "curves-seconds.png": PLOT,
        "profiles.png": PLOT,
        "improvement.png": PLOT,
        "summary.txt": Kind("a text file", (".txt",)),
    }
    check_outputs(*(Output("--out", folder / name, kind) for name, kind in kinds.items()))
    for name in kinds:
        remove_partials(folder / name)


def write(folder: Path, results: Results) -> str:
    """Write every file, and return the summary's text."""
    found = summarise(results)
    tasks = {name: task.model_dump() for name, task in results.tasks.items()}
    write_json(folder / FILE, {"format": RESULTS_FORMAT, "tasks": tasks, **found, "runs": results.runs})
    write_atomically(folder / "results.csv", to_csv([COLUMNS, *map(_csv_row, results.runs)]))
    text = "\n\n".join(filter(None, [*map(to_text, tables(found)), _remarks(results.runs)]))
    write_atomically(folder / "summary.txt", text + "\n")
    for axis in ("steps", "seconds"):
        plots.curves(folder / f"curves-{axis}.png", results, axis)
    plots.profiles(folder / "profiles.png", results, found["suites"])
    plots.improvement(folder / "improvement.png", found["suites"])
    return text


def tables(found: Json) -> list[list[list[str]]]:
    """The summary's tables, each with its headings. Only the first is there when it has no rows."""
    further = [
        exploitability_table(found),
        *(_gap_table(found, kind) for kind in GAP_HEADINGS),
        improvement_table(found),
    ]
    return [_main_table(found), *(table for table in further if len(table) > 1)]


def _main_table(found: Json) -> list[list[str]]:
    shares = "mean win share", "interquartile mean (95%)"
    rows = [["algorithm", "task", "runs", *shares, "seconds", "forfeits: training, evaluation", "simulated steps"]]
    for row in found["summary"]:
        rows.append(
            [
                row["algo"],
                row["task"],
                str(row["runs"]),
                f"{row['mean']:.1%}",
                estimate_in(row, "iqm").as_percent(),
                "-" if row["seconds"] is None else f"{row['seconds']:.0f}",
                f"{row['training_forfeits']}, {row['evaluation_forfeits']}",
                f"{row['simulated_steps']:,}",
            ]
        )
    return rows


def exploitability_table(found: Json) -> list[list[str]]:
    rows = [["algorithm", "task", "win share against the judges", "win share of the best response found (95%)"]]
    for row in found["summary"]:
        if "exploitability" in row:
            rows.append(
                [row["algo"], row["task"], f"{row['mean']:.1%}", estimate_in(row, "exploitability").as_percent()]
            )
    return rows


def _gap_table(found: Json, kind: str) -> list[list[str]]:
    rows = [["algorithm", "task", *GAP_HEADINGS[kind], "gap (95%)"]]
    for gap in found["gaps"]:
        if gap["kind"] == kind:
            shares = f"{gap['known']:.1%}", f"{gap['unknown']:.1%}"
            rows.append([gap["algo"], gap["task"], *shares, estimate_in(gap, "gap").as_number("+.1%")])
    return rows


def improvement_table(found: Json) -> list[list[str]]:
    rows = [["algorithm", "over", "tasks", "probability of improvement (95%)"]]
    for suite in found["suites"]:
        for pair in suite["improvement"]:
            rows.append([pair["algo"], pair["over"], suite_title(suite), estimate_in(pair, "probability").as_percent()])
    return rows


def _remarks(runs: list[Json]) -> str:
    lines = []
    for run in runs:
        place = f"{run['algo']} on {run['task']}, seed {run['seed']}"
        if run["error"] is not None:
            lines.append(f"FAILED: {place}: {run['error']}")
        elif run.get("flags"):
            lines.append(f"FLAGGED: {place}: it {'; it '.join(run['flags'])}")
    return "\n".join(lines)


def _csv_row(run: Json) -> list[object]:
    flat = run | (run.get("audit") or {}) | {"exploitability": (run.get("exploitability") or {}).get("win_share")}
    cells = (flat.get(key) for key in COLUMNS)
    return ["; ".join(cell) if isinstance(cell, list) else cell for cell in cells]
