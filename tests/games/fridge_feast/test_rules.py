"""A scenario for each sentence of the rulebook, and for each ruling."""

from collections import Counter

import pytest

from fridgefeast_env import fridge_feast_v0, load_policy
from tests.games.fridge_feast.positions import (
    CARDS,
    EXCHANGE,
    FIRST,
    FRESH,
    PASS,
    PRIVATE,
    SECOND,
    SPOILED,
    after,
    player,
    position,
    rows,
    seat,
)

FOUR = ["Cheese Toast", "Rice Pudding", "Hot Wings", "Salsa"]  # 14 points
SALAD = {"fresh": "lettuce tomato", "recipe": "Side Salad"}
EMPTY = ". . . . / . . . . / . . . . / . . . ."


class TestSetup:
    def test_components(self):
        assert sum(card["copies"] for card in CARDS["ingredients"]) == 42
        assert (len(CARDS["recipes"]), len(CARDS["goals"])) == (22, 12)

    def test_the_deal(self, seats):
        dealt = fridge_feast_v0.new_game(seed=1, num_players=seats).to_dict()
        assert [[card["spoiled"] for card in row] for row in dealt["fridge"]] == [[False] * 4] * 4
        assert (len(dealt["ingredient_deck"]), len(dealt["recipe_deck"])) == (26, 20 - seats)
        assert len({*dealt["public_recipes"], *(p["private_recipe"] for p in dealt["players"])} - {None}) == 2 + seats
        assert len({p["goal"] for p in dealt["players"]} - {None}) == seats

    def test_the_decks_are_shuffled_evenly(self):
        deals = [fridge_feast_v0.new_game(seed=seed).to_dict() for seed in range(2200)]
        recipes, goals = Counter(d["recipe_deck"][-1] for d in deals), Counter(d["players"][1]["goal"] for d in deals)
        assert len(recipes) == 22 and 60 < min(recipes.values()) <= max(recipes.values()) < 140
        assert len(goals) == 12 and min(goals.values()) > 130
        assert 110 < sum(d["fridge"][0][0]["name"] == "tomato" for d in deals) < 205

    @pytest.mark.parametrize("count", [1, 5])
    def test_two_to_four_play(self, count):
        with pytest.raises(ValueError, match="num_players"):
            fridge_feast_v0.new_game(num_players=count)

    def test_goal_cards_can_be_left_out(self):
        assert seat(fridge_feast_v0.new_game(goal_cards=False))["goal"] is None

    def test_the_first_player_is_an_option_and_turns_go_clockwise(self):
        game, order = fridge_feast_v0.new_game(num_players=3, first_player=2), []
        for _ in range(4):
            order.append((game.player, game.to_dict()["round"]))
            game.step(EXCHANGE)
        assert order == [(2, 1), (0, 1), (1, 1), (2, 2)]
        assert {fridge_feast_v0.new_game(seed, num_players=3, first_player="random").player for seed in range(30)} == {
            0,
            1,
            2,
        }


