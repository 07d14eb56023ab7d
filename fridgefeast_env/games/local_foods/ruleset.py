"""Local Foods' side of the game contract."""

from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

import numpy as np

from ...core.abilities import (
    AbsurdMoves,
    HasAbsurdMoves,
    HasBalanceTables,
    HasPage,
    HasPictures,
    HasRandomCards,
    HasRulesText,
    HasSearchPlan,
    HasTasks,
    SearchPlan,
    Tally,
)
from ...core.card_inputs import CardInputs, HasCardInputs
from ...core.completion import Completion, HasLooseViews
from ...core.contract import Json
from ...engine.arrays import Doubles, Floats, Ints, Record, Records
from ...engine.layout import Part
from .cards import balance_tables, random_sets, training_sets
from .cards.card_set import Cards
from .engine import ENGINE
from .observation import absurd_moves, card_inputs, layout
from .render import how_to_play, narration, text
from .rules import score_parts, tables
from .rules.state import ENDINGS, STATE
from .views import completion, position, schema

if TYPE_CHECKING:
    from PIL.Image import Image

FOLDER = Path(__file__).parent


class LocalFoods(
    HasRandomCards,
    HasLooseViews,
    HasPictures,
    HasPage,
    HasBalanceTables,
    HasTasks,
    HasRulesText,
    HasSearchPlan,
    HasCardInputs,
    HasAbsurdMoves,
):
    name = "local_foods"
    version = 0
    title = "Local Foods"
    standard_file = FOLDER / "cards" / "standard.toml"
    tasks_file = FOLDER / "tasks.toml"
    exploit_file = FOLDER / "exploit.toml"
    page_folder = FOLDER / "page"
    endings = ENDINGS
    typical_margin = 80
    forecast_discounts = 0.85, 0.97  # A turn has about twelve decisions.
    skill_dial = 1.23, 1.5
    search = SearchPlan(simulations=40, turns=1, value_weight=30, valued_turn=8, review_worlds=(16, 3, 112))
    shipped_searches = MappingProxyType(
        {
            "master-v1": SearchPlan(40, 1, 30, avoids_absurd_moves=False, trusts_results=False),
            "master-v2": SearchPlan(40, 1, 600),
        }
    )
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

    @classmethod
    def random_cards(cls, seed: int, same_layout: bool) -> Json:
        return random_sets.random_cards(seed, same_layout)

    def parts(self) -> list[Part]:
        return layout.parts(self.seats, len(self.cards.foods), len(self.cards.recipes), len(self.cards.houses))

    def card_inputs(self) -> CardInputs:
        return card_inputs.card_inputs(self.cards, self.options, self.layout)

    @classmethod
    def training_options(cls, generator: np.random.Generator) -> Json:
        return training_sets.training_options(generator)

    def absurd_moves(self, observations: Floats) -> AbsurdMoves:
        return absurd_moves.absurd_moves(self.layout, observations, self.num_actions)

    def action_names(self) -> list[str]:
        return [name for _, name in narration.actions(self.cards)]

    def fill_tables(self, record: Record) -> None:
        tables.fill(record, self.cards, self.options)

    def stored(self) -> Json:
        """`rotate_first_player` is written only when it is on, so that other games are stored as `_v0` was released."""
        stored = super().stored()
        if not self.options.rotate_first_player:
            del stored["options"]["rotate_first_player"]
        return stored

    def fine_tuning(self) -> Json:
        """A game has hundreds of moves, so a move's worth shows late, and more in the margin than in the win."""
        return super().fine_tuning() | {"rollout": 64, "gae_lambda": 0.95, "margin_weight": 2.0}

    def score_parts(self, states: Records) -> dict[str, Ints]:
        return score_parts.score_parts(states, self.seats)

    def write_position(self, state: Record) -> Json:
        return position.write_position(self.cards, self.seats, state)

    def read_position(self, written: schema.Position, one: Records) -> None:
        position.read_position(self.cards, self.tables, written, one)

    def hide(self, written: Json, seat: int) -> Json:
        return {key: written[key] for key in schema.Board.model_fields}

    def read_view(self, seen: schema.View, one: Records) -> None:
        position.read_position(self.cards, self.tables, seen, one)

    def clock(self, state: Record) -> int:
        return int(state["day"])

    def complete_view(self, seen: schema.LooseView) -> Completion:
        return completion.complete(self.cards, self.options, seen)

    def describe(self, written: Json, action: int) -> str:
        return narration.describe(self.cards, written, action)

    def describe_seen(self, seen: Json, action: int) -> str:
        return self.describe(seen, action)

    def narrate(self, before: Json, action: int, after: Json, seat: int) -> list[Json]:
        return narration.narrate(self.cards, before, action, after, self.options.rotate_first_player)

    def draw_text(self, seen: Json) -> str:
        return text.draw_text(self.cards, seen)

    def details(self, seen: Json) -> list[str]:
        return text.details(self.cards, seen)

    def how_to_play(self) -> str:
        return how_to_play.how_to_play(self.options)

    def card_lists(self) -> dict[str, list[str]]:
        return how_to_play.card_lists(self.cards)

    def draw_picture(self, seen: Json) -> "Image":
        from .render.picture import draw_picture

        return draw_picture(self.cards, seen)

    def tally(self, states: Records, shares: Doubles) -> Tally:
        return balance_tables.tally(self.cards, states, shares)
