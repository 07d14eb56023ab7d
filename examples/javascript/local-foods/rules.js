// The few rules of Local Foods that reading a view needs. A store is a number here: its place in `STORES`.
/** @import { LocalFoodsCards as Cards, Meal } from "../types.d.ts" */
/** @typedef {Map<string, number>[]} Shelves For each store, the number of its cards of each food that has any. */
/** @typedef {{ first_player: number, day: number, options: { rotate_first_player?: boolean }, players: unknown[] }} Order */
import { named, range, sum } from "../lists.js";

export const STORES = /** @type {const} */ (["market", "grocery", "super_center"]);
export const STORE_SLOTS = [6, 8, 12];
export const STORE_POINTS = [5, 3, 1];
export const SUPER_CENTER = 2;
const INSTANT_POINTS = -1;

export const PHASES = /** @type {const} */ (["house", "first_meal", "travel", "shop", "second_meal"]);
export const WEEK = 7;
export const MAX_DAYS = 28;
export const MAX_COPIES = 120;
export const BIKE_LOAD = 6;
export const SMALLEST_MEAL = 4;
export const LARGEST_MEAL = 7;
export const HUNGRY_DAYS_TO_LOSE = 3;

export const GO_HOME = 5;
export const SERVE = 6;
export const USE_CARD = 7;

/** @type {(shelves: Shelves, food: string) => number} */
export const held = (shelves, food) => sum(shelves.map((shelf) => shelf.get(food) ?? 0));

/** @type {(shelves: Shelves) => number} */
export const items = (shelves) => sum(shelves.flatMap((shelf) => [...shelf.values()]));

/** @type {(shelves: Shelves, food: string) => number[]} */
export const storesHeld = (shelves, food) => range(STORES.length).filter((store) => shelves[store].has(food));

/** @type {(cards: Cards, food: string, store: number) => number} */
export const cardPoints = (cards, food, store) =>
  named(cards.foods, food).instant ? INSTANT_POINTS : STORE_POINTS[store];

/** @type {(cards: Cards, food: string, store: number) => number} */
export const price = (cards, food, store) => named(cards.foods, food)[STORES[store]]?.price ?? Infinity;

/** @type {(cards: Cards, house: string | null) => number[]} */
export const fares = (cards, house) => (house === null ? [] : STORES.map((store) => named(cards.houses, house)[store]));

/** @type {(cards: Cards, house: string | null) => number} */
export const closestStore = (cards, house) => fares(cards, house).indexOf(Math.min(...fares(cards, house)));

/**
 * The food that the dish in hand needs next, or null between dishes.
 * @type {(cards: Cards, meal: Meal) => string | null}
 */
export const foodWanted = (cards, meal) =>
  meal.recipe === null ? meal.lone_food : (named(cards.recipes, meal.recipe).needs.at(meal.recipe_items) ?? null);

/**
 * The seat whose turn comes first today.
 * @type {(table: Order) => number}
 */
export const opener = ({ first_player, day, options, players }) =>
  (first_player + (options.rotate_first_player ? Math.floor(day / 2) : 0)) % players.length;

/**
 * How many turns after the opener's a seat's turn comes.
 * @type {(table: Order, seat: number) => number}
 */
export const turnOf = (table, seat) => (seat - opener(table) + table.players.length) % table.players.length;
