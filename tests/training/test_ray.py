"""A real two-node Ray cluster. Run these through `.ci/isolated`, so that Ray can reach nothing but loopback."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest

from fridgefeast_env import evaluate, load_policy
from tests.helpers import COMMAND, ROOT

pytestmark = [
    pytest.mark.libraries,
    pytest.mark.skipif([name for _, name in socket.if_nameindex()] != ["lo"], reason="run this through .ci/isolated"),
]

# Ray swaps 127.0.0.1 for a public address that it looks up, but takes other loopback addresses as they are.
HEAD, SECOND, ADDRESS = "127.0.0.2", "127.0.0.3", "127.0.0.2:6399"
TOKEN = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}


@pytest.fixture(scope="module")
def folder():
    """The driver's folder, which the cluster's nodes cannot see."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
        Path(home, "ray_bootstrap_config.yaml").touch()  # or else the head asks clouds' metadata addresses
        variables = os.environ | TOKEN | {"HOME": home, "RAY_USAGE_STATS_ENABLED": "0", "RAY_worker_niceness": "0"}
        hide = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', folder]
        ray = str(Path(sys.executable).with_name("ray"))
        common = [
            "--num-cpus=1",
            "--disable-usage-stats",
            "--object-store-memory=300000000",
        ]
        for role in (
            ["--head", "--port=6399", f"--node-ip-address={HEAD}", "--include-dashboard=false"],
            [f"--address={ADDRESS}", f"--node-ip-address={SECOND}"],
        ):
            subprocess.run([*hide, ray, "start", *role, *common], env=variables, check=True, stdout=subprocess.DEVNULL)
        yield Path(folder)
        subprocess.run([ray, "stop", "--force"], env=variables, capture_output=True)


def start(folder, *words):
    variables = os.environ | (TOKEN if "--ray" in words else {})
    return subprocess.Popen([*COMMAND, *map(str, words)], cwd=folder, env=variables, stdout=subprocess.PIPE, text=True)


def finish(process):
    text = process.communicate(timeout=600)[0]
    assert process.returncode == 0, text
    return text


def kill_a_worker(process, title):
    """Kill the first Ray worker that is seen at this job."""
    while process.poll() is None:
        for command in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                if command.read_bytes().startswith(title):
                    return os.kill(int(command.parent.name), signal.SIGKILL)
        time.sleep(0.02)
    pytest.fail("the run ended before a worker could be killed")


@pytest.mark.filterwarnings("ignore:.*other cards")
def test_the_arena_gives_the_same_results_though_a_worker_dies(folder):
    shutil.copy(ROOT / "policies/fridge_feast/medium-v1-2p.onnx", folder / "mine.onnx")
    standard = (ROOT / "fridgefeast_env/games/fridge_feast/cards/standard.toml").read_text()
    (folder / "cards.toml").write_text(standard.replace("points = 8", "points = 9"))
    words = (
        "arena",
        folder / "mine.onnx",
        "greedy",
        "--cards",
        folder / "cards.toml",
        "--games",
        3000,
        "--seed",
        1,
        "--json",
    )
    process = start(folder, *words, "--ray", ADDRESS)
    kill_a_worker(process, b"ray::_call")
    assert json.loads(finish(process)) == json.loads(finish(start(folder, *words, "--workers", 1)))


def test_the_benchmark_gives_the_same_results(folder):
    words = "benchmark", "--algos", "ppo,rllib", "--seeds", 1, "--steps", 8192, "--games", 100
    finish(start(folder, *words, "--out", "there", "--ray", ADDRESS))
    finish(start(folder, *words, "--out", "here"))
    there, here = (json.loads((folder / out / "results.json").read_text())["runs"] for out in ("there", "here"))
    for one, other in zip(there, here, strict=True):
        assert one["by_judge"] == other["by_judge"] and one["steps"] == other["steps"] >= 8192
        assert one["training_forfeits"] == 0


def test_rllib_learns_by_self_play_loses_a_runner_and_resumes_in_a_new_process(folder):
    from fridgefeast_training.run import checkpoints

    def updates():
        return int(checkpoints.load(folder / "run/checkpoint.pt")["learner"]["optimizer"]["state"][0]["step"])

    sizes = [
        f"--set={setting}" for setting in ("envs=128", "minibatch=256", "epochs=2", "width=64", "learning_rate=2e-3")
    ]
    words = "train", "--out", "run", "--ray", ADDRESS, "--threads", 1
    process = start(folder, *words, "--backend", "rllib", "--steps", 25_000, "--seed", 0, *sizes)
    kill_a_worker(process, b"ray::MultiAgentEnvRunner.apply")
    finish(process)
    before = updates()
    finish(start(folder, *words, "--resume", "--steps", 33_000))
    assert before < updates() < 2 * before
    assert evaluate(folder / "run/policy.onnx", "random", 500, seed=0).interval[0] > 0.6


