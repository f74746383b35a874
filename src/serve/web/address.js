// The part of the URL after `#`. It says all that the page shows, so links, reload and Back work.

/**
 * @typedef {object} Address
 * @property {string} [view] code, dependencies, diagnostics or server
 * @property {string} [q] the search
 * @property {string} [kind] its filter by kind, or `text`
 * @property {string} [in] its filter by path
 * @property {string} [list] what is listed in place of the search's results
 * @property {string} [of] the subject of that list, or of the drawing
 * @property {string} [pages] how many pages of the list or the drawing are open
 * @property {string} [file]
 * @property {string} [line]
 * @property {string} [end] the last marked line
 * @property {string} [symbol] an id, which says where to look once edits have moved the line
 * @property {string} [around] the line to read around, in a long file
 */

/** @returns {Address} */
export function current() {
  const [, view, query] = /^#\/(\w*)\??(.*)/.exec(location.hash) ?? [];
  return { ...Object.fromEntries(new URLSearchParams(query)), view: view || "code" };
}

/** @param {Address} address */
export function link({ view = "code", ...rest }) {
  const given = Object.entries(rest).filter(([, value]) => value);
  const query = String(new URLSearchParams(given)).replace(/%2F|%3A/g, decodeURIComponent);
  return `#/${view}${query && "?"}${query}`;
}

/**
 * @param {Address} address
 * @param {boolean} [replaces] Back is to skip the present address
 */
export function go(address, replaces = false) {
  if (replaces) location.replace(link(address));
  else location.assign(link(address));
}

/**
 * Changes where Back will lead, and leaves the page as it is.
 * @param {Address} address
 */
export function remember(address) {
  history.replaceState(null, "", link(address));
}

/**
 * @param {Address} address
 * @returns {Address}
 */
export function searchPart({ q, kind, in: path }) {
  return { q, kind, in: path };
}

/**
 * @param {Address} address
 * @returns {Address}
 */
export function listPart(address) {
  return { ...searchPart(address), list: address.list, of: address.of, pages: address.pages };
}

/**
 * @param {Address} address
 * @returns {Address}
 */
export function sourcePart({ file, line, end, symbol, around }) {
  return { file, line, end, symbol, around };
}

/** Takes a token out of the address, so that it reaches no bookmark. */
export function takeToken() {
  const [whole, token] = /[#?&]token=([^&]*)/.exec(location.hash) ?? [];
  if (whole === undefined) return undefined;
  const rest = location.hash.replace(whole, whole[0] === "?" ? "?" : "");
  history.replaceState(null, "", rest.startsWith("#/") ? rest : "#/code");
  return new URLSearchParams(`token=${token.replaceAll("+", "%2B")}`).get("token") ?? "";
}
