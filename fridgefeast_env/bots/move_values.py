"""What a move is worth to the seat that makes it. `bot.move_values` and the review both stand on this one estimate.

The move is played in many worlds that fit what the seat sees, and a bot plays on in every seat. A game that lasts
beyond a few of the seat's turns is scored by the network's value there. So an ending is always played out, where a
value head is least to be trusted.
"""

from collections.abc import Callable

import numpy as np

from ..core.abilities import plan_of
from ..core.simulator import Simulator, worlds
from ..engine.arrays import Doubles, Floats, Ints
from .base import Bot
from .calibration import calibrate
from .play_out import play_out

WORLDS = 64
MAX_WORLDS = 10_000
TURNS_WITH_NO_VALUE = 300  # A game that lasts longer goes to whoever leads.
GAMES_AT_ONCE = 16_384  # bounds memory


class MoveValuer:
    """It is given one seat's observations and nothing else, so no estimate can rest on a secret."""

    def __init__(self, bot: Bot, checkpoint: Callable[[], None] = lambda: None) -> None:
        """`bot` is a network with a value, or `greedy`. `checkpoint` is called often, and may raise to stop."""
        self.rules = bot.rules
        self._bot = bot
        self._checkpoint = checkpoint
        self._curve = calibrate(bot.network, checkpoint) if bot.network else None
        self._turns = plan_of(self.rules).valued_turn if self._curve else TURNS_WITH_NO_VALUE

    def rewards(self, observations: Floats, moves: Ints, count: int, seed: int) -> Doubles:
        """The `win` reward to expect from each of `moves`, (rows, moves). A row's moves share `count` worlds."""
        drawn = worlds(self.rules, observations, count, seed)
        actions = moves.repeat(count, axis=0).ravel()
        places = np.arange(len(drawn)).repeat(moves.shape[1])
        parts = [slice(start, start + GAMES_AT_ONCE) for start in range(0, len(places), GAMES_AT_ONCE)]
        found = [
            play_out(drawn.select(places[part]), actions[part], self._judge, self._turns, counted=1) for part in parts
        ]
        means: Doubles = np.concatenate(found).reshape(len(moves), count, -1).mean(axis=1)
        return means

    def chances(self, observations: Floats, moves: Ints, count: int, seed: int) -> Doubles:
        """The same, as shares of the win."""
        seats = self.rules.seats
        return ((self.rewards(observations, moves, count, seed) * (seats - 1) + 1) / seats).clip(0, 1)

    def _judge(self, games: Simulator) -> tuple[Ints, Doubles]:
        self._checkpoint()
        seats = self.rules.seats
        if self._curve:
            logits, values = self._bot.network.logits_and_value(games.observe())
            actions, chances = logits.argmax(axis=1), self._curve.chances(values)
        else:
            scores = games.scores()
            leads = scores == scores.max(axis=1, keepdims=True)
            actions = self._bot.act(games.observe())
            chances = leads[np.arange(len(games)), games.player] / leads.sum(axis=1)
        return actions, (chances * seats - 1) / (seats - 1)
