// Logging in, the header, and the poll that keeps the page current.

import {
  complain,
  element,
  input,
  make,
  on,
  request,
  setToken,
  showView,
  Unauthorised,
} from "./api.js";
import { search, showDiagnostics } from "./explore.js";
import { follow, showCache } from "./manage.js";

/**
 * @typedef {object} Status
 * @property {Record<string, Record<string, string>>} dashboard
 * @property {{building: [number, number] | null}} index
 * @property {{running: boolean}} watcher
 * @property {{runner: import("./manage.js").Runner}} [management]
 */

const TOKEN_MESSAGES = ["managed-mcp-management-token", "cpp-indexer-management-token"];
let timer = 0;
let isPolling = false;
let isWanted = false;
let isManaged = false;
let wasBuilding = false;

/** @param {Status} status */
function activity({ index, management }) {
  if (index.building) return `building ${index.building.join("/")}`;
  const { running, lastExitCode: code } = management?.runner ?? {};
  if (running) return "running";
  return code ? (code < 0 ? "stopped" : `failed (${code})`) : "idle";
}

/** @param {Status} status */
function showStatus(status) {
  const { counts, stats, watcher, server, project } = status.dashboard;
  const runner = status.management?.runner;
  const figures = {
    Files: counts.filesText,
    Symbols: counts.symbolsText,
    Data: counts.dataText,
    Modules: counts.modulesText,
    Lines: stats.codeLinesText,
    Diagnostics: counts.diagnosticsText,
    Watcher: watcher.runningText,
    Updates: watcher.updateCountText,
    Command: activity(status),
    RAM: server.ramText,
    Heap: server.heapText,
    CPU: server.cpuText,
    "CPU time": server.cpuTimeText,
    Uptime: server.uptimeText,
    Threads: server.threadsText,
  };
  element("figures").replaceChildren(
    ...Object.entries(figures).map(([name, text]) =>
      make("div", "", make("dt", "", name), make("dd", "", text)),
    ),
  );
  element("root").textContent = project.text;
  // Replacing the text would drop a selection in it.
  if (!getSelection()?.containsNode(element("details"), true))
    element("details").textContent = JSON.stringify(
      { ...status, dashboard: undefined, management: undefined },
      null,
      2,
    );
  isManaged = Boolean(runner);
  element("managed").hidden = !isManaged;
  element("unmanaged").hidden = isManaged;
}

/** @param {string} state */
function showConnection(state) {
  element("connection").textContent = state;
  element("connection").classList.toggle("good", state === "connected");
}

async function pollOnce() {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  try {
    /** @type {Status} */
    const status = await request("/status");
    showStatus(status);
    if (element("connection").textContent !== "connected") complain("");
    showConnection("connected");
    element("login").hidden = true;
    if (main.hidden || (wasBuilding && !status.index.building)) {
      main.hidden = false;
      complain("");
      search().catch((error) => complain(error.message));
    }
    wasBuilding = Boolean(status.index.building);
    if (status.management) await follow(status.management.runner, status.watcher.running);
    return true;
  } catch (error) {
    const needsToken = error instanceof Unauthorised;
    showConnection(needsToken ? "logged out" : "offline");
    if (needsToken) [main.hidden, element("login").hidden] = [true, false];
    complain(error instanceof Error ? error.message : String(error));
    return !needsToken;
  }
}

async function poll() {
  clearTimeout(timer);
  isWanted = isPolling;
  if (isPolling) return;
  isPolling = true;
  const goesOn = await pollOnce();
  isPolling = false;
  if (goesOn || isWanted) timer = setTimeout(poll, isWanted ? 0 : document.hidden ? 5000 : 1500);
}

/** @param {string} token */
function logIn(token) {
  setToken(token);
  return poll();
}

function takeTokenFromAddress() {
  const token = /[#&]token=([^&]*)/.exec(location.hash)?.[1];
  if (token === undefined) return poll();
  history.replaceState(null, "", location.pathname + location.search);
  return logIn(new URLSearchParams(`token=${token.replaceAll("+", "%2B")}`).get("token") ?? "");
}

for (const tab of document.querySelectorAll("nav button")) {
  const name = tab.getAttribute("data-view") ?? "";
  on(tab, "click", async () => {
    showView(name);
    if (name === "diagnostics") await showDiagnostics();
    if (name === "manage" && isManaged) await showCache();
  });
}
on(element("login"), "submit", () => logIn(input("token").value.trim()));
on(element("refresh"), "click", poll);
on(window, "hashchange", takeTokenFromAddress);
on(element("theme"), "click", () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
});
if (window.parent !== window) {
  window.addEventListener("message", ({ source, data }) => {
    if (
      source === window.parent &&
      TOKEN_MESSAGES.includes(data?.type) &&
      typeof data.token === "string"
    )
      logIn(data.token);
  });
  new ResizeObserver(() => {
    const height = document.body.scrollHeight;
    window.parent.postMessage(
      {
        type: "managed-mcp-ui-height",
        height,
        contentHeight: height,
        scrollHeight: document.documentElement.scrollHeight,
      },
      "*",
    );
  }).observe(document.body);
}
showView("explore");
takeTokenFromAddress();
