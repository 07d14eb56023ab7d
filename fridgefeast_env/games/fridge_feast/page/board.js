// Fridge Feast's part of the page. docs/playing.md says what each export is for.
import { picture } from "../../page/cards.js";
import { el } from "../../page/dom.js";
import { fridge } from "./fridge.js";
import { bonuses, playerPanel } from "./players.js";
import { recipes } from "./recipes.js";

export { ending, scoreWords } from "./ending.js";
export { news } from "./news.js";
export { preview } from "./preview.js";
export { clock, task } from "./status.js";

export const summary = "Raid one fridge, where the food keeps spoiling, and cook the best recipes.";
export const cover = () => ["tomato", "cheese", "bacon", "hot sauce"].map((name) => picture(name));
export const cardsByPlayers = { 4: "party" };
export const optionLabels = {
  first_player: "Who starts",
  goal_cards: "Secret goals",
  creative_chef: "Creative Chef",
  max_rounds: "Round limit",
};

export function draw(scene) {
  const { seat, players } = scene.view;
  const panels = players.map((_, place) => playerPanel(scene, (seat + place) % players.length));
  return [el("div.stack", fridge(scene), bonuses(scene)), el("div.stack", recipes(scene), panels)];
}
