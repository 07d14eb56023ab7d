// What a move will do, worked out from a view. The server has the last word; the tests hold these to its rules.
import { named } from "../../page/cards.js";

export const STORES = [
  { key: "market", title: "farmers market", short: "market", points: 5 },
  { key: "grocery", title: "local grocery", short: "grocery", points: 3 },
  { key: "super_center", title: "super center", short: "super center", points: 1 },
];
export const INSTANT_POINTS = -1;
export const BIKE_LOAD = 6;
export const SMALLEST_MEAL = 4;
export const LARGEST_MEAL = 7;
export const FAST_FOOD_PRICE = 5;
export const FAST_FOOD_POINTS = -5;
export const HUNGER_POINTS = -30;
export const HUNGRY_DAYS_TO_LOSE = 3;
export const WEEK = 7;
export const WEEKLY_MONEY = 120;

export const storeOf = (key) => STORES.find((store) => store.key === key);
export const pointsOf = (food, store) => (food.instant ? INSTANT_POINTS : store.points);
export const closestStore = (house) =>
  STORES.reduce((best, store) => (house[store.key] < house[best.key] ? store : best));
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Every action in order, as {kind, subject}. The subject is its store, house, recipe or food. */
export function actionsOf(cards) {
  const each = (kind, subjects) => subjects.map((subject) => ({ kind, subject }));
  return [
    { kind: "stay" },
    ...each("drive", STORES),
    { kind: "cycle" },
    { kind: "leave" },
    { kind: "serve" },
    ...each("card", STORES),
    ...each("house", cards.houses),
    ...each("recipe", cards.recipes),
    ...each("lone", cards.foods),
    ...each("buy", cards.foods),
  ];
}

export const actionFor = (cards, kind, subject) =>
  actionsOf(cards).findIndex((action) => action.kind === kind && action.subject === subject);

/** A player's cards one by one, as {name, store, points}, the best first. */
export function pantryOf(cards, player) {
  return STORES.flatMap((store) =>
    Object.entries(player.pantry[store.key]).flatMap(([name, count]) => {
      const card = { name, store, points: pointsOf(named(cards.foods, name), store) };
      return Array(count).fill(card);
    }),
  );
}

/** For each of the foods, the first card in the pantry that is not yet spoken for, or null. */
export function cardsFor(foods, pantry) {
  const left = [...pantry];
  return foods.map((name) => {
    const place = left.findIndex((card) => card.name === name);
    return place < 0 ? null : left.splice(place, 1)[0];
  });
}

/** The food whose card is to be picked, or null between dishes. */
export function foodWanted(cards, meal) {
  return meal.recipe ? named(cards.recipes, meal.recipe).needs[meal.recipe_items] : meal.lone_food;
}

/** What the dish that a move starts, or goes on with, will score: {most, least}, by which cards are picked for it. */
export function dishPoints(view, cards, { kind, subject }) {
  const { meal } = view;
  const pantry = pantryOf(cards, view.players[view.seat]);
  let needs = kind === "recipe" ? subject.needs : [subject.name];
  const size = kind === "card" ? (named(cards.recipes, meal.recipe)?.needs.length ?? 1) : needs.length;
  let settled = 0;
  if (kind === "card") {
    const [picked] = pantry.splice(
      pantry.findIndex((card) => card.name === foodWanted(cards, meal) && card.store === subject),
      1,
    );
    settled = meal.recipe_points + picked.points;
    needs = named(cards.recipes, meal.recipe)?.needs.slice(meal.recipe_items + 1) ?? [];
  }
  const score = (order) => (settled + sum(cardsFor(needs, order).map((card) => card.points))) * size;
  return {
    most: score(pantry),
    least: score(pantry.toReversed()),
    itemsAfter: meal.items + needs.length + (kind === "card" ? 1 : 0),
  };
}

/** How many turns after today's first a seat's turn comes. */
export function turnOf(view, seat) {
  const seats = view.players.length;
  const moved = view.options.rotate_first_player ? Math.floor(view.day / 2) : 0;
  return (seat + seats - ((view.first_player + moved) % seats)) % seats;
}

/** What a meal is for a player with these items and dollars: "meal", "fast_food" or "hunger". */
export function mealWith(items, money) {
  if (items >= SMALLEST_MEAL) return "meal";
  return money >= FAST_FOOD_PRICE ? "fast_food" : "hunger";
}

/** The same for tomorrow's first meal, after any payday; null if the game ends first. */
export function breakfastWith(view, items, money) {
  if (view.day === view.options.days) return null;
  return mealWith(items, money + (view.day % WEEK === 0 ? WEEKLY_MONEY : 0));
}

/**
 * A move that travels, buys or goes home: its `cost`, the `money` and `items` after it, and the `store`, if any.
 * If it ends the shopping, `evening` is the meal that follows, and `goesOut` whether that puts the player out.
 */
export function shopping(view, cards, { kind, subject }) {
  const player = view.players[view.seat];
  const house = named(cards.houses, player.house);
  const store = { drive: subject, cycle: closestStore(house), buy: storeOf(view.trip?.store) }[kind];
  const bought = kind === "buy" ? 1 : 0;
  let cost = 0;
  if (kind === "drive") cost = house[store.key];
  if (kind === "buy") cost = subject[store.key].price;
  const money = player.money - cost;
  const items = pantryOf(cards, player).length + bought;

  const canBuy = ([name, stock]) =>
    stock > (name === subject?.name ? bought : 0) && named(cards.foods, name)[store.key].price <= money;
  const isBikeFull = kind === "buy" && view.trip.bike_room === 1;
  const goesOn = store !== undefined && !isBikeFull && Object.entries(view.stores[store.key]).some(canBuy);
  const evening = goesOn ? null : mealWith(items, money);
  const goesOut = evening === "hunger" && view.hungry_morning && player.hungry_days === HUNGRY_DAYS_TO_LOSE - 1;
  return { store, cost, money, items, evening, goesOut };
}
