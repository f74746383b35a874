// Search with the source beside it, and the diagnostics.

import { ask, element, input, make, on, request, showView } from "./api.js";
import { draw } from "./graph.js";

/** @import {Place, Row, Sheet} from "./api.js" */

const LINES_AROUND = 30;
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

/** @param {Place} place */
async function showSource(place) {
  const { path, startLine = 1, endLine = startLine } = place;
  const turn = ++latestSource;
  const sheet = await ask(
    "show",
    `./${path}:${Math.max(1, startLine - LINES_AROUND)}-${endLine + LINES_AROUND}`,
  );
  if (turn !== latestSource) return;
  shown = place;
  showView("explore");
  const lines = sheet.rows
    .filter((row) => row.role === "source")
    .map((row) => {
      const number = row.places?.[0].startLine ?? 0;
      const isMarked = number >= startLine && number <= endLine;
      return make(
        "div",
        isMarked ? "line marked" : "line",
        make("span", "", String(number)),
        ...coloured(row.text),
      );
    });
  const source = element("source");
  element("source-title").textContent = `${path}:${startLine}`;
  source.replaceChildren(...lines);
  const first = lines.find((line) => line.classList.contains("marked"));
  source.scrollTop = (first?.offsetTop ?? 0) - source.offsetTop - 80;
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
 */
async function list(tool, query) {
  const turn = ++latestList;
  const sheet = await ask(tool, query);
  if (turn !== latestList) return;
  const head = [sheet.title, ...sheet.notes].map((text) => make("div", "row quiet", text));
  element("results").replaceChildren(...head, ...sheet.rows.map(listed));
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
    on(button, "click", () => showSource(place));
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
