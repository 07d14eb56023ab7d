// Requests to the server. Every address is relative, so the page works under any path prefix.

const KEY_ITEM = `fridgefeast.key:${location.pathname}`;
const PATIENCE_MS = 120_000;

/** A request that failed. Its `status` is 0 when no reply came, so nobody knows whether the server acted on it. */
export class RequestError extends Error {
  constructor(status, message) {
    super(message);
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
  if (token) headers.Authorization = `Bearer ${token}`;
  if (key) headers["X-API-Key"] = key;
  const signals = [AbortSignal.timeout(PATIENCE_MS), signal].filter(Boolean);
  const request = { method, headers, body: JSON.stringify(body), cache: "no-store", signal: AbortSignal.any(signals) };

  let response;
  try {
    response = await fetch(`v1/${path}`, request);
    if (response.ok) return response.status === 204 ? null : await response.json();
  } catch {
    throw new RequestError(0, "The server cannot be reached.");
  }
  if (response.status === 401 && response.headers.get("WWW-Authenticate") === "APIKey") {
    const newKey = await askForKey(key !== null);
    if (newKey) {
      localStorage.setItem(KEY_ITEM, newKey);
      return call(method, path, { body, token, signal });
    }
  }
  const reply = await response.json().catch(() => null);
  throw new RequestError(response.status, `The server says: ${reply?.detail ?? `error ${response.status}`}`);
}

/** A game's cards, by the name of a card set that the server has loaded. */
export async function fetchCards(game, cardSet, players) {
  const query = new URLSearchParams({ num_players: players, cards: cardSet });
  return (await call("GET", `layout/${game}?${query}`)).cards;
}
