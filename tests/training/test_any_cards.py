"""The network that plays any card set: torch, ONNX Runtime and the compiled code agree, and it trains."""

import pickle
import tomllib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
import torch

from fridgefeast_env import fridge_feast_v0, load_game, load_policy, local_foods_v0
from fridgefeast_env.bots.any_cards.compiled import CompiledNetwork
from fridgefeast_env.bots.policy_file import open_session
from fridgefeast_training import AnyCardsNetwork, export_policy, train
from fridgefeast_training.networks.soap import Soap

STANDARD = fridge_feast_v0.new_game().rules
LARGEST = {
    "ingredients": [{"name": f"i{n}", "copies": 28 if n == 0 else 2, "condiment": n > 28} for n in range(32)],
    "recipes": [{"name": f"r{n}", "points": 100, "needs": [f"i{n * k % 32}" for k in range(8)]} for n in range(60)],
    "goals": [{"name": f"g{n}", "points": 100, "count": "spoiled", "at_most": 120} for n in range(32)],
}
SMALLEST = {
    "ingredients": [{"name": "egg", "copies": 16}],
    "recipes": [{"name": f"r{n}", "points": 0, "needs": ["egg"]} for n in range(4)],
}
TABLES = [
    {},
    {"num_players": 3, "cards": "food-truck", "creative_chef": False},
    {"num_players": 4, "cards": LARGEST, "max_rounds": 1000},
    {"cards": SMALLEST, "goal_cards": False},
]
LOCAL_TABLES = [
    {},
    {"num_players": 4, "cards": "harbour-town", "days": 28, "rotate_first_player": True},
    {"num_players": 3, "cards": "random:3", "days": 2},
]


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    return AnyCardsNetwork(STANDARD, width=72, depth=2, head_width=5, card_width=44)


@pytest.fixture(scope="module")
def path(network, tmp_path_factory):
    path = tmp_path_factory.mktemp("any_cards") / "policy.onnx"
    export_policy(network, path)
    return path


def midgame(game="fridge_feast", **options):
    batch, bot = load_game(game).batch(20, seed=0, **options), load_policy("random", game, seed=0, **options)
    out = batch.reset()
    for _ in range(25):
        out = batch.step(bot.act(out._asdict()))
    return {"observation": out.observation, "action_mask": out.action_mask}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [*TABLES, *({"game": "local_foods"} | table for table in LOCAL_TABLES)])
def test_all_three_ways_of_running_it_agree_on_any_cards(network, path, options, tmp_path):
    if "game" in options:
        network, path = AnyCardsNetwork(local_foods_v0.new_game().rules, 40, 2, 7, 20), tmp_path / "local.onnx"
        export_policy(network, path)
    policy, seen = load_policy(path, **options), midgame(**options)
    legal = seen["action_mask"] == 1
    logits, values = policy.logits_and_value(seen)
    by_torch = network.for_rules(policy.rules)(torch.from_numpy(seen["observation"]))
    by_runtime = open_session(policy.model).run(["logits", "value"], seen)
    assert logits == pytest.approx(by_runtime[0], abs=1e-4) and values == pytest.approx(by_runtime[1], abs=1e-4)
    assert logits[legal] == pytest.approx(by_torch[0].detach().numpy()[legal], abs=1e-4) and logits[legal].std() > 0.01
    assert (policy.value(seen) == values).all()


def test_a_result_does_not_depend_on_its_batch_or_its_thread(path):
    policy, seen = load_policy(path), midgame()
    rows = [{key: values[row] for key, values in seen.items()} for row in range(20)]
    with ThreadPoolExecutor(3) as pool:
        assert (np.stack(list(pool.map(policy.logits, rows))) == policy.logits(seen)).all()
    assert (pickle.loads(pickle.dumps(policy)).logits(seen) == policy.logits(seen)).all()
    many = {key: np.tile(values, (40, 1)) for key, values in seen.items()}
    assert (policy.logits(many) == np.tile(policy.logits(seen), (40, 1))).all()


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_any_number_of_rows_and_threads_gives_each_row_its_own_result(path, threads):
    file, seen = load_policy(path).file, midgame()
    compiled = CompiledNetwork(file.weights, file.sizes, file.rules, threads)
    alone = [compiled.run(seen["observation"][[row]], seen["action_mask"][[row]]) for row in range(20)]
    logits, values = (np.concatenate([result[output] for result in alone]) for output in (0, 1))
    for count in (0, 2, 3, 16, 17, 333):
        rows = np.random.default_rng(count).integers(20, size=count)
        found = compiled.run(seen["observation"][rows], seen["action_mask"][rows])
        assert np.array_equal(found[0], logits[rows]) and np.array_equal(found[1], values[rows]) and found[2]


@pytest.mark.parametrize("sizes", [(1, 1, 1, 1), (32, 1, 32, 32), (100, 4, 70, 64)])
def test_compiled_code_agrees_with_torch_at_any_sizes(sizes):
    torch.manual_seed(1)
    rules = fridge_feast_v0.new_game(0, **TABLES[2]).rules
    network, observations = AnyCardsNetwork(rules, *sizes), torch.from_numpy(midgame(**TABLES[2])["observation"])
    for compiled, by_torch in zip(network.frozen()(observations), network(observations), strict=True):
        assert compiled.numpy() == pytest.approx(by_torch.detach().numpy(), abs=1e-4)


def test_the_order_of_the_cards_makes_no_difference(path):
    cards = STANDARD.cards.model_dump()
    backwards = {kind: cards[kind][::-1] for kind in ("ingredients", "recipes", "goals")}
    policy, other = load_policy(path), load_policy(path, cards=backwards)
    game = fridge_feast_v0.new_game(3)
    for _ in range(30):
        view = game.view(game.player)
        assert other.logits(view) == pytest.approx(policy.logits(view), abs=1e-4)
        game.step(game.legal_actions()[0])


