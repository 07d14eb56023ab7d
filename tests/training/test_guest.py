"""`train` loses no work, takes what users pass, and leaves the process as it found it."""

import json
import shutil
import threading
import tomllib
from collections import UserList
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from stable_baselines3 import PPO

from fridgefeast_env import fridge_feast_v0, load_policy
from fridgefeast_training import AnyCardsNetwork, GraphNetwork, exploit, export_policy, train
from fridgefeast_training.networks import devices

TINY = {"envs": 4, "rollout": 4, "minibatch": 16, "evaluation_games": 0, "threads": 1, "progress": False, "seed": 0}
SMALL = {"width": 8, "depth": 1, "head_width": 4}
GRAPH = SMALL | {"card_width": 4}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(out="run", **settings):
    return train(out=out, **TINY | SMALL | {"steps": 16} | settings)


def saved_steps(out="run"):
    return torch.load(f"{out}/checkpoint.pt")["steps"]


def settings_of(out="run"):
    return tomllib.loads(Path(out, "settings.toml").read_text())


@pytest.mark.slow
def test_deleting_the_logs_does_not_end_a_run_and_a_short_one_has_ten_points():
    run(steps=320, callback=lambda update: shutil.rmtree("run/logs") if update.steps == 48 else None)
    curve = json.loads(Path("run/progress.json").read_text())["curve"]
    assert [point["steps"] for point in curve] == list(range(32, 321, 32))


class Stumbles:
    def __init__(self, network, league, settings, seed):
        self.updates = 0

    def improve(self, progress):
        self.updates += 1
        if self.updates == 3:
            raise ValueError("a slip of mine")
        return 10, {}

    def state_dict(self):
        return {}

    def load_state_dict(self, state):
        pass


def test_an_error_in_a_learner_saves_first_and_keeps_its_traceback(cli):
    code, _, errors = cli("train", "--out", "run", "--backend", f"{__name__}:Stumbles", "--set", "width=8")
    assert code == 1 and "in improve" in errors and errors.endswith("a slip of mine\n")
    assert saved_steps() == 20


def test_minutes_alone_lift_the_limit_on_steps():
    def stop(update):
        update.stop()

    train(out="timed", minutes=480, callback=stop, **TINY | SMALL)
    train(out="plain", callback=stop, **TINY | SMALL)
    assert (settings_of("timed")["steps"], settings_of("plain")["steps"]) == (10**12, 5_000_000)
    train(out="plain", resume=True, minutes=480, callback=stop, progress=False)
    run("both", minutes=480)
    assert (settings_of("plain")["steps"], settings_of("both")["steps"]) == (10**12, 16)


def test_torchs_generator_and_threads_are_given_back():
    before = torch.get_rng_state(), torch.get_num_threads()
    run(threads=2)
    assert torch.equal(torch.get_rng_state(), before[0]) and torch.get_num_threads() == before[1]


def test_a_second_thread_is_refused_by_name():
    errors = []

    def other():
        with pytest.raises(ValueError, match="already running in another thread") as caught:
            run("other")
        errors.append(caught.value)

    def start_other(update):
        thread = threading.Thread(target=other)
        thread.start()
        thread.join()

    run(callback=start_other)
    assert len(errors) == 1 and not Path("other").exists()


def test_it_takes_any_number_sequence_path_or_bot_and_resumes_from_a_file_called_policy():
    shutil.copyfile(run("first"), "policy.onnx")
    bot = load_policy("greedy")
    opponents = UserList(["self", Path("policy.onnx"), bot])
    run(learning_rate=np.float32(0.5**10), envs=np.int64(4), opponents=opponents, start_from="policy.onnx")
    assert settings_of()["learning_rate"] == [0.5**10] * 2
    with pytest.raises(ValueError, match="must be passed to train again"):
        train(out="run", resume=True, steps=32)
    train(out="run", resume=True, steps=32, opponents=opponents, progress=False)
    assert saved_steps() == 32


