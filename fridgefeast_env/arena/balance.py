"""How a card set plays out when one bot sits in every seat."""

import dataclasses
import functools
from collections.abc import Callable
from concurrent.futures import Executor
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from tqdm import tqdm

from ..bots.base import Bot
from ..core import states
from ..core.abilities import HasBalanceTables, Tally
from ..core.card_inputs import HasCardInputs
from ..core.contract import Json, Ruleset
from ..engine.arrays import Records
from ..reports import figures, intervals
from ..reports.intervals import Estimate, Packed
from ..reports.tables import to_text
from . import matches
from .isolation.fault_handling import LocalRunner, Runner
from .isolation.workers import completed, local_workers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RESULTS_FORMAT = 1
LENGTH = "Game length"  # the one table that holds no shares
PLACES = ("1st", "2nd", "3rd", "4th")


class _Counted(NamedTuple):
    """What is kept of one match."""

    rows: list[tuple[str, str]]  # each row's table and name
    counts: Packed  # (games, 2, rows): numerators and denominators
    fault: str | None


class Survey:
    """Games of one bot against itself, and the counts from those that are finished."""

    def __init__(self, rules: Ruleset, games: int, seed: int | None, random_openings: bool) -> None:
        self._rules = rules
        self._random_openings = random_openings
        self._matches = [
            dataclasses.replace(match, random_openings=random_openings)
            for match in matches.split(seed, games, [[0] * rules.seats])
        ]
        self._rows: list[tuple[str, str]] = []
        self._counts: dict[int, Packed] = {}
        self._fault: str | None = None

    def play(self, executor: Executor, runner: Callable[[], Runner]) -> None:
        """Play every game. `runner` is called where the games are played."""
        jobs = ((match, functools.partial(_play, self._rules, runner, match)) for match in self._matches)
        with tqdm(total=sum(match.deals for match in self._matches), unit=" games", leave=False) as bar:
            for match, counted in completed(executor, jobs):
                self._rows = self._rows or counted.rows
                if counted.rows != self._rows:
                    raise ValueError(f"the tally of {self._rules.title} must have the same rows for any games")
                self._counts[match.number] = counted.counts
                self._fault = self._fault or counted.fault
                bar.update(match.deals)

    def results(self) -> Json | None:
        """The document that `--json` writes, if any games are finished."""
        blocks = [self._counts[number] for number in sorted(self._counts)]
        if not blocks:
            return None
        tables: dict[str, Json] = {}
        for (title, name), estimate in zip(self._rows, intervals.ratios(blocks), strict=True):
            if estimate is not None:
                tables.setdefault(title, {})[name] = estimate._asdict()
        flags = self._rules.cards.flaws()
        if self._fault:
            flags = [*flags, f"the bot forfeited games: it {self._fault}"]
        results = {
            "format": RESULTS_FORMAT,
            "game": self._rules.game,
            **self._rules.stored(),
            "games": sum(len(block.codes) for block in blocks),
            "seed": self._matches[0].seed,
            "random_openings": self._random_openings,
            "flags": flags,
            "tables": tables,
        }
        if len(blocks) < len(self._matches):
            results["stopped"] = True
        return results


def default_bot(rules: Ruleset) -> str:
    """A designer's cards get the strongest network, where one can play them. The standard set keeps its yardstick."""
    is_custom = "cards" in rules.stored()
    return "strong" if is_custom and isinstance(rules, HasCardInputs) else "greedy"


def measure(rules: Ruleset, bot: Bot, games: int, seed: int | None, random_openings: bool = False) -> Json:
    """The results of a whole survey, for a bot in this process."""
    survey = Survey(rules, games, seed, random_openings)
    survey.play(local_workers(1, trusted=True), functools.partial(LocalRunner, bot))
    return survey.results() or {}


def _play(rules: Ruleset, runner: Callable[[], Runner], match: matches.Match) -> _Counted:
    played = matches.play(rules, [runner()], match)
    tables = _tally(rules, played.states)
    pairs = {(title, name): pair for title, table in tables.items() for name, pair in table.items()}
    counts = np.array(list(pairs.values()), np.float64).T
    return _Counted(list(pairs), Packed.of(counts), played.faults.get(0))


def _tally(rules: Ruleset, finished: Records) -> Tally:
    shares = states.results(rules, finished).shares
    each = np.ones(len(finished))
    turn_order = (finished["first_player"][:, None] + np.arange(rules.seats)) % rules.seats
    by_place = np.take_along_axis(shares, turn_order, axis=1)
    return {
        "Win share by place in the turn order": {PLACES[place]: (won, each) for place, won in enumerate(by_place.T)},
        "How games end": {name: (finished["ending"] == number, each) for number, name in enumerate(rules.endings, 1)},
        **(rules.tally(finished, shares) if isinstance(rules, HasBalanceTables) else {}),
    }


def as_text(results: Json) -> str:
    """The tables that the command prints."""
    openings = " with random openings" if results["random_openings"] else ""
    blocks = [f"{results['games']:,} games of {results['bot']}{openings}, seed {results['seed']}, with 95% intervals"]
    for title, rows in results["tables"].items():
        form = Estimate.as_number if title == LENGTH else Estimate.as_percent
        blocks.append(f"{title}\n" + to_text([["", name, form(Estimate(**row))] for name, row in rows.items()]))
    return "\n\n".join(blocks + [f"FLAG: {flag}" for flag in results["flags"]])


def as_rows(results: Json) -> list[list[object]]:
    """All the tables as one, with a header, for CSV."""
    rows = [[title, name, *row.values()] for title, table in results["tables"].items() for name, row in table.items()]
    return [["table", "name", *Estimate._fields], *rows]


def as_figure(results: Json) -> "Figure":
    """A panel of bars for each table, in two columns of about equal height."""
    columns: tuple[dict[str, Json], ...] = ({}, {})

    def heights(column: dict[str, Json]) -> list[int]:
        return [len(rows) + 1 for rows in column.values()]

    for title, rows in results["tables"].items():
        min(columns, key=lambda column: sum(heights(column)) + 3 * len(column))[title] = rows
    figure = figures.new_figure(12, max(0.2 * sum(heights(column)) + 0.7 * len(column) for column in columns))
    for half, column in zip(figure.subfigures(1, 2, squeeze=False)[0], columns, strict=True):
        panels = half.subplots(len(column), 1, height_ratios=heights(column), squeeze=False)[:, 0]
        for axes, (title, rows) in zip(panels, column.items(), strict=True):
            figures.bars(axes, title, {name: Estimate(**row) for name, row in rows.items()})
    return figure
