// Fridge Feast's observation and action mask. Each part's meaning is in the layout, and in docs/fridge-feast.md.
/** @import { FridgeFeastCards as Cards } from "../types.d.ts" */
/** @import { Parts } from "../observation.js" */
/** @import { Player, Table } from "./view.js" */
import { atLeast, count, leads, named, namesOf, numbered, oneHot, range, seatsFrom, sum } from "../lists.js";
import { fold } from "../shapes.js";
import { canCook, held, lacking, MAX_CARDS, RECIPES_TO_END, SIDE } from "./rules.js";
import { ingredientsInSight } from "./view.js";

const PRIVATE_SLOT = 2;

/** @typedef {ReturnType<typeof sightOf>} Sight */

/** The table, with its seats counted clockwise from the observer. */
function sightOf(/** @type {Table} */ table, /** @type {Cards} */ cards) {
  const seats = seatsFrom(table.seat, table.players.length);
  const players = seats.map((seat) => table.players[seat]);
  return {
    table,
    cards,
    seats,
    players,
    me: players[0],
    phase: table.player === table.seat ? table.phase : null,
    inReach: [...table.public_recipes, players[0].private_recipe],
    inFridge: table.cells.flatMap((card) => (card ? [card.name] : [])),
  };
}

/** @type {(table: Table, cards: Cards) => { parts: Parts, mask: boolean[] }} */
export function observe(table, cards) {
  const sight = sightOf(table, cards);
  const { phase, inReach, me } = sight;
  const takes = table.cells.map((card) => phase === "act" && card !== null);
  const cooks = inReach.map((name) => phase === "cook" && canCook(cards, name, me));
  return {
    parts: {
      ...moveParts(sight),
      ...cardParts(sight),
      ...scoreParts(sight),
      ...goalParts(sight),
      ...fridgeParts(sight),
    },
    mask: [...takes, phase === "act", ...cooks, phase === "cook", phase === "choose", phase === "choose"],
  };
}

/** @type {(sight: Sight) => Parts} */
function moveParts({ table, cards, seats, phase, inReach }) {
  const longest = Math.max(...cards.recipes.map((recipe) => recipe.needs.length));
  return {
    phase: oneHot(["act", "cook", "choose"], phase),
    to_move: oneHot(seats, table.player),
    first_player: oneHot(seats, table.first_player),
    ending: [], // All 0 while the game goes on.
    forfeiter: [],
    round: [table.round],
    cooked_this_round: [table.cooked_this_round],
    cooking: oneHot(inReach, table.choice?.recipe),
    choices: ["fresh", "spoiled"].map((side) => range(longest).map((need) => table.choice?.sides[need] === side)),
  };
}

/** @type {(sight: Sight) => Parts} */
function cardParts({ table, cards, players, me, inReach, inFridge }) {
  const ingredients = namesOf(cards.ingredients);
  const recipes = namesOf(cards.recipes);
  const counts = (/** @type {string[]} */ pile) => ingredients.map((name) => count(pile, name));
  const among = (/** @type {string[]} */ pile) => recipes.map((name) => pile.includes(name));

  const completed = players.flatMap((player) => player.completed);
  const seen = [...table.recipe_discard, ...inReach, ...namesOf(completed)];
  const unseen = recipes.filter((name) => !seen.includes(name));
  const holdsRecipe = players.map((player) => Boolean(player.has_private_recipe));
  const inSight = ingredientsInSight(table);
  const inDeck = cards.ingredients.map((card) => card.copies - count(inSight, card.name));
  const rowSizes = table.fridge.map((row) => row.filter(Boolean).length);
  return {
    has_secret: [holdsRecipe, players.map((player) => player.has_goal)],
    recipes: inReach.map((name) => oneHot(recipes, name)),
    goals: oneHot(namesOf(cards.goals), me.goal), // The other seats' rows are 0 until the game is scored.
    recipe_discard: among(table.recipe_discard),
    completed: players.map((player) => among(namesOf(player.completed))),
    completed_privately: among(namesOf(completed.filter((card) => card.private))),
    top_card: oneHot(ingredients, table.top_card),
    discard: counts(table.ingredient_discard),
    fresh: players.map((player) => counts(player.fresh)),
    spoiled: players.map((player) => counts(player.spoiled)),
    spoiled_used: players.map((player) => counts(player.spoiled_used)),
    in_deck: inDeck,
    in_fridge: counts(inFridge),
    sizes: [sum(inDeck), table.ingredient_discard.length, unseen.length - sum(holdsRecipe.slice(1)), inFridge.length],
    short_rows: [count(rowSizes, 2), count(rowSizes, 3)],
    hand_size: players.map((player) => held(player).length),
    near_recipes: players.map((player) => {
      const lacks = unseen.map((name) => lacking(cards, name, player).length);
      return [0, 1, 2].map((most) => lacks.filter((size) => size <= most).length);
    }),
  };
}

/** @type {(sight: Sight) => Parts} */
function scoreParts({ cards, players, inReach }) {
  const points = (/** @type {string | null} */ name) => (name === null ? 0 : named(cards.recipes, name).points);
  const scores = players.map((player) => sum(namesOf(player.completed).map(points)) - player.spoiled_used.length);
  const chefLeads = leads(players.map((player) => player.spoiled_used.length));
  return {
    last_round: [players.some((player) => player.completed.length >= RECIPES_TO_END)],
    recipes_done: players.map((player) => atLeast(player.completed.length, RECIPES_TO_END)),
    score: scores,
    lead: leads(scores),
    chef_lead: chefLeads,
    is_chef: chefLeads.map((lead) => lead > 0),
    recipe_points: inReach.map(points),
  };
}

