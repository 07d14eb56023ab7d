// Building the page. Text only ever becomes text nodes, so a card's name cannot become markup.

/** el("p.note.small", {title: "..."}, "text", otherNode); false and null are left out. */
export function el(spec, ...parts) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  for (const part of parts.flat(Infinity)) {
    if (part === false || part == null) continue;
    if (part.constructor !== Object) node.append(part);
    else for (const [key, value] of Object.entries(part)) node.setAttribute(key, value);
  }
  return node;
}

export const panel = (title, ...parts) => el("section.panel", el("h2", title), ...parts);
export const named = (entries, name) => entries.find((entry) => entry.name === name);
export const plural = (count, noun) => `${count} ${noun}${Math.abs(count) === 1 ? "" : "s"}`;

export function table(headings, rows) {
  const head = el("tr", headings.map((heading) => el("th", { scope: "col" }, heading)));
  const body = rows.map(([label, ...cells]) => el("tr", el("th", { scope: "row" }, label), cells.map((cell) => el("td", cell))));
  return el("div.scroll", el("table", el("thead", head), el("tbody", body)));
}
