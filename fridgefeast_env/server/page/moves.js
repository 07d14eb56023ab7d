// The buttons that make moves: what each will do, shown beforehand, and no move that the player did not mean.
import { $, el } from "./dom.js";

// For this long after the table is redrawn, a click on the spot of the last one is taken for a slip of the finger.
const SAME_MOVE_MS = 300;
const OTHER_MOVE_MS = 700;
const SAME_SPOT_PX = 24;

let offers; // the position's legal moves by action, each {node, preview, play}
let drawnAt = 0;
let lastPlayed = null; // where the last click was, and its move, if it played one
let tapped = null; // the button whose preview a first tap has shown
let isTouch = false;
const queued = []; // the actions of the clicks that came while a move was on its way

/** Show what a move will do: {text, isCostly, marks}. `marks` labels the elements with a `data-place` that it affects. */
export function showPreview(preview, before = "", after = "") {
  $("preview").textContent = [before, preview?.text, after].filter(Boolean).join(" ");
  $("preview").classList.toggle("costly", Boolean(preview?.isCostly));
  for (const node of $("board").querySelectorAll("[data-place]"))
    node.dataset.mark = preview?.marks?.[node.dataset.place] ?? "";
}

/** Whether a click is the tail of a double click, which has landed on the next position. */
function isSlip(event, { node, preview }) {
  if (event.detail === 0 || !lastPlayed) return false; // The keyboard's clicks have no count.
  const isSame = node.dataset.move === lastPlayed.move;
  const isFar = Math.hypot(event.clientX - lastPlayed.x, event.clientY - lastPlayed.y) > SAME_SPOT_PX;
  if (isFar || (isSame && preview.repeats)) return false;
  return event.detail === 2 || event.timeStamp - drawnAt < (isSame ? SAME_MOVE_MS : OTHER_MOVE_MS);
}

/** Show a move's cost in place of playing it. */
function warn({ node, preview }) {
  tapped?.classList.remove("tapped");
  tapped = node;
  tapped.classList.add("tapped");
  showPreview(preview, "", `${isTouch ? "Tap" : "Choose it"} again to play it.`);
}

/** Play a move, and then the queued ones that are still on offer. One that has become costly is only shown. */
async function playFrom(first) {
  $("board").ariaBusy = "true";
  let offer = first;
  while (offer && (await offer.play())) {
    offer = null;
    while (!offer && queued.length) offer = offers.get(queued.shift());
    if (offer?.preview.isCostly) {
      warn(offer);
      break;
    }
  }
  queued.length = 0;
  $("board").ariaBusy = "false";
}

function clicked(event, action) {
  const offer = offers.get(action);
  const { node, preview } = offer;
  if ($("board").ariaBusy === "true") return preview.repeats && queued.push(action);
  if (isSlip(event, offer)) return showPreview(null, "A double click plays only once.");
  // A finger cannot hover, so the first tap on a costly move only shows its cost.
  if (isTouch && event.detail > 0 && preview.isCostly && tapped !== node) {
    lastPlayed = null;
    return warn(offer);
  }
  lastPlayed = { x: event.clientX, y: event.clientY, move: node.dataset.move };
  playFrom(offer);
}

/** For one position, the function `move(spec, action, ...parts)`. It makes a button, which only a legal action enables. */
export function moveButtons({ legal, preview, onPlay }) {
  offers = new Map();
  drawnAt = performance.now();
  tapped = null;
  showPreview(null);
  return (spec, action, ...parts) => {
    const isLegal = legal.includes(action);
    const node = el(`button.move.${spec}`, { type: "button", "data-action": action }, ...parts);
    node.classList.toggle("legal", isLegal);
    node.disabled = !isLegal || !onPlay;
    if (node.disabled) return node;

    const effects = preview(action);
    const show = () => showPreview(effects, node.dataset.note);
    const hide = () => tapped === null && showPreview(null);
    offers.set(action, { node, preview: effects, play: () => onPlay(action) });
    node.dataset.move = effects.repeats ? action : `${action} ${effects.text}`; // what makes it the same move later
    node.setAttribute("aria-description", effects.text);
    node.addEventListener("pointerenter", (event) => event.pointerType !== "touch" && show());
    node.addEventListener("pointerleave", hide);
    node.addEventListener("focus", () => (node.matches(":focus-visible") || node.dataset.note) && show());
    node.addEventListener("blur", hide);
    node.addEventListener("click", (event) => clicked(event, action));
    return node;
  };
}

/** Put a label, such as "Hint", on a move's button, and a note before its preview. Give the button. */
export function labelMove(action, label, note = "") {
  const node = $("board").querySelector(`.legal[data-action="${action}"]`);
  if (!node) return null;
  node.blur(); // so that focusing it shows the note
  Object.assign(node.dataset, { label, note });
  return node;
}

document.addEventListener("pointerdown", (event) => {
  isTouch = event.pointerType === "touch";
  if (tapped && !tapped.contains(event.target)) {
    tapped.classList.remove("tapped");
    tapped = null;
    showPreview(null);
  }
});
