"""Valuing a move by playing on from it, with a network in every seat."""

from collections.abc import Callable

import numpy as np

from ..core.simulator import Simulator
from ..core.states import Observation
from ..engine.arrays import Doubles, Floats, Ints


def play_out(
    games: Simulator,
    actions: Ints,
    turns: int,
    logits_and_value: Callable[[Observation], tuple[Floats, Floats]],
    rewards_of: Callable[[Simulator], Floats],
) -> Doubles:
    """Play a move in each game, and return the mean of the mover's values as each of its next `turns` turns begins.

    The earlier values hold less luck, and the later ones less of the value head's error. A result stands for those
    after the end. `rewards_of` gives the results of finished games, (games, seats).
    """
    seats = games.player
    rows = np.arange(len(games))  # of the games that are still being played
    totals = np.zeros(len(games))
    turns_left = np.full(len(games), turns)
    while len(rows):
        movers = games.player
        games.step(actions)
        ended = games.is_over
        if ended.any():
            over = rows[ended]
            totals[over] += turns_left[over] * rewards_of(games.select(ended))[np.arange(len(over)), seats[over]]
            if ended.all():
                break
            games, rows, movers = games.select(~ended), rows[~ended], movers[~ended]
        logits, values = logits_and_value(games.observe())
        begins = (games.player == seats[rows]) & (movers != seats[rows])
        totals[rows] += values * begins
        turns_left[rows] -= begins
        goes_on = turns_left[rows] > 0
        actions = logits.argmax(axis=1)
        if not goes_on.all():
            games, rows, actions = games.select(goes_on), rows[goes_on], actions[goes_on]
    return totals / turns
