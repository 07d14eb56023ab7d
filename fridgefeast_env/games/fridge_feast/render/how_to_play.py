"""The rules and the cards in Markdown, for a newcomer or a language model."""

from ..cards.card_set import Cards
from ..rules.state import CHEF_POINTS, RECIPES_TO_END, SIDE
from ..views.schema import Options


def how_to_play(options: Options) -> str:
    lines = [
        "## The aim",
        "",
        f"{options.num_players} players collect ingredients from one fridge, and cook recipes. "
        "**The most points win,** which need not be whoever cooks fastest.",
        "",
        "## Your turn",
        "",
        f"1. **Take any card from the fridge,** which has {SIDE} rows and {SIDE} columns. "
        "Or exchange your private recipe for the top one of the recipe deck.",
        "2. **Then you may cook one recipe** whose cards you hold: one of the two public ones, or your private one. "
        "If you hold a card both fresh and spoiled, you choose which to use. A new recipe replaces the one you cooked.",
        "",
        "## Food spoils",
        "",
        "- **In the fridge.** If you leave one card alone in its row, it spoils, and so does its whole column. "
        "If it was already spoiled, it rots and is discarded. Then the row is refilled with fresh cards.",
        "- **In your hand.** When you cook, your other fresh cards spoil, and your other spoiled cards are discarded.",
        "- **Condiments** never spoil.",
        "",
        "A deck that runs out is made again from its discards. Spoiled cards that were cooked never come back.",
        "",
        "## Scoring",
        "",
        "- **A recipe** scores its points, less 1 for each spoiled card in it. Cards left in your hand score nothing.",
    ]
    if options.creative_chef:
        lines.append(
            f"- **Creative Chef:** at the end, whoever cooked with the most spoiled cards gains {CHEF_POINTS} points. "
            "In a tie, nobody does."
        )
    if options.goal_cards:
        lines.append("- **Your secret goal** adds its points at the end, if you have met it.")
    lines += [
        "",
        "## What is secret",
        "",
        f"Only you see your private recipe{' and your goal' if options.goal_cards else ''}. "
        "Everyone sees all the ingredients that players hold, and the top card of the ingredient deck.",
        "",
        "## The end",
        "",
        f"A round is one turn for each player. When someone has cooked {RECIPES_TO_END} recipes, that round is played "
        "out, and the game ends. It also ends if the fridge is empty and nobody cooks for a round, "
        f"or after round {options.max_rounds}. Tied players share the win.",
    ]
    return "\n".join(lines)


def card_lists(cards: Cards, options: Options) -> dict[str, list[str]]:
    ingredients = [
        f"{card.name} x{card.copies}{', a condiment' if card.condiment else ''}" for card in cards.ingredients
    ]
    recipes = [
        f"{recipe.name} ({recipe.points} points): {', '.join(recipe.needs)}"
        + (f". Tags: {', '.join(recipe.tags)}" if recipe.tags else "")
        for recipe in cards.recipes
    ]
    goals = [f"{goal.name} ({goal.points} points): {goal.in_words()}" for goal in cards.goals if options.goal_cards]
    return {"Ingredients": ingredients, "Recipes": recipes, "Goals": goals}
