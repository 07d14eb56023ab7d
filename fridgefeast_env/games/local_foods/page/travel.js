// The panels for picking a house, and for choosing where to shop.
import { named } from "../../page/cards.js";
import { el } from "../../page/dom.js";
import { plural } from "../../page/words.js";
import { penalty, shopping } from "./advice.js";
import { BIKE_LOAD, STORES, actionFor, closestStore } from "./forecast.js";

export function houses({ view, cards, names, move }) {
  const buttons = cards.houses.map((house) => {
    const owner = view.players.findIndex((player) => player.house === house.name);
    const fares = STORES.map((store) =>
      el(
        `span.spread.detail.${store === closestStore(house) ? "closest" : ""}`,
        el("span", store.short),
        el("span", `$${house[store.key]}`),
      ),
    );
    return move(
      "option.house",
      actionFor(cards, "house", house),
      el("strong.label", house.name),
      owner < 0 ? fares : el("span.detail", `Taken by ${names[owner]}`),
    );
  });
  const note = "A house sets your fare to each store. You can also cycle to the closest one (in bold) for nothing.";
  return el("section.panel", el("h2", "Pick a house"), el("p.faint", note), el("div.options", buttons));
}

/** Why a trip would be in vain, if it would. */
function obstacle(view, outcome) {
  if (!outcome) return el("span.detail", "You cannot pay the fare");
  if (!outcome.store || outcome.goesOn) return null;
  const isSoldOut = Object.keys(view.stores[outcome.store.key]).length === 0;
  return el("span.detail.bad", isSoldOut ? "Sold out" : "Nothing that you can afford");
}

export function travel({ view, cards, move }) {
  const house = named(cards.houses, view.players[view.seat].house);
  const option = (kind, subject, look, title, detail) => {
    const outcome = shopping(view, cards, { kind, subject });
    return move(
      `option.${look}`,
      actionFor(cards, kind, subject),
      el("strong", title),
      el("span.detail", detail),
      obstacle(view, outcome),
      outcome && penalty(outcome),
    );
  };
  const closest = closestStore(house);
  const drives = STORES.map((store) =>
    option(
      "drive",
      store,
      store.key,
      `Drive to the ${store.short}`,
      `$${house[store.key]} · ${plural(store.points, "point")} a card`,
    ),
  );
  return el(
    "section.panel",
    el("h2", "Where to?"),
    el(
      "div.options",
      drives,
      option("cycle", undefined, closest.key, `Cycle to the ${closest.short}`, `Free · ${BIKE_LOAD} items at most`),
      option("stay", undefined, "home", "Stay home", "Buy nothing today"),
    ),
  );
}
