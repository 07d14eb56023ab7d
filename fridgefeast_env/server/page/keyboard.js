// Playing by keyboard: shortcuts, the arrow keys, and a focus that never slips onto another move.
import { $ } from "./dom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SIDEWAYS_COST = 4; // An arrow key prefers a move straight ahead to one that is nearer but off to the side.

let lastSpot = null; // where on the page the last focused move was

const legalMoves = () => [...$("board").querySelectorAll(".move:enabled")];

function centre(node) {
  const box = node.getBoundingClientRect();
  return [scrollX + box.x + box.width / 2, scrollY + box.y + box.height / 2];
}

/** Handle a key anywhere on the page, but not in a dialog or a form's field. */
export function onKey(key, handle) {
  document.addEventListener("keydown", (event) => {
    const isElsewhere = event.ctrlKey || event.metaKey || event.altKey || event.target.closest("dialog, form, select");
    if (!isElsewhere && event.key.toLowerCase() === key.toLowerCase()) handle(event);
  });
}

/** Redraw the board. The focus stays on its move if that is still legal; if not, it rests on the board, where Enter does nothing. */
export function keepingFocus(redraw) {
  const focused = document.activeElement;
  const wasOnBoard = $("board").contains(focused);
  const { move } = focused.dataset;
  if (wasOnBoard && move) lastSpot = centre(focused);
  redraw();
  if (!wasOnBoard) return;
  const same = legalMoves().find((node) => node.dataset.move === move);
  (same ?? $("board")).focus({ preventScroll: true });
}

/** Focus the nearest legal move in a direction, or from the board itself, the one nearest to the last move. */
function steer([right, down]) {
  const isResting = document.activeElement === $("board");
  if (isResting && !lastSpot) return legalMoves()[0]?.focus();
  const [x, y] = isResting ? lastSpot : centre(document.activeElement);
  const candidates = legalMoves().flatMap((node) => {
    const [nodeX, nodeY] = centre(node);
    const [dx, dy] = [nodeX - x, nodeY - y];
    if (isResting) return [{ node, cost: Math.hypot(dx, dy) }];
    const ahead = dx * right + dy * down;
    return ahead > 1 ? [{ node, cost: ahead + SIDEWAYS_COST * Math.abs(dx * down + dy * right) }] : [];
  });
  candidates.sort((one, other) => one.cost - other.cost)[0]?.node.focus();
}

$("board").addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault(); // A key that is held down plays once.
  if (event.key in ARROWS && !event.altKey && !event.metaKey && legalMoves().length) {
    event.preventDefault();
    steer(ARROWS[event.key]);
  }
});
