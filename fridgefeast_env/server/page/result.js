// The end of a game: who won, why it ended, what made the difference, and the table of scores.
import { el } from "./dom.js";
import { listed, number, ordinal, plural, sentences, signed } from "./words.js";

function verdict({ view, names }, winners) {
  const won = `${listed(winners.map((seat) => names[seat]))} ${winners.length > 1 ? "share the win" : "won"}`;
  const ownRank = view.ranks[names.indexOf("You")];
  if (ownRank > 0 && names.length > 2) return `${won}. You came ${ordinal(ownRank + 1)}.`;
  return ownRank === 0 && view.end_reason !== "forfeit" ? `${won}!` : won;
}

/** Compare the winner with the viewer, or with the runner-up if the viewer won. */
function whyWon({ view, names }, winners, rows) {
  const { scores, ranks } = view;
  const [winner] = winners;
  if (winners.length > 1) return `Each has ${plural(scores[winner], "point")}.`;
  const runnerUp = ranks.indexOf(1);
  const rival = winner === view.seat ? runnerUp : view.seat;
  const rivalName = names[rival] === "You" ? "you" : names[rival];
  const lead = scores[winner] - scores[rival];
  if (lead <= 0) return `${names[winner]} finished the game, which ranks above any score of a player who did not.`;

  const gaps = rows.map((row) => ({ ...row, gap: row.points[winner] - row.points[rival] }));
  const told = (some) => listed(some.map(({ ahead, behind, gap }) => `${gap > 0 ? ahead : behind} (${signed(gap)})`));
  const gains = gaps.filter(({ gap }) => gap > 0).sort((one, other) => other.gap - one.gap);
  const losses = gaps.filter(({ gap }) => gap < 0);
  return sentences(
    `${names[winner]} beat ${rivalName} by ${plural(lead, "point")}, ${number(scores[winner])} to ${number(scores[rival])}.`,
    `The lead came from ${told(gains)}${losses.length ? `, in spite of ${told(losses)}` : ""}.`,
  );
}

function scoreTable({ view, names }, rows) {
  const cells = (points) =>
    points.map((value, seat) => el(`td.${view.ranks[seat] === 0 ? "winner" : ""}`, number(value)));
  const row = ({ label, points }) => el("tr", el("th", { scope: "row" }, label), cells(points));
  return el(
    "table",
    { id: "final" },
    el(
      "thead",
      el(
        "tr",
        el("td"),
        names.map((name, seat) => el(`th.name.seat-${seat}`, { scope: "col" }, name)),
      ),
    ),
    el("tbody", [...rows, { label: "Total", points: view.scores }].map(row)),
    names.length > 2 && el("tfoot", row({ label: "Place", points: view.ranks.map((rank) => ordinal(rank + 1)) })),
  );
}

export function result(board, scene, buttons) {
  const { view, names } = scene;
  const { reason, notes } = board.ending(scene);
  const rows = Object.keys(scene.scoreParts[0]).map((part) => {
    const [label, ahead, behind = ahead] = board.scoreWords[part];
    return { label, ahead, behind, points: scene.scoreParts.map((parts) => parts[part]) };
  });
  const winners = view.ranks.flatMap((rank, seat) => (rank === 0 ? [seat] : []));
  return [
    el(
      "div",
      el("h2", { id: "verdict" }, verdict(scene, winners)),
      el(
        "p",
        { id: "why-over" },
        view.end_reason === "forfeit" ? `${names[view.forfeiter]} forfeited, which ended the game.` : reason,
      ),
      el("p", { id: "why-won" }, whyWon(scene, winners, rows)),
      el("div.row", buttons),
    ),
    el(
      "div",
      scoreTable(scene, rows),
      notes.map((note) => el("p.faint", note)),
    ),
  ];
}
