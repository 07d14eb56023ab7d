"""Training with a user's network, learner and callback."""

import json
import tomllib

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch import nn

from fridgefeast_env import evaluate, fridge_feast_v0, load_policy
from fridgefeast_training import GraphNetwork, MlpNetwork, train
from fridgefeast_training.run import checkpoints
from tests.training.own_code import NAME, ActorCritic, Idle, Net, QNet
from tests.training.runs import SHORT, TINY, assert_same

pytestmark = pytest.mark.filterwarnings("error::UserWarning:fridgefeast")

RULES = load_policy("random").rules
SEEN = fridge_feast_v0.batch(20, seed=3).reset()._asdict()


def assert_plays_as(policy, network):
    logits = network.eval()(torch.from_numpy(SEEN["observation"]))[0].detach().numpy()
    legal = SEEN["action_mask"] == 1
    assert load_policy(policy).logits(SEEN)[legal] == pytest.approx(logits[legal], abs=1e-4)


@pytest.mark.parametrize("backend", ["sb3", "lookahead", f"{NAME}:ActorCritic"])
def test_a_named_network_trains_joins_the_league_resumes_and_exports(tmp_path, cli, backend):
    config = {"network": f"{NAME}:Net", "backend": backend, "opponents": ["past", "erratic"], "snapshot_every": 256}
    train(config | SHORT, out=tmp_path, steps=256, progress=False)
    first = checkpoints.load(tmp_path / "checkpoint.pt")
    assert assert_same(first["league"]["past"][0], first["network"]) and first["network"]["body.1.running_mean"].any()
    assert "width" not in tomllib.loads((tmp_path / "settings.toml").read_text())

    code, _, errors = cli("train", "--out", tmp_path, "--resume", "--steps", 512)
    second = checkpoints.load(tmp_path / "checkpoint.pt")
    assert code == 0 and f"Importing {NAME}:Net, which is named in network" in errors and "warning" not in errors
    assert second["steps"] == 512 and assert_same(second["league"]["past"][1], first["network"])
    assert not torch.equal(second["network"]["policy.weight"], first["network"]["policy.weight"])
    network = Net(RULES)
    network.load_state_dict(second["network"])
    assert_plays_as(tmp_path / "policy.onnx", network)


def test_classes_are_recorded_by_name_with_their_options(tmp_path):
    options = {"network_options": {"hidden": 16}, "backend_options": {"entropy": 0.5}}
    train(out=tmp_path, network=Net, backend=ActorCritic, steps=256, progress=False, **SHORT, **options)
    recorded = tomllib.loads((tmp_path / "settings.toml").read_text())
    assert recorded.items() >= ({"network": f"{NAME}:Net", "backend": f"{NAME}:ActorCritic"} | options).items()
    train(out=tmp_path, resume=True, steps=512, progress=False)
    assert checkpoints.load(tmp_path / "checkpoint.pt")["learner"]["state"][0]["step"] == 2


def test_a_module_is_trained_in_place_and_must_be_passed_again_to_resume(tmp_path):
    network, again, later = Net(RULES), Net(RULES), Net(RULES)
    policy = train(out=tmp_path / "run", network=network, backend=Idle, steps=256, progress=False, **SHORT)
    assert_plays_as(policy, network)
    with pytest.raises(ValueError, match="pass the object as network="):
        train(out=tmp_path / "run", resume=True, steps=512)
    train(out=tmp_path / "run", resume=True, network=again, steps=512, progress=False)
    assert assert_same(again.state_dict(), network.state_dict())
    train(out=tmp_path / "later", network=later, backend=Idle, start_from=policy, steps=256, progress=False, **SHORT)
    assert_plays_as(policy, later)


@pytest.mark.slow
def test_a_q_networks_file_takes_its_best_move(tmp_path):
    network = QNet(RULES)
    policy = train(out=tmp_path, network=network, backend=Idle, steps=256, progress=False, **SHORT)
    q_values = network(torch.from_numpy(SEEN["observation"])).detach().numpy()
    assert np.array_equal(load_policy(policy).act(SEEN), np.where(SEEN["action_mask"], q_values, -9).argmax(axis=1))


@pytest.mark.slow
def test_a_learner_on_public_names_beats_random(tmp_path):
    sizes = {"envs": 64, "rollout": 8, "width": 48, "head_width": 12, "learning_rate": 2e-3, "margin_weight": 1.0}
    policy = train(out=tmp_path, backend=ActorCritic, steps=200_000, progress=False, **SHORT | sizes)
    assert evaluate(policy, "random", 500, seed=0).interval[0] > 0.7


