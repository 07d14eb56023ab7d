"""The moves that a person would hold against a bot: ending the game while behind, and exchanging without end."""

import numpy as np

from ....core.abilities import AbsurdMoves
from ....engine.arrays import Flags, Floats, Ints, Record
from ....engine.layout import Layout
from ..rules.state import (
    ACT,
    ACTIONS,
    CHEF_POINTS,
    COOK,
    COOK_FIRST,
    COUNT_SPOILED,
    EXCHANGE,
    MAX_NEEDS,
    PASS,
    RECIPES_TO_END,
    SIDE,
)
from .indices import GoalPoints, GoalProgress, Size

# The least chance of taking a card grows with the turns that have brought every seat nothing. When no row has more
# than two cards, any take refills one for the next player, so all would rather wait; there it starts higher.
RESTRAINT_IN_A_STANDOFF = 0.05
RESTRAINT_ELSEWHERE = -0.04
RESTRAINT_A_TURN = 0.003
STALLED = 0.11  # From this restraint on, the game has clearly stalled, and it grows several times as fast.
STALLED_PACE = 4
MOST_RESTRAINT = 0.4


def absurd_moves(layout: Layout, tables: Record, needs: Ints, observations: Floats) -> AbsurdMoves:
    """`needs` is (recipes, ingredients)."""
    moves = np.zeros((len(observations), ACTIONS), np.bool_)
    restraint = _restraint_in_exchanging(layout, needs, observations)
    moves[:, EXCHANGE] = restraint > 0
    seen = layout.counts(observations, "phase", "recipes_done", "last_round")
    has_one_to_go = seen["recipes_done"][:, 0].sum(axis=1) == RECIPES_TO_END - 1
    may_end = (seen["phase"][:, COOK] == 1) & has_one_to_go & (seen["last_round"][:, 0] == 0)
    if may_end.any():
        moves[may_end, COOK_FIRST:PASS] = _ends_behind(layout, tables, needs, observations[may_end])
        restraint[may_end] = 1
    return AbsurdMoves(moves, restraint)


def _restraint_in_exchanging(layout: Layout, needs: Ints, observations: Floats) -> Floats:
    """An observation has no history, so past exchanges show only in how few cards the seats have for their turns."""
    seen = layout.counts(observations, "phase", "round", "hand_size", "completed", "sizes")
    cards_taken = seen["hand_size"] + seen["completed"] @ needs.sum(axis=1)
    idle_rounds = (seen["round"][:, 0] - 1 - cards_taken.max(axis=1)).clip(0)
    idle_turns = idle_rounds * cards_taken.shape[1]
    in_fridge = seen["sizes"][:, Size.FRIDGE]
    at_first = np.where(in_fridge <= 2 * SIDE, RESTRAINT_IN_A_STANDOFF, RESTRAINT_ELSEWHERE)
    can_take = (seen["phase"][:, ACT] == 1) & (in_fridge > 0)
    restraint = at_first + RESTRAINT_A_TURN * idle_turns
    restraint = np.maximum(restraint, STALLED + STALLED_PACE * (restraint - STALLED))
    return (restraint.clip(0, MOST_RESTRAINT) * can_take).astype(np.float32)


def _ends_behind(layout: Layout, tables: Record, needs: Ints, observations: Floats) -> Flags:
    """(rows, slots): whether cooking leaves the observer behind, with its best choice of cards and no rival's goal."""
    seen = layout.counts(observations, *layout.offsets)
    wanted = seen["recipes"] @ needs
    fewest = (wanted - seen["fresh"][:, :1]).clip(0).sum(axis=2, keepdims=True)
    most = np.minimum(wanted, seen["spoiled"][:, :1]).sum(axis=2, keepdims=True)
    spoiled = np.arange(MAX_NEEDS + 1).clip(fewest, most)  # (rows, slots, ways to cook)

    gains = seen["recipe_points"][:, :, None] - spoiled + _goal_points(tables, seen, spoiled)
    is_own = np.arange(seen["score"].shape[1]) == 0
    scores = seen["score"][:, None, None] + gains[..., None] * is_own  # with a further axis for the seats
    if tables["creative_chef"]:
        used = seen["spoiled_used"].sum(axis=2)[:, None, None] + spoiled[..., None] * is_own
        has_most = used == used.max(axis=3, keepdims=True)
        scores += CHEF_POINTS * (has_most & (has_most.sum(axis=3, keepdims=True) == 1))
    return (scores[..., 0] < scores.max(axis=3)).all(axis=2)


def _goal_points(tables: Record, seen: dict[str, Ints], spoiled: Ints) -> Ints:
    if not tables["goal_cards"]:
        return np.zeros_like(spoiled)
    goal = seen["goals"][:, 0].argmax(axis=1)[:, None, None]
    added = np.where(tables["goal_counts"][goal] == COUNT_SPOILED, spoiled, seen["recipe_counts"][:, :, None])
    count = seen["goal_progress"][:, GoalProgress.COUNT, None, None] + added
    is_met = (tables["goal_least"][goal] <= count) & (count <= tables["goal_most"][goal])
    return is_met * seen["goal_points"][:, GoalPoints.OFFERED, None, None]
