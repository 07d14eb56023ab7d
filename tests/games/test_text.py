"""A game as text: the rules, what a seat knows, and where its points came from."""

import copy
import random

import pytest

from fridgefeast_env import fridge_feast_v0, load_policy, local_foods_v0
from tests.helpers import GAMES

OPTIONS = {
    "fridge_feast": {"num_players": 3, "first_player": "random"},
    "local_foods": {"num_players": 3, "first_player": "random", "rotate_first_player": True, "days": 4},
}


def positions(name, seed, **options):
    """Each position of a game, in which half the moves are random."""
    game, chance = GAMES[name].module.new_game(seed=seed, **options), random.Random(seed)
    greedy = load_policy("greedy", name, **options)
    while not game.is_over:
        game.events(0)  # or else each copy works them out from the start
        yield game.clone()
        game.step(chance.choice([greedy.act(game.observe(game.player)), chance.choice(game.legal_actions())]))
    yield game


def leaves(value):
    """Each plain value in some JSON, as its container and its key."""
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        if key not in ("options", "generator", "game", "format"):
            yield from leaves(part) if isinstance(part, dict | list) else [(value, key)]


def neighbours(position, chance):
    """Positions with one small change: to each flag and number, and with a card swapped or moved."""
    for index in range(len(list(leaves(position)))):
        changed = copy.deepcopy(position)
        found = list(leaves(changed))
        holder, key = found[index]
        other, other_key = chance.choice([(each, at) for each, at in found if isinstance(each[at], str)])
        if isinstance(holder[key], bool):
            holder[key] = not holder[key]
        elif isinstance(holder[key], int):
            holder[key] += -1 if holder[key] else 1
        elif isinstance(holder, list) and isinstance(other, list) and chance.random() < 0.5:
            other.append(holder.pop(key))
        else:
            holder[key], other[other_key] = other[other_key], holder[key]
        yield changed


def test_positions_with_different_observations_have_different_texts(name):
    module, chance, observations = GAMES[name].module, random.Random(0), {}
    games = list(positions(name, 3, **OPTIONS[name]))
    by_phase = {(game.view(game.player)["phase"], str(game.to_dict().get("meal"))[-45:-35]): game for game in games}
    forfeited = games[len(games) // 2].clone()
    forfeited.forfeit()
    for game in [*by_phase.values(), forfeited]:
        for position in [game.to_dict(), *neighbours(game.to_dict(), chance)]:
            try:
                neighbour = module.from_dict(position)
            except ValueError:
                continue
            for seat in {game.player, 0}:
                seen = neighbour.observe(seat)["observation"].tobytes()
                assert observations.setdefault(neighbour.text(seat), seen) == seen, neighbour.text(seat)
    assert len(observations) > 200


def test_what_resample_redraws_is_not_in_the_text(name):
    for number, game in enumerate(positions(name, 1, **OPTIONS[name])):
        seat = number % game.num_players
        world = game.resample(seat, seed=number)
        assert world.text(seat) == game.text(seat) and world.to_dict() != game.to_dict()


def test_the_latest_turns_tell_no_secret():
    """The same moves, in two games that differ only in the other seat's secrets."""
    game = fridge_feast_v0.new_game(seed=2)
    world = game.resample(0, seed=1)
    assert game.to_dict()["players"][1] != world.to_dict()["players"][1]
    for each in (game, world):
        each.step(0)
        each.step(15)
    assert game.text(0) == world.text(0) and "Player 1 takes" in game.text(0)


def test_the_text_has_tags_condiments_the_limit_and_only_the_movers_moves():
    game = fridge_feast_v0.new_game(seed=0, max_rounds=17)
    text, recipe = game.text(0), game.view(0)["public_recipes"][0]
    (tags,) = [card.tags for card in game.rules.cards.recipes if card.name == recipe]
    assert f"{recipe} ({', '.join(tags)})" in text and "mayo, hot sauce, soy sauce" in text and "17 rounds" in text
    assert all(f"{action} {game.describe(action)}" in text for action in game.legal_actions())
    assert "legal moves" not in game.text(1)


def test_the_rules_follow_the_options_and_list_every_card(name):
    cards = GAMES[name].module.random_cards(4)
    text = GAMES[name].module.rules_text(cards=cards, num_players=4)
    assert "4 players" in text
    assert all(f"- {card['name']}" in text for each in cards.values() if isinstance(each, list) for card in each)


def test_rules_that_are_not_in_play_are_left_out():
    plain = fridge_feast_v0.rules_text(goal_cards=False, creative_chef=False, max_rounds=9).lower()
    assert "goal" not in plain and "chef" not in plain and "after round 9" in plain
    assert "Creative Chef" in fridge_feast_v0.rules_text() and "Early Bird" in fridge_feast_v0.rules_text()
    assert "next player goes first" in local_foods_v0.rules_text(rotate_first_player=True)
    assert "next player goes first" not in local_foods_v0.rules_text()


def test_score_parts_sum_to_the_scores_and_each_comes_into_play(name):
    used = set()
    for seed in range(4):
        for game in positions(name, seed, num_players=3):
            assert [sum(parts.values()) for parts in game.score_parts()] == game.scores()
        used |= {part for parts in game.score_parts() for part, points in parts.items() if points}
    expected = {"fridge_feast": "recipes spoiled creative_chef goal", "local_foods": "meals fast_food hunger"}
    assert used == set(expected[name].split())


def test_fridge_feasts_parts_are_those_of_the_score_piles():
    *_, before, game = positions("fridge_feast", 0, creative_chef=False)
    points = {recipe.name: recipe.points for recipe in game.rules.cards.recipes}
    for parts, player in zip(game.score_parts(), game.to_dict()["players"], strict=True):
        assert parts["recipes"] == sum(points[done["name"]] for done in player["completed"])
        assert parts["spoiled"] == -len(player["spoiled_used"]) and "creative_chef" not in parts
    before.forfeit()
    assert [parts["goal"] for parts in before.score_parts()] == [0, 0]


def test_local_foods_parts_are_those_of_the_events():
    *_, game = positions("local_foods", 0)
    for seat, parts in enumerate(game.score_parts()):
        for part, kind in {"meals": "meal", "fast_food": "fast_food", "hunger": "hunger"}.items():
            own = [event for event in game.events(0) if (event["type"], event["seat"]) == (kind, seat)]
            assert parts[part] == sum(event["points"] for event in own)
    assert [parts["earlier"] for parts in local_foods_v0.from_dict(game.to_dict()).score_parts()] == game.scores()


@pytest.mark.parametrize(
    "form", ["{action}", "{words}", "Let me think.\n\n**{action}. {words}**", '{{"move": "{words}"}}']
)
def test_every_legal_move_is_read_back(name, form):
    for game in list(positions(name, 5))[::6]:
        for action in game.legal_actions():
            assert game.parse(form.format(action=action, words=game.describe(action))) == action
