// A policy file as an opponent, with no server. `types.d.ts` describes the public names.
/** @import { Bot, BotOptions } from "./types.d.ts" */
import { range } from "./lists.js";
import { checkFit, readMetadata } from "./metadata.js";
import { openNetwork, readModel } from "./network.js";
import { checkLayout, inspect } from "./observation.js";
import { draw, moveChances } from "./sampling.js";
import { refuse, shown } from "./shapes.js";

export { encode } from "./observation.js";
export { ViewError } from "./shapes.js";

/** @type {(options: BotOptions, isDeterministic: boolean) => Required<BotOptions>} */
function checkedOptions(options, isDeterministic) {
  const { skill = 1, deterministic = isDeterministic, random = Math.random, allowOtherCards = false } = options;
  const checked = { skill, deterministic, random, allowOtherCards };
  const unknown = Object.keys(options).find((key) => !Object.hasOwn(checked, key));
  if (unknown) throw new TypeError(`unknown option ${shown(unknown)}; known: ${Object.keys(checked).join(", ")}`);
  if (typeof skill !== "number" || !(skill >= 0 && skill <= 1)) {
    throw new RangeError(`skill must be a number from 0 to 1, not ${shown(skill)}`);
  }
  for (const [key, value] of Object.entries({ deterministic, allowOtherCards })) {
    if (typeof value !== "boolean") throw new TypeError(`${key} must be true or false, not ${shown(value)}`);
  }
  if (typeof random !== "function") throw new TypeError(`random must be a function, not ${shown(random)}`);
  return checked;
}

/**
 * A sentence for each option of a game that differs from those that the policy learned.
 * @type {(options: Record<string, unknown>, learned: Record<string, unknown>) => string[]}
 */
function optionWarnings(options, learned) {
  // Observations are relative to the seat, so it makes no difference who starts.
  const { first_player, num_players, ...compared } = learned;
  return Object.entries(compared)
    .filter(([key, value]) => key in options && options[key] !== value)
    .map(([key, value]) => `the policy was trained with ${key}=${value}, not ${options[key]}, so it may play worse`);
}

/** @type {typeof import("./types.d.ts").loadBot} */
export async function loadBot(model, layout, options = {}) {
  checkLayout(layout);
  const bytes = await readModel(model);
  const facts = readMetadata(bytes);
  const { skill, deterministic, random, allowOtherCards } = checkedOptions(options, facts.deterministic === "true");
  const doubts = checkFit(facts, layout, allowOtherCards);
  const learned = JSON.parse(facts.options);
  const dial = JSON.parse(facts.skill_dial ?? "{}");
  const network = await openNetwork(bytes, layout);

  function readToMove(/** @type {unknown} */ view) {
    const seen = inspect(view, layout);
    const { player, seat } = seen.table;
    if (player !== seat) refuse("", `it is player ${player}'s turn, and this is seat ${seat}'s view`);
    return seen;
  }

  /** @type {Bot["decide"]} */
  async function decide(view, lastMemory) {
    const seen = readToMove(view);
    const before = network.checkedMemory(lastMemory);
    const notes = { assumed: seen.assumed, warnings: [...doubts, ...optionWarnings(seen.table.options, learned)] };
    if (seen.onlyAction !== null) {
      const action = seen.onlyAction;
      return { action, moves: [{ action, probability: 1 }], value: null, memory: before, ...notes };
    }
    const { logits, value, memory } = await network.run(seen, before);
    const legal = range(logits.length).filter((action) => seen.mask[action]);
    const chances = moveChances(
      legal.map((action) => logits[action]),
      skill,
      deterministic,
      dial,
    );
    const moves = legal.map((action, move) => ({ action, probability: chances[move] }));
    return { action: legal[draw(chances, random())], moves, value, memory, ...notes };
  }

  return {
    decide,
    release: network.release,
    act: async (view) => (await decide(view)).action,
    logits: async (view) => (await network.run(readToMove(view), network.checkedMemory())).logits,
  };
}
