// Local Foods' observation and action mask. Each part's meaning is in the layout, and in docs/local-foods.md.
/** @import { LocalFoodsCards as Cards } from "../types.d.ts" */
/** @import { Parts } from "../observation.js" */
/** @import { Shelves } from "./rules.js" */
/** @import { Table } from "./view.js" */
import { atLeast, count, leads, namesOf, numbered, oneHot, range, seatsFrom, sum } from "../lists.js";
import { cardPoints, closestStore, fares, foodWanted, held, items, opener, price, turnOf } from "./rules.js";
import { BIKE_LOAD, HUNGRY_DAYS_TO_LOSE, LARGEST_MEAL, MAX_COPIES, PHASES, SMALLEST_MEAL } from "./rules.js";
import { STORE_POINTS, STORES, SUPER_CENTER, WEEK } from "./rules.js";

const ITEM_STEPS = 12;

/** @type {(table: Table, cards: Cards) => { parts: Parts, mask: boolean[] }} */
export function observe(table, cards) {
  return {
    parts: { ...moveParts(table, cards), ...seatParts(table, cards), ...foodParts(table, cards) },
    mask: legalMoves(table, cards).map((isLegal) => isLegal && table.player === table.seat),
  };
}

/** @type {(table: Table, cards: Cards) => boolean[]} */
function legalMoves(table, cards) {
  const { phase, trip, meal } = table;
  const { house, money, pantry } = table.players[table.player];
  const foods = namesOf(cards.foods);
  const wanted = foodWanted(cards, meal);
  const isBetweenDishes = (phase === "first_meal" || phase === "second_meal") && wanted === null;
  const canStart = (/** @type {string[]} */ needs) =>
    meal.items + needs.length <= LARGEST_MEAL && needs.every((food) => held(pantry, food) >= count(needs, food));
  const canBuy = (/** @type {string} */ food, /** @type {number} */ store) =>
    table.stores[store].has(food) && price(cards, food, store) <= money && (pantry[store].get(food) ?? 0) < MAX_COPIES;
  return [
    phase === "travel", // stay home
    ...STORES.map((_, store) => phase === "travel" && fares(cards, house)[store] <= money), // drive
    phase === "travel", // cycle
    phase === "shop", // go home
    isBetweenDishes && meal.items >= SMALLEST_MEAL, // serve
    ...pantry.map((shelf) => wanted !== null && shelf.has(wanted)), // use a store's card
    ...cards.houses.map(({ name }) => phase === "house" && table.players.every((player) => player.house !== name)),
    ...cards.recipes.map(({ needs }) => isBetweenDishes && canStart(needs)),
    ...foods.map((food) => isBetweenDishes && held(pantry, food) > 0), // eat it alone
    ...foods.map((food) => trip !== null && canBuy(food, STORES.indexOf(trip.store))),
  ];
}

/** @type {(table: Table, cards: Cards) => Parts} */
function moveParts(table, cards) {
  const { trip, meal } = table;
  const seats = seatsFrom(table.seat, table.players.length);
  return {
    phase: oneHot(PHASES, table.phase),
    to_move: oneHot(seats, table.player),
    first_player: oneHot(seats, opener(table)),
    ending: [], // All 0 while the game goes on.
    forfeiter: [],
    day: [table.day],
    hungry_morning: [table.hungry_morning],
    store: oneHot(STORES, trip?.store),
    bike_room: atLeast(trip?.bike_room ?? 0, BIKE_LOAD),
    meal_items: atLeast(meal.items, LARGEST_MEAL),
    meal_points: [meal.points],
    dish_recipe: oneHot(namesOf(cards.recipes), meal.recipe),
    dish_food: oneHot(namesOf(cards.foods), foodWanted(cards, meal)),
    dish: [meal.recipe_items, meal.recipe_points],
    days_left: atLeast(table.options.days - table.day, WEEK),
    restock_next: [table.day % 2],
  };
}

/**
 * The meals that a seat has yet to finish before a payday or the end.
 * @type {(table: Table, seat: number) => number}
 */
function mealsLeft(table, seat) {
  if (table.players[seat].hungry_days === HUNGRY_DAYS_TO_LOSE) return 0;
  const later = 2 * (Math.min(table.options.days, Math.ceil(table.day / WEEK) * WEEK) - table.day);
  const turnsAway = turnOf(table, seat) - turnOf(table, table.player);
  if (turnsAway < 0) return later;
  const hasFirstMeal = table.day > 1 && (turnsAway > 0 || table.phase === "first_meal");
  return later + (hasFirstMeal ? 2 : 1);
}

