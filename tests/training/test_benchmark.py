import json
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

from fridgefeast_env import evaluate, load_policy
from fridgefeast_env.core import registry
from fridgefeast_env.io.locks import locked_folder
from fridgefeast_training.benchmark import harness
from fridgefeast_training.benchmark.algorithms import one_seat
from fridgefeast_training.benchmark.envs.factory import EnvFactory
from fridgefeast_training.benchmark.results import run_file
from fridgefeast_training.benchmark.tasks import find_task
from tests.helpers import COMMAND, SAMPLES, first_legal
from tests.training.own_code import Witness

RELEASED = "duel-greedy-v1", "duel-strong-v1", "table-greedy-v1", "self-play-v1", "local-greedy-v1"
ALGORITHMS = """
import os
from fridgefeast_env import load_policy

def idle(make_env, steps, seed):
    env = make_env()
    env.reset()
    env.step(999)
    return load_policy("greedy", make_env.game, **make_env.options)

def broken(make_env, steps, seed):
    raise RuntimeError("no luck")

def stuck(make_env, steps, seed):
    import time
    open("stuck.part", "w").write(str(os.getpid()))
    os.rename("stuck.part", "stuck.pid")
    time.sleep(600)

def crashing(make_env, steps, seed):
    os._exit(3)

def insatiable(make_env, steps, seed):
    envs = make_env(512)
    while True:
        envs.step(envs.action_masks().argmax(axis=1))
"""