def test_every_runner_starts_with_the_runs_weights_though_one_dies_at_the_start(folder):
    script = """
from pathlib import Path
import os, sys
from ray.rllib.env.env_runner_group import EnvRunnerGroup
from fridgefeast_training.run.settings import read_settings
from fridgefeast_training.run.state import Run
get_spaces = EnvRunnerGroup.get_spaces
def kill_a_runner_first(group):
    EnvRunnerGroup.get_spaces = get_spaces
    group.foreach_env_runner(lambda runner: os._exit(1), remote_worker_ids=[1], local_env_runner=False)
    return get_spaces(group)
EnvRunnerGroup.get_spaces = kill_a_runner_first
run = Run(read_settings(None, {"backend": "rllib", "seed": 0, "width": 16, "ray": sys.argv[1]}), Path("unused"))
runners = run.learner.trainer.algorithm().env_runner_group
sums = runners.foreach_env_runner(lambda runner: runner.module["shared"].network.first.weight.sum().item())
assert sums == [run.network.first.weight.sum().item()] * 3, sums
assert EnvRunnerGroup.get_spaces is get_spaces
"""
    subprocess.run([sys.executable, "-c", script, ADDRESS], cwd=folder, env=os.environ | TOKEN, check=True, timeout=300)


def test_rllib_trains_a_graph_by_the_clock_and_stops_on_sigterm_leaving_nothing(tmp_path):
    """This starts a Ray of its own. Its schedules must follow `minutes`, since `steps` is out of reach."""
    (tmp_path / "home").mkdir()
    (tmp_path / "watching.py").write_text("""
import json, os, signal
def on_update(update):
    with open("updates", "a") as file:
        print(json.dumps(update.figures | {"progress": update.progress}), file=file)
    if open("updates").read().count("progress") == 3:
        os.kill(os.getpid(), signal.SIGTERM)
""")
    settings = "card_width=4", "width=16", "envs=16", "runners=1", "learning_rate=[1e-3, 0]", "entropy=[0.5, 0]"
    words = "train --backend rllib --out run --minutes 20 --steps 1e12 --threads 1 --callback watching:on_update"
    command = [*COMMAND, *words.split(), *(f"--set={setting}" for setting in settings)]
    before = workers()
    variables = os.environ | {"HOME": str(tmp_path / "home")}
    result = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True, timeout=600)
    assert result.returncode == 143 and "with a checkpoint" in result.stderr, result.stderr

    _, second, third = map(json.loads, (tmp_path / "updates").read_text().splitlines())
    assert third["learning_rate"] == pytest.approx(1e-3 * (1 - second["progress"]), rel=1e-5)
    assert third["entropy_weight"] == pytest.approx(0.5 * (1 - second["progress"]), rel=1e-5)
    assert second["progress"] > 1e-4 and load_policy(tmp_path / "run/policy.onnx").has_value
    assert not (tmp_path / "home/ray_results").exists() and workers() <= before


def workers():
    """The processes that run RLlib's env runners."""
    found = set()
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if command.read_bytes().startswith(b"ray::MultiAgentEnvRunner"):
                found.add(command.parent.name)
    return found


def test_rllib_is_given_a_users_network_ppos_settings_and_the_device(monkeypatch):
    import torch

    from fridgefeast_training import League
    from fridgefeast_training.rllib import learner, ppo
    from fridgefeast_training.run.settings import read_settings
    from tests.training.own_code import Net

    monkeypatch.setattr(ppo, "connect", lambda address: False)
    monkeypatch.setattr(ppo, "device_of", lambda network: torch.device("cuda", 1))
    changes = {"gamma": 0.9, "gae_lambda": 0.7, "clip_range": 0.1, "vf_coef": 2.0, "max_grad_norm": 3.0}
    settings = read_settings(None, {"backend": "rllib"} | changes)
    network = Net(settings.rules())
    config = learner.RLlibLearner(network, League(settings.rules(), settings, network), settings, 0).trainer.config
    applied = config.gamma, config.lambda_, config.clip_param, config.vf_loss_coeff, config.grad_clip
    assert applied == tuple(changes.values()) and (config.num_gpus_per_learner, config.local_gpu_idx) == (1, 1)
    module = config.rl_module_spec.rl_module_specs["shared"].build()
    assert torch.equal(module.network.module.policy.weight, network.policy.weight)
    compact = torch.zeros(3, *module.observation_space.shape, dtype=torch.uint8)
    assert module.observation_space.dtype == "uint8" and module.compute_values({"obs": compact}).shape == (3,)
