// The status bar: what the player is asked to do, and how near the end is.
import { plural } from "../../page/words.js";
import { WEEK, foodWanted, isOut, pantryOf } from "./forecast.js";

export function task({ view, cards }) {
  const food = view.meal && foodWanted(cards, view.meal);
  if (food) return `which store's ${food}?`;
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
  if (isOut(player)) return { text: `Day ${view.day} of ${days} · you are out, from hunger`, isUrgent: true };
  const means = `$${player.money} · ${plural(pantryOf(cards, player).length, "item")}`;
  const payday = Math.ceil(view.day / WEEK) * WEEK + 1;
  if (view.day === days) return { text: `Last day · ${means}`, isUrgent: true };
  if (payday <= days) return { text: `Day ${view.day} of ${days} · ${means} · payday on day ${payday}` };
  if (view.day === days - 1) return { text: `Day ${view.day} of ${days}, ends tomorrow · ${means}`, isUrgent: true };
  return { text: `Day ${view.day} of ${days} · ${means}` };
}
