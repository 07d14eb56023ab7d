"""What `fridgefeast balance` reports of this game."""

import numpy as np

from ....core.abilities import Tally
from ....engine.arrays import Doubles, Flags, Records
from ....engine.compiled import kernel
from ..rules.scoring import goal_is_met
from .card_set import Cards


def tally(cards: Cards, tables: Records, states: Records, shares: Doubles) -> Tally:
    seats = shares.shape[1]
    games = np.ones(len(states))
    cooked = np.bitwise_or.reduce(states["completed"], axis=1)
    met = np.empty(shares.shape, np.bool_)
    _goals_met(states, tables, met)
    holders = {name: states["goal"][:, :seats] == number for number, name in enumerate(cards.goal_names)}
    return {
        "Game length": {"rounds": (states["round"], games)},
        "Share of games in which each recipe is cooked": {
            name: (cooked >> number & 1, games) for number, name in enumerate(cards.recipe_names)
        },
        "How often each goal is met": {name: ((has & met).sum(1), has.sum(1)) for name, has in holders.items()},
        "Win share of each goal's holder": {name: ((has * shares).sum(1), has.sum(1)) for name, has in holders.items()},
    }


@kernel
def _goals_met(states: Records, tables: Records, met: Flags) -> None:
    for row in range(len(states)):
        for seat in range(tables[0].seats):
            met[row, seat] = goal_is_met(states[row], tables[0], seat)
