// Finding a card in its set, and its picture.
import { svg } from "./dom.js";
import { DRAWINGS } from "./drawings.js";

const SHAPES = [
  "M24 4a20 20 0 100 40 20 20 0 000-40z",
  "M10 6h28q4 0 4 4v28q0 4-4 4H10q-4 0-4-4V10q0-4 4-4z",
  "M13 5h22l11 19-11 19H13L2 24z",
  "M5 6h38v20q0 12-19 19Q5 38 5 26z",
  "M24 1l23 23-23 23L1 24z",
  "M24 3l21 15-7 25H10L3 18z",
  "M5 43V23a19 19 0 0138 0v20z",
];
const GOLDEN_ANGLE = 137.5; // Steps of this size keep any number of hues far apart.

export const named = (entries, name) => entries.find((entry) => entry.name === name);

/** For a food with no drawing: a shape and a colour from its place in the set, under the start of its name. */
function emblem(name, place) {
  const letters = [...new Intl.Segmenter().segment(name)].slice(0, 2).map(({ segment }) => segment);
  return [
    svg("path", { d: SHAPES[place % SHAPES.length], fill: `hsl(${(place * GOLDEN_ANGLE) % 360} 70% 76%)` }),
    svg("text", { x: 24, y: 31 }, letters[0].toUpperCase(), letters[1]),
  ];
}

/** The picture of a food. `foods` are all those of its card set. */
export function picture(name, foods = []) {
  const key = name.toLowerCase();
  const parts = Object.hasOwn(DRAWINGS, key)
    ? DRAWINGS[key].map(([d, fill = "none"]) => svg("path", { d, fill }))
    : emblem(name, foods.indexOf(named(foods, name)));
  return svg("svg.picture", { viewBox: "0 0 48 48", "aria-hidden": "true" }, parts);
}
