// Fridge Feast's table, drawn from a view.
import { el, named, panel, plural, table } from "../../page/dom.js";
import { drawing } from "./art.js";

const [EXCHANGE, COOK_FIRST, PASS, USE_FRESH, USE_SPOILED] = [16, 17, 20, 21, 22];
const CHEF_POINTS = 5;

export function prompt({ view }) {
  const task = {
    act: "take a card from the fridge, or exchange your recipe",
    cook: "cook a recipe, or pass",
    choose: `choose which card goes into ${view.choice?.recipe}`,
  };
  const isLast = view.players.some((player) => player.completed.length >= 5);
  return `${isLast ? "Last round" : `Round ${view.round}`}: ${task[view.phase]}.`;
}

export function draw(context) {
  const { view } = context;
  const seats = view.players.map((_, place) => (view.seat + place) % view.players.length);
  return [
    view.phase === "over" && finalScore(context),
    fridge(context),
    el("div.side", recipes(context), goal(context)),
    el("div.seats.wide", seats.map((seat) => playerPanel(context, seat))),
  ];
}

const inReach = (view) => [...view.public_recipes, view.players[view.seat].private_recipe];
const chip = (name, kind, label = name) => el(`span.chip.${kind}`, drawing(name), label);

/** Each of a recipe's needs, with the side on which the player holds it, if at all. */
function needsOf(recipe, player) {
  const hand = { fresh: [...player.fresh], spoiled: [...player.spoiled] };
  return recipe.needs.map((name) => {
    const side = ["fresh", "spoiled"].find((side) => hand[side].includes(name));
    if (side) hand[side].splice(hand[side].indexOf(name), 1);
    return { name, side };
  });
}

/** What taking the card in a cell would do to the others: a Map from cell to "spoils" or "rots". */
export function harmsOf(cells, cards, taken) {
  const left = cells.flatMap((card, cell) => (card && cell !== taken && cell >> 2 === taken >> 2 ? [cell] : []));
  if (left.length !== 1) return new Map();
  const inColumn = [0, 1, 2, 3].map((row) => row * 4 + (left[0] % 4));
  const canSpoil = (card) => card && !card.spoiled && !named(cards.ingredients, card.name).condiment;
  const harms = new Map(inColumn.filter((cell) => canSpoil(cells[cell])).map((cell) => [cell, "spoils"]));
  return cells[left[0]].spoiled ? harms.set(left[0], "rots") : harms;
}

function fridge({ view, cards, button }) {
  const cells = view.fridge.flat();
  const needs = inReach(view).filter(Boolean).flatMap((name) => needsOf(named(cards.recipes, name), view.players[view.seat]));
  const warning = el("p.warning");
  const nodes = cells.map((card, cell) => {
    if (!card) return el("div.food.gap");
    const harms = harmsOf(cells, cards, cell);
    const effects = [...harms].map(([other, harm]) => `${harm} the ${cells[other].name}`).join(", ");
    const isWanted = needs.some((need) => need.name === card.name && !need.side);
    const label = [`${card.spoiled ? "spoiled " : ""}${card.name}`, isWanted && "you lack it", effects].filter(Boolean).join("; ");
    const node = button(
      `food${card.spoiled ? ".spoiled" : ""}`, cell, { "aria-label": label },
      drawing(card.name), el("span", card.name),
      card.spoiled && el("span.stamp", "SPOILED"),
      isWanted && el("span.badge.wanted", { title: "A recipe of yours lacks this" }, "★"),
      harms.size > 0 && el("span.badge.harmful", `⚠ ${harms.size}`),
    );
    const warn = (isShown) => {
      nodes.forEach((other, index) => other.setAttribute("data-harm", (isShown && harms.get(index)) || ""));
      warning.textContent = isShown && effects ? `⚠ Taking the ${card.name} ${effects}.` : "";
    };
    for (const type of ["pointerenter", "focus"]) node.addEventListener(type, () => warn(!node.disabled));
    for (const type of ["pointerleave", "blur"]) node.addEventListener(type, () => warn(false));
    return node;
  });
  const deck = el("div.row.faint", `Deck of ${view.ingredient_deck_size}`, view.top_card && chip(view.top_card, "", `${view.top_card} is next`));
  deck.append(`★ you lack it · ⚠ taking it harms others`);
  return panel("The fridge", el("div.fridge", nodes), warning, deck);
}

