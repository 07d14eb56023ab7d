// The seats that this browser holds, and the addresses that lead to them.
//
// A seat is {id, token, seat, title, players, invitations, opened}, and `replay` once its game is over. Each has a
// storage item of its own, so that no tab can overwrite another's.

const PREFIX = `fridgefeast.seat:${location.pathname}:`;
const itemOf = ({ id, seat }) => `${PREFIX}${id}:${seat}`;

export const storedSeat = (seat) => JSON.parse(localStorage.getItem(itemOf(seat)));
export const forgetSeat = (seat) => localStorage.removeItem(itemOf(seat));
export const gameAddress = ({ id, seat }) => ({ game: id, seat });
export const reviewAddress = ({ id, seat }) => ({ review: id, seat });

/** Every seat, the most recently opened first. */
export function savedSeats() {
  const items = Object.keys(localStorage).filter((item) => item.startsWith(PREFIX));
  return items.map((item) => JSON.parse(localStorage.getItem(item))).sort((one, other) => other.opened - one.opened);
}

/** Store a seat, keeping what was already known of it, and give the whole. */
export function saveSeat(seat) {
  const whole = { opened: Date.now(), ...storedSeat(seat), ...seat };
  localStorage.setItem(itemOf(seat), JSON.stringify(whole));
  return whole;
}

/** The link by which someone else takes a seat. Its token is in the fragment, which browsers do not send. */
export function invitation(id, token) {
  return new URL(`#${new URLSearchParams({ game: id, token })}`, location.href).href;
}
