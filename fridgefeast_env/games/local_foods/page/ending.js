// Why the game ended, and where each player's points came from.
import { HUNGRY_DAYS_TO_LOSE, sum } from "./forecast.js";

export function ending({ view, start, events, names }) {
  const row = (type, label, ahead, behind) => {
    const pointsOf = (seat) =>
      sum(events.filter((event) => event.type === type && event.seat === seat).map((event) => event.points));
    return { label, ahead, behind, points: view.players.map((_, seat) => pointsOf(seat)) };
  };
  const rows = [
    row("meal", "Meals", "better meals", "poorer meals"),
    row("fast_food", "Fast food", "less fast food", "more fast food"),
    row("hunger", "Hunger", "less hunger", "more hunger"),
  ];
  if (start?.scores.some(Boolean))
    rows.unshift({
      label: "Before the replay",
      ahead: "a head start",
      behind: "starting behind",
      points: start.scores,
    });

  const out = names.filter((_, seat) => view.players[seat].hungry_days === HUNGRY_DAYS_TO_LOSE);
  const notes = out.map(
    (name) => `${name} went out after three hungry days. Those who are out rank below all who are not.`,
  );
  const reason =
    view.end_reason === "all_out"
      ? "The game ended because everyone had gone hungry for three days, and was out."
      : `The game ended because day ${view.day} was its last. Uneaten food and unspent money score nothing.`;
  return { reason, rows, notes };
}
