// Readers for the values in a view. Each checks one value, and gives it back in one spelling, with its defaults.
// They are as lenient as the server: keys and names may be in any letter case, and numbers may be written as text.

/**
 * @template T
 * @typedef {(value: unknown, place: string) => T} Reader
 */

export class ViewError extends Error {
  name = "ViewError";
}

/** @type {(place: string, cause: string) => never} */
export function refuse(place, cause) {
  throw new ViewError(["view", place, cause].filter(Boolean).join(": "));
}

/** @type {(value: unknown) => string} */
export const shown = (value) => (JSON.stringify(value) ?? String(value)).slice(0, 100);

/**
 * The form in which two names are compared. Going through upper case folds such letters as ß.
 * @type {(name: string) => string}
 */
export const fold = (name) =>
  name.normalize("NFKC").toLowerCase().toUpperCase().toLowerCase().trim().replace(/\s+/g, " ");

/**
 * The same for a key, in which spaces and hyphens stand for underscores.
 * @type {(key: string) => string}
 */
export const foldKey = (key) => fold(key).replace(/[ -]/g, "_");

/** @returns {value is Record<string, unknown>} */
export const isEntry = (/** @type {unknown} */ value) =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {(value: unknown, place: string, expected: string) => never} */
function mismatch(value, place, expected) {
  refuse(place, value === undefined ? "this key is missing" : `should be ${expected}, not ${shown(value)}`);
}

/** @type {(lowest: number, highest: number) => Reader<number>} */
export const whole = (lowest, highest) => (value, place) => {
  const number = typeof value === "string" && /^\s*[+-]?\d+(\.0+)?\s*$/.test(value) ? Number(value) : value;
  if (typeof number === "number" && Number.isInteger(number) && lowest <= number && number <= highest) return number;
  if (lowest === -Infinity) return mismatch(value, place, "a whole number");
  const limits = highest === Infinity ? `of ${lowest} or more` : `from ${lowest} to ${highest}`;
  return mismatch(value, place, `a whole number ${limits}`);
};

/** @type {Reader<boolean>} */
export function flag(value, place) {
  const word = typeof value === "object" ? "" : String(value).toLowerCase();
  if (["true", "t", "yes", "y", "on", "1"].includes(word)) return true;
  if (["false", "f", "no", "n", "off", "0"].includes(word)) return false;
  return mismatch(value, place, "true or false");
}

/** @type {Reader<string>} */
export const text = (value, place) =>
  typeof value === "string" && value.trim() ? value : mismatch(value, place, "a name");

/** @type {<const Name extends string>(what: string, names: readonly Name[], folded?: typeof fold) => Reader<Name>} */
export const oneOf =
  (what, names, folded = fold) =>
  (value, place) => {
    const given = text(value, place);
    const found = names.find((name) => name === given) ?? names.find((name) => folded(name) === folded(given));
    return found ?? refuse(place, `unknown ${what} ${shown(value)}; known: ${names.join(", ") || "none"}`);
  };

/** @type {<T>(read: Reader<T>) => Reader<T | null>} */
export const orNull = (read) => (value, place) => (value === null ? null : read(value, place));

/**
 * A key that may be left out, and is then read as `otherwise`.
 * @type {<T>(read: Reader<T>, otherwise: unknown) => Reader<T>}
 */
export const withDefault = (read, otherwise) => (value, place) => read(value === undefined ? otherwise : value, place);

/**
 * A key that may be null or left out, which mean the same.
 * @type {<T>(read: Reader<T>) => Reader<T | null>}
 */
export const optional = (read) => withDefault(orNull(read), null);

/**
 * A key that stays undefined if it is left out.
 * @type {<T>(read: Reader<T>) => Reader<T | undefined>}
 */
export const ifGiven = (read) => (value, place) => (value === undefined ? undefined : read(value, place));

/** @type {<T>(read: Reader<T>, fewest: number, most: number) => Reader<T[]>} */
export const list = (read, fewest, most) => (value, place) => {
  if (!Array.isArray(value)) return mismatch(value, place, "a list");
  if (value.length < fewest) refuse(place, `the list should have at least ${fewest} items, not ${value.length}`);
  if (value.length > most) refuse(place, `the list should have at most ${most} items, not ${value.length}`);
  return Array.from(value, (item, index) => read(item ?? null, `${place}[${index}]`));
};

/**
 * An object whose keys are among `names`, as a map from each name that it has to the value there.
 * @type {(what: string, names: readonly string[], folded?: typeof fold) => Reader<Map<string, unknown>>}
 */
export const keyedBy = (what, names, folded) => (value, place) => {
  if (!isEntry(value)) return mismatch(value, place, "an entry with keys");
  const found = new Map();
  for (const [key, item] of Object.entries(value)) {
    if (item === undefined) continue;
    const name = oneOf(what, names, folded)(key, place);
    if (found.has(name)) refuse(place, `the ${what} ${shown(name)} appears twice`);
    found.set(name, item);
  }
  return found;
};

/**
 * An object with a reader for each of its keys.
 * @template {Record<string, Reader<unknown>>} Readers
 * @param {Readers} readers
 * @returns {Reader<{ [Key in keyof Readers]: ReturnType<Readers[Key]> }>}
 */
export const entry = (readers) => (value, place) => {
  const given = keyedBy("key", Object.keys(readers), foldKey)(value, place);
  const values = Object.entries(readers).map(([key, read]) => [
    key,
    read(given.get(key), place ? `${place}.${key}` : key),
  ]);
  return Object.fromEntries(values);
};
