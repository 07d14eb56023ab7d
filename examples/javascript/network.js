// A policy file, opened in ONNX Runtime and checked against its layout.
/** @import { Layout, Memory } from "./types.d.ts" */
// This build has the WebAssembly backend alone. The package's default adds those for GPUs, and is twice the size.
import { env, InferenceSession, Tensor } from "onnxruntime-web/wasm";

const MASKED_LOGIT = -1e9;

// One view is too little work to share out, and threads would need special headers in a browser.
env.wasm.numThreads ??= 1;

/** @type {Record<string, (mask: Int8Array) => Tensor>} */
const MASK_TYPES = {
  int8: (mask) => new Tensor("int8", mask),
  bool: (mask) => new Tensor("bool", Uint8Array.from(mask)),
  uint8: (mask) => new Tensor("uint8", Uint8Array.from(mask)),
  int32: (mask) => new Tensor("int32", Int32Array.from(mask)),
  int64: (mask) => new Tensor("int64", BigInt64Array.from(mask, BigInt)),
  float32: (mask) => new Tensor("float32", Float32Array.from(mask)),
};

/** @type {(model: string | URL | Uint8Array | ArrayBuffer) => Promise<Uint8Array>} */
export async function readModel(model) {
  if (typeof model !== "string" && !(model instanceof URL)) return new Uint8Array(model);
  const files = globalThis.process?.getBuiltinModule?.("node:fs"); // An import would trouble bundlers.
  if (files && !/^https?:/.test(String(model))) return files.readFileSync(model);
  const reply = await fetch(model);
  if (!reply.ok) throw new Error(`${model} cannot be fetched: status ${reply.status}`);
  return new Uint8Array(await reply.arrayBuffer());
}

/**
 * The runtime keeps a session in its own memory, which no garbage collector frees.
 * @param {Uint8Array} model
 * @param {Layout} layout
 */
export async function openNetwork(model, layout) {
  const session = await InferenceSession.create(model);
  try {
    return networkOf(session, layout);
  } catch (error) {
    await session.release();
    throw error;
  }
}

/**
 * @param {InferenceSession} session
 * @param {Layout} layout
 */
function networkOf(session, layout) {
  const inputs = new Map(session.inputMetadata.flatMap((input) => (input.isTensor ? [[input.name, input]] : [])));
  for (const [name, size] of Object.entries({ observation: layout.size, action_mask: layout.actions.length })) {
    const input = inputs.get(name);
    if (!input || !session.outputNames.includes("logits")) {
      throw new TypeError("not a policy file: it needs observation and action_mask in, and logits out");
    }
    const width = input.shape.at(-1);
    if (typeof width === "number" && width !== size) {
      throw new RangeError(
        `the policy is for another layout: its ${name} has ${width} values, and the layout's has ${size}`,
      );
    }
  }
  const maskTensor = MASK_TYPES[inputs.get("action_mask")?.type ?? "int8"];
  const memoryShape = inputs.get("memory")?.shape.slice(1).map(Number);
  const memorySize = memoryShape?.reduce((size, length) => size * length, 1);
  let isReleased = false;

  /**
   * A copy of a memory. With none given, it is that of a first move: zeros, or null if the policy has no memory.
   * @type {(memory?: Memory | null) => Float32Array | null}
   */
  function checkedMemory(memory = null) {
    if (memory === null) return memorySize === undefined ? null : new Float32Array(memorySize);
    if (memorySize === undefined) throw new TypeError("this policy has no memory");
    if (memory.length !== memorySize || !memory.every(Number.isFinite)) {
      throw new TypeError(`the memory must be ${memorySize} numbers, from this seat's last decision`);
    }
    return Float32Array.from(memory);
  }

  /**
   * @param {{ observation: Float32Array, mask: Int8Array }} seen
   * @param {Float32Array | null} memory
   */
  async function run({ observation, mask }, memory) {
    if (isReleased) throw new Error("this bot has been released");
    /** @type {Record<string, Tensor>} */
    const feeds = {
      observation: new Tensor("float32", observation, [1, observation.length]),
      action_mask: maskTensor(mask).reshape([1, mask.length]),
    };
    if (memory && memoryShape) feeds.memory = new Tensor("float32", memory, [1, ...memoryShape]);
    const outputs = await session.run(feeds);
    const output = (/** @type {string} */ name) => {
      const values = Float32Array.from(/** @type {Float32Array} */ (outputs[name].data));
      if (!values.every(Number.isFinite)) throw new RangeError(`the network gave ${name} with NaN or infinite values`);
      return values;
    };
    // The mask is applied again, since another framework's file may have left it out.
    const logits = Array.from(output("logits"), (logit, action) =>
      mask[action] ? Math.max(logit, MASKED_LOGIT / 2) : MASKED_LOGIT,
    );
    return { logits, value: "value" in outputs ? output("value")[0] : null, memory: memory && output("next_memory") };
  }

  async function release() {
    if (isReleased) return;
    isReleased = true;
    await session.release();
  }

  return { checkedMemory, run, release };
}
