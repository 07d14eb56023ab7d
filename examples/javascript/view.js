// The keys that both games' views share: the format, the options, the cards and the turn.
/** @import { Layout } from "./types.d.ts" */
/** @import { Reader } from "./shapes.js" */
import {
  fold,
  foldKey,
  ifGiven,
  isEntry,
  list,
  oneOf,
  optional,
  refuse,
  shown,
  text,
  whole,
  withDefault,
} from "./shapes.js";

const VIEW_FORMAT = 1;
export const MAX_SEATS = 4;

const seat = whole(0, MAX_SEATS - 1);
/** @type {Reader<unknown>} */
const anyNumber = (value, place) => typeof value === "boolean" || whole(-Infinity, Infinity)(value, place);
const unread = withDefault(list(anyNumber, 0, Infinity), []);

/** The readers of the options that both games have. */
export const sharedOptions = {
  num_players: ifGiven(whole(2, MAX_SEATS)),
  /** @type {Reader<number | "random">} */
  first_player: (value = "random", place) => {
    if (typeof value === "string") return oneOf("first player", ["random"])(value, place);
    return seat(value, place);
  },
};

/** The readers of the shared keys, apart from `options`. */
export const sharedKeys = (/** @type {Layout} */ layout) => ({
  game: oneOf("game", [layout.game, `${layout.game}-v${layout.game_version}`], foldKey),
  format: withDefault(whole(1, VIEW_FORMAT), VIEW_FORMAT),
  cards: optional((cards, place) => {
    const isSame = isEntry(cards) && fingerprint(cards) === fingerprint({ ...layout.cards });
    if (!isSame) refuse(place, `these are not the layout's cards, ${shown(layout.cards.name)}`);
  }),
  first_player: seat,
  player: seat,
  seat,
  end_reason: optional((reason) => reason),
  forfeiter: optional(seat),
  legal_actions: unread,
  scores: unread,
  ranks: unread,
});

/** A card set as text, which its own name, the spelling of names and the defaults that it states do not change. */
function fingerprint(/** @type {Record<string, unknown>} */ { name, format, ...cards }) {
  const isDefault = (/** @type {unknown} */ value) =>
    [undefined, "null", "false", "[]"].includes(JSON.stringify(value));
  return JSON.stringify(cards, (_, value) => {
    if (typeof value === "string") return fold(value);
    if (!isEntry(value)) return value;
    const stated = Object.keys(value).filter((key) => !isDefault(value[key]));
    return Object.fromEntries(stated.sort().map((key) => [key, value[key]]));
  });
}

/** Say so first if a view is of the other game, since every other key would then be wrong too. */
export function checkGame(/** @type {unknown} */ view, /** @type {Layout} */ layout) {
  if (isEntry(view) && !foldKey(text(view.game, "game")).startsWith(layout.game)) {
    refuse("game", `this is from the game ${shown(view.game)}, and the layout is for ${shown(layout.game)}`);
  }
}

/**
 * Check that the seats fit each other and the layout, and that the game goes on.
 * @param {{ players: unknown[], first_player: number, player: number, seat: number, phase: string, end_reason: unknown,
 *   forfeiter: number | null, options: { num_players?: number, first_player: number | "random" } }} view
 * @param {Layout} layout
 */
export function checkTurn(view, layout) {
  const seats = view.players.length;
  const { num_players = seats, first_player } = view.options;
  if (num_players !== seats) refuse("options", `num_players is ${num_players}, but ${seats} players are listed`);
  if (seats !== layout.options.num_players) {
    refuse("players", `it has ${seats}, and the layout is for ${layout.options.num_players}`);
  }
  for (const key of /** @type {const} */ (["first_player", "player", "seat"])) whole(0, seats - 1)(view[key], key);
  if (first_player !== "random" && first_player !== view.first_player) {
    refuse("options", `first_player=${first_player} contradicts the view's ${view.first_player}`);
  }
  if (view.phase === "over") refuse("", "the game is over, so there is no move to make");
  if (view.end_reason !== null) refuse("end_reason", "it is given, but the phase is not 'over'");
  if (view.forfeiter !== null) refuse("forfeiter", "it is given, but the phase is not 'over'");
}
