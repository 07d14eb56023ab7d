"""From a position or a view to a state, refusing one that the rules could not play on from."""

from collections.abc import Iterable

import numpy as np

from ....engine.arrays import Ints, Record, Records
from ....engine.compiled import kernel
from ....engine.record import FORFEIT, MAX_SEATS, NONE, PLAYING
from ....io.checks import Names, within
from ..cards.card_set import Cards
from ..observation.rebuild import resume_choice
from ..rules.piles import cells_holding, discard, put_in_fridge, put_on_deck
from ..rules.scoring import add_final_points
from ..rules.state import BARE_FRIDGE, CELLS, CHOOSE, COOK, PHASES, RECIPES_DONE, ROUND_LIMIT
from ..rules.turn import cookable_slots, is_last_round
from .schema import Choice, Options, Position, View

# Where an ingredient card can be. The fridge's cells come first, and each of the last three is one place a seat.
DECK = CELLS
DISCARD = DECK + 1
FRESH = DISCARD + 1
SPOILED = FRESH + MAX_SEATS
SPOILED_USED = SPOILED + MAX_SEATS


class Box:
    """The cards of one kind that have not been placed yet."""

    def __init__(self, names: Names, copies: list[int]) -> None:
        self._names = names
        self._copies = copies
        self._left = copies.copy()

    def take(self, place: str, pile: Iterable[str | None]) -> list[int]:
        """The numbers of a pile's cards, with NONE for an empty place."""
        try:
            numbers = self._names.numbers(pile)
            for number in numbers:
                if number != NONE:
                    self._left[number] -= 1
                    if self._left[number] < 0:
                        raise self._miscount(number, "doubled")
        except ValueError as error:
            raise ValueError(f"{place}: {error}") from None
        return numbers

    def rest(self) -> list[int]:
        return [number for number, count in enumerate(self._left) if count for _ in range(count)]

    def check_empty(self) -> None:
        for number in self.rest():
            raise self._miscount(number, "missing")

    def _miscount(self, number: int, fault: str) -> ValueError:
        copies = self._copies[number]
        card = f"the {self._names.what} {self._names[number]!r}"
        return ValueError(f"{card} is {fault}: found {copies - self._left[number]}, and the cards have {copies}")


