// Why the game ended, and where each player's points came from.
import { named } from "../../page/cards.js";
import { listed } from "../../page/words.js";
import { CHEF_POINTS, RECIPES_TO_END, creativeChef, goalProgress } from "./forecast.js";
import { goalInWords } from "./players.js";

function reason({ view, names }) {
  if (view.end_reason === "bare_fridge")
    return "The game ended because the fridge was empty, and nobody cooked for a whole round.";
  if (view.end_reason === "round_limit")
    return `The game ended because round ${view.round} was the last that its options allow.`;
  const finishers = names.filter((_, seat) => view.players[seat].completed.length >= RECIPES_TO_END);
  return `${listed(finishers)} cooked a fifth recipe, which ended the game with that round. The most points win, not the most recipes.`;
}

export function ending(scene) {
  const { view, cards, names } = scene;
  const row = (label, ahead, behind, points) => ({ label, ahead, behind, points: view.players.map(points) });
  const recipePoints = (player) =>
    player.completed.reduce((sum, done) => sum + named(cards.recipes, done.name).points, 0);
  const rows = [
    row("Recipes", "more points from recipes", "fewer points from recipes", recipePoints),
    row("Spoiled cards", "fewer spoiled cards", "more spoiled cards", (player) => 0 - player.spoiled_used.length),
  ];
  const notes = [];
  const hasBonuses = view.end_reason !== "forfeit";
  if (hasBonuses && view.options.creative_chef) {
    const chef = creativeChef(view.players);
    rows.push(
      row("Creative Chef", "being Creative Chef", "not being Creative Chef", (_, seat) =>
        seat === chef ? CHEF_POINTS : 0,
      ),
    );
    notes.push(
      chef === null
        ? "Nobody is Creative Chef: the lead in spoiled cards was tied."
        : `${names[chef]} cooked with the most spoiled cards.`,
    );
  }
  if (hasBonuses && view.players.every((player) => player.goal)) {
    const goals = view.players.map((player) => goalProgress(cards, player));
    rows.push(
      row("Goal", "the secret goals", "the secret goals", (_, seat) =>
        goals[seat].isMet ? goals[seat].goal.points : 0,
      ),
    );
    notes.push(
      ...goals.map(
        ({ goal, count, isMet }, seat) =>
          `${names[seat]} ${isMet ? "met" : "missed"} ${goal.name} (${goalInWords(goal)}), with ${count}.`,
      ),
    );
  }
  return { reason: reason(scene), rows, notes };
}
