"""Converting an architecture takes seconds, so each one beyond the first few is marked slow."""

import copy
import functools
import json

import gymnasium
import numpy as np
import onnx
import pytest
import torch
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO, SAC
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize
from torch import nn

from fridgefeast_env import evaluate, fridge_feast_v0, load_policy
from fridgefeast_training import export_policy, make_vec_env
from tests.helpers import COMMAND, ROOT, SAMPLES, first_legal, playthrough, python

pytestmark = pytest.mark.filterwarnings("ignore:.*forfeit")
slow = pytest.mark.slow

ID = "fridgefeast_env:FridgeFeast-v0"
INPUTS, ACTIONS = 1023, 23


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT)
    torch.manual_seed(0)


@functools.cache
def midgame():
    batch = fridge_feast_v0.batch(40, seed=3)
    out = batch.reset()
    for _ in range(25):
        out = batch.step(first_legal(out.action_mask))
    return {"observation": out.observation, "action_mask": out.action_mask}


def assert_gives(path, logits, values=None):
    """The file gives these outputs in the middle of a game: for a batch, and for one position."""
    policy, seen = load_policy(path), midgame()
    expected = np.where(seen["action_mask"], logits.detach().numpy(), -1e9)
    assert policy.logits(seen) == pytest.approx(expected, abs=1e-4)
    assert policy.logits({key: rows[7] for key, rows in seen.items()}) == pytest.approx(expected[7], abs=1e-4)
    assert policy.has_value == (values is not None)
    if values is not None:
        assert policy.value(seen) == pytest.approx(values.detach().numpy().ravel(), abs=1e-4)


def observations():
    return torch.tensor(midgame()["observation"])


def assert_plays_like(path, model, normalize=lambda observation: observation):
    """Where every move is legal, the file's best move is the one that the model predicts."""
    seen = midgame() | {"action_mask": np.ones((40, ACTIONS), np.int8)}
    predicted, _ = model.predict(normalize(seen["observation"]), deterministic=True)
    assert load_policy(path).logits(seen).argmax(axis=1).tolist() == predicted.tolist()


def refusal(model, **keywords):
    with pytest.raises(ValueError) as caught:
        export_policy(model, "refused.onnx", **keywords)
    assert "\n" not in str(caught.value)
    with pytest.raises(ValueError, match="cannot be read"):
        load_policy("refused.onnx")
    return str(caught.value)


def maskable(env=None):
    return MaskablePPO("MlpPolicy", env or make_vec_env(4, seed=0), n_steps=16, n_epochs=1, seed=0).learn(64)


class Wrapped(nn.Linear):
    """A linear layer whose `forward` is any function of the layer and the observations."""

    def __init__(self, function, outputs=ACTIONS):
        super().__init__(INPUTS, outputs)
        self.function = function

    def forward(self, observation):
        return self.function(super().forward, observation)


# SB3 models


def test_an_sb3_model_gives_its_probabilities_and_values_live_or_saved(cli):
    model = maskable()
    model.save("model")
    assert cli("export", "model", "saved.onnx") == (0, "The policy is in saved.onnx\n", "")
    export_policy(model, "live.onnx")
    with torch.no_grad():
        expected = model.policy.get_distribution(observations(), midgame()["action_mask"]).distribution.probs.numpy()
        values = model.policy.predict_values(observations())[:, 0].numpy()
    for file in ("saved.onnx", "live.onnx"):
        policy = load_policy(file)
        assert torch.from_numpy(policy.logits(midgame())).softmax(dim=1).numpy() == pytest.approx(expected, abs=1e-5)
        assert policy.value(midgame()) == pytest.approx(values, abs=1e-5)
        assert not policy.deterministic
    assert "check the game and its options" in cli("export", "model.zip", "--players", 3)[2]
    assert "2-player Local Foods has (689,) and 80" in cli("export", "model.zip", "--game", "local_foods")[2]


def test_normalization_is_built_in_when_it_is_given_and_refused_otherwise(cli):
    env = VecNormalize(make_vec_env(4, seed=0), clip_obs=4)
    model = maskable(env)
    model.save("model.zip")
    env.save("statistics.pkl")
    code, _, errors = cli("export", "model.zip")
    assert code != 0 and "trained under VecNormalize" in errors and "--vec-normalize" in errors
    assert "trained under VecNormalize" in refusal(MaskablePPO.load("model.zip"))
    assert "trained under VecNormalize" in refusal(MaskablePPO.load("model.zip", make_vec_env(4)))

    assert cli("export", "model.zip", "flag.onnx", "--vec-normalize", "statistics.pkl")[0] == 0
    export_policy(model, "live.onnx")
    export_policy(MaskablePPO.load("model.zip"), "keyword.onnx", vec_normalize=env)
    normalized = torch.from_numpy(env.normalize_obs(midgame()["observation"]))
    logits = model.policy.action_net(model.policy.mlp_extractor.forward_actor(normalized))
    for file in ("flag.onnx", "live.onnx", "keyword.onnx"):
        assert_gives(file, logits, model.policy.predict_values(normalized))

    assert "not trained under VecNormalize" in refusal(maskable(), vec_normalize="statistics.pkl")
    assert "not a file written by VecNormalize.save" in refusal(model, vec_normalize="model.zip")
    assert "statistics are for" in refusal(model, vec_normalize=VecNormalize(make_vec_env(1, num_players=3)))


