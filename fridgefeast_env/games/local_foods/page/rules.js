// The rules, for a newcomer, as the options in play make them.
import { picture } from "../../page/cards.js";
import { el } from "../../page/dom.js";
import { plural } from "../../page/words.js";
import { WEEK } from "./forecast.js";

export const summary = "Feed yourself on a budget. Local food scores more, and costs more.";
export const cover = () => ["carrot", "berries", "bread", "apple"].map((name) => picture(name));
export const optionLabels = { first_player: "Who starts", rotate_first_player: "Take turns to go first" };

const item = (lead, text) => el("li", el("strong", lead), " ", text);

export function rules({ days, rotate_first_player }) {
  return [
    el("h3", "The aim"),
    el(
      "p",
      `Eat as well as you can for ${plural(days, "day")}, on $120${days > WEEK ? " a week" : ""}. `,
      el("strong", "The meals with the most points win."),
    ),
    el("h3", "Your turn is a day"),
    el(
      "ol",
      item("Eat a meal.", "On day 1, pick a house instead. It sets your fare to each store."),
      item(
        "Shop at one store,",
        "or stay home. Pay the fare to drive, or cycle to the closest store for nothing and carry 6 items at most. Empty shelves are restocked on even days.",
      ),
      item("Eat another meal.", "You cannot shop again before tomorrow's first meal, so buy for both."),
    ),
    ...(rotate_first_player ? [el("p", "With each restock, the next seat takes over as the first to play.")] : []),
    el("h3", "Scoring"),
    el(
      "ul",
      item(
        "A meal is 4 to 7 items.",
        "A card is worth 5 points from the farmers market, 3 from the local grocery, and 1 from the super center. An instant meal is −1.",
      ),
      item(
        "Recipes multiply.",
        "A recipe scores its cards' points times their number: cards of 5, 3 and 1 make (5 + 3 + 1) × 3 = 27. A food eaten alone scores just its points.",
      ),
      item("Fast food:", "with fewer than 4 items at a meal, you pay $5 and lose 5 points."),
      item(
        "Hunger:",
        "if you lack the $5 too, you lose 30 points. Go hungry at every meal of three days in a row, and you are out.",
      ),
    ),
    el("h3", "The end"),
    el(
      "p",
      `The game ends after day ${days}, or when everyone is out. Uneaten food and unspent money score nothing. Those who are out rank last, and tied players share the win.`,
    ),
  ];
}
