"""Every bot against a table of every other, on the same deals, with ratings."""

import copy
import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, as_completed
from typing import Any

import numpy as np
from tqdm import tqdm

from ..bots.loading import from_command_line, names_code
from ..bots.search import SearchBot
from ..core import replays, states
from ..core.contract import Json, Ruleset
from ..core.game import Game
from ..engine.arrays import Doubles
from ..reports import figures, intervals
from ..reports.intervals import Estimate
from ..reports.tables import to_text
from . import evaluation, matches

RESULTS_FORMAT = 1
MAX_BOTS = 64
DEALS_SAVED = 5
RATING_RESAMPLES = 200
ELO = 400 / np.log(10)


def _play(rules: Ruleset, bots: Sequence[Any], match: matches.Match) -> matches.Played:
    """A user's bot is made where it plays, since it may not survive pickling. Ours travel whole."""
    return matches.play(
        rules, [from_command_line(bot, rules) if isinstance(bot, str) else copy.copy(bot) for bot in bots], match
    )


class Tournament:
    def __init__(
        self, rules: Ruleset, names: Sequence[str], games: int, seed: int | None, simulations: int | None
    ) -> None:
        if not 2 <= len(names) <= MAX_BOTS:
            raise ValueError(f"an arena needs 2 to {MAX_BOTS} bots, not {len(names)}")
        self.rules, self._matches = rules, evaluation.plan(rules, games, seed)
        self.labels = [name + f" #{names[:at].count(name) + 1}" * (name in names[:at]) for at, name in enumerate(names)]
        self._bots: list[Any] = []
        for name in names:
            bot = from_command_line(name, rules)
            if isinstance(bot, SearchBot) and simulations is not None:
                bot = SearchBot(rules, bot.name, None, bot.network, simulations)
            self._bots.append(name if names_code(name) else bot)
        # With two players, one bot against another is also the other against the one.
        pairs = itertools.combinations if rules.seats == 2 else itertools.permutations
        self._played: dict[tuple[int, int], list[matches.Played]] = {pair: [] for pair in pairs(range(len(names)), 2)}

    def play(self, executor: Executor, keep_moves: bool = False) -> None:
        plan = [dataclasses.replace(match, keep_moves=keep_moves and match.number == 0) for match in self._matches]
        jobs = {
            executor.submit(_play, self.rules, [self._bots[bot] for bot in pair], match): (pair, match)
            for pair in self._played
            for match in plan
        }
        with tqdm(total=sum(match.deals for _, match in jobs.values()) * self.rules.seats, unit=" games") as bar:
            for job in as_completed(jobs):
                bar.update(len(job.result().states))
        for job, (pair, _) in jobs.items():
            self._played[pair].append(job.result())

    def results(self) -> Json:
        seats, count = self.rules.seats, len(self._bots)
        deals = sum(match.deals for match in self._matches)
        own = np.zeros((deals, count, 2))  # each bot's share and margin, over the pairings in which it sits alone
        ahead = np.zeros((deals, count, count))  # how often one bot finishes ahead of another; a tie is half
        forfeits, faults, pairings = np.zeros(count, np.int64), dict[int, str](), []
        for (one, other), played in self._played.items():
            found = evaluation.from_lone_seat(self.rules, played)
            outcomes = np.stack([found.shares, found.margins], axis=3).mean(axis=1)
            own[:, one] += outcomes[:, 0]
            own[:, other] += outcomes[:, 1] * (seats == 2)
            wins = (1 + np.sign(found.ranks[..., 1:] - found.ranks[..., :1])).sum(axis=(1, 2)) / 2
            ahead[:, one, other] += wins
            ahead[:, other, one] += seats * (seats - 1) - wins
            summary = evaluation.summarise(self.rules, played)
            forfeits[[one, other]] += summary.forfeits, summary.opponent_forfeits
            faults |= {(one, other)[side]: fault for part in played[::-1] for side, fault in part.faults.items()}
            pairings.append({"bot": self.labels[one], "opponents": self.labels[other], **dataclasses.asdict(summary)})

        shares, margins = (intervals.means(own[..., kind] / (count - 1)) for kind in range(2))
        bots = [
            {"bot": label, "forfeits": int(forfeits[bot]), "fault": faults.get(bot)}
            | {"rating": rating.value, "rating_interval": rating[1:]}
            | {"win_share": shares[bot].value, "interval": shares[bot][1:]}
            | {"margin": margins[bot].value, "margin_interval": margins[bot][1:]}
            for bot, (label, rating) in enumerate(zip(self.labels, _ratings(ahead), strict=True))
        ]
        return {
            "format": RESULTS_FORMAT,
            "game": self.rules.game,
            **self.rules.stored(),
            "seed": self._matches[0].seed,
            "games_per_pairing": deals * seats,
            "bots": sorted(bots, key=lambda bot: -bot["rating"]),
            "pairings": pairings,
        }

    def sample_games(self) -> Iterator[tuple[str, Game, list[str]]]:
        """A name, the game and its players, for each pairing's first deals."""
        match = self._matches[0]
        starts, seatings = states.dealt(self.rules, match.keys()), match.players()
        for pair, played in self._played.items():
            for row, moves in enumerate(played[0].moves[: DEALS_SAVED * self.rules.seats]):
                *_, game = replays.steps(Game(self.rules, states.select(starts, [row])), moves)
                yield f"bot{pair[0]}-bot{pair[1]}-game{row}", game, [self.labels[pair[side]] for side in seatings[row]]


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


def as_figure(results: Json) -> Any:
    figure = figures.new_figure(10, 1.2 + 0.35 * len(results["bots"]))
    left, right = figure.subplots(1, 2)
    figures.bars(left, "Rating (Elo scale)", {row["bot"]: _named(row, "rating") for row in results["bots"]})
    figures.bars(right, "Win share against the other bots", {row["bot"]: _share(row) for row in results["bots"]})
    return figure
