// The status bar: what the player is asked to do, and how near the end is.
import { plural } from "../../page/words.js";
import { RECIPES_TO_END, SIDE } from "./forecast.js";

const ROUNDS_OF_WARNING = 3;

export function task({ view }) {
  return {
    act: "take a card, or exchange your recipe",
    cook: "cook a recipe, or pass",
    choose: "use a fresh card, or a spoiled one?",
  }[view.phase];
}

function warning({ view, names }) {
  const cooked = view.players.map((player) => player.completed.length);
  const most = Math.max(...cooked);
  const leader = names[cooked.indexOf(most)];
  const roundsLeft = view.options.max_rounds - view.round + 1;
  const inFridge = view.fridge.flat().filter(Boolean).length;
  if (most >= RECIPES_TO_END) return `Last round: ${leader} cooked ${most} recipes`;
  if (roundsLeft === 1) return `Last round: the game has ${plural(view.round, "round")} at most`;
  if (inFridge === 0) return "Empty fridge: the game ends if nobody cooks";
  if (most === RECIPES_TO_END - 1) return `End is near: ${leader} cooked ${most} of ${RECIPES_TO_END} recipes`;
  if (roundsLeft <= ROUNDS_OF_WARNING) return `End is near: ${roundsLeft} rounds are left`;
  if (inFridge <= SIDE && !view.top_card) return `End is near: ${plural(inFridge, "card")} in the fridge`;
  return null;
}

export function clock(scene) {
  const { view } = scene;
  if (view.phase === "over") return { text: `After ${plural(view.round, "round")}` };
  const text = warning(scene);
  return text ? { text, isUrgent: true } : { text: `Round ${view.round} · a fifth recipe ends the game` };
}