def test_the_built_in_networks_are_public():
    for kind, values in ((MlpNetwork, 2), (GraphNetwork, 6)):
        outputs = kind(RULES, width=16)(torch.from_numpy(SEEN["observation"]))
        assert [output.shape for output in outputs] == [(20, RULES.num_actions), (20, values)]


def test_a_callback_logs_figures_and_stops_the_run(tmp_path):
    updates = []

    def on_update(update):
        updates.append(update)
        update.log("double", 2 * update.figures["updates"])
        if update.steps == 768:
            update.stop()

    changes = {"steps": 2560, "checkpoint_every": 512, "evaluation_games": 2}
    train(out=tmp_path, backend=Idle, callback=on_update, progress=False, **TINY | changes)
    assert [(update.progress, [*update.win_shares]) for update in updates] == [
        (0.1, []),
        (0.2, ["random", "greedy"]),
        (0.3, []),
    ]
    assert [point["steps"] for point in json.loads((tmp_path / "progress.json").read_text())["curve"]] == [512, 768]
    logged = EventAccumulator(str(tmp_path / "logs")).Reload().Scalars("train/double")
    assert [(event.step, event.value) for event in logged] == [(256, 2), (512, 4), (768, 6)]

    def slip(update):
        update.log("share", 1 / (update.steps - 1280))

    with pytest.raises(ZeroDivisionError):
        train(out=tmp_path, resume=True, callback=slip, progress=False)
    assert checkpoints.load(tmp_path / "checkpoint.pt")["learner"] == {"updates": 5}


def test_what_a_users_code_ignores_draws_a_warning(tmp_path):
    with pytest.warns(UserWarning) as caught:
        code = {"network": Net, "backend": Idle, "callback": lambda update: False}
        train(out=tmp_path, steps=256, gamma=0.9, width=8, progress=False, **SHORT, **code)
    gamma, width, reply = (str(warning.message) for warning in caught if "no effect" in str(warning.message))
    assert "gamma" in gamma and "`uses`" in gamma and "width" in width and "update.stop()" in reply


class Narrow(nn.Linear):
    def __init__(self, rules):
        super().__init__(rules.layout.size, 3)


class Unstorable(Idle):
    def state_dict(self):
        return {"counts": np.zeros(3)}


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ({"network": "no_such_module:Net"}, "network: cannot import 'no_such_module:Net'"),
        ({"network": f"{NAME}:NAME"}, "must be a class or a function"),
        ({"network": lambda: None}, r"cannot be called with \(rules\)"),
        ({"network": lambda rules: 3}, "must make a torch module, not int"),
        ({"network": Net, "network_options": {"hiden": 3}}, "unexpected keyword argument 'hiden'"),
        ({"network": Net, "network_options": {"hidden": None}}, "only numbers, text, lists and tables"),
        ({"network": nn.ReLU()}, "no weights to train"),
        ({"network": nn.Linear(3, 3)}, "must take float32 observations"),
        ({"network": Narrow}, r"logits must have the shape \(N, \d+\), not \(5, 3\)"),
        ({"network": QNet}, r"a built-in backend needs \(logits, values\)"),
        ({"backend": lambda network: None}, r"cannot be called with \(network, league, settings, seed\)"),
        ({"backend": lambda *arguments: object()}, "a learner needs the method improve"),
        ({"backend": Unstorable}, "only tensors and plain Python values"),
        ({"callback": lambda: None}, r"callback: it cannot be called with \(update\)"),
        ({"callback": 3}, "callback must be a class or a function"),
    ],
)
def test_code_that_breaks_the_contract_is_refused_before_any_work(tmp_path, code, cause):
    with pytest.raises(ValueError, match=cause) as error:
        train(out=tmp_path / "new/run", steps=256, **SHORT, **code)
    assert "\n" not in str(error.value) and not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("reply", "cause"), [(None, "must return"), ((0, {}), "1 or more"), ((1, {"loss": [1, 2]}), "'loss' must be one")]
)
def test_a_wrong_reply_from_a_learner_is_named(tmp_path, monkeypatch, reply, cause):
    monkeypatch.setattr(Idle, "improve", lambda self, progress: reply)
    with pytest.raises(ValueError, match=cause):
        train(out=tmp_path, backend=Idle, progress=False, **TINY)
