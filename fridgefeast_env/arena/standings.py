"""A tournament's results: ratings, win shares and margins, as JSON, as text and as a plot."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..core.contract import Json, Ruleset
from ..engine.arrays import Doubles
from ..reports import figures, intervals
from ..reports.intervals import Estimate
from ..reports.tables import to_text
from .evaluation import summarise
from .outcomes import Outcomes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RESULTS_FORMAT = 1
RATING_RESAMPLES = 200
ELO = 400 / np.log(10)

Pair = tuple[int, int]  # the bot that sits alone, and the bot in the other seats


def results(rules: Ruleset, labels: Sequence[str], seed: int, played: Mapping[Pair, Outcomes]) -> Json:
    """The document that `--json` writes, from every pairing's outcomes on the same deals."""
    seats = rules.seats
    deals = len(next(iter(played.values())).shares)
    own_shares = np.zeros((deals, len(labels)))  # summed over the pairings in which a bot sits alone
    own_margins = np.zeros((deals, len(labels)))
    ahead = np.zeros((deals, len(labels), len(labels)))  # how often one bot finishes ahead of another
    forfeits = [0] * len(labels)
    faults: dict[int, str] = {}
    pairings = []
    for (one, other), outcomes in played.items():
        for side, bot in enumerate((one, other)):
            if side == 0 or seats == 2:
                own_shares[:, bot] += outcomes.shares[:, side]
                own_margins[:, bot] += outcomes.margins[:, side]
            forfeits[bot] += outcomes.forfeits[side]
            if fault := outcomes.faults[side]:
                faults[bot] = fault
        ahead[:, one, other] += outcomes.ahead
        ahead[:, other, one] += seats * (seats - 1) - outcomes.ahead
        summary = dataclasses.asdict(summarise(rules, outcomes))
        pairings.append({"bot": labels[one], "opponents": labels[other], **summary})

    shares = intervals.means(own_shares / (len(labels) - 1))
    margins = intervals.means(own_margins / (len(labels) - 1))
    bots = [
        {"bot": label, "forfeits": forfeits[bot], "fault": faults.get(bot)}
        | {"rating": rating.value, "rating_interval": rating[1:]}
        | {"win_share": shares[bot].value, "interval": shares[bot][1:]}
        | {"margin": margins[bot].value, "margin_interval": margins[bot][1:]}
        for bot, (label, rating) in enumerate(zip(labels, _ratings(ahead), strict=True))
    ]
    return {
        "format": RESULTS_FORMAT,
        "game": rules.game,
        **rules.stored(),
        "seed": seed,
        "games_per_pairing": deals * seats,
        "bots": sorted(bots, key=lambda bot: -bot["rating"]),
        "pairings": pairings,
    }


def _ratings(ahead: Doubles) -> list[Estimate]:
    """Bradley-Terry strengths on the Elo scale, with a mean of 0."""
    import choix

    def fit(wins: Doubles) -> Doubles:
        # Half a win each way keeps the rating of a bot that never loses finite.
        return ELO * choix.ilsr_pairwise_dense(wins + 0.5 * (1 - np.eye(len(wins))), max_iter=10_000, tol=1e-6)

    draws = np.array([fit(wins) for wins in intervals.resampled_sums(ahead, RATING_RESAMPLES)])
    return list(map(intervals.estimate, fit(ahead.sum(axis=0)), draws.T))


def _share(row: Json) -> Estimate:
    return Estimate(row["win_share"], *row["interval"])


def _named(row: Json, key: str) -> Estimate:
    return Estimate(row[key], *row[f"{key}_interval"])


def as_text(results: Json) -> str:
    """The tables that the command prints."""

    def outcome(row: Json) -> list[str]:
        return [_share(row).as_percent(), _named(row, "margin").as_number("+.1f")]

    bots = [
        [row["bot"], _named(row, "rating").as_number("+.0f"), *outcome(row), str(row["forfeits"])]
        for row in results["bots"]
    ]
    pairings = [[row["bot"], row["opponents"], *outcome(row)] for row in results["pairings"]]
    return "\n\n".join(
        [
            f"{results['games_per_pairing']:,} games a pairing, seed {results['seed']}, with 95% intervals",
            to_text([["bot", "rating", "win share", "margin", "forfeits"], *bots]),
            to_text([["bot", "against a table of", "win share", "margin"], *pairings]),
            *(
                f"{row['bot']} forfeited {row['forfeits']:,} games: it {row['fault']}"
                for row in results["bots"]
                if row["fault"]
            ),
        ]
    )


def as_figure(results: Json) -> "Figure":
    """Bars for the ratings and the win shares."""
    figure = figures.new_figure(10, 1.2 + 0.35 * len(results["bots"]))
    left, right = figure.subplots(1, 2)
    figures.bars(left, "Rating (Elo scale)", {row["bot"]: _named(row, "rating") for row in results["bots"]})
    figures.bars(right, "Win share against the other bots", {row["bot"]: _share(row) for row in results["bots"]})
    return figure
