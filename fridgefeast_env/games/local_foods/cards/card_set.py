"""A card set: its schema, and the checks that span several cards."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from ....core.contract import CardSet
from ....io.card_lint import lookalikes, warn_of
from ....io.checks import AnyCase, Model, Name, Names, Whole, at, between, within
from ..rules.state import (
    INSTANT_POINTS,
    MAX_FOODS,
    MAX_HOUSES,
    MAX_NEEDS,
    MAX_PRICE,
    MAX_RECIPES,
    STORE_POINTS,
    STORE_SLOTS,
    STORES,
)

Fare = Annotated[int, between(0, MAX_PRICE), Whole]


def by_store(entry: "Food | House") -> list[Any]:
    """A food's offers or a house's fares, in the order of the stores."""
    return [getattr(entry, store) for store in STORES]


class Offer(Model):
    price: Annotated[int, between(1, MAX_PRICE), Whole]
    origin: Annotated[Literal["local", "regional", "national", "fair trade"], AnyCase]


class Food(Model):
    name: Name
    instant: bool = False
    market: Offer | None = None
    grocery: Offer | None = None
    super_center: Offer | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.instant and (self.market or self.grocery):
            raise ValueError("only the super center sells instant meals")
        return self

    def points(self, store: int) -> int:
        return INSTANT_POINTS if self.instant else STORE_POINTS[store]


class Recipe(Model):
    name: Name
    needs: list[Name] = Field(min_length=2, max_length=MAX_NEEDS)


class House(Model):
    name: Name
    market: Fare
    grocery: Fare
    super_center: Fare

    @model_validator(mode="after")
    def _check(self) -> Self:
        if by_store(self).count(min(by_store(self))) > 1:
            raise ValueError("the lowest fare marks the closest store, so it may not be tied")
        return self

    @property
    def closest(self) -> int:
        return by_store(self).index(min(by_store(self)))


class Cards(CardSet):
    foods: list[Food] = Field(min_length=1, max_length=MAX_FOODS)
    recipes: list[Recipe] = Field(min_length=1, max_length=MAX_RECIPES)
    houses: list[House] = Field(min_length=5, max_length=MAX_HOUSES)

    @cached_property
    def food_names(self) -> Names:
        return Names((card.name for card in self.foods), "food")

    @cached_property
    def recipe_names(self) -> Names:
        return Names((card.name for card in self.recipes), "recipe")

    @cached_property
    def house_names(self) -> Names:
        return Names((card.name for card in self.houses), "house")

    def food(self, name: str) -> Food:
        return self.foods[self.food_names.number(name)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        """Check the cards against each other, and spell each mention of a name as its card does."""
        for store, slots in zip(STORES, STORE_SLOTS, strict=True):
            sold = sum(getattr(food, store) is not None for food in self.foods)
            if sold <= slots:
                raise ValueError(
                    f"foods: too few cards to deal: {store} sells {sold}, and needs more than its {slots} slots"
                )
        for number, recipe in enumerate(self.recipes):
            with at("recipes", number, "needs"), within(f"recipe {recipe.name!r}"):
                recipe.needs[:] = map(self.food_names.match, recipe.needs)
                for need in recipe.needs:
                    if self.food(need).instant:
                        raise ValueError(f"{need!r} is an instant meal, which no recipe may use")
        warn_of(self._likely_mistakes())
        return self

    def _likely_mistakes(self) -> list[str]:
        """What is legal, but was probably meant otherwise."""
        return lookalikes(self.food_names, self.recipe_names, self.house_names)

    def flaws(self) -> list[str]:
        """Likely mistakes, foods that no store sells, and the recipes that need them."""
        flaws = self._likely_mistakes()
        for food in self.foods:
            if not any(by_store(food)):
                needing = [recipe.name for recipe in self.recipes if food.name in recipe.needs]
                flaws += [f"recipe {name!r} can never be cooked: no store sells {food.name}" for name in needing]
                if not needing:
                    flaws.append(f"food {food.name!r} never comes into play: no store sells it")
        return flaws
