// Requests to the server. Every address is relative, so the page works under any path prefix.

const KEY_ITEM = `fridgefeast.key:${location.pathname}`;
const PATIENCE_MS = 120_000;
export const RETRY_MS = 2000;

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const hasKey = () => localStorage.getItem(KEY_ITEM) !== null;

// The server's causes of errors, in a player's words. For any other, its own words are shown.
const IN_WORDS = {
  key_needed: "This server needs an API key. Whoever runs it can give you one.",
  wrong_token: "That link is not for any seat of the game. Check that all of it was copied.",
  no_such_game: "That game is not on the server. It may have expired, or been ended in another tab.",
  bot_not_offered: "This game cannot go on, because the server no longer offers its bot or its cards.",
  full: "The server has no room for another game. Try again later, or forget one of your games.",
  busy: "The server is busy.",
  stopping: "The server is shutting down.",
};

/** A request that failed. Its `status` is 0 when no reply came, so nobody knows whether the server acted on it. */
export class RequestError extends Error {
  constructor(status, { cause, detail = `error ${status}` } = {}) {
    super(status ? (IN_WORDS[cause] ?? `The server says: ${detail}`) : "The server cannot be reached.", { cause });
    this.status = status;
  }
}

let askForKey = async () => null;

/** Set the function that gets an API key from the user. It is told whether a key was refused, and gives a key or null. */
export function onKeyNeeded(ask) {
  askForKey = ask;
}

/** Call a route under v1/, and give its JSON. `token` is a seat's, and `signal` can abort the request. */
export async function call(method, path, { body, token, signal } = {}) {
  const key = localStorage.getItem(KEY_ITEM);
  const headers = { "Content-Type": "application/json" };
  if (token) headers["X-Seat-Token"] = token;
  if (key) headers["X-API-Key"] = key;
  const signals = [AbortSignal.timeout(PATIENCE_MS), signal].filter(Boolean);
  const request = { method, headers, body: JSON.stringify(body), cache: "no-store", signal: AbortSignal.any(signals) };

  let response;
  try {
    response = await fetch(`v1/${path}`, request);
    if (response.ok) return response.status === 204 ? null : await response.json();
  } catch {
    signal?.throwIfAborted();
    throw new RequestError(0);
  }
  const error = new RequestError(response.status, await response.json().catch(() => ({})));
  const newKey = error.cause === "key_needed" && (await askForKey(key !== null));
  if (!newKey) throw error;
  localStorage.setItem(KEY_ITEM, newKey);
  return call(method, path, { body, token, signal });
}

/** Call a route of a seat's hosted game. */
export function callGame({ id, token }, method, path = "", details = {}) {
  return call(method, `games/${encodeURIComponent(id)}${path}`, { ...details, token });
}

export async function untilReachable() {
  do await pause(RETRY_MS);
  while (!(await call("GET", "health").catch(() => null)));
}

/** A game's cards, by the name of a card set that the server has loaded. */
export async function fetchCards(game, cardSet, players) {
  const query = new URLSearchParams({ num_players: players, cards: cardSet });
  const layout = await call("GET", `layout/${game}?${query}`).catch((error) => {
    throw error.cause === "invalid" ? new RequestError(409, { cause: "bot_not_offered" }) : error;
  });
  return layout.cards;
}
