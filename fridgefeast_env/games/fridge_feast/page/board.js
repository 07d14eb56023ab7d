// Fridge Feast's part of the page. docs/page.md says what each export is for.
import { el } from "../../page/dom.js";
import { fridge } from "./fridge.js";
import { bonuses, playerPanel } from "./players.js";
import { recipes } from "./recipes.js";

export { ending } from "./ending.js";
export { news } from "./news.js";
export { preview } from "./preview.js";
export { cover, optionLabels, rules, summary } from "./rules.js";
export { clock, task } from "./status.js";

export function draw(scene) {
  const { seat, players } = scene.view;
  const panels = players.map((_, place) => playerPanel(scene, (seat + place) % players.length));
  return [el("div.stack", fridge(scene), bonuses(scene)), el("div.stack", recipes(scene), panels)];
}
