import errno
import json
import os
import random
import signal
import subprocess
import time
import tomllib

import pytest

from fridgefeast_env import evaluate, fridge_feast_v0, load_policy
from fridgefeast_training import checkpoints, train
from fridgefeast_training.settings import read_settings
from fridgefeast_training.state import Run
from tests.helpers import COMMAND, ROOT, python
from tests.training.runs import TINY, TINY_FLAGS, assert_same

pytestmark = pytest.mark.filterwarnings("ignore:.*forfeits")


def some_positions():
    return fridge_feast_v0.batch(20, seed=3).reset()._asdict()


def test_the_default_run_beats_random_after_400_000_decisions(tmp_path, cli):
    code, text, _ = cli("train", "--steps", "400k", "--out", tmp_path, "--seed", 0, "--threads", 1)
    assert code == 0 and "policy.onnx" in text
    assert evaluate(tmp_path / "policy.onnx", "random", 1000, seed=0).interval[0] > 0.8
    assert tomllib.loads((tmp_path / "settings.toml").read_text())["steps"] == 400_000 and any(
        (tmp_path / "logs").iterdir()
    )


@pytest.mark.slow
def test_the_default_run_beats_greedy(tmp_path):
    assert evaluate(train(out=tmp_path, steps=1_500_000, seed=0, threads=1), "greedy", 1000, seed=0).interval[0] > 0.5


@pytest.mark.parametrize(
    ("game", "cards", "backend", "steps"),
    [("fridge_feast", "food-truck", "lookahead", 100_000), ("local_foods", "harbour-town", "sb3", 150_000)],
)
def test_training_works_on_the_example_card_sets(tmp_path, game, cards, backend, steps):
    sizes = {"envs": 128, "minibatch": 512, "width": 48, "head_width": 12, "learning_rate": (3e-3, 1e-3), "rollout": 32}
    policy = train(
        out=tmp_path, game=game, options={"cards": cards}, backend=backend, steps=steps, progress=False, **TINY | sizes
    )
    assert evaluate(policy, "random", 300, seed=0, game=game, cards=cards).interval[0] > 0.7


@pytest.mark.parametrize("backend", ["sb3", "lookahead"])
def test_a_resumed_run_has_its_optimiser_steps_and_pool(tmp_path, backend):
    opponents = ["past", "erratic", str(ROOT / "policies/fridge_feast/easy-v1-2p.onnx")]
    train(out=tmp_path, backend=backend, steps=1024, snapshot_every=256, opponents=opponents, progress=False, **TINY)
    saved, run = (
        checkpoints.load(tmp_path / "checkpoint.pt"),
        Run(read_settings(tmp_path / "settings.toml", {"steps": 2048}), tmp_path),
    )
    assert (run.steps, run.progress(), run.league.snapshots) == (1024, 0.5, 4)
    for key in ("network", "league", "learner"):
        assert assert_same(getattr(run, key).state_dict(), saved[key]) > 0
    train(out=tmp_path, resume=True, steps=2048, progress=False)
    assert [point["steps"] for point in json.loads((tmp_path / "progress.json").read_text())["curve"]] == [1024, 2048]
    with pytest.raises(ValueError, match="already holds a run"):
        train(out=tmp_path)
    with pytest.raises(ValueError, match="cannot change width"):
        train(out=tmp_path, resume=True, width=32)


def test_a_seed_repeats_a_run(tmp_path):
    one, other = (train(out=tmp_path / folder, steps=512, progress=False, **TINY).read_bytes() for folder in "ab")
    assert one == other


def test_a_full_disk_loses_nothing(tmp_path, cli, monkeypatch):
    def full(descriptor):
        if os.fstat(descriptor).st_size > 10_000:
            raise OSError(errno.ENOSPC, "No space left on device")

    cli("train", "--out", tmp_path, "--steps", 256, *TINY_FLAGS)
    before = {path: path.read_bytes() for path in (tmp_path / "checkpoint.pt", tmp_path / "policy.onnx")}
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        code, _, errors = cli("train", "--out", tmp_path, "--resume", "--steps", 512)
    assert code == 1 and "No space left" in errors and "Traceback" not in errors
    assert all(path.read_bytes() == data for path, data in before.items()) and not list(tmp_path.glob(".*.*"))
    assert (
        cli("train", "--out", tmp_path, "--resume")[0] == 0
        and checkpoints.load(tmp_path / "checkpoint.pt")["steps"] == 512
    )


