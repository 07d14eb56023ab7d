// The fridge: sixteen places that never move, whatever is taken from them.
import { named, picture } from "../../page/cards.js";
import { el } from "../../page/dom.js";
import { SIDE, isCondiment, lacking, recipesInReach, taking } from "./forecast.js";

export function fridge(scene) {
  const { view, cards, events, told } = scene;
  const recipes = recipesInReach(view)
    .filter(Boolean)
    .map((name) => named(cards.recipes, name));
  const wanted = recipes.flatMap((recipe) => lacking(recipe, view.players[view.seat]));
  const recent = events.slice(told ?? events.length);
  const places = view.fridge
    .flat()
    .map((card, cell) => (card ? food(scene, card, cell, wanted, recent) : gap(scene, cell, recent)));
  const size = el("span.roomy", `(${view.ingredient_deck_size} in the deck)`);
  const next = view.top_card
    ? ["Next card:", picture(view.top_card, cards.ingredients), el("span.next", view.top_card), size]
    : "The deck is empty";
  const legend = el(
    "p.faint.fridge-legend",
    el("span", el("b.good", "★"), " a recipe needs it"),
    el("span", el("b.bad", "⚠2"), " taking it ruins 2 others"),
    el("span", el("b.keeps", "∞"), " never spoils"),
  );
  return [el("section", { "aria-label": "The fridge" }, el("div.fridge", places), el("p.faint.deck", next)), legend];
}

function food({ view, cards, move }, card, cell, wanted, recent) {
  const { spoils, rots } = taking(view, cards, cell);
  const harmed = spoils.length + (rots === null ? 0 : 1);
  const keeps = isCondiment(cards, card.name);
  const isNew = recent.some((event) => event.cells?.includes(cell));
  return move(
    ["food", card.spoiled && "spoiled", keeps && "condiment", isNew && "changed"].filter(Boolean).join("."),
    cell,
    { "data-place": cell },
    picture(card.name, cards.ingredients),
    el("span.label", card.name),
    card.spoiled && el("span.stamp", "SPOILED"),
    el("span.unseen", `, row ${Math.floor(cell / SIDE) + 1}, column ${(cell % SIDE) + 1}`),
    keeps && el("span.badge.keeps", "∞"),
    wanted.includes(card.name) && el("span.badge.good", "★"),
    harmed > 0 && el("span.badge.bad", `⚠${harmed}`),
  );
}

/** An empty place. If it was emptied since the viewer's last move, it says who took what. */
function gap({ names }, cell, recent) {
  const event = recent.findLast((one) => one.cell === cell);
  if (event?.type !== "take") return el("div.food.gap");
  return el(
    `div.food.gap.taken.seat-${event.seat}`,
    el("span.label.name", names[event.seat]),
    el("span.label", `took ${event.name}`),
  );
}
