// The figures of the index and of the server.

import { element, make } from "./dom.js";

/**
 * @typedef {object} Status
 * @property {Record<string, Record<string, string>>} dashboard
 * @property {{building: [number, number] | null, stateFingerprint: string | null, sqliteMtime: number | null}} index
 * @property {{startedAt: string, pid: number, process: {cpuPercentMachine: number | null}}} server
 * @property {{running: boolean}} watcher
 * @property {{runner: import("./manage.js").Runner}} [management]
 */

/** @param {Status} status */
function activity({ index, management }) {
  if (index.building) return "building";
  const { running, lastExitCode: code } = management?.runner ?? {};
  if (running) return "running";
  return code ? (code < 0 ? "stopped" : `failed (${code})`) : "idle";
}

/** @param {Status} status */
export function showStatus(status) {
  const { counts, stats, watcher, server, project } = status.dashboard;
  const figures = {
    Files: counts.filesText,
    Lines: stats.codeLinesText,
    "Symbol declarations": counts.symbolsText,
    "Data declarations": counts.dataText,
    Modules: counts.modulesText,
    "Parse problems": counts.diagnosticsText,
    Watcher: watcher.runningText,
    "Watcher updates": watcher.updateCountText,
    Command: activity(status),
    Memory: server.ramText,
    "CPU time": server.cpuTimeText,
    "Average CPU": `${status.server.process.cpuPercentMachine?.toFixed(1) ?? "-"}%`,
    Threads: server.threadsText,
    Uptime: server.uptimeText,
  };
  element("figures").replaceChildren(
    ...Object.entries(figures).map(([name, text]) =>
      make("div", "", make("dt", "", name), make("dd", "", text)),
    ),
  );
  element("root").textContent = project.text;
  const { building } = status.index;
  element("building").hidden = !building;
  if (building)
    element("building").textContent = `The index is being built: ${building.join(" of ")} files.`;
  // Replacing the text would drop a selection in it.
  if (!getSelection()?.containsNode(element("details"), true))
    element("details").textContent = JSON.stringify(
      { ...status, dashboard: undefined, management: undefined },
      null,
      2,
    );
  element("managed").hidden = !status.management;
  element("unmanaged").hidden = Boolean(status.management);
}
