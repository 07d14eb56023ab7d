"""Random card sets. A seed's set never changes, so neither may anything here: not even the order of the draws."""

from ...core.contract import Json
from ...core.lots import Lots
from .state import STORE_SLOTS, STORES, SUPER_CENTER

STANDARD_SIZES = 24, 16, 6  # foods, recipes and houses
RECIPE_LENGTHS = ((2, 3), (2, 4), (2, 5), (2, 5), (3, 5), (4, 5))
ORIGINS = ("local", "regional", "national")  # by store


def random_cards(seed: int, same_layout: bool) -> Json:
    lots = Lots(seed)
    if same_layout:
        food_count, recipe_count, house_count = STANDARD_SIZES
    else:
        food_count = lots.mostly((18, 28), (13, 32))
        recipe_count = lots.mostly((10, 22), (3, 32))
        house_count = lots.mostly((5, 8), (5, 16))
    foods = _foods(lots, food_count)
    highest_fare = lots.between(3, 8)
    houses = [_house(lots, f"House {number}", highest_fare) for number in range(1, house_count + 1)]
    return {"name": f"random {seed}", "foods": foods, "recipes": _recipes(lots, recipe_count, foods), "houses": houses}


def _foods(lots: Lots, count: int) -> list[Json]:
    """Every food is sold somewhere, and every store sells more foods than it has slots."""
    instant = lots.between(0, 3)
    foods: list[Json] = [{"name": f"food {number + 1}", "instant": number < instant} for number in range(count)]
    cheapest = lots.between(2, 4), lots.between(1, 3), 1
    spread = lots.between(0, 3)

    def offer(food: Json, store: int) -> None:
        food[STORES[store]] = {"price": cheapest[store] + lots.between(0, spread), "origin": ORIGINS[store]}

    for store, slots in enumerate(STORE_SLOTS):
        sellable = foods if store == SUPER_CENTER else foods[instant:]
        for food in lots.shuffled(sellable)[: lots.between(slots + 1, min(2 * slots, len(sellable)))]:
            offer(food, store)
    for food in foods:
        if not any(store in food for store in STORES):
            offer(food, SUPER_CENTER if food["instant"] else lots.between(0, len(STORES) - 1))
    return foods


def _recipes(lots: Lots, count: int, foods: list[Json]) -> list[Json]:
    names = [food["name"] for food in foods if not food["instant"]]
    popularity = [lots.between(1, 4) for _ in names]
    shortest, longest = lots.one_of(RECIPE_LENGTHS)
    repeat_chance = lots.one_of((0, 0, 0.1, 0.3))
    recipes = []
    for number in range(1, count + 1):
        needs: list[str] = []
        for _ in range(lots.between(shortest, longest)):
            unused = [weight * (name not in needs) for name, weight in zip(names, popularity, strict=True)]
            needs.append(lots.one_of(needs) if needs and lots.chance(repeat_chance) else names[lots.weighted(unused)])
        recipes.append({"name": f"Recipe {number}", "needs": needs})
    return recipes


def _house(lots: Lots, name: str, highest_fare: int) -> Json:
    lowest = lots.between(0, 2)
    fares = [lowest, lots.between(lowest + 1, highest_fare), lots.between(lowest + 1, highest_fare)]
    return {"name": name, **dict(zip(STORES, lots.shuffled(fares), strict=True))}
