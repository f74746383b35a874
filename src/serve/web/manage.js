// The commands and the graph cache.

import { request } from "./api.js";
import { element, input, make, on } from "./dom.js";

/**
 * @typedef {{running: boolean, lastExitCode: number | null, progress: [number, number] | null}} Runner
 * @typedef {{version: string, astExtracts?: number, graphResults: number, newestUpdatedAt: string | null}} Version
 * @typedef {{astExtracts: number, graphResults: number, graphEdges: number, parserVersions: Version[], resolverVersions: Version[]}} Stats
 */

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

/**
 * @param {Runner} runner
 * @param {boolean} isWatching
 */
export function showCommands(runner, isWatching) {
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
      row("td", [
        `${kind} ${it.version}`,
        it.astExtracts,
        it.graphResults,
        "",
        it.newestUpdatedAt && new Date(it.newestUpdatedAt).toLocaleString(),
      ]),
    );
  element("cache").replaceChildren(
    row("th", ["", "Bodies", "Graphs", "Edges", "Newest"]),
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
on(element("cache-stats"), "click", showCache);
on(element("keep"), "submit", () => prune(true));
on(element("keep"), "input", () => input("prune").toggleAttribute("disabled", true));
on(element("prune"), "click", () => prune(false));
