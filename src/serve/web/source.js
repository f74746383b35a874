// The source, and where a click on it leads.

import { current, go, link, listPart, remember, searchPart } from "./address.js";
import { request } from "./api.js";
import { anchor, element, fill, make, on } from "./dom.js";
import { basis, Panel } from "./panel.js";
import { sourceOf } from "./rows.js";

/**
 * @import {Address} from "./address.js"
 * @import {List} from "./rows.js"
 * @typedef {{sort: "file" | "module" | "outside", name: string}} Linked
 * @typedef {{linked: Linked[], symbol: string | null, isDefinition: boolean, candidates: List}} Meaning
 * @typedef {{isIndexed: boolean, lineCount: number, firstLine: number, lines: [string, string][][]}} Stretch
 * @typedef {{id: string, name: string, startLine: number, endLine: number, isCallable: boolean, mayHaveHierarchy: boolean}} Selected
 * @typedef {{path: string, stretch: Stretch | null, selected: Selected | null}} Source
 */

const WORDS = "[data-column]";
const panel = new Panel("source");
/** @type {Source | undefined} */
let shown;
let drawnLines = "";
let following = new AbortController();

export function shownPath() {
  return shown?.path ?? "";
}

/**
 * @param {string} place `path:line:column`
 * @param {AbortSignal} signal
 * @returns {Promise<Meaning>}
 */
export function meaningAt(place, signal) {
  const [, path = place, line = 1, column = 1] = /^(.*):(\d+):(\d+)$/.exec(place) ?? [];
  return request("/browse/meaning", { path, line: Number(line), column: Number(column) }, signal);
}

/**
 * @param {Linked} linked
 * @returns {Address}
 */
export function addressOfLinked({ sort, name }) {
  return sort === "module" ? { list: "outline", of: `module ${name}` } : { file: name };
}

/** @param {string} message empty for none */
function remark(message) {
  element("source-note").textContent = message;
}

/**
 * @param {[string, string][]} pieces
 * @param {number} number
 * @param {boolean} isIndexed
 */
function drawLine(pieces, number, isIndexed) {
  let column = 1;
  const parts = pieces.map(([highlight, text]) => {
    const part = highlight === "plain" ? text : make("span", highlight, text);
    if (isIndexed && typeof part !== "string" && ["name", "header"].includes(highlight))
      part.dataset.column = String(column);
    column += [...text].length;
    return part;
  });
  const line = make("div", "line", make("span", "", String(number)), make("span", "", ...parts));
  line.dataset.line = String(number);
  return line;
}

/** @param {Stretch} stretch */
function drawLines({ lines, firstLine, lineCount, isIndexed }) {
  /** @type {(label: string, around: number) => HTMLElement} */
  const more = (label, around) => {
    const button = make("button", "row more", label);
    on(button, "click", () => go({ ...placeShown(), around: String(around) }, true));
    return button;
  };
  const all = lines.map((pieces, index) => drawLine(pieces, firstLine + index, isIndexed));
  const last = firstLine + lines.length - 1;
  if (firstLine > 1) all.unshift(more("Earlier lines", firstLine));
  if (last < lineCount) all.push(more("Later lines", last));
  fill(panel.box, all.length ? all : [make("p", "message quiet", "This file is empty.")]);
}

/** The present address, with the file even if that is only previewed. */
function placeShown() {
  return { ...current(), file: shownPath() };
}

/** @param {number} number */
function lineAt(number) {
  return /** @type {HTMLElement | null} */ (panel.box.querySelector(`[data-line="${number}"]`));
}

/**
 * The path, with a link for each folder, and the questions that can be asked here.
 * @param {Source} source
 * @param {Address} place
 */
function drawBar({ path, stretch, selected }, place) {
  const folders = path.split("/");
  const name = folders.pop() ?? "";
  const line = place.symbol && selected ? selected.startLine : place.line;
  // A filter that was meant for the search would hide uses.
  const kept = { ...searchPart(current()), in: undefined, ...place, file: path };
  element("source-title").replaceChildren(
    ...folders.flatMap((folder, at) => {
      const of = folders.slice(0, at + 1).join("/");
      return [anchor(link({ ...kept, list: "folder", of }), "", folder), "/"];
    }),
    `${name || "Source"}${line ? `:${line}` : ""}`,
  );
  element("selected").textContent = selected?.name ?? "";
  /** @type {[string, unknown, Address][]} */
  const questions = [
    ["show-callers", selected, { ...kept, list: "callers", of: selected?.id }],
    ["show-callees", selected?.isCallable, { ...kept, list: "callees", of: selected?.id }],
    [
      "show-hierarchy",
      selected?.mayHaveHierarchy,
      { ...kept, list: "hierarchy", of: selected?.id },
    ],
    ["show-outline", stretch?.isIndexed, { ...kept, list: "outline", of: `./${path}` }],
    ["show-graph", stretch?.isIndexed, { view: "dependencies", of: path }],
  ];
  for (const [id, isPossible, address] of questions) {
    element(id).hidden = !isPossible;
    element(id).setAttribute("href", link(address));
  }
}

/**
 * @param {Source} source
 * @param {Address} place
 * @param {boolean} isNew
 */
