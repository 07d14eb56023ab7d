// A view as the network's two inputs. It imports no runtime, so it also serves another one, such as onnxruntime-node.
/** @import { Layout } from "./types.d.ts" */
/** @typedef {(number | boolean | Values)[]} Values Whole numbers in rows. Any that are left off the end are 0. */
/** @typedef {Record<string, Values>} Parts */
import { observe as observeFridgeFeast } from "./fridge-feast/observation.js";
import { readView as readFridgeFeast } from "./fridge-feast/view.js";
import { range } from "./lists.js";
import { observe as observeLocalFoods } from "./local-foods/observation.js";
import { readView as readLocalFoods } from "./local-foods/view.js";
import { isEntry, refuse, shown } from "./shapes.js";
import { checkGame } from "./view.js";

const LAYOUT_FORMAT = 1;

export function checkLayout(/** @type {Layout} */ layout) {
  if (
    !isEntry(layout) ||
    !["format", "game", "options", "cards", "size", "parts", "actions"].every((key) => key in layout)
  ) {
    throw new TypeError("the layout must be the parsed layout.json that `fridgefeast layout` wrote");
  }
  if (layout.format > LAYOUT_FORMAT) {
    throw new RangeError(`the layout's format ${layout.format} is newer than this package reads (${LAYOUT_FORMAT})`);
  }
  if (!["fridge_feast", "local_foods"].includes(layout.game) || layout.game_version !== 0) {
    throw new RangeError(
      `the layout is for ${shown(layout.game)}, version ${layout.game_version}, which this package lacks`,
    );
  }
}

function read(/** @type {unknown} */ view, /** @type {Layout} */ layout) {
  if (layout.game === "fridge_feast") {
    const reading = readFridgeFeast(view, layout);
    return { ...reading, ...observeFridgeFeast(reading.table, layout.cards) };
  }
  const reading = readLocalFoods(view, layout);
  return { ...reading, ...observeLocalFoods(reading.table, layout.cards) };
}

/** @type {(values: Values) => number[]} */
const flattened = (values) => values.flatMap((value) => (Array.isArray(value) ? flattened(value) : Number(value)));

/** What `encode` gives, with the checked view, and the one action of a step with no choice. */
export function inspect(/** @type {unknown} */ view, /** @type {Layout} */ layout) {
  checkLayout(layout);
  checkGame(view, layout);
  const { table, parts, mask, assumed, onlyAction } = read(view, layout);
  const observation = new Float32Array(layout.size);
  for (const { name, offset, scale } of layout.parts) {
    observation.set(
      flattened(parts[name]).map((value) => value * scale),
      offset,
    );
  }
  const isIdle = onlyAction !== null && table.player === table.seat;
  const legal = Int8Array.from(mask, (isLegal, action) => Number(isIdle ? action === onlyAction : isLegal));
  if (table.player === table.seat) keepStatedMoves(legal, table.legal_actions.map(Number), assumed);
  return { observation, mask: legal, assumed, table, onlyAction };
}

/**
 * Narrow a mask to the view's `legal_actions`, since the other engine will take no other. An empty list says nothing.
 * @type {(mask: Int8Array, stated: number[], assumed: string[]) => void}
 */
function keepStatedMoves(mask, stated, assumed) {
  const ours = range(mask.length).filter((action) => mask[action]);
  const unstated = ours.filter((action) => !stated.includes(action));
  if (stated.length === 0 || (unstated.length === 0 && stated.every((action) => mask[action]))) return;
  if (unstated.length === ours.length) refuse("legal_actions", "our rules allow none of these moves here");
  for (const action of unstated) mask[action] = 0;
  assumed.push(`legal_actions: they differ from ours, [${ours.join(", ")}], so the move is one that is in both`);
}

/** @type {typeof import("./types.d.ts").encode} */
export function encode(view, layout) {
  const { observation, mask, assumed } = inspect(view, layout);
  return { observation, mask, assumed };
}
