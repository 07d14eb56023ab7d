// The keys of a view of Fridge Feast. What another engine may leave out is null or undefined here.
/** @import { FridgeFeastLayout } from "../types.d.ts" */
import { namesOf } from "../lists.js";
import { entry, flag, ifGiven, list, oneOf, optional, orNull, text, whole, withDefault } from "../shapes.js";
import { MAX_SEATS, sharedKeys, sharedOptions } from "../view.js";
import { MAX_CARDS, SIDE } from "./rules.js";

const MAX_NEEDS = 8;
const MAX_ROUNDS = 1000;

/** @typedef {ReturnType<ReturnType<typeof viewReader>>} Draft */

export function viewReader(/** @type {FridgeFeastLayout} */ layout) {
  const ingredient = oneOf("ingredient", namesOf(layout.cards.ingredients));
  const recipe = oneOf("recipe", namesOf(layout.cards.recipes));
  const pile = list(ingredient, 0, MAX_CARDS);
  const cell = orNull(entry({ name: ingredient, spoiled: withDefault(flag, false) }));
  const sides = list(oneOf("side", ["fresh", "spoiled"]), 0, MAX_NEEDS);
  const options = entry({
    ...sharedOptions,
    goal_cards: withDefault(flag, layout.options.goal_cards),
    creative_chef: withDefault(flag, layout.options.creative_chef),
    max_rounds: withDefault(whole(1, MAX_ROUNDS), layout.options.max_rounds),
  });
  const player = entry({
    fresh: pile,
    spoiled: pile,
    completed: list(entry({ name: recipe, private: withDefault(flag, false) }), 0, MAX_CARDS),
    spoiled_used: optional(pile),
    private_recipe: ifGiven(orNull(recipe)),
    goal: ifGiven(orNull(text)), // It names a card only in a game with goal cards.
    has_private_recipe: ifGiven(flag),
    has_goal: withDefault(flag, true),
  });
  return entry({
    ...sharedKeys(layout),
    options: withDefault(options, {}),
    round: whole(1, Infinity),
    phase: oneOf("phase", ["act", "cook", "choose", "over"]),
    cooked_this_round: optional(flag),
    choice: optional(entry({ recipe, sides: withDefault(sides, []) })),
    fridge: list(list(cell, 0, SIDE), SIDE, SIDE),
    ingredient_discard: optional(pile),
    recipe_discard: optional(list(recipe, 0, MAX_CARDS)),
    public_recipes: list(orNull(recipe), 0, 2),
    top_card: ifGiven(orNull(ingredient)),
    ingredient_deck_size: optional(whole(0, MAX_CARDS)),
    recipe_deck_size: optional(whole(0, MAX_CARDS)),
    players: list(player, 2, MAX_SEATS),
  });
}
