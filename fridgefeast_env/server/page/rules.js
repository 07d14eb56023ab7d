// A game's rules, as the server words them for the options in play.
import { call } from "./api.js";
import { el } from "./dom.js";

const ITEM = /^(?:-|\d+\.) /;

const inline = (text) => text.split("**").map((part, place) => (place % 2 ? el("strong", part) : part));

/** The rules use only this much of Markdown: headings, paragraphs, lists and bold. */
function block(text) {
  if (text.startsWith("#")) return el("h3", text.replace(/^#+ /, ""));
  if (!ITEM.test(text)) return el("p", inline(text));
  const items = text.split("\n").map((line) => el("li", inline(line.replace(ITEM, ""))));
  return el(text.startsWith("-") ? "ul" : "ol", items);
}

export async function fetchRules(game, { num_players, ...options }) {
  const query = new URLSearchParams({ num_players, options: JSON.stringify(options) });
  const { text } = await call("GET", `rules/${game}?${query}`);
  return text.trim().split(/\n\n+/).map(block);
}
