"""Reviewing a replay: each seat's chances as the game went, and the moves that cost it most.

A `Judge` is given one seat's observations and moves, and nothing else. So no judgement can rest on a secret.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..bots.base import Bot
from ..bots.binding import bind
from ..bots.network import NetworkBot
from ..bots.simple import GreedyBot
from ..core import replays
from ..core.contract import Json, Ruleset
from ..core.game import Game
from ..core.simulator import Simulator, worlds
from ..core.states import Observation
from ..engine.arrays import Doubles, Ints
from ..engine.loops import FORFEIT_ACTION
from ..io.files import PathLike, Source, read_document
from .calibration import Curve, calibrate, win_shares

REVIEW_FORMAT = 1
MAX_STEPS = 10_000  # more than any game of the shipped ones can take

# These bound the work for each seat, however long the game.
MAX_SUSPECTS = 100  # moves that get a first look, or positions that are played out for the chart
FIRST_WORLDS = 12
FINALISTS = 8  # suspects that are measured again in new worlds, since the first look favours the unlucky ones
FINAL_WORLDS = 96
CHART_WORLDS = 32
MAX_VALUED_PLIES = 150
MAX_PLIES = 1000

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
    """Weighs one seat's decisions, in worlds that are drawn to fit what the seat saw.

    A network plays each world on until the seat's next turn, and its value there is turned into a chance.
    `greedy` has no value, so it plays to the end.
    """

    def __init__(self, bot: Bot, checkpoint: Callable[[], None] = lambda: None) -> None:
        """`checkpoint` is called often, and may raise to stop the work."""
        self._bot = bot
        self._network = bot if isinstance(bot, NetworkBot) else None
        self._checkpoint = checkpoint
        self._curve = calibrate(self._network, checkpoint) if self._network else Curve(0, 0)

    def chances(self, seen: Observation) -> Doubles:
        """The mover's chance to win at each of its decisions, (decisions,)."""
        if self._network:
            return self._curve.chances(self._network.value(seen))
        count = len(seen["action_mask"])
        rows = _spread(count)
        sampled = _select(seen, rows)
        chances = self._outcomes(sampled, self._bot.act(sampled)[:, None], CHART_WORLDS, seed=0)[:, 0]
        return chances[np.searchsorted(rows, np.arange(count), side="right") - 1]

    def mistakes(self, seen: Observation, actions: Ints) -> list[Mistake]:
        """The decisions at which the bot's own move would have done clearly better, worst first."""
        rows, best = self._suspects(seen, actions)
        pairs = np.stack([best, actions], axis=1)

        def costs_of(rows: Ints, count: int, seed: int) -> Doubles:
            outcomes = self._outcomes(_select(seen, rows), pairs[rows], count, seed)
            return outcomes[:, 0] - outcomes[:, 1]

        if not len(rows):
            return []
        rows = rows[np.argsort(-costs_of(rows, FIRST_WORLDS, seed=1), kind="stable")[:FINALISTS]]
        costs = costs_of(rows, FINAL_WORLDS, seed=2).tolist()
        found = [Mistake(row, int(best[row]), cost) for row, cost in zip(rows.tolist(), costs, strict=True)]
        return sorted((one for one in found if one.cost >= MIN_COST), key=lambda one: -one.cost)[:LISTED]

    def _suspects(self, seen: Observation, actions: Ints) -> tuple[Ints, Ints]:
        """The decisions to look at, and the bot's move at every decision."""
        if self._network is None:
            best = self._bot.act(seen)
            rows = np.flatnonzero((best != actions) & (actions != FORFEIT_ACTION))
            return rows[_spread(len(rows))], best
        logits = self._network.logits(seen)
        rows = np.flatnonzero((logits.argmax(axis=1) != actions) & (actions != FORFEIT_ACTION))
        gaps = logits[rows].max(axis=1) - logits[rows, actions[rows]]
        return np.sort(rows[np.argsort(-gaps, kind="stable")[:MAX_SUSPECTS]]), logits.argmax(axis=1)

    def _outcomes(self, seen: Observation, moves: Ints, count: int, seed: int) -> Doubles:
        """The mover's mean chance after each of `moves`, (decisions, moves). A row's moves share `count` worlds."""
        drawn = worlds(self._bot.rules, seen["observation"], count, seed)
        games = drawn.select(np.arange(len(drawn)).repeat(moves.shape[1]))
        chances = self._play_on(games, moves.repeat(count, axis=0).ravel())
        return chances.reshape(len(moves), count, -1).mean(axis=1)

    def _play_on(self, games: Simulator, actions: Ints) -> Doubles:
        """The chance of each game's mover, once it has played its action."""
        seats = games.player
        chances = np.empty(len(games))
        rows = np.arange(len(games))  # of the games that are still being played
        for ply in range(MAX_PLIES):
            self._checkpoint()
            movers = games.player
            games.step(actions)
            is_done = games.is_over
            ended = rows[is_done]
            chances[ended] = win_shares(games.select(is_done))[np.arange(len(ended)), seats[ended]]
            if self._network:
                logits, values = self._network.logits_and_value(games.observe())
                actions = logits.argmax(axis=1)
                is_new_turn = (movers != seats[rows]) | (ply >= MAX_VALUED_PLIES)  # A seat left alone has no new turn.
                is_valued = ~is_done & (games.player == seats[rows]) & is_new_turn
                chances[rows[is_valued]] = self._curve.chances(values[is_valued])
                is_done |= is_valued
            else:
                actions = self._bot.act(games.observe())
            if is_done.all():
                return chances
            games, rows, actions = games.select(~is_done), rows[~is_done], actions[~is_done]
        # A game that outlasts the limit goes to whoever leads.
        leads = games.scores() == games.scores().max(axis=1, keepdims=True)
        chances[rows] = leads[np.arange(len(rows)), seats[rows]] / leads.sum(axis=1)
        return chances


def review_game(played: Played, judge: Judge, policy: str) -> Json:
    """The review as JSON, which `docs/server.md` describes. The same replay and judge always give the same one."""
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
            for number, chance in zip(own, judge.chances(decisions), strict=True):
                chances[number:, seat] = chance
            found = judge.mistakes(decisions, np.array(played.actions)[own])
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


def _select(seen: Observation, rows: Ints) -> Observation:
    return {key: values[rows] for key, values in seen.items()}


def _spread(count: int) -> Ints:
    """Up to `MAX_SUSPECTS` of the numbers below `count`, evenly spaced from 0."""
    return np.arange(0, count, count // MAX_SUSPECTS + 1)
