// Small pieces of English.

const LIST = new Intl.ListFormat("en-GB");
const ALTERNATIVES = new Intl.ListFormat("en-GB", { type: "disjunction" });

export const listed = (items) => LIST.format(items);
export const either = (items) => ALTERNATIVES.format(items);
export const number = (value) => String(value).replace("-", "−");
export const signed = (value) => (value > 0 ? `+${value}` : number(value));
export const plural = (count, noun) => `${number(count)} ${noun}${Math.abs(count) === 1 ? "" : "s"}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const ordinal = (place) => ["1st", "2nd", "3rd"][place - 1] ?? `${place}th`;
export const toneOf = (points) => ["bad", "", "good"][Math.sign(points) + 1];
export const percent = (share) => `${Math.round(share * 100)}%`;

/** Join the sentences that are there, leaving out false, null and "". */
export const sentences = (...parts) => parts.flat().filter(Boolean).join(" ");

/** A Map from each distinct item to how often it comes. */
export function tally(items) {
  const counts = new Map();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

/** ["egg", "milk", "egg"] is "egg ×2 and milk". */
export const counted = (names) =>
  listed([...tally(names)].map(([name, count]) => (count > 1 ? `${name} ×${count}` : name)));

/** What to call each seat: "You", a bot's name, or "Player 2". Seats are numbered from 1 on the page. */
export function seatNames(players, ownSeat) {
  return players.map((name, seat) => {
    if (seat === ownSeat) return "You";
    if (name === "human") return `Player ${seat + 1}`;
    const isShared = players.some((other, otherSeat) => other === name && otherSeat !== seat);
    return isShared ? `${capital(name)} ${seat + 1}` : capital(name);
  });
}
