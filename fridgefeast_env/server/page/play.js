// The play screen: a hosted game on the table, with its hints, invitations and ending.
import { call, fetchCards } from "./api.js";
import { useBoard } from "./boards.js";
import { showInvitations, showRules } from "./dialogs.js";
import { $, button, el } from "./dom.js";
import { HostedGame } from "./hosted.js";
import { onKey } from "./keyboard.js";
import { labelMove } from "./moves.js";
import { attempt, showProblem } from "./problems.js";
import { isShowing, showScreen } from "./screens.js";
import { saveSeat } from "./seats.js";
import { drawTable, showStatus } from "./table.js";
import { seatNames } from "./words.js";

const ADVISERS = ["master", "strong", "greedy"]; // Hints come from the first of these that is on offer.

let open = null; // the game on the table, and all that drawing it needs

/**
 * Put a seat's game on the table, and give {seat, game}.
 * `exits` lead off this screen: `review(replay, seat)`, `showSetup()`, and `leave(error)`, which gives a message.
 */
export async function openGame({ isNew, ...known }, listing, exits) {
  closeGame();
  const game = new HostedGame(known, {
    changed,
    troubled: showProblem,
    refused: (error) => showProblem(exits.leave(error)),
  });
  await game.load();
  const { view, players } = game.state;
  const about = listing[view.game];
  const seat = saveSeat({ ...known, seat: view.seat, title: about.title, players });
  const [board, cards] = await Promise.all([
    useBoard(view.game),
    fetchCards(view.game, game.state.cards, players.length),
  ]);
  open = { game, seat, about, board, cards, exits, told: null };

  showScreen("play", about.title);
  $("invite").hidden = !Object.keys(seat.invitations ?? {}).length;
  draw();
  (game.isOver ? $("result") : $("board")).focus({ preventScroll: true });
  game.watch();
  welcome(isNew && !$("invite").hidden);
  return { seat, game };
}

export function closeGame() {
  open?.game.close();
  open = null;
}

/** Show the rules the first time that this browser plays a game, and then the links for the other people. */
async function welcome(hasGuests) {
  const { game, seat, about, board } = open;
  const item = `fridgefeast.taught:${game.state.view.game}`;
  if (!localStorage.getItem(item)) {
    await showRules(about.title, board.rules(game.state.view.options));
    localStorage.setItem(item, "true");
  }
  if (hasGuests) await showInvitations(seat);
}

function changed(state, previous) {
  if (previous.moves.length) open.told = previous.events.length; // All that follows your last move is news.
  draw();
  if (open.game.isOver) {
    scrollTo(0, 0);
    $("result").focus({ preventScroll: true });
  }
}

function draw() {
  const { game, board, cards, told, about } = open;
  const { view, events, moves, players, thinking } = game.state;
  const names = seatNames(players, view.seat);
  const scene = { view, events, cards, names, told };
  drawTable(board, scene, { moves, onPlay: play, endButtons: endButtons() });

  const isOwnTurn = moves.length > 0;
  if (game.isOver) showStatus("over", "Game over", board.clock(scene));
  else if (isOwnTurn) showStatus("own", `Your turn: ${board.task(scene)}`, board.clock(scene));
  else if (thinking) showStatus("waiting", `${names[view.player]} is thinking…`, board.clock(scene));
  else showStatus("waiting", `Waiting for ${names[view.player]}…`, board.clock(scene));
  document.title = isOwnTurn ? `Your turn · ${about.title}` : about.title;
  $("hint").hidden = game.isOver || !adviser();
  $("hint").ariaDisabled = String(!isOwnTurn);
}

async function play(action) {
  showProblem(null);
  $("board").ariaBusy = "true";
  const { game } = open;
  await game.play(action);
  $("board").ariaBusy = String(game.isMoving);
}

function endButtons() {
  const { game, seat, exits } = open;
  return [
    button("primary", "Review game", () => attempt(async () => exits.review(await game.replay(), seat.seat)), {
      id: "review-game",
    }),
    button("plain", "Save replay", () => attempt(saveReplay), { id: "save" }),
    button("plain", "Play again", () => attempt(exits.showSetup)),
  ];
}

async function saveReplay() {
  const replay = await open.game.replay();
  const file = new Blob([JSON.stringify(replay)], { type: "application/json" });
  el("a", { href: URL.createObjectURL(file), download: `${replay.game}-replay.json` }).click();
}

function adviser() {
  const { cards, players } = open.game.state;
  const offered = open.about.cards[cards]?.policies[players.length] ?? [];
  return ADVISERS.find((name) => offered.includes(name)) ?? offered[0];
}

async function hint() {
  const { game } = open;
  const { view, turn, moves } = game.state;
  const policy = adviser();
  if (!moves.length || !policy) return;
  const reply = await call("POST", "act", { body: { policy, view, deterministic: true } });
  const isStillWanted = open?.game === game && game.state.turn === turn;
  if (isStillWanted) labelMove(reply.action, "Hint", `Hint from ${policy}: ${reply.text}.`)?.focus();
}

$("hint").addEventListener("click", () => attempt(hint));
$("invite").addEventListener("click", () => showInvitations(open.seat));
onKey("h", () => isShowing("play") && attempt(hint));
