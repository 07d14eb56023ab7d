"""One run: an algorithm, a task and a seed."""

import inspect
import platform
import time
import traceback
import warnings
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from typing import Any, NamedTuple

from fridgefeast_env.bots.base import Bot
from fridgefeast_env.bots.network import NetworkBot
from fridgefeast_env.core import seeds
from fridgefeast_env.core.contract import Json, Ruleset
from fridgefeast_env.core.seeds import Stream

from ..export import to_onnx
from ..networks.bot import TorchBot
from ..process import set_up_torch
from . import audit, exploited
from .algorithms.lookup import Algorithm
from .envs.factory import EnvFactory
from .envs.usage import BudgetSpent, label_of
from .judging import Judges
from .tasks import SELF, Task

CURVE_POINTS = 6
PACKAGES = ("fridgefeast-env", "gymnasium", "numba", "numpy", "onnxruntime", "ray", "sb3-contrib", "torch")


@dataclass(frozen=True)
class Trial:
    algo: Algorithm
    task: Task
    seed: int
    steps: int
    games: int
    rules: Ruleset

    def identity(self) -> Json:
        """All that decides the result. A stored run is reused only if this is the same."""
        keys = {"algo": self.algo.label, "task": self.task.id, "seed": self.seed, "budget": self.steps}
        if self.algo.code is not None:
            keys["code"] = self.algo.code
        return keys | {
            "evaluation_games": self.games,
            "cards": self.rules.cards.digest,
            "settings": self.algo.built_in_settings(),
        }


class Finished(NamedTuple):
    record: Json
    policy: bytes | None = None  # the final one, as a policy file


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def run_trial(trial: Trial) -> Finished:
    """A failure is recorded, not raised."""
    record = trial.identity() | {"versions": versions()}
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*forfeit")  # They are counted instead.
            outcome, policy = _learn_and_judge(trial)
            return Finished(record | {"error": None} | outcome, policy)
    except (Exception, BudgetSpent, SystemExit) as error:
        return Finished(record | {"error": f"{type(error).__name__}: {error}", "traceback": traceback.format_exc()})


def _learn_and_judge(trial: Trial) -> Finished:
    task = trial.task
    seed = seeds.child_seed(trial.seed, Stream.TRAINING)
    set_up_torch(seed, threads=1)  # Runs share the cores, and their results must not depend on how many there are.
    factory = EnvFactory(task, trial.rules, trial.steps, seed)
    judges = Judges(task, trial.rules, factory.secrets)
    learned, curve, seconds = _learn(trial, factory, judges, seed)

    end = {"steps": factory.steps, "seconds": seconds}
    bot = judges.entrant(learned)
    outcome: Json = end | judges.score(bot, trial.games)
    if factory.training_sets:
        outcome["training_win_share"] = judges.score(bot, trial.games, factory.training_sets.judged())["win_share"]
    is_shown_secrets = judges.is_shown_secrets(bot)
    outcome |= {
        "training_forfeits": factory.forfeits,
        "curve": [*curve, end | {"win_share": outcome["win_share"]}],
        "simulated_steps": factory.simulated_steps,
        "audit": factory.ledger.to_json() | {"bot": label_of(bot)},
        "flags": audit.flags(task, trial.rules, factory.ledger, None if is_shown_secrets else bot),
    }
    policy = None if is_shown_secrets else _policy_file(bot, trial.rules)
    if task.exploit:
        effort = task.exploit.at_most(trial.games)
        try:
            outcome["exploitability"] = exploited.measure(bot, policy, trial.rules, effort, task.seed)
        except Exception as error:  # This must not cost the run its score.
            outcome["flags"].append(f"has no exploitability ({type(error).__name__}: {error})")
    return Finished(outcome, policy)


def _learn(trial: Trial, factory: EnvFactory, judges: Judges, seed: int) -> tuple[object, list[Json], float]:
    """What the algorithm gave last, its curve before that, and its seconds without the judging."""
    algorithm, settings = trial.algo.load()
    factory.record(**settings)
    curve: list[Json] = []
    started = time.perf_counter()
    learned: Any = algorithm(factory, trial.steps, seed)
    if inspect.isgenerator(learned):
        bots, learned = learned, None
        for learned in bots:
            if trial.task.opponents == SELF:
                factory.face(learned)
            if (len(curve) + 1) * trial.steps / CURVE_POINTS <= factory.steps < trial.steps:
                paused = time.perf_counter()
                shares = judges.score(judges.entrant(learned), min(trial.games, trial.task.curve_games))
                curve.append({"steps": factory.steps, "seconds": paused - started, "win_share": shares["win_share"]})
                started += time.perf_counter() - paused
    return learned, curve, time.perf_counter() - started


def _policy_file(bot: Bot, rules: Ruleset) -> bytes | None:
    """A file that plays as the bot does, if there can be one."""
    if isinstance(bot, NetworkBot) and bot.skill == 1 and bot.deterministic == bot.file.is_deterministic:
        return bot.model
    if isinstance(bot, TorchBot):
        try:
            return to_onnx(bot.module, rules, deterministic=bot.deterministic)
        except ValueError as error:
            warnings.warn(f"the final policy is not kept: {error}", stacklevel=1)
    return None
