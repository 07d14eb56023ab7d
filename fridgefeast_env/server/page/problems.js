// Telling the user what went wrong, in a bar that is always in view and moves nothing else.
import { $ } from "./dom.js";

/** Show a problem, or with null, take it away. */
export function showProblem(text) {
  $("problem").hidden = !text;
  $("problem-text").textContent = text ?? "";
}

/** Run something that the user asked for, unless the last thing is still running, and show what goes wrong. */
export async function attempt(work) {
  if (document.body.dataset.busy === "true") return;
  document.body.dataset.busy = "true";
  showProblem(null);
  try {
    await work();
  } catch (error) {
    showProblem(error.message);
  } finally {
    document.body.dataset.busy = "false";
  }
}

$("dismiss").addEventListener("click", () => showProblem(null));