function draw(source, place, isNew) {
  const { path, stretch, selected } = source;
  const [isSameFile, top] = [path === shown?.path, panel.box.scrollTop];
  const hadFocus = panel.box.contains(document.activeElement);
  shown = source;
  drawBar(source, place);
  const isLost = place.symbol && !selected;
  remark(isLost && stretch ? "The symbol has been renamed or removed. This is where it was." : "");
  if (!stretch) {
    const text = path
      ? `${path} does not exist. It may have been deleted or moved.`
      : isLost
        ? "The symbol has been renamed or removed."
        : "Search for a name, or open a file from the list.";
    return panel.box.replaceChildren(make("p", "message quiet", text));
  }
  const lines = JSON.stringify(stretch);
  if (lines !== drawnLines || !lineAt(stretch.firstLine)) drawLines(stretch);
  drawnLines = lines;
  const [start, end] =
    place.symbol && selected
      ? [selected.startLine, selected.endLine]
      : [Number(place.line), Number(place.end ?? place.line)];
  for (const line of panel.box.children) {
    const number = Number(line.getAttribute("data-line") ?? Number.NaN);
    line.classList.toggle("marked", number >= start && number <= end);
  }
  if (start > stretch.lineCount) remark(`The file has only ${stretch.lineCount} lines.`);
  panel.box.scrollTop = isSameFile ? top : 0;
  if (!isSameFile) panel.box.scrollLeft = 0;
  const wanted = (lineAt(Number(place.around ?? start))?.offsetTop ?? 0) - panel.box.scrollTop;
  if (isNew && (wanted < 0 || wanted > panel.box.clientHeight - 60))
    panel.box.scrollTop += wanted - 100;
  if (hadFocus && (isNew || !panel.box.contains(document.activeElement)))
    panel.box.focus({ preventScroll: true });
}

/** @param {Address} place */
export function showSource(place) {
  const { file: path = "", symbol } = place;
  /** @type {(text?: string) => number | undefined} */
  const number = (text) => (/^\d{1,9}$/.test(text ?? "") ? Number(text) : undefined);
  const wanted = { path, symbol, line: number(place.line), around: number(place.around) };
  /** @type {(signal: AbortSignal) => Promise<Source>} */
  const ask = async (signal) => {
    if (!path && !symbol) return { path, stretch: null, selected: null };
    try {
      return await request("/browse/source", wanted, signal);
    } catch (error) {
      // The bar must not go on naming the last file.
      if (!signal.aborted) drawBar({ path, stretch: null, selected: null }, place);
      throw error;
    }
  };
  // The bar's links hold the search.
  const question = { ...place, ...searchPart(current()) };
  panel.show(question, ask, (source, isNew) => draw(source, place, isNew), basis.file);
}

/**
 * A use leads to the definition, and the definition to its uses.
 * @param {HTMLElement} word
 * @param {string} line
 */
async function follow(word, line) {
  following.abort();
  following = new AbortController();
  const [from, { signal }] = [location.hash, following];
  const place = `${shownPath()}:${line}:${word.dataset.column}`;
  const here = { file: shownPath(), line };
  const meaning = await meaningAt(place, signal).catch((error) => {
    if (!signal.aborted) throw error;
  });
  if (!meaning || from !== location.hash) return;
  const { linked, symbol, isDefinition, candidates } = meaning;
  const list = listPart(current());
  /** @type {Address | undefined} */
  let target;
  if (symbol && isDefinition)
    target = { ...searchPart(list), in: undefined, list: "callers", of: symbol, ...here, symbol };
  else if (symbol) target = { ...list, ...sourceOf(candidates.rows[0]) };
  else if (candidates.found) target = { ...searchPart(list), list: "meanings", of: place, ...here };
  else if (linked.length > 1) target = { ...here, q: word.textContent.replace(/^[<"]|[>"]$/g, "") };
  else if (linked[0] && linked[0].sort !== "outside")
    target = { ...(linked[0].sort === "file" ? list : here), ...addressOfLinked(linked[0]) };
  for (const it of panel.box.querySelectorAll(WORDS))
    it.classList.toggle("same", it.textContent === word.textContent);
  if (!target)
    return remark(linked[0] ? `${linked[0].name} is not in the project.` : `${candidates.title}.`);
  remember({ ...list, ...here });
  go(target);
}

/** @param {Element} target */
function choose(target) {
  const line = target.closest("[data-line]")?.getAttribute("data-line");
  if (!line) return;
  if (target instanceof HTMLElement && target.matches(WORDS)) return follow(target, line);
  if (target.matches(".line > :first-child"))
    go({ ...listPart(current()), file: shownPath(), line });
}

/**
 * The name that an arrow key leads to. From the panel itself, it is the first that is marked or in sight.
 * @param {HTMLElement} from
 * @param {string} key
 */
function neighbour(from, key) {
  const words = /** @type {HTMLElement[]} */ ([...panel.box.querySelectorAll(WORDS)]);
  const at = words.indexOf(from);
  if (at < 0) {
    const inSight = words.filter((it) => it.offsetTop >= panel.box.scrollTop);
    return inSight.find((it) => it.closest(".marked")) ?? inSight[0];
  }
  if (key === "ArrowDown") return words.find((it) => it.offsetTop > from.offsetTop);
  if (key !== "ArrowUp") return words[at + (key === "ArrowLeft" ? -1 : 1)];
  const above = words.findLast((it) => it.offsetTop < from.offsetTop);
  return words.find((it) => it.offsetTop === above?.offsetTop);
}

on(panel.box, "click", ({ target }) => {
  // A drag selects text.
  if (target instanceof Element && getSelection()?.isCollapsed) return choose(target);
});
on(panel.box, "keydown", (event) => {
  if (!(event instanceof KeyboardEvent && event.target instanceof HTMLElement) || event.altKey)
    return;
  if (event.key === "Enter") return choose(event.target);
  const next = event.key.startsWith("Arrow") && neighbour(event.target, event.key);
  if (!next) return;
  event.preventDefault();
  // Tab is to leave the source, and not to visit thousands of names.
  next.tabIndex = -1;
  next.focus();
});
