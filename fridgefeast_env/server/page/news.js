// What happened, a turn to a paragraph and oldest first, with all that followed the player's last move picked out.
import { $, el, fill } from "./dom.js";

let announced = 0; // how many events a screen reader has been told of

/** Gather one seat's run of sentences into a turn. */
function turnsOf(lines) {
  const turns = [];
  for (const line of lines) {
    if (line.seat !== null && turns.at(-1)?.seat === line.seat) turns.at(-1).lines.push(line);
    else turns.push({ seat: line.seat, lines: [line] });
  }
  return turns;
}

/** Each line is {index, seat, text, tone}: its event's place, and a `tone` of "good", "bad", "minor" or none. */
export function drawNews(lines, { view, events, names, told }) {
  const turns = turnsOf(lines);
  const firstNew = told ?? turns.at(-names.length)?.lines[0].index ?? 0; // After a reload, the last round is news.
  const items = turns.map(({ seat, lines }) =>
    el(
      `li.${lines.at(-1).index >= firstNew ? "new" : "old"}.${seat === null ? "general" : `seat-${seat}`}.${seat === view.seat ? "own" : ""}`,
      seat !== null && el("strong.name", `${names[seat]}: `),
      lines.map(({ text, tone = "" }) => el(`span.${tone}`, `${text} `)),
    ),
  );
  fill($("log"), items.length ? items : el("li.general.old", "Every move will be told here."));
  expand(false);

  const unheard = lines.filter((line) => line.index >= Math.max(announced, firstNew) && line.tone !== "minor");
  $("latest").textContent = turnsOf(unheard)
    .map((turn) => [names[turn.seat], ...turn.lines.map((line) => line.text)].join(" "))
    .join(" ");
  announced = events.length;
}

/** On a phone the news has a few lines, and opens over the board to show more. */
function expand(isOpen) {
  $("more-news").ariaExpanded = String(isOpen);
  $("more-news").textContent = isOpen ? "Less" : "More";
  $("news").classList.toggle("open", isOpen);
  showLatest();
}

/** If the news does not fit, the style sheet keeps the player's own losses in view, and the rest behind "More". */
function showLatest() {
  const log = $("log");
  $("news").classList.remove("clipped");
  const firstNew = log.querySelector(".new");
  $("news").classList.toggle("clipped", firstNew !== null && firstNew.offsetTop < log.scrollHeight - log.clientHeight);
  log.scrollTop = log.scrollHeight;
}

$("more-news").addEventListener("click", () => expand($("more-news").ariaExpanded !== "true"));
new ResizeObserver(showLatest).observe($("log"));
