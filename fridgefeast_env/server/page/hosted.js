// One seat of a hosted game: its latest position, its moves, and keeping up with the others. It draws nothing.
//
// Every move names the `turn` that the player saw, so the server plays it on that position or not at all. Only one
// request is out at a time, so replies cannot overtake each other. After any doubt, the game is fetched again.
import { RETRY_MS, callGame, pause } from "./api.js";

const BOT_PAUSE_MS = 600; // so that each bot's turn can be seen
const REFUSALS = [401, 403, 404, 409]; // asking again would not help
const MOVED_ON = ["stale_turn", "not_your_turn", "game_over"];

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
  #closed;

  /**
   * @param seat The game's `id` and the seat's `token`.
   * @param listener Has `changed(state, previous)`, `troubled(text)`, which gets null when the trouble is over, and
   *   `refused(error)`, after which nothing more is fetched.
   * @param closed An AbortSignal, after which nothing more is fetched or told.
   */
  constructor(seat, listener, closed) {
    this.#closed = closed;
    this.#seat = seat;
    this.#listener = listener;
  }

  get isOver() {
    return this.state.view.phase === "over";
  }

  /** Fetch the position. Call `watch` once it has been drawn. */
  async load() {
    this.state = await callGame(this.#seat, "GET", "", { signal: this.#closed });
  }

  /** Play some moves in a row, from the position in `state`, and say whether all went well. */
  async play(actions) {
    this.isMoving = true;
    this.#watching.abort();
    let { state } = this;
    let failure = null;
    try {
      for (const action of actions)
        state = await callGame(this.#seat, "POST", "/moves", { body: { action, turn: state.turn, wait: false } });
    } catch (error) {
      failure = error;
    }
    this.isMoving = false;
    this.#accept(state);
    this.watch(failure);
    return !failure && !this.#closed.aborted;
  }

  /** Follow the game until it ends. `failure` is the error of a move whose fate is in doubt. */
  async watch(failure = null) {
    this.#watching = new AbortController();
    const signal = AbortSignal.any([this.#watching.signal, this.#closed]);
    let isCutOff = false;
    while (!this.isOver && !signal.aborted) {
      const isInDoubt = failure !== null || isCutOff;
      if (this.state.thinking && !isInDoubt) await pause(BOT_PAUSE_MS);
      // A browser has few connections to a server, so a hidden tab holds none while the move is its own.
      if (this.state.moves.length) await untilVisible();
      try {
        const state = await callGame(this.#seat, "GET", isInDoubt ? "" : `?after=${this.state.turn}`, { signal });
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

  /** Take a reply as the position, and say whether it is a new one. */
  #accept(state) {
    const previous = this.state;
    if (this.#closed.aborted || state.turn === previous.turn) return false;
    this.state = state;
    this.#listener.changed(state, previous);
    return true;
  }
}

function fateOfMove(failure, hasMovedOn) {
  if (MOVED_ON.includes(failure.cause))
    return "The game had already moved on, so nothing more was played. This is the table now.";
  if (hasMovedOn) return "The reply to your move was lost, but the game went on. This is the table now.";
  if (failure.status === 0) return "Your move did not reach the server, so it was not played. You can play it now.";
  return `Your move was not played. ${failure.message}`;
}
