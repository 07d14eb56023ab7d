import importlib
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import gymnasium
import numpy as np
import pettingzoo

from fridgefeast_env import load_policy
from fridgefeast_env.core import registry

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "tests" / "samples"
COMMAND = [sys.executable, "-m", "fridgefeast_env"]
# From Python 3.14 the JSON parser goes deep enough to find that the brackets are never closed.
UNCLOSED_NESTING = "nested" if sys.version_info < (3, 14) else "Expecting value"


class Entry(NamedTuple):
    module: object
    gym_id: str


GAMES = {
    name: Entry(importlib.import_module(f"fridgefeast_env.{name}_v0"), id)
    for name, id in registry.GYMNASIUM_IDS.items()
}


def playthrough(name, seed, greed=0.7, **options):
    """The same game before each move and at the end, played by a mix of greedy and random moves."""
    game, chance = GAMES[name].module.new_game(seed=seed, **options), np.random.default_rng(seed)
    greedy = load_policy("greedy", name, **options)
    while not game.is_over:
        yield game
        is_greedy = chance.random() < greed
        game.step(greedy.act(game.observe(game.player)) if is_greedy else chance.choice(game.legal_actions()))
    yield game


def unregister(word):
    """Take the games with this in their ids out of every registry."""
    for entries in (registry._sources, registry._loaded, gymnasium.registry, getattr(pettingzoo, "aec_registry", {})):
        for id in [id for id in entries if word in id]:
            del entries[id]


def same(one, other):
    return one.keys() == other.keys() and all(np.array_equal(one[key], other[key]) for key in one)


def first_legal(mask):
    return np.asarray(mask).argmax(axis=-1)


def last_legal(mask):
    return np.shape(mask)[-1] - 1 - first_legal(np.flip(mask, axis=-1))


def first_illegal(mask):
    return np.asarray(mask).argmin(axis=-1)


def python(code, **details):
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=280, **details)
    assert result.returncode == 0, result.stderr
    return result.stdout


class Dice:
    """The engine's documented generator, for the oracles."""

    def __init__(self, generator):
        self.state = int(generator, 16)

    def below(self, limit):
        self.state = mixed = (self.state + 0x9E3779B97F4A7C15) % 2**64
        mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB % 2**64
        return ((mixed ^ mixed >> 31) >> 32) * limit >> 32

    def shuffled(self, cards):
        """Top first, from a pile in the card set's order."""
        cards = list(cards)
        for last in range(len(cards) - 1, 0, -1):
            other = self.below(last + 1)
            cards[last], cards[other] = cards[other], cards[last]
        return cards[::-1]
