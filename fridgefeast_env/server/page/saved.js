// "Your games": each game in which this browser holds a seat, and how it stands on the server.
import { callGame } from "./api.js";
import { confirmForget } from "./dialogs.js";
import { $, button, el, fill } from "./dom.js";
import { replayOf } from "./replays.js";
import { go } from "./screens.js";
import { forgetSeat, gameAddress, savedSeats } from "./seats.js";
import { capital, listed, seatNames } from "./words.js";

/** How a game stands, as [kind, words]. */
async function standing(seat, listing) {
  if (seat.replay) return ["finished", "Finished"];
  try {
    // No game has this turn, so the reply comes at once, and no bot is made to move.
    const { view, players, cards, moves, thinking } = await callGame(seat, "GET", "?after=-1");
    if (view.phase === "over") return standing({ replay: await replayOf(seat) });
    const offered = ["human", ...(listing[view.game]?.cards[cards]?.policies[players.length] ?? [])];
    const missing = players.find((name) => !offered.includes(name));
    if (missing) return ["stuck", `Cannot go on: the server no longer offers ${capital(missing)} with these cards`];
    if (moves.length || thinking) return ["yours", "Waiting for you"];
    return ["theirs", `Waiting for ${seatNames(players)[view.player]}`];
  } catch (error) {
    if (error.cause === "no_such_game") return ["gone", "Gone: the server no longer has it"];
    return ["unknown", "The server could not be asked about it"];
  }
}

async function forget(seat, listing) {
  if (!(await confirmForget())) return;
  forgetSeat(seat);
  listSavedGames(listing);
  // Free its place on the server, unless other people are in it. If this fails, the game just expires.
  if (seat.players.filter((name) => name === "human").length === 1) callGame(seat, "DELETE").catch(() => null);
}

function row(seat, listing) {
  const rivals = seatNames(seat.players, seat.seat).filter((_, other) => other !== seat.seat);
  const when = new Date(seat.opened).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const status = el("span.standing", "Checking…");
  const open = button("open", "Open", () => go(gameAddress(seat)));
  standing(seat, listing).then(([kind, words]) => {
    status.textContent = words;
    status.classList.add(kind);
    open.disabled = kind === "gone";
  });
  return el(
    "li",
    el(
      "div",
      el("strong", seat.title),
      `, seat ${seat.seat + 1}, against ${listed(rivals)}`,
      el("p.faint", status, ` · ${when}`),
    ),
    open,
    button("forget", "Forget", () => forget(seat, listing)),
  );
}

export function listSavedGames(listing) {
  const rows = savedSeats().map((seat) => row(seat, listing));
  fill($("saved-list"), rows);
  $("saved").hidden = rows.length === 0;
}
