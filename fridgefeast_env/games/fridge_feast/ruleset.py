"""Fridge Feast's side of the game contract."""

from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

import numpy as np

from ...core.abilities import (
    AbsurdMoves,
    CardGraph,
    HasAbsurdMoves,
    HasBalanceTables,
    HasCardGraph,
    HasPage,
    HasPictures,
    HasRandomCards,
    HasRulesText,
    HasSearchPlan,
    HasSecrets,
    HasTasks,
    SearchPlan,
    Tally,
)
from ...core.card_inputs import CardInputs, HasCardInputs
from ...core.completion import Completion, HasLooseViews
from ...core.contract import Json
from ...engine.arrays import Doubles, Flags, Floats, Ints, Record, Records
from ...engine.layout import Part
from .cards import balance_tables, random_sets, training_sets
from .cards.card_set import Cards
from .engine import ENGINE
from .observation import absurd_moves, card_inputs, layout, secrets
from .render import how_to_play, narration, text
from .rules import score_parts, tables
from .rules.state import ACTIONS, COOK_FIRST, ENDINGS, EXCHANGE, PASS, PRIVATE, STATE, USE_FRESH, USE_SPOILED
from .views import completion, schema, to_json
from .views.from_json import Reader

if TYPE_CHECKING:
    from PIL.Image import Image

FOLDER = Path(__file__).parent
STANDARD_MARGIN = 10  # With other cards, it is in proportion to their points.


class FridgeFeast(
    HasRandomCards,
    HasLooseViews,
    HasCardInputs,
    HasPictures,
    HasPage,
    HasBalanceTables,
    HasTasks,
    HasRulesText,
    HasSearchPlan,
    HasSecrets,
    HasCardGraph,
    HasAbsurdMoves,
):
    name = "fridge_feast"
    version = 0
    title = "Fridge Feast"
    standard_file = FOLDER / "cards" / "standard.toml"
    tasks_file = FOLDER / "tasks.toml"
    exploit_file = FOLDER / "exploit.toml"
    page_folder = FOLDER / "page"
    endings = ENDINGS
    secret_actions = frozenset({PASS, USE_FRESH, USE_SPOILED})
    later_actions = frozenset(range(COOK_FIRST, ACTIONS))
    search = SearchPlan(simulations=240, turns=3, value_weight=280)
    shipped_searches = MappingProxyType(
        {
            "master-v1": SearchPlan(240, 3, 280, reads_secrets=False, avoids_absurd_moves=False, trusts_results=False),
            "master-v2": SearchPlan(240, 3, 280, avoids_absurd_moves=False, trusts_results=False),
            "master-v3": SearchPlan(144, 3, 560),
        }
    )
    skill_dial = 1.03, 1.0
    engine = ENGINE
    state_dtype = STATE
    tables_dtype = tables.TABLES
    options_model = schema.Options
    cards_model = Cards
    position_model = schema.Position
    view_model = schema.View
    loose_view_model = schema.LooseView

    options: schema.Options
    cards: Cards

    def __init__(self, options: schema.Options, cards: Cards) -> None:
        super().__init__(options, cards)
        self.typical_margin = STANDARD_MARGIN * card_inputs.point_unit(cards)
        self._needs = cards.needs

    @classmethod
    def random_cards(cls, seed: int, same_layout: bool) -> Json:
        return random_sets.random_cards(seed, same_layout)

    def parts(self) -> list[Part]:
        cards = self.cards
        longest = max(len(recipe.needs) for recipe in cards.recipes)
        return layout.parts(self.seats, len(cards.ingredients), len(cards.recipes), len(cards.goals), longest)

    def card_graph(self) -> CardGraph:
        return CardGraph(
            self.cards.needs,
            ingredients=("top_card", "discard", "in_deck", "in_fridge", "fresh", "spoiled"),
            places=("recipes", "recipe_discard"),
            used_up="completed",
            cells="fridge",
            ignored=("ending", "forfeiter", "completed_privately", "spoiled_used"),
        )

    def card_inputs(self) -> CardInputs:
        return card_inputs.card_inputs(self.cards, self.options, self.layout)

    @classmethod
    def training_options(cls, generator: np.random.Generator) -> Json:
        return training_sets.training_options(generator)

    def absurd_moves(self, observations: Floats) -> AbsurdMoves:
        return absurd_moves.absurd_moves(self.layout, self.tables[0], self._needs, observations)

    def secret_names(self) -> dict[str, list[str]]:
        goals = list(self.cards.goal_names) if self.options.goal_cards else ["none"]
        return {"private_recipe": list(self.cards.recipe_names), "goal": goals}

    def redraw_secrets(self, states: Records, seats: Ints, weights: Doubles) -> int:
        return secrets.redraw(states, self.tables, seats, weights)

    def possible_secrets(self, state: Record, observer: int) -> Flags:
        return secrets.possible(state, self.tables[0], observer)

    def give_secrets(self, states: Records, seat: int, chosen: Ints) -> None:
        secrets.give(states, seat, chosen)

    def shows_first_secret(self, action: int) -> bool:
        return action in (EXCHANGE, COOK_FIRST + PRIVATE)

    def action_names(self) -> list[str]:
        return narration.ACTION_NAMES

    def fill_tables(self, record: Record) -> None:
        tables.fill(record, self.cards, self.options)

    def score_parts(self, states: Records) -> dict[str, Ints]:
        in_play = {"creative_chef": self.options.creative_chef, "goal": self.options.goal_cards}
        parts = score_parts.score_parts(states, self.tables)
        return {name: points for name, points in parts.items() if in_play.get(name, True)}

    def write_position(self, state: Record) -> Json:
        return to_json.write_position(self.cards, self.seats, state)

    def read_position(self, written: schema.Position, one: Records) -> None:
        Reader(self.cards, self.options, self.tables, one).read_position(written)

    def hide(self, written: Json, seat: int) -> Json:
        return to_json.hide(written, seat)

    def read_view(self, seen: schema.View, one: Records) -> None:
        Reader(self.cards, self.options, self.tables, one).read_view(seen)

    def clock(self, state: Record) -> int:
        return int(state["round"])

    def remarks(self, state: Record) -> list[str]:
        return completion.remarks(state, self.seats)

    def complete_view(self, seen: schema.LooseView) -> Completion:
        return completion.complete(self.cards, self.options, seen)

    def describe(self, written: Json, action: int) -> str:
        return narration.describe(self.cards, written, action)

    def describe_seen(self, seen: Json, action: int) -> str:
        return narration.describe_seen(self.cards, seen, action)

    def narrate(self, before: Json, action: int, after: Json, seat: int) -> list[Json]:
        return narration.narrate(before, action, after, seat)

    def draw_text(self, seen: Json) -> str:
        return text.draw_text(self.cards, seen)

    def details(self, seen: Json) -> list[str]:
        return text.details(self.cards, seen)

    def how_to_play(self) -> str:
        return how_to_play.how_to_play(self.options)

    def card_lists(self) -> dict[str, list[str]]:
        return how_to_play.card_lists(self.cards, self.options)

    def draw_picture(self, seen: Json) -> "Image":
        from .render.picture import draw_picture

        return draw_picture(self.cards, seen)

    def tally(self, states: Records, shares: Doubles) -> Tally:
        return balance_tables.tally(self.cards, self.tables, states, shares)
