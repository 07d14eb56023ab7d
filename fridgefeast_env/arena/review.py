"""Reviewing a replay: each seat's chances as the game went, and the moves that cost it most.

A `Judge` is given one seat's observations and moves, and nothing else. So no judgement can rest on a secret.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..bots.base import Bot
from ..bots.binding import bind
from ..bots.move_values import MoveValuer
from ..bots.network import NetworkBot
from ..bots.simple import GreedyBot
from ..core import replays
from ..core.abilities import plan_of
from ..core.contract import Json, Ruleset
from ..core.game import Game
from ..core.states import Observation
from ..engine.arrays import Doubles, Ints
from ..engine.loops import FORFEIT_ACTION
from ..io.files import PathLike, Source, read_document

REVIEW_FORMAT = 1
MAX_STEPS = 10_000  # more than any game of the shipped ones can take

# These bound the work for each seat, however long the game.
MAX_SUSPECTS = 70  # moves that get a first look, or positions that are played out for the chart
FINALISTS = 7  # suspects that are measured again in new worlds, since the first look favours the unlucky ones

LISTED = 5
MIN_COST = 0.005


class Played(NamedTuple):
    """A replay that has been checked."""

    start: Game
    actions: list[int]
    players: list[str]

    def games(self) -> Iterator[Game]:
        """One object, before the first action and after each."""
        return replays.steps(self.start.clone(), self.actions)


class Mistake(NamedTuple):
    decision: int  # among the seat's own
    best_action: int
    cost: float


def read_replay(source: Source) -> Played:
    document, label = read_document(source, "a replay")
    actions = document.get("actions")
    if isinstance(actions, list) and len(actions) > MAX_STEPS:
        raise ValueError(f"{label}: a review takes up to {MAX_STEPS:,} actions, not {len(actions):,}")
    start = next(replays.read(source))
    replay = replays.Replay.parse(document)
    players = [name.encode(errors="replace").decode() for name in replay.players] + [""] * start.num_players
    return Played(start, replay.actions, players[: start.num_players])


def can_judge(bot: Bot) -> bool:
    return isinstance(bot, GreedyBot) or (isinstance(bot, NetworkBot) and bot.has_value and not bot.has_memory)


def load_judge(policy: PathLike | None, rules: Ruleset) -> Bot:
    """The named bot. By default `strong`, or `greedy` for a game or cards that no shipped network plays."""
    if policy is None:
        with suppress(ValueError):
            return bind("strong", rules)
        return bind("greedy", rules)
    bot = bind(policy, rules)
    if not can_judge(bot):
        raise ValueError(f"{bot.name} cannot judge a game: that takes greedy, or a network with a value and no memory")
    return bot


class Judge:
    """Weighs one seat's decisions with a `MoveValuer`."""

    def __init__(self, bot: Bot, checkpoint: Callable[[], None] = lambda: None) -> None:
        self._bot = bot
        self._valuer = MoveValuer(bot, checkpoint)

    def weigh(self, seen: Observation, actions: Ints) -> tuple[Doubles, list[Mistake]]:
        """The seat's chance at each of its decisions, and its worst moves, worst first.

        A chance is that after the bot's own move, and a cost is that chance less the one after the move that was
        played. So no move costs more than the seat had.
        """
        chart_worlds, first_worlds, final_worlds = plan_of(self._bot.rules).review_worlds
        observations = seen["observation"]
        suspects, best = self._suspects(seen, actions)
        pairs = np.stack([best, actions], axis=1)
        charted = _spread(len(actions))
        chances = np.full(len(actions), np.nan)
        chances[charted] = self._valuer.chances(observations[charted], best[charted, None], chart_worlds, seed=0)[:, 0]
        found = []
        if len(suspects):
            first = self._valuer.chances(observations[suspects], pairs[suspects], first_worlds, seed=1)
            finalists = suspects[np.argsort(first[:, 1] - first[:, 0], kind="stable")[:FINALISTS]]
            final = self._valuer.chances(observations[finalists], pairs[finalists], final_worlds, seed=2)
            chances[finalists] = final[:, 0]
            costs = final[:, 0] - final[:, 1]
            found = list(map(Mistake, finalists.tolist(), best[finalists].tolist(), costs.tolist()))
        latest_known = np.maximum.accumulate(np.where(np.isnan(chances), 0, np.arange(len(chances))))
        mistakes = sorted((one for one in found if one.cost >= MIN_COST), key=lambda one: -one.cost)
        return chances[latest_known], mistakes[:LISTED]

    def _suspects(self, seen: Observation, actions: Ints) -> tuple[Ints, Ints]:
        """The decisions to look at, and the bot's move at every decision."""
        if self._bot.network is None:
            best = self._bot.act(seen)
            rows = np.flatnonzero((best != actions) & (actions != FORFEIT_ACTION))
            return rows[_spread(len(rows))], best
        logits = self._bot.network.logits(seen)
        rows = np.flatnonzero((logits.argmax(axis=1) != actions) & (actions != FORFEIT_ACTION))
        gaps = logits[rows].max(axis=1) - logits[rows, actions[rows]]
        return np.sort(rows[np.argsort(-gaps, kind="stable")[:MAX_SUSPECTS]]), logits.argmax(axis=1)


