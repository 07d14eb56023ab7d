"""What makes a run's score suspect. This catches mistakes; it is no defence against a cheat."""

import copy

import numpy as np

from fridgefeast_env.arena.isolation.fault_handling import LocalRunner
from fridgefeast_env.arena.isolation.forfeits import Contestant
from fridgefeast_env.bots.base import Bot
from fridgefeast_env.bots.binding import bind
from fridgefeast_env.bots.network import NetworkBot
from fridgefeast_env.bots.user_bot import Player
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.core.states import Observation
from fridgefeast_env.engine.arrays import Doubles, Ints
from fridgefeast_env.envs.batch import Batch

from .envs.usage import Ledger
from .tasks import SELF, Task

LEAST_BUDGET_SHARE = 0.1
GAMES = 8
MOVES = 32  # in each of those games
DRAWS = 6  # of a bot's move in each position
# The squared distance between two bots' chances of each move, on average. It is 0 for the same bot, and at most 2.
SAME_BOT_DISTANCE = 0.04


def flags(task: Task, rules: Ruleset, ledger: Ledger, bot: Player | None) -> list[str]:
    """Each is words that follow "it". `bot` is the final policy, or None if it cannot take a judge's observations."""
    found = []
    if ledger.steps.spent < LEAST_BUDGET_SHARE * ledger.steps.limit:
        found.append(f"used {ledger.steps.spent:,} of its {ledger.steps.limit:,} steps")
    judges = Likeness(rules, task.judges)
    if bot is not None:
        found += [f"plays as its judge {name} does" for name in judges.like(bot)]
    if task.opponents == SELF:  # Elsewhere the task chooses the opponents.
        faced = ledger.opponents.union(*map(judges.like, ledger.own_opponents.values()))
        found += [f"trained against its judge {name}" for name in task.judges if name in faced]
    return found


class Likeness:
    """Tells some shipped bots by their moves, so that neither a copy of a file nor a wrapper hides one."""

    def __init__(self, rules: Ruleset, names: list[str]) -> None:
        self._rules = rules
        self._seen = _positions(rules)
        self._chances = {name: self._ways_to_play(bind(name, rules, seed=0)) for name in names}

    def like(self, bot: Player) -> list[str]:
        """The names of those that the bot plays as."""
        counts = self._count_moves(bot)
        # How often two of its draws agree estimates the sum of its squared chances, without bias.
        own = (counts * (counts - 1)).sum(axis=1) / (DRAWS * (DRAWS - 1))
        return [
            name
            for name, ways in self._chances.items()
            if any(np.mean(own + (way * (way - 2 * counts / DRAWS)).sum(axis=1)) < SAME_BOT_DISTANCE for way in ways)
        ]

    def _ways_to_play(self, bot: Bot) -> list[Doubles]:
        """Its chance of each move, (positions, actions). A network may also be made to take its best."""
        if not isinstance(bot, NetworkBot):
            return [self._count_moves(bot) / DRAWS]
        logits = bot.logits(self._seen)
        return [bot.chances(logits), self._one_hot(logits.argmax(axis=1))]

    def _count_moves(self, bot: Player) -> Doubles:
        rows = np.arange(len(self._seen["action_mask"]))
        seats = np.zeros_like(rows)
        contestant = Contestant(LocalRunner(bind(copy.copy(bot), self._rules, warn=False)), 0, len(rows))
        counts = np.zeros(self._seen["action_mask"].shape)
        for _ in range(DRAWS):
            if contestant.has_memory:
                contestant.sit_down(rows, seats)
            counts += self._one_hot(contestant.act(self._seen, rows, seats))
        return counts

    def _one_hot(self, actions: Ints) -> Doubles:
        return (actions[:, None] == np.arange(self._rules.num_actions)).astype(np.float64)


def _positions(rules: Ruleset) -> Observation:
    """What the mover sees in some games of `greedy`, wherever it has a choice."""
    batch = Batch(rules, GAMES, 0, "win", "raise", threads=1)
    greedy = bind("greedy", rules, seed=0)
    steps = [batch.reset()]
    while len(steps) < MOVES:
        steps.append(batch.step(greedy.choose(steps[-1].observation, steps[-1].action_mask)))
    observations = np.concatenate([step.observation for step in steps])
    masks = np.concatenate([step.action_mask for step in steps])
    has_choice = masks.sum(axis=1) > 1
    return {"observation": observations[has_choice], "action_mask": masks[has_choice]}
