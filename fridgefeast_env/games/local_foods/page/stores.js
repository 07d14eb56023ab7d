// The stores: the one that the viewer is shopping in, and the shelves of the others.
import { named, picture } from "../../page/cards.js";
import { el } from "../../page/dom.js";
import { capital, plural, signed } from "../../page/words.js";
import { bestShopping, penalty, shopping } from "./advice.js";
import { actionFor, pantryOf, pointsOf, storeOf } from "./forecast.js";
import { completedBy } from "./preview.js";

/** The foods on a store's shelf, with those that sold out on this visit, so that nothing moves into their places. */
function foodsOnVisit({ view, events, cards }, store) {
  const bought = events.slice(events.findLastIndex((event) => event.type !== "buy") + 1).map((event) => event.food);
  return cards.foods.filter(({ name }) => Object.hasOwn(view.stores[store.key], name) || bought.includes(name));
}

function goodOnSale({ view, cards, move }, store, food, pantry) {
  const stock = new Map(Object.entries(view.stores[store.key])).get(food.name);
  const held = pantry.filter((card) => card.name === food.name).length;
  const { price, origin } = food[store.key];
  const supply = `${stock ? `${stock} left` : "Sold out"}${held ? ` · have ${held}` : ""}`;
  const action = actionFor(cards, "buy", food);
  const outcome = view.legal_actions.includes(action) && shopping(view, cards, { kind: "buy", subject: food });
  const warning = outcome && outcome.loss > bestShopping(view, cards).loss && penalty(outcome);
  return move(
    "option.ware",
    action,
    picture(food.name, cards.foods),
    el("strong.label", food.name),
    el("span.spread", warning || el("span.detail.label", supply), el("span", `$${price}`)),
    el("span.detail.label.origin", origin),
    food.instant && el("b.flag.bad", signed(pointsOf(food, store))),
    stock > 0 && completedBy(cards, pantry, food.name).length > 0 && el("b.flag.good", "★"),
  );
}

export function shop(scene) {
  const { view, cards, move } = scene;
  const store = storeOf(view.trip.store);
  const pantry = pantryOf(cards, view.players[view.seat]);
  const warning = penalty(shopping(view, cards, { kind: "leave" }));
  const room = view.trip.bike_room ? ` · room for ${view.trip.bike_room}` : "";
  return el(
    `section.panel.store.${store.key}`,
    el(
      "div.counter",
      el(
        "div",
        el("h3.label", capital(store.title)),
        el("span.detail.label", `${plural(store.points, "point")} a card${room}`),
      ),
      move(warning ? "leave" : "leave.primary", actionFor(cards, "leave"), "Finish shopping", warning),
    ),
    el(
      "div.options.wares",
      foodsOnVisit(scene, store).map((food) => goodOnSale(scene, store, food, pantry)),
    ),
    el("p.faint", el("b.good", "★"), " completes a recipe"),
  );
}

export function shelf({ view, cards }, store) {
  const pantry = pantryOf(cards, view.players[view.seat]);
  const goods = Object.entries(view.stores[store.key]).map(([name, stock]) => {
    const food = named(cards.foods, name);
    return el(
      "li",
      { title: `${name}: ${food[store.key].origin}, ${stock} in stock` },
      picture(name, cards.foods),
      el("span", name),
      food.instant && el("b.bad", signed(pointsOf(food, store))),
      completedBy(cards, pantry, name).length > 0 && el("b.good", { title: "Completes a recipe" }, "★"),
      el("span.price", `$${food[store.key].price} `, el("span.faint", `(${stock} left)`)),
    );
  });
  return el(
    `section.panel.store.${store.key}`,
    el("div.spread", el("h3", capital(store.title)), el("span.faint", `${plural(store.points, "point")} a card`)),
    el("ul.plain.shelf", goods.length ? goods : el("li.faint", "Sold out")),
  );
}
