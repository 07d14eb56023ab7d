// Each player's points, money and pantry.
import { named, picture } from "../../page/cards.js";
import { el } from "../../page/dom.js";
import { plural, signed } from "../../page/words.js";
import { HUNGRY_DAYS_TO_LOSE, SMALLEST_MEAL, STORES } from "./forecast.js";
import { breakfastWith, mealWith, pantryOf, pointsOf, turnOf } from "./forecast.js";
import { MISSED } from "./preview.js";

/** How far the viewer's pantry goes, and what the next meal will be if it does not. */
function outlook(view, items, money) {
  const isOwnTurn = view.legal_actions.length > 0;
  if (view.phase === "over" || (isOwnTurn && view.meal)) return null;
  if (!view.players[view.seat].house)
    return el("p", `You eat twice a day, and a meal takes at least ${SMALLEST_MEAL} items.`);
  if (items >= SMALLEST_MEAL) {
    const forMorning = isOwnTurn && view.day < view.options.days ? 2 * SMALLEST_MEAL - items : 0;
    const advice = forMorning > 0 && ` Tomorrow's first meal needs ${forMorning} more.`;
    return el("p", `${items} items: enough for ${plural(Math.floor(items / SMALLEST_MEAL), "meal")}.`, advice);
  }
  const hasHadTurn = turnOf(view, view.seat) < turnOf(view, view.player);
  const next = hasHadTurn ? breakfastWith(view, items, money) : mealWith(items, money);
  if (!next) return null;
  const short = `A meal takes ${SMALLEST_MEAL} items, and you have ${items}.`;
  return el(
    "p.bad",
    { id: "outlook" },
    `${short} ${isOwnTurn ? `Buy ${SMALLEST_MEAL - items} more, or` : "Next"} you will ${MISSED[next]}.`,
  );
}

export function playerPanel({ view, cards, names }, seat) {
  const player = view.players[seat];
  const isOut = player.hungry_days === HUNGRY_DAYS_TO_LOSE;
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
  const hunger = isOut
    ? "Out of the game, from hunger."
    : `Hungry for ${plural(player.hungry_days, "day")}; ${HUNGRY_DAYS_TO_LOSE} in a row is out.`;
  return el(
    `section.panel.player.seat-${seat}.${view.player === seat && view.phase !== "over" ? "moving" : ""}`,
    seat === view.seat && { id: "hand" },
    el(
      "div.spread",
      el("h3.name", names[seat], player.house && el("span.faint", ` ${player.house}`)),
      el("strong", `$${player.money} · ${plural(player.points, "point")}`),
    ),
    player.hungry_days > 0 && el("p.bad", hunger),
    seat === view.seat && !isOut && outlook(view, pantryOf(cards, player).length, player.money),
    el("div.chips", pantry.length ? pantry : el("span.faint", "An empty pantry")),
  );
}
