"""Timing our paths and the peers' in one run, taking turns.

Every step includes the observation, the mask and choosing a random legal move.
"""

import os
import platform
import random
import statistics
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import gymnasium
from tqdm import tqdm

from ...bots.binding import bind
from ...bots.shipped import shipped_policies
from ...core.contract import Json, Ruleset
from ...engine.threads import cores
from ...envs.entry import EntryPoints
from ...io.checks import whole_number
from ...reports import figures
from ...reports.tables import to_text
from . import peers
from .peers import Stepper, aec_stepper

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RESULTS_FORMAT = 1
BATCH = 1024
SIZES = (1, 16, 64, 256, 1024, 4096, 16_384, 100_000)

# Ours comes first. A peer that is not installed is None.
Contest = dict[str, Stepper | None]


def batch_stepper(rules: Ruleset, size: int, threads: int | None = None, compact: bool = False) -> Stepper:
    batch = EntryPoints(type(rules)).batch(size, 0, threads=threads, compact=compact, **rules.keywords())
    bot = bind("random", rules, seed=0)
    out = batch.reset()

    def step() -> int:
        nonlocal out
        out = batch.step(bot.act({"observation": out.observation, "action_mask": out.action_mask}))
        return size

    return step


def vector_stepper(rules: Ruleset, mode: str, opponents: str = "greedy") -> Stepper:
    envs = gymnasium.make_vec(f"fridgefeast/{rules.id}", BATCH, mode, opponents=opponents, **rules.keywords())
    bot = bind("random", rules, seed=0)
    observations, info = envs.reset(seed=0)

    def step() -> int:
        nonlocal observations, info
        observations, *_, info = envs.step(bot.act({"observation": observations, "action_mask": info["action_mask"]}))
        return BATCH

    return step


def _aec(rules: Ruleset) -> Contest:
    return {
        f"{rules.title}, AEC": aec_stepper(EntryPoints(type(rules)).env(**rules.keywords())),
        "PettingZoo Leduc Hold'em": peers.pettingzoo("leduc_holdem_v4"),
        "PettingZoo Texas Hold'em": peers.pettingzoo("texas_holdem_v4"),
        "RLCard Leduc Hold'em": peers.rlcard("leduc-holdem"),
        "OpenSpiel Gin Rummy, rl_environment": peers.open_spiel("gin_rummy"),
    }


def _batch(rules: Ruleset) -> Contest:
    return {
        f"{rules.title}, batch of {BATCH:,}": batch_stepper(rules, BATCH),
        "the same on one thread": batch_stepper(rules, BATCH, threads=1),
        "Pgx Connect Four": peers.pgx("connect_four", BATCH),
        "Pgx Leduc Hold'em": peers.pgx("leduc_holdem", BATCH),
        "EnvPool Leduc Hold'em": peers.envpool("LeducHoldem-v1", BATCH),
    }


def _batch_compact(rules: Ruleset) -> Contest:
    return {
        f"{rules.title}, compact batch of {BATCH:,}": batch_stepper(rules, BATCH, compact=True),
        "the same on one thread": batch_stepper(rules, BATCH, threads=1, compact=True),
        "Pgx Connect Four": peers.pgx("connect_four", BATCH),
    }


def _vector(rules: Ruleset) -> Contest:
    return {
        f"{rules.title}, native vector env of {BATCH:,}": vector_stepper(rules, "vector_entry_point"),
        "SyncVectorEnv over the single env": vector_stepper(rules, "sync"),
    }


def _aec_strong(rules: Ruleset) -> Contest:
    name = _strong(rules)
    env = EntryPoints(type(rules)).env(**rules.keywords())
    return {
        f"{rules.title}, AEC, {name} in every seat": aec_stepper(env, bind(name, rules, seed=0).act),
        "PettingZoo Leduc Hold'em, random moves": peers.pettingzoo("leduc_holdem_v4"),
    }


def _vector_strong(rules: Ruleset) -> Contest:
    name = _strong(rules)
    return {
        f"{rules.title}, vector env of {BATCH:,} against {name}": vector_stepper(rules, "vector_entry_point", name),
        "PettingZoo Leduc Hold'em, random moves": peers.pettingzoo("leduc_holdem_v4"),
    }


def _strong(rules: Ruleset) -> str:
    """The permanent name of the network that `strong` stands for."""
    shipped = shipped_policies(rules)
    if "strong" not in shipped:
        raise ValueError(f"{rules.title} has no shipped network to time")
    return shipped["strong"][0]