class TestTaking:
    def test_any_card_may_be_taken_and_no_gap(self):
        assert after(fridge="egg . . egg / . . . . / . . . . / . mayo rice* .").legal_actions() == [
            0,
            3,
            13,
            14,
            EXCHANGE,
        ]

    @pytest.mark.parametrize(("cell", "fresh", "spoiled"), [(0, ["egg"], []), (1, [], ["rice"])])
    def test_a_card_keeps_its_side(self, cell, fresh, spoiled):
        hand = seat(after(cell, fridge="egg rice* milk milk" + EMPTY[7:]))
        assert (hand["fresh"], hand["spoiled"]) == (fresh, spoiled)

    def test_leaving_two_cards_spoils_and_refills_nothing(self):
        assert rows(after(0, 1))[:2] == [". . rice milk", "onion pepper rice milk"]

    def test_the_lone_card_and_its_column_spoil_and_the_row_refills_fresh_from_the_left(self):
        fridge = ". egg . rice / . onion . milk / . . bacon bacon / mayo pepper . ."
        game = after(3, fridge=fridge, deck="bread cheese tomato")
        assert rows(game) == ["bread egg* cheese tomato", ". onion* . milk", ". . bacon bacon", "mayo pepper* . ."]

    def test_a_lone_spoiled_card_rots_but_no_other_does(self):
        fridge = ". egg* . rice / . onion* . milk / . bacon bacon . / mayo . rice ."
        game = after(3, fridge=fridge, deck="bread cheese tomato lettuce")
        assert rows(game)[:3] == ["bread cheese tomato lettuce", ". onion* . milk", ". bacon* bacon ."]
        assert game.to_dict()["ingredient_discard"] == ["egg"]

    def test_an_empty_deck_is_replaced_by_the_discards_only_when_a_card_is_needed(self):
        fridge = ". egg . rice / . . onion milk / . . bacon bacon / mayo . rice ."
        assert after(3, fridge=fridge, deck="bread bread bread", rest="discard").to_dict()["ingredient_deck"] == []
        now = after(3, fridge=fridge, deck="bread bread", rest="discard").to_dict()
        assert now["fridge"][0][3] and not now["ingredient_discard"] and len(now["ingredient_deck"]) == 42 - 8 - 3

    def test_a_card_that_has_just_rotted_can_come_straight_back_and_other_gaps_stay(self):
        game = after(3, fridge=". egg* . rice" + EMPTY[7:], rest="hand")
        assert rows(game) == ["egg . . .", ". . . .", ". . . .", ". . . ."]

    def test_a_lone_condiment_stays_fresh_and_spoils_its_column(self):
        game = after(
            3, fridge=". mayo . rice / . onion . milk / . mayo bacon . / egg . rice .", deck="bread bread bread"
        )
        assert rows(game)[:3] == ["bread mayo bread bread", ". onion* . milk", ". mayo bacon ."]

    def test_taking_a_rows_last_card_spoils_nothing(self):
        game = after(1, fridge=". egg . . / . onion . milk" + EMPTY[17:], rest="hand")
        assert rows(game)[:2] == [". . . .", ". onion . milk"]

    def test_short_rows_are_filled_after_the_turn_top_first_as_far_as_cards_last(self):
        fridge = "egg . . . / . onion . milk / . . . . / . . . ."
        game = after(EXCHANGE, fridge=fridge, deck="bread rice rice cheese", rest="hand")
        assert rows(game) == ["egg bread rice rice", ". onion . milk", "cheese . . .", ". . . ."]


class TestExchanging:
    def test_it_discards_and_draws_and_is_the_whole_action(self):
        game = after(EXCHANGE, players=[player(recipe="Salsa")], recipes=["Quiche"])
        assert (seat(game)["private_recipe"], game.to_dict()["recipe_discard"], game.player) == ("Quiche", ["Salsa"], 1)

    def test_the_same_card_can_be_drawn_back(self):
        others = [card["name"] for card in CARDS["recipes"] if card["name"] not in ("Salsa", "BLT", "Risotto")]
        game = after(EXCHANGE, players=[player(recipe="Salsa"), player(public=others)])
        assert seat(game)["private_recipe"] == "Salsa"

    def test_it_is_legal_with_no_recipe_in_hand(self):
        assert seat(after(EXCHANGE, recipes=["Quiche"]))["private_recipe"] == "Quiche"

    def test_a_recipe_may_be_cooked_after_it(self):
        assert after(EXCHANGE, players=[player("lettuce tomato")], recipes=["Side Salad"]).legal_actions() == [
            PRIVATE,
            PASS,
        ]


