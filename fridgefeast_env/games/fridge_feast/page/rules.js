// The rules, for a newcomer, as the options in play make them.
import { picture } from "../../page/cards.js";
import { el } from "../../page/dom.js";
import { CHEF_POINTS } from "./forecast.js";

export const summary = "Raid one fridge, where the food keeps spoiling, and cook the best recipes.";
export const cover = () => ["tomato", "cheese", "bacon", "hot sauce"].map((name) => picture(name));
export const optionLabels = {
  first_player: "Who starts",
  goal_cards: "Secret goals",
  creative_chef: "Creative Chef",
  max_rounds: "Most rounds",
};

const item = (lead, text) => el("li", el("strong", lead), " ", text);

export function rules(options) {
  return [
    el("h3", "The aim"),
    el(
      "p",
      "Collect ingredients and cook recipes. ",
      el("strong", "The most points win,"),
      " which need not be whoever cooks fastest.",
    ),
    el("h3", "Your turn"),
    el(
      "ol",
      item("Take any card from the fridge,", "or exchange your secret recipe for a new one."),
      item("Then you may cook one recipe", "whose cards you hold: one of the two public ones, or your secret one."),
    ),
    el("h3", "Food spoils"),
    el(
      "ul",
      item(
        "In the fridge.",
        "If you leave one card alone in its row, it spoils, and so does its whole column. If it was already spoiled, it rots away. Then the row is refilled.",
      ),
      item("In your hand.", "When you cook, your other fresh cards spoil, and your other spoiled cards are discarded."),
      item("Condiments (∞)", "never spoil."),
    ),
    el("h3", "Scoring"),
    el(
      "ul",
      item(
        "A recipe",
        "scores its points, less 1 for each spoiled card in it. Cards left in your hand count for nothing.",
      ),
      options.creative_chef &&
        item(
          "Creative Chef:",
          `at the end, whoever cooked with the most spoiled cards gains ${CHEF_POINTS} points. In a tie, nobody does.`,
        ),
      options.goal_cards && item("Your secret goal", "adds its points at the end, if you have met it."),
    ),
    el("h3", "The end"),
    el(
      "p",
      "When someone cooks a fifth recipe, that round is played out, and the game ends. ",
      `It also ends if the fridge is empty and nobody cooks for a round, or after round ${options.max_rounds}. Tied players share the win.`,
    ),
  ];
}
