"""From a network's value to a chance of winning.

A value is the reward that the network was trained on, which often adds a share of the margin to the win. Its scale is
therefore found by experiment: the network plays itself, and a logistic curve is fitted to how those games ended.
"""

import copy
from collections.abc import Callable, Hashable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..core.game import new_game
from ..core.simulator import Simulator, of_games
from ..engine.arrays import Doubles, Floats
from .base import Bot
from .policy_file import Network

GAMES = 192
MAX_PLIES = 4000
NEWTON_STEPS = 20
RIDGE = 1.0  # keeps the fit finite when the values say nothing, or everything


class Curve(NamedTuple):
    slope: float
    intercept: float

    def chances(self, values: Floats | Doubles) -> Doubles:
        return (1 + np.tanh((self.slope * values.astype(np.float64) + self.intercept) / 2)) / 2


_curves: WeakKeyDictionary[Network, dict[Hashable, Curve]] = WeakKeyDictionary()


def win_shares(games: Simulator) -> Doubles:
    """Each seat's share of the win, (games, seats). It is even in a game that is not over."""
    seats = games.num_players
    return (games.rewards("win").astype(np.float64) * (seats - 1) + 1) / seats


def calibrate(bot: Bot, checkpoint: Callable[[], None]) -> Curve:
    """The curve for a network and its rules. It is the same every time, so it is kept."""
    network = bot.network
    known = _curves.setdefault(network.file, {})
    key = network.rules.options, network.rules.cards.digest, network.skill, network.deterministic
    if key not in known:
        known[key] = _fit(*self_play(network, range(GAMES), checkpoint))
    return known[key]


def _fit(values: Floats, shares: Doubles) -> Curve:
    """Logistic regression, by Newton's method."""
    scale = float(values.std()) or 1.0
    features = np.stack([values / scale, np.ones(len(values))], axis=1)
    weights = np.zeros(2)
    for _ in range(NEWTON_STEPS):
        chances = Curve(*weights).chances(features[:, 0])
        gradient = features.T @ (chances - shares) + RIDGE * weights
        curvature = (features.T * (chances * (1 - chances))) @ features + RIDGE * np.eye(2)
        weights -= np.linalg.solve(curvature, gradient)
    return Curve(float(weights[0]) / scale, float(weights[1]))


def self_play(bot: Bot, seeds: range, checkpoint: Callable[[], None]) -> tuple[Floats, Doubles]:
    """For each decision in some games: the mover's value, and the share of the win that the mover went on to get."""
    rules = bot.rules
    network = copy.copy(bot.network)
    network.reset(seeds.start)
    games = of_games(type(rules), [new_game(rules, seed) for seed in seeds])
    rows, movers, values = [], [], []
    for _ in range(MAX_PLIES):
        checkpoint()
        playing = np.flatnonzero(~games.is_over)
        if not len(playing):
            break
        logits, value = network.logits_and_value(games.select(playing).observe())
        rows.append(playing)
        movers.append(games.player[playing])
        values.append(value)
        actions = np.zeros(len(games), np.int64)
        actions[playing] = network.pick(logits)
        games.step(actions)
    return np.concatenate(values), win_shares(games)[np.concatenate(rows), np.concatenate(movers)]
