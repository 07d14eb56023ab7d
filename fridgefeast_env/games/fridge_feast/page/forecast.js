// What a move will do, worked out from a view. The server has the last word; the tests hold these to its rules.
import { named } from "../../page/cards.js";

export const SIDE = 4;
export const EXCHANGE = 16;
export const COOK_FIRST = 17;
export const PASS = 20;
export const USE_FRESH = 21;
export const USE_SPOILED = 22;
export const PRIVATE_SLOT = 2;
export const RECIPES_TO_END = 5;
export const CHEF_POINTS = 5;

export const isCondiment = (cards, name) => named(cards.ingredients, name).condiment;
export const recipesInReach = (view) => [...view.public_recipes, view.players[view.seat].private_recipe];

/** Each of a recipe's needs with the side that meets it, if any, and the cards left over. After `sides`, fresh comes first. */
export function settleNeeds(recipe, hand, sides = []) {
  const left = { fresh: [...hand.fresh], spoiled: [...hand.spoiled] };
  const needs = recipe.needs.map((name, place) => {
    const side = sides[place] ?? ["fresh", "spoiled"].find((one) => left[one].includes(name));
    if (side) left[side].splice(left[side].indexOf(name), 1);
    return { name, side };
  });
  return { needs, left };
}

/** The ingredients that a hand lacks for a recipe. */
export function lacking(recipe, hand) {
  return settleNeeds(recipe, hand)
    .needs.filter((need) => !need.side)
    .map((need) => need.name);
}

/** Taking the card in a cell: the cells that spoil, the cell that rots or null, and the recipes that can then be cooked. */
export function taking(view, cards, taken) {
  const cells = view.fridge.flat();
  const player = view.players[view.seat];
  const hand = { fresh: [...player.fresh, cells[taken].name], spoiled: player.spoiled };
  const cookable = recipesInReach(view).filter((name) => name && !lacking(named(cards.recipes, name), hand).length);

  const others = [...cells.keys()].filter((cell) => cells[cell] && cell !== taken);
  const inRow = others.filter((cell) => Math.floor(cell / SIDE) === Math.floor(taken / SIDE));
  if (inRow.length !== 1) return { spoils: [], rots: null, cookable };
  const [lone] = inRow;
  const canSpoil = (card) => !card.spoiled && !isCondiment(cards, card.name);
  const spoils = others.filter((cell) => cell % SIDE === lone % SIDE && canSpoil(cells[cell]));
  return { spoils, rots: cells[lone].spoiled ? lone : null, cookable };
}

/** Cooking a recipe from a hand: its points, the spoiled cards used, the cards that spoil or go, and the hand after it. */
export function cooking(cards, recipe, hand, sides) {
  const { needs, left } = settleNeeds(recipe, hand, sides);
  const spoiledUsed = needs.filter((need) => need.side === "spoiled").map((need) => need.name);
  const spoils = left.fresh.filter((name) => !isCondiment(cards, name));
  return {
    points: recipe.points - spoiledUsed.length,
    spoiledUsed,
    spoils,
    discards: left.spoiled,
    hand: { fresh: left.fresh.filter((name) => isCondiment(cards, name)), spoiled: spoils },
  };
}

/** The same for a move that cooks or picks a side, with the `player` as it leaves them. Later choices are taken as fresh. */
export function cookingMove(view, cards, action) {
  const before = view.players[view.seat];
  const isChoice = action >= USE_FRESH;
  const name = isChoice ? view.choice.recipe : recipesInReach(view)[action - COOK_FIRST];
  const sides = isChoice ? [...view.choice.sides, action === USE_FRESH ? "fresh" : "spoiled"] : [];
  const recipe = named(cards.recipes, name);
  const outcome = cooking(cards, recipe, before, sides);
  const player = {
    ...before,
    ...outcome.hand,
    completed: [...before.completed, { name, private: name === before.private_recipe }],
    spoiled_used: [...before.spoiled_used, ...outcome.spoiledUsed],
  };
  const hasChoice = recipe.needs
    .slice(sides.length)
    .some((need) => outcome.discards.includes(need) && before.fresh.includes(need));
  return { ...outcome, recipe, player, hasChoice };
}

/** A player's goal card, how many they have of what it counts, and whether that meets it. */
export function goalProgress(cards, player) {
  const goal = named(cards.goals, player.goal);
  const hasTag = (done) =>
    named(cards.recipes, done.name).tags.some((tag) => tag.toLowerCase() === goal.tag.toLowerCase());
  const counts = (done) =>
    (!goal.tag || hasTag(done)) && ["recipes", done.private ? "private" : "public"].includes(goal.count);
  const count = goal.count === "spoiled" ? player.spoiled_used.length : player.completed.filter(counts).length;
  return { goal, count, isMet: count >= (goal.at_least ?? 0) && count <= (goal.at_most ?? Infinity) };
}

/** The seat that alone has used the most spoiled cards, or null. */
export function creativeChef(players) {
  const used = players.map((player) => player.spoiled_used.length);
  const most = Math.max(...used);
  return used.indexOf(most) === used.lastIndexOf(most) ? used.indexOf(most) : null;
}
