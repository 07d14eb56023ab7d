// The new-game form, made from the server's listing of its games, bots, options and card sets.
import { importBoard } from "./boards.js";
import { $, el, fill, offer } from "./dom.js";
import { capital, percent } from "./words.js";

const FIRST_OPPONENTS = ["easy", "greedy", "strong"]; // the first of these that is on offer is chosen to begin with
const OPTION_TYPES = ["seat", "boolean", "integer", "number"]; // An option of another type keeps its default.

let listing;
let boards; // each game's module, by name

const gameName = () => $("games").querySelector(":checked").value;
const seatCount = () => Number($("count").value);
const policiesByCount = () => listing[gameName()].cards[$("cards").value].policies;
const field = (label, input, note) => el("div", el("label.field", label, input), note && el("p.faint", note));

export async function prepareSetup(serverListing) {
  listing = serverListing;
  const names = Object.keys(listing).filter((name) => listing[name].page);
  if (!names.length) throw new Error("None of this server's games has a board for this page.");
  boards = Object.fromEntries(await Promise.all(names.map(async (name) => [name, await importBoard(name)])));
  for (const name of names) {
    const radio = el("input", { type: "radio", name: "game", value: name, checked: name === names[0] && "" });
    const { summary, cover } = boards[name];
    $("games").append(
      el(
        "label.game",
        el("span.cover", cover()),
        el("span", radio, el("strong", listing[name].title)),
        el("span.faint", summary),
      ),
    );
  }
  $("games").addEventListener("change", offerCards);
  $("cards").addEventListener("change", offerCounts);
  $("count").addEventListener("change", offerSeats);
  $("seats").addEventListener("change", describeSeats);
  $("options").addEventListener("input", explainRules);
  offerCards();
}

function offerCards() {
  const sets = Object.keys(listing[gameName()].cards);
  offer(
    $("cards"),
    sets.map((name) => [name, capital(name)]),
  );
  $("cards-field").hidden = sets.length < 2;
  offerOptions();
  offerCounts();
}

function offerCounts() {
  offer(
    $("count"),
    Object.keys(policiesByCount()).map((count) => [count, count]),
    $("count").value,
  );
  offerSeats();
}

/** The bots that fit the cards and the table, without permanent names, such as strong-v1, that have a short one. */
function botsOnOffer() {
  const names = policiesByCount()[seatCount()];
  const { bots } = listing[gameName()];
  return names.filter((name) => !names.some((other) => other !== name && bots[other].alias_of === name));
}

function offerSeats() {
  const choices = [["human", "A person"], ...botsOnOffer().map((name) => [name, `${capital(name)} (bot)`])];
  const seats = Array.from({ length: seatCount() }, (_, seat) => seat);
  const rows = seats.map((seat) => {
    const defaults = seat === 0 ? ["human"] : [...FIRST_OPPONENTS, ...botsOnOffer()];
    const select = offer(
      el("select", { id: `seat-${seat}`, "aria-describedby": `about-${seat}` }),
      choices,
      $(`seat-${seat}`)?.value,
      ...defaults,
    );
    const skill = el("input", {
      id: `skill-${seat}`,
      type: "range",
      min: 0,
      max: 1,
      step: 0.05,
      value: $(`skill-${seat}`)?.value ?? 1,
      oninput: describeSeats,
    });
    return el(
      `div.seat-choice.seat-${seat}`,
      el("label.field", `Seat ${seat + 1}`, select),
      el("p.faint", { id: `about-${seat}` }),
      el("label.field", el("span", { id: `skill-label-${seat}` }), skill),
    );
  });
  fill($("seats"), rows);
  for (const select of $("options").querySelectorAll("select")) {
    offer(select, [...seats.map((seat) => [seat, `Seat ${seat + 1}`]), ["random", "Chosen at random"]], select.value);
  }
  describeSeats();
  explainRules();
}

function chosenPlayers() {
  return [...$("seats").querySelectorAll("select")].map((select) => select.value);
}

const botOf = (name) => (name === "human" ? null : listing[gameName()].bots[name]);

function describeSeats() {
  const players = chosenPlayers();
  players.forEach((name, seat) => {
    const person = seat === players.indexOf("human") ? "This is you." : "Joins by a link, which you get when you deal.";
    $(`about-${seat}`).textContent = botOf(name)?.description ?? person;
    $(`skill-${seat}`).parentElement.hidden = !botOf(name)?.skill;
    $(`skill-label-${seat}`).textContent = `Skill: ${percent($(`skill-${seat}`).value)}`;
  });
  $("seat-0").setCustomValidity(players.includes("human") ? "" : "One seat must be a person: you.");
}

function optionInput(name, option) {
  const shared = { id: `option-${name}`, name };
  if (option.type === "seat") return el("select", shared);
  if (option.type === "boolean") return el("input", shared, { type: "checkbox", checked: option.default && "" });
  const step = option.type === "integer" ? 1 : "any";
  return el("input", shared, {
    type: "number",
    required: "",
    step,
    value: option.default,
    min: option.minimum,
    max: option.maximum,
  });
}

function offerOptions() {
  const options = Object.entries(listing[gameName()].options).filter(([, option]) =>
    OPTION_TYPES.includes(option.type),
  );
  const label = (name) => boards[gameName()].optionLabels[name] ?? capital(name.replaceAll("_", " "));
  // A seat is picked from a list that explains itself; its description is for those who write JSON.
  fill(
    $("options"),
    options.map(([name, option]) =>
      field(label(name), optionInput(name, option), option.type !== "seat" && option.description),
    ),
  );
}

function chosenOptions() {
  const valueOf = (input) => {
    if (input.type === "checkbox") return input.checked;
    return input.value === "random" ? input.value : Number(input.value);
  };
  return Object.fromEntries([...$("options").querySelectorAll("[name]")].map((input) => [input.name, valueOf(input)]));
}

function explainRules() {
  if (!$("options").querySelector(":invalid")) fill($("setup-rules"), boards[gameName()].rules(chosenOptions()));
}

/** The form, as the body of POST v1/games. */
export function chosenGame() {
  const players = chosenPlayers();
  const skill = players.map((name, seat) => {
    const level = Number($(`skill-${seat}`).value);
    return botOf(name)?.skill && level < 1 ? level : null;
  });
  return { game: gameName(), cards: $("cards").value, players, skill, options: chosenOptions() };
}
