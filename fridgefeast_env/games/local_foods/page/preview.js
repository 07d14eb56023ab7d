// What a move will cost or score, in words.
import { listed, number, plural, sentences } from "../../page/words.js";
import {
  BIKE_LOAD,
  FAST_FOOD_POINTS,
  FAST_FOOD_PRICE,
  HUNGER_POINTS,
  LARGEST_MEAL,
  SMALLEST_MEAL,
  STORES,
  actionsOf,
  breakfastWith,
  cardsFor,
  closestStore,
  dishPoints,
  foodWanted,
  pantryOf,
  pointsOf,
  shopping,
} from "./forecast.js";

/** What a missed meal costs. */
export const MISSED = {
  fast_food: `eat fast food (${number(FAST_FOOD_POINTS)} points and $${FAST_FOOD_PRICE})`,
  hunger: `go hungry (${number(HUNGER_POINTS)} points)`,
};

export function preview(scene, action) {
  const move = actionsOf(scene.cards)[action];
  if (move.kind === "house") return house(move.subject);
  if (move.kind === "serve") return serve(scene);
  return scene.view.meal ? dish(scene, move) : trip(scene, move);
}

function house(card) {
  const fares = listed(STORES.map((store) => `$${card[store.key]} to the ${store.title}`));
  return { text: `From the ${card.name}, a drive costs ${fares}. Cycling to the ${closestStore(card).title} is free.` };
}

/** The recipes that one more card of a food would complete. */
export function completedBy(cards, pantry, name) {
  const isHeld = (recipe, held) => cardsFor(recipe.needs, held).every(Boolean);
  return cards.recipes.filter((recipe) => !isHeld(recipe, pantry) && isHeld(recipe, [...pantry, { name }]));
}

function trip({ view, cards }, move) {
  const { store, cost, money, items, evening, goesOut } = shopping(view, cards, move);
  const { kind, subject } = move;
  const parts = [];
  if (kind === "stay") parts.push("Stay home, and buy nothing today.");
  if (kind === "leave") parts.push("Go home.");
  if (kind === "drive") parts.push(`Drive to the ${store.title} for $${cost}, which leaves $${money}.`);
  if (kind === "cycle") parts.push(`Cycle to the ${store.title} for nothing. The bike carries ${BIKE_LOAD} items.`);
  if (kind === "buy") {
    const completed = completedBy(cards, pantryOf(cards, view.players[view.seat]), subject.name).map(
      (recipe) => recipe.name,
    );
    parts.push(
      `Buy ${subject.name}, worth ${plural(pointsOf(subject, store), "point")}, for $${cost}, which leaves $${money}.`,
    );
    if (completed.length) parts.push(`It completes ${listed(completed)}.`);
  }
  if (evening && store) parts.push(kind === "buy" ? "That ends your shopping." : "You can buy nothing there.");

  const isMissed = evening !== null && evening !== "meal";
  const breakfast = evening === "meal" && breakfastWith(view, items - SMALLEST_MEAL, money);
  if (isMissed) parts.push(`With ${plural(items, "item")} you cannot make a meal, so you will ${MISSED[evening]}.`);
  if (goesOut) parts.push("That is your third hungry day in a row: you will be out of the game.");
  if (evening === "meal") parts.push(`Then you make a meal from your ${items} items.`, tomorrow(breakfast));
  return { text: sentences(parts), isCostly: isMissed || Object.hasOwn(MISSED, breakfast) };
}

const tomorrow = (breakfast) =>
  Object.hasOwn(MISSED, breakfast) && `Too few are left for tomorrow morning, when you will ${MISSED[breakfast]}.`;

/** What is left of the pantry once `used` more cards have gone, and whether tomorrow's first meal is missed for it. */
function leftovers({ view, cards }, used) {
  const player = view.players[view.seat];
  const items = pantryOf(cards, player).length - used;
  return { items, warning: view.phase === "second_meal" && tomorrow(breakfastWith(view, items, player.money)) };
}

function serve(scene) {
  const { items, warning } = leftovers(scene, 0);
  return {
    text: sentences(
      `Serve the meal for ${plural(scene.view.meal.points, "point")}. You keep ${plural(items, "item")}.`,
      warning,
    ),
  };
}

function dish(scene, move) {
  const { view, cards } = scene;
  const { most, least, itemsAfter } = dishPoints(view, cards, move);
  const name = move.kind === "card" ? (view.meal.recipe ?? `${foodWanted(cards, view.meal)} alone`) : move.subject.name;
  const subject = { recipe: name, lone: `Alone, ${name}`, card: `With this card, ${name}` }[move.kind];
  const points =
    most === least ? plural(most, "point") : `${number(least)} to ${plural(most, "point")}, by the cards that you pick`;
  const { items, warning } = leftovers(scene, itemsAfter - view.meal.items);
  const isServed = itemsAfter === LARGEST_MEAL || items === 0;
  const text = sentences(
    `${subject} scores ${points}.`,
    `The meal then has ${plural(itemsAfter, "item")}${isServed ? ", and is served" : ""}.`,
    warning,
  );
  return {
    text,
    isCostly: Boolean(warning) && !leftovers(scene, Math.max(SMALLEST_MEAL - view.meal.items, 0)).warning,
  };
}
