// Replays: keeping a finished game's, and reading and writing them as files.
import { callGame } from "./api.js";
import { el } from "./dom.js";
import { saveSeat, storedSeat } from "./seats.js";

const MAX_FILE_BYTES = 4 << 20;

/** A finished game's replay. The browser keeps it, because the server forgets a game after a while. */
export async function replayOf(seat) {
  return (
    (storedSeat(seat) ?? seat).replay ?? saveSeat({ ...seat, replay: await callGame(seat, "GET", "/replay") }).replay
  );
}

export async function readReplay(file) {
  if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is too large to be a replay.`);
  try {
    return JSON.parse(await file.text());
  } catch {
    throw new Error(`${file.name} is not a replay. Choose a file that “Save replay” wrote.`);
  }
}

export function saveReplay(replay) {
  const time = new Date().toLocaleString("sv").replace(/\D/g, "-"); // Swedish dates are year first.
  const file = new Blob([JSON.stringify(replay)], { type: "application/json" });
  el("a", { href: URL.createObjectURL(file), download: `${replay.game}-${time}.json` }).click();
}
