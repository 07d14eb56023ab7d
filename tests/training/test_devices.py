"""Training on a GPU. The `cuda` cases are skipped without one; the `cpu` ones show that the tests themselves work."""

import pytest
import torch

from fridgefeast_env import fridge_feast_v0, load_policy
from fridgefeast_training import export_policy, train
from fridgefeast_training.run import checkpoints
from tests.training.own_code import Net
from tests.training.runs import SHORT, TINY

GPUS = range(max(1, torch.cuda.device_count()))
NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
DEVICES = [pytest.param("cpu", marks=pytest.mark.slow), *(pytest.param(f"cuda:{n}", marks=NEEDS_GPU) for n in GPUS)]
RUNS = {
    "ppo": TINY,
    "lookahead": TINY | {"backend": "lookahead", "card_width": 4},
    "any cards": TINY | {"backend": "lookahead", "card_width": 4, "any_cards": True, "card_sets": 2},
    "search": TINY | {"backend": "lookahead", "turns_ahead": 1},
    "own network": SHORT | {"network": Net},
}


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize("device", DEVICES)
def test_a_run_trains_on_a_device_exports_from_it_and_resumes_on_the_cpu(tmp_path, device, run):
    updates = []
    settings = RUNS[run] | {"evaluation_games": 4, "snapshot_every": 256, "opponents": ["self", "past"]}
    policy = train(out=tmp_path, device=device, steps=512, callback=updates.append, progress=False, **settings)
    network = updates[-1].network.eval()
    export_policy(network, tmp_path / "again.onnx")
    assert {weights.device for weights in network.parameters()} == {torch.device(device)}

    seen = fridge_feast_v0.batch(20, seed=3).reset()._asdict()
    legal = seen["action_mask"] == 1
    logits = network(torch.as_tensor(seen["observation"], device=device))[0].detach().cpu().numpy()
    for path in (policy, tmp_path / "again.onnx"):
        assert load_policy(path).logits(seen)[legal] == pytest.approx(logits[legal], abs=1e-2)

    train(out=tmp_path, resume=True, device="cpu", steps=768, callback=updates.append, progress=False)
    assert {weights.device.type for weights in updates[-1].network.parameters()} == {"cpu"}
    assert checkpoints.load(tmp_path / "checkpoint.pt")["steps"] == 768
