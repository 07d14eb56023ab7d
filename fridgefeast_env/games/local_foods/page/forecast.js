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
export const HUNGRY_DAYS_TO_LOSE = 3;
export const WEEK = 7;
export const WEEKLY_MONEY = 120;

export const storeOf = (key) => STORES.find((store) => store.key === key);
export const pointsOf = (food, store) => (food.instant ? INSTANT_POINTS : store.points);
export const closestStore = (house) =>
  STORES.reduce((best, store) => (house[store.key] < house[best.key] ? store : best));
export const isOut = (player) => player.hungry_days === HUNGRY_DAYS_TO_LOSE;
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
