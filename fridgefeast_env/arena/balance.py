"""How a card set plays out when one bot sits in every seat."""

from dataclasses import replace
from typing import Any

import numpy as np
from tqdm import tqdm

from ..core import states
from ..core.abilities import HasBalanceTables
from ..core.contract import Json, Ruleset
from ..reports import figures, intervals
from ..reports.intervals import Estimate
from ..reports.tables import to_text
from . import evaluation, matches

RESULTS_FORMAT = 1
LENGTH = "Game length"  # the one table that holds no shares


def measure(rules: Ruleset, bot: Any, games: int, seed: int | None, random_openings: bool = False) -> Json:
    plan = [
        replace(match, random_openings=random_openings) for match in matches.split(seed, games, [[0] * rules.seats])
    ]
    played = [matches.play(rules, [bot], match) for match in tqdm(plan, unit=" batches", leave=False)]
    finished = evaluation.finished_games(rules, played)
    shares, each = states.results(rules, finished).shares, np.ones(len(finished))
    in_turn_order = np.take_along_axis(
        shares, (finished["first_player"][:, None] + np.arange(rules.seats)) % rules.seats, 1
    )
    tallies = {
        "Win share by place in the turn order": {
            place: (in_turn_order[:, number], each)
            for number, place in enumerate(("1st", "2nd", "3rd", "4th")[: rules.seats])
        },
        "How games end": {name: (finished["ending"] == number, each) for number, name in enumerate(rules.endings, 1)},
        **(rules.tally(finished, shares) if isinstance(rules, HasBalanceTables) else {}),
    }
    tables = {}
    for title, tally in tallies.items():
        rows = {name: pair for name, pair in tally.items() if pair[1].any()}
        if rows:
            estimates = intervals.ratios(*(np.stack(side, axis=1) for side in zip(*rows.values(), strict=True)))
            tables[title] = {name: estimate._asdict() for name, estimate in zip(rows, estimates, strict=True)}
    faults = [f"the bot forfeited games: it {part.faults[0]}" for part in played if part.faults][:1]
    about = {"format": RESULTS_FORMAT, "game": rules.game, **rules.stored(), "games": games, "seed": plan[0].seed}
    return about | {"random_openings": random_openings, "flags": rules.cards.flaws() + faults, "tables": tables}


def as_text(results: Json) -> str:
    openings = " with random openings" if results["random_openings"] else ""
    blocks = [f"{results['games']:,} games of {results['bot']}{openings}, seed {results['seed']}, with 95% intervals"]
    for title, rows in results["tables"].items():
        form = Estimate.as_number if title == LENGTH else Estimate.as_percent
        blocks.append(f"{title}\n" + to_text([[f"  {name}", form(Estimate(**row))] for name, row in rows.items()]))
    return "\n\n".join(blocks + [f"FLAG: {flag}" for flag in results["flags"]])


def as_rows(results: Json) -> list[list[Any]]:
    rows = [[title, name, *row.values()] for title, table in results["tables"].items() for name, row in table.items()]
    return [["table", "name", *Estimate._fields], *rows]


def as_figure(results: Json) -> Any:
    columns: tuple[dict[str, Json], ...] = ({}, {})

    def heights(column: dict[str, Json]) -> list[int]:
        return [len(rows) + 1 for rows in column.values()]

    for title, rows in results["tables"].items():
        min(columns, key=lambda column: sum(heights(column)) + 3 * len(column))[title] = rows
    figure = figures.new_figure(12, max(0.2 * sum(heights(column)) + 0.7 * len(column) for column in columns))
    for half, column in zip(figure.subfigures(1, 2), columns, strict=True):
        panels = half.subplots(len(column), 1, height_ratios=heights(column), squeeze=False)[:, 0]
        for axes, (title, rows) in zip(panels, column.items(), strict=True):
            figures.bars(axes, title, {name: Estimate(**row) for name, row in rows.items()})
    return figure
