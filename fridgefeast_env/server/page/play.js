// The play screen: a hosted game on the table, with its hints, invitations and ending.
import { call, fetchCards } from "./api.js";
import { useBoard } from "./boards.js";
import { showInvitations } from "./dialogs.js";
import { $, button } from "./dom.js";
import { HostedGame } from "./hosted.js";
import { onKey } from "./keyboard.js";
import { labelMove, showPreview } from "./moves.js";
import { attempt, showError, showProblem } from "./problems.js";
import { replayOf, saveReplay } from "./replays.js";
import { go, isShowing, link, showScreen } from "./screens.js";
import { gameAddress, reviewAddress, saveSeat } from "./seats.js";
import { fillForm } from "./setup.js";
import { drawTable, explainRules, showStatus } from "./table.js";
import { capital, seatNames } from "./words.js";

const ADVISERS = ["master", "strong", "greedy"]; // Hints come from the first of these that is on offer.

// The game on the table, and all that drawing it needs. Its `drafts` are moves that are shown but not yet sent, each
// with the view and the events after it.
let open = null;

const position = () => open.drafts.at(-1) ?? open.game.state;

/** Put a seat's game on the table until `signal` aborts, and give the seat. `refused` gets the error that ends it. */
export async function openGame(known, listing, signal, refused) {
  const game = new HostedGame(known, { changed, troubled: showProblem, refused }, signal);
  await game.load();
  const { view, players } = game.state;
  const about = listing[view.game];
  const seat = saveSeat({ ...known, seat: view.seat, title: about.title, players, opened: Date.now() });
  const [board, cards] = await Promise.all([
    useBoard(view.game),
    fetchCards(view.game, game.state.cards, players.length),
  ]);
  signal.throwIfAborted();
  open = { game, seat, about, board, cards, signal, told: null, drafts: [], hinted: null };
  const isNew = history.state?.isNew;
  history.replaceState(null, "", link(gameAddress(seat)));

  showScreen("play", about.title);
  $("invite").hidden = !Object.keys(seat.invitations ?? {}).length;
  draw();
  if (!game.isOver) $("board").focus({ preventScroll: true });
  game.watch();
  welcome(open, isNew && !$("invite").hidden).catch(showError);
  return seat;
}

/** Show the rules the first time that this browser plays a game, and then the links for the other people. */
async function welcome({ game, seat, signal }, hasGuests) {
  const item = `fridgefeast.taught:${game.state.view.game}`;
  if (!localStorage.getItem(item)) {
    await explainRules();
    localStorage.setItem(item, "true");
  }
  if (hasGuests && !signal.aborted) await showInvitations(seat);
}

function changed(state, previous) {
  if (previous.moves.length) open.told = previous.events.length; // All that follows your last move is news.
  open.drafts = [];
  draw();
}

function draw() {
  const { game, seat, board, cards, told, about, drafts } = open;
  const { players, thinking, score_parts: scoreParts } = game.state;
  const { view, events } = position();
  const names = seatNames(players, view.seat);
  open.scene = { view, events, cards, names, told, scoreParts, takeBack: drafts.length ? takeBack : null };
  drawTable(board, open.scene, { onPlay: play, endButtons: endButtons() });

  const isOwnTurn = view.legal_actions.length > 0;
  const clock = board.clock(open.scene);
  if (game.isOver) showStatus("over", "Game over", clock);
  else if (isOwnTurn) showStatus("own", `Your turn: ${board.task(open.scene)}`, clock);
  else if (thinking) showStatus("waiting", `${names[view.player]} is thinking…`, clock);
  else showStatus("waiting", `Waiting for ${names[view.player]}…`, clock);
  document.title = isOwnTurn ? `Your turn · ${about.title}` : about.title;
  $("hint").hidden = game.isOver || !adviser();
  $("hint").ariaDisabled = String(!isOwnTurn);
  if (!game.isOver) return;
  scrollTo(0, 0);
  $("result").focus({ preventScroll: true });
  replayOf(seat).catch(() => null); // "Your games" tries again.
}

/** Draft a move, or send it after the drafts. Say whether that went well. */
async function play(action) {
  showProblem(null);
  const { game, board, scene, drafts } = open;
  const draft = board.draft?.(scene, action);
  if (!draft) return game.play([...drafts.map((one) => one.action), ...(position().isWhole ? [] : [action])]);
  drafts.push({ ...draft, action });
  draw();
  return true;
}

function takeBack() {
  if (open.game.isMoving) return;
  open.drafts.pop();
  draw();
}

function endButtons() {
  const { seat } = open;
  return [
    button("primary", "Review game", () => go(reviewAddress(seat)), { id: "review-game" }),
    button("plain", "Save replay", () => attempt(async () => saveReplay(await replayOf(seat))), { id: "save" }),
    button("plain", "Play again", playAgain, { id: "again" }),
  ];
}

function playAgain() {
  const { view, cards, players } = open.game.state;
  fillForm({ game: view.game, cards, players, options: view.options });
  go({});
}

function adviser() {
  const { cards, players } = open.game.state;
  const offered = open.about.cards[cards]?.policies[players.length] ?? [];
  return ADVISERS.find((name) => offered.includes(name)) ?? offered[0];
}

async function hint() {
  const { view } = position();
  const { signal } = open;
  const policy = adviser();
  if (!view.legal_actions.length || !policy || open.hinted === view) return;
  open.hinted = view;
  showPreview(null, `${capital(policy)} is thinking of a hint…`);
  const isStillWanted = () => !signal.aborted && position().view === view;
  let [action] = view.legal_actions;
  try {
    if (view.legal_actions.length > 1)
      ({ action } = await call("POST", "act", { body: { policy, view, deterministic: true }, signal }));
  } finally {
    open.hinted = null;
    if (isStillWanted()) showPreview(null);
  }
  if (isStillWanted()) labelMove(action, "Hint", `Hint from ${capital(policy)}:`)?.focus();
}

$("hint").addEventListener("click", () => attempt(hint));
$("invite").addEventListener("click", () => showInvitations(open.seat));
onKey("h", () => isShowing("play") && attempt(hint));