@pytest.fixture(autouse=True)
def algorithms(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_algos.py").write_text(ALGORITHMS)


def run(folder, **plan):
    with ThreadPoolExecutor(1) as executor:
        harness.run_plan(harness.read_plan(None, {"seeds": 1, "steps": 4096, "games": 20} | plan), folder, executor)
    return json.loads((folder / "results.json").read_text())


def test_the_released_tasks_never_change():
    released = list(map(find_task, RELEASED))
    assert {key for task in released for key in task.model_dump(exclude_defaults=True)} == {
        *("name", "version", "game", "num_players", "opponents", "judges", "steps", "games", "seed")
    }
    assert [(task.id, task.num_players, task.opponents, task.steps, task.games, task.seed) for task in released] == [
        ("duel-greedy-v1", 2, "greedy", 300_000, 2000, 7001),
        ("duel-strong-v1", 2, "strong-v1", 300_000, 2000, 7002),
        ("table-greedy-v1", 4, "greedy", 300_000, 2000, 7003),
        ("self-play-v1", 2, "self", 300_000, 2000, 7004),
        ("local-greedy-v1", 2, "greedy", 300_000, 2000, 7005),
    ]


@pytest.mark.slow
def test_the_baselines_never_forfeit_and_their_steps_are_counted(tmp_path):
    results = run(tmp_path, algos="ppo,dqn", tasks="self-play-v1,local-greedy-v1")
    assert [(r["error"], r["steps"], r["training_forfeits"], r["evaluation_forfeits"]) for r in results["runs"]] == [
        (None, 4096, 0, 0)
    ] * 4
    assert (
        len(results["runs"][1]["curve"]) == 6
        and "torch" in results["runs"][0]["versions"]
        and len(results["summary"]) == 6
    )
    assert {"results.csv", "summary.txt", "curves-steps.png", "curves-seconds.png"} <= {
        path.name for path in tmp_path.iterdir()
    }
    for record in results["runs"][:2]:
        assert record["audit"]["rewards"] == ["score"] and record["audit"]["settings"] == record["settings"]
        assert record["flags"] == [] and record["audit"]["full_state"] == []
        kept = load_policy(tmp_path / "runs" / record["policy"])
        assert kept.deterministic == (record["algo"] == "dqn")
        assert evaluate(kept, "easy-v1", 20, 7004).win_share == record["by_judge"]["easy-v1"]["win_share"]


def test_failed_runs_are_reported_and_finished_ones_are_kept(tmp_path):
    plan = {"algos": "my_algos:broken,my_algos:idle,my_algos:insatiable"}
    broken, idle, insatiable = run(tmp_path, **plan)["runs"]
    assert "no luck" in broken["error"] and "its budget is 4,096" in insatiable["error"]
    assert (idle["steps"], idle["training_forfeits"], idle["win_share"]) == (1, 1, 0.5)
    again = run(tmp_path, **plan, seeds=2)["runs"]
    assert again[2] == idle and again[3]["seed"] == 1 and "FAILED" in (tmp_path / "summary.txt").read_text()
    assert run(tmp_path, algos="my_algos:idle", games=40)["runs"][0]["evaluation_games"] == 40


@pytest.mark.slow
def test_a_crash_loses_no_other_run(cli, tmp_path):
    code, text, _ = cli(
        "benchmark", "--algos", "my_algos:crashing,dqn", "--seeds", 1, "--steps", 1000, "--games", 20, "--out", "out"
    )
    crashed, learned = json.loads((tmp_path / "out/results.json").read_text())["runs"]
    assert code == 1 and "FAILED" in text and "died" in crashed["error"] and learned["error"] is None
    assert learned["curve"][-1]["win_share"] == run(tmp_path / "again", algos="dqn", steps=1000)["runs"][0]["win_share"]


def test_a_step_that_only_deals_again_is_not_counted_and_opponents_are_fixed():
    factory = EnvFactory(find_task("duel-greedy"), registry.ruleset(), 1000, 0)
    envs = factory(4)
    with pytest.warns(UserWarning, match="forfeits"):
        envs.step(np.full(4, 999))
    envs.step(first_legal(envs.action_masks()))
    assert (factory.steps, factory.forfeits) == (4, 4)
    with pytest.raises(ValueError, match="fixes its opponents"):
        factory(opponents="random")
    for change in (envs.set_opponents, factory().set_opponents, factory.sb3(2).set_opponents):
        with pytest.raises(ValueError, match="fixes its opponents"):
            change("random")
    with pytest.raises(ValueError, match="only in self-play"):
        factory.batch(4)


def test_a_self_play_batch_counts_every_seats_decisions():
    factory = EnvFactory(find_task("self-play"), registry.ruleset(), 1000, 0)
    batch, movers = factory.batch(8), set()
    out = batch.reset()
    for _ in range(10):
        movers |= set(out.player.tolist())
        out = batch.step(first_legal(out.action_mask))
    assert (factory.steps, movers) == (80, {0, 1})


@pytest.mark.parametrize("kind", ["single", "vector", "sb3"])
def test_the_self_play_opponent_may_have_memory(kind):
    factory = EnvFactory(find_task("self-play"), registry.ruleset(), 10_000, 0)
    env = {"single": factory, "vector": lambda: factory(4), "sb3": lambda: factory.sb3(4)}[kind]()
    env.reset()
    witnesses = Witness(), Witness()
    for step in range(600):
        if step >= 5:
            factory.face(witnesses[step >= 300])
        ended = env.step(first_legal(env.action_masks()))[2]
        if kind == "single" and ended:
            env.reset()
    assert all(witness.games > 1 and witness.acted and witness.watched for witness in witnesses)


def damaged(record):
    text = json.dumps(record)
    yield text[: len(text) // 2]
    yield "{}"
    yield json.dumps(record | {"win_share": 0.75})
    yield json.dumps(record | {"seed": 1})
    yield json.dumps({key: value for key, value in record.items() if key != "curve"})
    if "checksum" in record:
        yield json.dumps(record | {"training_forfeits": 7})


@pytest.mark.parametrize("sample", ["benchmark-1", "benchmark-2", "benchmark-3"])
def test_a_stored_run_is_reused_unless_it_is_damaged(tmp_path, sample):
    (trial,) = harness.read_plan(None, {"algos": "dqn", "seeds": 1, "steps": 256, "games": 2})
    (path,) = shutil.copytree(SAMPLES / sample, tmp_path / "runs").glob("*.json")
    record = json.loads(path.read_text())
    assert run_file.finished(path.parent, trial)["seconds"] == record["seconds"]
    for text in damaged(record):
        path.write_text(text)
        with pytest.warns(UserWarning, match=f"{path.name}.*done again"):
            assert run_file.finished(path.parent, trial) is None
    path.write_text(json.dumps(record | {"format": 4}))
    with pytest.raises(ValueError, match="newer than this release"):
        run_file.finished(path.parent, trial)


def test_a_folder_in_use_and_a_file_of_another_kind_are_refused_before_any_run(tmp_path):
    with locked_folder(tmp_path / "out"), pytest.raises(ValueError, match="in use by another run"):
        run(tmp_path / "out", algos="my_algos:idle")
    (tmp_path / "summary.txt").mkdir()
    with pytest.raises(ValueError, match=r"summary\.txt.* folder"):
        run(tmp_path, algos="my_algos:idle")
    assert not (tmp_path / "runs").exists() and not (tmp_path / "out").exists()


@pytest.mark.slow
def test_sigterm_keeps_the_finished_runs_and_leaves_no_worker(tmp_path):
    words = "benchmark --algos my_algos:idle,my_algos:stuck --seeds 1 --games 2 --workers 1 --out out"
    with subprocess.Popen([*COMMAND, *words.split()], stderr=subprocess.PIPE, text=True) as process:
        try:
            while not (tmp_path / "stuck.pid").exists():
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.1)
            process.send_signal(signal.SIGTERM)
            errors = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert process.returncode == 143 and "1 of 2 runs kept" in errors and "Importing my_algos:idle" in errors
    assert not Path("/proc", (tmp_path / "stuck.pid").read_text()).exists()
    assert [path.suffix for path in (tmp_path / "out").rglob("*") if path.is_file()] == [".json"]


def test_dqns_targets_use_legal_moves_only_and_stop_at_the_end():
    def network(observations):
        return observations, torch.zeros(len(observations), 2)

    later, masks = torch.tensor([[9.0, 0.5, 0.2]] * 2), torch.tensor([[0, 1, 1]] * 2)
    rewards, ends = torch.tensor([[0.0, 0.0], [-1.0, 1.0]]), torch.tensor([[0.0, 0.0], [1.0, 1.0]])
    assert one_seat.td_targets(network, network, rewards, ends, later, masks).tolist() == [0.5, -1]


def test_words_after_a_name_change_settings_and_tuning_has_its_own_seeds_and_deals():
    usual, changed = harness.read_plan(None, {"algos": "PPO,ppo rate=1e-3 n_epochs=4", "seeds": 1})
    assert changed.identity()["algo"] == "ppo rate=0.001 n_epochs=4"
    assert changed.identity()["settings"] == usual.identity()["settings"] | {"rate": 0.001, "n_epochs": 4}
    (tuning,) = harness.read_plan(None, {"algos": "ppo", "seeds": 1, "tuning": True})
    assert (tuning.task.id, tuning.seed) == ("duel-greedy-tuning-v1", 1000) and tuning.task.seed != usual.task.seed


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"algos": "ppo rte=1"}, "ppo: unknown setting 'rte'; did you mean 'rate'"),
        ({"algos": "ppo rate"}, "must have the form KEY=VALUE"),
        ({"algos": "ppo rate=fast"}, "rate must be a number"),
        ({"algos": "ppo rate=1 rate=2"}, "given twice"),
        ({"algos": "dqn envs=0"}, "envs must be a whole number"),
        ({"algos": "my_algos:idle rate=1"}, "cannot be called with"),
        ({"algos": "mmd"}, "needs a self-play task"),
        ({"algos": "lookahead", "tasks": "self-play-long-v1"}, "allows a simulator"),
        ({"tasks": "unseen-cards-10", "cards": "food-truck"}, "card sets of its own"),
    ],
)
def test_a_plan_that_cannot_work_is_refused(plan, cause):
    with pytest.raises(ValueError, match=cause):
        harness.read_plan(None, plan)


def test_a_config_gives_each_algorithm_its_own_tasks():
    def pairs(**flags):
        return [(trial.algo.label, trial.task.id) for trial in harness.read_plan("baselines", {"seeds": 1} | flags)]

    assert pairs(tasks="duel-greedy") == [("ppo", "duel-greedy-v1"), ("dqn steps_ahead=3", "duel-greedy-v1")]
    assert pairs(algos="lookahead") == [("lookahead", "self-play-v2")]
    assert pairs(algos="dqn", tasks="self-play-long") == [("dqn", "self-play-long-v2")]
