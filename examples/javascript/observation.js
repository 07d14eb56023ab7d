// A view as the network's two inputs. It imports no runtime, so it also serves another one, such as onnxruntime-node.
/** @import { Layout } from "./types.d.ts" */
/** @typedef {(number | boolean | Values)[]} Values Whole numbers in rows. Any that are left off the end are 0. */
/** @typedef {Record<string, Values>} Parts */
import { observe as observeFridgeFeast } from "./fridge-feast/observation.js";
import { readView as readFridgeFeast } from "./fridge-feast/view.js";
import { observe as observeLocalFoods } from "./local-foods/observation.js";
import { readView as readLocalFoods } from "./local-foods/view.js";
import { isEntry, shown } from "./shapes.js";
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
  return { observation, mask: legal, assumed, table, onlyAction };
}

/** @type {typeof import("./types.d.ts").encode} */
export function encode(view, layout) {
  const { observation, mask, assumed } = inspect(view, layout);
  return { observation, mask, assumed };
}
