// Building the page. Text only ever becomes text nodes, so a card's name cannot become markup.

export const $ = (id) => document.getElementById(id);

function build(node, classes, parts) {
  node.classList.add(...classes.filter(Boolean));
  for (const part of parts.flat(Infinity)) {
    if (part === false || part == null) continue;
    if (part.constructor === Object) setAttributes(node, part);
    else node.append(part);
  }
  return node;
}

function setAttributes(node, attributes) {
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(key.replace(/^on/, ""), value);
    else if (value !== false && value != null) node.setAttribute(key, value);
  }
}

/** el("p.note.small", {title: "...", onclick() {}}, "text", otherNode); false and null are left out. */
export function el(spec, ...parts) {
  const [tag, ...classes] = spec.split(".");
  return build(document.createElement(tag), classes, parts);
}

/** The same for an SVG element. */
export function svg(spec, ...parts) {
  const [tag, ...classes] = spec.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, parts);
}

/** Replace what a node holds with parts such as `el` takes. */
export function fill(node, ...parts) {
  node.replaceChildren();
  return build(node, [], parts);
}

/** Give a <select> the choices [value, label, group], and select the first wanted value that is among them. */
export function offer(select, choices, ...wanted) {
  fill(select);
  for (const [label, group] of Map.groupBy(choices, (choice) => choice[2])) {
    const options = group.map(([value, text]) => el("option", { value }, text));
    select.append(...(label ? [el("optgroup", { label }, options)] : options));
  }
  const found = wanted.find((one) => choices.some(([value]) => String(value) === String(one)));
  if (found !== undefined) select.value = found;
  return select;
}

export const button = (spec, label, onclick, attributes) =>
  el(`button.${spec}`, { type: "button", onclick }, attributes, label);
