"""Random card sets. A seed's set never changes, so neither may anything here: not even the order of the draws."""

from ....core.contract import Json
from ....core.stable_random import StableRandom
from ..rules.state import STORE_SLOTS, STORES, SUPER_CENTER

STANDARD_SIZES = 24, 16, 6  # foods, recipes and houses
RECIPE_LENGTHS = ((2, 3), (2, 4), (2, 5), (2, 5), (3, 5), (4, 5))
ORIGINS = ("local", "regional", "national")  # by store


def random_cards(seed: int, same_layout: bool) -> Json:
    random = StableRandom(seed)
    if same_layout:
        food_count, recipe_count, house_count = STANDARD_SIZES
    else:
        food_count = random.mostly((18, 28), (13, 32))
        recipe_count = random.mostly((10, 22), (3, 32))
        house_count = random.mostly((5, 8), (5, 16))
    foods = _foods(random, food_count)
    highest_fare = random.between(3, 8)
    houses = [_house(random, f"House {number}", highest_fare) for number in range(1, house_count + 1)]
    return {
        "name": f"random {seed}",
        "foods": foods,
        "recipes": _recipes(random, recipe_count, foods),
        "houses": houses,
    }


def _foods(random: StableRandom, count: int) -> list[Json]:
    """Every food is sold somewhere, and every store sells more foods than it has slots."""
    instant = random.between(0, 3)
    foods: list[Json] = [{"name": f"food {number + 1}", "instant": number < instant} for number in range(count)]
    cheapest = random.between(2, 4), random.between(1, 3), 1
    spread = random.between(0, 3)

    def offer(food: Json, store: int) -> None:
        food[STORES[store]] = {"price": cheapest[store] + random.between(0, spread), "origin": ORIGINS[store]}

    for store, slots in enumerate(STORE_SLOTS):
        sellable = foods if store == SUPER_CENTER else foods[instant:]
        for food in random.shuffled(sellable)[: random.between(slots + 1, min(2 * slots, len(sellable)))]:
            offer(food, store)
    for food in foods:
        if not any(store in food for store in STORES):
            offer(food, SUPER_CENTER if food["instant"] else random.between(0, len(STORES) - 1))
    return foods


def _recipes(random: StableRandom, count: int, foods: list[Json]) -> list[Json]:
    names = [food["name"] for food in foods if not food["instant"]]
    popularity = [random.between(1, 4) for _ in names]
    shortest, longest = random.one_of(RECIPE_LENGTHS)
    repeat_chance = random.one_of((0, 0, 0.1, 0.3))
    recipes = []
    for number in range(1, count + 1):
        needs: list[str] = []
        for _ in range(random.between(shortest, longest)):
            unused = [weight * (name not in needs) for name, weight in zip(names, popularity, strict=True)]
            needs.append(
                random.one_of(needs) if needs and random.chance(repeat_chance) else names[random.weighted(unused)]
            )
        recipes.append({"name": f"Recipe {number}", "needs": needs})
    return recipes


def _house(random: StableRandom, name: str, highest_fare: int) -> Json:
    lowest = random.between(0, 2)
    fares = [lowest, random.between(lowest + 1, highest_fare), random.between(lowest + 1, highest_fare)]
    return {"name": name, **dict(zip(STORES, random.shuffled(fares), strict=True))}