function recipes({ view, cards, moves, button }) {
  const recipeCards = inReach(view).map((name, slot) => {
    const kind = slot === 2 ? "Your secret recipe" : "Public";
    const exchange = slot === 2 && view.phase === "act" && button("plain", EXCHANGE, name ? "Exchange" : "Draw");
    if (!name) return el("div.recipe", el("p.faint", `${kind}: none left`), exchange);
    const recipe = named(cards.recipes, name);
    const chips = needsOf(recipe, view.players[view.seat]).map((need) =>
      need.side ? chip(need.name, "have", `✓ ${need.side === "spoiled" ? "spoiled " : ""}${need.name}`) : chip(need.name, "lack", `need ${need.name}`));
    const cook = view.legal_actions.includes(COOK_FIRST + slot) && button("primary", COOK_FIRST + slot, "Cook");
    return el(
      `div.recipe${slot === 2 ? ".secret" : ""}`,
      el("div.spread", el("h3", name), el("strong", plural(recipe.points, "point"))),
      el("p.faint", [kind, ...recipe.tags].join(" · ")),
      el("div.row", chips, cook, exchange),
    );
  });
  const choices = moves.filter((move) => [PASS, USE_FRESH, USE_SPOILED].includes(move.action));
  const words = (move) => (move.action === PASS ? "Pass: cook nothing" : move.text[0].toUpperCase() + move.text.slice(1));
  return panel("Recipes", recipeCards, el("div.row", choices.map((move) => button(move.action === PASS ? "plain" : "primary", move.action, words(move)))));
}

function goalState(cards, player) {
  const goal = named(cards.goals, player.goal);
  const hasTag = (done) => !goal.tag || named(cards.recipes, done.name).tags.some((tag) => tag.toLowerCase() === goal.tag.toLowerCase());
  const counts = (done) => hasTag(done) && ["recipes", done.private ? "private" : "public"].includes(goal.count);
  const count = goal.count === "spoiled" ? player.spoiled_used.length : player.completed.filter(counts).length;
  return { goal, count, isMet: count >= (goal.at_least ?? 0) && count <= (goal.at_most ?? Infinity) };
}

function goal({ view, cards }) {
  if (!view.players[view.seat].goal) return null;
  const { goal, count, isMet } = goalState(cards, view.players[view.seat]);
  const bound = goal.at_least ?? goal.at_most;
  const what = goal.count === "spoiled" ? "spoiled cards" : [goal.count !== "recipes" && goal.count, goal.tag, "recipes"].filter(Boolean).join(" ");
  const task = `${goal.count === "spoiled" ? "Use" : "Cook"} ${goal.at_least === null ? "at most" : "at least"} ${bound} ${what}.`;
  return panel(
    "Your secret goal",
    el("div.spread", el("h3", goal.name), el("strong", plural(goal.points, "point"))),
    el("div.row", task, el("progress", { max: Math.max(bound, 1), value: count }), `${count} of ${bound}${isMet ? " ✓ met" : ""}`),
  );
}

function playerPanel({ view, who }, seat) {
  const player = view.players[seat];
  const hand = [...player.fresh.map((name) => chip(name, "")), ...player.spoiled.map((name) => chip(name, "spoiled", `spoiled ${name}`))];
  return el(
    "section.panel",
    el("div.spread", el("h3", who(seat)), el("strong", plural(view.scores[seat], "point"))),
    el("p.faint", `${player.completed.length} of 5 recipes · ${plural(player.spoiled_used.length, "spoiled card")} used`),
    el("div.row", hand.length ? hand : el("span.faint", "No ingredients")),
    el("p.faint", player.completed.map((done) => done.name).join(", ")),
  );
}

function finalScore({ view, cards, who }) {
  const row = (label, value) => [label, ...view.players.map(value)];
  const isChef = (player) => view.players.every((other) => other === player || other.spoiled_used.length < player.spoiled_used.length);
  const goalCell = (player) => {
    if (!player.goal) return "none";
    const { goal, isMet } = goalState(cards, player);
    return `${goal.name}: ${isMet ? goal.points : 0}`;
  };
  const rows = [
    row("Recipes", (player) => player.completed.reduce((sum, done) => sum + named(cards.recipes, done.name).points, 0)),
    row("Spoiled cards", (player) => 0 - player.spoiled_used.length),
    row("Creative Chef", (player) => (view.options.creative_chef && isChef(player) ? CHEF_POINTS : 0)),
    row("Goal", goalCell),
    row("Total", (_, seat) => view.scores[seat]),
  ];
  return el("section.panel.wide", { id: "final" }, el("h2", "Final score"), table(row("", (_, seat) => who(seat)), rows));
}
