// The part of the page that all games share. Each game draws its own board, from boards/<game>/board.js.
import { el } from "./dom.js";

const $ = (id) => document.getElementById(id);
const STORED = "fridgefeast.game";
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

let roster; // the server's games and policies
let session; // the hosted game's id and our token, which survive a reload
let shown; // the server's last reply, with the game's board module and layout
let isBusy = false;

async function call(method, path, body) {
  const headers = { "Content-Type": "application/json", ...(session && { Authorization: `Bearer ${session.token}` }) };
  const response = await fetch(`v1/${path}`, { method, headers, body: body && JSON.stringify(body) });
  if (response.ok) return response.status === 204 ? null : response.json();
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  throw Object.assign(new Error(detail), { status: response.status });
}

/** Run one thing at a time, and show what goes wrong. */
async function attempt(work) {
  if (isBusy) return;
  isBusy = true;
  document.body.setAttribute("aria-busy", "true");
  $("problem").hidden = true;
  try {
    await work();
  } catch (error) {
    $("problem").textContent = error.status ? `The server says: ${error.message}` : "The server cannot be reached. Try again.";
    $("problem").hidden = false;
    if (!error.status) console.error(error);
    if (error.status === 404) forget();
  } finally {
    isBusy = false;
    document.body.setAttribute("aria-busy", "false");
  }
}

function forget() {
  localStorage.removeItem(STORED);
  session = shown = undefined;
  showSetup();
}

function showSetup(isShown = true) {
  $("setup").hidden = !isShown;
  $("table").hidden = $("tools").hidden = isShown;
  $("back").hidden = !shown;
  if (isShown) $("game").focus();
}

function fill(select, options, wanted) {
  select.replaceChildren(...options.map(([value, label]) => el("option", { value }, label)));
  if (options.some(([value]) => value === wanted)) select.value = wanted;
  return select;
}

/** The policies on offer, without those permanent names, such as strong-v1, that also have a short one. */
function policiesFor(game, count) {
  const names = roster[game].policies[count];
  return names.filter((name) => !(/-v\d+$/.test(name) && names.includes(name.replace(/-v\d+$/, ""))));
}

function fillSetup() {
  const game = $("game").value;
  const counts = Object.keys(roster[game].policies).filter((count) => policiesFor(game, count).length);
  fill($("count"), counts.map((count) => [count, count]), $("count").value);
  const options = policiesFor(game, $("count").value).map((name) => [name, name]);
  const labels = Array.from({ length: $("count").value - 1 }, (_, index) => {
    const wanted = $(`bot-${index + 1}`)?.value ?? "strong";
    return el("label", `Player ${index + 1} `, fill(el("select", { id: `bot-${index + 1}` }), options, wanted));
  });
  $("bots").replaceChildren(...labels);
}

async function deal() {
  const players = ["human", ...[...$("bots").querySelectorAll("select")].map((select) => select.value)];
  const options = { first_player: $("first").value === "random" ? "random" : 0 };
  if (session) await call("DELETE", `games/${session.id}`).catch(() => null);
  const created = await call("POST", "games", { game: $("game").value, players, options });
  session = { id: created.id, token: created.tokens[0] };
  localStorage.setItem(STORED, JSON.stringify(session));
  await open();
}

async function open() {
  const reply = await call("GET", `games/${session.id}`);
  const { game, players } = reply.view;
  const [board, layout] = await Promise.all([import(`../boards/${game}/board.js`), call("GET", `layout/${game}?num_players=${players.length}`)]);
  $("board-style").href = `boards/${game}/board.css`;
  document.title = $("title").textContent = roster[game].title;
  shown = { ...reply, board, layout };
  showSetup(false);
  draw();
}

const who = (seat) => (seat === shown.view.seat ? "You" : `Player ${seat} (${shown.players[seat]})`);

/** A button for an action. It is disabled unless the action is legal. */
function button(spec, action, ...parts) {
  const node = el(`button.${spec}`, { type: "button", "data-action": action }, ...parts);
  node.disabled = !shown.view.legal_actions.includes(action);
  node.addEventListener("click", () => attempt(() => play(action)));
  return node;
}

