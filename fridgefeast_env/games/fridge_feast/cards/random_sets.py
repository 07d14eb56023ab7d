"""Random card sets. A seed's set never changes, so neither may anything here: not even the order of the draws."""

from typing import NamedTuple

from ....core.contract import Json
from ....core.stable_random import StableRandom


class Sizes(NamedTuple):
    kinds: int
    copies: int
    recipes: int
    goals: int
    shortest: int  # of the recipes
    longest: int


STANDARD_SIZES = Sizes(kinds=15, copies=42, recipes=22, goals=12, shortest=2, longest=4)
RECIPE_LENGTHS = (
    (2, 4),
    (2, 4),
    (2, 4),
    (2, 4),
    (2, 3),
    (3, 4),
    (2, 5),
    (2, 5),
    (3, 5),
    (1, 3),
    (1, 5),
    (2, 6),
    (3, 8),
)
POINT_SCALES = (1, 1, 1, 1, 1, 1, 1, 0.4, 0.6, 1.5, 2, 4, 10)


def random_cards(seed: int, same_layout: bool) -> Json:
    random = StableRandom(seed)
    sizes = STANDARD_SIZES if same_layout else _sizes(random)
    scale = random.one_of(POINT_SCALES)
    ingredients = _ingredients(random, sizes)
    recipes = _recipes(random, sizes, ingredients, scale)
    _add_tags(random, recipes)
    goals = [_goal(random, f"Goal {number}", ingredients, recipes, scale) for number in range(1, sizes.goals + 1)]
    return {"name": f"random {seed}", "ingredients": ingredients, "recipes": recipes, "goals": goals}


def _sizes(random: StableRandom) -> Sizes:
    kinds = random.mostly((9, 20), (4, 32))
    copies = max(random.mostly((36, 60), (24, 120)), kinds + kinds // 2)
    return Sizes(
        kinds, copies, random.mostly((14, 30), (6, 60)), random.mostly((6, 14), (4, 32)), *random.one_of(RECIPE_LENGTHS)
    )


def _ingredients(random: StableRandom, sizes: Sizes) -> list[Json]:
    copies = [1] * sizes.kinds
    unevenness = random.one_of((0, 0, 2, 6))
    commonness = [random.between(1, 1 + unevenness) for _ in copies]
    for card in range(sizes.copies - sizes.kinds):
        copies[random.weighted(commonness) if unevenness else card % sizes.kinds] += 1
    condiments = random.between(0, sizes.kinds * 2 // 5)
    return [
        {"name": f"ingredient {number + 1}", "copies": count, "condiment": number >= sizes.kinds - condiments}
        for number, count in enumerate(copies)
    ]


def _recipes(random: StableRandom, sizes: Sizes, ingredients: list[Json], scale: float) -> list[Json]:
    repeat_chance = random.one_of((0, 0.03, 0.03, 0.1, 0.3))
    follows_copies = random.chance(0.6)
    popularity = [card["copies"] if follows_copies else random.between(1, 4) for card in ingredients]
    # What a recipe of three cards is worth, what each further card adds, and how far points stray from that.
    middle, slope, spread = (
        random.between(3, 7),
        random.one_of((0, 1, 1, 2, 2.5, 2.5, 3)),
        random.one_of((0, 1, 1, 2, 4)),
    )
    recipes = []
    for number in range(1, sizes.recipes + 1):
        length = sizes.longest if number == sizes.recipes else random.between(sizes.shortest, sizes.longest)
        needs = _needs(random, ingredients, popularity, length, repeat_chance)
        points = max(middle + slope * (length - 3) + spread * (2 * random.fraction() - 1), 1)
        recipes.append({"name": f"Recipe {number}", "points": _points(points * scale), "needs": needs, "tags": []})
    return recipes


def _needs(
    random: StableRandom, ingredients: list[Json], popularity: list[int], length: int, repeat_chance: float
) -> list[str]:
    """No recipe needs more copies of an ingredient than there are."""
    needs: list[int] = []
    while len(needs) < length:
        spare = [kind for kind, card in enumerate(ingredients) if needs.count(kind) < card["copies"]]
        repeats = random.chance(repeat_chance)
        choices = [kind for kind in spare if (kind in needs) == repeats] or spare
        needs.append(choices[random.weighted([popularity[kind] for kind in choices])])
    return [ingredients[kind]["name"] for kind in needs]


def _add_tags(random: StableRandom, recipes: list[Json]) -> None:
    for number in range(1, random.between(2, 8) + 1):
        count = max(2, len(recipes) * random.between(15, 55) // 100)
        for recipe in random.shuffled(recipes)[:count]:
            recipe["tags"].append(f"tag {number}")


def _goal(random: StableRandom, name: str, ingredients: list[Json], recipes: list[Json], scale: float) -> Json:
    """Every goal can be met."""
    goal: Json = {"name": name, "points": _points(random.mostly((3, 6), (1, 12)) * scale)}
    goal["count"] = random.one_of(("recipes",) * 6 + ("private", "public", "spoiled", "spoiled"))
    if goal["count"] == "spoiled":
        perishable = {card["name"]: card["copies"] for card in ingredients if not card["condiment"]}
        most = min(
            sum(need in perishable for recipe in recipes[-5:] for need in recipe["needs"]), sum(perishable.values())
        )
        if most == 0 or random.chance(0.5):
            return goal | {"at_most": random.between(0, 4)}
        return goal | {"at_least": min(random.between(2, 7), most)}
    most = 5
    if random.chance(0.85 if goal["count"] == "recipes" else 0.2):
        goal["tag"] = random.one_of(sorted({tag for recipe in recipes for tag in recipe["tags"]}))
        most = min(sum(goal["tag"] in recipe["tags"] for recipe in recipes), most)
    if random.chance(0.1):
        return goal | {"at_most": random.between(0, 2)}
    if goal["count"] == "recipes" and "tag" not in goal:
        return goal | {"at_least": random.between(4, 5)}
    return goal | {"at_least": min(random.mostly((2, 3), (1, 4)), most)}


def _points(worth: float) -> int:
    return min(max(int(worth + 0.5), 1), 100)
