// Questions and notices that open over the page.
import { hasKey } from "./api.js";
import { button, el } from "./dom.js";
import { invitation } from "./seats.js";

/** Show a dialog until it is closed, and say whether that was by its `yes` button. A question's default is no. */
function ask(id, title, body, { yes, no }) {
  const dialog = el("dialog", { id, "aria-labelledby": `${id}-title` });
  const answers = el(
    "div.answers",
    no && button(`no.${id === "confirm" ? "primary" : ""}`, no, () => dialog.close()),
    el(`button.yes.${id === "confirm" ? "" : "primary"}`, { value: "yes" }, yes),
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

export function confirmForget() {
  const consequence = "You will lose your seat in the game, and its replay. This cannot be undone.";
  return ask("confirm", "Forget this game?", el("p", consequence), { yes: "Forget it", no: "Keep it" });
}

export function confirmOtherSeat(own) {
  const text = `You have seat ${own.seat + 1} in this game. The link is for another seat, and shows that player's secrets.`;
  const answers = { yes: "Take the other seat", no: "Go to my seat" };
  return ask("confirm", "This link is for another player", el("p", text), answers);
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
  const body = el("div.rules", { tabindex: 0 }, rules, el("div.end"));
  return ask("rules", `How to play ${title}`, body, { yes: "Got it" });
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
  const notes = [
    "Send each person their own link. Whoever has a link plays that seat and sees its secrets.",
    hasKey() && "They will also need this server's API key. The link does not hold it, so send it too.",
    ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname) &&
      "These links work only on this computer. For others, open this page at an address that they can reach.",
  ];
  const body = [notes.map((note) => note && el("p", note)), rows];
  return ask("invitations", "Invite the other players", body, { yes: "Done" });
}
