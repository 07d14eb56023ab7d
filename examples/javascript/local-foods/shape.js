// The keys of a view of Local Foods.
/** @import { LocalFoodsLayout } from "../types.d.ts" */
/** @import { Reader } from "../shapes.js" */
/** @import { Shelves } from "./rules.js" */
import { named, namesOf } from "../lists.js";
import { entry, flag, foldKey, ifGiven, keyedBy, list, oneOf, optional, orNull } from "../shapes.js";
import { refuse, shown, whole, withDefault } from "../shapes.js";
import { MAX_SEATS, sharedKeys, sharedOptions } from "../view.js";
import { BIKE_LOAD, HUNGRY_DAYS_TO_LOSE, LARGEST_MEAL, MAX_COPIES, MAX_DAYS, PHASES, STORES } from "./rules.js";

const MAX_STOCK = 6;
const MAX_NEEDS = 5;
const MAX_MONEY = 10_000;
const MAX_SCORE = 100_000;
const BEST_MEAL = 145;

/** @typedef {ReturnType<ReturnType<typeof viewReader>>} Draft */

export function viewReader(/** @type {LocalFoodsLayout} */ layout) {
  const { foods, recipes, houses } = layout.cards;

  /** @type {(most: number, otherwise?: object) => Reader<Shelves>} */
  const shelves = (most, otherwise) => (value, place) => {
    const given = keyedBy("key", STORES, foldKey)(value, place);
    return STORES.map((store) => {
      const at = `${place}.${store}`;
      const shelf = new Map();
      for (const [food, copies] of withDefault(keyedBy("food", namesOf(foods)), otherwise)(given.get(store), at)) {
        if (named(foods, food)[store] === null) refuse(at, `this store does not sell ${shown(food)}`);
        const count = whole(0, most)(copies, `${at}.${food}`);
        if (count > 0) shelf.set(food, count);
      }
      return shelf;
    });
  };

  const meal = entry({
    items: withDefault(whole(0, LARGEST_MEAL), 0),
    points: withDefault(whole(-LARGEST_MEAL, BEST_MEAL), 0),
    recipe: optional(oneOf("recipe", namesOf(recipes))),
    recipe_items: withDefault(whole(0, MAX_NEEDS), 0),
    recipe_points: withDefault(whole(0, 5 * MAX_NEEDS), 0),
    lone_food: optional(oneOf("food", namesOf(foods))),
  });
  const player = entry({
    house: orNull(oneOf("house", namesOf(houses))),
    money: whole(0, MAX_MONEY),
    points: whole(-MAX_SCORE, MAX_SCORE),
    hungry_days: withDefault(whole(0, HUNGRY_DAYS_TO_LOSE), 0),
    pantry: shelves(MAX_COPIES, {}),
  });
  const options = entry({ ...sharedOptions, days: ifGiven(whole(1, MAX_DAYS)), rotate_first_player: ifGiven(flag) });
  return entry({
    ...sharedKeys(layout),
    options: withDefault(options, {}),
    day: whole(1, Infinity),
    phase: oneOf("phase", [...PHASES, "over"]),
    hungry_morning: withDefault(flag, false),
    trip: optional(entry({ store: oneOf("store", STORES, foldKey), bike_room: optional(whole(0, BIKE_LOAD)) })),
    meal: (value, place) => meal(value ?? {}, place),
    stores: shelves(MAX_STOCK),
    players: list(player, 2, MAX_SEATS),
  });
}
