"""Files as people save them, real mistakes, and garbage that must not reach compiled code."""

import copy
import json
import tomllib
import unicodedata

import numpy as np
import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from fridgefeast_env import fridge_feast_v0, load_policy, local_foods_v0
from fridgefeast_env.core import registry, replays
from tests.helpers import GAMES, ROOT, UNCLOSED_NESTING, playthrough

TRUCK = (ROOT / "configs/cards/food-truck.toml").read_text(encoding="utf-8")
SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text).encode(),
}


def standard(name):
    return tomllib.loads(registry.ruleset_type(name).standard_file.read_text())


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_card_sets_positions_and_replays_read_the_same_however_they_are_saved(tmp_path, save):
    def saved(name, text):
        (tmp_path / name).write_bytes(save(text))
        return tmp_path / name

    *_, game = playthrough("fridge_feast", 0, cards=saved("cards.toml", TRUCK))
    *_, expected = playthrough("fridge_feast", 0, cards="food-truck")
    assert game.to_dict() == expected.to_dict()
    assert (
        fridge_feast_v0.from_dict(saved("p.json", json.dumps(game.to_dict(), ensure_ascii=False, indent=1))).to_dict()
        == game.to_dict()
    )
    *_, replayed = replays.read(saved("r.json", json.dumps(replays.record(game, []), ensure_ascii=False)))
    assert replayed.to_dict() == game.to_dict()


def shouted(value):
    if isinstance(value, dict):
        return {f" {key.upper()}": shouted(item) if key != "generator" else item for key, item in value.items()}
    if isinstance(value, list):
        return list(map(shouted, value))
    return f"  {value.upper().replace(' ', '  ')} " if isinstance(value, str) else value


def test_names_and_keys_may_have_any_case_and_stray_spaces(name, module):
    for game in playthrough(name, 1):
        assert module.from_dict(shouted(game.to_dict())).to_dict() == game.to_dict()
    loud = module.new_game(seed=1, cards=shouted(standard(name)))
    assert loud.rules.cards.digest == game.rules.cards.digest
    assert (loud.observe(0)["observation"] == module.new_game(seed=1).observe(0)["observation"]).all()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            '["tortilla", "queso"]',
            '["tortila", "queso"]',
            "recipe 'Quesadilla': unknown ingredient 'tortila'; did you mean 'tortilla'",
        ),
        ('tag = "taco"', 'tag = "tacos"', "goal 'Taco Tuesday': unknown tag 'tacos'; did you mean 'taco'"),
        ("copies = 6", "copys = 6", r"ingredients\[0\] \('tortilla'\): unknown key 'copys'; did you mean 'copies'"),
        ('name = "Poppers"', 'name = "QUESADILLA "', "the recipe 'QUESADILLA' is listed twice"),
        ("copies = 6", "copies = -1", r"\('tortilla'\).copies: should be greater than or equal to 1, not -1"),
        ("copies = 6", "copies = 1000000", r"\('tortilla'\).copies: should be less than or equal to 120"),
        ("copies = 6", "copies = true", "should be a number"),
        ("copies = 6", "copies = 100", "over the limit of 120"),
        ("copies = ", "copies = 1 }, # ", "too few cards to deal"),
        ("at_most = 1", "at_most = 1, at_least = 0", "one of at_least and at_most"),
        ('name = "food truck"', "format = 2", "newer than this release"),
        ("]\n", "\n", "cannot be read as cards"),
    ],
)
def test_a_real_mistake_names_the_file_the_entry_and_the_cause(tmp_path, cli, old, new, cause):
    (path := tmp_path / "mine.toml").write_text(TRUCK.replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=rf"mine\.toml: .*{cause}"):
        fridge_feast_v0.env(cards=path)
    code, _, errors = cli("cards", path)
    assert code == 1 and errors.count("\n") == 1 and "mine.toml" in errors


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda cards: cards["houses"][0].update(grocery=1), "may not be tied"),
        (lambda cards: cards["recipes"][0]["needs"].append("TV dinner"), "instant meal"),
        (lambda cards: [food.pop("market", None) for food in cards["foods"][:8]], "too few cards to deal: market"),
        (lambda cards: cards["foods"][0]["market"].update(origin="abroad"), "origin: should be 'local'"),
    ],
)
def test_mistakes_in_local_foods_cards(change, cause):
    cards = standard("local_foods")
    change(cards)
    with pytest.raises(ValueError, match=cause):
        local_foods_v0.new_game(cards=cards)