def test_a_damaged_file_is_refused(path, tmp_path):
    def loaded(change):
        model = onnx.load(path)
        change(model)
        onnx.save(model, tmp_path / "changed.onnx")
        return load_policy(tmp_path / "changed.onnx")

    def replace(name, values):
        def change(model):
            tensor = next(tensor for tensor in model.graph.initializer if tensor.name == f"module.{name}")
            tensor.CopyFrom(onnx.numpy_helper.from_array(np.float32(values), tensor.name))

        return change

    with pytest.raises(ValueError, match=r"changed\.onnx: the weights first\.weight are missing, or"):
        loaded(replace("first.weight", np.ones((3, 3))))
    with pytest.raises(ValueError, match="does not give the network's sizes"):
        loaded(lambda model: setattr(next(p for p in model.metadata_props if "any_cards" in p.key), "value", "{}"))
    with pytest.raises(ValueError, match="gave logits with NaN"):
        loaded(replace("first.bias", np.full(72, np.nan))).act(midgame())
    with pytest.raises(ValueError, match="for the game fridge_feast_v0, not local_foods_v0"):
        load_policy(path, "local_foods")


def test_it_trains_on_many_sets_resumes_and_starts_a_run_on_other_cards(tmp_path):
    quiet = {
        "backend": "lookahead",
        "envs": 12,
        "rollout": 64,
        "minibatch": 128,
        "evaluation_games": 0,
        "progress": False,
    }
    sizes = {"any_cards": True, "width": 16, "head_width": 4, "card_width": 4}
    first = train(out=tmp_path / "many", card_sets=3, steps=768, seed=0, **quiet, **sizes)
    before = load_policy(first).logits(midgame())
    train(out=tmp_path / "many", resume=True, steps=1536, progress=False)
    assert (load_policy(first).logits(midgame()) != before).any()

    truck = {"cards": "food-truck", "num_players": 3}
    tuned = train(out=tmp_path / "truck", start_from=first, options=truck, steps=1, learning_rate=0, **quiet)
    assert tomllib.loads((tmp_path / "truck/settings.toml").read_text()).items() >= sizes.items()
    assert load_policy(tuned).logits(midgame()) == pytest.approx(load_policy(first).logits(midgame()), abs=1e-5)
    with pytest.raises(ValueError, match="card_sets: only a network with any_cards"):
        train(out=tmp_path / "plain", card_sets=3, **quiet)


def test_a_wider_start_plays_as_before_and_then_uses_its_new_units(name, tmp_path):
    sizes = {"width": 200, "head_width": 36, "card_width": 72}
    quiet = {"game": name, "envs": 8, "rollout": 8, "minibatch": 16, "evaluation_games": 0, "progress": False}
    still = train("fine-tune", out=tmp_path / "still", steps=1, learning_rate=0, **sizes, **quiet)
    wide, strong, seen = load_policy(still, name), load_policy("strong", name), midgame(name)
    assert wide.file.sizes._asdict().items() >= sizes.items()
    assert wide.logits(seen) == pytest.approx(strong.logits(seen), abs=1e-3)
    assert wide.value(seen) == pytest.approx(strong.value(seen), abs=1e-4)

    moved = load_policy(train("fine-tune", out=tmp_path / "moved", steps=1, **sizes, **quiet), name)
    assert not wide.file.weights["values.weight"][:, -1].any() and moved.file.weights["values.weight"][:, -1].any()
    settings = tomllib.loads((tmp_path / "moved/settings.toml").read_text())
    assert (settings["turns_ahead"], settings["margin_weight"]) == ((2, 0.35) if name == "fridge_feast" else (0, 2))


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"local_fods": {}}, "for_game: .*did you mean 'local_foods'"),
        ({"envs": 3}, "a table of settings for each game"),
    ],
)
def test_settings_for_a_game_are_checked(table, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        train({"for_game": table}, out=tmp_path)


@pytest.mark.filterwarnings("error")
def test_every_set_that_training_draws_is_legal_for_four(module):
    kind, generator = type(module.new_game().rules), np.random.default_rng(0)
    drawn = [kind.create(**kind.training_options(generator), num_players=4) for _ in range(60)]
    assert len({rules.layout.digest for rules in drawn}) > 40 and len({rules.options for rules in drawn}) > 2


def test_soap_finds_a_badly_conditioned_fit_that_adam_does_not():
    def loss_after_training(make_optimizer):
        torch.manual_seed(0)
        layer, truth = torch.nn.Linear(20, 4), torch.randn(20, 4)
        inputs = 5 + torch.randn(256, 20)  # Features that are all positive and much alike.
        optimizer = make_optimizer(layer)
        for step in range(300):
            optimizer.param_groups[0]["lr"] = 0.1 * (1 - step / 300)
            loss = (layer(inputs) - inputs @ truth).square().mean()
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
        return loss.item()

    with_soap = loss_after_training(lambda layer: Soap([{"params": [layer.weight, layer.bias]}]))
    assert with_soap < loss_after_training(lambda layer: torch.optim.Adam(layer.parameters())) / 10


def test_the_compiled_copy_for_rollouts_follows_the_weights():
    network = AnyCardsNetwork(STANDARD, width=48, depth=2, head_width=4, card_width=4)
    observations = torch.from_numpy(midgame()["observation"])
    earlier = network.frozen()
    before = earlier(observations)[0]
    with torch.no_grad():
        for weights in network.parameters():
            weights.add_(0.01)
        assert network.frozen()(observations)[0].numpy() == pytest.approx(network(observations)[0].numpy(), abs=1e-4)
    assert (earlier(observations)[0] == before).all() and (network.frozen()(observations)[0] != before).all()
