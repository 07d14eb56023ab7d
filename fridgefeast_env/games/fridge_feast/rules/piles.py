"""Moving single cards between the fridge, the decks and the piles. Only these keep the running counts."""

from ....engine.chance import shuffle
from ....engine.compiled import inline, rule
from ....engine.intrinsics import lowest_bit, naming_members, sharing_bits
from ....engine.record import MAX_SEATS, NONE, PLAYING
from .state import ACT, CELLS, MAX_CARDS, MAX_INGREDIENTS, MAX_RECIPES, PRIVATE, FridgeState
from .tables import FridgeTables


@rule
def clear_table(state: FridgeState) -> None:
    """Empty every place, leaving only the generator."""
    state.round = 1
    state.phase = ACT
    state.cooked_this_round = 0
    state.ending = PLAYING
    state.forfeiter = NONE
    clear_choice(state)
    state.filled = state.spoiled_cells = 0
    state.deck_size = state.discard_size = state.recipe_deck_size = 0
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


@inline
def clear_choice(state: FridgeState) -> None:
    state.cooking = NONE
    state.needs_settled = 0
    state.needs_spoiled = 0


@rule
def put_in_fridge(state: FridgeState, cell: int, ingredient: int) -> None:
    state.fridge[cell] = ingredient
    state.filled |= 1 << cell
    state.cells_of[ingredient] |= 1 << cell
    state.in_fridge[ingredient] += 1


@rule
def remove_from_fridge(state: FridgeState, cell: int) -> int:
    ingredient = state.fridge[cell]
    state.fridge[cell] = NONE
    state.filled &= ~(1 << cell)
    state.spoiled_cells &= ~(1 << cell)
    state.cells_of[ingredient] &= ~(1 << cell)
    state.in_fridge[ingredient] -= 1
    return ingredient


@rule
def discard(state: FridgeState, ingredient: int, count: int) -> None:
    state.discard[ingredient] += count
    state.discard_size += count


@rule
def put_on_deck(state: FridgeState, ingredient: int, count: int) -> None:
    for _ in range(count):
        state.deck[state.deck_size] = ingredient
        state.deck_size += 1
    state.in_deck[ingredient] += count


@rule
def draw_ingredient(state: FridgeState, tables: FridgeTables) -> int:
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
def shuffle_into_recipe_deck(state: FridgeState, recipes: int) -> None:
    while recipes:
        state.recipe_deck[state.recipe_deck_size] = lowest_bit(recipes)
        state.recipe_deck_size += 1
        recipes &= recipes - 1
    shuffle(state, state.recipe_deck, state.recipe_deck_size)


@rule
def draw_recipe(state: FridgeState) -> int:
    """Draw the top recipe, from the shuffled discards if the deck is empty; NONE if both are."""
    if state.recipe_deck_size == 0:
        if state.recipe_discard == 0:
            return NONE
        shuffle_into_recipe_deck(state, state.recipe_discard)
        state.recipe_discard = 0
    state.recipe_deck_size -= 1
    return state.recipe_deck[state.recipe_deck_size]


@inline
def recipe_in(state: FridgeState, seat: int, slot: int) -> int:
    return state.private[seat] if slot == PRIVATE else state.public[slot]


@inline
def cells_holding(state: FridgeState, ingredients: int) -> int:
    return naming_members(state.fridge, ingredients) & state.filled


@inline
def kinds_held(state: FridgeState, seat: int) -> int:
    """The set of ingredients in front of a seat, on either side."""
    return sharing_bits(state.fresh[seat], -1) | sharing_bits(state.spoiled[seat], -1)


@inline
def held(state: FridgeState, seat: int, ingredient: int) -> int:
    return state.fresh[seat, ingredient] + state.spoiled[seat, ingredient]


@inline
def top_card(state: FridgeState) -> int:
    return state.deck[state.deck_size - 1] if state.deck_size else NONE
