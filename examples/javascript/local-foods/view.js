// Reading a view of Local Foods as the server does: fit another engine's view to our rules, and refuse what cannot be.
/** @import { LocalFoodsCards as Cards, LocalFoodsLayout } from "../types.d.ts" */
/** @import { Draft } from "./shape.js" */
import { count, named, namesOf } from "../lists.js";
import { refuse } from "../shapes.js";
import { checkTurn } from "../view.js";
import { closestStore, foodWanted, held, items, storesHeld, turnOf } from "./rules.js";
import { GO_HOME, HUNGRY_DAYS_TO_LOSE, LARGEST_MEAL, MAX_DAYS, SERVE, SMALLEST_MEAL } from "./rules.js";
import { STORE_POINTS, STORE_SLOTS, STORES, USE_CARD, WEEK } from "./rules.js";
import { viewReader } from "./shape.js";

const NO_MEAL = { items: 0, points: 0, recipe: null, recipe_items: 0, recipe_points: 0, lone_food: null };
const BEST_ITEM = 25; // The most that one card scores: the market's, in a recipe of five.

/** @typedef {Draft & { options: { days: number } }} Table A view with every key, and each name as its card spells it. */

/**
 * `onlyAction` is the answer if the view asks about a step with no choice. The table then stands at another step.
 * @type {(view: unknown, layout: LocalFoodsLayout) => { table: Table, assumed: string[], onlyAction: number | null }}
 */
export function readView(view, layout) {
  const { cards } = layout;
  const draft = viewReader(layout)(view, "");
  checkTurn(draft, layout);
  /** @type {string[]} */
  const assumed = [];
  const table = withDayFitted(draft, layout.options.days, assumed);
  table.options.rotate_first_player ??= layout.options.rotate_first_player ?? false;
  fitHouses(table, cards, assumed);
  const onlyAction = fitTrip(table, assumed) ?? answerIdleMeal(table, cards, assumed);
  checkTable(table, cards);
  checkMeal(table, cards);

  // The first day has one meal, so that one decides whether it is a hungry day.
  const isPastFirstMeal = table.phase !== "house" && table.phase !== "first_meal";
  table.hungry_morning = isPastFirstMeal && (table.hungry_morning || table.day === 1);
  return { table, assumed, onlyAction };
}

const isAtMeal = (/** @type {Table} */ { phase }) => phase === "first_meal" || phase === "second_meal";

/** @type {(draft: Draft, usualDays: number, assumed: string[]) => Table} */
function withDayFitted(draft, usualDays, assumed) {
  let days = draft.options.days ?? usualDays;
  if (draft.day > days && draft.options.days === undefined) {
    days = Math.ceil(Math.min(draft.day, MAX_DAYS) / WEEK) * WEEK;
    assumed.push(`options.days: not given, so the game lasts ${days} days`);
  }
  if (draft.day > days) assumed.push(`day: ${draft.day} is past the game's last, so it is read as day ${days}`);
  return { ...draft, day: Math.min(draft.day, days), options: { ...draft.options, days } };
}

/** In our rules a house is picked on its player's first turn, and is never shared. The mover's is left as it is. */
function fitHouses(/** @type {Table} */ table, /** @type {Cards} */ cards, /** @type {string[]} */ assumed) {
  const free = namesOf(cards.houses).filter((house) => table.players.every((player) => player.house !== house));
  const taken = [table.players[table.player].house];
  table.players.forEach((player, seat) => {
    if (seat === table.player || player.house === null) return;
    if (table.day === 1 && table.phase !== "house" && turnOf(table, seat) > turnOf(table, table.player)) {
      assumed.push(`players[${seat}].house: not picked yet, since that player has had no turn`);
      player.house = null;
    } else if (taken.includes(player.house)) {
      player.house = free.shift() ?? player.house;
      assumed.push(`players[${seat}].house: it is shared, so it is read as '${player.house}'`);
    } else {
      taken.push(player.house);
    }
  });
}

/** @type {(table: Table, assumed: string[]) => number | null} */
function fitTrip(table, assumed) {
  if (table.trip !== null && table.phase === "second_meal") {
    assumed.push("trip: it is over, since the second meal has begun");
    table.trip = null;
  } else if (table.trip?.bike_room === 0 && table.phase === "shop") {
    assumed.push("trip: the bike is full, so the only move is to go home");
    table.trip.bike_room = 1;
    return GO_HOME;
  }
  return null;
}

/**
 * Our rules skip a step with nothing to choose, but another engine may ask: then give its one action.
 * @type {(table: Table, cards: Cards, assumed: string[]) => number | null}
 */
