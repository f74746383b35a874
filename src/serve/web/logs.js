// The two logs of the server.

import { request } from "./api.js";
import { element, fill, input, make, on } from "./dom.js";

/** @typedef {{id: number, time: string, stream: string, message: string, status?: number, mcp?: {outcome: string}}} LogEvent */

/** As many as the server keeps. */
const MOST_EVENTS = 5000;
/** The stream of the page's own remarks, which no filter hides. */
const REMARK = "quiet";

/** @param {LogEvent} event */
function isError(event) {
  return (event.status ?? 0) >= 400 || event.mcp?.outcome === "error";
}

/** @param {LogEvent} event */
function drawEvent(event) {
  const time = make("span", "quiet", `${new Date(event.time).toLocaleTimeString()} `);
  return make(
    "div",
    isError(event) ? "error" : event.stream,
    time,
    event.message.replace(/^\[\S+\] /, ""),
  );
}

class LogView {
  /** @type {LogEvent[]} */
  events = [];
  since = 0;

  /**
   * @param {string} name of its route and its element
   * @param {(event: LogEvent) => boolean} admits
   */
  constructor(name, admits) {
    this.name = name;
    this.box = element(name);
    /** @param {LogEvent} event */
    this.admits = (event) => event.stream === REMARK || admits(event);
    on(element(`clear-${name}`), "click", () => {
      this.events = [];
      this.redraw();
    });
    // A hidden box cannot be scrolled, so this is made up for when it is shown.
    new ResizeObserver(() => this.box.scrollTo(0, this.box.scrollHeight)).observe(this.box);
  }

  /** @param {AbortSignal} signal */
  async poll(signal) {
    const route = `/server/management/${this.name}?all=true&since=${this.since}`;
    /** @type {{events: LogEvent[]}} */
    const { events } = await request(route, undefined, signal);
    const lost = (events[0]?.id ?? 0) - this.since - 1;
    if (lost > 0) this.remark(`The server no longer has ${lost} earlier lines.`);
    this.since = events.at(-1)?.id ?? this.since;
    this.add(events);
  }

  /** @param {string} message */
  remark(message) {
    this.add([{ id: 0, time: new Date().toISOString(), stream: REMARK, message }]);
  }

  /** @param {LogEvent[]} events */
  add(events) {
    if (events.length === 0) return;
    const { box } = this;
    const isAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 30;
    this.events = [...this.events, ...events].slice(-MOST_EVENTS);
    box.append(...events.filter(this.admits).map(drawEvent));
    for (let extra = box.childElementCount - MOST_EVENTS; extra > 0; extra--)
      box.firstElementChild?.remove();
    if (isAtEnd) box.scrollTop = box.scrollHeight;
  }

  redraw() {
    fill(this.box, this.events.filter(this.admits).map(drawEvent)).scrollTop =
      this.box.scrollHeight;
  }
}

const serverLog = new LogView("server-log", (event) => {
  const level = input("level").value;
  const isOfLevel =
    level === "all" || (level === "error" ? isError(event) : event.stream === level);
  return isOfLevel && event.message.toLowerCase().includes(input("filter").value.toLowerCase());
});
const LOGS = [new LogView("log", () => true), serverLog];

/** @param {AbortSignal} signal */
export function followLogs(signal) {
  return Promise.all(LOGS.map((log) => log.poll(signal)));
}

/** The numbers of the events start again with a new server. */
export function restartLogs() {
  for (const log of LOGS) {
    log.since = 0;
    log.remark("The server was restarted.");
  }
}

for (const id of ["level", "filter"]) on(element(id), "input", () => serverLog.redraw());
