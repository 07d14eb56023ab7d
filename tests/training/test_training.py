import json
import os
import pkgutil
import tomllib
import warnings
from contextlib import contextmanager
from pathlib import Path

import pytest
import torch

from fridgefeast_env import evaluate, fridge_feast_v0, load_policy
from fridgefeast_training import train
from fridgefeast_training.networks.devices import fastest_dtype
from fridgefeast_training.run import checkpoints
from fridgefeast_training.run.settings import BACKENDS, read_settings
from fridgefeast_training.run.state import Run
from tests.helpers import ROOT, python
from tests.training.own_code import Net
from tests.training.runs import SHORT, TINY, TINY_FLAGS, assert_same

pytestmark = pytest.mark.filterwarnings("ignore:.*forfeits")


def some_positions():
    return fridge_feast_v0.batch(20, seed=3).reset()._asdict()


@pytest.mark.slow
def test_the_default_run_beats_greedy(tmp_path):
    assert evaluate(train(out=tmp_path, steps=1_500_000, seed=0, threads=1), "greedy", 1000, seed=0).interval[0] > 0.5


@pytest.mark.parametrize(
    ("game", "cards", "backend", "steps"),
    [("fridge_feast", "food-truck", "lookahead", 100_000), ("local_foods", "harbour-town", "sb3", 150_000)],
)
@pytest.mark.slow
def test_training_works_on_the_example_card_sets(tmp_path, game, cards, backend, steps):
    sizes = {"envs": 128, "minibatch": 512, "width": 48, "head_width": 12, "learning_rate": (3e-3, 1e-3), "rollout": 32}
    policy = train(
        out=tmp_path, game=game, options={"cards": cards}, backend=backend, steps=steps, progress=False, **TINY | sizes
    )
    assert evaluate(policy, "random", 300, seed=0, game=game, cards=cards).interval[0] > 0.7


@pytest.mark.slow
def test_learning_from_a_search_beats_random(tmp_path):
    sizes = {"envs": 128, "minibatch": 512, "width": 48, "head_width": 12, "learning_rate": (3e-3, 1e-3), "rollout": 32}
    policy = train(out=tmp_path, backend="lookahead", turns_ahead=1, steps=100_000, progress=False, **TINY | sizes)
    assert evaluate(policy, "random", 300, seed=0).interval[0] > 0.7


@pytest.mark.parametrize(
    ("game", "network"), [("fridge_feast", {}), ("local_foods", {}), ("fridge_feast", {"network": Net})]
)
@pytest.mark.slow
def test_a_search_works_with_any_game_and_network(tmp_path, game, network):
    updates = []
    settings = SHORT | network | {"envs": 2, "rollout": 64, "backend": "lookahead", "turns_ahead": 16, "steps": 128}
    train(out=tmp_path, game=game, callback=updates.append, progress=False, **settings)
    assert 0 < updates[-1].figures["regret"] < 10


def test_fine_tune_starts_as_strong_on_any_cards(tmp_path):
    options = {"cards": "food-truck", "num_players": 3}
    policy = train("fine-tune", out=tmp_path, options=options, steps=1, learning_rate=0, progress=False, **SHORT)
    seen = fridge_feast_v0.batch(20, seed=3, **options).reset()._asdict()
    expected = load_policy("strong", **options).logits(seen)
    assert load_policy(policy, **options).logits(seen) == pytest.approx(expected, abs=1e-3)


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
    assert [point["steps"] for point in json.loads((tmp_path / "progress.json").read_text())["curve"]] == list(
        range(256, 2049, 256)
    )
    with pytest.raises(ValueError, match="already holds a run"):
        train(out=tmp_path)
    with pytest.raises(ValueError, match="cannot change width"):
        train(out=tmp_path, resume=True, width=32)


def test_a_seed_repeats_a_run(tmp_path):
    one, other = (train(out=tmp_path / folder, steps=512, progress=False, **TINY).read_bytes() for folder in "ab")
    assert one == other


@pytest.mark.slow
def test_a_run_can_start_from_a_shipped_policy(tmp_path):
    with pytest.warns(UserWarning, match="keeps the sizes of strong-v1: width is 160, not 16, head_width is 24, not 4"):
        policy = train(out=tmp_path, start_from="strong-v1", steps=256, learning_rate=0, progress=False, **TINY)
    recorded = tomllib.loads((tmp_path / "settings.toml").read_text())
    assert [recorded[key] for key in ("width", "depth", "head_width", "card_width")] == [160, 3, 24, 32]
    assert load_policy(policy).logits(some_positions()) == pytest.approx(
        load_policy("strong-v1").logits(some_positions()), abs=1e-4
    )


