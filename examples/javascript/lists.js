// Small functions on lists, which both games' observations are made of.

/** @type {<T>(list: readonly T[], item: T) => number} */
export const count = (list, item) => list.filter((other) => other === item).length;

/** @type {<T>(list: readonly T[], item: unknown) => boolean[]} */
export const oneHot = (list, item) => list.map((other) => other === item);

/** @type {(list: readonly (number | boolean)[]) => number} */
export const sum = (list) => list.map(Number).reduce((total, value) => total + value, 0);

/** @type {(length: number) => number[]} */
export const range = (length) => Array.from({ length }, (_, index) => index);

/**
 * Whether `value` is at least 1, at least 2, and so on.
 * @type {(value: number, steps: number) => boolean[]}
 */
export const atLeast = (value, steps) => range(steps).map((step) => value > step);

/**
 * Each value less the greatest of the others.
 * @type {(values: number[]) => number[]}
 */
export const leads = (values) =>
  values.map((value, place) => value - Math.max(...values.filter((_, other) => other !== place)));

/**
 * Every seat, clockwise from `first`.
 * @type {(first: number, seats: number) => number[]}
 */
export const seatsFrom = (first, seats) => range(seats).map((place) => (first + place) % seats);

/** @type {(cards: readonly { name: string }[]) => string[]} */
export const namesOf = (cards) => cards.map((card) => card.name);

/**
 * The card of this name, which a checked view is sure to have.
 * @type {<Card extends { name: string }>(cards: readonly Card[], name: string) => Card}
 */
export const named = (cards, name) => cards[namesOf(cards).indexOf(name)];

/**
 * Each need of a recipe, with which copy of its card it is: 2 for a recipe's second egg.
 * @type {(needs: string[]) => { name: string, copy: number }[]}
 */
export const numbered = (needs) => needs.map((name, index) => ({ name, copy: count(needs.slice(0, index + 1), name) }));
