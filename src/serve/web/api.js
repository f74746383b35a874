// Talking to the server.

const TOKEN_KEYS = ["managedMcp.managementToken", "cppIndexer.managementToken"];
/** A question ends within seconds, but may wait for others, or for an update. */
const PATIENCE_MS = 120_000;
let token = "";
try {
  token = TOKEN_KEYS.map((key) => sessionStorage.getItem(key)).find(Boolean) ?? "";
} catch {
  // A sandboxed frame has no storage, and is given the token anew.
}

export class Unauthorised extends Error {}
export class Unreachable extends Error {}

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
 * A GET, or with a body a POST. Once `signal` is aborted it throws, so a late reply is never used.
 * @template T
 * @param {string} path from the server's root
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function request(path, body, signal) {
  if (/[^ -~]/.test(token)) throw new Unauthorised("That token is not right.");
  let response;
  let reply;
  try {
    response = await fetch(`../..${path}`, {
      method: body ? "POST" : "GET",
      headers: token ? { "x-api-key": token } : {},
      body: body && JSON.stringify(body),
      signal: AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), ...(signal ? [signal] : [])]),
    });
    reply = await response.json();
    signal?.throwIfAborted();
  } catch {
    throw new Unreachable("The server does not answer. The page will go on once it does.");
  }
  if (response.status === 401) throw new Unauthorised(token ? "That token is not right." : "");
  if (!response.ok) throw new Error(reply.error);
  return reply;
}