def test_normalized_rewards_alone_need_no_statistics(cli):
    model = maskable(VecNormalize(make_vec_env(4, seed=0), norm_obs=False))
    model.save("model.zip")
    assert cli("export", "model.zip")[0] == 0
    assert_plays_like("policy.onnx", model)


def test_a_dqn_takes_its_best_move(cli):
    model = DQN("MlpPolicy", gymnasium.make(ID), buffer_size=50, seed=0).learn(20)
    model.save("model.zip")
    assert cli("export", "model.zip")[0] == 0
    q_values = model.q_net(observations())
    assert_gives("policy.onnx", q_values)
    best = q_values.masked_fill(torch.tensor(midgame()["action_mask"]) == 0, -1e9).argmax(dim=1).tolist()
    assert load_policy("policy.onnx").act(midgame()).tolist() == best
    with pytest.raises(ValueError, match="value output"):
        load_policy("policy.onnx", simulations=10)
    assert cli("export", "model.zip", "--no-deterministic")[0] == 0
    assert load_policy("policy.onnx", seed=0).act(midgame()).tolist() != best

    normalized = DQN("MlpPolicy", VecNormalize(make_vec_env(1, seed=0)), buffer_size=50, seed=0).learn(20)
    normalized.save("model.zip")
    assert "trained under VecNormalize" in cli("export", "model.zip")[2]


@pytest.mark.parametrize(
    ("algorithm", "settings", "takes_best_move"),
    [
        (A2C, {}, False),
        (PPO, {}, False),
        (TRPO, {}, False),
        pytest.param(PPO, {"policy_kwargs": {"share_features_extractor": False, "net_arch": []}}, False, marks=slow),
        pytest.param(QRDQN, {"buffer_size": 10, "policy_kwargs": {"n_quantiles": 5}}, True, marks=slow),
        pytest.param(ARS, {"zero_policy": False}, True, marks=slow),
    ],
)
def test_other_algorithms(cli, algorithm, settings, takes_best_move):
    model = algorithm("MlpPolicy", gymnasium.make(ID), seed=0, **settings)
    model.save("model.zip")
    assert cli("export", "model.zip")[0] == 0
    assert_plays_like("policy.onnx", model)
    assert load_policy("policy.onnx").deterministic == takes_best_move


def dict_env(key="observation"):
    env = gymnasium.make(ID)
    space = gymnasium.spaces.Dict({key: env.observation_space, "action_mask": gymnasium.spaces.Box(0, 1, (ACTIONS,))})
    return gymnasium.wrappers.TransformObservation(
        env, lambda observation: {key: observation, "action_mask": env.unwrapped.action_masks()}, space
    )


@slow
def test_dict_observations_under_normalization():
    env = VecNormalize(DummyVecEnv([dict_env]))
    model = A2C("MultiInputPolicy", env, seed=0).learn(60)
    export_policy(model, "policy.onnx")
    seen = {key: torch.from_numpy(values) for key, values in env.normalize_obs(midgame()).items()}
    logits = model.policy.action_net(model.policy.mlp_extractor.forward_actor(model.policy.extract_features(seen)))
    assert_gives("policy.onnx", logits, model.policy.predict_values(seen))


class Contrary(ActorCriticPolicy):
    def _predict(self, observation, deterministic=False):
        return self.get_distribution(observation).distribution.logits.argmin(dim=1)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: PPO("MlpPolicy", VecFrameStack(make_vec_env(1), 3)), "3 stacked observations"),
        (lambda: PPO("MultiInputPolicy", dict_env("obs")), "a dict with the keys ['action_mask', 'obs']"),
        (lambda: PPO("MlpPolicy", "CartPole-v1"), "the shape (4,) and has 2 actions"),
        (lambda: SAC("MlpPolicy", "Pendulum-v1", buffer_size=10), "actions are Box"),
        (lambda: PPO(Contrary, ID), "Contrary does not choose its moves"),
        (
            lambda: A2C("MlpPolicy", gymnasium.wrappers.NormalizeObservation(gymnasium.make(ID))).learn(5),
            "observations that a wrapper had changed",
        ),
    ],
)
def test_a_model_that_cannot_play_gets_the_true_reason(cli, make, reason):
    model = make()
    assert reason in refusal(model)
    model.save("model.zip")
    code, _, errors = cli("export", "model.zip")
    assert code != 0 and reason in errors and errors.count("\n") == 1


