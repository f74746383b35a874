// The places that could not be parsed.

import { link } from "./address.js";
import { request } from "./api.js";
import { anchor, element, fill, make } from "./dom.js";
import { Panel } from "./panel.js";
import { addressOf } from "./rows.js";

/**
 * @typedef {{relativePath: string, message: string, range: {startLine: number, endLine: number} | null}} Diagnostic
 * @typedef {{total: number, diagnostics: Diagnostic[]}} Diagnostics
 */

const panel = new Panel("diagnostic-list");

/** @param {Diagnostics} all */
function draw({ total, diagnostics }) {
  const cut =
    total > diagnostics.length ? `, of which the first ${diagnostics.length} are shown` : "";
  element("diagnostics-title").textContent = total
    ? `Places that could not be parsed: ${total}${cut}`
    : "All declarations were parsed";
  const rows = diagnostics.map(({ relativePath: path, message, range }) => {
    const name = make("span", "style-path", range ? `${path}:${range.startLine}` : path);
    return anchor(link(addressOf({ path, ...range })), "row", name, ` ${message}`);
  });
  const top = panel.box.scrollTop;
  fill(panel.box, rows).scrollTop = top;
}

export function showDiagnostics() {
  panel.show({}, (signal) => request("/diagnostics", undefined, signal), draw);
}
