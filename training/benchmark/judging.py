"""Scoring a bot against a task's judges."""

import copy
from typing import Any

import numpy as np

from fridgefeast_env.arena import evaluation
from fridgefeast_env.arena.evaluation import Evaluation, evaluate
from fridgefeast_env.arena.isolation.fault_handling import LocalRunner
from fridgefeast_env.arena.isolation.forfeits import Contestant
from fridgefeast_env.arena.matches import Played
from fridgefeast_env.arena.outcomes import Outcomes
from fridgefeast_env.bots.base import Bot
from fridgefeast_env.bots.batch_driver import BatchDriver
from fridgefeast_env.bots.binding import bind
from fridgefeast_env.bots.user_bot import UserBot
from fridgefeast_env.core import seeds, states
from fridgefeast_env.core.contract import Json, Ruleset
from fridgefeast_env.core.seeds import Stream
from fridgefeast_env.reports import intervals

from .envs.card_sets import held_out_sets
from .envs.privileged_observation import ShownSecrets, ShownSitter
from .tasks import Task

GAMES_A_SET = 50  # With few games, fewer sets are played.


class Judges:
    def __init__(self, task: Task, rules: Ruleset, secrets: ShownSecrets | None) -> None:
        self._task = task
        self._rules = rules
        self._secrets = secrets
        self._test_sets = held_out_sets(task, rules) if task.card_sets else None

    def entrant(self, learned: Any) -> Bot:
        """What an algorithm gave, as a bot. It is a copy, since judging reseeds it, and learning may go on."""
        is_shown = self._secrets and isinstance(learned, Bot) and self.is_shown_secrets(learned)
        return bind(copy.copy(learned), self._secrets.rules if self._secrets and is_shown else self._rules)

    def is_shown_secrets(self, bot: Bot) -> bool:
        """One of our bots that was made for the usual observation keeps it."""
        is_usual = not isinstance(bot, UserBot) and bot.rules.layout.digest == self._rules.layout.digest
        return self._secrets is not None and not is_usual

    def score(self, bot: Bot, games: int, card_sets: list[Json] | None = None) -> Json:
        """The bot's win shares: on the task's own cards or test sets, unless `card_sets` are given."""
        card_sets = card_sets or self._test_sets
        by_judge: Json = {}
        forfeits = 0
        for judge in self._task.judges:
            results = self._play_sets(bot, judge, games, card_sets) if card_sets else [self._play(bot, judge, games)]
            share = _overall(results)
            by_judge[judge] = {"win_share": share.value, "interval": share[1:]}
            forfeits += sum(result.forfeits for result in results)
        mean = float(np.mean([found["win_share"] for found in by_judge.values()]))
        return {"win_share": mean, "by_judge": by_judge, "evaluation_forfeits": forfeits}

    def _play(self, bot: Bot, judge: str, games: int) -> Evaluation:
        rules = self._rules
        if self._secrets and self.is_shown_secrets(bot):
            return _play_shown(bot, bind(judge, rules), games, self._task.seed, rules, self._secrets)
        return evaluate(bot, judge, games, self._task.seed, game=rules.game, **rules.keywords())

    def _play_sets(self, bot: Bot, judge: str, games: int, card_sets: list[Json]) -> list[Evaluation]:
        card_sets = card_sets[: max(1, games // GAMES_A_SET)]
        results = []
        for number, cards in enumerate(card_sets):
            options = self._rules.keywords() | {"cards": cards}
            seed = seeds.child_seed(self._task.seed, Stream.EVALUATION, number)
            results.append(evaluate(bot, judge, -(-games // len(card_sets)), seed, game=self._rules.game, **options))
        return results


def _overall(results: list[Evaluation]) -> intervals.Estimate:
    """The interval's samples are the card sets, or the deals if there is one set."""
    if len(results) == 1:
        return intervals.Estimate(results[0].win_share, *results[0].interval)
    return intervals.share(intervals.Samples.of(np.array([result.win_share for result in results])))


def _play_shown(bot: Bot, judge: Bot, games: int, seed: int, rules: Ruleset, secrets: ShownSecrets) -> Evaluation:
    """The games that `evaluate` would play. It hands no bot a secret, so they are driven from here."""
    parts = []
    for match in evaluation.plan(rules, games, seed):
        dealt = states.dealt(rules, match.keys())
        rows = np.arange(len(dealt))
        own, other = (
            Contestant(LocalRunner(each), seeds.child_seed(seed, Stream.BOTS, match.number, side), len(rows))
            for side, each in enumerate((bot, judge))
        )
        driver = BatchDriver(rules, dealt, [ShownSitter(own, secrets, rules, dealt), other])
        driver.begin(rows, match.players())
        driver.let_bots_move(rows)
        parts.append(Outcomes.of(rules, Played(dealt)))
    return evaluation.summarise(rules, Outcomes.joined(parts))
