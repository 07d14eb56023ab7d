// Events in words. An event does not say what cooking did to the rest of a hand, so the hands are followed here.
import { named } from "../../page/cards.js";
import { counted, listed, signed, toneOf } from "../../page/words.js";
import { SIDE, cooking } from "./forecast.js";

/** The side that met each of a recipe's needs. */
function sidesUsed(recipe, spoiledUsed) {
  const left = [...spoiledUsed];
  return recipe.needs.map((name) => {
    if (!left.includes(name)) return "fresh";
    left.splice(left.indexOf(name), 1);
    return "spoiled";
  });
}

function cooked(cards, event, hand) {
  const recipe = named(cards.recipes, event.name);
  const outcome = cooking(cards, recipe, hand, sidesUsed(recipe, event.spoiled_used));
  Object.assign(hand, outcome.hand);
  const spoiled = event.spoiled_used.length ? ` with spoiled ${counted(event.spoiled_used)}` : "";
  return [
    {
      text: `Cooked ${event.private ? "the private " : ""}${event.name}${spoiled} (${signed(outcome.points)}).`,
      tone: toneOf(outcome.points),
    },
    outcome.spoils.length > 0 && { text: `The ${counted(outcome.spoils)} in hand spoiled.`, tone: "bad" },
    outcome.discards.length > 0 && { text: `Discarded spoiled ${counted(outcome.discards)}.`, tone: "bad" },
  ].filter(Boolean);
}

function linesOf(cards, event, hand) {
  switch (event.type) {
    case "take":
      hand[event.spoiled ? "spoiled" : "fresh"].push(event.name);
      return [{ text: `Took ${event.spoiled ? "spoiled " : ""}${event.name}.` }];
    case "rot":
      return [{ text: `The ${event.name} rotted.` }];
    case "spoil":
      return [{ text: `That spoiled the ${counted(event.names)}.` }];
    case "refill":
      return [
        {
          text: `Row ${Math.floor(event.cells[0] / SIDE) + 1} was refilled with ${listed(event.names)}.`,
          tone: "minor",
        },
      ];
    case "exchange":
      return [
        { text: event.discarded ? `Discarded the private ${event.discarded}.` : "Had no private recipe to discard." },
      ];
    case "cook":
      return cooked(cards, event, hand);
    case "public_recipe":
      return [
        {
          text: event.name ? `The new public recipe is ${event.name}.` : "No recipe was left for its place.",
          tone: "minor",
        },
      ];
    case "draw":
      return [{ text: event.name ? `Drew ${event.name}.` : "No recipe was left to draw." }];
    case "pass":
      return [{ text: "Did not cook." }];
    case "forfeit":
      return [{ text: "Forfeited.", tone: "bad" }];
    case "end":
      return [{ text: "The game is over." }];
    default:
      return [{ text: event.text }];
  }
}

export function news({ view, start, events, cards }) {
  const hands = view.players.map((_, seat) => {
    const { fresh = [], spoiled = [] } = start?.players[seat] ?? {};
    return { fresh: [...fresh], spoiled: [...spoiled] };
  });
  return events.flatMap((event, index) =>
    linesOf(cards, event, hands[event.seat]).map((line) => ({ ...line, index, seat: event.seat })),
  );
}
