// Never run: tsc checks that a user's program can be written against the declarations, and that mistakes are caught.
import { encode } from "fridgefeast-bot/observation.js";
import { loadBot, ViewError, type Decision, type Layout, type View } from "fridgefeast-bot";

export async function play(layout: Layout, view: View): Promise<number> {
  const bot = await loadBot("policy.onnx", layout, { skill: 0.5, random: Math.random });
  const first: Decision = await bot.decide(view);
  await bot.decide(view, first.memory);
  await (await loadBot("policy.onnx", layout, { allowOtherCards: true })).release();
  const observation: Float32Array = encode(view, layout).observation;
  // @ts-expect-error
  await loadBot("policy.onnx", layout, { skil: 0.5 });
  // @ts-expect-error
  await bot.act({ ...view, phase: "dance" });
  return bot.act(view).catch((error) => (error instanceof ViewError ? observation.length : -1));
}
