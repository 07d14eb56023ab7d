// Check the package against a layout's samples:  node check.js LAYOUT.json POLICY.onnx
/** @import { Layout } from "./types.d.ts" */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { encode, loadBot } from "./bot.js";

const TOLERANCE = 1e-3; // Two runtimes add up a network's sums in different orders.

const [layoutFile, policyFile] = process.argv.slice(2);
if (!policyFile) {
  console.error("usage: node check.js LAYOUT.json POLICY.onnx");
  process.exit(2);
}
/** @type {Layout} */
const layout = JSON.parse(readFileSync(layoutFile, "utf8"));
assert.ok(layout.samples, "the layout has no samples: write it with `fridgefeast layout --policy`");
const bot = await loadBot(readFileSync(policyFile), layout);
for (const sample of layout.samples) {
  const { observation, mask } = encode(sample.view, layout);
  const wrong = sample.observation.findIndex((value, index) => value !== observation[index]);
  assert.equal(wrong, -1, `the part ${layout.parts.findLast((part) => part.offset <= wrong)?.name} differs`);
  assert.deepEqual([...mask], sample.action_mask);
  const logits = await bot.logits(sample.view);
  const isClose = logits.every((logit, action) => Math.abs(logit - sample.logits[action]) < TOLERANCE);
  assert.ok(isClose, "the logits differ: is this the policy that the samples were written with?");
  assert.equal(sample.action_mask[await bot.act(sample.view)], 1);
}
console.log(`${layout.samples.length} samples match`);