def test_too_few_cards_for_the_players():
    cards = standard("fridge_feast")
    with pytest.raises(ValueError, match="goals: too few cards to deal"):
        fridge_feast_v0.new_game(cards=cards | {"goals": cards["goals"][7:10]}, num_players=4)
    with pytest.raises(ValueError, match="recipes: too few cards to deal"):
        fridge_feast_v0.new_game(cards=cards | {"recipes": cards["recipes"][:3], "goals": []}, goal_cards=False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#" * (2 << 20), "larger than the limit"),
        ("a = " + "[" * 100_000, "nested"),
        ('{"a":' * 50_000, UNCLOSED_NESTING),
        ('{"a":' * 50_000 + "1" + "}" * 50_000, "nested"),
        ('{"a":' * 30 + "1" + "}" * 30, "nested"),
        ('{"name": "a", "name": "b"}', "appears twice"),
    ],
    ids=range(6),
)
def test_oversized_and_deeply_nested_files(tmp_path, module, text, cause):
    (path := tmp_path / "big").write_text(text)
    for read in (lambda: module.new_game(cards=path), lambda: module.from_dict(path), lambda: replays.read(path)):
        with pytest.raises(ValueError, match=cause):
            read()


def test_the_largest_card_set_plays():
    foods = [f"food {number}" for number in range(32)]
    cards = {
        "ingredients": [{"name": food, "copies": 3 + (n < 24), "condiment": n == 31} for n, food in enumerate(foods)],
        "recipes": [
            {"name": f"dish {n}", "points": 100, "needs": (foods * 2)[n % 32 :][: 1 + n % 8]} for n in range(60)
        ],
        "goals": [{"name": f"goal {n}", "points": 100, "count": "spoiled", "at_least": n} for n in range(32)],
    }
    for game in playthrough("fridge_feast", 0, cards=cards, num_players=4):
        assert game.resample(1).view(1) == game.view(1)
    assert fridge_feast_v0.from_dict(game.to_dict()).scores() == game.scores() and max(game.scores()) > 400


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-3, 8)
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | st.sampled_from(
        ["egg", "bread", "BLT", "Loft", "Frittata", "market", "over", "cook", "shop", "second_meal", "forfeit"]
    ),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "bread", "x"]), inner, max_size=2)
    ),
    max_leaves=3,
)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def mangled(data, document):
    document = copy.deepcopy(document)
    holder, key = data.draw(st.sampled_from(list(places(document))))
    if data.draw(st.integers(0, 4)):
        holder[key] = data.draw(JUNK)
    else:
        del holder[key]
    return document


def refused_or_playable(read):
    """Whatever a reader lets through must be a game that plays on, and that can be written and read again."""
    try:
        game = read()
    except ValueError as error:
        assert "\n" not in str(error)
        return
    for move in range(40):
        if game.is_over:
            break
        game.step(game.legal_actions()[-(move % 3)] if len(game.legal_actions()) > 2 else game.legal_actions()[0])
    assert game.resample(0).view(0) == game.view(0)
    assert GAMES[game.rules.name].module.from_dict(game.to_dict()).to_dict() == game.to_dict()


MOMENTS = {}


def moment(data, name):
    if name not in MOMENTS:
        MOMENTS[name] = [game.clone() for game in playthrough(name, 3)]
    return data.draw(st.sampled_from(MOMENTS[name]))


@pytest.mark.parametrize("game", GAMES)
class TestReadersWithGarbage:
    @given(data=st.data())
    def test_cards(self, game, data):
        refused_or_playable(lambda: GAMES[game].module.new_game(0, cards=mangled(data, standard(game))))

    @given(data=st.data())
    def test_positions(self, game, data):
        refused_or_playable(lambda: GAMES[game].module.from_dict(mangled(data, moment(data, game).to_dict())))

    @given(data=st.data())
    def test_views(self, game, data):
        refused_or_playable(lambda: GAMES[game].module.from_view(mangled(data, moment(data, game).view(0)), 0))

    @given(data=st.data())
    def test_replays(self, game, data):
        refused_or_playable(lambda: [*replays.read(mangled(data, replays.record(moment(data, game), ["a"])))][-1])

    @given(data=st.data())
    def test_observations(self, game, data):
        seen = moment(data, game).observe(0)
        for _ in range(data.draw(st.integers(1, 4))):
            value = data.draw(st.sampled_from([0, 0.5, 1, 2, 60, 120]) | st.floats(width=32))
            seen["observation"][data.draw(st.integers(0, len(seen["observation"]) // 2))] = value
        refused_or_playable(lambda: GAMES[game].module.from_observation(seen, 0))
        seen["action_mask"][:] = 1
        assert 0 <= load_policy("greedy", game).act(seen) < len(seen["action_mask"])


def test_observations_at_their_bounds_are_refused(module):
    layout, chance = module.new_game().rules.layout, np.random.default_rng(0)
    for share in np.linspace(0, 1, 60):
        with pytest.raises(ValueError, match="impossible observation"):
            module.from_observation(np.where(chance.random(layout.size) < share**3, layout.high, layout.low))


@given(data=st.data())
def test_configs_with_garbage(data):
    from fridgefeast_training.run.settings import read_settings

    try:
        settings = read_settings(
            mangled(data, tomllib.loads((ROOT / "configs/shipped/strong-2p.toml").read_text())), {}
        )
    except ValueError as error:
        assert "\n" not in str(error)
    else:
        assert read_settings(tomllib.loads(tomli_w.dumps(settings.model_dump(exclude_none=True))), {}) == settings
