// Local Foods' table, drawn from a view.
import { el, named, panel, plural, table } from "../../page/dom.js";

const STORES = [["market", "Farmers market", 5], ["grocery", "Local grocery", 3], ["super_center", "Super center", 1]];
const FIXED_ACTIONS = 10;
const SERVE = 6;

export function prompt({ view }) {
  const { meal, trip } = view;
  const eat = meal?.recipe || meal?.lone_food ? "choose which store's card to use" : "make a meal of 4 to 7 items";
  const task = {
    house: "pick a house",
    first_meal: eat,
    travel: "go shopping, or stay home",
    shop: `buy what you like${trip?.bike_room ? `; the bike takes ${trip.bike_room} more` : ""}`,
    second_meal: eat,
  };
  return `Day ${view.day} of ${view.options.days}, with $${view.players[view.seat].money}: ${task[view.phase]}.`;
}

export function draw(context) {
  const { view, cards } = context;
  const recipe = FIXED_ACTIONS + cards.houses.length;
  const first = { recipe, lone: recipe + cards.recipes.length, buy: recipe + cards.recipes.length + cards.foods.length };
  const board = { ...context, first, me: view.players[view.seat] };
  return [
    view.phase === "over" ? finalScore(board) : choices(board),
    ...STORES.map((store) => shelf(board, store)),
    recipes(board),
    el("div.seats.wide", view.players.map((_, seat) => playerPanel(board, seat))),
  ];
}

const held = (player, food) => STORES.reduce((sum, [key]) => sum + (Object.hasOwn(player.pantry[key], food) ? player.pantry[key][food] : 0), 0);
const fares = (house) => STORES.map(([key, title]) => `${title} $${house[key]}`).join(" · ");
const pointsOf = (food, points) => (food.instant ? -1 : points);

/** Every legal move but the purchases, which are on the shelves. */
function choices({ view, cards, moves, button, first, me }) {
  const buttons = moves.filter((move) => move.action < first.buy).map(({ action, text }) => {
    const house = view.phase === "house" && cards.houses[action - FIXED_ACTIONS];
    const food = action >= first.lone && cards.foods[action - first.lone];
    const isMain = action === SERVE || (action >= first.recipe && !food);
    const detail = house ? fares(house) : food && `${held(me, food.name)} held`;
    return button(isMain ? "primary" : "plain", action, text[0].toUpperCase() + text.slice(1), detail && el("span.detail", detail));
  });
  const { meal } = view;
  const plate = meal && `On the plate: ${plural(meal.items, "item")}, ${plural(meal.points, "point")}${meal.recipe ? `, and ${meal.recipe} in the pan` : ""}.`;
  const items = cards.foods.reduce((sum, food) => sum + held(me, food.name), 0);
  const pantry = `Your pantry has ${plural(items, "item")}.${meal ? "" : " With fewer than 4 at a meal you pay $5 for fast food, and lose 5 points."}`;
  return el("section.panel.wide", el("h2", "Your move"), el("p", plate, " ", pantry), el("div.row", buttons));
}

function shelf({ view, cards, button, first, me }, [key, title, points]) {
  const isVisited = view.trip?.store === key;
  const goods = Object.entries(view.stores[key]).map(([name, stock]) => {
    const food = named(cards.foods, name);
    const parts = [
      el("span.spread", el("strong", name), el("span", `$${food[key].price}`)),
      el("span.detail", `${stock} left · ${food[key].origin}${food.instant ? " · −1 point" : ""}${held(me, name) ? ` · ${held(me, name)} held` : ""}`),
    ];
    return isVisited ? button("good", first.buy + cards.foods.indexOf(food), ...parts) : el("div.good", ...parts);
  });
  const fare = me.house ? ` · fare $${named(cards.houses, me.house)[key]}` : "";
  const node = panel(`${title} · ${plural(points, "point")}${fare}`, el("div.goods", goods.length ? goods : "Sold out"));
  node.classList.toggle("visited", isVisited);
  return node;
}

function recipes({ cards, me }) {
  const lines = cards.recipes.map((recipe) => {
    const has = recipe.needs.map((name, index) => held(me, name) >= recipe.needs.slice(0, index + 1).filter((other) => other === name).length);
    const chips = recipe.needs.map((name, index) => el(`span.chip.${has[index] ? "have" : "lack"}`, has[index] ? `✓ ${name}` : name));
    return el("div", el("h3", `${recipe.name} ×${recipe.needs.length}`), el("div.row", chips));
  });
  return el("section.panel.wide", el("h2", "Recipes: the cards' points, times their number"), el("div.cookbook", lines));
}

function playerPanel({ view, cards, who }, seat) {
  const player = view.players[seat];
  const pantry = STORES.flatMap(([key, , points]) =>
    Object.entries(player.pantry[key]).map(([name, count]) => el("span.chip", `${count} ${name} (${pointsOf(named(cards.foods, name), points)})`)));
  const hunger = player.hungry_days === 3 ? "out, from hunger" : player.hungry_days > 0 && `hungry for ${plural(player.hungry_days, "day")}`;
  return el(
    "section.panel",
    el("div.spread", el("h3", who(seat)), el("strong", plural(player.points, "point"))),
    el("p.faint", [`$${player.money}`, player.house, hunger].filter(Boolean).join(" · ")),
    el("div.row", pantry.length ? pantry : el("span.faint", "An empty pantry")),
  );
}

function finalScore({ view, events, who }) {
  const row = (label, value) => [label, ...view.players.map((_, seat) => value(seat))];
  const pointsFrom = (type) => (seat) =>
    events.filter((event) => event.type === type && event.seat === seat).reduce((sum, event) => sum + event.points, 0);
  const rows = [row("Meals", pointsFrom("meal")), row("Fast food", pointsFrom("fast_food")), row("Hunger", pointsFrom("hunger"))];
  rows.push(row("Total", (seat) => view.scores[seat]));
  return el("section.panel.wide", { id: "final" }, el("h2", "Final score"), table(row("", who), rows));
}
