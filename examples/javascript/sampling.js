// From the logits of the legal moves to one move, with the same chances as in Python.
import { oneHot, range, sum } from "./lists.js";

/** @type {(weights: (number | boolean)[]) => number[]} */
function shares(weights) {
  const total = sum(weights);
  return weights.map((weight) => Number(weight) / total);
}

/**
 * The network's own choice in the share `skill ** power` of its moves.
 * The rest are random, among the moves whose logit is behind the best by at most `reach` times the mean.
 * @type {(logits: number[], skill: number, deterministic: boolean, dial: {reach?: number, power?: number}) => number[]}
 */
export function moveChances(logits, skill, deterministic, { reach = 1, power = 1 }) {
  const best = Math.max(...logits);
  const behind = logits.map((logit) => best - logit);
  const own = shares(
    deterministic ? oneHot(range(logits.length), logits.indexOf(best)) : behind.map((gap) => Math.exp(-gap)),
  );
  const random = shares(behind.map((gap) => gap * logits.length <= reach * sum(behind)));
  const share = skill ** power;
  return own.map((chance, move) => share * chance + (1 - share) * random[move]);
}

/**
 * The index that a number from 0 up to 1 picks, when each has a stretch as long as its chance.
 * @type {(chances: number[], number: number) => number}
 */
export function draw(chances, number) {
  if (!(number >= 0 && number < 1)) throw new RangeError(`random must give a number from 0 up to 1, not ${number}`);
  const target = number * sum(chances);
  let total = 0;
  return chances.findIndex((chance) => (total += chance) > target);
}
