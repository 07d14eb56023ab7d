"""Views as another rules engine would send them."""

import copy

import pytest
from fastapi.testclient import TestClient

from fridgefeast_env import fridge_feast_v0, load_policy, local_foods_v0
from fridgefeast_env.core import registry
from fridgefeast_env.core.completion import read_loose_view
from fridgefeast_env.server import create_app
from tests.games.fridge_feast.positions import FRESH, PASS, SPOILED, after, player
from tests.helpers import playthrough
from tests.server.javascript.damage import eight_recipes_cooked

GO_HOME, SERVE, USE_CARD = 5, 6, 7
VIEW = fridge_feast_v0.new_game(seed=0).view(0)


@pytest.fixture(scope="module")
def act():
    client = TestClient(
        create_app(policy=["strong=strong-v1", "master=master-v1", "greedy", "random"], only_cards=True)
    )
    return lambda view, **keys: client.post("/v1/act", json={"view": view, "deterministic": True, **keys})


def without(entry, *keys):
    return {key: value for key, value in entry.items() if key not in keys}


def keys_assumed(reply):
    return [sentence.partition(":")[0] for sentence in reply.json()["assumed"]]


def local_view(phase, **changes):
    """A view from the middle of a game, with changes to the mover's entry."""
    views = (game.view(game.player) for game in playthrough("local_foods", 0))
    view = next(view for view in views if view["day"] > 1 and view["phase"] == phase)
    view["players"][view["seat"]] |= changes
    return view


def test_our_own_views_need_no_assumption(act, name, module):
    reply = act(module.new_game(seed=0).view(0)).json()
    assert (reply["assumed"], reply["warnings"]) == ([], [])


@pytest.mark.parametrize("late", [61, 1001, 10**30])
def test_a_late_round_is_played_as_the_last(act, late):
    reply = act(VIEW | {"round": late})
    assert keys_assumed(reply) == ["round"] and reply.json()["moves"] == act(VIEW | {"round": 60}).json()["moves"]
    with pytest.raises(ValueError, match="round"):
        fridge_feast_v0.from_view(VIEW | {"round": late})


@pytest.mark.parametrize(("seats", "sizes"), [(4, ()), (2, ("ingredient_deck_size", "recipe_deck_size"))])
def test_an_engine_that_tracks_little_gets_the_true_legal_moves_all_game(seats, sizes):
    kind, discarded = registry.ruleset_type("fridge_feast"), 0
    for game in playthrough("fridge_feast", 3, greed=0.6, num_players=seats):
        if game.is_over:
            break
        whole = game.view(game.player)
        view = without(whole, "top_card", "ingredient_discard", "recipe_discard", "cooked_this_round", *sizes)
        sent = copy.deepcopy(view)
        reading = read_loose_view(kind, view, {})
        read = reading.game.view(reading.seat)
        assert view == sent and read["legal_actions"] == game.legal_actions()
        assert (read["fridge"], read["players"]) == (whole["fridge"], whole["players"])
        if not sizes:
            assert [len(read[key]) for key in ("ingredient_discard", "recipe_discard")] == [
                len(whole[key]) for key in ("ingredient_discard", "recipe_discard")
            ]
        discarded = max(discarded, min(len(whole["ingredient_discard"]), len(whole["recipe_discard"])))
    assert discarded


@pytest.mark.parametrize(
    ("view", "keys"),
    [
        (VIEW | {"top_card": None}, ["top_card"]),
        (VIEW | {"top_card": None, "ingredient_deck_size": 0}, ["ingredient_discard"]),
        (without(VIEW, "recipe_deck_size") | {"public_recipes": []}, ["public_recipes"]),
        (
            without(VIEW, "ingredient_deck_size", "legal_actions") | {"fridge": [row[:3] for row in VIEW["fridge"]]},
            ["fridge"],
        ),
        (
            VIEW | {"players": [without(entry, "goal", "spoiled_used") for entry in VIEW["players"]]},
            ["players[0].spoiled_used", "players[1].spoiled_used", "players[0].goal"],
        ),
    ],
)
def test_the_reply_says_what_was_assumed(act, view, keys):
    assert keys_assumed(act(view)) == keys


@pytest.mark.parametrize("policy", ["strong", "greedy"])
def test_a_cook_step_with_nothing_to_cook_gets_a_pass(act, policy):
    view = VIEW | {"phase": "cook", "legal_actions": [PASS]}
    reply = act(view, policy=policy).json()
    assert reply["moves"] == [{"action": PASS, "text": "pass", "probability": 1}] and reply["action"] == PASS
    with pytest.warns(UserWarning, match="only move is to pass"):
        assert load_policy(policy).act(view) == PASS


def test_a_choice_of_side_that_is_no_choice_gets_the_side_in_hand(act):
    needs = next(card.needs for card in fridge_feast_v0.new_game().rules.cards.recipes if card.name == "BLT")
    view = after(players=[player(fresh=" ".join(needs[1:]), spoiled=needs[0], recipe=None)]).view(0)
    replies = [
        act(without(view, "legal_actions") | {"phase": "choose", "choice": {"recipe": "BLT", "sides": sides}})
        for sides in ([], ["spoiled"], ["fresh"])
    ]
    assert [reply.json().get("action") for reply in replies] == [SPOILED, FRESH, None]


