// Loading a game's own part of the page. docs/playing.md lists what its board.js exports.
import { el } from "./dom.js";

const sheets = new Map();

export const importBoard = (game) => import(`../boards/${game}/board.js`);

function loadSheet(game) {
  const link = el("link", { rel: "stylesheet", href: `boards/${game}/board.css` });
  sheets.set(game, link);
  document.head.append(link);
  return new Promise((resolve) => {
    link.onload = link.onerror = resolve;
  });
}

/** The game's module, once its style sheet, and no other game's, is in use. */
export async function useBoard(game) {
  const [board] = await Promise.all([importBoard(game), sheets.has(game) || loadSheet(game)]);
  for (const [name, link] of sheets) link.media = name === game ? "all" : "not all";
  return board;
}
