// What a move will cost or score, in words.
import { listed, number, plural, sentences } from "../../page/words.js";
import { afterMeal, bestShopping, missedInWords, shopping } from "./advice.js";
import { BIKE_LOAD, STORES, actionsOf, cardsFor, closestStore } from "./forecast.js";
import { dishPoints, foodWanted, pantryOf, pointsOf } from "./forecast.js";

export function preview(scene, action) {
  const move = actionsOf(scene.cards)[action];
  if (move.kind === "house") return house(move.subject);
  if (move.kind === "serve") return serve(scene);
  return scene.view.meal ? dish(scene, move) : trip(scene, move);
}

function house(card) {
  const fares = listed(STORES.map((store) => `$${card[store.key]} to the ${store.title}`));
  return {
    text: `Move into the ${card.name}. Driving costs ${fares}. Cycling to the ${closestStore(card).title} is free.`,
  };
}

/** The recipes that one more card of a food would complete. */
export function completedBy(cards, pantry, name) {
  const isHeld = (recipe, held) => cardsFor(recipe.needs, held).every(Boolean);
  return cards.recipes.filter((recipe) => !isHeld(recipe, pantry) && isHeld(recipe, [...pantry, { name }]));
}

const warning = (outcome) =>
  outcome.missed.length > 0 && `${outcome.goesOn ? "At best, you" : "You"} will then ${missedInWords(outcome)}.`;

function trip({ view, cards }, move) {
  const outcome = shopping(view, cards, move);
  const { store, cost, money, items, goesOn } = outcome;
  const { kind, subject } = move;
  const parts = [];
  if (kind === "stay") parts.push("Stay home, and buy nothing today.");
  if (kind === "leave") parts.push(`Go home with ${plural(items, "item")} in your pantry.`);
  if (kind === "drive") parts.push(`Drive to the ${store.title} for $${cost}, which leaves $${money}.`);
  if (kind === "cycle") parts.push(`Cycle to the ${store.title} for nothing. The bike carries ${BIKE_LOAD} items.`);
  if (kind === "buy") {
    const completed = completedBy(cards, pantryOf(cards, view.players[view.seat]), subject.name);
    parts.push(
      `Buy ${subject.name}, worth ${plural(pointsOf(subject, store), "point")}, for $${cost}, which leaves $${money}.`,
      completed.length > 0 && `It completes ${listed(completed.map((recipe) => recipe.name))}.`,
    );
  }
  if (store && !goesOn) parts.push(kind === "buy" ? "That ends your shopping." : "You can buy nothing there.");
  const best = bestShopping(view, cards);
  const isCostly = outcome.loss > best.loss;
  const smaller = best.missed.length ? `loses only ${-best.points} points` : "misses no meal";
  const other = outcome.goesOut ? "keeps you in" : smaller;
  parts.push(warning(outcome), isCostly && `Another move ${other}.`);
  return { text: sentences(parts), isCostly, repeats: kind === "buy" };
}

function serve({ view, cards }) {
  const outcome = afterMeal(view, cards, 0);
  const kept = pantryOf(cards, view.players[view.seat]).length;
  const text = sentences(
    `Serve the meal for ${plural(view.meal.points, "point")}. You keep ${plural(kept, "item")}.`,
    warning(outcome),
    outcome.isWorse && "A smaller meal would leave more.",
  );
  return { text, isCostly: outcome.isWorse };
}

function dish({ view, cards }, move) {
  const { most, least, itemsAfter } = dishPoints(view, cards, move);
  const { kind, subject } = move;
  const food = foodWanted(cards, view.meal);
  const what = {
    recipe: `Cook ${subject.name}: it`,
    lone: `Eat ${subject.name} alone: it`,
    card: `Use the ${food} from the ${subject.title}: ${view.meal.recipe ?? "it"}`,
  }[kind];
  const points =
    most === least ? plural(most, "point") : `${number(least)} to ${plural(most, "point")}, by the cards that you pick`;
  const outcome = afterMeal(view, cards, itemsAfter - view.meal.items);
  const text = sentences(
    `${what} scores ${points}. The meal then has ${plural(itemsAfter, "item")}.`,
    outcome.isWorse && warning(outcome),
  );
  return { text, repeats: kind === "lone" };
}
