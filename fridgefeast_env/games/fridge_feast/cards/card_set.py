"""A card set: its schema, and the checks that span several cards."""

from collections import Counter
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ....core.contract import CardSet
from ....engine.arrays import Ints
from ....io.card_lint import lookalikes, mistyped_tags, warn_of
from ....io.checks import AnyCase, Model, Name, Names, Whole, at, between, fold, within
from ..rules.state import CELLS, MAX_CARDS, MAX_GOALS, MAX_INGREDIENTS, MAX_NEEDS, MAX_RECIPES, RECIPES_TO_END


class Ingredient(Model):
    name: Name
    copies: Annotated[int, between(1, MAX_CARDS), Whole]
    condiment: bool = False


class Recipe(Model):
    name: Name
    points: Annotated[int, between(0, 100), Whole]
    needs: list[Name] = Field(min_length=1, max_length=MAX_NEEDS)
    tags: list[Name] = Field([], max_length=16)

    def has_tag(self, tag: str | None) -> bool:
        """Whether a goal with this tag, or with none, counts the recipe."""
        return tag is None or fold(tag) in map(fold, self.tags)


class Goal(Model):
    name: Name
    points: Annotated[int, between(0, 100), Whole]
    count: Annotated[Literal["recipes", "private", "public", "spoiled"], AnyCase]
    tag: Name | None = None
    at_least: Annotated[int, between(0, MAX_CARDS), Whole] | None = None
    at_most: Annotated[int, between(0, MAX_CARDS), Whole] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.at_least is None) == (self.at_most is None):
            raise ValueError("give one of at_least and at_most")
        if self.tag is not None and self.count == "spoiled":
            raise ValueError("a goal that counts spoiled cards takes no tag")
        return self

    def in_words(self) -> str:
        """What meets the goal, such as "cook at least 2 taco recipes"."""
        bound = f"at least {self.at_least}" if self.at_most is None else f"at most {self.at_most}"
        if self.count == "spoiled":
            return f"use {bound} spoiled cards"
        kind = None if self.count == "recipes" else self.count
        return " ".join(filter(None, ["cook", bound, kind, self.tag, "recipes"]))


class Cards(CardSet):
    ingredients: list[Ingredient] = Field(min_length=1, max_length=MAX_INGREDIENTS)
    recipes: list[Recipe] = Field(min_length=1, max_length=MAX_RECIPES)
    goals: list[Goal] = Field([], max_length=MAX_GOALS)

    @cached_property
    def ingredient_names(self) -> Names:
        return Names((card.name for card in self.ingredients), "ingredient")

    @cached_property
    def recipe_names(self) -> Names:
        return Names((card.name for card in self.recipes), "recipe")

    @cached_property
    def goal_names(self) -> Names:
        return Names((card.name for card in self.goals), "goal")

    @property
    def needs(self) -> Ints:
        """(recipes, ingredients): the copies that each recipe takes."""
        return np.array([[recipe.needs.count(card.name) for card in self.ingredients] for recipe in self.recipes])

    @property
    def total(self) -> int:
        return sum(card.copies for card in self.ingredients)

    @model_validator(mode="after")
    def _check(self) -> Self:
        """Check the cards against each other, and spell each mention of a name as its card does."""
        if self.total > MAX_CARDS:
            raise ValueError(f"ingredients: {self.total} copies in all, over the limit of {MAX_CARDS}")
        if self.total < CELLS:
            raise ValueError(f"ingredients: too few cards to deal: {self.total} copies, and the fridge takes {CELLS}")
        ingredients = self.ingredient_names
        for number, recipe in enumerate(self.recipes):
            with at("recipes", number, "needs"), within(f"recipe {recipe.name!r}"):
                recipe.needs[:] = map(ingredients.match, recipe.needs)
        tags = Names({fold(tag): tag for recipe in self.recipes for tag in recipe.tags}.values(), "tag")
        for number, goal in enumerate(self.goals):
            with at("goals", number, "tag"), within(f"goal {goal.name!r}"):
                if goal.tag is not None:
                    tags.match(goal.tag)
        warn_of(self._likely_mistakes())
        return self

    def _likely_mistakes(self) -> list[str]:
        """What is legal, but was probably meant otherwise."""
        tags = {f"recipe {recipe.name!r}": recipe.tags for recipe in self.recipes}
        counted = {goal.tag: f"goal {goal.name!r}" for goal in self.goals if goal.tag is not None}
        return mistyped_tags(tags, counted) + lookalikes(self.ingredient_names, self.recipe_names, self.goal_names)

    def flaws(self) -> list[str]:
        """Likely mistakes, recipes that can never be cooked, and goals that are never met or always met."""
        copies = {card.name: card.copies for card in self.ingredients}
        condiments = {card.name for card in self.ingredients if card.condiment}
        flaws = self._likely_mistakes()
        possible = []
        for recipe in self.recipes:
            short = [(name, count) for name, count in Counter(recipe.needs).items() if count > copies[name]]
            if short:
                name, count = short[0]
                flaws.append(f"recipe {recipe.name!r} can never be cooked: it needs {count} {name}, of {copies[name]}")
            else:
                possible.append(recipe)
        for goal in self.goals:
            if goal.count == "spoiled":
                spoilable = sorted(sum(need not in condiments for need in recipe.needs) for recipe in possible)
                supply = sum(count for name, count in copies.items() if name not in condiments)
                most = min(sum(spoilable[-RECIPES_TO_END:]), supply)
            else:
                most = min(sum(recipe.has_tag(goal.tag) for recipe in possible), RECIPES_TO_END)
            if (goal.at_least or 0) > most:
                flaws.append(f"goal {goal.name!r} can never be met: it needs {goal.at_least}, and {most} is the most")
            if goal.at_least == 0 or (goal.at_most is not None and goal.at_most >= most):
                flaws.append(f"goal {goal.name!r} is always met: it asks to {goal.in_words()}")
        return flaws
