// The seats that this browser holds, and the addresses that lead to them.
//
// A seat is {id, token, seat, title, players, invitations, opened}. Each has a storage item of its own, so that no tab
// can overwrite another's. A token travels only in a link's fragment, which browsers do not send to the server.

const PREFIX = `fridgefeast.seat:${location.pathname}:`;
const itemOf = ({ id, seat }) => `${PREFIX}${id}:${seat}`;
const stored = (seat) => JSON.parse(localStorage.getItem(itemOf(seat)));

/** Every seat, the most recently opened first. */
export function savedSeats() {
  const items = Object.keys(localStorage).filter((item) => item.startsWith(PREFIX));
  return items.map((item) => JSON.parse(localStorage.getItem(item))).sort((one, other) => other.opened - one.opened);
}

/** Store a seat, keeping what was already known of it, and give the whole. */
export function saveSeat(seat) {
  const whole = { ...stored(seat), ...seat, opened: Date.now() };
  localStorage.setItem(itemOf(seat), JSON.stringify(whole));
  return whole;
}

export function forgetSeat(seat) {
  localStorage.removeItem(itemOf(seat));
}

/** The link by which someone else takes a seat. */
export function invitation(id, token) {
  return new URL(`#${new URLSearchParams({ game: id, token })}`, location.href).href;
}

/** Name this tab's seat in the address bar, without its token. A reload then returns to it. */
export function showInAddress(seat) {
  const fragment = seat ? `#${new URLSearchParams({ game: seat.id, seat: seat.seat })}` : "";
  history.replaceState(null, "", location.pathname + location.search + fragment);
}

/** The seat that the address leads to: an invitation's, a stored one, or by default the latest. */
export function seatInAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (!fields.has("game")) return savedSeats()[0] ?? null;
  const id = fields.get("game");
  if (fields.get("token")) return { id, token: fields.get("token") };
  const seat = stored({ id, seat: fields.get("seat") });
  if (!seat)
    throw new Error("This browser holds no seat in that game. To join it, ask for a link from its Invite button.");
  return seat;
}
