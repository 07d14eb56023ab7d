import zipfile

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from fridgefeast_env import evaluate, fridge_feast_v0, load_policy, local_foods_v0
from fridgefeast_env.arena.matches import Match
from fridgefeast_env.bots.calibration import win_shares
from tests.helpers import GAMES, ROOT, playthrough

STRONG = ROOT / "policies/fridge_feast/strong-v1-2p.onnx"


def stacked(name, count=40, **options):
    seen = [game.observe(game.player) for game in playthrough(name, 0, **options) if not game.is_over][:count]
    return {key: np.stack([one[key] for one in seen]) for key in seen[0]}


@pytest.mark.parametrize("bot", ["random", "greedy", "strong", "master"])
def test_a_bot_plays_legal_moves_singly_and_batched_and_a_seed_repeats_them(name, seats, bot):
    seen, budget = stacked(name, 16, num_players=seats), {"simulations": 10} if bot == "master" else {}
    policy = load_policy(bot, name, num_players=seats, seed=1, **budget)
    actions = policy.act(seen)
    assert seen["action_mask"][np.arange(16), actions].all()
    policy.reset(1)
    assert (policy.act(seen) == actions).all()
    one = policy.act({key: rows[0].tolist() for key, rows in seen.items()})
    assert type(one) is int and seen["action_mask"][0, one]


def test_random_is_even():
    seen = fridge_feast_v0.batch(17_000, seed=0).reset()._asdict()
    counts = np.bincount(load_policy("random", seed=0).act(seen))
    assert len(counts) == 17 and 880 < counts.min() <= counts.max() < 1120


def test_a_network_samples_from_its_logits_or_takes_the_best():
    policy, seen = load_policy("easy", seed=0), fridge_feast_v0.new_game(seed=0).observe(0)
    logits = policy.logits(seen)
    assert np.isfinite(logits).all() and (logits[17:] == -1e9).all() and abs(policy.value(seen)) < 2
    shares = np.bincount(policy.act({key: np.tile(row, (5000, 1)) for key, row in seen.items()}), minlength=23) / 5000
    assert shares == pytest.approx(np.exp(logits) / np.exp(logits).sum(), abs=0.03)
    assert load_policy("easy", deterministic=True).act(seen) == logits.argmax()


def test_names():
    assert load_policy(" Strong ").name == load_policy("strong-v3").name == "strong-v3"
    assert load_policy("strong", "local_foods").name == "strong-v2"
    assert load_policy("strong", cards="food-truck").name == "strong-v3"
    assert load_policy("master").network.model == load_policy("strong").model
    assert load_policy("master-v1").network.model == STRONG.read_bytes()
    assert load_policy("master").network.name == "master-v3" and load_policy(f"master:{STRONG}").simulations
    assert load_policy(STRONG, simulations=12).simulations == 12
    with pytest.raises(ValueError, match="did you mean 'medium'"):
        load_policy("meduim")
    with pytest.raises(ValueError, match="cannot be read"):
        load_policy("absent.onnx")
    for simulations in (0, 10**9, 1.5):
        with pytest.raises(ValueError, match="simulations"):
            load_policy("master", simulations=simulations)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"game": "local_foods"}, "game fridge_feast_v0, not local_foods_v0"),
        ({"num_players": 3}, "for 2 players"),
        ({"cards": "food-truck"}, "layout"),
    ],
)
def test_a_policy_for_something_else_is_refused_by_name(keywords, cause):
    with pytest.raises(ValueError, match=cause):
        load_policy(STRONG, **keywords)


def test_other_cards_or_options_with_the_same_layout_load_with_a_warning():
    cards = fridge_feast_v0.new_game().rules.cards.model_dump()
    cards["recipes"][0]["points"] += 1
    with pytest.warns(UserWarning, match=r"other cards.*in another order.*strong plays any card set"):
        load_policy("strong-v1", cards=cards)
    with pytest.warns(UserWarning, match="creative_chef=True, not False"):
        load_policy("strong-v1", creative_chef=False)