class TestCooking:
    def test_the_phase_comes_only_when_something_can_be_cooked(self):
        assert after(0, players=[player("lettuce", recipe="Side Salad")]).player == 1

    def test_it_is_optional(self):
        game = after(0, PASS, players=[player(**SALAD)])
        assert (game.player, seat(game)["fresh"], game.scores()) == (1, ["tomato", "lettuce", "onion"], [0, 0])

    def test_another_players_private_recipe_is_out_of_reach(self):
        assert after(0, players=[player("lettuce tomato"), player(recipe="Side Salad")]).player == 1

    def test_where_each_card_goes(self):
        game = after(
            0, PRIVATE, players=[player("lettuce egg mayo", "tomato bread", "Side Salad")], public=["Quiche", "Risotto"]
        )
        hand = seat(game)
        assert hand["completed"] == [{"name": "Side Salad", "private": True}]
        assert (hand["spoiled_used"], hand["spoiled"], hand["fresh"]) == (["tomato"], ["onion", "egg"], ["mayo"])
        assert game.to_dict()["ingredient_discard"] == ["lettuce", "bread"]
        assert game.scores() == [2, 0]

    def test_a_used_condiment_is_discarded_and_costs_nothing(self):
        game = after(0, PRIVATE, players=[player("bacon bread", "mayo", "Bacon Burger")])
        assert game.scores() == [5, 0] and "mayo" in game.to_dict()["ingredient_discard"]

    def test_at_most_one_recipe_a_turn(self):
        game = after(
            0,
            SECOND,
            players=[player("lettuce tomato bread cheese", recipe="Side Salad")],
            public=["BLT", "Cheese Toast"],
        )
        assert (game.player, seat(game)["completed"]) == (1, [{"name": "Cheese Toast", "private": False}])

    def test_the_recipe_is_replaced_at_once(self):
        assert seat(after(0, PRIVATE, players=[player(**SALAD)], recipes=["Quiche"]))["private_recipe"] == "Quiche"
        game = after(0, FIRST, players=[player("lettuce tomato")], public=["Side Salad", "BLT"], recipes=["Quiche"])
        assert game.to_dict()["public_recipes"] == ["Quiche", "BLT"]

    def test_with_no_recipe_left_a_public_place_stays_empty_for_good(self):
        others = [card["name"] for card in CARDS["recipes"] if card["name"] not in ("Side Salad", "BLT", "Quiche")]
        players = [player("lettuce tomato"), player(recipe="Quiche", public=others)]
        game = after(0, FIRST, EXCHANGE, players=players, public=["Side Salad", "BLT"])
        assert game.to_dict()["public_recipes"] == [None, "BLT"]

    def test_a_doubled_ingredient_needs_two_cards(self):
        assert after(0, players=[player("egg mushroom", recipe="Omelette")]).player == 1


class TestChoosing:
    @pytest.mark.parametrize(("side", "score", "left"), [(FRESH, 3, ["onion"]), (SPOILED, 2, ["tomato", "onion"])])
    def test_the_player_picks_the_side(self, side, score, left):
        game = after(0, PRIVATE, players=[player("lettuce tomato", "tomato", "Side Salad")])
        assert game.legal_actions() == [FRESH, SPOILED] and game.describe(FRESH) == "use the fresh tomato"
        game.step(side)
        assert (game.scores()[0], seat(game)["spoiled"]) == (score, left)

    def test_nothing_is_asked_when_both_cards_are_needed(self):
        assert after(0, PRIVATE, players=[player("egg mushroom", "egg", "Omelette")]).scores() == [5, 0]

    def test_it_asks_again_only_while_both_sides_are_left(self):
        hand = player("egg egg mushroom", "egg", "Omelette")
        assert after(0, PRIVATE, FRESH, players=[hand]).legal_actions() == [FRESH, SPOILED]
        assert after(0, PRIVATE, SPOILED, players=[hand]).player == 1

    def test_it_asks_in_the_order_of_the_needs(self):
        game = after(0, PRIVATE, players=[player("lettuce tomato", "lettuce tomato", "Side Salad")])
        assert game.describe(SPOILED) == "use the spoiled lettuce"
        game.step(SPOILED)
        assert game.describe(SPOILED) == "use the spoiled tomato"