/** @type {(table: Table, cards: Cards) => Parts} */
function seatParts(table, cards) {
  const seats = seatsFrom(table.seat, table.players.length);
  const players = seats.map((seat) => table.players[seat]);
  const [me] = players;
  const scores = players.map((player) => player.points);
  const counts = (/** @type {Shelves} */ shelves) =>
    shelves.map((shelf) => cards.foods.map((food) => shelf.get(food.name) ?? 0));
  return {
    house: players.map((player) => oneHot(namesOf(cards.houses), player.house)),
    stock: counts(table.stores),
    pantry: players.map((player) => counts(player.pantry)),
    money: players.map((player) => player.money),
    score: scores,
    hungry_days: players.map((player) => player.hungry_days),
    lead: leads(scores),
    items: players.map((player) => items(player.pantry)),
    meals_left: seats.map((seat) => mealsLeft(table, seat)),
    own_items: atLeast(items(me.pantry), ITEM_STEPS),
    fares: fares(cards, me.house),
    closest: oneHot(range(STORES.length), closestStore(cards, me.house)),
  };
}

/**
 * The points of each card of a food in a pantry, best first.
 * @type {(cards: Cards, pantry: Shelves, food: string) => number[]}
 */
const bestFirst = (cards, pantry, food) =>
  pantry.flatMap((shelf, store) => range(shelf.get(food) ?? 0).map(() => cardPoints(cards, food, store)));

/** How near a pantry is to a recipe. Its next portion is the one after those that the pantry already holds. */
function prospect(/** @type {Cards} */ cards, /** @type {Shelves} */ pantry, /** @type {string[]} */ needs) {
  const portions = Math.min(...needs.map((food) => Math.floor(held(pantry, food) / count(needs, food))));
  const pointsOf = (/** @type {number} */ portion) =>
    numbered(needs).map(
      ({ name, copy }) => bestFirst(cards, pantry, name)[portion * count(needs, name) + copy - 1] ?? 0,
    );
  const next = pointsOf(portions);
  return {
    needs,
    portions,
    score: portions > 0 ? sum(pointsOf(0)) * needs.length : 0,
    nextPoints: sum(next),
    lacks: needs.filter((_, need) => next[need] === 0),
  };
}

/** @type {(table: Table, cards: Cards) => Parts} */
function foodParts(table, cards) {
  const { pantry } = table.players[table.seat];
  const foods = namesOf(cards.foods);
  const prospects = cards.recipes.map(({ needs }) => prospect(cards, pantry, needs));
  /** @typedef {(typeof prospects)[number]} Prospect */
  /** @type {(isCounted: (one: Prospect) => boolean, worth: (one: Prospect) => number) => number} */
  const best = (isCounted, worth) => Math.max(0, ...prospects.filter(isCounted).map(worth));
  /** @type {(one: Prospect, store: number) => boolean} */
  const canFinish = ({ lacks }, store) => lacks.every((food) => table.stores[store].has(food));
  /** @type {(one: Prospect, added: number) => number} */
  const perCardLacking = ({ needs, nextPoints, lacks }, added) =>
    Math.floor(((nextPoints + added) * needs.length) / lacks.length);

  // The rows for purchases are 0 but for the foods on show in the store that the observer is in.
  const here = table.trip !== null && table.player === table.seat ? STORES.indexOf(table.trip.store) : null;
  /** @type {(value: (food: string, store: number) => number) => number[]} */
  const onShow = (value) =>
    foods.map((food) => (here !== null && table.stores[here].has(food) ? value(food, here) : 0));
  /** @type {(isCounted: (one: Prospect, store: number) => boolean) => number[]} */
  const bestPurchase = (isCounted) =>
    onShow((food, store) =>
      best(
        (one) => one.lacks.includes(food) && isCounted(one, store),
        (one) => {
          const eachOther = STORE_POINTS[canFinish(one, store) ? store : SUPER_CENTER];
          return perCardLacking(one, STORE_POINTS[store] + (one.lacks.length - 1) * eachOther);
        },
      ),
    );

  const portions = prospects.map((one) => one.portions);
  const scores = prospects.map((one) => one.score);
  return {
    portions,
    lacking: prospects.map((one) => one.lacks.length),
    best_recipe: [Math.max(...scores)],
    store_best: STORE_POINTS.map((points, store) =>
      best(
        (one) => canFinish(one, store),
        (one) => (one.nextPoints + one.lacks.length * points) * one.needs.length,
      ),
    ),
    cook_points: scores,
    cook_sizes: [prospects.map((one) => one.needs.length), portions],
    eat_cards: [foods.map((food) => held(pantry, food)), foods.map((food) => bestFirst(cards, pantry, food)[0] ?? 0)],
    eat_recipe: [
      foods.map((food) =>
        best(
          (one) => one.needs.includes(food),
          (one) => one.score,
        ),
      ),
      foods.map((food) =>
        best(
          (one) => one.needs.includes(food) && !one.lacks.includes(food),
          (one) => perCardLacking(one, 0),
        ),
      ),
    ],
    buy_card: [
      onShow((food, store) => price(cards, food, store)),
      onShow((food, store) => cardPoints(cards, food, store)),
      onShow((food, store) => table.stores[store].get(food) ?? 0),
      onShow((food) => held(pantry, food)),
    ],
    buy_recipe: [bestPurchase(() => true), bestPurchase(canFinish), bestPurchase((one) => one.lacks.length === 1)],
  };
}
