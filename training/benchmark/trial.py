"""One run: an algorithm, a task and a seed."""

import copy
import inspect
import platform
import time
import traceback
import warnings
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata

import numpy as np

from fridgefeast_env.arena.evaluation import evaluate
from fridgefeast_env.bots.loading import as_bot, import_object
from fridgefeast_env.core import seeds
from fridgefeast_env.core.contract import Json, Ruleset
from fridgefeast_env.core.seeds import Stream

from ..process import set_up_torch
from .baselines import BUILT_IN, SETTINGS
from .factory import BudgetSpent, EnvFactory
from .tasks import SELF, Task

CURVE_POINTS = 6
CURVE_GAMES = 400
PACKAGES = ("fridgefeast-env", "gymnasium", "numba", "numpy", "onnxruntime", "ray", "sb3-contrib", "torch")


@dataclass(frozen=True)
class Trial:
    algo: str
    task: Task
    seed: int
    steps: int
    games: int
    rules: Ruleset

    def identity(self) -> Json:
        """All that decides the result. A stored run is reused only if this is the same."""
        keys = {"algo": self.algo, "task": self.task.id, "seed": self.seed, "budget": self.steps}
        return keys | {
            "evaluation_games": self.games,
            "cards": self.rules.cards.digest,
            "settings": SETTINGS.get(self.algo),
        }


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def run_trial(trial: Trial) -> Json:
    """The run's record. A failure is recorded, not raised."""
    record = trial.identity() | {"versions": versions()}
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*forfeit")  # They are counted instead.
            return record | {"error": None} | _learn_and_judge(trial)
    except (Exception, BudgetSpent, SystemExit) as error:
        return record | {"error": f"{type(error).__name__}: {error}", "traceback": traceback.format_exc()}


def _learn_and_judge(trial: Trial) -> Json:
    seed = seeds.child_seed(trial.seed, Stream.TRAINING)
    set_up_torch(seed, threads=1)  # Runs share the cores, and their results must not depend on how many there are.
    factory = EnvFactory(trial.task, trial.rules, trial.steps, seed)
    algorithm = BUILT_IN.get(trial.algo) or import_object(trial.algo)
    curve: list[Json] = []
    started = time.perf_counter()
    bot = algorithm(factory, trial.steps, seed)
    if inspect.isgenerator(bot):
        bots, bot = bot, None
        for bot in bots:
            if trial.task.opponents == SELF:
                factory.face(as_bot(bot, trial.rules))
            if (len(curve) + 1) * trial.steps / CURVE_POINTS <= factory.steps < trial.steps:
                paused = time.perf_counter()
                shares = _judge(trial, bot, min(trial.games, CURVE_GAMES))
                curve.append({"steps": factory.steps, "seconds": paused - started, "win_share": shares["win_share"]})
                started += time.perf_counter() - paused
    end = {"steps": factory.steps, "seconds": time.perf_counter() - started}
    result = _judge(trial, bot, trial.games)
    curve.append(end | {"win_share": result["win_share"]})
    return end | result | {"training_forfeits": factory.forfeits, "curve": curve}


def _judge(trial: Trial, learned: object, games: int) -> Json:
    rules, task = trial.rules, trial.task
    bot = copy.copy(as_bot(learned, rules))  # Judging reseeds a bot, which must not touch the one that is learning.
    found = {
        judge: evaluate(bot, judge, games, task.seed, game=rules.game, **rules.keywords()) for judge in task.judges
    }
    return {
        "win_share": float(np.mean([result.win_share for result in found.values()])),
        "by_judge": {
            judge: {"win_share": result.win_share, "interval": result.interval} for judge, result in found.items()
        },
        "evaluation_forfeits": sum(result.forfeits for result in found.values()),
    }
