// Reading a view of Fridge Feast as the server does: complete what another engine left out, and refuse what cannot be.
/** @import { FridgeFeastCards as Cards, FridgeFeastLayout } from "../types.d.ts" */
/** @import { Draft } from "./shape.js" */
/** @import { Side } from "./rules.js" */
import { count, named, namesOf, range, sum } from "../lists.js";
import { oneOf, refuse, shown } from "../shapes.js";
import { checkTurn } from "../view.js";
import { canCook, held, nextSides, PASS, RECIPES_TO_END, SIDE, upToChoice, USE } from "./rules.js";
import { viewReader } from "./shape.js";

/** @typedef {ReturnType<typeof filledIn>} Table A view with every key, and every name as its card spells it. */
/** @typedef {Table["players"][number]} Player */

/**
 * `onlyAction` is the answer if the view asks about a step with no choice. The table then stands at another step.
 * @type {(view: unknown, layout: FridgeFeastLayout) => { table: Table, assumed: string[], onlyAction: number | null }}
 */
export function readView(view, layout) {
  const { cards } = layout;
  const draft = viewReader(layout)(view, "");
  checkTurn(draft, layout);
  /** @type {string[]} */
  const assumed = [];
  const table = filledIn(draft, cards, assumed);
  checkCards(table, cards);
  fitIngredientDeck(table, cards, assumed);
  if (draft.top_card === undefined && table.top_card === null)
    assumed.push("top_card: not given, and the deck is empty");
  fitRecipeDeck(table, cards, assumed);
  const onlyAction = checkStep(table, cards, assumed);
  if (onlyAction !== null) Object.assign(table, { phase: "act", choice: null });
  return { table, assumed: [...assumed, ...remarks(table)], onlyAction };
}

/** A seat cooks once a turn, and our game ends with the round in which one has enough recipes. */
function remarks(/** @type {Table} */ { players, player, first_player }) {
  const placeInRound = (/** @type {number} */ seat) => (seat - first_player + players.length) % players.length;
  return players.flatMap(({ completed }, seat) => {
    const hasHadTurn = placeInRound(seat) < placeInRound(player);
    if (completed.length - Number(hasHadTurn) < RECIPES_TO_END) return [];
    return [`players[${seat}].completed: our game would have ended before ${completed.length} recipes`];
  });
}

function filledIn(/** @type {Draft} */ draft, /** @type {Cards} */ cards, /** @type {string[]} */ assumed) {
  const { goal_cards, max_rounds } = draft.options;
  const isCondiment = (/** @type {string} */ name) => named(cards.ingredients, name).condiment;
  /** @type {<T>(otherwise: T, sentence: string) => T} */
  const assume = (otherwise, sentence) => {
    assumed.push(sentence);
    return otherwise;
  };
  /** @type {(key: "ingredient_discard" | "recipe_discard") => string[]} */
  const discards = (key) =>
    draft[key] ?? assume([], `${key}: not given, so it holds only what the deck's size leaves over`);

  if (draft.round > max_rounds) {
    assumed.push(`round: ${draft.round} is past max_rounds, so it is read as round ${max_rounds}`);
  }
  if (draft.fridge.some((row) => row.length < SIDE)) assumed.push("fridge: a short row has gaps at its right end");
  if (draft.public_recipes.length < 2) assumed.push("public_recipes: a place that is not listed is empty");
  const own = draft.players[draft.seat];
  if (own.private_recipe === undefined) {
    refuse(`players[${draft.seat}].private_recipe`, "the seat's own entry needs this key");
  }

  // A condiment that is written as spoiled counts as fresh.
  const cells = draft.fridge.flatMap((row) => range(SIDE).map((column) => row.at(column) ?? null));
  const table = {
    ...draft,
    round: Math.min(draft.round, max_rounds),
    cells: cells.map((card) => card && { name: card.name, spoiled: card.spoiled && !isCondiment(card.name) }),
    public_recipes: range(2).map((place) => draft.public_recipes.at(place) ?? null),
    top_card: draft.top_card ?? null,
    cooked_this_round:
      draft.cooked_this_round ?? assume(false, "cooked_this_round: not given, so nobody has cooked in this round"),
    ingredient_discard: discards("ingredient_discard"),
    recipe_discard: discards("recipe_discard"),
    players: draft.players.map((player, seat) => {
      const place = `players[${seat}]`;
      const hasGoal = goal_cards && typeof player.goal === "string";
      return {
        fresh: [...player.fresh, ...player.spoiled.filter(isCondiment)],
        spoiled: player.spoiled.filter((name) => !isCondiment(name)),
        completed: player.completed,
        spoiled_used: player.spoiled_used ?? assume([], `${place}.spoiled_used: not given, so it is empty`),
        private_recipe: player.private_recipe ?? null,
        has_private_recipe: player === own ? own.private_recipe !== null : player.has_private_recipe,
        goal: hasGoal ? oneOf("goal", namesOf(cards.goals))(player.goal, `${place}.goal`) : null,
        has_goal: hasGoal || (goal_cards && player !== own && player.has_goal),
      };
    }),
  };
  if (goal_cards && own.goal === undefined) {
    assumed.push(`players[${draft.seat}].goal: not given, so the seat has no goal`);
  }
  return table;
}

/** Every ingredient card that the view places, apart from the deck's top card. */
export const ingredientsInSight = (/** @type {Table} */ table) => [
  ...table.cells.flatMap((card) => (card ? [card.name] : [])),
  ...table.ingredient_discard,
  ...table.players.flatMap((player) => [...held(player), ...player.spoiled_used]),
];

const recipesPlaced = (/** @type {Table} */ table) => [
  ...table.public_recipes,
  ...table.recipe_discard,
  ...table.players.flatMap((player) => [player.private_recipe, ...namesOf(player.completed)]),
];

