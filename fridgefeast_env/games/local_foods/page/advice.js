// Which meals a player will miss. This looks as far as tomorrow's first meal, after which they can shop again.
// The server has the last word; the tests hold these to its rules.
import { named } from "../../page/cards.js";
import { el } from "../../page/dom.js";
import { listed, number } from "../../page/words.js";
import { BIKE_LOAD, SMALLEST_MEAL, STORES, WEEK, WEEKLY_MONEY } from "./forecast.js";
import { HUNGRY_DAYS_TO_LOSE, closestStore, pantryOf, storeOf, sum } from "./forecast.js";

export const MORNING = "tomorrow morning";
export const FAST_FOOD = { points: -5, price: 5, words: "eat fast food", label: "Fast food" };
const HUNGER = { points: -30, price: 0, words: "go hungry", label: "Hunger" };

/** The outcome with the least loss, and of those, the least to buy. */
const least = (outcomes) => outcomes.toSorted((one, other) => one.loss - other.loss || one.toBuy - other.toBuy)[0];

/**
 * What follows from making each of the `meals`, such as "tonight", as small as it may be.
 * `missed` lists the meals that are not made. `loss` is the points that they cost, and more than any if `goesOut`.
 */
export function eating(view, meals, items, money) {
  const missed = [];
  const isLastChance = view.hungry_morning && view.players[view.seat].hungry_days === HUNGRY_DAYS_TO_LOSE - 1;
  let goesOut = false;
  for (const when of meals) {
    if (when === MORNING && (goesOut || view.day === view.options.days)) break;
    if (when === MORNING && view.day % WEEK === 0) money += WEEKLY_MONEY;
    if (items >= SMALLEST_MEAL) {
      items -= SMALLEST_MEAL;
    } else {
      const instead = money >= FAST_FOOD.price ? FAST_FOOD : HUNGER;
      money -= instead.price;
      missed.push({ ...instead, when });
      goesOut = when === "tonight" && instead === HUNGER && isLastChance;
    }
  }
  const points = sum(missed.map((meal) => meal.points));
  return { missed, points, goesOut, loss: goesOut ? Number.MAX_VALUE : -points, toBuy: 0 };
}

/**
 * The best that can follow a move that travels, buys or goes home, which is to buy the `toBuy` cheapest items.
 * It also has the move's `store`, its `cost`, the `money` and `items` after it, and whether the shopping `goesOn`.
 */
export function shopping(view, cards, { kind, subject }, held = pantryOf(cards, view.players[view.seat]).length) {
  const player = view.players[view.seat];
  const house = named(cards.houses, player.house);
  const here = storeOf(view.trip?.store);
  const store = { drive: subject, cycle: closestStore(house), buy: here, browse: here }[kind];
  const bought = kind === "buy" ? 1 : 0;
  const cost = kind === "drive" ? house[store.key] : bought && subject[store.key].price;
  const [money, items] = [player.money - cost, held + bought];
  const room = (kind === "cycle" ? BIKE_LOAD : (view.trip?.bike_room ?? Infinity)) - bought;
  const prices = Object.entries(view.stores[store?.key] ?? {})
    .flatMap(([name, stock]) =>
      Array(stock - (name === subject?.name ? 1 : 0)).fill(named(cards.foods, name)[store.key].price),
    )
    .sort((one, other) => one - other)
    .slice(0, Math.min(room, 2 * SMALLEST_MEAL));
  const purses = [0, ...prices].map((_, toBuy) => money - sum(prices.slice(0, toBuy)));
  const outcomes = purses
    .filter((left) => left >= 0)
    .map((left, toBuy) => ({ ...eating(view, ["tonight", MORNING], items + toBuy, left), toBuy }));
  return outcomes.length ? { ...least(outcomes), store, cost, money, items, goesOn: outcomes.length > 1 } : null;
}

/** The best that today's shopping can still do. */
export function bestShopping(view, cards, held) {
  const trips = [{ kind: "stay" }, { kind: "cycle" }, ...STORES.map((subject) => ({ kind: "drive", subject }))];
  const moves = view.trip ? [{ kind: "browse" }] : trips;
  return least(moves.map((move) => shopping(view, cards, move, held)).filter(Boolean));
}

/** The best that can follow the meal in hand if it takes `more` items, and if that is `isWorse` than a smallest meal. */
export function afterMeal(view, cards, more) {
  const player = view.players[view.seat];
  const atStart = pantryOf(cards, player).length + view.meal.items;
  const leaving = (items) =>
    view.phase === "first_meal" ? bestShopping(view, cards, items) : eating(view, [MORNING], items, player.money);
  const outcome = leaving(atStart - Math.max(view.meal.items + more, SMALLEST_MEAL));
  return { ...outcome, isWorse: outcome.loss > leaving(atStart - SMALLEST_MEAL).loss };
}

/** Such as "eat fast food tonight (−5 points and $5)". */
export function missedInWords({ missed, goesOut }) {
  const meals = missed.map(
    ({ words, when, points, price }) => `${words} ${when} (${number(points)} points${price ? ` and $${price}` : ""})`,
  );
  return listed(goesOut ? [...meals, "be out of the game"] : meals);
}

/** For a move's button: what the meals that it is sure to miss will cost. */
export function penalty({ missed, points, goesOut }) {
  const label = missed[0]?.label === missed.at(-1)?.label ? missed[0]?.label : "No meals";
  return missed.length > 0 && el("span.detail.bad", `${label}: ${number(points)}${goesOut ? ", and out" : ""}`);
}
