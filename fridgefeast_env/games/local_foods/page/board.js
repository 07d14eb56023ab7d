// Local Foods' part of the page. docs/playing.md says what each export is for.
import { picture } from "../../page/cards.js";
import { el } from "../../page/dom.js";
import { cookbook } from "./cookbook.js";
import { STORES } from "./forecast.js";
import { meal } from "./meal.js";
import { playerPanel } from "./players.js";
import { shelf, shop } from "./stores.js";
import { houses, travel } from "./travel.js";

export { ending, scoreWords } from "./ending.js";
export { news } from "./news.js";
export { draft } from "./plate.js";
export { preview } from "./preview.js";
export { clock, task } from "./status.js";

export const summary = "Feed yourself on a budget. Local food scores more, and costs more.";
export const cover = () => ["carrot", "berries", "bread", "apple"].map((name) => picture(name));
export const optionLabels = { first_player: "Who starts", rotate_first_player: "Take turns to go first" };

const PANELS = { house: houses, first_meal: meal, travel, shop, second_meal: meal };

function waiting({ view, names }) {
  return el("section.panel.waiting", el("p.faint", `It is ${names[view.player]}'s turn.`));
}

/** The panel with the viewer's moves comes first, be it a store, a meal or a choice of where to go. */
export function draw(scene) {
  const { view } = scene;
  const isOwnTurn = view.legal_actions.length > 0;
  const visited = isOwnTurn ? view.trip?.store : null;
  const seats = view.players.map((_, place) => (view.seat + place) % view.players.length);
  return [
    view.phase !== "over" && el("div", { id: "moves" }, isOwnTurn ? PANELS[view.phase](scene) : waiting(scene)),
    el(
      view.phase === "over" ? "div.seats.wide" : "div.stack.players",
      seats.map((seat) => playerPanel(scene, seat)),
    ),
    visited && cookbook(scene, visited),
    el(
      "div.stores.wide",
      STORES.filter((store) => store.key !== visited).map((store) => shelf(scene, store)),
    ),
    !visited && cookbook(scene),
  ];
}
