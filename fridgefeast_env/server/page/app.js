// The page's entry point: it starts the page, and leads from one screen to the next.
import { call, onKeyNeeded } from "./api.js";
import { askForKey, confirmDeal } from "./dialogs.js";
import { $ } from "./dom.js";
import { closeGame, openGame } from "./play.js";
import { attempt } from "./problems.js";
import { openReview, readReplay } from "./review.js";
import { listSavedGames } from "./saved.js";
import { showLoading, showScreen } from "./screens.js";
import { forgetSeat, saveSeat, seatInAddress, showInAddress } from "./seats.js";
import { chosenGame, prepareSetup } from "./setup.js";

let listing; // the server's games, bots, options and card sets
let current = null; // this tab's seat and its hosted game, unless it has none

function showSetup() {
  closeGame();
  listSavedGames((seat) => attempt(() => play(seat)));
  showScreen(
    "setup",
    Object.values(listing)
      .filter((game) => game.page)
      .map((game) => game.title)
      .join(" · "),
  );
  $("back").hidden = !current;
  $("games").querySelector(":checked")?.focus({ preventScroll: true });
}

/** The server will not show this seat. Its token is kept: the refusal may have come from a proxy, or a restart. */
function leave(error) {
  current = null;
  showSetup();
  if (error.status === 404) return "That game is not on the server. It may have expired, or been ended in another tab.";
  if (error.status === 403) return "That link is not for any seat of the game. Check that all of it was copied.";
  return error.message;
}

async function play(seat) {
  showLoading("Opening the game. A bot may be thinking…");
  try {
    current = await openGame(seat, listing, { review, showSetup, leave });
    showInAddress(current.seat);
  } catch (error) {
    throw new Error(leave(error));
  }
}

async function review(replay, seat) {
  showLoading("A bot is going through the game. This takes a few seconds…");
  closeGame();
  try {
    await openReview(replay, seat, listing);
    $("back").hidden = !current;
  } catch (error) {
    if (current?.game.isOver) await play(current.seat);
    else showSetup();
    throw error;
  }
}

async function deal() {
  const request = chosenGame();
  const old = current;
  const isLive = old !== null && !old.game.isOver;
  const isShared = isLive && old.game.state.players.filter((name) => name === "human").length > 1;
  const consequence = isShared
    ? "The others in your game will be left waiting for you. You can return to it from “Your games”."
    : "The game that you are playing will end, and cannot be brought back.";
  if (isLive && !(await confirmDeal(consequence))) return;

  const { id, tokens } = await call("POST", "games", { body: request });
  const ownSeat = request.players.indexOf("human");
  const { [ownSeat]: token, ...invitations } = tokens;
  const seat = saveSeat({
    id,
    token,
    seat: ownSeat,
    invitations,
    title: listing[request.game].title,
    players: request.players,
  });

  // Only now that the new game exists, and its token is stored, may the old one go.
  if (old && !isShared) {
    forgetSeat(old.seat);
    // If this fails, the game just expires.
    if (isLive) call("DELETE", `games/${old.seat.id}`, { token: old.seat.token }).catch(() => null);
  }
  await play({ ...seat, isNew: true });
}

async function start() {
  try {
    listing = await call("GET", "policies");
  } catch (error) {
    showLoading("The page could not start. Reload it to try again.");
    throw error;
  }
  await prepareSetup(listing);
  showSetup();
  const seat = seatInAddress();
  if (seat) await play(seat);
}

$("setup").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(deal);
});
$("replay-file").addEventListener("change", ({ target }) => {
  const [file] = target.files;
  target.value = ""; // so that the same file can be picked again
  if (file) attempt(async () => review(await readReplay(file)));
});
$("new").addEventListener("click", () => attempt(showSetup));
$("back").addEventListener("click", () => attempt(() => play(current.seat)));
addEventListener("hashchange", () => location.reload()); // An invitation was pasted into this tab.

onKeyNeeded(askForKey);
attempt(start);
