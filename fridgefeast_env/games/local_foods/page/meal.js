// The panel for making a meal. What could be eaten when it began keeps its place until it is served.
import { picture } from "../../page/cards.js";
import { button, el } from "../../page/dom.js";
import { capital, number, plural, signed } from "../../page/words.js";
import { afterMeal, penalty } from "./advice.js";
import {
  LARGEST_MEAL,
  SMALLEST_MEAL,
  STORES,
  actionFor,
  cardsFor,
  dishPoints,
  foodWanted,
  pantryOf,
} from "./forecast.js";

/** The `use` events of the cards that are on the plate. */
function onPlate({ view, events }) {
  const used = events.filter((event) => event.type === "use");
  return used.slice(Math.max(used.length - view.meal.items, 0));
}

function plate({ view, cards, move, takeBack }, used) {
  const { items, points } = view.meal;
  const places = Array.from({ length: LARGEST_MEAL }, (_, place) =>
    el(
      `span.place.${place < SMALLEST_MEAL ? "required" : ""}.${used[place]?.store ?? ""}`,
      used[place] && picture(used[place].food, cards.foods),
    ),
  );
  const label = items < SMALLEST_MEAL ? `Add ${SMALLEST_MEAL - items} more` : `Serve: ${signed(points)}`;
  const summary = `${plural(items, "item")} on the plate, for ${plural(points, "point")}`;
  const outcome = afterMeal(view, cards, 0);
  const warning = outcome.isWorse && penalty(outcome);
  return el(
    "div.counter",
    el("div.plate", { role: "img", "aria-label": summary }, places),
    button("move.undo", "Take back", takeBack, { disabled: !takeBack && "", "data-move": "take back" }),
    move(warning ? "serve" : "serve.primary", actionFor(cards, "serve"), label, warning),
  );
}

/** The points that a move's button shows, if the move is legal. */
function worth({ view, cards }, kind, subject) {
  if (!view.legal_actions.includes(actionFor(cards, kind, subject))) return null;
  const { most, least } = dishPoints(view, cards, { kind, subject });
  return most === least ? signed(most) : `${number(least)} to ${number(most)}`;
}

function cardChoice(scene) {
  const { view, cards, move } = scene;
  const food = foodWanted(cards, view.meal);
  if (!food)
    return el(
      "p.card-choice.faint",
      `Eat ${SMALLEST_MEAL} to ${LARGEST_MEAL} items. Foods score more in a recipe than alone.`,
    );
  const buttons = STORES.map((store) =>
    move(
      `option.${store.key}`,
      actionFor(cards, "card", store),
      el("strong.label", capital(store.short)),
      el("span.detail.label", worth(scene, "card", store) ?? "None held"),
    ),
  );
  return el("div.card-choice", { role: "group", "aria-label": `Which ${food}?` }, picture(food, cards.foods), buttons);
}

export function meal(scene) {
  const { view, cards, move } = scene;
  const used = onPlate(scene);
  const pantry = pantryOf(cards, view.players[view.seat]);
  const atStart = [...pantry, ...used.map((event) => ({ name: event.food }))];

  const recipes = cards.recipes
    .filter((recipe) => cardsFor(recipe.needs, atStart).every(Boolean))
    .map((recipe) =>
      move(
        "option.dish",
        actionFor(cards, "recipe", recipe),
        el("strong.label", recipe.name),
        el(
          "span.spread",
          el(
            "span.pictures",
            recipe.needs.map((name) => picture(name, cards.foods)),
          ),
          el("b.good", worth(scene, "recipe", recipe)),
        ),
      ),
    );
  const foods = cards.foods
    .filter((food) => atStart.some((card) => card.name === food.name))
    .map((food) =>
      move(
        "option.ware.lone",
        actionFor(cards, "lone", food),
        picture(food.name, cards.foods),
        el("strong.label", food.name),
        el(
          "span.spread",
          el("span.detail", `have ${pantry.filter((card) => card.name === food.name).length}`),
          el(`b.${food.instant ? "bad" : "good"}`, worth(scene, "lone", food)),
        ),
      ),
    );
  return el(
    "section.panel.meal",
    plate(scene, used),
    cardChoice(scene),
    el("h2", "Cook a recipe"),
    recipes.length ? el("div.options", recipes) : el("p.faint", "Your pantry holds no whole recipe."),
    el("h2", "Eat a food alone"),
    el("div.options", foods),
  );
}