@pytest.mark.parametrize(
    ("view", "cause"),
    [
        (without(VIEW, "round"), "round: this key is missing"),
        (VIEW | {"round": 0}, "round"),
        (VIEW | {"round": 99, "ingredient_discard": ["mayo"] * 30}, "doubled"),
        (VIEW | {"phase": "cook", "public_recipes": ["BLT", "BLT"]}, "doubled"),
        (VIEW | {"top_card": None, "ingredient_deck_size": 119}, "ingredient_deck_size is 119"),
        (VIEW | {"top_card": "moon rock", "round": 99}, "unknown ingredient"),
        (VIEW | {"seat": 3, "round": 99}, "seat"),
        (VIEW | {"phase": "choose", "choice": {"recipe": "BLT"}}, "cannot cook"),
        (without(VIEW, "top_card") | {"discards": []}, "unknown key"),
    ],
)
def test_an_impossible_view_is_still_refused(act, view, cause):
    reply = act(view)
    assert reply.status_code == 422 and cause in reply.json()["detail"]


@pytest.mark.parametrize("policy", ["strong", "master", "greedy", "random"])
def test_the_move_is_one_of_the_views_own_legal_actions(act, policy):
    usual = act(VIEW, policy=policy, seed=0).json()["action"]
    allowed = [action for action in VIEW["legal_actions"] if action != usual][-2:]
    reply = act(VIEW | {"legal_actions": [*allowed, PASS]}, policy=policy, seed=0)
    assert reply.json()["action"] in allowed and [move["action"] for move in reply.json()["moves"]] == allowed
    assert sum(move["probability"] for move in reply.json()["moves"]) == pytest.approx(1)
    assert keys_assumed(reply) == ["legal_actions"]
    refused = act(VIEW | {"legal_actions": [PASS]}, policy=policy)
    assert refused.status_code == 422 and "legal_actions" in refused.json()["detail"]


def test_a_new_round_after_a_seat_has_cooked_eight_recipes_draws_a_remark(act):
    assert act(eight_recipes_cooked()).json()["assumed"] == [
        "players[1].completed: our game would have ended before 8 recipes"
    ]


def test_the_reply_warns_of_options_that_the_policy_did_not_learn(act):
    view = fridge_feast_v0.new_game(seed=0, creative_chef=False, first_player=1).view(1)
    assert act(view).json()["warnings"] == [
        "strong was trained with creative_chef=True, not False, so it may play worse"
    ]
    assert act(view, policy="greedy").json()["warnings"] == []


def test_a_late_day_lengthens_the_game_unless_its_length_is_given(act):
    view = local_view("travel") | {"day": 9}
    longer = act(without(view, "options"))
    assert keys_assumed(longer) == ["options.days"] and "not 14" in longer.json()["warnings"][0]
    assert longer.json()["moves"] == act(view | {"options": {"days": 14}}).json()["moves"]
    assert keys_assumed(act(view)) == ["day"]
    assert keys_assumed(act(without(view, "options") | {"day": 40})) == ["options.days", "day"]
    with pytest.raises(ValueError, match="past the game's last"):
        local_foods_v0.from_view(view)


def test_local_foods_steps_with_no_choice(act):
    meal = local_view("second_meal", pantry={"super_center": {"rice": 5}})
    shop = local_view("shop")
    closest = local_foods_v0.new_game().rules.cards.houses[0]
    for seat, entry in enumerate(shop["players"]):
        entry["house"] = local_foods_v0.new_game().rules.cards.houses[int(seat != shop["seat"])].name
    store = ("market", "grocery", "super_center")[closest.closest]
    views = [
        local_view("second_meal", pantry={}) | {"meal": None},
        meal | {"meal": {"items": 7, "points": 7}},
        meal | {"meal": {"lone_food": "rice"}},
        shop | {"trip": {"store": store, "bike_room": 0}},
    ]
    assert [[move["action"] for move in act(without(view, "legal_actions")).json()["moves"]] for view in views] == [
        [SERVE],
        [SERVE],
        [USE_CARD + 2],
        [GO_HOME],
    ]
    assert keys_assumed(act(without(meal, "legal_actions") | {"trip": {"store": "market"}})) == ["trip"]
    assert act(meal | {"meal": {"lone_food": "bread"}}).status_code == 422


def test_houses_that_are_shared_or_picked_before_the_first_turn(act):
    game = local_foods_v0.new_game(seed=0)
    game.step(game.legal_actions()[0])
    early = game.view(0)
    early["players"][1]["house"] = game.rules.cards.houses[1].name
    assert keys_assumed(act(early)) == ["players[1].house"]
    assert act(early).json()["moves"] == act(game.view(0)).json()["moves"]
    shared = local_view("travel")
    shared["players"][1 - shared["seat"]]["house"] = shared["players"][shared["seat"]]["house"]
    assert keys_assumed(act(shared)) == [f"players[{1 - shared['seat']}].house"]
