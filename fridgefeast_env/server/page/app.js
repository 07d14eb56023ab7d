// The page's entry point. The address decides the screen, so that reload, Back and Forward all work:
//
//   (nothing)               the form, and "Your games"
//   #game=ID&seat=0         a stored seat's game
//   #game=ID&token=TOKEN    an invitation, which becomes the above once its seat is stored
//   #review=ID&seat=0       the review of a stored seat's game
//   #review=TIME            the review of a file, which the browser's history holds
import { call, onKeyNeeded } from "./api.js";
import { askForKey, confirmOtherSeat } from "./dialogs.js";
import { $ } from "./dom.js";
import { openGame } from "./play.js";
import { attempt, showError } from "./problems.js";
import { readReplay, replayOf } from "./replays.js";
import { openReview } from "./review.js";
import { listSavedGames } from "./saved.js";
import { go, showLoading, showScreen } from "./screens.js";
import { gameAddress, reviewAddress, saveSeat, savedSeats, storedSeat } from "./seats.js";
import { chosenGame, prepareSetup } from "./setup.js";

const PASSING_TROUBLE = [0, 401, 429, 502, 503, 504]; // The address is kept, so that a reload tries it again.

let listing; // the server's games, bots, options and card sets
let visit = new AbortController(); // aborted when the user leaves the screen
let lastSeat = null; // where "Back to the game" leads

function showSetup() {
  const games = Object.values(listing).filter((game) => game.page);
  listSavedGames(listing);
  showScreen("setup", games.map((game) => game.title).join(" · "));
  $("back").hidden = !lastSeat;
  $("games").querySelector(":checked").focus({ preventScroll: true });
}

/** A screen cannot be shown. Its seat's token is kept: the refusal may have come from a proxy, or a restart. */
function leave(error) {
  const seat = lastSeat;
  lastSeat = null;
  // A finished game outlives the server's copy, as its review.
  if (seat?.replay && [404, 409].includes(error.status)) return go(reviewAddress(seat), { replace: true });
  if (PASSING_TROUBLE.includes(error.status)) showSetup();
  else go({}, { replace: true });
  showError(error);
}

function heldSeat(id, seat) {
  const held = storedSeat({ id, seat });
  if (!held) throw new Error("This browser has no seat in that game. To join, ask for a link from its Invite button.");
  return held;
}

/** The seat that a link is for, unless the user has another in that game and keeps to it. */
async function invitedSeat(id, token) {
  const held = savedSeats().filter((seat) => seat.id === id);
  const own = held.find((seat) => seat.invitations) ?? held[0];
  if (!own || own.token === token) return own ?? { id, token };
  return (await confirmOtherSeat(own)) ? { id, token } : own;
}

async function play({ game, seat, token }, signal) {
  showLoading("Opening the game. A bot may be thinking…");
  lastSeat = null;
  lastSeat = token ? await invitedSeat(game, token) : heldSeat(game, seat);
  lastSeat = await openGame(lastSeat, listing, signal, leave);
}

async function review({ review: id, seat }, signal) {
  showLoading("A bot is going through the game. This takes a few seconds…");
  if (id !== lastSeat?.id) lastSeat = null;
  const own = history.state?.replay === undefined ? heldSeat(id, seat) : null;
  await openReview(own ? await replayOf(own) : history.state.replay, own?.seat, listing, signal);
  $("back").hidden = !lastSeat;
}

async function followAddress() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const address = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  try {
    if (address.game) await play(address, signal);
    else if (address.review) await review(address, signal);
    else showSetup();
  } catch (error) {
    if (!signal.aborted) leave(error);
  }
}

async function deal() {
  const request = chosenGame();
  showLoading("Dealing…");
  const { id, tokens } = await call("POST", "games", { body: request }).catch((error) => {
    showSetup();
    throw error;
  });
  const seat = request.players.indexOf("human");
  const { [seat]: token, ...invitations } = tokens;
  saveSeat({ id, token, seat, invitations, title: listing[request.game].title, players: request.players });
  go(gameAddress({ id, seat }), { state: { isNew: true } });
}

async function start() {
  try {
    listing = await call("GET", "policies");
    await prepareSetup(listing);
  } catch (error) {
    showLoading("The page could not start. Reload it to try again.");
    throw error;
  }
  addEventListener("popstate", () => attempt(followAddress));
  await followAddress();
}

$("setup").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(deal);
});
$("replay-file").addEventListener("change", ({ target }) => {
  const [file] = target.files;
  target.value = ""; // so that the same file can be picked again
  if (file) attempt(async () => go({ review: Date.now() }, { state: { replay: await readReplay(file) } }));
});
$("new").addEventListener("click", () => go({}));
$("back").addEventListener("click", () => go(gameAddress(lastSeat)));

onKeyNeeded(askForKey);
attempt(start);
