// A policy file as an opponent, with no server.
import { InferenceSession, Tensor } from "onnxruntime-web";
import { encode } from "./observation.js";

/** `model` is the policy file's URL or its bytes, and `layout` is the parsed layout.json. */
export async function loadBot(model, layout) {
  const session = await InferenceSession.create(model);

  async function logits(view) {
    const { observation, mask } = encode(view, layout);
    const outputs = await session.run({
      observation: new Tensor("float32", observation, [1, observation.length]),
      action_mask: new Tensor("int8", mask, [1, mask.length]),
    });
    return [...outputs.logits.data];
  }

  /** Adding Gumbel noise and taking the best is the same as sampling from the softmax. */
  async function act(view) {
    const noisy = (await logits(view)).map((logit) => logit - Math.log(-Math.log(Math.random())));
    return noisy.indexOf(Math.max(...noisy));
  }

  return { logits, act };
}
