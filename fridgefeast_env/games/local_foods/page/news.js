// Events in words. A trip's purchases become one sentence, and so do a meal's dishes.
import { named } from "../../page/cards.js";
import { counted, sentences, signed, toneOf } from "../../page/words.js";
import { FAST_FOOD } from "./advice.js";
import { WEEK, WEEKLY_MONEY, isOut, storeOf } from "./forecast.js";

/** The recipes and lone foods that a run of `recipe` and `use` events put on the plate. */
function dishesOf(cards, steps) {
  const dishes = [];
  let forRecipe = 0; // the cards that the last recipe has yet to take
  for (const step of steps) {
    if (step.type === "recipe") {
      dishes.push(step.name);
      forRecipe = named(cards.recipes, step.name).needs.length;
    } else if (forRecipe > 0) {
      forRecipe -= 1;
    } else {
      dishes.push(step.food);
    }
  }
  return dishes;
}

/** The line for an event, given the run of purchases or of a meal's steps that leads up to it. */
function lineOf({ cards, view }, event, run, isIn) {
  switch (event.type) {
    case "house":
      return { text: `Moved into the ${event.name}.` };
    case "stay":
      return { text: "Stayed home." };
    case "drive":
    case "cycle":
      return { text: `${event.type === "drive" ? "Drove" : "Cycled"} to the ${storeOf(event.store).short}.` };
    case "buy":
      return { text: `Bought ${counted([...run, event].map((step) => step.food))}.` };
    case "recipe":
    case "use":
      return { text: `On the plate: ${counted(dishesOf(cards, [...run, event]))}.` };
    case "meal":
      return {
        text: `Ate ${counted(dishesOf(cards, run)) || "a meal"} (${signed(event.points)}).`,
        tone: toneOf(event.points),
      };
    case "fast_food":
      return {
        text: `Had to eat fast food for $${FAST_FOOD.price} (${signed(event.points)}).`,
        tone: "bad",
      };
    case "hunger":
      return { text: `Went hungry, for lack of food and money (${signed(event.points)}).`, tone: "bad" };
    case "out":
      return { text: "Went out of the game, after three hungry days.", tone: "bad" };
    case "day":
      return {
        text: sentences(
          `Day ${event.day}.`,
          event.day % 2 === 0 && "Stores restocked.",
          event.day % 2 === 0 && view.options.rotate_first_player && "The next seat now goes first.",
          isIn && event.day % WEEK === 0 && event.day < view.options.days && "Tomorrow is payday.",
          isIn && event.day % WEEK === 1 && `Payday: you get $${WEEKLY_MONEY}.`,
        ),
      };
    case "forfeit":
      return { text: "Forfeited.", tone: "bad" };
    case "end":
      return { text: "The game is over." };
    default:
      return { text: event.text };
  }
}

const LEADS_TO = { buy: ["buy"], recipe: ["recipe", "use", "meal"], use: ["recipe", "use", "meal"] };

export function news({ events, cards, view }) {
  const lines = [];
  const wentOut = events.findIndex((event) => event.type === "out" && event.seat === view.seat);
  const isIn = (index) => !isOut(view.players[view.seat]) || index < wentOut;
  let run = [];
  events.forEach((event, index) => {
    if (LEADS_TO[event.type]?.includes(events[index + 1]?.type)) {
      run.push(event);
    } else {
      lines.push({ ...lineOf({ cards, view }, event, run, isIn(index)), index, seat: event.seat });
      run = [];
    }
  });
  return lines;
}
