// Telling the user what went wrong, in a bar that is always in view and moves nothing else.
import { untilReachable } from "./api.js";
import { $ } from "./dom.js";

let running = 0;

/** Show a problem, or with null, take it away. */
export function showProblem(text) {
  $("problem").hidden = !text;
  $("problem-text").textContent = text ?? "";
}

/** Show an error. One about the connection goes when that is back. */
export async function showError({ message, status }) {
  showProblem(message);
  if (status !== 0) return;
  await untilReachable();
  if ($("problem-text").textContent === message) showProblem(null);
}

/** Run something that the user asked for, and show what goes wrong. */
export async function attempt(work) {
  document.body.dataset.busy = ++running > 0;
  showProblem(null);
  try {
    await work();
  } catch (error) {
    if (error.name !== "AbortError") showError(error);
  } finally {
    document.body.dataset.busy = --running > 0;
  }
}

$("dismiss").addEventListener("click", () => showProblem(null));
