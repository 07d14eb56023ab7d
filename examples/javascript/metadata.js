// What a policy file says of itself. ONNX Runtime does not pass a file's metadata on, so it is read from the bytes.
/** @import { Layout } from "./types.d.ts" */

const POLICY_FORMAT = 2;
const PREFIX = "fridgefeast.";
// An ONNX file is a protobuf message, and its field 14 is a list of entries, each with a key and a value.
const [METADATA, KEY, VALUE] = [14, 1, 2];
const [VARINT, BYTES] = [0, 2];

/**
 * The fields of a protobuf message that hold bytes, each with its number.
 * @type {(message: Uint8Array) => [number, Uint8Array][]}
 */
function fieldsOf(message) {
  let at = 0;
  /** @type {() => number} */
  const varint = () => (message[at] >= 128 ? message[at++] - 128 + 128 * varint() : message[at++]);
  /** @type {[number, Uint8Array][]} */
  const fields = [];
  while (at < message.length) {
    const [tag, size] = [varint(), varint()];
    if (tag % 8 === VARINT) continue;
    if (tag % 8 !== BYTES || !(at + size <= message.length)) throw new TypeError("not a policy file: it is not ONNX");
    fields.push([Math.floor(tag / 8), message.subarray(at, at + size)]);
    at += size;
  }
  return fields;
}

/**
 * The file's facts, such as `cards` and `deterministic`, without their prefix.
 * @type {(model: Uint8Array) => Record<string, string>}
 */
export function readMetadata(model) {
  const decoder = new TextDecoder();
  const entries = fieldsOf(model)
    .filter(([number]) => number === METADATA)
    .map(([, entry]) => new Map(fieldsOf(entry)))
    .map((entry) => [decoder.decode(entry.get(KEY)), decoder.decode(entry.get(VALUE))])
    .filter(([key]) => key.startsWith(PREFIX));
  const facts = Object.fromEntries(entries.map(([key, value]) => [key.slice(PREFIX.length), value]));
  if (!["format", "game", "game_version", "options", "cards", "layout"].every((key) => key in facts)) {
    throw new TypeError("not a policy file: it lacks the metadata that `fridgefeast export` writes");
  }
  if (Number(facts.format) > POLICY_FORMAT) {
    throw new RangeError(`the policy's format ${facts.format} is newer than this package reads (${POLICY_FORMAT})`);
  }
  return facts;
}

/**
 * Refuse a policy that was written for another layout, and give a warning for each doubt that is left.
 * @type {(facts: Record<string, string>, layout: Layout, allowOtherCards: boolean) => string[]}
 */
export function checkFit(facts, layout, allowOtherCards) {
  const advice = "write the pair with `fridgefeast layout --policy ... --out`";
  const isSameGame = facts.game === layout.game && Number(facts.game_version) === layout.game_version;
  if (!isSameGame || facts.layout !== (layout.digests?.layout ?? facts.layout)) {
    throw new RangeError(`the policy is for another layout: its game, players or cards differ; ${advice}`);
  }
  if (!layout.digests) return [`this layout is too old to tell whether the policy is for its cards; ${advice}`];
  if (facts.cards === layout.digests.cards) return [];
  const cause = "the policy is for other cards than the layout's, and may play these very badly";
  if (!allowOtherCards) throw new RangeError(`${cause}; ${advice}, or pass allowOtherCards`);
  return [cause];
}
