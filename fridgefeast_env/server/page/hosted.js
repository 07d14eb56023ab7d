// One seat of a hosted game: its latest position, its moves, and keeping up with the others. It draws nothing.
//
// Every move names the `turn` that the player saw, so the server plays it on that position or not at all. Only one
// request is out at a time, so replies cannot overtake each other. After any doubt, the game is fetched again.
import { call } from "./api.js";

const BOT_PAUSE_MS = 600; // so that each bot's turn can be seen
const RETRY_MS = 2000;
const REFUSALS = [401, 403, 404]; // asking again would not help

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function untilVisible() {
  if (!document.hidden) return null;
  return new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
}

export class HostedGame {
  state = null; // the server's last reply: players, view, events, moves, turn and so on
  isMoving = false;
  #seat;
  #listener;
  #watching = new AbortController();
  #isClosed = false;

  /**
   * @param seat The game's `id` and the seat's `token`.
   * @param listener Has `changed(state, previous)`, `troubled(text)`, which gets null when the trouble is over, and
   *   `refused(error)`, after which nothing more is fetched.
   */
  constructor(seat, listener) {
    this.#seat = seat;
    this.#listener = listener;
  }

  get isOver() {
    return this.state.view.phase === "over";
  }

  /** Fetch the position. Call `watch` once it has been drawn. */
  async load() {
    this.state = await this.#call("GET", "");
  }

  /** Play a move on the position in `state`. */
  async play(action) {
    if (this.isMoving) return;
    this.isMoving = true;
    this.#watching.abort();
    let failure = null;
    try {
      this.#accept(await this.#call("POST", "/moves", { body: { action, turn: this.state.turn, wait: false } }));
    } catch (error) {
      failure = error;
    }
    this.isMoving = false;
    this.watch(failure);
  }

  /** Follow the game until it ends. `failure` is the error of a move whose fate is in doubt. */
  async watch(failure = null) {
    if (this.#isClosed) return;
    this.#watching = new AbortController();
    const { signal } = this.#watching;
    let isCutOff = false;
    while (!this.isOver && !signal.aborted) {
      const isInDoubt = failure !== null || isCutOff;
      if (this.state.thinking && !isInDoubt) await pause(BOT_PAUSE_MS);
      // A browser has few connections to a server, so a hidden tab holds none while the move is its own.
      if (this.state.moves.length) await untilVisible();
      try {
        const state = await this.#call("GET", isInDoubt ? "" : `?after=${this.state.turn}`, { signal });
        if (signal.aborted) return;
        const hasMovedOn = this.#accept(state);
        if (isInDoubt) this.#listener.troubled(failure && fateOfMove(failure, hasMovedOn));
        failure = null;
        isCutOff = false;
      } catch (error) {
        if (signal.aborted) return;
        if (REFUSALS.includes(error.status)) return this.#listener.refused(error);
        this.#listener.troubled(`${error.message} Trying again…`);
        isCutOff = true;
        await pause(RETRY_MS);
      }
    }
  }

  close() {
    this.#isClosed = true;
    this.#watching.abort();
  }

  replay() {
    return this.#call("GET", "/replay");
  }

  #call(method, path, details) {
    return call(method, `games/${encodeURIComponent(this.#seat.id)}${path}`, { ...details, token: this.#seat.token });
  }

  /** Take a reply as the position, and say whether it is a new one. */
  #accept(state) {
    const previous = this.state;
    if (this.#isClosed || state.turn === previous.turn) return false;
    this.state = state;
    this.#listener.changed(state, previous);
    return true;
  }
}

function fateOfMove(failure, hasMovedOn) {
  if (failure.status === 409)
    return "The game had already moved on, so nothing more was played. This is the table now.";
  if (hasMovedOn) return "The reply to your move was lost, but the game went on. This is the table now.";
  return `Your move was not played. ${failure.message}`;
}
