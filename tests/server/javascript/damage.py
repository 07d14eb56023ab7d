"""Views as other engines send them, and as faulty ones do."""

import copy

from fridgefeast_env import fridge_feast_v0

ODD_VALUES = [None, True, False, -1, 0, 1, 2, 3, 4, 7, 61, 5000, 1.5, "2", "yes", "", "nothing", [], {}, [None], "over"]
PHASES = ["act", "cook", "choose", "house", "first_meal", "travel", "shop", "second_meal"]


def places(value):
    """Every container in a document, with each of its keys."""
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    for key in keys:
        yield value, key
        if key not in ("legal_actions", "stores", "fridge") or len(keys) < 5:
            yield from places(value[key])


def slip(view, other, chance):
    """Change one value at random."""
    bulky = view.get("fridge") or view.get("stores")
    holder, key = chance.choice(list(places(bulky if chance.random() < 0.15 else view)) or [(view, "game")])
    value = holder[key]
    match chance.choice(["drop", "odd", "borrow", "near", "near", "capitals"]):
        case "drop":
            del holder[key]
        case "odd":
            holder[key] = copy.deepcopy(chance.choice(ODD_VALUES))
        case "borrow":
            holder[key] = chance.choice([each[name] for each, name in places(other) if name == key] or [None])
        case "capitals" if isinstance(key, str):
            holder[key.upper()] = holder.pop(key)
        case _ if isinstance(value, bool):
            holder[key] = not value
        case _ if isinstance(value, int):
            holder[key] = value + chance.choice([-1, 1])
        case _ if isinstance(value, str):
            holder[key] = f" {value.upper()}"
        case _ if isinstance(value, list):
            value += copy.deepcopy(value[:1])
        case _ if isinstance(value, dict):
            value["extra"] = 1


def fridge_feast_habit(view, other, chance):
    own = view["players"][view["seat"]]
    match chance.randrange(10):
        case 0:
            view["round"] += chance.choice([60, 2000])
        case 1:
            for key in chance.sample(["top_card", "ingredient_deck_size", "recipe_deck_size", "options"], 2):
                view.pop(key, None)
        case 2:
            view |= {"ingredient_discard": chance.choice([None, []]), "recipe_discard": chance.choice([None, []])}
        case 3:
            view |= {"top_card": None, "cooked_this_round": None}
        case 4:
            view["fridge"] = [[card for card in row if card] for row in view["fridge"]]
            view["public_recipes"] = view["public_recipes"][: chance.randrange(1, 3)]
        case 5:
            for player in view["players"]:
                for key in chance.sample(["spoiled_used", "goal", "has_goal", "has_private_recipe"], 2):
                    player.pop(key, None)
        case 6:
            view["phase"] = "cook"
        case 7:
            own["fresh"], own["spoiled"] = own["fresh"][1:], own["spoiled"] + own["fresh"][:1]
        case _:
            recipe = chance.choice([*view["public_recipes"], own["private_recipe"]])
            sides = chance.choices(["fresh", "spoiled"], k=chance.randrange(3))
            view |= {"phase": "choose", "choice": {"recipe": recipe, "sides": sides}}


def local_foods_habit(view, other, chance):
    mover = view["players"][view["player"]]
    match chance.randrange(8):
        case 0:
            view["day"] += chance.choice([7, 40])
        case 1:
            view["day"] += 7
            view.pop("options", None)
        case 2:
            chance.choice(view["players"])["house"] = chance.choice(other["players"])["house"]
        case 3:
            view["phase"] = chance.choice(PHASES)
        case 4:
            view["trip"] = (view["trip"] or {"store": "market"}) | {"bike_room": chance.choice([0, 0, 3])}
        case 5:
            del mover["pantry"][chance.choice(list(mover["pantry"]))]
        case 6:
            view["meal"] = {"items": chance.randrange(8)}
        case 7:
            foods = [food for shelf in mover["pantry"].values() for food in shelf]
            view["meal"] = other["meal"] if chance.random() < 0.5 else {"lone_food": chance.choice([*foods, None])}


def damaged(views, count, chance):
    """Copies of some of the views, each with another engine's habits, or a slip, or both."""
    habit = fridge_feast_habit if views[0]["game"] == "fridge_feast" else local_foods_habit
    by_phase = {}
    for view in views:
        by_phase.setdefault(view["phase"], []).append(view)
    for _ in range(count):
        view, other = (copy.deepcopy(chance.choice(chance.choice([*by_phase.values()]))) for _ in range(2))
        for change in chance.choice([[habit], [habit, habit], [slip], [habit, slip]]):
            change(view, other, chance)
        yield view


def eight_recipes_cooked():
    """The start of a round that our rules never reach."""
    game = fridge_feast_v0.new_game(seed=0)
    view = game.view(0)
    view["players"][1]["completed"] = [{"name": name} for name in game.to_dict()["recipe_deck"][:8]]
    return view | {"round": 20, "recipe_deck_size": view["recipe_deck_size"] - 8}
