// Each player's hand and score pile, and the viewer's standing for the two bonuses.
import { picture } from "../../page/cards.js";
import { el } from "../../page/dom.js";
import { plural, tally } from "../../page/words.js";
import { CHEF_POINTS, RECIPES_TO_END, creativeChef, goalProgress, isCondiment } from "./forecast.js";

function tiles(cards, names, side) {
  return [...tally(names)].map(([name, count]) =>
    el(
      `li.tile.${isCondiment(cards, name) ? "condiment" : side}`,
      { title: `${side} ${name}` },
      picture(name, cards.ingredients),
      side === "spoiled" && el("span.unseen", "spoiled"),
      el("span.label", name),
      count > 1 && el("b", `×${count}`),
    ),
  );
}

export function playerPanel({ view, cards, names }, seat) {
  const player = view.players[seat];
  const hand = [...tiles(cards, player.fresh, "fresh"), ...tiles(cards, player.spoiled, "spoiled")];
  const isMoving = view.player === seat && view.phase !== "over";
  const cooked = player.completed.map((done) => done.name).join(", ");
  return el(
    `section.panel.player.seat-${seat}.${isMoving ? "moving" : ""}`,
    el(
      "div.spread",
      el("h3.name", names[seat]),
      el(
        "span",
        `${player.completed.length} of ${RECIPES_TO_END} recipes · `,
        el("strong", plural(view.scores[seat], "point")),
      ),
    ),
    el("ul.plain.hand", seat === view.seat && { id: "hand" }, hand.length ? hand : el("li.faint", "No cards in hand")),
    cooked && el("p.faint", `Cooked ${cooked}. Spoiled cards used: ${player.spoiled_used.length}.`),
  );
}

export function goalInWords(goal) {
  const bound = goal.at_least ?? goal.at_most;
  const side = goal.at_least === null ? "at most" : "at least";
  if (goal.count === "spoiled") return `cook with ${side} ${plural(bound, "spoiled card")}`;
  const kind = goal.count !== "recipes" && goal.count;
  return `cook ${side} ${plural(bound, [kind, goal.tag, "recipe"].filter(Boolean).join(" "))}`;
}

function bonus(id, title, points, isHeld, text) {
  return el(
    "div",
    { id },
    el("div.spread", el("h3", title), el(`strong.${isHeld ? "good" : "faint"}`, `${isHeld ? "✓ " : ""}+${points}`)),
    el("p", text),
  );
}

function goalBonus({ view, cards }) {
  const { goal, count, isMet } = goalProgress(cards, view.players[view.seat]);
  return bonus(
    "goal",
    `Secret goal: ${goal.name}`,
    goal.points,
    isMet,
    `To earn it, ${goalInWords(goal)}. You have ${count} so far.`,
  );
}

function chefBonus({ view, names }) {
  const chef = creativeChef(view.players);
  const standing =
    chef === null
      ? "Nobody leads."
      : `In the lead: ${names[chef]}, with ${plural(view.players[chef].spoiled_used.length, "card")}.`;
  return bonus(
    "chef",
    "Creative Chef",
    CHEF_POINTS,
    chef === view.seat,
    `Cook with the most spoiled cards. ${standing}`,
  );
}

export function bonuses(scene) {
  const { view } = scene;
  const parts = [
    view.players[view.seat].goal && goalBonus(scene),
    view.options.creative_chef && chefBonus(scene),
  ].filter(Boolean);
  return parts.length > 0 && el("section.panel.bonuses", el("h2", "Bonuses at the end"), parts);
}
