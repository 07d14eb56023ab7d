// What a move will cost or score, in words.
import { named } from "../../page/cards.js";
import { counted, either, listed, plural, sentences } from "../../page/words.js";
import {
  CHEF_POINTS,
  EXCHANGE,
  PASS,
  RECIPES_TO_END,
  USE_FRESH,
  cookingMove,
  creativeChef,
  goalProgress,
  isCondiment,
  lacking,
  recipesInReach,
  taking,
} from "./forecast.js";

export function preview(scene, action) {
  if (action < EXCHANGE) return take(scene, action);
  if (action === EXCHANGE) return exchange(scene);
  if (action === PASS)
    return {
      text: "Cook nothing, and end your turn. Your cards stay as they are, but a rival may cook a public recipe first.",
    };
  return cook(scene, action);
}

function take({ view, cards }, cell) {
  const cells = view.fridge.flat();
  const { name, spoiled } = cells[cell];
  const { spoils, rots, cookable } = taking(view, cards, cell);
  const wanting = recipesInReach(view).filter(
    (recipe) => recipe && lacking(named(cards.recipes, recipe), view.players[view.seat]).includes(name),
  );
  const marks = Object.fromEntries(spoils.map((other) => [other, "spoils"]));
  if (rots !== null) marks[rots] = "rots";
  const text = sentences(
    spoiled ? `Take the spoiled ${name}: it costs 1 point if you cook with it.` : `Take the ${name}.`,
    isCondiment(cards, name) && "A condiment never spoils.",
    cookable.length
      ? `You can then cook ${either(cookable)}.`
      : wanting.length > 0 && `You need it for ${listed(wanting)}.`,
    rots !== null && `The ${cells[rots].name} left in its row rots away.`,
    spoils.length > 0 && `It spoils the ${counted(spoils.map((other) => cells[other].name))}.`,
  );
  return { text, marks, isCostly: Object.keys(marks).length > 0 };
}

function exchange({ view }) {
  const recipe = view.players[view.seat].private_recipe;
  const swap = recipe ? `Discard ${recipe}, and draw a new private recipe.` : "Draw a private recipe, if one is left.";
  return { text: `${swap} You take no card this turn.`, isCostly: Boolean(recipe) };
}

function cook({ view, cards }, action) {
  const { recipe, points, spoiledUsed, spoils, discards, player, hasChoice } = cookingMove(view, cards, action);
  const penalty = spoiledUsed.length
    ? ` (${recipe.points}, less ${spoiledUsed.length} for spoiled ${counted(spoiledUsed)})`
    : "";
  const side = `Use a ${action === USE_FRESH ? "fresh" : "spoiled"} card: ${recipe.name}`;
  const what = action < USE_FRESH ? `Cook ${recipe.name}: it` : side;
  const bonuses = bonusChanges(view, cards, player);
  const isLast = player.completed.length === RECIPES_TO_END;
  const text = sentences(
    `${what} scores ${plural(points, "point")}${penalty}${hasChoice ? ", if you go on to pick fresh cards" : ""}.`,
    spoils.length > 0 && `Your ${counted(spoils)} will spoil.`,
    discards.length > 0 && `Your spoiled ${counted(discards)} will be discarded.`,
    bonuses,
    isLast && "It is your fifth recipe, so the game ends with this round.",
  );
  return { text, isCostly: spoils.length + discards.length + bonuses.length > 0 || isLast };
}

/** What changes for the goal and for Creative Chef, if the viewer becomes `after`. */
function bonusChanges(view, cards, after) {
  const changes = [];
  if (after.goal) {
    const wasMet = goalProgress(cards, view.players[view.seat]).isMet;
    const { goal, isMet } = goalProgress(cards, after);
    if (isMet && !wasMet) changes.push(`It meets your goal (+${goal.points} at the end).`);
    if (wasMet && !isMet) changes.push(`It breaks your goal, worth ${plural(goal.points, "point")}.`);
  }
  const takesLead =
    creativeChef(view.players) !== view.seat && creativeChef(view.players.with(view.seat, after)) === view.seat;
  if (view.options.creative_chef && takesLead)
    changes.push(`You take the lead for Creative Chef (+${CHEF_POINTS} at the end).`);
  return changes;
}
