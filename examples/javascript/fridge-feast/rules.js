// The few rules of Fridge Feast that reading a view needs.
/** @import { FridgeFeastCards as Cards } from "../types.d.ts" */
/** @typedef {{ fresh: string[], spoiled: string[] }} Hand */
/** @typedef {"fresh" | "spoiled"} Side */
import { count, named, numbered } from "../lists.js";

export const SIDE = 4;
export const RECIPES_TO_END = 5;
export const MAX_CARDS = 120;
export const PASS = 20;
export const USE = { fresh: 21, spoiled: 22 };

/** @type {(hand: Hand) => string[]} */
export const held = (hand) => [...hand.fresh, ...hand.spoiled];

/**
 * The cards that a hand lacks for a recipe, once for each copy. It lacks none for an empty place.
 * @type {(cards: Cards, recipe: string | null, hand: Hand) => string[]}
 */
export function lacking(cards, recipe, hand) {
  const needs = recipe === null ? [] : numbered(named(cards.recipes, recipe).needs);
  return needs.filter(({ name, copy }) => count(held(hand), name) < copy).map(({ name }) => name);
}

/** @type {(cards: Cards, recipe: string | null, hand: Hand) => boolean} */
export const canCook = (cards, recipe, hand) => recipe !== null && lacking(cards, recipe, hand).length === 0;

/**
 * The sides that can meet the need after those that `sides` have met. There are two if the player has a real choice.
 * @type {(needs: string[], hand: Hand, sides: Side[]) => Side[]}
 */
export function nextSides(needs, hand, sides) {
  const name = needs[sides.length];
  const used = sides.filter((_, need) => needs[need] === name);
  const fresh = count(hand.fresh, name) - count(used, "fresh");
  const spoiled = count(hand.spoiled, name) - count(used, "spoiled");
  const stillNeeded = count(needs.slice(sides.length), name);
  if (fresh > 0 && spoiled > 0 && fresh + spoiled > stillNeeded) return ["fresh", "spoiled"];
  return fresh > 0 ? ["fresh"] : ["spoiled"];
}

/**
 * `sides`, and after them the side of each need up to the next real choice. Null if no such choice is left.
 * @type {(needs: string[], hand: Hand, sides: Side[]) => Side[] | null}
 */
export function upToChoice(needs, hand, sides) {
  if (sides.length >= needs.length) return null;
  const open = nextSides(needs, hand, sides);
  return open.length === 2 ? sides : upToChoice(needs, hand, [...sides, ...open]);
}