function checkCards(/** @type {Table} */ table, /** @type {Cards} */ cards) {
  /** @type {(what: string, kinds: { name: string, copies?: number }[], placed: (string | null)[]) => void} */
  function checkCopies(what, kinds, placed) {
    for (const { name, copies = 1 } of kinds) {
      const found = count(placed, name);
      if (found > copies)
        refuse("", `the ${what} ${shown(name)} is doubled: found ${found}, and the cards have ${copies}`);
    }
  }
  const goals = table.players.map((player) => player.goal);
  checkCopies("ingredient", cards.ingredients, [...ingredientsInSight(table), table.top_card]);
  checkCopies("recipe", cards.recipes, recipesPlaced(table));
  checkCopies("goal", cards.goals, goals);
  if (table.options.goal_cards && cards.goals.length < goals.length) {
    refuse("options", `goal_cards is true, but the cards have ${cards.goals.length} goals for ${goals.length} players`);
  }
  table.players.forEach((player, seat) => {
    const condiment = player.spoiled_used.find((name) => named(cards.ingredients, name).condiment);
    if (condiment) refuse(`players[${seat}].spoiled_used`, `${shown(condiment)} is a condiment, and never spoils`);
  });
}

/** Cards that the view does not place are in the deck, as far as its size allows, and the rest are discards. */
function fitIngredientDeck(/** @type {Table} */ table, /** @type {Cards} */ cards, /** @type {string[]} */ assumed) {
  const placed = [...ingredientsInSight(table), table.top_card];
  const unplaced = cards.ingredients.map((card) => card.copies - count(placed, card.name));
  const deckSize = () => sum(unplaced) + Number(table.top_card !== null);
  function takeMostPlentiful() {
    const index = unplaced.indexOf(Math.max(...unplaced));
    unplaced[index] -= 1;
    return cards.ingredients[index].name;
  }

  const size = table.ingredient_deck_size;
  if (table.top_card === null && deckSize() > 0 && size !== 0) {
    table.top_card = takeMostPlentiful();
    assumed.push(`top_card: not given, so it is the likeliest card, '${table.top_card}'`);
  }
  if (size === null || size === deckSize()) return;
  const surplus = deckSize() - size;
  if (table.ingredient_discard.length > 0 || surplus < 0 || surplus > sum(unplaced)) {
    refuse("ingredient_deck_size", `it is ${size}, but the other cards leave ${deckSize()}`);
  }
  table.ingredient_discard = range(surplus).map(takeMostPlentiful);
  assumed.push(`ingredient_discard: it holds the ${surplus} cards that the deck has no room for`);
}

/** Recipes that the view does not place are the other seats' own, then the deck, and the rest are discards. */
function fitRecipeDeck(/** @type {Table} */ table, /** @type {Cards} */ cards, /** @type {string[]} */ assumed) {
  const placed = recipesPlaced(table);
  const unplaced = namesOf(cards.recipes).filter((name) => !placed.includes(name));
  table.players.forEach((player, seat) => {
    const place = `players[${seat}].has_private_recipe`;
    const stated = player.has_private_recipe;
    player.has_private_recipe = player.private_recipe !== null || (stated !== false && unplaced.pop() !== undefined);
    if (player.has_private_recipe) return;
    if (stated) refuse(place, "no recipe is left to hold, so it must be false");
    if (stated === undefined) assumed.push(`${place}: false, since no recipe is left`);
  });

  const size = table.recipe_deck_size;
  if (size === null || size === unplaced.length) return;
  if (table.recipe_discard.length > 0 || size > unplaced.length) {
    refuse("recipe_deck_size", `it is ${size}, but the other cards leave ${unplaced.length}`);
  }
  table.recipe_discard = unplaced.slice(size);
  assumed.push(`recipe_discard: it holds the ${unplaced.length - size} recipes that the deck has no room for`);
}

/**
 * Check the phase. Our rules skip a step with nothing to choose, but another engine may ask: then give its one action.
 * @type {(table: Table, cards: Cards, assumed: string[]) => number | null}
 */
function checkStep(table, cards, assumed) {
  const { phase, choice } = table;
  const own = table.players[table.seat];
  const cookable = [...table.public_recipes, own.private_recipe].filter((name) => canCook(cards, name, own));
  if (phase !== "act" && table.player !== table.seat) refuse("phase", `only the seat to move sees ${shown(phase)}`);
  if ((phase === "choose") !== (choice !== null)) refuse("", "the phase 'choose' and the key 'choice' go together");
  if (phase === "cook" && cookable.length === 0) {
    assumed.push("phase: no recipe can be cooked, so the only move is to pass");
    return PASS;
  }
  if (choice === null) return null;

  if (!cookable.includes(choice.recipe)) refuse("choice", `player ${table.player} cannot cook ${shown(choice.recipe)}`);
  const { needs } = named(cards.recipes, choice.recipe);
  const { sides } = choice;
  const isHeld = (/** @type {Side} */ side, /** @type {number} */ need) =>
    sides.filter((other, at) => other === side && needs[at] === needs[need]).length <= count(own[side], needs[need]);
  const isOurs = (/** @type {Side} */ side, /** @type {number} */ need) =>
    nextSides(needs, own, sides.slice(0, need)).includes(side);

  const settled = upToChoice(needs, own, sides);
  if (settled !== null && sides.every(isOurs)) {
    choice.sides = settled;
    return null;
  }
  if (settled === null && sides.length < needs.length && sides.every(isHeld)) {
    assumed.push("choice: the cards in hand leave no choice of side");
    return USE[nextSides(needs, own, sides)[0]];
  }
  return refuse("choice", `the sides ${shown(sides)} do not lead to a choice between fresh and spoiled`);
}
