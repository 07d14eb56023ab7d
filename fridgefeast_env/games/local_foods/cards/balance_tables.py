"""What `fridgefeast balance` reports of this game."""

import numpy as np

from ....core.abilities import Tally
from ....engine.arrays import Doubles, Records
from ..rules.state import CYCLE, DRIVE, STAY_HOME, STORE_TITLES
from .card_set import Cards


def tally(cards: Cards, states: Records, shares: Doubles) -> Tally:
    seats = shares.shape[1]
    games = np.ones(len(states))
    trips = states["trips"]
    owners = {name: states["house"][:, :seats] == number for number, name in enumerate(cards.house_names)}
    ways = {"stays home": trips[:, STAY_HOME], "drives": trips[:, DRIVE:CYCLE].sum(1), "cycles": trips[:, CYCLE]}
    meals = 2 * trips.sum(1) - seats
    return {
        "Game length": {"days": (states["day"], games)},
        "Share of games in which each house is picked": {name: (has.sum(1), games) for name, has in owners.items()},
        "Win share of each house's owner": {name: ((has * shares).sum(1), has.sum(1)) for name, has in owners.items()},
        "Each store's share of the items bought": {
            title: (states["bought"][:, store], states["bought"].sum(1)) for store, title in enumerate(STORE_TITLES)
        },
        "Share of turns in which a player": {way: (count, trips.sum(1)) for way, count in ways.items()},
        "Share of meals missed": {
            "fast food": (states["meals_missed"][..., 0].sum(1), meals),
            "hunger": (states["meals_missed"][..., 1].sum(1), meals),
        },
        "Share of games in which each recipe is cooked": {
            name: (states["recipes_cooked"] >> number & 1, games) for number, name in enumerate(cards.recipe_names)
        },
    }
