// Ask the JavaScript package about views:  node ask.mjs FOLDER, with {views, options, numbers, remember} as the input.
import { readFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { encode, loadBot, ViewError } from "../../../examples/javascript/bot.js";

const folder = process.argv[2];
const { views, options = {}, numbers, remember } = await json(process.stdin);
const layout = JSON.parse(readFileSync(`${folder}/layout.json`, "utf8"));
if (numbers) options.random = () => numbers.shift();
const bot = await loadBot(`${folder}/policy.onnx`, layout, options);

const answers = [];
let memory = null;
for (const view of views) {
  const before = JSON.stringify(view);
  const answer = {};
  try {
    const { observation, mask } = encode(view, layout);
    Object.assign(answer, { observation: [...observation], mask: [...mask] });
    const decision = await bot.decide(view, memory);
    if (remember) memory = decision.memory;
    Object.assign(answer, decision, { memory: memory && [...memory], logits: await bot.logits(view) });
  } catch (error) {
    if (!(error instanceof ViewError)) throw error;
    answer.refusal = error.message;
  }
  if (JSON.stringify(view) !== before) throw new Error("the view was changed");
  answers.push(answer);
}
console.log(JSON.stringify(answers));
