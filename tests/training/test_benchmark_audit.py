"""What a run's record says of how it got its score."""

from pathlib import Path

import pytest

from fridgefeast_env import load_policy
from fridgefeast_training import exploit
from fridgefeast_training.benchmark import exploited
from fridgefeast_training.benchmark.audit import Likeness
from fridgefeast_training.benchmark.harness import read_plan
from fridgefeast_training.benchmark.trial import run_trial
from tests.helpers import first_legal


class Disguised:
    """Neither its class, its name nor its seed gives away what it plays."""

    batched = True

    def __init__(self, name, **keywords):
        self._act = load_policy(name, seed=5, **keywords).act

    def act(self, observation):
        return self._act(observation)


def spend(envs, make_env, steps):
    while make_env.steps < steps:
        envs.step(first_legal(envs.action_masks()))


def returns_a_judge(make_env, steps, seed):
    return "strong-v1"


def returns_random(make_env, steps, seed):
    return "random"


def passes_a_judge(make_env, steps, seed, rate=0.5, depth=2):
    make_env.record(folder=Path("here"), limit=float("inf"))
    spend(make_env(16, reward="rank", opponents=[load_policy("random"), Disguised("easy-v1")]), make_env, steps)
    return "greedy"


def yields_a_judge(make_env, steps, seed):
    envs = make_env(16)
    yield "medium-v1"
    spend(envs, make_env, steps)
    yield "greedy"


def finished(algo, task="self-play-v1"):
    plan = {"algos": f"{__name__}:{algo}", "tasks": task, "seeds": 1, "steps": 64, "games": 2}
    run = run_trial(*read_plan(None, plan))
    assert run.record["error"] is None, run.record["traceback"]
    return run


def test_a_judge_that_is_returned_at_once_is_flagged_twice_and_kept():
    record, policy = finished("returns_a_judge")
    assert record["flags"] == ["used 0 of its 64 steps", "plays as its judge strong-v1 does"]
    assert record["audit"]["bot"] == "strong-v1" and policy == load_policy("strong-v1").model


def test_rewards_opponents_and_settings_are_recorded_and_training_against_a_judge_is_flagged():
    record, policy = finished("passes_a_judge depth=3")
    assert record["flags"] == ["trained against its judge easy-v1"] and policy is None
    assert record["audit"] == {
        "envs": ["vector"],
        "rewards": ["rank"],
        "opponents": ["random", f"{__name__}:Disguised"],
        "full_state": [],
        "settings": {"rate": 0.5, "depth": 3, "folder": "here", "limit": "Infinity"},
        "bot": "greedy",
    }
    assert finished("yields_a_judge").record["flags"] == ["trained against its judge medium-v1"]


def test_a_self_play_task_reports_what_the_best_response_wins():
    record = finished("returns_random", "self-play-v2").record
    found = record["exploitability"]
    assert (found["win_share"], found["games"]) == (1, 2) and found["response"] in ("greedy", "medium-v1", "strong-v1")


def test_a_run_keeps_its_score_if_its_exploitability_cannot_be_measured(monkeypatch):
    monkeypatch.setattr(exploited, "exploit", lambda *arguments, **keywords: 1 / 0)
    record = finished("returns_random", "self-play-v2").record
    assert record["flags"][-1] == "has no exploitability (ZeroDivisionError: division by zero)"
    assert "exploitability" not in record and len(record["by_judge"]) == 3


@pytest.mark.slow
def test_the_long_task_tries_a_search_too(monkeypatch):
    results = []

    def exploit_and_keep(*arguments, **keywords):
        results.append(exploit(*arguments, **keywords))
        return results[-1]

    monkeypatch.setattr(exploited, "exploit", exploit_and_keep)
    record = finished("returns_a_judge", "self-play-long-v1").record
    assert "search" in results[0].candidates and record["exploitability"]["response"] == results[0].best


@pytest.mark.parametrize("deterministic", [False, True])
def test_each_shipped_bot_is_told_from_the_others_by_its_moves(deterministic):
    names = ["greedy", "easy-v1", "medium-v1", "strong-v1"]
    likeness = Likeness(load_policy("greedy").rules, names)
    assert [likeness.like(Disguised(name, deterministic=deterministic)) for name in names] == [[name] for name in names]
    assert likeness.like(Disguised("random")) == []
