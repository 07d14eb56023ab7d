// Why the game ended, and where each player's points came from.
import { isOut } from "./forecast.js";

export const scoreWords = {
  earlier: ["Before the replay", "a head start", "starting behind"],
  meals: ["Meals", "better meals", "poorer meals"],
  fast_food: ["Fast food", "less fast food", "more fast food"],
  hunger: ["Hunger", "less hunger", "more hunger"],
};

export function ending({ view, names }) {
  const out = names.filter((_, seat) => isOut(view.players[seat]));
  const notes = out.map(
    (name) => `${name} went out after three hungry days. Those who are out rank below all who are not.`,
  );
  const reason =
    view.end_reason === "all_out"
      ? "The game ended because everyone had gone hungry for three days, and was out."
      : `The game ended because day ${view.day} was its last. Uneaten food and unspent money score nothing.`;
  return { reason, notes };
}
