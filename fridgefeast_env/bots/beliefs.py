"""What a seat can infer about the others' secrets from the moves that it watches.

A belief is a table for each other seat, with a weight for each combination of secrets that it could hold. After each
of that seat's moves, a weight is multiplied by the chance that the network would have made the move with those secrets.
"""

import math

import numpy as np

from ..core import secrets
from ..core.abilities import HasSecrets
from ..core.observations import observers as observers_of
from ..core.simulator import Simulator, worlds
from ..engine.arrays import Doubles, Flags, Floats, Ints
from .network import NetworkBot
from .skill import own_chances

# Other players are not this network, so no move may rule a secret out, and the network's preferences are softened.
LEAST_CHANCE = 0.01
TRUST = 0.9
SHARPNESS = 0.5  # multiplies the logits
# The most combinations that are tried for one move. It keeps the time bounded on the largest card sets.
MAX_GUESSES = 400
# Every combination keeps at least this weight in a search, in case a move went unwatched.
DOUBT = 1e-9


class Beliefs:
    """A memory is (other seats, combinations + 1): a flat table, and then 1 if the seat has just shown a secret."""

    def __init__(self, rules: HasSecrets, network: NetworkBot) -> None:
        self._rules = rules
        self._network = network
        self._shape = secrets.shape(rules)

    def initial(self) -> Floats:
        memory = np.ones((self._shape[0], math.prod(self._shape[1:]) + 1), np.float32)
        memory[:, -1] = 0
        return memory

    def weights(self, memories: Floats) -> Doubles:
        """For `worlds`."""
        return memories[..., :-1].reshape(-1, *self._shape).astype(np.float64) + DOUBT

    def look(self, observations: Floats, memories: Floats) -> tuple[Simulator, Ints]:
        """Change the memories to fit what their seats now see. Return a world for each, and the observer's seat."""
        seen = worlds(self._rules, observations, 1, 0)
        observers = observers_of(self._rules, observations)
        for record, observer, memory in zip(seen.records, observers.tolist(), memories, strict=True):
            possible = self._rules.possible_secrets(record, observer)
            for entry in memory:
                entry[:-1] = self._narrowed(entry[:-1].reshape(possible.shape), possible, bool(entry[-1])).ravel()
                entry[-1] = 0
        return seen, observers

    def watch(self, observations: Floats, actions: Ints, memories: Floats, generator: np.random.Generator) -> None:
        """Change the memories for a move of another seat's, each seen from just before it."""
        seen, observers = self.look(observations, memories)
        places = (seen.player - observers) % self._rules.seats
        if (places == 0).any() or seen.is_over.any():
            raise ValueError("watch needs an observation in which another seat is to move")
        for row, (place, action) in enumerate(zip(places.tolist(), actions.tolist(), strict=True)):
            entry = memories[row, place - 1]
            entry[:-1] *= self._likelihoods(seen, row, entry[:-1].reshape(self._shape[1:]), action, generator).ravel()
            entry[-1] = self._rules.shows_first_secret(action)

    @staticmethod
    def _narrowed(table: Floats, possible: Flags, has_shown: bool) -> Floats:
        """A secret that was shown is one of those that have left the possible. What it said of the others is kept."""
        if has_shown:
            shown = table * ~possible.any(axis=tuple(range(1, table.ndim)), keepdims=True)
            table = (shown if shown.any() else table).sum(axis=0, keepdims=True)
        table = table * possible
        return table / table.max() if table.any() else possible.astype(np.float32)

    def _likelihoods(
        self, seen: Simulator, row: int, table: Floats, action: int, generator: np.random.Generator
    ) -> Floats:
        """The chance of the move under each combination; or ones, if the network cannot judge it."""
        guesses = _guesses(table, generator)
        if not len(guesses):
            return np.ones_like(table)
        games = seen.select(np.full(len(guesses), row))
        self._rules.give_secrets(games.records, int(games.player[0]), guesses)
        theirs = games.observe()
        if not theirs["action_mask"][:, action].all():  # It is a later step of their turn, which a watcher cannot see.
            return np.ones_like(table)
        chances = own_chances(SHARPNESS * self._network.logits(theirs))
        found = np.zeros_like(table)
        found[tuple(guesses.T)] = LEAST_CHANCE + TRUST * chances[:, action]
        # A combination that was not tried gets the mean of those that were, with the same first secret.
        others = tuple(range(1, table.ndim))
        means = found.sum(axis=others, keepdims=True) / np.maximum((found > 0).sum(axis=others, keepdims=True), 1)
        return np.where(found > 0, found, means)


def _guesses(table: Floats, generator: np.random.Generator) -> Ints:
    """The combinations to try, (guesses, kinds of secret): all that have weight, or as many for each first secret."""
    flat = table.reshape(len(table), -1) > 0
    if flat.sum() > MAX_GUESSES:
        order = np.argsort(np.argsort(np.where(flat, generator.random(flat.shape), 1), axis=1), axis=1)
        flat &= order < max(1, MAX_GUESSES // flat.any(axis=1).sum())
    return np.argwhere(flat.reshape(table.shape))
