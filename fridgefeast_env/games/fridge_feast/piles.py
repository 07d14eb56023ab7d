"""Moving single cards between the fridge, the decks and the piles. Only these keep the running counts."""

from ...engine.chance import shuffle
from ...engine.compiled import Array, State, Tables, inline, rule
from ...engine.intrinsics import lowest_bit, naming_members, sharing_bits
from ...engine.record import MAX_SEATS, NONE
from .state import ACT, CELLS, MAX_CARDS, MAX_INGREDIENTS, MAX_RECIPES, PRIVATE


@rule
def clear_table(state: State) -> None:
    """Empty every place, leaving only the generator."""
    state.round, state.phase, state.cooked_this_round, state.ending, state.forfeiter = 1, ACT, 0, 0, NONE
    state.cooking, state.needs_settled, state.needs_spoiled = NONE, 0, 0
    state.filled = state.spoiled_cells = state.deck_size = state.discard_size = state.recipe_deck_size = 0
    state.completed_privately = state.recipe_discard = 0
    state.public[0] = state.public[1] = NONE
    for cell in range(CELLS):
        state.fridge[cell] = NONE
    for place in range(MAX_CARDS):
        state.deck[place] = 0
    for place in range(MAX_RECIPES):
        state.recipe_deck[place] = 0
    for card in range(MAX_INGREDIENTS):
        state.cells_of[card] = state.in_fridge[card] = state.in_deck[card] = state.discard[card] = 0
    for seat in range(MAX_SEATS):
        state.private[seat] = state.goal[seat] = NONE
        state.score[seat] = state.out[seat] = state.completed[seat] = 0
        state.hand_size[seat] = state.spoiled_used_size[seat] = 0
        for card in range(MAX_INGREDIENTS):
            state.fresh[seat, card] = state.spoiled[seat, card] = state.spoiled_used[seat, card] = 0


@rule
def put_in_fridge(state: State, cell: int, ingredient: int) -> None:
    state.fridge[cell] = ingredient
    state.filled |= 1 << cell
    state.cells_of[ingredient] |= 1 << cell
    state.in_fridge[ingredient] += 1


@rule
def remove_from_fridge(state: State, cell: int) -> int:
    ingredient = state.fridge[cell]
    state.fridge[cell] = NONE
    state.filled &= ~(1 << cell)
    state.spoiled_cells &= ~(1 << cell)
    state.cells_of[ingredient] &= ~(1 << cell)
    state.in_fridge[ingredient] -= 1
    return ingredient


@rule
def discard(state: State, ingredient: int, count: int) -> None:
    state.discard[ingredient] += count
    state.discard_size += count


@rule
def put_on_deck(state: State, ingredient: int, count: int) -> None:
    for _ in range(count):
        state.deck[state.deck_size] = ingredient
        state.deck_size += 1
    state.in_deck[ingredient] += count


@rule
def draw_ingredient(state: State, tables: Tables) -> int:
    """Draw the top card, from the shuffled discard pile if the deck is empty; NONE if both are."""
    if state.deck_size == 0:
        if state.discard_size == 0:
            return NONE
        for ingredient in range(tables.ingredients):
            put_on_deck(state, ingredient, state.discard[ingredient])
            state.discard[ingredient] = 0
        state.discard_size = 0
        shuffle(state, state.deck, state.deck_size)
    state.deck_size -= 1
    state.in_deck[state.deck[state.deck_size]] -= 1
    return state.deck[state.deck_size]


@rule
def shuffle_into_recipe_deck(state: State, recipes: int) -> None:
    while recipes:
        state.recipe_deck[state.recipe_deck_size] = lowest_bit(recipes)
        state.recipe_deck_size += 1
        recipes &= recipes - 1
    shuffle(state, state.recipe_deck, state.recipe_deck_size)


@rule
def draw_recipe(state: State) -> int:
    """Draw the top recipe, from the shuffled discards if the deck is empty; NONE if both are."""
    if state.recipe_deck_size == 0:
        if state.recipe_discard == 0:
            return NONE
        shuffle_into_recipe_deck(state, state.recipe_discard)
        state.recipe_discard = 0
    state.recipe_deck_size -= 1
    return state.recipe_deck[state.recipe_deck_size]


@inline
def recipe_in(state: State, seat: int, slot: int) -> int:
    return state.private[seat] if slot == PRIVATE else state.public[slot]


@inline
def cells_holding(state: State, ingredients: Array) -> int:
    return naming_members(state.fridge, ingredients) & state.filled


@inline
def kinds_held(state: State, seat: int) -> int:
    """The set of ingredients in front of a seat, on either side."""
    return sharing_bits(state.fresh[seat], -1) | sharing_bits(state.spoiled[seat], -1)


@inline
def held(state: State, seat: int, ingredient: int) -> int:
    return state.fresh[seat, ingredient] + state.spoiled[seat, ingredient]


@inline
def top_card(state: State) -> int:
    return state.deck[state.deck_size - 1] if state.deck_size else NONE
