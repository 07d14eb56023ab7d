"""`master`'s search, with one particular bot as its model of the other seats.

Search asks a network what every seat would do, both to play out its worlds and to infer secrets from the moves that it
watches. Here it is given a stand-in for that network, which hands the other seats' questions to the target.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from fridgefeast_env.bots.loading import search_bot
from fridgefeast_env.bots.network import NetworkBot
from fridgefeast_env.bots.players import Player, act_with_memory, has_memory, initial_memory, watch_with_memory
from fridgefeast_env.bots.policy_format import MASKED_LOGIT
from fridgefeast_env.bots.search import SearchBot
from fridgefeast_env.bots.seated import Seated
from fridgefeast_env.core import seeds
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.core.observations import observers
from fridgefeast_env.core.seeds import Stream
from fridgefeast_env.core.states import Observation
from fridgefeast_env.engine.arrays import Doubles, Flags, Floats, Ints, Masks

LEAST_CHANCE = 1e-12  # keeps a legal move's logit finite


def chances_of(target: Player, seen: Observation) -> Doubles:
    """How likely a bot is to play each move, (N, actions). One that is not a network is certain of its one answer.

    An imagined game has no past, so a bot with memory is asked as if it had just sat down. A search would take too
    long to ask, and is modelled by its network.
    """
    bot = target.network if isinstance(target, SearchBot) else target
    if isinstance(bot, NetworkBot):
        return bot.chances(bot.logits(seen))
    count, actions = seen["action_mask"].shape
    places = np.arange(count), np.zeros(count, np.int64)
    seated = Seated(bot, count, 1)
    seated.sit_down(*places)
    return np.eye(actions)[seated.act(seen, *places)]


class TableModel:
    """A `Network` whose logits are our own network's for one seat, and the target's for the others."""

    def __init__(self, own: NetworkBot, target: Player, seat: int) -> None:
        self._own = own
        self._target = target
        self._seat = seat
        self.model = own.file.model
        self.metadata = own.file.metadata
        self.trained_options = own.file.trained_options
        self.has_value = own.file.has_value
        self.is_deterministic = own.file.is_deterministic
        self.memory_shape = None

    def for_rules(self, rules: Ruleset) -> "TableModel":
        return TableModel(self._own.fork(rules, None), self._target, self._seat)

    def run(self, observations: Floats, masks: Masks, *outputs: str, memory: Floats | None = None) -> list[Floats]:
        results = self._own.file.run(observations, masks, *outputs)
        theirs = (observers(self._own.rules, observations) != self._seat) & masks.any(axis=1)
        if "logits" in outputs and theirs.any():
            # A target that fails in an imagined game is modelled by our network there. In a real one, it forfeits.
            with suppress(Exception, SystemExit):
                chances = chances_of(self._target, {"observation": observations[theirs], "action_mask": masks[theirs]})
                logits = np.where(masks[theirs], np.log(chances + LEAST_CHANCE), MASKED_LOGIT)
                results[outputs.index("logits")][theirs] = logits
        return results


class TargetSearch:
    """A bot that has one search for each seat, since each needs its own `TableModel`. It is always given batches."""

    batched = True

    def __init__(self, own: NetworkBot, target: Player, simulations: int | None = None) -> None:
        self._rules = rules = own.rules
        models = [NetworkBot(rules, own.name, None, TableModel(own, target, seat)) for seat in range(rules.seats)]
        self._searches = [search_bot(rules, "search", None, model, simulations) for model in models]
        self._has_beliefs = has_memory(self._searches[0])

    def reset(self, seed: int | None = None) -> None:
        for seat, search in enumerate(self._searches):
            search.reset(seeds.child_seed(seed, Stream.BOTS, seat))

    def initial_memory(self) -> Any:
        return initial_memory(self._searches[0]) if self._has_beliefs else np.empty(0)

    def act(self, observation: Observation, memory: Floats) -> tuple[Ints, Floats]:
        actions = np.empty(len(memory), np.int64)
        memory = memory.copy()
        for search, rows, seen in self._by_seat(observation):
            if self._has_beliefs:
                actions[rows], memory[rows] = act_with_memory(search, seen, memory[rows])
            else:
                actions[rows] = search.act(seen)
        return actions, memory

    def watch(self, observation: Observation, action: Ints, memory: Floats) -> Floats:
        memory = memory.copy()
        if self._has_beliefs:
            for search, rows, seen in self._by_seat(observation):
                memory[rows] = watch_with_memory(search, seen, action[rows], memory[rows])
        return memory

    def _by_seat(self, observation: Observation) -> Iterator[tuple[SearchBot, Flags, Observation]]:
        seats = observers(self._rules, observation["observation"])
        for seat in np.unique(seats).tolist():
            rows = seats == seat
            yield self._searches[seat], rows, {key: values[rows] for key, values in observation.items()}