# Torch modules


def test_a_module_is_left_as_it_was_and_may_take_its_best_move():
    module = nn.Sequential(nn.Dropout(), nn.Linear(INPUTS, ACTIONS)).double()
    export_policy(module, "policy.onnx", deterministic=True)
    assert module.training and module[1].weight.dtype == torch.float64
    assert_gives("policy.onnx", module[1](observations().double()))
    assert load_policy("policy.onnx").deterministic


def test_an_architecture_is_converted_once_and_each_file_has_its_own_weights(monkeypatch):
    module = nn.Sequential(nn.Dropout(), nn.Linear(INPUTS, ACTIONS)).eval()
    export_policy(module, "policy.onnx")
    monkeypatch.delattr(torch.onnx, "export")
    module[1].reset_parameters()
    export_policy(module, "policy.onnx")
    assert_gives("policy.onnx", module(observations()))
    stored = {weight.name: onnx.numpy_helper.to_array(weight) for weight in onnx.load("policy.onnx").graph.initializer}
    for name, weight in module.state_dict().items():
        assert np.array_equal(stored[f"module.{name}"], weight.numpy())


@slow
def test_a_constant_too_small_for_the_check_is_not_taken_from_an_earlier_file():
    for constant in (torch.zeros(ACTIONS), torch.full((ACTIONS,), 5e-4)):
        module = Wrapped(lambda layer, observation, constant=constant: layer(observation) + constant)
        export_policy(module, "policy.onnx")
        assert_gives("policy.onnx", module(observations()))


@slow
def test_a_compiled_module():
    module = nn.Linear(INPUTS, ACTIONS)
    export_policy(torch.compile(module, backend="eager"), "policy.onnx")
    assert_gives("policy.onnx", module(observations()))


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
        self.body = nn.Sequential(nn.Linear(31, 8), nn.RMSNorm(8), nn.TransformerEncoder(layer, 2))
        self.logits = nn.Linear(8, ACTIONS)
        self.value = nn.Linear(8, 1)

    def forward(self, observation):
        hidden = self.body(observation.view(observation.shape[0], 33, 31)).mean(dim=1)
        return self.logits(hidden), self.value(hidden).squeeze()


def attention():
    torch.manual_seed(0)
    return Attention().eval()


@slow
def test_a_transformer_exports_quietly_and_the_file_says_nothing_of_this_machine(tmp_path):
    words = [*COMMAND, "export", "tests.training.test_export:attention", str(tmp_path / "policy.onnx")]
    printed = python(f"import subprocess; subprocess.run({words}, stderr=subprocess.STDOUT, check=True)", cwd=ROOT)
    assert printed == f"The policy is in {tmp_path / 'policy.onnx'}\n"
    assert_gives("policy.onnx", *attention()(observations()))
    contents = (tmp_path / "policy.onnx").read_bytes()
    for trace in (str(ROOT), "site-packages", ".py", "stack_trace", "pkg.torch"):
        assert trace.encode() not in contents
    onnx.checker.check_model(contents, full_check=True)


class Forgetful(nn.Linear):
    memory_size = 4

    def forward(self, observation, memory):
        return super().forward(observation)


@pytest.mark.parametrize(
    ("module", "reason"),
    [
        ("model.zip", "an SB3 model or a torch module, not str"),
        (nn.Linear(1138, ACTIONS), "must turn 1023 inputs into 23 logits"),
        (nn.Linear(INPUTS, 1), "logits must have the shape (61, 23), not (61, 1)"),
        (nn.Bilinear(INPUTS, 4, ACTIONS), "the attribute memory_size"),
        (Forgetful(INPUTS, ACTIONS), "must return the next memory"),
        (Wrapped(lambda layer, x: layer(x).argmax(dim=1)), "a tensor of floats, not torch.int64"),
        (Wrapped(lambda layer, x: {"logits": layer(x)}), "a tensor of floats, not dict"),
        (Wrapped(lambda layer, x: layer(x) + torch.rand(ACTIONS)), "draws random numbers"),
        # Only after the first round, and only the value.
        (Wrapped(lambda layer, x: (layer(x), (1 / 32 - x[:, 13]).sqrt())), "value with NaN"),
        (Wrapped(lambda layer, x: layer(x) if x.sum() > 0 else -layer(x)), "branches on the values"),
        (Wrapped(lambda layer, x: layer(x.reshape(len(x), -1))), "fixes the batch size"),
        pytest.param(Wrapped(lambda layer, x: layer(x - x.mean(dim=0))), "the rest of the batch", marks=slow),
    ],
)
def test_a_module_that_cannot_play_gets_the_true_reason(module, reason, capfd):
    assert reason in refusal(module)
    assert capfd.readouterr() == ("", "")


