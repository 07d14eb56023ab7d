// The page shows one screen at a time: loading, setup, play or review. An element lists its own in `data-screens`.
import { $ } from "./dom.js";

export const isShowing = (screen) => document.body.dataset.screen === screen;

export function showScreen(screen, title) {
  document.body.dataset.screen = screen;
  for (const node of document.querySelectorAll("[data-screens]"))
    node.hidden = !node.dataset.screens.split(" ").includes(screen);
  if (title) document.title = $("title").textContent = title;
  scrollTo(0, 0);
}

export function showLoading(text) {
  $("loading").textContent = text;
  showScreen("loading");
}

export const link = (fields) =>
  location.pathname + location.search + `#${new URLSearchParams(fields)}`.replace(/#$/, "");

/** Go to the screen at an address. With `replace`, Back will not return to this one. */
export function go(fields, { replace = false, state = null } = {}) {
  history[replace ? "replaceState" : "pushState"](state, "", link(fields));
  dispatchEvent(new PopStateEvent("popstate"));
}
