// A line chart of each seat's chance to win, over the moves of a game.
import { el, svg } from "./dom.js";
import { percent } from "./words.js";

/**
 * `chances` has a row for each step and a column for each seat. A cursor stands at the step `index`, and a dot at each
 * of the steps in `marks`, on `markedSeat`'s line. A click calls `onPick` with the nearest step.
 */
export function chart({ chances, names, index, marks, markedSeat, onPick }) {
  const last = Math.max(chances.length - 1, 1);
  const point = (step, seat) => `${step} ${1 - chances[step][seat]}`;
  const pick = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    onPick(Math.round(((event.clientX - box.x) / box.width) * last));
  };
  const plot = svg(
    "svg.plot",
    {
      viewBox: `0 0 ${last} 1`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": "Each seat's chance to win, move by move",
      onclick: pick,
    },
    svg("path.grid", { d: `M0 0H${last}M0 .5H${last}M0 1H${last}` }),
    svg("path.cursor", { d: `M${index} 0V1` }),
    names.map((_, seat) =>
      svg(`polyline.seat-${seat}`, { points: chances.map((_, step) => point(step, seat)).join(" ") }),
    ),
    marks.map((step) => svg("path.mark", { d: `M${point(step, markedSeat)}h0` })),
  );
  const key = (seat) => svg("svg.key", { viewBox: "0 0 24 4" }, svg(`polyline.seat-${seat}`, { points: "0 2 24 2" }));
  return [
    el(
      "div.axis",
      ["100%", "50%", "0%"].map((label) => el("span", label)),
    ),
    plot,
    el(
      "p.legend",
      names.map((name, seat) => el(`span.name.seat-${seat}`, key(seat), `${name}: ${percent(chances[index][seat])}`)),
    ),
    el(
      "p.faint",
      "Each is judged from what that seat could see, so they need not add up to 100%. Dots are the costliest moves.",
    ),
  ];
}
