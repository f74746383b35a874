// Draws a header or a module between what uses it and what it uses.

import { ask, element, input, make, on, showView } from "./api.js";

/** @typedef {{label: string, query?: string}} Item */

const [WIDTH, BOX, STEP, TOP] = [1100, 320, 30, 40];
const MOST_ITEMS = 150;
const LONGEST_LABEL = 41;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(string | Node)[]} content
 */
function shape(tag, attributes, ...content) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...content);
  return made;
}

/**
 * @param {Item} item
 * @param {number} x
 * @param {number} y
 * @param {string} className
 */
function box({ label, query }, x, y, className) {
  const text = label.length > LONGEST_LABEL ? `…${label.slice(1 - LONGEST_LABEL)}` : label;
  const frame = shape("rect", { x, y: y - 12, width: BOX, height: 24, rx: 6 });
  const group = shape(
    "g",
    { class: className },
    shape("title", {}, label),
    frame,
    shape("text", { x: x + BOX / 2, y: y + 4 }, text),
  );
  if (query) {
    group.setAttribute("tabindex", "0");
    on(group, "click", () => draw(query));
    group.addEventListener(
      "keydown",
      (event) => event.key === "Enter" && group.dispatchEvent(new Event("click")),
    );
  }
  return group;
}

/** @param {import("./api.js").Row} row */
function itemOf(row) {
  const path = row.places?.[0].path;
  return { label: path ?? row.name ?? row.text, query: path ? `./${path}` : row.name };
}

/** @param {string} query */
export async function draw(query) {
  const sheet = await ask("deps", query);
  const name = query.replace(/^\.\//, "");
  showView("graph");
  input("graph-query").value = name;
  /** @type {Record<string, Item[]>} */
  const sides = { "Used by:": [], "Uses:": [] };
  const choices = [];
  let heading = "";
  for (const row of sheet.rows) {
    if (row.role === "heading") heading = row.depth ? heading : row.text;
    else if (heading in sides) sides[heading].push(itemOf(row));
    else choices.push(itemOf(row));
  }
  const head = [sheet.title, ...sheet.notes].map((text) => make("div", "row quiet", text));
  const longest = Math.max(
    ...Object.values(sides).map((items) => Math.min(items.length, MOST_ITEMS + 1)),
  );
  if (longest === 0) {
    const buttons = choices.map(({ label, query }) => {
      const button = make("button", "row", label);
      on(button, "click", () => draw(query ?? label));
      return button;
    });
    return element("drawing").replaceChildren(...head, ...buttons);
  }
  const middle = TOP + (Math.min(longest - 1, 16) * STEP) / 2;
  const centre = (WIDTH - BOX) / 2;
  const picture = shape("svg", {
    viewBox: `0 0 ${WIDTH} ${TOP + longest * STEP}`,
    role: "img",
    "aria-label": sheet.title,
  });
  Object.entries(sides).forEach(([caption, all], side) => {
    const items =
      all.length > MOST_ITEMS
        ? [...all.slice(0, MOST_ITEMS), { label: `${all.length - MOST_ITEMS} more` }]
        : all;
    const x = side ? WIDTH - BOX - 1 : 1;
    const [from, to] = side ? [centre + BOX, x] : [centre, x + BOX];
    const start = Math.max(TOP, middle - ((items.length - 1) * STEP) / 2);
    picture.append(
      shape("text", { class: "caption", x: x + BOX / 2, y: 14 }, `${caption} ${all.length}`),
    );
    items.forEach((item, index) => {
      const [y, bend] = [start + index * STEP, (from + to) / 2];
      picture.append(
        shape("path", { d: `M${from} ${middle}C${bend} ${middle} ${bend} ${y} ${to} ${y}` }),
        box(item, x, y, item.query ? "" : "outside"),
      );
    });
  });
  picture.append(box({ label: name }, centre, middle, "centre"));
  element("drawing").replaceChildren(...head, picture);
}

on(element("graph-form"), "submit", () => draw(input("graph-query").value.trim()));
