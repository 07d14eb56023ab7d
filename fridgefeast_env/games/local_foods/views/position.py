"""A state to and from its position: the same thing in card names."""

from ....core.contract import Json
from ....engine.arrays import Counts, Record, Records
from ....engine.compiled import kernel
from ....engine.record import NONE, PLAYING
from ....io.checks import Names, fold_key, within
from ..cards.card_set import Cards, by_store
from ..observation.rebuild import FAULTS, fault_in
from ..rules.state import ALL_OUT, HUNGRY_DAYS_TO_LOSE, LAST_DAY, PHASES, STORES
from .schema import Board, Meal, Pantry, Stores

STORE_NAMES = Names(STORES, "store")


def write_position(cards: Cards, seats: int, state: Record) -> Json:
    """The game's own keys of a position."""

    def shelves(counts: Counts) -> Json:
        rows = ({food: n for food, n in zip(cards.food_names, row, strict=False) if n} for row in counts.tolist())
        return dict(zip(STORES, rows, strict=True))

    phase = PHASES[state["phase"]] if state["ending"] == PLAYING else "over"
    trip = meal = None
    if phase == "shop":
        trip = {
            "store": STORES[state["store"]],
            "bike_room": None if state["bike_room"] == NONE else int(state["bike_room"]),
        }
    elif phase.endswith("meal"):
        meal = {
            "items": int(state["meal_items"]),
            "points": int(state["meal_points"]),
            "recipe": cards.recipe_names.or_none(state["dish_recipe"]),
            "recipe_items": int(state["dish_items"]),
            "recipe_points": int(state["dish_points"]),
            "lone_food": cards.food_names.or_none(state["dish_food"]),
        }
    return {
        "day": int(state["day"]),
        "phase": phase,
        "hungry_morning": phase != "over" and bool(state["hungry_morning"]),
        "trip": trip,
        "meal": meal,
        "stores": shelves(state["stock"]),
        "players": [
            {
                "house": cards.house_names.or_none(state["house"][seat]),
                "money": int(state["money"][seat]),
                "points": int(state["score"][seat]),
                "hungry_days": int(state["hungry_days"][seat]),
                "pantry": shelves(state["pantry"][seat]),
            }
            for seat in range(seats)
        ],
    }


def read_position(cards: Cards, tables: Records, position: Board, one: Records) -> None:
    """Fill one state, whose turn is already written, refusing one that the rules could not play on from."""
    state = one[0]
    with within("stores"):
        _read_shelves(cards, position.stores, state["stock"])
    state["showing"] = [sum(1 << food for food in row.nonzero()[0].tolist()) for row in state["stock"]]
    state["day"] = position.day
    state["house"] = NONE
    for seat, player in enumerate(position.players):
        with within(f"players[{seat}]"):
            _read_shelves(cards, player.pantry, state["pantry"][seat])
            state["house"][seat] = cards.house_names.number_or_none(player.house)
        state["money"][seat] = player.money
        state["score"][seat] = player.points
        state["hungry_days"][seat] = player.hungry_days
        state["out"][seat] = player.hungry_days == HUNGRY_DAYS_TO_LOSE
        state["items"][seat] = state["pantry"][seat].sum()

    if position.phase != "over":
        state["phase"] = PHASES.index(position.phase)
        is_past_first_meal = position.phase not in ("house", "first_meal")
        state["hungry_morning"] = is_past_first_meal and (position.hungry_morning or position.day == 1)
    elif state["ending"] == PLAYING:
        state["ending"] = ALL_OUT if state["out"].sum() == len(position.players) else LAST_DAY
    trip = position.trip
    with within("trip"):
        state["store"] = STORE_NAMES.number(fold_key(trip.store)) if trip else NONE
    state["bike_room"] = trip.bike_room if trip and trip.bike_room else NONE
    with within("meal"):
        _read_meal(cards, (position.meal if position.phase != "over" else None) or Meal.parse({}), state)
    if fault := _fault_in(one, tables):
        raise ValueError(FAULTS[fault])


def _read_shelves(cards: Cards, shelves: Stores | Pantry, counts: Counts) -> None:
    for store, key in enumerate(STORES):
        shelf: dict[str, int] = getattr(shelves, key)
        with within(key):
            for name, count in zip(Names(shelf, "food"), shelf.values(), strict=True):
                if by_store(cards.food(name))[store] is None:
                    raise ValueError(f"this store does not sell {name!r}")
                counts[store, cards.food_names.number(name)] = count


def _read_meal(cards: Cards, meal: Meal, state: Record) -> None:
    if (meal.recipe and meal.lone_food) or (not meal.recipe and (meal.recipe_items or meal.recipe_points)):
        raise ValueError("the dish in hand is either a recipe, with its items and points, or a lone food")
    state["meal_items"] = meal.items
    state["meal_points"] = meal.points
    state["dish_recipe"] = cards.recipe_names.number_or_none(meal.recipe)
    state["dish_food"] = cards.food_names.number_or_none(meal.lone_food)
    state["dish_items"] = meal.recipe_items
    state["dish_points"] = meal.recipe_points


@kernel
def _fault_in(one: Records, tables: Records) -> int:
    return fault_in(one[0], tables[0])