def _sizes(rules: Ruleset) -> Contest:
    """The contenders at one size follow each other, so that the machine's speed changes least between them."""
    contest: Contest = {}
    for size in SIZES:
        contest[f"{rules.title}, compact @ {size}"] = batch_stepper(rules, size, compact=True)
        contest[f"{rules.title} @ {size}"] = batch_stepper(rules, size)
        contest[f"Pgx Connect Four @ {size}"] = peers.pgx("connect_four", size)
    return contest


PATHS: dict[str, Callable[[Ruleset], Contest]] = {
    "aec": _aec,
    "batch": _batch,
    "batch-compact": _batch_compact,
    "vector": _vector,
    "aec-strong": _aec_strong,
    "vector-strong": _vector_strong,
    "sizes": _sizes,
}


def rate(stepper: Stepper, seconds: float) -> float:
    steps = 0
    started = time.perf_counter()
    while not steps or time.perf_counter() - started < seconds:
        steps += stepper()
    return steps / (time.perf_counter() - started)


def hardware() -> str:
    about = Path("/proc/cpuinfo").read_text().splitlines() if os.path.exists("/proc/cpuinfo") else []
    name = next((line.partition(":")[2].strip() for line in about if line.startswith("model name")), platform.machine())
    return f"{name}, {cores()} cores, {platform.system()}, Python {platform.python_version()}"


def measure(rules: Ruleset, contests: Mapping[str, Contest], seconds: float, rounds: int) -> Json:
    """Time each path's contenders for `seconds` each, in turn, `rounds` times over."""
    if not 0 < seconds <= 3600:
        raise ValueError(f"seconds must be above 0 and at most 3600, not {seconds}")
    rounds = whole_number(rounds, "rounds", 1)
    random.seed(0)
    progress = tqdm(contests.items(), unit=" paths", leave=False)
    paths = {path: _time_contest(contest, seconds, rounds) for path, contest in progress}
    return {"format": RESULTS_FORMAT, "game": rules.game, "hardware": hardware(), "rounds": rounds, "paths": paths}


def _time_contest(contest: Contest, seconds: float, rounds: int) -> Json:
    """Each contender's median rate, and the first one's rate divided by its own: the rounds' median and range."""
    steppers = {name: stepper for name, stepper in contest.items() if stepper is not None}
    for stepper in steppers.values():
        rate(stepper, seconds / 5)  # Compile and warm up.
    timed = [[rate(stepper, seconds) for stepper in steppers.values()] for _ in range(rounds)]
    results: Json = dict.fromkeys(contest)
    for column, name in enumerate(steppers):
        ratios = [rates[0] / rates[column] for rates in timed]
        results[name] = {
            "steps_per_second": statistics.median(rates[column] for rates in timed),
            "ratio": statistics.median(ratios),
            "ratio_range": [min(ratios), max(ratios)],
        }
    return results


def as_text(results: Json) -> str:
    rows = [["path", "contender", "steps/s", "first / this (range)"]]
    for path, contest in results["paths"].items():
        for place, (name, found) in enumerate(contest.items()):
            is_first = place == 0
            speed = f"{found['steps_per_second']:,.0f}" if found else "not installed"
            ratio = _ratio_text(found) if found and not is_first and path != "sizes" else ""
            rows.append([path if is_first else "", name, speed, ratio])
    notes = f"Medians of {results['rounds']} rounds on {results['hardware']}.\n"
    return f"{to_text(rows)}\n\n{notes}The peers play other games. They come with the extra `bench`."


def _ratio_text(found: Json) -> str:
    lowest, highest = found["ratio_range"]
    return f"{found['ratio']:.1f}x ({lowest:.1f} to {highest:.1f})"


def as_figure(results: Json) -> "Figure":
    lines: dict[str, list[tuple[int, float]]] = {}
    for label, found in results["paths"]["sizes"].items():
        name, _, size = label.rpartition(" @ ")
        if found:
            lines.setdefault(name, []).append((int(size), found["steps_per_second"]))
    figure = figures.new_figure(7, 4)
    axes = figure.subplots()
    for name, points in lines.items():
        axes.loglog(*zip(*points, strict=True), marker="o", label=name)
    axes.set(xlabel="games in the batch", ylabel="steps a second")
    axes.legend(frameon=False)
    figures.tidy(axes, results["hardware"])
    return figure