def review_game(played: Played, judge: Judge, policy: str) -> Json:
    """The review as JSON, which `docs/bots.md` describes. The same replay and judge always give the same one."""
    steps: list[Json] = []
    seen: list[Observation] = []
    for game, action in zip(played.games(), [*played.actions, None], strict=True):
        steps.append({"step": len(steps), "player": game.player, "action": action, "text": _words(game, action)})
        seen.append(game.observe(game.player))
    chances = np.full((len(steps), game.num_players), 1 / game.num_players)
    mistakes: dict[int, Mistake] = {}  # by step
    for seat in range(game.num_players):
        own = [number for number in range(len(played.actions)) if steps[number]["player"] == seat]
        if own:
            decisions = {key: np.stack([seen[number][key] for number in own]) for key in seen[0]}
            own_chances, found = judge.weigh(decisions, np.array(played.actions)[own])
            for number, chance in zip(own, own_chances, strict=True):
                chances[number:, seat] = chance
            mistakes |= {own[mistake.decision]: mistake for mistake in found}
    if game.is_over:
        wins = np.array(game.ranks()) == 0
        chances[-1] = wins / wins.sum()
    return {
        "format": REVIEW_FORMAT,
        "game": game.rules.game,
        "policy": policy,
        "players": played.players,
        "scores": game.scores(),
        "ranks": game.ranks(),
        "end_reason": game.end_reason,
        "steps": [step | {"chances": row} for step, row in zip(steps, chances.round(4).tolist(), strict=True)],
        "costliest": _costliest(played, mistakes),
    }


def _costliest(played: Played, mistakes: dict[int, Mistake]) -> list[list[Json]]:
    by_seat: list[list[Json]] = [[] for _ in played.players]
    for step, game in enumerate(played.games()):
        if mistake := mistakes.get(step):
            action = played.actions[step]
            by_seat[game.player].append(
                {
                    "step": step,
                    "action": action,
                    "text": _words(game, action),
                    "best_action": mistake.best_action,
                    "best_text": _words(game, mistake.best_action),
                    "cost": round(mistake.cost, 4),
                }
            )
    return [sorted(moves, key=lambda move: -move["cost"]) for moves in by_seat]


def _words(game: Game, action: int | None) -> str | None:
    if action is None:
        return None
    return "forfeit" if action == FORFEIT_ACTION else game.describe(action)


def _spread(count: int) -> Ints:
    """Up to `MAX_SUSPECTS` of the numbers below `count`, evenly spaced from 0."""
    return np.arange(0, count, count // MAX_SUSPECTS + 1)