class Reader:
    """Fills one state, whose turn is already written."""

    def __init__(self, cards: Cards, options: Options, tables: Records, one: Records) -> None:
        self._cards = cards
        self._options = options
        self._tables = tables
        self._one = one
        self._state: Record = one[0]
        self._ingredients = Box(cards.ingredient_names, [card.copies for card in cards.ingredients])
        self._recipes = Box(cards.recipe_names, [1] * len(cards.recipes))
        self._goals = Box(cards.goal_names, [1] * len(cards.goals))
        self._placed: list[int] = []  # a place, the ingredient there, a place, and so on
        self._private = [NONE] * MAX_SEATS
        self._goal = [NONE] * MAX_SEATS

    def read_position(self, position: Position) -> None:
        self._read_table(position)
        deck = self._ingredients.take("ingredient_deck", position.ingredient_deck)
        recipe_deck = self._recipes.take("recipe_deck", position.recipe_deck)
        self._ingredients.check_empty()
        self._recipes.check_empty()
        self._finish(position, deck, recipe_deck)

    def read_view(self, view: View) -> None:
        """The cards that the view hides are dealt in no useful order."""
        if view.player != view.seat and view.phase in ("cook", "choose"):
            raise ValueError(f"only the seat to move sees the phase {view.phase!r}")
        for key in ("private_recipe", "goal") if self._options.goal_cards else ("private_recipe",):
            if key not in view.players[view.seat].model_fields_set:
                raise ValueError(f"players[{view.seat}].{key}: the seat's own entry needs this key")
        self._read_table(view)
        top = [] if view.top_card is None else self._ingredients.take("top_card", [view.top_card])
        deck = top + self._ingredients.rest()
        recipe_deck = self._recipes.rest()
        if deck and not top:
            example = self._cards.ingredient_names[deck[0]]
            raise ValueError(f"top_card is null, but {len(deck)} cards are missing, such as {example!r}")
        self._deal_secrets(view, recipe_deck, self._goals.rest())
        for key, cards_left in (("ingredient_deck_size", deck), ("recipe_deck_size", recipe_deck)):
            if getattr(view, key) not in (None, len(cards_left)):
                raise ValueError(f"{key} is {getattr(view, key)}, but the other cards leave {len(cards_left)}")
        self._finish(view, deck, recipe_deck)

    def _deal_secrets(self, view: View, recipes: list[int], goals: list[int]) -> None:
        for seat, player in enumerate(view.players):
            if seat != view.seat and self._private[seat] == NONE and player.has_private_recipe:
                if not recipes:
                    raise ValueError(f"players[{seat}]: no recipe is left to hold; set has_private_recipe to false")
                self._private[seat] = recipes.pop()
            if seat != view.seat and self._goal[seat] == NONE and player.has_goal and self._options.goal_cards:
                if view.phase == "over" and view.end_reason != "forfeit":
                    raise ValueError(f"players[{seat}].goal: goals are shown once the game is over")
                self._goal[seat] = goals.pop()

    def _read_table(self, table: Position | View) -> None:
        state = self._state
        if table.round > self._options.max_rounds:
            raise ValueError(f"round {table.round} is past max_rounds, which is {self._options.max_rounds}")
        state["round"] = table.round
        state["cooked_this_round"] = table.cooked_this_round
        state["cooking"] = NONE
        cells = [card for row in table.fridge for card in row]
        names = [card.name if card else None for card in cells]
        for cell, ingredient in enumerate(self._ingredients.take("fridge", names)):
            self._placed += cell, ingredient
        state["spoiled_cells"] = sum(1 << cell for cell, card in enumerate(cells) if card and card.spoiled)
        self._place(DISCARD, self._ingredients.take("ingredient_discard", table.ingredient_discard))
        state["public"] = self._recipes.take("public_recipes", table.public_recipes)
        state["recipe_discard"] = sum(1 << card for card in self._recipes.take("recipe_discard", table.recipe_discard))
        for seat in range(len(table.players)):
            self._read_player(table, seat)

    def _read_player(self, table: Position | View, seat: int) -> None:
        cards = self._cards
        state = self._state
        player = table.players[seat]
        entry = f"players[{seat}]"
        self._place(FRESH + seat, self._ingredients.take(f"{entry}.fresh", player.fresh))
        self._place(SPOILED + seat, self._ingredients.take(f"{entry}.spoiled", player.spoiled))
        for ingredient in self._ingredients.take(f"{entry}.spoiled_used", player.spoiled_used):
            if (card := cards.ingredients[ingredient]).condiment:
                raise ValueError(f"{entry}.spoiled_used: {card.name!r} is a condiment, and never spoils")
            self._placed += SPOILED_USED + seat, ingredient
        numbers = self._recipes.take(f"{entry}.completed", [recipe.name for recipe in player.completed])
        for number, recipe in zip(numbers, player.completed, strict=True):
            state["completed"][seat] |= 1 << number
            if recipe.private:
                state["completed_privately"] |= 1 << number
            state["score"][seat] += cards.recipes[number].points
        (self._private[seat],) = self._recipes.take(f"{entry}.private_recipe", [player.private_recipe])
        if self._options.goal_cards:
            (self._goal[seat],) = self._goals.take(f"{entry}.goal", [player.goal])

    def _place(self, place: int, ingredients: Iterable[int]) -> None:
        for ingredient in ingredients:
            self._placed += place, ingredient

    def _finish(self, table: Position | View, deck: list[int], recipe_deck: list[int]) -> None:
        state = self._state
        self._place(DECK, reversed(deck))
        _lay_out(self._one, self._tables, np.array(self._placed, np.int64))
        state["recipe_deck"][: len(recipe_deck)] = recipe_deck[::-1]
        state["recipe_deck_size"] = len(recipe_deck)
        state["private"] = self._private
        state["goal"] = self._goal
        if table.phase == "over":
            _score(self._one, self._tables)
        else:
            self._read_phase(table)

    def _read_phase(self, table: Position | View) -> None:
        self._state["phase"] = phase = PHASES.index(table.phase)
        slots = _cookable_slots(self._one, self._tables) if phase in (COOK, CHOOSE) else 0
        if phase == COOK and not slots:
            raise ValueError(f"the phase is 'cook', but player {table.player} can cook no recipe")
        if (phase == CHOOSE) != (table.choice is not None):
            raise ValueError("the phase 'choose' and the key 'choice' go together")
        if table.choice is not None:
            with within("choice"):
                self._read_choice(table.choice, table.player, slots)

    def _read_choice(self, choice: Choice, seat: int, cookable: int) -> None:
        """`cookable` is a set of slots, as bits."""
        names = self._cards.recipe_names
        recipe = names.number(choice.recipe)
        in_reach = [*self._state["public"], self._private[seat]]
        if recipe not in in_reach or not cookable >> in_reach.index(recipe) & 1:
            raise ValueError(f"player {seat} cannot cook {names[recipe]!r}")
        self._state["cooking"] = in_reach.index(recipe)
        spoiled = sum(1 << need for need, side in enumerate(choice.sides) if side == "spoiled")
        if not _resume_choice(self._one, self._tables, len(choice.sides), spoiled):
            raise ValueError(f"the sides {choice.sides} do not lead to a choice between fresh and spoiled")


@kernel
def _lay_out(one: Records, tables: Records, placed: Ints) -> None:
    """A condiment that is written as spoiled counts as fresh."""
    state = one[0]
    condiments = tables[0].condiments
    for at in range(0, len(placed), 2):
        place, ingredient = placed[at], placed[at + 1]
        seat = (place - FRESH) % MAX_SEATS
        if ingredient == NONE:
            state.fridge[place] = NONE
        elif place < CELLS:
            put_in_fridge(state, place, ingredient)
        elif place == DECK:
            put_on_deck(state, ingredient, 1)
        elif place == DISCARD:
            discard(state, ingredient, 1)
        elif place >= SPOILED_USED:
            state.spoiled_used[seat, ingredient] += 1
            state.spoiled_used_size[seat] += 1
            state.score[seat] -= 1
        elif place >= SPOILED and not condiments >> ingredient & 1:
            state.spoiled[seat, ingredient] += 1
            state.hand_size[seat] += 1
        else:
            state.fresh[seat, ingredient] += 1
            state.hand_size[seat] += 1
    state.spoiled_cells &= ~cells_holding(state, condiments)


@kernel
def _cookable_slots(one: Records, tables: Records) -> int:
    return cookable_slots(one[0], tables[0])


@kernel
def _resume_choice(one: Records, tables: Records, settled: int, spoiled: int) -> bool:
    return resume_choice(one[0], tables[0], settled, spoiled)


@kernel
def _score(one: Records, tables: Records) -> None:
    """Score a finished game. A position need not say how it ended."""
    state = one[0]
    if state.ending == PLAYING:
        if is_last_round(state, tables[0]):
            state.ending = RECIPES_DONE
        elif state.filled == 0 and not state.cooked_this_round:
            state.ending = BARE_FRIDGE
        else:
            state.ending = ROUND_LIMIT
    if state.ending != FORFEIT:
        add_final_points(state, tables[0])
