// Why the game ended, and where each player's points came from.
import { listed } from "../../page/words.js";
import { RECIPES_TO_END, creativeChef, goalProgress } from "./forecast.js";
import { goalInWords } from "./players.js";

function reason({ view, names }) {
  if (view.end_reason === "bare_fridge")
    return "The game ended because the fridge was empty, and nobody cooked for a whole round.";
  if (view.end_reason === "round_limit") return `The game ended because round ${view.round} was set as its last.`;
  const finishers = names.filter((_, seat) => view.players[seat].completed.length >= RECIPES_TO_END);
  return `${listed(finishers)} cooked a fifth recipe, which ended the game with that round. The most points win, not the most recipes.`;
}

export const scoreWords = {
  recipes: ["Recipes", "more points from recipes", "fewer points from recipes"],
  spoiled: ["Spoiled cards", "fewer spoiled cards", "more spoiled cards"],
  creative_chef: ["Creative Chef", "being Creative Chef", "not being Creative Chef"],
  goal: ["Secret goal", "the secret goals"],
};

function chefNote({ view, names }) {
  const chef = creativeChef(view.players);
  if (chef === null) return "Nobody is Creative Chef, because no one player cooked with the most spoiled cards.";
  return `${names[chef]} cooked with the most spoiled cards.`;
}

function goalNote({ view, cards, names }, seat) {
  const { goal, count, isMet } = goalProgress(cards, view.players[seat]);
  const done = `${goal.count === "spoiled" ? "used" : "cooked"} ${count || "none"}`;
  return `${names[seat]} had to ${goalInWords(goal)}, and ${done}: the goal was ${isMet ? "met" : "missed"}.`;
}

export function ending(scene) {
  const { options, players, end_reason } = scene.view;
  const notes = [
    options.creative_chef && chefNote(scene),
    ...players.map((one, seat) => one.goal && goalNote(scene, seat)),
  ];
  return { reason: reason(scene), notes: end_reason === "forfeit" ? [] : notes.filter(Boolean) };
}