def test_a_network_that_cannot_play_the_cards_names_a_bot_that_can():
    with pytest.raises(ValueError, match="strong plays any card set"):
        load_policy("strong-v1", "local_foods", cards="harbour-town")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("cards", ["food-truck", "random:1", "random:2"])
def test_the_ladder_holds_on_cards_that_it_has_never_seen(cards):
    easy, medium, strong = (evaluate(bot, games=600, seed=11, cards=cards) for bot in ("easy", "medium", "strong"))
    assert easy.win_share < medium.win_share < strong.win_share and strong.interval[0] > 0.6


def test_damaged_and_foreign_files(tmp_path, monkeypatch):
    def saved(change, **keywords):
        model = onnx.load(STRONG)
        change(model)
        onnx.save(model, tmp_path / "changed.onnx", **keywords)
        return tmp_path / "changed.onnx"

    def poison(model):
        weights = next(tensor for tensor in model.graph.initializer if tensor.name == "module.logits.bias")
        weights.CopyFrom(numpy_helper.from_array(np.full(23, np.nan, np.float32), weights.name))

    for data in (b"", b"not a network", STRONG.read_bytes()[:5000]):
        (tmp_path / "cut.onnx").write_bytes(data)
        with pytest.raises(ValueError, match=r"cut\.onnx: not a whole"):
            load_policy(tmp_path / "cut.onnx")
    with pytest.raises(ValueError, match="not a Fridge Feast policy"):
        load_policy(saved(lambda model: model.ClearField("metadata_props")))
    with pytest.raises(ValueError, match="newer than this release"):
        load_policy(saved(lambda model: setattr(model.metadata_props[0], "value", "99")))
    with pytest.raises(ValueError, match="NaN"):
        load_policy(saved(poison)).act(fridge_feast_v0.new_game().observe(0))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match="self-contained"):
        load_policy(saved(lambda model: None, save_as_external_data=True, location="weights.bin"))


@pytest.mark.parametrize("bot", ["random", "greedy", "strong", "master"])
def test_a_misshapen_observation_is_refused(name, bot):
    policy, seen = load_policy(bot, name), GAMES[name].module.new_game().observe(0)
    other = GAMES[name].module.new_game(num_players=3).observe(0)
    for bad in (seen["observation"], {}, other, seen | {"action_mask": [[1], [1, 1]]}, seen | {"observation": "text"}):
        with pytest.raises(ValueError, match=r"observation|mask"):
            policy.act(bad)


def test_search_refuses_a_mask_or_an_observation_that_cannot_be(name, module):
    policy, game = load_policy("master", name), module.new_game(seed=0)
    seen = game.observe(0)
    with pytest.raises(ValueError, match="mask allows a move"):
        policy.act(game.observe(1) | {"action_mask": seen["action_mask"]})
    with pytest.raises(ValueError, match="impossible observation"):
        policy.act(seen | {"observation": np.zeros_like(seen["observation"])})


def test_evaluate_plays_the_same_deals_from_every_seat(name, seats):
    result = evaluate("greedy", "greedy", games=100, seed=0, game=name, num_players=seats)
    assert (
        result.win_share == pytest.approx(1 / seats)
        and result.interval[0] > 1 / seats - 0.05
        and result.games in (100, 102)
    )
    noisy = [evaluate(load_policy("random", name, num_players=seats), "random", 300, seed) for seed in (1, 1, 2)]
    assert noisy[0] == noisy[1] != noisy[2] and noisy[0].interval[0] < noisy[0].win_share < noisy[0].interval[1]


def test_evaluation_deals_from_odd_keys():
    """The tests of training check that it deals from even ones."""
    assert (Match(0, 0, 100, ((0, 1),)).keys() % 2 == 1).all()


def test_a_saved_model_is_told_how_to_become_a_policy(tmp_path):
    with zipfile.ZipFile(tmp_path / "model.zip", "w") as archive:
        archive.writestr("data", "{}")
    with pytest.raises(ValueError, match=r"model\.zip: a saved model.*`fridgefeast export`"):
        evaluate("greedy", tmp_path / "model.zip")


