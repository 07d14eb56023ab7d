"""How a card set plays out when one bot sits in every seat."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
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
from ..reports.intervals import Estimate, Ratios
from ..reports.tables import to_text
from . import matches
from .isolation.fault_handling import LocalRunner, Runner
from .isolation.workers import completed, local_workers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RESULTS_FORMAT = 2
LENGTH = "Game length"  # the one table that holds no shares
PLACES = ("1st", "2nd", "3rd", "4th")
FALSE_ALARMS = 0.05  # the chance that a comparison of two sets that play alike lists any change

Row = tuple[str, str]  # a table's title, and a name in it


class _Counted(NamedTuple):
    """What is kept of one match."""

    rows: list[list[Row]]  # for each card set
    ratios: dict[Row, Ratios]  # one ratio for each card set
    fault: str | None


class Survey:
    """Games of one bot against itself, and the counts from those that are finished.

    With a second ruleset, each deal's seed is played under both, and the two are compared.
    """

    def __init__(self, rulesets: Sequence[Ruleset], games: int, seed: int | None, random_openings: bool) -> None:
        self._rulesets = rulesets
        self._random_openings = random_openings
        self._matches = [
            dataclasses.replace(match, random_openings=random_openings)
            for match in matches.split(seed, games, [[0] * rulesets[0].seats])
        ]
        self._total: _Counted | None = None
        self._games = 0

    def play(self, executor: Executor, runners: Sequence[Callable[[], Runner]]) -> None:
        """Play every game. Each ruleset's runner is called where the games are played."""
        jobs = ((match, functools.partial(_play, self._rulesets, runners, match)) for match in self._matches)
        with tqdm(total=sum(match.deals for match in self._matches), unit=" games", leave=False) as bar:
            for match, counted in completed(executor, jobs):
                self._total = counted if self._total is None else self._added(self._total, counted)
                self._games += match.deals
                bar.update(match.deals)

    def results(self) -> Json | None:
        """The document that `--json` writes, if any games are finished."""
        if self._total is None:
            return None
        rules = self._rulesets[0]
        flags = rules.cards.flaws()
        if self._total.fault:
            flags = [*flags, f"the bot forfeited games: it {self._total.fault}"]
        results = {
            "format": RESULTS_FORMAT,
            "game": rules.game,
            **rules.stored(),
            "games": self._games,
            "seed": self._matches[0].seed,
            "random_openings": self._random_openings,
            "flags": flags,
            "tables": _tables(self._total, 0),
        }
        if len(self._rulesets) > 1:
            results["against"] = {"tables": _tables(self._total, 1), "changes": _changes(self._total)}
        if self._games < sum(match.deals for match in self._matches):
            results["stopped"] = True
        return results

    def _added(self, total: _Counted, more: _Counted) -> _Counted:
        if more.rows != total.rows:
            raise ValueError(f"the tally of {self._rulesets[0].title} must have the same rows for any games")
        ratios = {row: sums + more.ratios[row] for row, sums in total.ratios.items()}
        return _Counted(total.rows, ratios, total.fault or more.fault)


def default_bot(rules: Ruleset) -> str:
    """It depends on the game alone, so that two reports differ only by their cards."""
    return "strong" if isinstance(rules, HasCardInputs) else "greedy"


def measure(rules: Ruleset, bot: Bot, games: int, seed: int | None, random_openings: bool = False) -> Json:
    """The results of a whole survey, for a bot in this process."""
    survey = Survey([rules], games, seed, random_openings)
    survey.play(local_workers(1, trusted=True), [functools.partial(LocalRunner, bot)])
    return survey.results() or {}


def _play(rulesets: Sequence[Ruleset], runners: Sequence[Callable[[], Runner]], match: matches.Match) -> _Counted:
    by_set = []
    fault = None
    for rules, runner in zip(rulesets, runners, strict=True):
        played = matches.play(rules, [runner()], match)
        tables = _tally(rules, played.states)
        by_set.append({(title, name): pair for title, table in tables.items() for name, pair in table.items()})
        fault = fault or played.faults.get(0)
    missing = np.zeros((2, match.deals))
    ratios = {
        row: Ratios.of(np.concatenate([np.array(counts.get(row, missing), np.float64) for counts in by_set]))
        for row in set().union(*by_set)
    }
    return _Counted([list(counts) for counts in by_set], ratios, fault)


def _tables(total: _Counted, card_set: int) -> dict[str, Json]:
    tables: dict[str, Json] = {}
    for title, name in total.rows[card_set]:
        if samples := total.ratios[title, name].samples(card_set):
            estimate = (
                intervals.share(samples) if title != LENGTH and 0 <= samples.mean <= 1 else intervals.points(samples)
            )
            low, high = estimate.ends()
            tables.setdefault(title, {})[name] = {"value": estimate.value, "low": low, "high": high}
    return tables


def _changes(total: _Counted) -> list[Json]:
    """The rows that differ by more than chance. Holm's method allows for how many rows are compared."""
    compared = []
    for title, name in total.rows[0]:
        ratios = total.ratios[title, name]
        now, before = ratios.samples(0), ratios.samples(1)
        if now and before:
            size = min(now.size, before.size)
            variance = ratios.variance_of_difference() + 1 / size**2  # as in `intervals.points`
            change = intervals.student(now.mean - before.mean, variance, size - 1)
            entry = {"table": title, "name": name, "against": before.mean, "value": now.mean, "change": change.value}
            compared.append((intervals.p_value(change.value, variance, size - 1), entry | {"interval": change.ends()}))
    changes = []
    for place, (p_value, entry) in enumerate(sorted(compared, key=lambda pair: pair[0])):
        if p_value > FALSE_ALARMS / (len(compared) - place):
            break
        changes.append(entry)
    return changes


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
        blocks.append(f"{title}\n" + to_text([["", name, form(_estimate(row))] for name, row in rows.items()]))
    if "against" in results:
        blocks.append(_changes_as_text(results["against"]))
    return "\n\n".join(blocks + [f"FLAG: {flag}" for flag in results["flags"]])


def _changes_as_text(against: Json) -> str:
    if not against["changes"]:
        return f"Against {against['cards']}, nothing changed by more than chance"
    rows = [["", "", against["cards"], "these cards", "change"]]
    for row in against["changes"]:
        form = ".1f" if row["table"] == LENGTH else ".1%"
        change = Estimate.from_json(row["change"], row["interval"]).as_number(f"+{form}")
        rows.append([row["table"], row["name"], format(row["against"], form), format(row["value"], form), change])
    return f"Against {against['cards']}, these changed by more than chance\n{to_text(rows)}"


def _estimate(row: Json) -> Estimate:
    return Estimate.from_json(row["value"], (row["low"], row["high"]))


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
            figures.bars(axes, title, {name: _estimate(row) for name, row in rows.items()})
    return figure
