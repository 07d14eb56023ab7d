"""Every bot against a table of every other, on the same deals."""

import contextlib
import dataclasses
import functools
import itertools
import pickle
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

from tqdm import tqdm

from ..bots.base import Bot
from ..bots.binding import rules_for
from ..bots.policy import Source
from ..core import replays, states
from ..core.contract import Json, Ruleset
from ..core.game import Game
from ..io.checks import fold, real_number
from ..io.files import PathLike
from . import evaluation, matches
from .isolation.entrants import Entrant, fingerprints
from .isolation.workers import completed, local_workers
from .outcomes import DEALS_SAVED, Outcomes
from .progress import ProgressFile
from .ratings import Pair
from .standings import Standings, standings

MAX_BOTS = 64


def tournament(
    bots: Sequence[Source] | Mapping[str, Source],
    games: int = 1000,
    seed: int | None = None,
    *,
    anchor: Source | None = None,
    progress: PathLike | None = None,
    workers: int | None = None,
    move_seconds: float | None = None,
    game: str | None = None,
    **options: Any,
) -> Standings:
    """Play every bot against a table of every other, on the same deals. `fridgefeast arena` runs this.

    The bots play in this process, unless `workers` or `move_seconds` is given. Then each of your bots is pickled and
    sent to a process of its own, where a crash costs it one game.

    Args:
        bots: 2 to 64 of what `evaluate` takes, or a dict of them by the names that the results are to use.
        games: How many for each pairing, rounded up to whole deals.
        seed: Fixes the deals and the bots' random choices.
        anchor: The bot whose rating is 0, or its name.
        progress: A file that keeps the finished games. Those that it already holds are not played again.
        workers: How many processes play at once.
        move_seconds: A limit on each move of your bots.
        game: The game's name or id. It and its options default to those of the first bot from `load_policy`.
        **options: The game's options, such as `num_players` and `cards`.
    """
    if isinstance(bots, str):
        raise ValueError(f"a tournament takes a list of bots, not the text {bots!r}")
    sources = list(bots.values() if isinstance(bots, Mapping) else bots)
    check_size(len(sources))
    rules = rules_for(next((source for source in sources if isinstance(source, Bot)), sources[0]), game, options)
    seconds = None if move_seconds is None else real_number(move_seconds, "move_seconds", 0)
    entrants = [Entrant.of(source, rules, None, seconds) for source in sources]
    is_local = workers is None and seconds is None
    if is_local:
        entrants = [dataclasses.replace(entrant, is_trusted=True) for entrant in entrants]
    else:
        _check_picklable(entrants)
    labels = list(map(str, bots)) if isinstance(bots, Mapping) else labels_of(entrants)
    anchored = [label for label, source in zip(labels, sources, strict=True) if source is anchor]
    contest = Tournament(rules, entrants, games, seed, labels, anchored[0] if anchored else anchor)
    file = None if progress is None else ProgressFile(progress)
    is_trusted = all(entrant.is_trusted for entrant in entrants)
    with file.locked() if file else contextlib.nullcontext(), local_workers(workers or 1, trusted=is_trusted) as pool:
        contest.play(pool, file, shows_bar=False)
    result = contest.standings()
    assert result is not None
    for row in result.to_json()["bots"]:
        if row["fault"]:
            warnings.warn(f"{row['bot']} forfeited {row['forfeits']:,} games: it {row['fault']}", stacklevel=2)
    return result


