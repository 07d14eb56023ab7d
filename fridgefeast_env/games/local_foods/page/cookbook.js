// Every recipe, with the foods that the viewer holds for it. The nearest to being cooked come first.
import { picture } from "../../page/cards.js";
import { el } from "../../page/dom.js";
import { STORES, cardsFor, pantryOf } from "./forecast.js";

/** `visited` is the key of the store that the viewer is in, if any. */
export function cookbook({ view, cards }, visited) {
  const pantry = pantryOf(cards, view.players[view.seat]);
  const stores = visited ? [visited] : STORES.map((store) => store.key);
  const stateOf = (name, card) => {
    if (card) return "held";
    return stores.some((store) => Object.hasOwn(view.stores[store], name)) ? "on-sale" : "missing";
  };
  const entries = cards.recipes.map((recipe) => {
    const states = cardsFor(recipe.needs, pantry).map((card, place) => stateOf(recipe.needs[place], card));
    const count = (state) => states.filter((one) => one === state).length;
    return { recipe, states, missing: count("missing"), toBuy: count("on-sale") };
  });
  entries.sort((one, other) => one.missing - other.missing || one.toBuy - other.toBuy);
  const items = entries.map(({ recipe, states }) =>
    el(
      "li",
      el("h3", recipe.name, el("span.faint", ` scores its cards' points ×${recipe.needs.length}`)),
      el(
        "div.chips",
        recipe.needs.map((name, place) =>
          el(`span.chip.${states[place]}`, picture(name, cards.foods), name, states[place] === "held" && " ✓"),
        ),
      ),
    ),
  );
  const legend = el(
    "p.chips",
    el("span.chip.held", "held ✓"),
    el("span.chip.on-sale", visited ? "on sale here" : "on sale"),
    el("span.chip.missing", "not on sale"),
  );
  return el("section.panel.wide", el("div.cookbook-top", el("h2", "Recipes"), legend), el("ul.plain.cookbook", items));
}
