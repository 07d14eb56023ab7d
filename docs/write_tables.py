"""Rewrite what the docs take from the code: the tables between marks, and the published layouts. See `make tables`."""

import contextlib
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

from fridgefeast_env.cli import main
from fridgefeast_env.core import registry
from fridgefeast_training.benchmark.algorithms.lookup import Algorithm
from fridgefeast_training.benchmark.envs.networks import GRAPH, MLP
from fridgefeast_training.benchmark.results import aggregates
from fridgefeast_training.benchmark.results.runs import PUBLISHED, read_results
from fridgefeast_training.benchmark.results.summary import estimate_in, summarise
from fridgefeast_training.benchmark.tasks import Task, all_tasks
from fridgefeast_training.run.settings import Settings

DOCS = Path(__file__).parent
MARKED = re.compile(r"(<!-- generated: (\w+) ?(\w*) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(*rows: Sequence[object]) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def observation(game: str) -> str:
    layout = registry.ruleset(game).layout
    sizes = ", ".join(f"{registry.ruleset(game, num_players=seats).layout.size:,}" for seats in (2, 3, 4))
    rows = (
        [
            layout.offsets[part.name],
            f"`{part.name}`",
            " x ".join(map(str, part.shape)),
            f"1/{1 / part.scale:.0f}".removesuffix("/1"),
            part.meaning,
        ]
        for part in layout.parts
    )
    intro = f"With the standard cards it has {sizes} values for 2, 3, 4 players. The table is for two.\n\n"
    return intro + table(["offset", "part", "shape", "scale", "meaning"], *rows)


def actions(game: str) -> str:
    return table(["id", "meaning"], *enumerate(registry.ruleset(game).action_names()))


def settings(_: str) -> str:
    def shown(value: object) -> str:
        return "" if value in (None, {}) else f"`{json.dumps(value)}`"

    rows = ([f"`{name}`", shown(field.default), field.description] for name, field in Settings.model_fields.items())
    return table(["setting", "default", "meaning"], *rows)


def tasks(_: str) -> str:
    rows = (
        [
            f"`{task.id}`",
            task.game,
            task.num_players,
            task.opponents,
            ", ".join(task.judges),
            f"{task.steps:,}",
            f"{task.games:,}",
            ", ".join(special_to(task)),
        ]
        for task in all_tasks()
    )
    headings = ["task", "game", "players", "trains against", "judged against", "steps", "games for each judge", "also"]
    return table(headings, *rows)


def special_to(task: Task) -> Iterable[str]:
    yield from (f"`{name}`" for name in task.options)
    if task.simulations_a_step:
        yield f"{task.steps * task.simulations_a_step:,} simulated steps"
    if task.exploit:
        yield "[exploitability](#self-play)"
    if task.card_sets:
        yield f"[training sets](#unseen-cards): {task.card_sets}"
    if task.shown:
        yield "[secrets shown](#what-the-secrets-are-worth)"


def baselines(_: str) -> str:
    """A row for each algorithm and task that has runs on the network `graph`."""
    results = read_results(PUBLISHED)
    by_network = {MLP: {}, GRAPH: {}}
    task_ids = [task.id for task in all_tasks()]
    for row in sorted(summarise(results)["summary"], key=lambda row: task_ids.index(row["task"])):
        algorithm = Algorithm.read(row["algo"])
        by_network[algorithm.network][row["task"], algorithm.name] = row
    on_mlp = by_network[MLP]
    rows = (
        [
            f"`{task}`",
            f"`{algo}`",
            aggregates.mean(results.shares(row["algo"], task)).within(0, 1).as_percent(),
            f"{fmean(results.shares(row['algo'], task, 'seconds')):.0f}",
            estimate_in(row, "exploitability").as_percent() if "exploitability" in row else "",
            f"{on_mlp[task, algo]['mean']:.1%}" if (task, algo) in on_mlp else "",
        ]
        for (task, algo), row in by_network[GRAPH].items()
    )
    return table(["task", "algorithm", "win share (95%)", "seconds", "exploitability (95%)", "with `mlp`"], *rows)


def pages() -> Iterable[tuple[Path, str]]:
    makers = {maker.__name__: maker for maker in (observation, actions, settings, tasks, baselines)}
    for path in sorted(DOCS.glob("*.md")):
        yield (
            path,
            MARKED.sub(lambda mark: mark[1] + makers[mark[2]](mark[3]) + mark[4], path.read_text(encoding="utf-8")),
        )


def write_layout(game: str, seats: int) -> None:
    with (DOCS / "layouts" / f"{game}-{seats}p.json").open("w") as file, contextlib.redirect_stdout(file):
        main(["layout", "--game", game, "--players", str(seats), "--policy", "strong-v1", "--samples", "8"])


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, encoding="utf-8")
    for game in registry.GYMNASIUM_IDS:
        for seats in (2, 3, 4):
            write_layout(game, seats)
