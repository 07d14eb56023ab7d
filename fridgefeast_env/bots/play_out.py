"""Valuing a move by playing on from it, with one bot in every seat."""

from collections.abc import Callable

import numpy as np

from ..core.simulator import Simulator
from ..engine.arrays import Doubles, Floats, Ints

MAX_PLIES = 3000  # A game may let one seat move for ever. It is then judged as it stands.

# For games in play: each mover's best move, and the reward that it expects.
Judgement = Callable[[Simulator], tuple[Ints, Floats | Doubles]]


def play_out(
    games: Simulator,
    actions: Ints,
    judge: Judgement,
    turns: int,
    rewards_of: Callable[[Simulator], Floats] = Simulator.rewards,
    counted: int | None = None,
) -> Doubles:
    """Play a move in each game, and return the mean of the mover's values as each of its next `turns` turns begins.

    The earlier values hold less luck, and the later ones less of the value head's error. A result stands for those
    after the end; `rewards_of` gives those of finished games. With `counted`, the mean is of the last so many values.
    """
    counted = counted or turns
    seats = games.player
    rows = np.arange(len(games))  # of the games that are still being played
    totals = np.zeros(len(games))
    turns_left = np.full(len(games), turns)
    for _ in range(MAX_PLIES):
        if not len(rows):
            break
        movers = games.player
        games.step(actions)
        ended = games.is_over
        if ended.any():
            over = rows[ended]
            results = rewards_of(games.select(ended))[np.arange(len(over)), seats[over]]
            totals[over] += np.minimum(turns_left[over], counted) * results
            if ended.all():
                return totals / counted
            games, rows, movers = games.select(~ended), rows[~ended], movers[~ended]
        actions, values = judge(games)
        begins = (games.player == seats[rows]) & (movers != seats[rows])
        totals[rows] += values * (begins & (turns_left[rows] <= counted))
        turns_left[rows] -= begins
        goes_on = turns_left[rows] > 0
        if not goes_on.all():
            games, rows, actions = games.select(goes_on), rows[goes_on], actions[goes_on]
    if len(rows):
        values = judge(games)[1]
        own = np.where(games.player == seats[rows], values, -values / (games.num_players - 1))
        totals[rows] += np.minimum(turns_left[rows], counted) * own
    return totals / counted
