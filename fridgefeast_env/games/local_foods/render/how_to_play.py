"""The rules and the cards in Markdown, for a newcomer or a language model."""

from ..cards.card_set import Cards, Food, House, by_store
from ..rules.state import (
    BIKE_LOAD,
    FAST_FOOD_POINTS,
    FAST_FOOD_PRICE,
    HUNGER_POINTS,
    HUNGRY_DAYS_TO_LOSE,
    INSTANT_POINTS,
    LARGEST_MEAL,
    SMALLEST_MEAL,
    STORE_POINTS,
    STORE_TITLES,
    WEEK,
    WEEKLY_MONEY,
)
from ..views.schema import Options


def how_to_play(options: Options) -> str:
    days = "1 day" if options.days == 1 else f"{options.days} days"
    budget = f"${WEEKLY_MONEY} a week" if options.days > WEEK else f"${WEEKLY_MONEY}"
    rotation = " With each restock, the next player goes first." if options.rotate_first_player else ""
    worth = ", ".join(f"{points} from the {title}" for points, title in zip(STORE_POINTS, STORE_TITLES, strict=True))
    lines = [
        "## The aim",
        "",
        f"{options.num_players} players each eat as well as they can for {days}, on {budget}. **The most points win.**",
        "",
        "## Your turn is a day",
        "",
        "1. **Eat a meal.** On day 1, pick a free house instead. It sets your fare to each store.",
        "2. **Shop at one store,** or stay home. Pay the fare to drive there. Or cycle for nothing to the store with "
        f"your lowest fare, and carry {BIKE_LOAD} items at most. You buy one item at a time.",
        "3. **Eat another meal.** You cannot shop again before tomorrow's first meal, so buy for both.",
        "",
        f"All players share the stores. Empty shelves are restocked at random on even days.{rotation}",
        "",
        "## Scoring",
        "",
        f"- **A meal is {SMALLEST_MEAL} to {LARGEST_MEAL} items.** Add one recipe or one lone food at a time, and then "
        "serve it. Anyone may cook any recipe, any number of times.",
        f"- **A card's points** are {worth}. An instant meal scores {INSTANT_POINTS}.",
        "- **Recipes multiply.** A recipe scores its cards' points times their number: cards of 5, 3 and 1 make "
        "(5 + 3 + 1) x 3 = 27. A food eaten alone scores just its points.",
        f"- **Fast food:** with fewer than {SMALLEST_MEAL} items at a meal, you keep them, pay ${FAST_FOOD_PRICE} "
        f"and lose {-FAST_FOOD_POINTS} points.",
        f"- **Hunger:** if you lack the ${FAST_FOOD_PRICE} too, you go hungry and lose {-HUNGER_POINTS} points. "
        f"Go hungry at every meal of {HUNGRY_DAYS_TO_LOSE} days in a row, and you are out.",
        "",
        "## The end",
        "",
        f"The game ends after day {options.days}, or when everyone is out. Uneaten food and unspent money score "
        "nothing. Those who are out rank last, and tied players share the win.",
    ]
    return "\n".join(lines)


def card_lists(cards: Cards) -> dict[str, list[str]]:
    return {
        "Foods and their prices": [_food_line(food) for food in cards.foods],
        "Recipes": [f"{recipe.name}: {', '.join(recipe.needs)}" for recipe in cards.recipes],
        "Houses and their fares": [_house_line(house) for house in cards.houses],
    }


def _food_line(food: Food) -> str:
    prices = [f"{title} ${offer.price}" for title, offer in zip(STORE_TITLES, by_store(food), strict=True) if offer]
    return f"{food.name}{', an instant meal' if food.instant else ''}: {', '.join(prices) or 'not sold'}"


def _house_line(house: House) -> str:
    fares = [f"{title} ${fare}" for title, fare in zip(STORE_TITLES, by_store(house), strict=True)]
    return f"{house.name}: {', '.join(fares)}"
