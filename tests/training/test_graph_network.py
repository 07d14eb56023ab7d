import numpy as np
import pytest
import torch

from fridgefeast_env import evaluate, fridge_feast_v0, load_policy
from fridgefeast_env.core import registry
from fridgefeast_training import export_policy, train
from fridgefeast_training.learners.muon import orthogonal
from fridgefeast_training.networks.graph import GraphNetwork
from fridgefeast_training.run.first_network import first_network
from fridgefeast_training.run.settings import read_settings
from tests.helpers import first_legal


def midgame(**options):
    batch = fridge_feast_v0.batch(7, seed=0, **options)
    out = batch.reset()
    for _ in range(30):
        out = batch.step(first_legal(out.action_mask))
    return out._asdict()


@pytest.mark.parametrize(
    ("seats", "cards"),
    [
        (3, "food-truck"),
        *(pytest.param(seats, None, marks=pytest.mark.slow) for seats in (2, 3, 4)),
        *(pytest.param(seats, "food-truck", marks=pytest.mark.slow) for seats in (2, 4)),
    ],
)
@pytest.mark.slow
def test_the_file_gives_the_networks_outputs_for_a_batch_and_for_one(tmp_path, seats, cards):
    options = {"num_players": seats, "cards": cards}
    network, seen = GraphNetwork(registry.ruleset("fridge_feast", **options), 16, 2, 8, 8), midgame(**options)
    export_policy(network, tmp_path / "policy.onnx", **options)
    policy, legal = load_policy(tmp_path / "policy.onnx", **options), seen["action_mask"] == 1
    logits, values = (output.detach().numpy() for output in network(torch.from_numpy(seen["observation"])))
    assert policy.logits(seen)[legal] == pytest.approx(logits[legal], abs=1e-5)
    assert policy.value({key: column[3] for key, column in seen.items()}) == pytest.approx(values[3, 0], abs=1e-5)


def test_it_runs_in_bfloat16_too():
    network = GraphNetwork(registry.ruleset("fridge_feast"), 16, 2, 8, 8)
    observations = torch.from_numpy(midgame()["observation"])
    for rough, exact in zip(network(observations.bfloat16()), network(observations), strict=True):
        assert rough.dtype == torch.float32 and torch.allclose(rough, exact, atol=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("bot", ["strong-v1", "strong"])
def test_a_network_keeps_its_skill_at_another_player_count(tmp_path, players, bot):
    settings = read_settings(None, {"start_from": bot, "start_players": 3, "options": {"num_players": players}})
    export_policy(
        first_network(settings, settings.rules(), 0, None, {})[0], tmp_path / "policy.onnx", num_players=players
    )
    assert evaluate(tmp_path / "policy.onnx", "greedy", 200, seed=0, num_players=players).interval[0] > 1 / players


@pytest.mark.slow
def test_it_beats_greedy_after_a_short_run(tmp_path):
    sizes = {"card_width": 24, "width": 64, "envs": 256, "minibatch": 256}
    policy = train(out=tmp_path, backend="lookahead", steps=200_000, seed=0, threads=1, progress=False, **sizes)
    assert evaluate(policy, "greedy", 1000, seed=0).interval[0] > 0.6


@pytest.mark.parametrize("shape", [(8, 40), (40, 8)])
def test_muon_evens_out_the_singular_values(shape):
    matrix = np.random.default_rng(0).normal(size=shape) * np.linspace(1, 5, shape[1])
    values = torch.linalg.svdvals(orthogonal(torch.tensor(matrix, dtype=torch.float32)).float())
    assert values.min() > 0.6 and values.max() < 1.25
