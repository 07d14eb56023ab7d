"""Showing the learner what the other seats hold in secret, as parts of their own observations."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np

from fridgefeast_env.bots.seats import Seats
from fridgefeast_env.core import states
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.core.states import Observation
from fridgefeast_env.engine.arrays import Floats, Ints, Records
from fridgefeast_env.engine.layout import Layout


class ShownSecrets:
    """A wider observation. Each shown part of the seat 1 place on is a further part `seat1_<name>`, and so on.

    Attributes:
        rules: The game with the wider layout. It gives a network or a bot its sizes, and cannot be played.
    """

    def __init__(self, rules: Ruleset, shown: Sequence[str]) -> None:
        layout = rules.layout
        sources = [(part, 0) for part in layout.parts]
        sources += [(part, place) for place in range(1, rules.seats) for part in layout.parts if part.name in shown]
        sources.sort(key=lambda source: source[0].actions is not None)  # A layout has the parts with actions last.
        parts = [
            dataclasses.replace(part, name=f"seat{place}_{part.name}") if place else part for part, place in sources
        ]
        self.rules = type(rules)(rules.options, rules.cards)
        self.rules.layout = Layout(parts)
        self._pieces = [
            (place, slice(layout.offsets[part.name], layout.offsets[part.name] + part.size)) for part, place in sources
        ]

    def widen(self, own: Floats, seats: Ints, observe: Callable[[Ints], Observation]) -> Floats:
        """The wider observations of `seats`, from their own, and a function that observes the same games."""
        others = [observe((seats + place) % self.rules.seats)["observation"] for place in range(1, self.rules.seats)]
        return self._join([own, *others])

    def pad(self, own: Floats) -> Floats:
        """The same with zeros for the shown parts, for a game that is gone."""
        return self._join([own] + [np.zeros_like(own)] * (self.rules.seats - 1))

    def _join(self, by_place: list[Floats]) -> Floats:
        return np.concatenate([by_place[place][..., columns] for place, columns in self._pieces], axis=-1)


class ShownSitter:
    """A bot at the judge's table, which is given the wider observation."""

    def __init__(self, sitter: Seats, secrets: ShownSecrets, rules: Ruleset, games: Records) -> None:
        self.has_memory = sitter.has_memory
        self.watches = sitter.watches
        self.observes = sitter.observes
        self._sitter = sitter
        self._secrets = secrets
        self._rules = rules
        self._games = games

    def sit_down(self, rows: Ints, seats: Ints) -> None:
        self._sitter.sit_down(rows, seats)

    def act(self, seen: Observation, rows: Ints, seats: Ints) -> Ints:
        return self._sitter.act(self._widen(seen, rows, seats), rows, seats)

    def watch(self, seen: Observation, actions: Ints, rows: Ints, seats: Ints) -> None:
        self._sitter.watch(self._widen(seen, rows, seats), actions, rows, seats)

    def _widen(self, seen: Observation, rows: Ints, seats: Ints) -> Observation:
        def observe(others: Ints) -> Observation:
            return states.observe(self._rules, self._games, rows, others)

        return seen | {"observation": self._secrets.widen(seen["observation"], seats, observe)}
