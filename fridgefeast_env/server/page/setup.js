// The new-game form, made from the server's listing of its games, bots, options and card sets. It keeps its settings.
import { importBoard } from "./boards.js";
import { $, el, fill, offer } from "./dom.js";
import { showError } from "./problems.js";
import { fetchRules } from "./rules.js";
import { capital } from "./words.js";

const FORM_ITEM = `fridgefeast.form:${location.pathname}`;
const LEVELS = {
  random: "The easiest. It moves at random, so you can learn the rules in peace.",
  easy: "A fair first opponent. It has a plan, and misses a lot.",
  medium: "For when you know the game. It plays soundly, with some mistakes.",
  strong: "Hard to beat. It seldom makes a mistake.",
  master: "The hardest. It looks ahead before each move, so it is slower.",
};
const FIRST_OPPONENTS = ["easy", "greedy", "strong"]; // the first of these that is on offer is chosen to begin with
const OPTION_TYPES = ["seat", "boolean", "integer", "number"]; // An option of another type keeps its default.

let listing;
let boards; // each game's module, by name
let rulesAsked; // the latest request, which alone is shown

const gameName = () => $("games").querySelector(":checked").value;
const chosenPlayers = () => [...$("seats").querySelectorAll("select")].map((select) => select.value);

export async function prepareSetup(serverListing) {
  listing = serverListing;
  const names = Object.keys(listing).filter((name) => listing[name].page);
  if (!names.length) throw new Error("None of this server's games has a board for this page.");
  boards = Object.fromEntries(await Promise.all(names.map(async (name) => [name, await importBoard(name)])));
  for (const name of names) {
    const { summary, cover } = boards[name];
    $("games").append(
      el(
        "label.game",
        el("span.cover", cover()),
        el("span", el("input", { type: "radio", name: "game", value: name }), el("strong", listing[name].title)),
        el("span.faint", summary),
      ),
    );
  }
  fillForm(JSON.parse(localStorage.getItem(FORM_ITEM)) ?? {});
  $("games").addEventListener("change", () => fillForm({ game: gameName(), players: chosenPlayers() }));
  $("cards").addEventListener("change", () => fillForm(chosenGame()));
  $("count").addEventListener("change", changeCount);
  $("seats").addEventListener("change", describe);
  $("options").addEventListener("input", () => $("options").querySelector(":invalid") ?? describe());
}

function suggestedCards(game, count) {
  const sets = Object.keys(listing[game].cards);
  return sets.find((name) => name === boards[game].cardsByPlayers?.[count]) ?? sets[0];
}

/** The cards follow the number of players, unless the user picked others. New seats copy the last one. */
function changeCount() {
  const { game, cards, players, options } = chosenGame();
  const isPicked = cards !== suggestedCards(game, players.length);
  const seats = Array.from({ length: Number($("count").value) }, (_, seat) => players[seat] ?? players.at(-1));
  fillForm({ game, cards: isPicked ? cards : null, players: seats, options });
}

/** Set the form to a game such as `chosenGame` gives, as far as the server offers it. */
export function fillForm({ game: wanted, cards, players = [], options = {} }) {
  const game = Object.hasOwn(boards, wanted) ? wanted : Object.keys(boards)[0];
  const sets = listing[game].cards;
  $("games").querySelector(`[value="${game}"]`).checked = true;
  offer($("cards"), Object.keys(sets).map(choice), cards, suggestedCards(game, players.length));
  $("cards-field").hidden = Object.keys(sets).length < 2;
  const { policies } = sets[$("cards").value];
  const count = Number(offer($("count"), Object.keys(policies).map(choice), players.length).value);
  $("about-cards").textContent =
    $("cards").value === boards[game].cardsByPlayers?.[count] ? `These cards are made for ${count} players.` : "";

  const seats = Array.from({ length: count }, (_, seat) => seat);
  fill(
    $("seats"),
    seats.map((seat) => seatRow(seat, policies[count], players[seat])),
  );
  const known = Object.entries(listing[game].options).filter(([, option]) => OPTION_TYPES.includes(option.type));
  fill(
    $("options"),
    known.map(([name, option]) => optionRow(name, option, options[name] ?? option.default, seats)),
  );
  describe();
}

const choice = (name) => [name, capital(name.replaceAll("-", " "))];

/** The levels come first, in order. Of the other bots, one that is the same as a level is left out. */
function seatRow(seat, offered, wanted) {
  const { bots } = listing[gameName()];
  const levels = Object.keys(LEVELS).filter((name) => offered.includes(name));
  const others = offered.filter((name) => !levels.some((level) => [level, bots[level].alias_of].includes(name)));
  const select = offer(
    el("select", { id: `seat-${seat}`, "aria-describedby": `about-${seat}` }),
    [
      ["human", "A person"],
      ...levels.map((name) => [name, `${capital(name)} bot`, "From easiest to hardest"]),
      ...others.map((name) => [name, capital(name), "Other bots"]),
    ],
    wanted,
    ...(seat === 0 ? ["human"] : [...FIRST_OPPONENTS, ...offered]),
  );
  return el(
    `div.seat-choice.seat-${seat}`,
    el("label.field", `Seat ${seat + 1}`, select),
    el("p.faint", { id: `about-${seat}` }),
  );
}

function optionInput({ type, minimum, maximum }, value, seats) {
  if (type === "boolean") return el("input", { type: "checkbox", checked: value && "" });
  const choices = [...seats.map((seat) => [seat, `Seat ${seat + 1}`]), ["random", "Chosen at random"]];
  if (type === "seat") return offer(el("select"), choices, value);
  const step = type === "integer" ? 1 : "any";
  return el("input", { type: "number", required: "", step, value, min: minimum, max: maximum });
}

function optionRow(name, option, value, seats) {
  const label = boards[gameName()].optionLabels[name] ?? capital(name.replaceAll("_", " "));
  const input = Object.assign(optionInput(option, value, seats), { id: `option-${name}`, name });
  // A seat is picked from a list that explains itself; its description is for those who write JSON.
  return el("div", el("label.field", label, input), option.type !== "seat" && el("p.faint", option.description));
}

/** Say what the settings mean, and keep them. */
function describe() {
  const chosen = chosenGame();
  const { game, players, options } = chosen;
  players.forEach((name, seat) => {
    const person = seat === players.indexOf("human") ? "This is you." : "Joins by a link, which you get when you deal.";
    $(`about-${seat}`).textContent = name === "human" ? person : (LEVELS[name] ?? listing[game].bots[name].description);
  });
  $("seat-0").setCustomValidity(players.includes("human") ? "" : "One seat must be a person: you.");
  localStorage.setItem(FORM_ITEM, JSON.stringify(chosen));
  const asked = (rulesAsked = fetchRules(game, { num_players: players.length, ...options }));
  asked.then((rules) => asked === rulesAsked && fill($("setup-rules"), rules), showError);
}

/** The form, as the body of POST v1/games. */
export function chosenGame() {
  const valueOf = (input) => {
    if (input.type === "checkbox") return input.checked;
    return input.value === "random" ? input.value : Number(input.value);
  };
  const options = [...$("options").querySelectorAll("[name]")].map((input) => [input.name, valueOf(input)]);
  return { game: gameName(), cards: $("cards").value, players: chosenPlayers(), options: Object.fromEntries(options) };
}
