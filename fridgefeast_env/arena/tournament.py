"""Every bot against a table of every other, on the same deals."""

import dataclasses
import functools
import itertools
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor

from tqdm import tqdm

from ..core import replays, states
from ..core.contract import Json, Ruleset
from ..core.game import Game
from . import evaluation, matches, standings
from .isolation.entrants import Entrant, fingerprints
from .isolation.workers import completed
from .outcomes import DEALS_SAVED, Outcomes
from .progress import ProgressFile
from .standings import Pair

MAX_BOTS = 64


class Tournament:
    """The matches of every pairing, and the outcomes of those that are finished."""

    def __init__(self, rules: Ruleset, entrants: Sequence[Entrant], games: int, seed: int | None) -> None:
        self.rules = rules
        self.labels = _labels([entrant.name for entrant in entrants])
        self._entrants = entrants
        self._games = games
        self._has_own_seed = seed is not None
        self._matches = evaluation.plan(rules, games, seed)
        # With two players, one bot against another is also the other against the one.
        pairs = itertools.combinations if rules.seats == 2 else itertools.permutations
        self._played: dict[Pair, dict[int, Outcomes]] = {
            (one, other): {} for one, other in pairs(range(len(entrants)), 2)
        }
        self._fingerprints: list[str] = []

    @property
    def games_planned(self) -> int:
        """Over all pairings."""
        return self._games_per_pairing() * len(self._played)

    @property
    def games_played(self) -> int:
        """In the finished matches of all pairings."""
        return self.rules.seats * sum(len(part.shares) for parts in self._played.values() for part in parts.values())

    def play(self, executor: Executor, progress: ProgressFile | None = None) -> None:
        """Play the matches that are left. Those that the progress file holds are taken from it, and the rest added."""
        self._fingerprints = fingerprints(self._entrants, executor)
        if progress is not None:
            self._go_on_from(progress)
        # Every pairing gets through its first deals first, so that a tournament that is stopped has results.
        jobs = (
            ((pair, match.number), functools.partial(_play, self.rules, [self._entrants[bot] for bot in pair], match))
            for match in self._matches
            for pair, played in self._played.items()
            if match.number not in played
        )
        with tqdm(total=self.games_planned, initial=self.games_played, unit=" games") as bar:
            for (pair, number), outcomes in completed(executor, jobs):
                self._played[pair][number] = outcomes
                if progress is not None:
                    progress.add(_entry(pair, number, outcomes))
                bar.update(len(outcomes.shares) * self.rules.seats)

    def save(self, progress: ProgressFile) -> None:
        """Write all that has been played to a new progress file."""
        progress.start(self._description())
        for pair, played in self._played.items():
            for number, outcomes in played.items():
                progress.add(_entry(pair, number, outcomes))

    def results(self) -> Json | None:
        """The results on the deals that every pairing has finished, if there are any."""
        numbers = sorted(set.intersection(*map(set, self._played.values())))
        if not numbers:
            return None
        played = {pair: Outcomes.joined([parts[number] for number in numbers]) for pair, parts in self._played.items()}
        results = standings.results(self.rules, self.labels, self._matches[0].seed, played)
        if self._entrants[0].move_seconds is not None:
            results["move_seconds"] = self._entrants[0].move_seconds
        if len(numbers) < len(self._matches):
            results["stopped"] = True
        return results

    def sample_names(self) -> Iterator[str]:
        """The names that `sample_games` will give."""
        games = min(DEALS_SAVED, self._matches[0].deals) * self.rules.seats
        return (_sample_name(pair, row) for pair in self._played for row in range(games))

    def sample_games(self) -> Iterator[tuple[str, Game, list[str]]]:
        """A name, the game and its players, for each pairing's first deals."""
        starts = states.dealt(self.rules, self._matches[0].keys())
        seatings = self._matches[0].players()
        for pair, played in self._played.items():
            for row, moves in enumerate(played[0].moves if 0 in played else []):
                *_, game = replays.steps(Game(self.rules, states.select(starts, [row])), moves)
                yield _sample_name(pair, row), game, [self.labels[pair[side]] for side in seatings[row]]

    def _games_per_pairing(self) -> int:
        return sum(match.deals for match in self._matches) * self.rules.seats

    def _description(self) -> Json:
        """What the outcomes depend on."""
        return {
            "game": self.rules.id,
            "options": self.rules.options.model_dump(exclude_defaults=True),
            "cards": self.rules.cards.digest,
            "bots": self.labels,
            "fingerprints": self._fingerprints,
            "games": self._games_per_pairing(),
            "seed": self._matches[0].seed,
            "move_seconds": self._entrants[0].move_seconds,
        }

    def _go_on_from(self, progress: ProgressFile) -> None:
        entries = progress.read()
        stored = next(entries, None)
        if stored is None:
            progress.start(self._description())
            return
        if not self._has_own_seed:
            self._matches = evaluation.plan(self.rules, self._games, stored["seed"])
        _check_same(progress.name, stored, self._description())
        # Nothing is taken from a file with a damaged line.
        finished = [(tuple(entry["pair"]), entry["match"], Outcomes.from_json(entry["outcomes"])) for entry in entries]
        for pair, number, outcomes in finished:
            self._played[pair][number] = outcomes


def check_size(bots: int) -> None:
    """Refuse too few or too many bots, before any is loaded."""
    if not 2 <= bots <= MAX_BOTS:
        raise ValueError(f"an arena needs 2 to {MAX_BOTS} bots, not {bots}")


def _play(rules: Ruleset, entrants: Sequence[Entrant], match: matches.Match) -> Outcomes:
    runners = [entrant.runner(side) for side, entrant in enumerate(entrants)]
    return Outcomes.of(rules, matches.play(rules, runners, dataclasses.replace(match, keep_moves=match.number == 0)))


def _labels(names: Sequence[str]) -> list[str]:
    """A name that comes again gets a number."""
    return [f"{name} #{names[:at].count(name) + 1}" if name in names[:at] else name for at, name in enumerate(names)]


def _sample_name(pair: Pair, row: int) -> str:
    return f"bot{pair[0]}-bot{pair[1]}-game{row}"


def _entry(pair: Pair, number: int, outcomes: Outcomes) -> Json:
    return {"pair": pair, "match": number, "outcomes": outcomes.to_json()}


def _check_same(name: str, stored: Json, wanted: Json) -> None:
    """Refuse another tournament's file. The time limit may change, since a hung bot is a reason to stop and set one."""
    for key in ("game", "options", "cards", "bots", "games", "seed"):
        if stored[key] != wanted[key]:
            raise ValueError(f"{name}: this is from another tournament, with {key} {stored[key]}, not {wanted[key]}")
    for label, before, now in zip(wanted["bots"], stored["fingerprints"], wanted["fingerprints"], strict=True):
        if before != now:
            raise ValueError(f"{name}: this is from another tournament: {label} has changed (from {before} to {now})")
    if stored["move_seconds"] != wanted["move_seconds"]:
        warnings.warn(f"{name} was begun with another --move-seconds, and its games stand as they are", stacklevel=1)