@pytest.mark.slow
def test_ctrl_c_and_sigkill_lose_nothing(tmp_path):
    chance, steps, checkpoint = random.Random(0), 0, tmp_path / "checkpoint.pt"
    words = [*TINY_FLAGS, "--set=checkpoint_every=256", "--steps=1e9"]
    for stop in (signal.SIGINT, signal.SIGKILL, signal.SIGKILL, signal.SIGKILL):
        process = subprocess.Popen([*COMMAND, "train", "--out", tmp_path, *words], stderr=subprocess.PIPE, text=True)
        while not checkpoint.exists() or checkpoints.load(checkpoint)["steps"] < steps + 512:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.1)
        time.sleep(chance.random() / 2)
        process.send_signal(stop)
        errors = process.communicate(timeout=60)[1]
        assert stop == signal.SIGKILL or (
            process.returncode == 130 and "--resume" in errors and "Traceback" not in errors
        )
        steps, words = checkpoints.load(checkpoint)["steps"], ["--resume"]
        load_policy(tmp_path / "policy.onnx")
    assert [point["steps"] for point in checkpoints.load(checkpoint)["curve"]] == list(range(256, steps + 1, 256))


def test_a_run_can_start_from_a_shipped_policy(tmp_path):
    with pytest.warns(UserWarning, match="keeps the sizes of strong-v1: width is 160, not 16, head_width is 24, not 4"):
        policy = train(out=tmp_path, start_from="strong-v1", steps=256, learning_rate=0, progress=False, **TINY)
    recorded = tomllib.loads((tmp_path / "settings.toml").read_text())
    assert [recorded[key] for key in ("width", "depth", "head_width", "card_width")] == [160, 3, 24, 32]
    assert load_policy(policy).logits(some_positions()) == pytest.approx(
        load_policy("strong-v1").logits(some_positions()), abs=1e-4
    )


@pytest.mark.slow
def test_exploit_exposes_greedy(tmp_path, cli):
    code, text, _ = cli(
        "exploit",
        "greedy",
        "--steps",
        "2M",
        "--games",
        1000,
        "--out",
        tmp_path,
        "--seed",
        0,
        "--threads",
        1,
        "--json",
    )
    assert code == 0 and json.loads(text)["interval"][0] > 0.6


def test_every_shipped_config_is_valid_and_keeps_greedy_to_a_tenth():
    for path in ROOT.glob("configs/*p.toml"):
        opponents = read_settings(path.stem, {}).opponents
        assert opponents["greedy"] <= 0.1 * sum(opponents.values()) + 1e-9


def test_a_config_as_windows_saves_it_finds_its_cards_beside_it(tmp_path):
    (tmp_path / "cards.toml").write_bytes((ROOT / "configs/cards/food-truck.toml").read_bytes())
    (tmp_path / "run.toml").write_text(
        'Steps = 5\r\nGame = "Fridge Feast"\r\n[Options]\r\nCards = "cards.toml"\r\n', "utf-16"
    )
    settings = read_settings(tmp_path / "run.toml", {})
    assert (settings.steps, settings.rules().cards.name) == (5, "food truck")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--set learnin_rate=1", "did you mean 'learning_rate'"),
        ("--steps 0", "steps"),
        ("--opponents gready", "did you mean 'greedy'"),
        ("--resume", "no run to resume"),
        ("strong-2", "did you mean 'strong-2p'"),
        ("--game local_foods --set card_width=8", "has no graph of cards"),
        ("--start-from easy --set start_players=3", "was not trained with a card_width"),
        ("--set device=warp", "cannot be used"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_no_run_behind(cli, tmp_path, words, cause):
    code, _, errors = cli("train", "--out", tmp_path, *words.split())
    assert code == 1 and cause in errors and errors.count("\n") == 1 and not any(tmp_path.iterdir())


@pytest.mark.parametrize(("chosen", "spins"), [({}, "3000"), ({"GOMP_SPINCOUNT": "77"}, "77")])
def test_torchs_threads_do_not_spin_long_on_a_busy_machine_unless_the_user_says_so(chosen, spins):
    variables = {key: value for key, value in os.environ.items() if "OMP_" not in key} | chosen
    code = "import os; os.dup2(1, 2); import fridgefeast_training"
    assert f"GOMP_SPINCOUNT = '{spins}'" in python(code, env=variables | {"OMP_DISPLAY_ENV": "verbose"})
