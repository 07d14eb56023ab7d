// A meal is put together in the page, and sent when it is served. Until then, any step can be taken back.
import { named } from "../../page/cards.js";
import {
  LARGEST_MEAL,
  SMALLEST_MEAL,
  STORES,
  actionsOf,
  cardsFor,
  foodWanted,
  pantryOf,
  pointsOf,
} from "./forecast.js";

const NO_DISH = { recipe: null, lone_food: null, recipe_items: 0, recipe_points: 0 };

/** The stores whose card for the food that the dish needs next is in the pantry. */
function storesToPick(view, cards) {
  const food = foodWanted(cards, view.meal);
  return STORES.filter((store) => food && Object.hasOwn(view.players[view.seat].pantry[store.key], food));
}

/** Move a card from the pantry to the plate, and give the event. */
function useCard(view, cards, store) {
  const { meal, seat } = view;
  const food = foodWanted(cards, meal);
  const shelf = view.players[seat].pantry[store.key];
  if (--shelf[food] === 0) delete shelf[food];
  meal.items += 1;
  meal.recipe_items += 1;
  meal.recipe_points += pointsOf(named(cards.foods, food), store);
  if (meal.recipe_items === (named(cards.recipes, meal.recipe)?.needs.length ?? 1))
    Object.assign(meal, NO_DISH, { points: meal.points + meal.recipe_points * meal.recipe_items });
  return { type: "use", seat, food, store: store.key };
}

function isLegal(view, cards, pantry, { kind, subject }) {
  if (foodWanted(cards, view.meal)) return kind === "card" && storesToPick(view, cards).includes(subject);
  if (kind === "serve") return view.meal.items >= SMALLEST_MEAL;
  const needs = { recipe: subject?.needs, lone: [subject?.name] }[kind];
  return needs && view.meal.items + needs.length <= LARGEST_MEAL && cardsFor(needs, pantry).every(Boolean);
}

/** The view and the events after a step of a meal. If it `isWhole`, the server will serve it unasked. */
export function draft(scene, action) {
  const { cards } = scene;
  const { kind, subject } = actionsOf(cards)[action];
  if (!["recipe", "lone", "card"].includes(kind)) return null;
  const view = structuredClone(scene.view);
  const events = [...scene.events];
  if (kind === "card") events.push(useCard(view, cards, subject));
  else view.meal[kind === "lone" ? "lone_food" : "recipe"] = subject.name;
  if (kind === "recipe") events.push({ type: "recipe", seat: view.seat, name: subject.name });
  while (storesToPick(view, cards).length === 1) events.push(useCard(view, cards, storesToPick(view, cards)[0]));

  const pantry = pantryOf(cards, view.players[view.seat]);
  view.legal_actions = actionsOf(cards).flatMap((move, id) => (isLegal(view, cards, pantry, move) ? [id] : []));
  return { view, events, isWhole: view.meal.items === LARGEST_MEAL || pantry.length === 0 };
}
