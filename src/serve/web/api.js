// Talking to the server, and making elements. Text only ever enters the page as text.

/**
 * @typedef {{path: string, startLine?: number, endLine?: number}} Place
 * @typedef {{role: string, depth: number, text: string, name?: string, places?: Place[]}} Row
 * @typedef {{title: string, found: boolean, notes: string[], nextOffset: number | null, rows: Row[]}} Sheet
 */

const TOKEN_KEYS = ["managedMcp.managementToken", "cppIndexer.managementToken"];
let token = "";
try {
  token = TOKEN_KEYS.map((key) => sessionStorage.getItem(key)).find(Boolean) ?? "";
} catch {
  // A sandboxed frame has no storage, and is given the token anew.
}

export class Unauthorised extends Error {}

/** @param {string} value */
export function setToken(value) {
  token = value;
  try {
    sessionStorage.setItem(TOKEN_KEYS[0], value);
  } catch {
    // It then lasts as long as the page.
  }
}

/**
 * A GET, or with a body a POST.
 * @template T
 * @param {string} path from the server's root
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function request(path, body) {
  if (/[^ -~]/.test(token)) throw new Unauthorised("That token is not right.");
  const response = await fetch(`../..${path}`, {
    method: body ? "POST" : "GET",
    headers: token ? { "x-api-key": token } : {},
    body: body && JSON.stringify(body),
  });
  const reply = await response.json();
  if (response.status === 401) throw new Unauthorised(token ? "That token is not right." : "");
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

/**
 * @param {string} tool
 * @param {string} query
 * @param {number} [offset]
 * @returns {Promise<Sheet>}
 */
export function ask(tool, query, offset = 0) {
  return request(`/lean/${tool}`, { query, offset, maxBytes: 200000 });
}

/** @param {string} id */
export function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function input(id) {
  return /** @type {HTMLInputElement} */ (element(id));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(string | Node)[]} content
 */
export function make(tag, className, ...content) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...content);
  return made;
}

/** @param {string} message empty for none */
export function complain(message) {
  element("problem").textContent = message;
  element("problem").hidden = !message;
}

/**
 * Runs `action` on an event, and shows its failure.
 * @param {EventTarget} target
 * @param {string} type
 * @param {() => unknown} action
 */
export function on(target, type, action) {
  target.addEventListener(type, async (event) => {
    if (type === "submit") event.preventDefault();
    try {
      complain("");
      await action();
    } catch (error) {
      complain(error instanceof Error ? error.message : String(error));
    }
  });
}

/** @param {string} name */
export function showView(name) {
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== name;
  for (const tab of document.querySelectorAll("nav button")) {
    tab.setAttribute("aria-current", String(tab.getAttribute("data-view") === name));
  }
}
