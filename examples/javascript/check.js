// Check the example against published samples:  node check.js LAYOUT.json POLICY.onnx
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { loadBot } from "./bot.js";
import { encode } from "./observation.js";

const layout = JSON.parse(readFileSync(process.argv[2], "utf8"));
const bot = await loadBot(readFileSync(process.argv[3]), layout);
for (const sample of layout.samples) {
  const { observation, mask } = encode(sample.view, layout);
  const wrong = sample.observation.findIndex((value, index) => value !== observation[index]);
  assert.equal(wrong, -1, `the part ${layout.parts.findLast((part) => part.offset <= wrong)?.name} differs`);
  assert.deepEqual([...mask], sample.action_mask);
  (await bot.logits(sample.view)).forEach((logit, action) => assert.ok(Math.abs(logit - sample.logits[action]) < 1e-3));
  assert.ok(sample.view.legal_actions.includes(await bot.act(sample.view)));
}
console.log(`${layout.samples.length} samples match`);