function answerIdleMeal(table, cards, assumed) {
  if (!isAtMeal(table) || (table.phase === "first_meal" && table.day === 1)) return null;
  const { meal } = table;
  const { pantry } = table.players[table.player];
  const left = items(pantry);
  const answer = (/** @type {number} */ action, /** @type {string} */ reason) => {
    assumed.push(`meal: ${reason}`);
    Object.assign(table, { phase: "travel", meal: NO_MEAL });
    return action;
  };

  if (meal.recipe !== null || meal.lone_food !== null) {
    const food = meal.recipe !== null && meal.lone_food !== null ? null : foodWanted(cards, meal);
    const stores = food === null ? [] : storesHeld(pantry, food);
    if (stores.length === 1 && meal.items < LARGEST_MEAL && meal.items + left >= SMALLEST_MEAL) {
      return answer(USE_CARD + stores[0], "only one store's card of this food is held, so there is no choice");
    }
  } else if (meal.items === 0 && left < SMALLEST_MEAL) {
    return answer(SERVE, "there are too few items for one, so serving stands for fast food or hunger");
  } else if (meal.items === LARGEST_MEAL || (meal.items >= SMALLEST_MEAL && left === 0)) {
    return answer(SERVE, "nothing can be added, so the only move is to serve it");
  }
  return null;
}

function checkTable(/** @type {Table} */ table, /** @type {Cards} */ cards) {
  const { day, phase, trip } = table;
  const mover = table.players[table.player];
  table.stores.forEach((shelf, store) => {
    if (shelf.size > STORE_SLOTS[store]) refuse(`stores.${STORES[store]}`, "it shows more foods than it has slots");
  });
  if (day > 1 && phase === "house") refuse("phase", "houses are picked on the first day");
  if (day === 1 && phase === "first_meal") refuse("phase", "the first day has no first meal");
  const houses = table.players.map((player) => player.house);
  houses.forEach((house, seat) => {
    const hasPicked =
      day > 1 || (seat === table.player ? phase !== "house" : turnOf(table, seat) < turnOf(table, table.player));
    if (hasPicked !== (house !== null) || (house !== null && count(houses, house) > 1)) {
      refuse(
        `players[${seat}].house`,
        "each player has a house of its own from the start of its first turn, and not before",
      );
    }
  });
  if (mover.hungry_days === HUNGRY_DAYS_TO_LOSE) refuse("player", "the player to move is out");
  if ((phase === "shop") !== (trip !== null)) refuse("trip", "a trip and the phase 'shop' go together");
  if (trip !== null && trip.bike_room !== null && trip.store !== STORES[closestStore(cards, mover.house)]) {
    refuse("trip", "a bike goes only to the closest store");
  }
}

function checkMeal(/** @type {Table} */ table, /** @type {Cards} */ cards) {
  const { meal } = table;
  const { pantry } = table.players[table.player];
  if (!isAtMeal(table)) {
    if (Object.values(meal).some(Boolean)) refuse("meal", "a meal in hand needs a meal's phase");
    return;
  }
  if (meal.recipe === null ? meal.recipe_items > 0 || meal.recipe_points > 0 : meal.lone_food !== null) {
    refuse("meal", "the dish in hand is either a recipe, with its items and points, or a lone food");
  }
  if (meal.items + items(pantry) < SMALLEST_MEAL || meal.items === LARGEST_MEAL || items(pantry) === 0) {
    refuse("meal", "a meal's phase needs four items or more, and room for another");
  }
  if (meal.points < -meal.items || meal.points > BEST_ITEM * (meal.items - meal.recipe_items)) {
    refuse("meal.points", `its finished dishes cannot score ${meal.points}`);
  }
  if (meal.recipe !== null) {
    const done = meal.recipe_items;
    const rest = named(cards.recipes, meal.recipe).needs.slice(done);
    const fits = rest.length > 0 && done <= meal.items && meal.items + rest.length <= LARGEST_MEAL;
    if (!fits || rest.some((food) => held(pantry, food) < count(rest, food))) {
      refuse("meal", "the dish in hand cannot be finished");
    }
    if (meal.recipe_points < done || meal.recipe_points > STORE_POINTS[0] * done) {
      refuse("meal.recipe_points", `${done} cards cannot add up to ${meal.recipe_points}`);
    }
  }
  const food = foodWanted(cards, meal);
  if (food !== null && storesHeld(pantry, food).length < 2) refuse("meal", "the dish's next card is no choice");
}
