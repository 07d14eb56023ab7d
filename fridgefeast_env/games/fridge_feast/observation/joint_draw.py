"""Drawing up to three seats' secrets exactly, by the product of their weights, so that no two hold the same card."""

import numpy as np

from ....engine.arrays import Doubles, Flags

SEATS = 3


def draw_distinct(
    weights: Doubles, has_recipe: Flags, has_goal: Flags, count: int, generator: np.random.Generator
) -> Doubles | None:
    """`count` draws, each like `weights` (seats, recipes, goals) but with a single 1 for each seat.

    A seat that lacks a kind of secret clashes with nobody over it. The result is None if every draw would clash.
    """
    seats, recipes, goals = weights.shape
    absent = SEATS - seats
    first, second, third = np.concatenate([weights, np.ones((absent, recipes, goals))])
    recipe_12, recipe_13, recipe_23 = _may_pair(np.pad(has_recipe, (0, absent)), recipes)
    goal_12, goal_13, goal_23 = _may_pair(np.pad(has_goal, (0, absent)), goals)

    left_for_third = np.einsum("rg,ar,br,xg,yg->axby", third, recipe_13, recipe_23, goal_13, goal_23, optimize=True)
    joint = np.einsum("ax,by,ab,xy,axby->axby", first, second, recipe_12, goal_12, left_for_third)
    if not joint.any():
        return None
    drawn = generator.choice(joint.size, count, p=joint.ravel() / joint.sum())
    chosen = np.zeros((count, SEATS, recipes, goals))
    for row, (recipe_1, goal_1, recipe_2, goal_2) in enumerate(zip(*np.unravel_index(drawn, joint.shape), strict=True)):
        left = third * np.outer(recipe_13[recipe_1] * recipe_23[recipe_2], goal_13[goal_1] * goal_23[goal_2])
        chosen[row, 0, recipe_1, goal_1] = 1
        chosen[row, 1, recipe_2, goal_2] = 1
        chosen[row, 2].flat[generator.choice(left.size, p=left.ravel() / left.sum())] = 1
    return np.ascontiguousarray(chosen[:, :seats])


def _may_pair(holds: Flags, cards: int) -> list[Doubles]:
    """For seats 1 and 2, 1 and 3, and 2 and 3: a 1 for each two cards that they may hold at once."""
    return [1 - np.eye(cards) * (holds[one] and holds[other]) for one, other in ((0, 1), (0, 2), (1, 2))]
