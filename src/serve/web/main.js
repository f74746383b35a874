// Logging in, choosing the view, and the poll that keeps the page current.

import { current, link, takeToken } from "./address.js";
import { request, setToken, Unauthorised, Unreachable } from "./api.js";
import { showDiagnostics } from "./diagnostics.js";
import { complain, element, input, messageOf, on } from "./dom.js";
import { showDrawing } from "./drawing.js";
import { showCode } from "./explore.js";
import { talkToParent } from "./frame.js";
import { followLogs, restartLogs } from "./logs.js";
import { showCache, showCommands } from "./manage.js";
import { basis, followEdits } from "./panel.js";
import { shownPath } from "./source.js";
import { showStatus } from "./status.js";

/** @import {Status} from "./status.js" */

const POLL_MS = 1500;
const HIDDEN_POLL_MS = 5000;
/** The server gives its status even while it is busy, so one that takes longer hangs. */
const STATUS_PATIENCE_MS = 5000;
const THEME_KEY = "cppidx.theme";
/** @type {Record<string, (address: import("./address.js").Address) => unknown>} */
const VIEWS = {
  code: showCode,
  dependencies: showDrawing,
  diagnostics: showDiagnostics,
  server: showServer,
};
/**
 * Absent while the server is not reached.
 * @type {Status | undefined}
 */
let status;
let serverProcess = "";
let viewShown = "";
let lastAddress = "";
let timer = 0;
let isPolling = false;
let isWanted = false;
let isFollowingEdits = false;

function showServer() {
  if (viewShown !== "server" && status?.management)
    showCache().catch((error) => complain(messageOf(error)));
}

function showView() {
  const address = current();
  const view = Object.hasOwn(VIEWS, address.view ?? "") ? (address.view ?? "") : "code";
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== view;
  for (const tab of document.querySelectorAll("nav a")) {
    const isCurrent = tab.getAttribute("data-view") === view;
    tab.ariaCurrent = isCurrent ? "page" : null;
    // A tab leads back to where it was left, and a second click to its start.
    if (isCurrent) tab.setAttribute("href", link({ view }));
    else if (tab.getAttribute("data-view") === viewShown) tab.setAttribute("href", lastAddress);
  }
  const subject = address.file ?? address.q ?? (view === "dependencies" ? address.of : undefined);
  document.title = [subject, "cppidx"].filter(Boolean).join(" – ");
  if (!status || status.index.building) return;
  VIEWS[view](address);
  [viewShown, lastAddress] = [view, link(address)];
}

/** It may wait behind long questions, so the poll does not wait for it. */
async function lookForEdits() {
  if (isFollowingEdits || document.hidden || viewShown === "server" || status?.index.building)
    return;
  isFollowingEdits = true;
  // The poll reports a server that does not answer.
  await followEdits(shownPath()).catch(() => {});
  isFollowingEdits = false;
  showView();
}

/** @param {string} state */
function showConnection(state) {
  if (element("connection").textContent === state) return;
  element("connection").textContent = state;
  element("connection").classList.toggle("good", state === "connected");
  complain("");
}

async function pollOnce() {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  try {
    /** @type {Status} */
    const latest = await request("/status", undefined, AbortSignal.timeout(STATUS_PATIENCE_MS));
    const process = `${latest.server.pid} ${latest.server.startedAt}`;
    if (serverProcess && process !== serverProcess) restartLogs();
    if (!status || process !== serverProcess) {
      basis.connection++;
      basis.index = `${latest.index.stateFingerprint} ${latest.index.sqliteMtime}`;
    }
    [status, serverProcess] = [latest, process];
    showStatus(latest);
    showConnection("connected");
    [main.hidden, element("login").hidden] = [false, true];
    showView();
    lookForEdits();
    if (latest.management) {
      showCommands(latest.management.runner, latest.watcher.running);
      await followLogs(AbortSignal.timeout(STATUS_PATIENCE_MS));
    }
    return true;
  } catch (error) {
    const needsToken = error instanceof Unauthorised;
    status = undefined;
    showConnection(
      needsToken ? "logged out" : error instanceof Unreachable ? "offline" : "refused",
    );
    if (needsToken) [main.hidden, element("login").hidden] = [true, false];
    if (needsToken && window.parent === window) input("token").focus();
    complain(messageOf(error));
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
  if (goesOn || isWanted)
    timer = setTimeout(poll, isWanted ? 0 : document.hidden ? HIDDEN_POLL_MS : POLL_MS);
}

/** @param {string} token */
function logIn(token) {
  setToken(token);
  return poll();
}

function readAddress() {
  const token = takeToken();
  showView();
  if (token !== undefined) return logIn(token);
  if (!status) return poll();
}

/** @param {string} [chosen] if left out, the one that was kept */
function setTheme(chosen) {
  const { dataset } = document.documentElement;
  if (chosen) dataset.theme = chosen;
  try {
    if (chosen) localStorage.setItem(THEME_KEY, chosen);
    else dataset.theme = localStorage.getItem(THEME_KEY) ?? "";
  } catch {
    // A sandboxed frame has no storage.
  }
}

on(element("login"), "submit", () => logIn(input("token").value.trim()));
on(element("refresh"), "click", poll);
on(window, "hashchange", readAddress);
on(element("theme"), "click", () => {
  const { theme } = document.documentElement.dataset;
  const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  setTheme(isDark ? "light" : "dark");
});
document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement;
  const search = document.querySelector("section:not([hidden]) input[type=search]");
  if (event.key !== "/" || isTyping || !(search instanceof HTMLInputElement)) return;
  event.preventDefault();
  search.select();
});
setTheme();
talkToParent(logIn);
readAddress();
