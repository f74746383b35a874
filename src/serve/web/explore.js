// Search with the source beside it, and the diagnostics.

import { ask, element, input, make, on, request, showView } from "./api.js";
import { draw } from "./graph.js";

/** @import {Place, Row, Sheet} from "./api.js" */

const LINES_AROUND = 400;
const KEYWORDS =
  "auto bool break case char class const constexpr continue default delete do double else enum explicit export false float for if import inline int long module namespace new nullptr override private protected public return static struct switch template this true typedef typename unsigned using virtual void while";
const COLOURED = new RegExp(
  String.raw`(//.*|/\*.*?(?:\*/|$)|"(?:\\.|[^"\\])*"|'\\?.'|^\s*#\s*\w+|\b(?:${KEYWORDS.replaceAll(" ", "|")})\b)`,
);
const TYPING_PAUSE_MS = 150;
/** @type {Place | undefined} */
let shown;
// Replies may come out of order; only the latest counts.
let latestList = 0;
let latestSource = 0;

/**
 * Only a help to the eye: each line is read alone.
 * @param {string} line
 */
function coloured(line) {
  return line.split(COLOURED).map((part, index) => {
    if (index % 2 === 0) return part;
    return make(
      "span",
      part[0] === "/" ? "quiet" : /^["']/.test(part) ? "literal" : "system",
      part,
    );
  });
}

/**
 * @param {string} label
 * @param {() => unknown} action
 */
function more(label, action) {
  const button = make("button", "row system", label);
  on(button, "click", action);
  return button;
}

/**
 * @param {Place} place the lines to mark
 * @param {number} [top] the line to scroll to
 */
async function showSource(place, top = place.startLine ?? 1) {
  const { path, startLine = 1, endLine = startLine } = place;
  const [turn, from] = [++latestSource, Math.max(1, top - LINES_AROUND)];
  const sheet = await ask("show", `./${path}:${from}-${top + LINES_AROUND}`);
  if (turn !== latestSource) return;
  shown = place;
  const rows = sheet.rows.filter((row) => row.role === "source");
  const lines = rows.map((row, index) => {
    const isMarked = from + index >= startLine && from + index <= endLine;
    const parts = [make("span", "", String(from + index)), make("span", "", ...coloured(row.text))];
    return make("div", isMarked ? "line marked" : "line", ...parts);
  });
  const [source, last] = [element("source"), from + lines.length - 1];
  element("source-title").textContent = `${path}:${startLine}`;
  source.replaceChildren(...lines);
  if (from > 1) source.prepend(more("Earlier lines", () => showSource(place, from)));
  if (sheet.nextOffset || last === top + LINES_AROUND)
    source.append(more("Later lines", () => showSource(place, last)));
  source.scrollTop = (lines[top - from]?.offsetTop ?? 0) - source.offsetTop - 80;
  input("show-callers").disabled = input("show-graph").disabled = false;
}

/** @param {Row} row */
function listed(row) {
  // The last place is the definition.
  const place = row.places?.at(-1);
  const className = `row ${row.role}${row.depth ? " nested" : ""}`;
  if (!place) return make("div", className, row.text);
  const button = make("button", className, row.text);
  on(button, "click", () => {
    element("results").querySelector("[aria-current]")?.removeAttribute("aria-current");
    button.setAttribute("aria-current", "true");
    if (place.startLine) return showSource(place);
    return list(row.text.startsWith(`${place.path}/`) ? "overview" : "outline", `./${place.path}`);
  });
  return button;
}

/**
 * @param {string} tool
 * @param {string} query
 * @param {number} [offset]
 */
async function list(tool, query, offset = 0) {
  const turn = ++latestList;
  const sheet = await ask(tool, query, offset);
  if (turn !== latestList) return;
  const head = [sheet.title, ...sheet.notes].map((text) => make("div", "row quiet", text));
  element("results").replaceChildren(...head, ...sheet.rows.map(listed));
  const { nextOffset } = sheet;
  if (nextOffset) element("results").append(more("Next page", () => list(tool, query, nextOffset)));
  element("results").scrollTop = 0;
  const first = element("results").querySelector("button:not(.file)");
  if (["find", "outline"].includes(tool) && sheet.found) first?.dispatchEvent(new Event("click"));
}

export function search() {
  const query = input("query").value.trim();
  return list(query ? "find" : "overview", query);
}

export async function showDiagnostics() {
  /** @type {{total: number, diagnostics: {relativePath: string, message: string, range: object | null}[]}} */
  const { total, diagnostics } = await request("/diagnostics");
  const cut =
    total > diagnostics.length ? `, of which the first ${diagnostics.length} are shown` : "";
  element("diagnostics-title").textContent = total
    ? `Places that could not be parsed: ${total}${cut}`
    : "Everything was parsed";
  const rows = diagnostics.map(({ relativePath, message, range }) => {
    /** @type {Place} */
    const place = { path: relativePath, ...range };
    const name = range ? `${relativePath}:${place.startLine}` : relativePath;
    const button = make("button", "row", make("span", "system", name), ` ${message}`);
    on(button, "click", () => {
      showView("explore");
      return showSource(place);
    });
    return button;
  });
  element("diagnostic-list").replaceChildren(...rows);
}

on(element("query"), "input", async () => {
  const turn = ++latestList;
  await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
  if (turn === latestList) await search();
});
on(
  element("show-callers"),
  "click",
  () => shown && list("callers", `./${shown.path}:${shown.startLine}`),
);
on(element("show-graph"), "click", () => shown && draw(`./${shown.path}`));
