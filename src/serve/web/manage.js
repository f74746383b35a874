// Commands, the two logs and the graph cache.

import { element, input, make, on, request } from "./api.js";

/**
 * @typedef {{id: number, time: string, stream: string, message: string, status?: number, mcp?: {outcome: string}}} LogEvent
 * @typedef {{running: boolean, lastExitCode: number | null, progress: [number, number] | null}} Runner
 * @typedef {{version: string, astExtracts?: number, graphResults: number, newestUpdatedAt: string | null}} Version
 * @typedef {{astExtracts: number, graphResults: number, graphEdges: number, parserVersions: Version[], resolverVersions: Version[]}} Stats
 */

const MOST_EVENTS = 500;
const JOBS = ["build", "update", "fast_update", "module_map"];

/**
 * @template T
 * @param {string} command
 * @param {object} [fields]
 * @returns {Promise<T>}
 */
function run(command, fields) {
  return request("/server/management/command", { command, ...fields });
}

/** @param {LogEvent} event */
function isError(event) {
  return (event.status ?? 0) >= 400 || event.mcp?.outcome === "error";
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
    this.admits = admits;
    on(element(`clear-${name}`), "click", () => {
      this.events = [];
      this.render();
    });
    // A hidden box cannot be scrolled, so this is made up for when it is shown.
    const box = element(name);
    new ResizeObserver(() => box.scrollTo(0, box.scrollHeight)).observe(box);
  }

  async poll() {
    /** @type {{events: LogEvent[], nextLogEventId: number}} */
    const page = await request(`/server/management/${this.name}?since=${this.since}`);
    // The numbers start again with a new server.
    this.since = page.nextLogEventId > this.since ? page.nextLogEventId - 1 : 0;
    if (page.events.length === 0) return;
    this.events = [...this.events, ...page.events].slice(-MOST_EVENTS);
    this.render();
  }

  render() {
    const box = element(this.name);
    const isAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 30;
    const lines = this.events.filter(this.admits).map((event) => {
      const time = make("span", "quiet", `${event.time.slice(11, 19)} `);
      return make(
        "div",
        isError(event) ? "error" : event.stream,
        time,
        event.message.replace(/^\[\S+\] /, ""),
      );
    });
    box.replaceChildren(...lines);
    if (isAtEnd) box.scrollTop = box.scrollHeight;
  }
}

const commandLog = new LogView("log", () => true);
const serverLog = new LogView("server-log", (event) => {
  const level = input("level").value;
  const isOfLevel =
    level === "all" || (level === "error" ? isError(event) : event.stream === level);
  return isOfLevel && event.message.toLowerCase().includes(input("filter").value.toLowerCase());
});

/**
 * @param {Runner} runner
 * @param {boolean} isWatching
 */
export async function follow(runner, isWatching) {
  /** @type {Record<string, boolean>} */
  const isIdle = {
    stop_command: !runner.running,
    start_watcher: isWatching,
    stop_watcher: !isWatching,
  };
  for (const button of element("commands").querySelectorAll("button")) {
    const name = button.dataset.command ?? "";
    button.disabled = isIdle[name] ?? (runner.running && JOBS.includes(name));
  }
  const [progress, [done, total]] = [element("progress"), runner.progress ?? [0, 0]];
  progress.hidden = !runner.running;
  if (total) progress.setAttribute("value", String(done / total));
  else progress.removeAttribute("value");
  await Promise.all([commandLog.poll(), serverLog.poll()]);
}

export async function showCache() {
  /** @type {{functionGraphCache: {stats: Stats}}} */
  const reply = await run("function_graph_cache_stats");
  const stats = reply.functionGraphCache.stats;
  /** @type {(tag: string, cells: unknown[]) => HTMLElement} */
  const row = (tag, cells) =>
    make("tr", "", ...cells.map((cell) => make(tag, "", String(cell ?? ""))));
  /** @type {(kind: string, all: Version[]) => HTMLElement[]} */
  const versions = (kind, all) =>
    all.map((it) =>
      row("td", [`${kind} ${it.version}`, it.astExtracts, it.graphResults, "", it.newestUpdatedAt]),
    );
  element("cache").replaceChildren(
    row("th", ["", "Bodies", "Graphs", "Edges", "Newest (UTC)"]),
    row("td", ["All", stats.astExtracts, stats.graphResults, stats.graphEdges, ""]),
    ...versions("Parser", stats.parserVersions),
    ...versions("Resolver", stats.resolverVersions),
  );
}

function kept() {
  const [keepParserVersions, keepResolverVersions] = ["keep-parsers", "keep-resolvers"].map((id) =>
    input(id)
      .value.split(/[\s,]+/)
      .filter(Boolean),
  );
  return { keepCurrent: input("keep-current").checked, keepParserVersions, keepResolverVersions };
}

/** @param {boolean} dryRun */
async function prune(dryRun) {
  const options = kept();
  /** @type {{functionGraphCache: {pruned: {astExtractsPruned: number, graphResultsPruned: number}}}} */
  const reply = await run("function_graph_cache_prune_versions", { ...options, dryRun });
  const { astExtractsPruned, graphResultsPruned } = reply.functionGraphCache.pruned;
  element("pruned").textContent =
    `${dryRun ? "Would drop" : "Dropped"} ${astExtractsPruned} bodies and ${graphResultsPruned} graphs.`;
  input("prune").disabled = !dryRun || JSON.stringify(options) !== JSON.stringify(kept());
  await showCache();
}

for (const button of element("commands").querySelectorAll("button")) {
  on(button, "click", async () => {
    await run(button.dataset.command ?? "", { jobs: Number(input("jobs").value) });
    element("refresh").click();
  });
}
for (const id of ["level", "filter"]) on(element(id), "input", () => serverLog.render());
on(element("cache-stats"), "click", showCache);
on(element("keep"), "submit", () => prune(true));
on(element("keep"), "input", () => input("prune").toggleAttribute("disabled", true));
on(element("prune"), "click", () => prune(false));