async function play(action) {
  shown = { ...shown, ...(await call("POST", `games/${session.id}/moves`, { action })), told: shown.events.length };
  draw();
}

function draw() {
  const { view, events, board, layout, told = 0 } = shown;
  const isOver = view.phase === "over";
  const focused = document.activeElement?.dataset.action;
  const context = { view, events, cards: layout.cards, moves: shown.moves, button, who };
  const winners = view.ranks.flatMap((rank, seat) => (rank === 0 ? [who(seat)] : []));
  const verdict = winners.length > 1 ? `${winners.join(" and ")} share the win.` : `${winners[0]} won.`;
  $("status").textContent = isOver ? `Game over. ${verdict}` : board.prompt(context);
  $("board").replaceChildren(...board.draw(context).filter(Boolean));
  const lines = events.map((event, index) => {
    const kind = `${index >= told ? ".new" : ""}${event.seat === view.seat ? "" : ".theirs"}`;
    return el(`li${kind}`, event.text.replace(`Player ${view.seat} `, `Player ${view.seat} (you) `));
  });
  $("log").replaceChildren(...lines.reverse());
  $("hint").hidden = isOver;
  $("save").hidden = !isOver;
  const target = $("board").querySelector(`[data-action="${focused}"]:enabled`) ?? $("board").querySelector("[data-action]:enabled");
  (target ?? $("status")).focus({ preventScroll: String(focused) === target?.dataset.action || !told });
}

async function hint() {
  const { view } = shown;
  const offered = policiesFor(view.game, view.players.length);
  const policy = ["master", "strong", "greedy"].find((name) => offered.includes(name)) ?? offered[0];
  const reply = await call("POST", "act", { policy, view, deterministic: true });
  $("status").textContent = `Hint from ${policy}: ${reply.text}.`;
  const target = $("board").querySelector(`[data-action="${reply.action}"]:enabled`);
  target.classList.add("hinted");
  target.focus();
}

async function saveReplay() {
  const text = JSON.stringify(await call("GET", `games/${session.id}/replay`));
  el("a", { href: URL.createObjectURL(new Blob([text], { type: "application/json" })), download: "replay.json" }).click();
}

/** Focus the nearest legal move in a direction. */
function steer([right, down]) {
  const centre = (node) => {
    const box = node.getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2];
  };
  const [x, y] = centre(document.activeElement);
  const ahead = [...$("board").querySelectorAll("[data-action]:enabled")].flatMap((node) => {
    const [dx, dy] = [centre(node)[0] - x, centre(node)[1] - y];
    const along = dx * right + dy * down;
    return along > 1 ? [{ node, cost: along + 4 * Math.abs(dx * down + dy * right) }] : [];
  });
  ahead.sort((one, other) => one.cost - other.cost)[0]?.node.focus();
}

document.addEventListener("keydown", (event) => {
  if ($("table").hidden || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key.toLowerCase() === "h" && !$("hint").hidden) attempt(hint);
  if (event.key in ARROWS && $("board").contains(document.activeElement)) {
    event.preventDefault();
    steer(ARROWS[event.key]);
  }
});
$("setup").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(deal);
});
for (const id of ["game", "count"]) $(id).addEventListener("change", fillSetup);
$("hint").addEventListener("click", () => attempt(hint));
$("save").addEventListener("click", () => attempt(saveReplay));
$("new").addEventListener("click", () => showSetup());
$("back").addEventListener("click", () => showSetup(false));

attempt(async () => {
  roster = await call("GET", "policies");
  const games = Object.entries(roster).filter(([, game]) => Object.values(game.policies).flat().length);
  fill($("game"), games.map(([name, game]) => [name, game.title]));
  fillSetup();
  session = JSON.parse(localStorage.getItem(STORED)) ?? undefined;
  if (session) await open();
  else showSetup();
});
