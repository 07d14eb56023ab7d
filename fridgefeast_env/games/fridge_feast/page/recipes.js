// The three recipes in reach, and under them the moves that are not a card: exchange, pass, and the choice of a side.
import { named, picture } from "../../page/cards.js";
import { el } from "../../page/dom.js";
import { plural, signed } from "../../page/words.js";
import {
  COOK_FIRST,
  EXCHANGE,
  PASS,
  PRIVATE_SLOT,
  USE_FRESH,
  USE_SPOILED,
  cookingMove,
  recipesInReach,
  settleNeeds,
} from "./forecast.js";

export function recipes(scene) {
  const { view, cards, move } = scene;
  const longest = Math.max(...cards.recipes.map((recipe) => recipe.needs.length));
  const exchange = move(
    "exchange",
    EXCHANGE,
    view.players[view.seat].private_recipe ? "Exchange recipe" : "Draw a recipe",
  );
  const node = el(
    "section.recipes",
    { "aria-label": "Recipes" },
    recipesInReach(view).map((name, slot) => recipeCard(scene, name, slot)),
    el("div.choices", choices(scene)),
    exchange,
  );
  node.style.setProperty("--needs", longest); // Every card has room for the longest recipe, so a new one moves nothing.
  return node;
}

function recipeCard({ view, cards, move }, name, slot) {
  const kind = slot === PRIVATE_SLOT ? "private" : "public";
  const action = COOK_FIRST + slot;
  if (!name) return move(`recipe.${kind}`, action, el("span.faint", `No ${kind} recipe is left.`));
  const recipe = named(cards.recipes, name);
  const isCooking = view.choice?.recipe === name;
  const needs = settleNeeds(recipe, view.players[view.seat]).needs.map(({ name, side }) =>
    el(
      `span.need.${side ?? "lack"}`,
      picture(name, cards.ingredients),
      el("span.label", name),
      side && el("b", { "aria-label": `held, ${side}` }, side === "fresh" ? "✓" : "−1"),
    ),
  );
  const points = el(
    "strong",
    { "aria-label": plural(recipe.points, "point") },
    recipe.points,
    el("span.roomy", " pts"),
  );
  const banner = view.legal_actions.includes(action)
    ? `Cook: ${signed(cookingMove(view, cards, action).points)}`
    : [el("span", isCooking ? "cooking" : kind), points];
  return move(
    `recipe.${kind}.${isCooking ? "cooking" : ""}`,
    action,
    el("span.banner", banner),
    el("strong.title", { title: name }, name),
    el("span.needs", needs),
    el("span.tags.faint", recipe.tags.join(", ")),
    countsForGoal(view, cards, recipe, kind) && el("span.for-goal", "goal"),
  );
}

function countsForGoal(view, cards, recipe, kind) {
  const goal = named(cards.goals, view.players[view.seat].goal);
  if (!goal?.tag || !["recipes", kind].includes(goal.count)) return false;
  return recipe.tags.some((tag) => tag.toLowerCase() === goal.tag.toLowerCase());
}

function choices({ view, cards, move }) {
  if (view.legal_actions.includes(PASS)) return move("pass", PASS, "Pass: cook nothing");
  if (!view.legal_actions.includes(USE_FRESH)) return el("span.faint", "Hold all of a recipe's cards to cook it.");
  const name = named(cards.recipes, view.choice.recipe).needs[view.choice.sides.length];
  return [move("primary", USE_FRESH, `Fresh ${name}`), move("spoiled", USE_SPOILED, `Spoiled ${name} (−1)`)];
}
