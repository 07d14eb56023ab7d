// The review screen: a replay, a move at a time, with each seat's chances and the moves that cost the most.
import { call } from "./api.js";
import { useBoard } from "./boards.js";
import { chart } from "./chart.js";
import { $, button, el, fill, offer } from "./dom.js";
import { onKey } from "./keyboard.js";
import { labelMove } from "./moves.js";
import { attempt } from "./problems.js";
import { saveReplay } from "./replays.js";
import { isShowing, showScreen } from "./screens.js";
import { drawTable, showStatus } from "./table.js";
import { capital, percent, seatNames } from "./words.js";

let open; // the replay, the server's review of it, and all that drawing them needs

/** Review a replay as a seat saw it. `ownSeat` is the user's, if known; by default the first person's seat is shown. */
export async function openReview(replay, ownSeat, listing, signal) {
  const firstPerson = Array.isArray(replay?.players) ? replay.players.indexOf("human") : -1;
  const place = JSON.parse(sessionStorage.getItem(location.href)) ?? { seat: ownSeat ?? Math.max(firstPerson, 0) };
  const review = await call("POST", "review", { body: { replay, seat: place.seat }, signal });
  const about = listing[review.game];
  if (!about?.page) throw new Error("This server has no board for that replay's game.");
  const players = review.scores.map((_, seat) => review.players[seat] || "human");
  const board = await useBoard(review.game);
  signal.throwIfAborted();
  open = { replay, names: seatNames(players, ownSeat), board, signal };
  offer(
    $("review-seat"),
    open.names.map((name, seat) => [seat, name]),
    review.seat,
  );
  showScreen("review", about.title);
  showReview(review, place.step ?? 0);
  $("step").focus({ preventScroll: true });
}

function showReview(review, step) {
  open.review = review;
  open.costliest = review.costliest[review.seat];
  $("judge").textContent =
    `As judged by the bot ${capital(review.policy)}. The percentage is the chance to win that a move gave away.`;
  const items = open.costliest.map((move) =>
    el(
      "li",
      button(
        "costly-move",
        [
          el("span.cost", `−${percent(move.cost)}`),
          el("span", el("span.faint", `Move ${move.step + 1}: `), move.text),
          el("span", el("span.faint", "Better: "), move.best_text),
          wasLucky(review, move) && el("span.luck.faint", "The chance still rose afterwards. That was luck."),
        ],
        () => showCostlyMove(move.step),
        { "data-step": move.step },
      ),
    ),
  );
  fill($("costliest"), items.length ? items : el("li", "No move clearly lowered this player's chances."));
  $("step").max = review.steps.length - 1;
  showStep(step);
}

/** Whether the mover's chance rose after a move, by their next decision. */
function wasLucky({ steps, seat }, move) {
  const [before, ...later] = steps.slice(move.step);
  const next = later.find((step) => step.player === seat) ?? later.at(-1);
  return [later[0], next].some((step) => step.chances[seat] > before.chances[seat]);
}

function showCostlyMove(step) {
  showStep(step);
  ($("board").querySelector("[data-label]") ?? $("board")).scrollIntoView({ block: "nearest" });
}

/** Show the position before a move. */
function showStep(wanted) {
  const { review, costliest, names, board } = open;
  const last = review.steps.length - 1;
  const index = Math.max(0, Math.min(wanted, last));
  const step = review.steps[index];
  const events = review.steps.slice(0, index + 1).flatMap((past) => past.events);
  const scene = {
    view: step.view,
    start: review.steps[0].view,
    events,
    told: events.length - step.events.length,
    cards: review.layout.cards,
    names,
    scoreParts: review.score_parts,
  };
  drawTable(board, scene, {});

  const costly = costliest.find((move) => move.step === index);
  const verdict = costly && { text: `Better: ${costly.best_text}`, isUrgent: true };
  if (index === last)
    showStatus("over", step.view.phase === "over" ? "Game over" : "The replay stops here", board.clock(scene));
  else
    showStatus(
      step.player === review.seat ? "own" : "waiting",
      `${names[step.player]}: ${step.text ?? "a secret move"}`,
      verdict ?? board.clock(scene),
    );
  labelMove(step.action, "Played");
  if (costly) labelMove(costly.best_action, "Better");

  const chances = review.steps.map((each) => each.chances);
  const marks = costliest.map((move) => move.step);
  fill($("chart"), chart({ chances, names, index, marks, markedSeat: review.seat, onPick: showStep }));
  for (const node of $("costliest").querySelectorAll("button"))
    node.ariaCurrent = String(Number(node.dataset.step) === index);
  sessionStorage.setItem(location.href, JSON.stringify({ seat: review.seat, step: index }));
  $("step").value = index;
  $("step-count").textContent = index === last ? "The end" : `${index + 1} of ${last}`;
}

async function changeSeat() {
  try {
    const review = await call("POST", "review", {
      body: { replay: open.replay, seat: Number($("review-seat").value) },
      signal: open.signal,
    });
    showReview(review, Number($("step").value));
  } finally {
    $("review-seat").value = open.review.seat;
  }
}

const stepBy = (moves) => showStep(Number($("step").value) + moves);

$("step").addEventListener("input", () => stepBy(0));
$("step-back").addEventListener("click", () => stepBy(-1));
$("step-on").addEventListener("click", () => stepBy(1));
$("save-review").addEventListener("click", () => saveReplay(open.replay));
$("review-seat").addEventListener("change", () => attempt(changeSeat));
for (const [key, moves] of [
  ["ArrowLeft", -1],
  ["ArrowRight", 1],
]) {
  onKey(key, (event) => isShowing("review") && event.target !== $("step") && stepBy(moves));
}