def test_every_shipped_config_is_valid_and_keeps_greedy_to_a_tenth():
    for path in [*ROOT.glob("configs/shipped/*.toml"), Path("fine-tune"), Path("quick")]:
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
        ("strnog-2p", "did you mean 'strong-2p'"),
        ("--game local_foods --set card_width=8", "has no graph of cards"),
        ("--start-from easy-v1 --set start_players=3", "was not trained with a card_width"),
        ("--set device=warp", "cannot be used"),
        ("--set device=meta", "cannot be used"),
        ("--backend lookahed", "did you mean 'lookahead'"),
        ("--network graph", "module:object"),
        ("--set minutes=nan", "minutes: should be a finite number"),
        ("--set minutes=true", "minutes: should be a number"),
        ("--minutes 0", "minutes: should be greater than 0"),
        ("--set learning_rate=inf", "learning_rate[0]: should be a finite number"),
        ("--set gamma=1.5", "gamma: should be less than or equal to 1"),
        ("--set clip_range=0", "clip_range: should be greater than 0"),
        ("--set trace=0.5 --set gae_lambda=0.9", "'gae_lambda' appears twice"),
        ("--set format=3", "newer than this release"),
        ("--set out=elsewhere", "give it as --out"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_no_run_behind(cli, tmp_path, words, cause):
    code, _, errors = cli("train", "--out", tmp_path, *words.split())
    assert code == 1 and cause in errors and errors.count("\n") == 1 and not any(tmp_path.iterdir())


@pytest.mark.parametrize(("chosen", "spins"), [({}, "3000"), ({"GOMP_SPINCOUNT": "77"}, "77")])
@pytest.mark.slow
def test_torchs_threads_do_not_spin_long_on_a_busy_machine_unless_the_user_says_so(chosen, spins):
    variables = {key: value for key, value in os.environ.items() if "OMP_" not in key} | chosen
    code = "import os; os.dup2(1, 2); import fridgefeast_training"
    shown = python(code, env=variables | {"OMP_DISPLAY_ENV": "verbose"})
    if "KMP_BLOCKTIME" in shown:
        pytest.skip("this build of torch has LLVM's or Intel's OpenMP, and the setting is GNU's")
    assert f"GOMP_SPINCOUNT = '{spins}'" in shown


def first_update(folder, **settings):
    """The weights after one update."""
    run = Run(
        read_settings(None, TINY | {"envs": 8, "rollout": 64, "epochs": 2, "opponents": "self"} | settings), folder
    )
    run.improve()
    return torch.nn.utils.parameters_to_vector(run.network.parameters())


@pytest.mark.slow
def test_every_setting_that_a_backend_lists_changes_what_it_learns(tmp_path):
    shared = {"envs": 9, "rollout": 60, "minibatch": 64, "epochs": 1, "learning_rate": 1e-2, "entropy": 1.0}
    shared |= {"gamma": 0.5, "gae_lambda": 0.1}
    ppo = {"clip_range": 1e-4, "clip_range_vf": 1e-4, "vf_coef": 9.0, "max_grad_norm": 1e-6, "target_kl": 1e-12}
    ppo |= {"normalize_advantage": False}
    lookahead = {"candidates": 2, "turns_ahead": 1}
    for backend, changes in {"sb3": shared | ppo, "lookahead": shared | lookahead}.items():
        assert set(pkgutil.resolve_name(BACKENDS[backend]).uses) >= changes.keys()
        usual = first_update(tmp_path, backend=backend)
        assert torch.equal(first_update(tmp_path, backend=backend), usual)
        for name, value in changes.items():
            assert not torch.equal(first_update(tmp_path, backend=backend, **{name: value}), usual), name


def test_trace_is_another_name_for_gae_lambda():
    assert read_settings({"Trace": 0.5}, {}).gae_lambda == 0.5
    assert read_settings({"gae_lambda": 0.5}, {"trace": 0.25}).gae_lambda == 0.25
    assert read_settings({"trace": 0.5}, {"gae_lambda": 0.25}).gae_lambda == 0.25


@pytest.mark.parametrize(
    ("words", "warning"),
    [
        ("--ray 127.0.0.1:1", "ray has no effect: the backend sb3 does not use it"),
        ("--set runners=2", "runners has no effect"),
        ("--set candidates=4", "candidates has no effect"),
        ("--backend lookahead --set clip_range=0.2", "clip_range has no effect: the backend lookahead"),
        ("--set start_players=3", "start_players has no effect: there is no start_from"),
        ("--opponents self --set snapshot_every=9", "snapshot_every has no effect"),
        ("--set network_options={hidden=3}", "network_options has no effect"),
        ("--set backend_options={rate=3}", "backend_options has no effect"),
        ("--set steps=5", "--set steps has no effect"),
    ],
)
def test_a_setting_without_effect_draws_one_warning(cli, tmp_path, words, warning):
    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        code, _, errors = cli("train", "--out", tmp_path, "--steps", 256, *TINY_FLAGS, *words.split())
    assert code == 0 and warning in errors and errors.count("warning:") == 1


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_runs_own_settings_are_a_config_that_draws_no_warning(tmp_path):
    first = train(out=tmp_path / "one", steps=256, backend="lookahead", progress=False, **TINY)
    assert "clip_range" not in (tmp_path / "one/settings.toml").read_text()
    assert (
        train(tmp_path / "one/settings.toml", out=tmp_path / "two", progress=False).read_bytes() == first.read_bytes()
    )


def test_options_can_be_given_with_set(cli, tmp_path):
    cli("train", "--out", tmp_path, "--steps", 256, *TINY_FLAGS, "--set", "options={max_rounds=7}")
    assert tomllib.loads((tmp_path / "settings.toml").read_text())["options"]["max_rounds"] == 7


def test_bfloat16_is_asked_of_the_chosen_gpu(monkeypatch):
    current = [0]

    @contextmanager
    def on_device(device):
        current.append(device.index)
        yield
        current.pop()

    monkeypatch.setattr(torch.cuda, "device", on_device)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: current[-1] == 1)
    ask = fastest_dtype.__wrapped__  # These answers must stay out of its cache.
    assert [ask(torch.device("cuda", index)) for index in (0, 1)] == [torch.float32, torch.bfloat16]