@pytest.mark.parametrize(("count", "floor"), [(2, 0.91), (3, 0.6), (4, 0.46)])
@pytest.mark.slow
def test_the_shipped_ladder_keeps_its_strength(count, floor):
    easy, medium, strong = (
        evaluate(bot, games=4000, seed=11, num_players=count) for bot in ("easy", "medium", "strong")
    )
    assert (
        easy.interval[1] < medium.interval[0] and medium.interval[1] < strong.interval[0] and strong.win_share > floor
    )
    assert evaluate("strong", "random", 600, seed=11, num_players=count).win_share > 0.96


def test_local_foods_bots_keep_their_strength(seats):
    assert evaluate("strong", games=400, seed=11, game="local_foods", num_players=seats).win_share > 0.87
    assert evaluate("greedy", "random", 200, seed=11, game="local_foods", num_players=seats).win_share > 0.95


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("rotates", [False, True])
@pytest.mark.parametrize("version", [1, 2])
def test_local_foods_ladder_holds_with_and_without_rotation(seats, rotates, version):
    options = {"game": "local_foods", "num_players": seats, "rotate_first_player": rotates, "games": 240, "seed": 11}
    easy, medium, strong = (evaluate(f"{level}-v{version}", **options) for level in ("easy", "medium", "strong"))
    assert easy.win_share < medium.win_share < strong.win_share and strong.win_share > 0.85
    if version == 1:
        assert easy.win_share > 0.05
    else:  # It is as weak as a casual player, who hardly ever beats greedy.
        assert evaluate("easy-v2", "random", **options).win_share > 0.7


def share_from_a_house(house, seat, opponent, games, first_seed):
    """The win share of Local Foods' `strong` when that house is kept for it, and it may take no other."""
    table = local_foods_v0.simulator([local_foods_v0.new_game(first_seed + number) for number in range(games)])
    strong, other = (load_policy(bot, "local_foods", seed=0) for bot in ("strong", opponent))
    while not table.is_over.all():
        seen, movers = table.observe(), table.player
        masks = seen["action_mask"]
        is_picking = masks[:, house] == 1
        masks[is_picking & (movers == seat)] = np.arange(masks.shape[1]) == house
        masks[is_picking & (movers != seat), house] = 0
        table.step(np.where(movers == seat, strong.act(seen), other.act(seen)))
    return win_shares(table)[:, seat].mean()


@pytest.mark.slow
@pytest.mark.parametrize("seat", [0, 1])
def test_local_foods_strong_wins_from_every_house(seat):
    houses = local_foods_v0.new_game(0).legal_actions()
    assert len(houses) == 6
    assert min(share_from_a_house(house, seat, "greedy", 30, first_seed=0) for house in houses) > 0.85


def test_search_judges_worlds_that_look_alike_once_and_moves_the_same(monkeypatch):
    def moves_and_rows():
        master, rows = load_policy("master", "local_foods", seed=0), []
        judge = master.network.logits_and_value
        master.network.logits_and_value = lambda seen: rows.append(len(seen["action_mask"])) or judge(seen)
        return master.act(stacked("local_foods", 12)).tolist(), sum(rows)

    moves, rows = moves_and_rows()
    monkeypatch.setattr("fridgefeast_env.bots.search._distinct", lambda seen: (seen, slice(None)))
    same_moves, all_rows = moves_and_rows()
    assert moves == same_moves and rows < all_rows / 2


@pytest.mark.slow
def test_local_foods_search_beats_its_own_network():
    assert evaluate("master", "strong", 16, seed=11, game="local_foods").margin > 0


@pytest.mark.slow
def test_search_beats_its_own_network():
    assert evaluate(load_policy("master", simulations=100), "strong", 300, seed=11).interval[0] > 0.5


def test_each_shipped_policy_is_small_and_has_a_card_and_a_config():
    files = list(ROOT.glob("policies/*/*.onnx"))
    assert len(files) == 29
    for path in files:
        config = path.with_suffix(".md").read_text().split("`configs/")[1].split("`")[0]
        assert path.stat().st_size < 5e6 and (ROOT / "configs" / config).is_file()