class Tournament:
    """The matches of every pairing, and the outcomes of those that are finished."""

    def __init__(
        self,
        rules: Ruleset,
        entrants: Sequence[Entrant],
        games: int,
        seed: int | None,
        labels: Sequence[str] = (),
        anchor: object = None,
    ) -> None:
        self.rules = rules
        self.labels = list(labels) or labels_of(entrants)
        self._entrants = entrants
        self._anchor = None if anchor is None else _number_of(str(anchor), self.labels)
        self._games = games
        self._has_own_seed = seed is not None
        self._matches = evaluation.plan(rules, games, seed)
        # With two players, one bot against another is also the other against the one.
        pairs = itertools.combinations if rules.seats == 2 else itertools.permutations
        self._played: dict[Pair, dict[int, Outcomes]] = {
            (one, other): {} for one, other in pairs(range(len(entrants)), 2)
        }

    @property
    def games_planned(self) -> int:
        """Over all pairings."""
        return self._games_per_pairing() * len(self._played)

    @property
    def games_played(self) -> int:
        """In the finished matches of all pairings."""
        return self.rules.seats * sum(len(part.shares) for parts in self._played.values() for part in parts.values())

    def play(self, executor: Executor, progress: ProgressFile | None = None, shows_bar: bool = True) -> None:
        """Play the matches that are left. Those that the progress file holds are taken from it, and the rest added."""
        is_needed = progress is not None or any(entrant.bot is None for entrant in self._entrants)
        found = fingerprints(self._entrants, executor) if is_needed else []
        known_as = [] if progress is None else self._go_on_from(progress, found)
        # Every pairing gets through its first deals first, so that a tournament that is stopped has results.
        jobs = (
            ((pair, match.number), functools.partial(_play, self.rules, [self._entrants[bot] for bot in pair], match))
            for match in self._matches
            for pair, played in self._played.items()
            if match.number not in played
        )
        bar = tqdm(total=self.games_planned, initial=self.games_played, unit=" games", disable=not shows_bar)
        try:
            for (pair, number), outcomes in completed(executor, jobs):
                self._played[pair][number] = outcomes
                if progress is not None:
                    bots = [(self.labels[bot], known_as[bot]) for bot in pair]
                    progress.add({"bots": bots, "match": number, "outcomes": outcomes.to_json()})
                bar.update(len(outcomes.shares) * self.rules.seats)
        finally:
            bar.close()
            if progress is not None:
                self._note_changes_from_play(progress, known_as, [now for now, _ in found])

    def standings(self) -> Standings | None:
        """The results on the deals that every pairing has finished, if there are any."""
        numbers = sorted(set.intersection(*map(set, self._played.values())))
        if not numbers:
            return None
        played = {pair: Outcomes.joined([parts[number] for number in numbers]) for pair, parts in self._played.items()}
        about: Json = {"seed": self._matches[0].seed}
        if self._entrants[0].move_seconds is not None:
            about["move_seconds"] = self._entrants[0].move_seconds
        if len(numbers) < len(self._matches):
            about["stopped"] = True
        return standings(self.rules, self.labels, played, self._anchor, about)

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
        """What the outcomes depend on, besides the bots."""
        return {
            "game": self.rules.id,
            "options": self.rules.options.model_dump(exclude_defaults=True),
            "cards": self.rules.cards.digest,
            "games": self._games_per_pairing(),
            "seed": self._matches[0].seed,
            "move_seconds": self._entrants[0].move_seconds,
        }

    def _go_on_from(self, progress: ProgressFile, found: list[list[str]]) -> list[str]:
        """Take the matches that the file holds, and return the fingerprint by which it knows each bot."""
        stored, entries = progress.read()
        if stored is None:
            progress.write(self._description())
            return [now for now, _ in found]
        if not self._has_own_seed:
            self._matches = evaluation.plan(self.rules, self._games, stored["seed"])
        _check_same(progress.name, stored, self._description())
        if progress.is_outdated:
            renamed = {(label, former): now for label, (now, former) in zip(self.labels, found, strict=True)}
            for entry in entries:
                entry["bots"] = [(label, renamed.get((label, former), former)) for label, former in entry["bots"]]
            progress.write(stored, entries)

        first_seen = {entry["became"]: entry["was"] for entry in entries if "became" in entry}
        known_as = [first_seen.get(now, now) for now, _ in found]
        numbers = {(label, known_as[bot]): bot for bot, label in enumerate(self.labels)}
        stored_bots = set()
        for entry in filter(lambda entry: "match" in entry, entries):
            bots = [tuple(bot) for bot in entry["bots"]]
            stored_bots.update(bots)
            if all(bot in numbers for bot in bots):
                self._take((numbers[bots[0]], numbers[bots[1]]), entry["match"], Outcomes.from_json(entry["outcomes"]))
        for label in sorted({label for label, _ in stored_bots} & {label for label, _ in numbers.keys() - stored_bots}):
            warnings.warn(f"{label} has changed since its games in {progress.name}, so it plays anew", stacklevel=4)
        return known_as

    def _take(self, pair: Pair, number: int, outcomes: Outcomes) -> None:
        if pair not in self._played:  # Two players were listed in the other order.
            if self._played[pair[1], pair[0]]:
                return
            self._played = {pair if key == pair[::-1] else key: parts for key, parts in self._played.items()}
        self._played[pair][number] = outcomes

    def _note_changes_from_play(self, progress: ProgressFile, known_as: list[str], at_start: list[str]) -> None:
        """An object in this process may count its moves, or fill a cache. It is still the bot that played."""
        for entrant, was, before in zip(self._entrants, known_as, at_start, strict=True):
            now = entrant.fingerprints() if entrant.is_trusted else None
            if isinstance(now, list) and now[0] not in (was, before):
                progress.add({"was": was, "became": now[0]})


def check_size(bots: int) -> None:
    """Refuse too few or too many bots, before any is loaded."""
    if not 2 <= bots <= MAX_BOTS:
        raise ValueError(f"a tournament needs 2 to {MAX_BOTS} bots, not {bots}")


def _play(rules: Ruleset, entrants: Sequence[Entrant], match: matches.Match) -> Outcomes:
    runners = [entrant.runner(side) for side, entrant in enumerate(entrants)]
    return Outcomes.of(rules, matches.play(rules, runners, dataclasses.replace(match, keep_moves=match.number == 0)))


def labels_of(entrants: Sequence[Entrant]) -> list[str]:
    """The bots' names. One that comes again gets a number."""
    names = [entrant.name for entrant in entrants]
    return [f"{name} #{names[:at].count(name) + 1}" if name in names[:at] else name for at, name in enumerate(names)]


def _number_of(anchor: str, labels: list[str]) -> int:
    if anchor in labels:
        return labels.index(anchor)
    if fold(anchor) not in map(fold, labels):
        raise ValueError(f"the anchor {anchor} must be one of the tournament's bots: {', '.join(labels)}")
    return list(map(fold, labels)).index(fold(anchor))


def _check_picklable(entrants: Sequence[Entrant]) -> None:
    for entrant in entrants:
        try:
            pickle.dumps(entrant)
        except Exception as error:
            advice = "leave out workers and move_seconds, or name it as module:object"
            raise ValueError(f"{entrant.name} cannot be sent to another process ({error}); {advice}") from None


def _sample_name(pair: Pair, row: int) -> str:
    return f"bot{pair[0]}-bot{pair[1]}-game{row}"


def _check_same(name: str, stored: Json, wanted: Json) -> None:
    """Refuse another tournament's file. The time limit may change, since a hung bot is a reason to stop and set one."""
    for key in ("game", "options", "cards", "games", "seed"):
        if stored[key] != wanted[key]:
            raise ValueError(f"{name}: this is from another tournament, with {key} {stored[key]}, not {wanted[key]}")
    if stored["move_seconds"] != wanted["move_seconds"]:
        warnings.warn(f"{name} was begun with another --move-seconds, and its games stand as they are", stacklevel=1)