# Memory


def assert_plays_whole_games_like(path, step):
    """`step(seen, state)` gives the model's logits, value and next state, from a state that is None at first."""
    bot = load_policy(path, deterministic=True)
    memory_mattered = False
    for seed in range(2):
        memories = [bot.initial_memory()] * 2
        states = [None] * 2
        for game in playthrough("fridge_feast", seed):
            if game.is_over:
                break
            seat = game.player
            seen = game.observe(seat)
            with torch.no_grad():
                logits, value, states[seat] = step(torch.tensor(seen["observation"][None]), states[seat])
            given = (seen["observation"][None], seen["action_mask"][None])
            (file_value,) = bot.file.run(*given, "value", memory=memories[seat][None])
            assert file_value[0] == pytest.approx(value.item(), abs=1e-4)
            action, memories[seat] = bot.act(seen, memories[seat])
            assert action == np.where(seen["action_mask"], logits[0], -np.inf).argmax()
            memory_mattered |= action != bot.act(seen)
    assert memory_mattered


class Remembering(nn.Module):
    memory_size = 6

    def __init__(self):
        super().__init__()
        self.cell = nn.GRUCell(INPUTS, self.memory_size)
        self.logits = nn.Linear(self.memory_size, ACTIONS)
        self.value = nn.Linear(self.memory_size, 1)

    def forward(self, observation, memory):
        memory = self.cell(observation, memory)
        return self.logits(memory), self.value(memory), memory


@slow
def test_a_module_with_a_state_plays_whole_games_as_the_module_does():
    module = Remembering()
    export_policy(module, "policy.onnx")
    assert_plays_whole_games_like("policy.onnx", lambda x, m: module(x, torch.zeros(1, 6) if m is None else m))
    assert evaluate("policy.onnx", "random", games=10, seed=0).games == 10


@slow
@pytest.mark.parametrize(
    "settings",
    [{"n_lstm_layers": 2}, {"shared_lstm": True, "enable_critic_lstm": False}, {"enable_critic_lstm": False}],
)
def test_recurrent_ppo_plays_whole_games_as_the_model_does(cli, settings):
    settings = {"lstm_hidden_size": 8, "net_arch": [8], **settings}
    model = RecurrentPPO(
        "MlpLstmPolicy", make_vec_env(2, seed=0), n_steps=8, batch_size=16, policy_kwargs=settings, seed=0
    )
    first_state = copy.deepcopy(model._last_lstm_states)
    first_state = type(first_state)(*(tuple(part[:, :1] for part in pair) for pair in first_state))
    model.learn(16).save("model.zip")
    assert cli("export", "model.zip")[0] == 0

    def step(observation, state):
        state = state or first_state
        distribution, _ = model.policy.get_distribution(observation, state.pi, torch.zeros(1))
        logits = distribution.distribution.logits
        _, value, _, state = model.policy(observation, state, torch.zeros(1))
        return logits, value, state

    assert_plays_whole_games_like("policy.onnx", step)


@pytest.mark.parametrize("kind", ["memory", "deterministic"])
def test_a_stored_file_of_format_2_plays_the_moves_that_it_played(kind):
    bot = load_policy(SAMPLES / f"policy-2-{kind}.onnx", deterministic=True if kind == "memory" else None)
    game = fridge_feast_v0.new_game(seed=0)
    memories = [bot.initial_memory()] * 2 if kind == "memory" else None
    for stored in json.loads((SAMPLES / "policy-2-moves.json").read_text())[kind]:
        seen = game.observe(game.player)
        if memories is None:
            action = bot.act(seen)
        else:
            action, memories[game.player] = bot.act(seen, memories[game.player])
        assert action == stored
        game.step(action)
    assert game.is_over


# Files


def test_no_input_and_no_file_of_another_kind_is_replaced(cli, tmp_path):
    model = PPO("MlpPolicy", ID)
    model.save("model.zip")
    (tmp_path / "notes.txt").write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for words, reason in [
        (["model", "model.zip"], "reads this file"),
        (["model.zip", "notes.txt"], "not a policy file"),
        (["notes.txt"], "not a model saved by Stable-Baselines3"),
        (["missing.zip"], "No such file"),
        (["torch.nn:Linear"], "must make a model"),
    ]:
        code, _, errors = cli("export", *words)
        assert code != 0 and reason in errors
    with pytest.raises(ValueError, match="not a policy file"):
        export_policy(model, "model.zip")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