def test_a_run_that_starts_from_a_bot_has_gentler_defaults_unless_they_are_set():
    run(start_from=run("first"), entropy=0.5)
    assert settings_of()["learning_rate"][0] < settings_of("first")["learning_rate"][0]
    assert settings_of()["entropy"] == [0.5, 0.5]


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["sb3", "lookahead"])
def test_a_copy_of_greedy_survives_its_first_updates(backend):
    shares = []

    def note(update):
        shares.append(update.win_shares["random"])
        if len(shares) == 2:
            update.stop()

    given = {"game": "local_foods", "options": {"cards": "harbour-town"}, "start_from": "greedy", "backend": backend}
    train(out="run", checkpoint_every=1, evaluation_games=100, seed=0, threads=1, callback=note, **given)
    assert min(shares) > 0.9


def test_auto_passes_over_a_gpu_that_torch_cannot_use(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    if torch.cuda.device_count():
        pytest.skip("this machine's GPU works")
    with pytest.warns(UserWarning, match="training on the CPU"):
        assert devices.choose_device("auto").type == "cpu"


def test_a_network_that_knows_one_sets_recipes_refuses_a_list_of_sets():
    sets = [fridge_feast_v0.random_cards(seed, same_layout=True) for seed in (1, 2)]
    with pytest.raises(ValueError, match="with a list of sets"):
        train(out="run", network=AnyCardsNetwork, network_options=GRAPH, options={"cards": sets}, **TINY)


def test_exploit_takes_a_mixture():
    found = exploit({"greedy": 1, "random": 1}, 4, 0, bots=["easy"], simulations=0, training=None, progress=False)
    assert set(found.candidates) == {"easy-v3", "itself"}


class TestExport:
    cards = fridge_feast_v0.random_cards(1, same_layout=True)

    def test_a_network_for_any_cards_computes_for_those_that_its_file_states(self):
        network = AnyCardsNetwork(fridge_feast_v0.new_game().rules, **GRAPH)
        for deterministic in (False, True):
            export_policy(network, f"{deterministic}.onnx", deterministic=deterministic, cards=self.cards)
        seen = fridge_feast_v0.new_game(0, cards=self.cards).observe(0)
        sampling, best = (load_policy(f"{name}.onnx", cards=self.cards) for name in (False, True))
        assert best.deterministic and not sampling.deterministic
        assert (best.logits(seen) == sampling.logits(seen)).all()

    def test_a_model_is_stamped_with_its_own_cards(self):
        env = gymnasium.make("FridgeFeast-v0", cards=self.cards)
        for model in (PPO("MlpPolicy", env), GraphNetwork(env.unwrapped.rules, **GRAPH)):
            with pytest.raises(ValueError, match="made for other cards"):
                export_policy(model, "mine.onnx", cards="standard")
        export_policy(PPO("MlpPolicy", env), "mine.onnx")
        with pytest.warns(UserWarning, match="cards"):
            load_policy("mine.onnx")
        assert not load_policy("mine.onnx", cards=self.cards).misfits

    def test_a_loaded_model_that_had_normalised_observations_is_refused(self):
        env = gymnasium.wrappers.NormalizeObservation(gymnasium.make("FridgeFeast-v0"))
        PPO("MlpPolicy", env).save("model")
        with pytest.raises(ValueError, match="a wrapper had changed"):
            export_policy(PPO.load("model", env), "mine.onnx")

    @pytest.mark.slow
    def test_compiled_modules_export(self):
        rules = fridge_feast_v0.new_game().rules
        inner = torch.nn.Linear(rules.layout.size, rules.num_actions)
        export_policy(torch.compile(torch.nn.Sequential(torch.compile(inner))), "mine.onnx")
        model = PPO("MlpPolicy", gymnasium.make("FridgeFeast-v0"))
        model.policy = torch.compile(model.policy)
        export_policy(model, "sb3.onnx")
        assert load_policy("sb3.onnx").has_value and not load_policy("mine.onnx").has_value
