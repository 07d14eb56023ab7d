// The status bar: what the player is asked to do, and how near the end is.
import { plural } from "../../page/words.js";
import { HUNGRY_DAYS_TO_LOSE, foodWanted, pantryOf } from "./forecast.js";

export function task({ view, cards }) {
  const food = view.meal && foodWanted(cards, view.meal);
  if (food) return `pick which ${food}`;
  return {
    house: "pick a house",
    first_meal: "make the morning meal",
    travel: "go shopping, or stay home",
    shop: "buy food",
    second_meal: "make the evening meal",
  }[view.phase];
}

export function clock({ view, cards }) {
  if (view.phase === "over") return { text: `After ${plural(view.day, "day")}` };
  const player = view.players[view.seat];
  const { days } = view.options;
  if (player.hungry_days === HUNGRY_DAYS_TO_LOSE)
    return { text: `Day ${view.day} of ${days} · out, from hunger`, isUrgent: true };
  const means = `$${player.money} · ${plural(pantryOf(cards, player).length, "item")}`;
  if (view.day === days) return { text: `Last day · ${means}`, isUrgent: true };
  if (view.day === days - 1) return { text: `Day ${view.day} of ${days}, ends tomorrow · ${means}`, isUrgent: true };
  return { text: `Day ${view.day} of ${days} · ${means}` };
}
