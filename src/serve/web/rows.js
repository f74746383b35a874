// Turns the rows of a list into links.

import { link, listPart, searchPart } from "./address.js";
import { anchor, make } from "./dom.js";

/**
 * @import {Address} from "./address.js"
 * @typedef {{path: string, startLine?: number, endLine?: number}} Place
 * @typedef {object} Row
 * @property {string} role
 * @property {number} depth
 * @property {[string, string][]} parts each a style and a text
 * @property {Place[]} places
 * @property {boolean} isInline it goes on the line of the row before it
 * @property {string | null} name
 * @property {string | null} symbol
 * @property {Row[]} folded the rows that it only counts
 * @typedef {{title: string, found: boolean, notes: string[], nextOffset: number | null, rows: Row[]}} List
 */

/**
 * @param {Place} place
 * @returns {Address}
 */
export function addressOf({ path, startLine, endLine }) {
  const end = endLine === startLine ? undefined : endLine;
  return { file: path, line: startLine?.toString(), end: end?.toString() };
}

/**
 * The source that a row stands for. Its last place is the definition.
 * @param {Row} row
 * @returns {Address | undefined}
 */
export function sourceOf({ places, symbol }) {
  const place = places.at(-1);
  if (!place && !symbol) return undefined;
  return { ...(place && addressOf(place)), symbol: symbol ?? undefined };
}

/**
 * @param {Row} row
 * @param {Address} from
 */
function targetOf(row, from) {
  if (row.role === "module" && row.name)
    return { ...searchPart(from), list: "outline", of: `module ${row.name}` };
  const source = sourceOf(row);
  const isFolder = row.parts[0]?.[1] === `${source?.file}/`;
  if (isFolder) return { list: "folder", of: source?.file };
  return source && { ...listPart(from), ...source };
}

/**
 * @param {Row} row
 * @param {Address} from
 * @returns {HTMLElement[]}
 */
function drawRow(row, from) {
  const className = `row ${row.role} depth-${Math.min(row.depth, 8)}${row.isInline ? " inline" : ""}`;
  const parts = row.parts.map(([style, text]) => make("span", `style-${style}`, text));
  if (row.folded.length) {
    const button = make("button", `${className} more`, ...parts);
    button.addEventListener("click", () => {
      const rows = row.folded.flatMap((it) => drawRow(it, from));
      for (const it of rows) button.before(it);
      rows[0].focus();
      button.remove();
    });
    return [button];
  }
  if (row.role === "file" && row.places.length > 1) {
    const links = row.places.map((place) => {
      const text = place.startLine ? `${place.path}:${place.startLine}` : place.path;
      return anchor(
        link({ ...listPart(from), ...addressOf(place) }),
        "row inline style-path",
        text,
      );
    });
    return row.isInline
      ? links
      : [make("div", `${className} several`, ...links, ...parts.slice(1))];
  }
  const target = targetOf(row, from);
  return [target ? anchor(link(target), className, ...parts) : make("div", className, ...parts)];
}

/**
 * @param {List} list
 * @param {Address} from
 */
export function drawList({ title, notes, rows }, from) {
  const head = [
    make("div", "row title", title),
    ...notes.map((it) => make("div", "row quiet", it)),
  ];
  return head.concat(rows.flatMap((row) => drawRow(row, from)));
}
