"""Rewrite what the docs take from the code: the tables between marks, and the published layouts. Run `make docs`."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from fridgefeast_env.bots.loading import load
from fridgefeast_env.bots.portable import describe_layout, describe_policy, samples
from fridgefeast_env.core import registry
from fridgefeast_training.benchmark.tasks import all_tasks
from fridgefeast_training.settings import Settings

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
        ]
        for task in all_tasks()
    )
    return table(
        ["task", "game", "players", "trains against", "judged against", "steps", "games for each judge"], *rows
    )


def pages() -> Iterable[tuple[Path, str]]:
    makers = {maker.__name__: maker for maker in (observation, actions, settings, tasks)}
    for path in sorted(DOCS.glob("*.md")):
        yield (
            path,
            MARKED.sub(lambda mark: mark[1] + makers[mark[2]](mark[3]) + mark[4], path.read_text(encoding="utf-8")),
        )


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, encoding="utf-8")
    for game in registry.GYMNASIUM_IDS:
        for seats in (2, 3, 4):
            rules = registry.ruleset(game, num_players=seats)
            policy = load("strong-v1", rules, seed=0)
            document = describe_layout(rules) | {
                "policy": describe_policy(policy),
                "samples": samples(rules, policy, 4),
            }
            (DOCS / "layouts" / f"{game}-{seats}p.json").write_text(json.dumps(document, separators=(",", ":")) + "\n")