/** @type {(sight: Sight) => Parts} */
function goalParts({ cards, me, inReach }) {
  if (me.goal === null) return { goal_progress: [], goal_points: [], recipe_counts: [] };
  const goal = named(cards.goals, me.goal);
  const hasTag = (/** @type {string} */ name) =>
    goal.tag === null || named(cards.recipes, name).tags.map(fold).includes(fold(goal.tag));
  const helps = (/** @type {string | null} */ name, /** @type {boolean} */ isPrivate) =>
    name !== null && ["recipes", isPrivate ? "private" : "public"].includes(goal.count) && hasTag(name);

  const counted =
    goal.count === "spoiled" ? me.spoiled_used : me.completed.filter((card) => helps(card.name, card.private));
  const progress = counted.length;
  const least = goal.at_least ?? 0;
  const most = goal.at_most ?? MAX_CARDS;
  return {
    goal_progress: [progress, Math.max(least - progress, 0), most < MAX_CARDS ? Math.max(most - progress, 0) : 0],
    goal_points: [goal.points, least <= progress && progress <= most ? goal.points : 0],
    recipe_counts: inReach.map((name, slot) => helps(name, slot === PRIVATE_SLOT)),
  };
}

/** For each cell: how many other cards its row has, and the cells that taking it would spoil, and would rot. */
function dangers(/** @type {Sight} */ { table: { cells }, cards }) {
  const filled = range(cells.length).filter((cell) => cells[cell] !== null);
  const row = (/** @type {number} */ cell) => Math.floor(cell / SIDE);
  const canSpoil = cells.map(
    (card) => card !== null && !card.spoiled && !named(cards.ingredients, card.name).condiment,
  );
  return cells.map((card, cell) => {
    const mates = card === null ? [] : filled.filter((other) => other !== cell && row(other) === row(cell));
    const lone = mates.length === 1 ? mates : [];
    return {
      mates: mates.length,
      spoils: lone.flatMap((left) => filled.filter((other) => other % SIDE === left % SIDE && canSpoil[other])),
      rots: lone.filter((left) => cells[left]?.spoiled),
    };
  });
}

/** @type {(sight: Sight) => Parts} */
function fridgeParts(sight) {
  const { table, cards, players, me, inReach, inFridge } = sight;
  const { cells } = table;
  const takes = dangers(sight);
  const exposed = cells.map((_, cell) =>
    takes.some(({ spoils, rots }) => spoils.includes(cell) || rots.includes(cell)),
  );
  const holding = (/** @type {string[]} */ names) => cells.map((card) => card !== null && names.includes(card.name));
  const isOnlySpoiled = (/** @type {string} */ name) =>
    inFridge.includes(name) && cells.every((card) => card?.name !== name || card.spoiled);

  /** A recipe in a seat's reach. `stale` counts its needs that only a spoiled card could meet. */
  function prospect(/** @type {Player} */ player, /** @type {string | null} */ recipe) {
    const needs = recipe === null ? [] : numbered(named(cards.recipes, recipe).needs);
    const stale = needs.filter(({ name, copy }) =>
      count(held(player), name) < copy ? isOnlySpoiled(name) : count(player.fresh, name) < copy,
    );
    return { recipe, lacks: lacking(cards, recipe, player), stale: stale.length };
  }
  /** @typedef {ReturnType<typeof prospect>[]} Prospects */
  const own = inReach.map((recipe) => prospect(me, recipe));
  const [next, ...rest] = players
    .slice(1)
    .map((player) => table.public_recipes.map((recipe) => prospect(player, recipe)));
  const later = rest.flat();
  const all = [...own, ...next, ...later];
  const advancing = (/** @type {Prospects} */ some) => holding(some.flatMap(({ lacks }) => lacks));
  const completing = (/** @type {Prospects} */ some) => advancing(some.filter(({ lacks }) => lacks.length === 1));
  const harming = (/** @type {boolean[]} */ wanted) => [
    takes.map(({ spoils }) => spoils.some((cell) => wanted[cell])),
    takes.map(({ rots }) => rots.some((cell) => wanted[cell])),
  ];

  return {
    prospect_cards: all.map(({ lacks, stale }) => {
      const supply = lacks.map((name) => count(inFridge, name));
      return [lacks.length, count(supply, 0), count(supply, 1), stale];
    }),
    prospect_flags: all.map(({ recipe, lacks }) => [
      oneHot([0, 1, 2], recipe === null ? null : lacks.length),
      lacks.some((name) => name === table.top_card),
      holding(lacks).some((isWanted, cell) => isWanted && exposed[cell]),
    ]),
    fridge: cards.ingredients.map((card) => holding([card.name])),
    cell_card: [
      cells.map((card) => Boolean(card?.spoiled)),
      holding(namesOf(cards.ingredients.filter((card) => card.condiment))),
      holding(inFridge.filter((name) => count(inFridge, name) === 1)),
      holding(held(me)),
      takes.map(({ mates }) => mates === 1),
      takes.map(({ mates }) => mates === 2),
      takes.map(({ rots }) => rots.length > 0),
      exposed,
    ],
    cell_advances: [[...own, ...next].map((one) => advancing([one])), advancing(later)],
    cell_completes: [own, next, later].map(completing),
    cell_harms: [harming(advancing(own)), harming(advancing([...next, ...later]))],
  };
}
