"""A tournament's results: ratings, win shares and margins, as JSON, as text and as a plot."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ..core.contract import Json, Ruleset
from ..engine.arrays import Doubles
from ..reports import figures, intervals
from ..reports.intervals import Estimate, Samples
from ..reports.tables import to_text
from .evaluation import summarise
from .outcomes import Outcomes
from .ratings import Pair, ratings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RESULTS_FORMAT = 2


@dataclass(frozen=True, eq=False)
class Standings:
    """The result of `tournament`. Printing it gives the arena's tables.

    Attributes:
        names: The bots, in the order in which they were given. The arrays have this order too.
        matrix: `matrix[i, j]` is the win share of bot `i`, alone against a table of bot `j`. The diagonal, which is
            not played, holds an even share.
        ratings: On the Elo scale. The anchor's is 0; with no anchor, their mean is.
    """

    names: list[str]
    matrix: Doubles
    ratings: Doubles
    _document: Json = field(repr=False)

    def to_json(self) -> Json:
        """Every figure with its interval, as `fridgefeast arena --json` writes them."""
        return copy.deepcopy(self._document)

    def __str__(self) -> str:
        return as_text(self._document)


def standings(
    rules: Ruleset, labels: Sequence[str], played: Mapping[Pair, Outcomes], anchor: int | None, about: Json
) -> Standings:
    """From every pairing's outcomes on the same deals. `about` goes into the JSON as it is."""
    seats = rules.seats
    rated = ratings({pair: outcomes.ahead for pair, outcomes in played.items()}, seats * (seats - 1), anchor)
    matrix = np.full((len(labels), len(labels)), 1 / seats)
    pairings = []
    for (one, other), outcomes in played.items():
        matrix[one, other] = outcomes.shares[:, 0].mean()
        if seats == 2:
            matrix[other, one] = outcomes.shares[:, 1].mean()
        pairings.append({"bot": labels[one], "opponents": labels[other], **summarise(rules, outcomes).to_json()})
    bots = [
        {"bot": label, "rating": rating.value, "rating_interval": rating.ends(), **_overall(rules, bot, played)}
        for bot, (label, rating) in enumerate(zip(labels, rated, strict=True))
    ]
    document = {
        "format": RESULTS_FORMAT,
        "game": rules.game,
        **rules.stored(),
        **about,
        "games_per_pairing": pairings[0]["games"],
        "anchor": None if anchor is None else labels[anchor],
        "names": list(labels),
        "matrix": matrix.tolist(),
        "bots": sorted(bots, key=lambda bot: -bot["rating"]),
        "pairings": pairings,
    }
    return Standings(list(labels), matrix, np.array([rating.value for rating in rated]), document)


def _overall(rules: Ruleset, bot: int, played: Mapping[Pair, Outcomes]) -> Json:
    """A bot's means over the pairings in which it sits alone, and its faults in all."""
    sides = [(outcomes, pair.index(bot)) for pair, outcomes in played.items() if bot in pair]
    alone = [(outcomes, side) for outcomes, side in sides if side == 0 or rules.seats == 2]
    share = intervals.share(Samples.of(np.mean([outcomes.shares[:, side] for outcomes, side in alone], axis=0)))
    margin = intervals.points(Samples.of(np.mean([outcomes.margins[:, side] for outcomes, side in alone], axis=0)))
    scored = [(outcomes, side) for outcomes, side in alone if outcomes.score_parts]
    games = rules.seats * sum(len(outcomes.shares) for outcomes, _ in scored)
    parts = scored[0][0].score_parts if scored else {}
    return {
        "win_share": share.value,
        "interval": share.ends(),
        "margin": margin.value,
        "margin_interval": margin.ends(),
        "score_parts": {name: sum(each.score_parts[name][side] for each, side in scored) / games for name in parts},
        "forfeits": sum(outcomes.forfeits[side] for outcomes, side in sides),
        "fault": next(filter(None, (outcomes.faults[side] for outcomes, side in sides)), None),
        "random_moves": sum(outcomes.random_moves[side] for outcomes, side in sides),
    }


def _share(row: Json) -> Estimate:
    return Estimate.from_json(row["win_share"], row["interval"])


def _named(row: Json, key: str) -> Estimate:
    return Estimate.from_json(row[key], row[f"{key}_interval"])


def as_text(results: Json) -> str:
    """The tables that the command prints."""

    def outcome(row: Json) -> list[str]:
        return [_share(row).as_percent(), _named(row, "margin").as_number("+.1f")]

    def rating(row: Json) -> str:
        return "0 (the anchor)" if row["bot"] == results["anchor"] else _named(row, "rating").as_number("+.0f")

    bots = [[row["bot"], rating(row), *outcome(row), str(row["forfeits"])] for row in results["bots"]]
    pairings = [[row["bot"], row["opponents"], *outcome(row)] for row in results["pairings"]]
    blocks = [
        f"{results['games_per_pairing']:,} games a pairing, seed {results['seed']}, with 95% intervals",
        to_text([["bot", "rating", "win share", "margin", "forfeits"], *bots]),
        to_text([["bot", "against a table of", "win share", "margin"], *pairings]),
    ]
    if scored := [row for row in results["bots"] if row["score_parts"]]:
        points = [[row["bot"], *(f"{mean:+.1f}" for mean in row["score_parts"].values())] for row in scored]
        blocks.append(to_text([["points a game", *scored[0]["score_parts"]], *points]))
    for row in results["bots"]:
        if row["fault"]:
            blocks.append(f"{row['bot']} forfeited {row['forfeits']:,} games: it {row['fault']}")
        if row["random_moves"]:
            blocks.append(f"{row['bot']} made {row['random_moves']:,} random moves, after replies that were no move")
    return "\n\n".join(blocks)


def as_figure(results: Json) -> "Figure":
    """Bars for the ratings and the win shares."""
    figure = figures.new_figure(10, 1.2 + 0.35 * len(results["bots"]))
    left, right = figure.subplots(1, 2)
    figures.bars(left, "Rating (Elo scale)", {row["bot"]: _named(row, "rating") for row in results["bots"]})
    figures.bars(right, "Win share against the other bots", {row["bot"]: _share(row) for row in results["bots"]})
    return figure