class TestTheEnd:
    def test_a_fifth_recipe_ends_the_game_when_the_round_is_over(self):
        game = after(0, PRIVATE, players=[player(**SALAD, public=FOUR)])
        assert not game.is_over
        game.step(EXCHANGE)
        assert (game.end_reason, game.legal_actions()) == ("recipes", [])

    def test_a_round_ends_with_the_seat_before_the_first_player(self):
        assert after(0, PRIVATE, players=[player(**SALAD, public=FOUR)], first_player=1).is_over

    def test_a_bare_fridge_ends_it_unless_someone_cooked(self):
        bare = {"fridge": EMPTY, "rest": "hand", "public": [None, None], "recipes": ["Quiche"], "first_player": 1}
        assert after(EXCHANGE, **bare).end_reason == "bare_fridge"
        assert not after(EXCHANGE, **bare, cooked_this_round=True).is_over

    def test_the_round_limit_is_sixty_or_an_option(self):
        assert not after(EXCHANGE, EXCHANGE, round=59).is_over
        assert after(EXCHANGE, EXCHANGE, round=60).end_reason == "round_limit"
        assert after(EXCHANGE, EXCHANGE, options={"max_rounds": 1}).end_reason == "round_limit"

    def test_the_endings_have_an_order(self):
        assert after(EXCHANGE, EXCHANGE, round=60, players=[player(public=[*FOUR, "Quiche"])]).end_reason == "recipes"
        bare = {"fridge": EMPTY, "rest": "hand", "public": [None, None], "recipes": ["Quiche"], "first_player": 1}
        assert after(EXCHANGE, **bare, round=60).end_reason == "bare_fridge"


def final(*players, **options):
    return after(EXCHANGE, EXCHANGE, round=60, players=players, options=options)


class TestScoring:
    def test_recipes_score_spoiled_cards_cost_and_a_hand_counts_for_nothing(self):
        assert final(player("egg", "bread", public=FOUR, used="tomato"), player(used="tomato")).scores() == [13, -1]

    def test_the_creative_chef_is_the_single_player_with_the_most_spoiled_cards(self):
        assert final(player(used="egg egg"), player(used="egg")).scores() == [3, -1]
        assert final(player(), player()).scores() == [0, 0]
        assert final(player(used="egg egg"), player(used="egg"), creative_chef=False).scores() == [-2, -1]

    def test_bonuses_wait_for_the_end_and_stand_side_by_side(self):
        players = [player(goal="Early Bird", public=FOUR, used="egg"), player()]
        assert after(players=players).scores() == [13, 0]
        assert final(*players).scores() == [13 + 5 + 4, 0]
        assert final(*players, goal_cards=False).scores() == [13 + 5, 0]

    @pytest.mark.parametrize(
        ("goal", "points", "met", "missed"),
        [
            ("Early Bird", 4, {"public": ["Quiche"], "private": ["Omelette"]}, {"public": ["Quiche", "Salsa"]}),
            ("Lunch Rush", 4, {"public": ["Salsa", "Side Salad"]}, {"public": ["Salsa"]}),
            ("Dinner Party", 4, {"public": ["Stir Fry", "Hot Wings"]}, {"public": ["Stir Fry"]}),
            (
                "Green Thumb",
                4,
                {"public": ["Salsa", "Omelette", "Side Salad"]},
                {"public": ["Salsa", "Omelette", "Quiche"]},
            ),
            ("Carnivore", 5, {"public": ["Quiche", "Stir Fry", "Hot Wings"]}, {"public": ["Quiche", "Stir Fry"]}),
            ("Saucier", 4, {"public": ["Salsa", "Hot Wings"]}, {"public": ["Salsa", "Quiche"]}),
            ("Showstopper", 4, {"public": ["Quiche", "Stir Fry"]}, {"public": ["Quiche", "Salsa"]}),
            ("Family Secret", 4, {"private": FOUR[:3]}, {"private": FOUR[:2], "public": FOUR[2:]}),
            ("Crowd Pleaser", 5, {"public": FOUR[:3]}, {"private": FOUR[:2], "public": FOUR[2:]}),
            ("Health Inspector", 5, {"used": "egg egg"}, {"used": "egg egg egg"}),
            ("Iron Stomach", 5, {"used": "egg egg egg bread bread"}, {"used": "egg egg egg bread"}),
            ("Full Table", 4, {"public": [*FOUR, "Quiche"]}, {"public": FOUR}),
        ],
    )
    def test_each_goal(self, goal, points, met, missed):
        for pile, gain in ((met, points), (missed, 0)):
            assert final(player(goal=goal, **pile)).scores()[0] - final(player(**pile)).scores()[0] == gain

    def test_tied_players_share_the_win(self):
        assert final(player(public=["Salsa"]), player(public=["French Toast"])).ranks() == [0, 0]


