// Each player's points, money and pantry.
import { named, picture } from "../../page/cards.js";
import { el } from "../../page/dom.js";
import { plural, sentences, signed } from "../../page/words.js";
import { MORNING, bestShopping, eating, missedInWords } from "./advice.js";
import { HUNGRY_DAYS_TO_LOSE, SMALLEST_MEAL, STORES, isOut, pantryOf, pointsOf, turnOf } from "./forecast.js";

/** How far the viewer's pantry goes, and the best that shopping can do about it. */
function outlook(view, cards) {
  const player = view.players[view.seat];
  const isOwnTurn = view.legal_actions.length > 0;
  if (view.phase === "over" || (isOwnTurn && view.meal)) return null;
  if (!player.house) return el("p", `You eat twice a day, and a meal takes at least ${SMALLEST_MEAL} items.`);
  const items = pantryOf(cards, player).length;
  const nextMeal = turnOf(view, view.seat) < turnOf(view, view.player) ? MORNING : "this morning";
  const best = isOwnTurn ? bestShopping(view, cards) : eating(view, [nextMeal], items, player.money);
  const isShort = best.missed.length > 0;
  const where = view.trip ? "" : `, for example at the ${best.store?.title}`;
  const lead = best.toBuy ? "Even then, you" : isOwnTurn ? "No shopping can help: you" : "You";
  const text = sentences(
    `You have ${plural(items, "item")}, and a meal takes ${SMALLEST_MEAL}.`,
    best.toBuy > 0 && `${isShort ? "Buy" : "To miss no meal, buy"} ${best.toBuy} more${where}.`,
    isShort && `${lead} will ${missedInWords(best)}.`,
  );
  return el(`p.${isShort ? "bad" : ""}`, { id: "outlook" }, text);
}

export function playerPanel({ view, cards, names }, seat) {
  const player = view.players[seat];
  const pantry = STORES.flatMap((store) =>
    Object.entries(player.pantry[store.key]).map(([name, count]) =>
      el(
        `span.chip.${store.key}`,
        { title: `From the ${store.title}` },
        picture(name, cards.foods),
        count > 1 ? `${name} ×${count}` : name,
        el("b", signed(pointsOf(named(cards.foods, name), store))),
      ),
    ),
  );
  const hunger = isOut(player)
    ? "Out of the game, from hunger."
    : `Hungry for ${plural(player.hungry_days, "day")}. ${HUNGRY_DAYS_TO_LOSE} in a row put a player out.`;
  return el(
    `section.panel.player.seat-${seat}.${view.player === seat && view.phase !== "over" ? "moving" : ""}`,
    seat === view.seat && { id: "hand" },
    el(
      "div.spread",
      el("h3.name", names[seat], player.house && el("span.faint", ` ${player.house}`)),
      el("strong", `$${player.money} · ${plural(player.points, "point")}`),
    ),
    player.hungry_days > 0 && el("p.bad", hunger),
    seat === view.seat && !isOut(player) && outlook(view, cards),
    el("div.chips", pantry.length ? pantry : el("span.faint", "An empty pantry")),
  );
}
