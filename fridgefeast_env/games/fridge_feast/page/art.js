// The cards' drawings: for each standard ingredient, filled or stroked paths on a 48 by 48 square.
const bottle = (body, cap) => [
  ["M20 9h8v7l5 7v18q0 3-3 3H18q-3 0-3-3V23l5-7z", body], ["M19 4h10v6H19z", cap], ["M18 27h12v11H18z", "#fff8e6"],
];
const DRAWINGS = {
  tomato: [["M24 13c11-4 19 4 19 14s-9 16-19 16S5 37 5 27s8-18 19-14z", "#e2452f"], ["M24 6l2 7 8-1-5 5 2 6-7-4-7 4 2-6-5-5 8 1z", "#3f8f3a"]],
  lettuce: [["M24 6q8-3 11 4 9 1 7 11 5 8-3 14-3 9-15 8-12 1-15-8-8-6-3-14-2-10 7-11 3-7 11-4z", "#7cc04b"], ["M24 41V14M24 32l-10-9M24 32l10-9M24 23l-6-7M24 23l6-7"]],
  onion: [["M24 4c1 10 17 12 17 25 0 9-8 14-17 14S7 38 7 29C7 16 23 14 24 4z", "#c98bbd"], ["M22 13q-12 16-2 29M26 13q12 16 2 29"]],
  mushroom: [["M19 25h10l2 15q-7 5-14 0z", "#f3e6cf"], ["M4 26C4 12 14 6 24 6s20 6 20 20q-20 5-40 0z", "#a9744f"], ["M13 18h2M23 12h2M32 19h2"]],
  pepper: [["M24 14c8-6 17-2 16 9s-2 20-9 20q-4 0-7-2-3 2-7 2c-7 0-8-9-9-20s8-15 16-9z", "#f4b72a"], ["M22 15q-1-8 6-11l2 3q-5 2-4 8z", "#3f8f3a"], ["M18 20q-2 10 1 19M30 20q2 10-1 19"]],
  chicken: [["M20 25l4 4-9 8q2 7-4 7-3 0-3-4-4 0-4-3 0-6 7-4z", "#f7efe0"], ["M17 24C17 12 26 3 36 6s10 17 1 22q-6 4-13 3z", "#cf8440"]],
  bacon: [["M4 33q6-1 9-8t10-8 12-12l9 10q-7 2-9 8t-10 8-12 12z", "#c9533f"], ["M7 36q7-2 9-8t10-8 12-12l3 3q-8 3-10 9t-10 8-11 11z", "#f8d9c4"]],
  egg: [["M24 4c9 0 15 15 15 25S32 44 24 44 9 39 9 29 15 4 24 4z", "#fbf3e2"], ["M24 22a8 8 0 100 16 8 8 0 000-16z", "#f7b824"]],
  cheese: [["M4 23L32 8q10 4 12 15z", "#fbe07a"], ["M4 23h40v17H4z", "#f6c83c"], ["M14 28a3 3 0 100 6 3 3 0 000-6zM32 27a4 4 0 100 8 4 4 0 000-8z", "#dfa41c"]],
  milk: [["M16 4h16v6l4 8v26H12V18l4-8z", "#fff"], ["M12 25h24v12H12z", "#5aa2dd"], ["M16 10h16M12 18h24"]],
  bread: [["M10 22C0 16 8 6 24 6s24 10 14 16v20H10z", "#c98a45"], ["M14 20C7 15 13 10 24 10s17 5 10 10v18H14z", "#f7e2b5"]],
  rice: [["M8 25q0-9 8-11 8-9 16 0 8 2 8 11z", "#fff"], ["M4 25h40q-1 12-12 15v3H16v-3Q5 37 4 25z", "#4d7fb5"], ["M17 20l2-1M24 15l2 1M29 21l2-1"]],
  mayo: [["M13 13h22l3 5v22q0 4-4 4H14q-4 0-4-4V18z", "#fdf6d8"], ["M12 5h24v8H12z", "#3d6fb6"], ["M15 24h18v12H15z", "#f6c83c"]],
  "hot sauce": bottle("#dc3b21", "#3f8f3a"),
  "soy sauce": bottle("#43291b", "#c9302a"),
};
const PARCEL = [["M10 14l4-8h20l4 8v29H10z", "#d9b783"], ["M10 14h28M19 22q5 7 10 0"]];

export function drawing(name) {
  const make = (tag, attributes) => {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
    return node;
  };
  const svg = make("svg", { viewBox: "0 0 48 48", "aria-hidden": "true" });
  const paths = Object.hasOwn(DRAWINGS, name.toLowerCase()) ? DRAWINGS[name.toLowerCase()] : PARCEL;
  svg.append(...paths.map(([d, fill = "none"]) => make("path", { d, fill })));
  return svg;
}