class TestWhoSeesWhat:
    def test_a_view_has_the_public_cards_and_the_seats_own_secrets(self):
        players = [player("egg", recipe="Salsa", goal="Saucier"), player("bread", recipe="Quiche", goal="Carnivore")]
        view = after(players=players, deck="mayo").view(0)
        assert (view["top_card"], view["ingredient_deck_size"], view["recipe_deck_size"]) == ("mayo", 24, 18)
        assert (view["players"][0]["goal"], view["players"][1]["fresh"]) == ("Saucier", ["bread"])
        assert not any(secret in str(view) for secret in ("Quiche", "Carnivore", "generator", "'recipe_deck'"))

    def test_goals_are_revealed_at_the_end(self):
        assert final(player(), player(goal="Carnivore")).view(0)["players"][1]["goal"] == "Carnivore"

    def test_others_see_no_pass(self):
        declined = after(0, PASS, players=[player(**SALAD)])
        unable = after(0, players=[player("lettuce tomato", recipe="Quiche")])
        assert (declined.view(1), declined.events(1)) == (unable.view(1), unable.events(1))
        assert declined.events(0)[-1]["type"] == "pass"

    def test_others_see_no_phase_or_half_made_choice(self):
        game = after(players=[player("lettuce tomato", "lettuce tomato", "Side Salad")], phase="cook")
        idle = fridge_feast_v0.from_dict(game.to_dict() | {"phase": "act"})
        for action in (PRIVATE, SPOILED, None):
            assert (game.view(1), game.events(1)) == (idle.view(1), [])
            assert (game.observe(1)["observation"] == idle.observe(1)["observation"]).all()
            if action:
                game.step(action)

    def test_what_the_log_says_of_a_take(self):
        game = after(
            3, fridge=". egg* . rice / . onion . milk / . . bacon bacon / mayo . rice .", deck="bread bread bread egg"
        )
        assert [event["text"] for event in game.events(1)] == [
            "Player 0 takes rice.",
            "The spoiled egg rots.",
            "Spoiled in the fridge: onion.",
            "Row 1 is refilled with bread, bread, bread, egg.",
        ]


class TestGreedy:
    def move(self, game):
        return load_policy("greedy").act(game.observe(game.player))

    def test_it_takes_the_card_that_is_worth_most_and_the_lowest_on_a_tie(self):
        assert self.move(after(public=["Jambalaya", "Rice Pudding"])) == 2

    def test_it_exchanges_when_no_card_helps(self):
        assert self.move(after(public=["Side Salad", "Cheese Toast"])) == EXCHANGE

    def test_it_cooks_the_most_points_and_chooses_fresh(self):
        game = after(0, players=[player("lettuce tomato bacon bread", "bread", "BLT")], public=["Side Salad", "Quiche"])
        assert self.move(game) == PRIVATE
        game.step(PRIVATE)
        assert self.move(game) == FRESH


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda p: p["ingredient_deck"].remove("egg"), "'egg' is missing"),
        (lambda p: p["ingredient_discard"].append("egg"), "'egg' is doubled"),
        (lambda p: p["recipe_deck"].remove("Salsa"), "'Salsa' is missing"),
        (lambda p: p["recipe_discard"].append("BLT"), "'BLT' is doubled"),
        (lambda p: [seat.update(goal="Saucier") for seat in p["players"]], "'Saucier' is doubled"),
        (lambda p: p["players"][1]["fresh"].append("tomatoe"), r"players\[1\].fresh: .* did you mean 'tomato'"),
        (lambda p: p.update(phase="cook"), "can cook no recipe"),
        (lambda p: p.update(phase="choose"), "'choice' go together"),
        (lambda p: p.update(player=2), "player must be"),
        (lambda p: p.update(round=61), "past max_rounds"),
        (lambda p: p["fridge"].pop(), "fridge: the list should have at least 4"),
    ],
)
def test_a_position_that_cannot_be_is_refused(change, cause):
    written = position()
    change(written)
    with pytest.raises(ValueError, match=cause):
        fridge_feast_v0.from_dict(written)
