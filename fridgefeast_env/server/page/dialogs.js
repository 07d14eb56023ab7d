// Questions and notices that open over the page.
import { button, el } from "./dom.js";
import { invitation } from "./seats.js";

/** Show a dialog until it is closed, and say whether that was by its `yes` button. */
function ask(id, title, body, { yes, no }) {
  const dialog = el("dialog", { id, "aria-labelledby": `${id}-title` });
  const answers = el(
    "div.answers",
    no && button("no", no, () => dialog.close()),
    el("button.primary.yes", { value: "yes" }, yes),
  );
  dialog.append(el("form", { method: "dialog" }, el("h2", { id: `${id}-title` }, title), body, answers));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

export function confirmDeal(consequence) {
  return ask("confirm", "Deal a new game?", el("p", consequence), { yes: "Deal", no: "Keep my game" });
}

export function confirmForget() {
  const consequence = "This browser will lose its seat in the game.";
  return ask("confirm", "Forget this game?", el("p", consequence), { yes: "Forget it", no: "Keep it" });
}

export async function askForKey(wasRefused) {
  const input = el("input", { type: "password", required: "", pattern: "[ -~]+", autocomplete: "off" });
  const reason = wasRefused
    ? "The server refused that key."
    : "This server needs an API key. Whoever runs it can give you one.";
  const body = [el("p", reason), el("label.field", "Key", input)];
  return (await ask("key", "API key", body, { yes: "Use this key", no: "Cancel" })) ? input.value.trim() : null;
}

export function showRules(title, rules) {
  return ask("rules", `How to play ${title}`, el("div.rules", { tabindex: 0 }, rules), { yes: "Got it" });
}

/** The links to a game's other seats. `invitations` holds their tokens, by seat. */
export function showInvitations({ id, invitations }) {
  const rows = Object.entries(invitations).map(([seat, token]) => {
    const link = el("input", { readonly: "", value: invitation(id, token), onfocus: () => link.select() });
    const copy = button("copy", "Copy", async () => {
      await navigator.clipboard.writeText(link.value);
      copy.textContent = "Copied";
    });
    // Browsers give a clipboard only to pages on HTTPS or on this computer.
    return el("div.invitation", el("label", `Player ${Number(seat) + 1}`, link), Boolean(navigator.clipboard) && copy);
  });
  const note = el("p", "Send each person their own link. Whoever has a link plays that seat and sees its secrets.");
  return ask("invitations", "Invite the other players", [note, rows], { yes: "Done" });
}
