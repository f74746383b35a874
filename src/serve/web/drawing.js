// Draws a header or a module between what uses it and what it uses.

import { current, go, link } from "./address.js";
import { request } from "./api.js";
import { anchor, element, fill, input, make, on } from "./dom.js";
import { Panel } from "./panel.js";
import { addressOfLinked } from "./source.js";

/**
 * @import {Address} from "./address.js"
 * @import {List} from "./rows.js"
 * @import {Linked} from "./source.js"
 * @typedef {{centre: Linked, users: Linked[], used: Linked[], isComplete: boolean}} Around
 */

const FIRST_BOXES = 150;
/** Each "more" shows this many times the boxes. */
const GROWTH = 5;
/** The height of a box and its gap, as in the style sheet. */
const STEP = 30;
/** The centre stays in sight beside a long column. */
const LOWEST_CENTRE = 8;
const panel = new Panel("drawing");
let filledFrom = "";

/** @param {string} of */
function drawingOf(of) {
  return link({ view: "dependencies", of });
}

/**
 * Its name leads to the source, and its button puts it in the centre.
 * @param {Linked} linked
 * @param {string} className
 */
function box(linked, className) {
  const { sort, name } = linked;
  // The start of a long path is cut, and its own direction must not change with that.
  const label = make("bdi", "", name);
  const isOutside = sort === "outside";
  const main = isOutside
    ? make("span", "label", label)
    : anchor(link(addressOfLinked(linked)), "label", label);
  main.title = isOutside ? `${name} is not in the project` : `Open ${name}`;
  const made = make("div", `box ${sort} ${className}`, main);
  if (!isOutside && className !== "centre") {
    const button = anchor(drawingOf(name), "recentre", "⇄");
    button.title = button.ariaLabel = `Draw ${name}`;
    made.append(button);
  }
  return made;
}

/**
 * @param {number} count of the boxes in a column
 * @param {number} centre the row of the centre
 * @param {string} className
 */
function curves(count, centre, className) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  const from = (centre + 0.5) * STEP;
  const ends = Array.from({ length: Math.min(count, FIRST_BOXES) }, (_, row) => (row + 0.5) * STEP);
  path.setAttribute("d", ends.map((to) => `M0 ${from}C30 ${from} 30 ${to} 60 ${to}`).join(""));
  svg.append(path);
  svg.setAttribute("class", className);
  svg.ariaHidden = "true";
  return svg;
}

/**
 * @param {Around} around
 * @param {number} pages
 */
function drawAround({ centre, users, used, isComplete }, pages) {
  const most = FIRST_BOXES * GROWTH ** (pages - 1);
  /** @type {(all: Linked[], className: string, caption: string) => HTMLElement} */
  const column = (all, className, caption) => {
    const boxes = all.slice(0, most).map((it) => box(it, ""));
    if (all.length > most) {
      const more = make("button", "box more", `${all.length - most} more`);
      on(more, "click", () => go({ ...current(), pages: String(pages + 1) }, true));
      boxes.push(more);
    }
    return fill(make("div", className), [make("h3", "", `${caption} ${all.length}`), ...boxes]);
  };
  const row = Math.min(Math.max(users.length - 1, used.length - 1, 0) / 2, LOWEST_CENTRE);
  const middle = box(centre, "centre");
  middle.style.setProperty("--row", String(row));
  const picture = make(
    "div",
    "picture",
    middle,
    column(users, "users", "Used by"),
    curves(users.length, row, "to-users"),
    curves(used.length, row, "to-used"),
    column(used, "used", "Uses"),
  );
  const warning = make(
    "p",
    "message error",
    "The search stopped at its limit, so some are missing.",
  );
  return isComplete ? [picture] : [warning, picture];
}

/** @param {List} list */
function drawChoices({ title, rows }) {
  const choices = rows.map(({ places, name, parts }) => {
    const [of, text] = [places[0]?.path ?? name, parts.map((it) => it[1]).join("")];
    return of ? anchor(drawingOf(of), "row", text) : make("div", "row quiet", text);
  });
  return [make("div", "row title", title), ...choices];
}

/** @param {Address} address */
export function showDrawing({ of: query = "", pages }) {
  if (filledFrom !== query) input("graph-query").value = filledFrom = query;
  /** @type {(signal: AbortSignal) => Promise<{around?: Around, instead?: List}>} */
  const ask = async (signal) => (query ? request("/browse/neighbours", { query }, signal) : {});
  panel.show({ query, pages }, ask, ({ around, instead }, isNew) => {
    const top = isNew && !pages ? 0 : panel.box.scrollTop;
    const hadFocus = panel.box.contains(document.activeElement);
    const hint = "Name a header, a source or a module to see what uses it and what it uses.";
    const content = around
      ? drawAround(around, Number(pages) || 1)
      : instead && drawChoices(instead);
    fill(panel.box, content ?? [make("p", "message quiet", hint)]).scrollTop = top;
    if (hadFocus) panel.box.querySelector("a")?.focus({ preventScroll: true });
  });
}

on(element("graph-form"), "submit", () =>
  go({ view: "dependencies", of: input("graph-query").value.trim() }),
);
