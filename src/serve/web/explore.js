// The search, and the list beside the source.

import { current, go, link, listPart, searchPart, sourcePart } from "./address.js";
import { request } from "./api.js";
import { anchor, element, fill, input, on } from "./dom.js";
import { Panel } from "./panel.js";
import { drawList, sourceOf } from "./rows.js";
import { meaningAt, showSource } from "./source.js";

/**
 * @import {Address} from "./address.js"
 * @import {List} from "./rows.js"
 */

const TYPING_PAUSE_MS = 150;
const PAGE_BYTES = 30_000;
const MOST_BYTES = 200_000;
/** A search such as `pipe.cpp:100`, as a compiler names a place. */
const PLACE = /^\s*(.+\.\w+)[:(](\d+)[\d:,)\s]*$/;
const FIELDS = /** @type {const} */ ([
  ["query", "q"],
  ["kind", "kind"],
  ["path", "in"],
]);
const panel = new Panel("results");
/**
 * What is shown while the address names no source: the list's first match.
 * @type {Address}
 */
let preview = {};
let typing = 0;
/** The address that typing last gave. More typing replaces it, so Back skips half a word. */
let typed = "";
let filledFrom = "";
let drawnFor = "";
/**
 * How far each list was scrolled when it was left, for Back.
 * @type {Map<string, number>}
 */
const tops = new Map();

/**
 * @param {Address} address
 * @returns {[string, object]} a tool and its arguments
 */
function questionOf({ q = "", kind, in: path, list, of: query = "" }) {
  if (list === "callers" || list === "callees")
    return ["callers", { query, path, callees: list === "callees" }];
  if (list === "outline") return [list, { query, maxBytes: MOST_BYTES }];
  if (list) return [list === "hierarchy" ? list : "overview", { query }];
  if (kind === "text") return ["grep", { query: q, path, ignoreCase: true }];
  if (kind === "regex") return ["grep", { query: q, path, regex: true }];
  return ["find", { query: PLACE.exec(q)?.[1] ?? q, kind, path }];
}

/** @param {Address} address */
function isFolder({ list, q }) {
  return list ? list === "folder" : !q?.trim();
}

/**
 * @param {Address} address
 * @param {AbortSignal} signal
 * @returns {Promise<List>}
 */
async function ask(address, signal) {
  if (address.list === "meanings") return (await meaningAt(address.of ?? "", signal)).candidates;
  if (isFolder(address))
    return request("/browse/folder", { path: `./${address.of ?? ""}` }, signal);
  const [tool, given] = questionOf(address);
  /** @type {(offset: number) => Promise<List>} */
  const page = (offset) =>
    request(`/browse/list/${tool}`, { maxBytes: PAGE_BYTES, ...given, offset }, signal);
  const list = await page(0);
  for (let count = 1; count < Number(address.pages) && list.nextOffset; count++) {
    const { rows, nextOffset } = await page(list.nextOffset);
    Object.assign(list, { rows: list.rows.concat(rows), nextOffset });
  }
  return list;
}

/**
 * @param {Address} address
 * @param {List} list
 */
function draw(address, list) {
  const subject = link({ ...address, pages: undefined });
  const top = tops.get(subject) ?? 0;
  const hadFocus = panel.box.contains(document.activeElement);
  const former = subject === drawnFor ? panel.box.childElementCount - 1 : 0;
  const rows = drawList(list, address);
  if (isFolder(address)) {
    const overview = link({ list: "overview", of: `./${address.of ?? ""}` });
    rows.splice(1, 0, anchor(overview, "row more", "Overview: its most used headers and types"));
  }
  if (list.nextOffset) {
    const pages = String(Number(address.pages ?? 1) + 1);
    const more = anchor(link({ ...address, pages }), "row more", "More rows");
    on(more, "click", (event) => {
      event.preventDefault();
      go({ ...current(), pages }, true);
    });
    rows.push(more);
  }
  fill(panel.box, rows).scrollTop = top;
  if (hadFocus)
    rows.find((it, at) => at >= former && it.tagName === "A")?.focus({ preventScroll: true });
  drawnFor = subject;
  const first = list.rows.find((row) => row.places[0]?.startLine) ?? list.rows.find(sourceOf);
  const hasPreview = list.found && !isFolder(address) && address.list !== "overview";
  preview = (hasPreview && first && sourceOf(first)) || {};
  if (preview.file) preview.line ??= PLACE.exec(address.q ?? "")?.[2];
  showChosen();
}

/** Shows the source that the address names, and marks its row. */
function showChosen() {
  const address = current();
  if (element("code").hidden) return;
  const source = address.file || address.symbol ? sourcePart(address) : preview;
  const href = link({ ...listPart(address), ...source });
  for (const row of panel.box.querySelectorAll("a"))
    row.ariaCurrent = row.getAttribute("href") === href ? "true" : null;
  showSource(source);
}

/** @param {Address} address */
export function showCode(address) {
  // A poll must not undo what is being typed.
  if (filledFrom !== location.hash && typed !== link(address))
    for (const [id, key] of FIELDS) input(id).value = address[key] ?? "";
  if (typed !== link(address)) typed = "";
  showChosen();
  filledFrom = location.hash;
  const listed = listPart(address);
  panel.show(
    listed,
    (signal) => ask(listed, signal),
    (list) => draw(listed, list),
  );
}

/** @param {Event} event */
function search({ target }) {
  clearTimeout(typing);
  if (element("code").hidden) return;
  const fields = searchPart(Object.fromEntries(FIELDS.map(([id, key]) => [key, input(id).value])));
  const filtersList =
    target === element("path") && ["callers", "callees"].includes(current().list ?? "");
  const address = filtersList ? { ...current(), in: fields.in, pages: undefined } : fields;
  const replaces = typed === link(current());
  typed = link(address);
  go(address, replaces);
}

on(element("search"), "input", (event) => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_PAUSE_MS, event);
});
element("search").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target instanceof HTMLInputElement) search(event);
});
on(element("again"), "click", () => {
  panel.forget();
  showCode(current());
});
panel.box.addEventListener("scroll", () => tops.set(drawnFor, panel.box.scrollTop));
element("finder").addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  /** @type {HTMLElement[]} */
  const stops = [...element("finder").querySelectorAll("#query, #results :is(a, button)")].filter(
    (it) => it instanceof HTMLElement,
  );
  const at = stops.indexOf(/** @type {HTMLElement} */ (event.target));
  if (!step || at < 0) return;
  event.preventDefault();
  stops[at + step]?.focus();
});
