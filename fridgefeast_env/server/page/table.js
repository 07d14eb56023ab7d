// One position on the screen: the status bar, the news, the game's own board, and the result once it is over.
//
// A scene is {view, events, cards, names, told}: a seat's view and events, the card set, what to call each seat, and how
// many of the events are old news. At the end it has `scoreParts`. A review adds `start`, the view from before the first event.
import { showRules } from "./dialogs.js";
import { $, fill } from "./dom.js";
import { keepingFocus, onKey } from "./keyboard.js";
import { moveButtons } from "./moves.js";
import { drawNews } from "./news.js";
import { showError } from "./problems.js";
import { result } from "./result.js";
import { fetchRules } from "./rules.js";

let viewOnTable;

/** Draw a scene. Without `onPlay`, its moves can only be looked at. */
export function drawTable(board, scene, { onPlay, endButtons }) {
  const isOver = scene.view.phase === "over";
  const move = moveButtons({
    legal: scene.view.legal_actions,
    onPlay,
    preview: (action) => board.preview(scene, action),
  });
  keepingFocus(() => fill($("board"), board.draw({ ...scene, move })));
  $("result").hidden = !isOver;
  fill($("result"), isOver && result(board, scene, endButtons));
  drawNews(board.news(scene), scene);
  viewOnTable = scene.view;
}

/** `mood` is "own", "waiting" or "over". `clock` is {text, isUrgent}: how far the game is, and whether its end is near. */
export function showStatus(mood, task, clock) {
  $("status").dataset.mood = mood;
  $("task").textContent = task;
  $("clock").textContent = clock.text;
  $("clock").classList.toggle("urgent", Boolean(clock.isUrgent));
}

export async function explainRules() {
  const rules = await fetchRules(viewOnTable.game, viewOnTable.options);
  if (!$("table").hidden && !$("rules")) await showRules($("title").textContent, rules);
}

$("show-rules").addEventListener("click", () => explainRules().catch(showError));
onKey("?", () => $("table").hidden || explainRules().catch(showError));
