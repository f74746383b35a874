#!/usr/bin/env node
// Starts the program in the package that npm installed for this platform.

const { spawn } = require("node:child_process");

const name = `cppidx-${process.platform}-${process.arch}`;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`cppidx: ${message}`);
  process.exit(1);
}

/** @returns {string} */
function findProgram() {
  try {
    return require.resolve(`${name}/bin/cppidx${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(
      `the package ${name} is not installed. Install it too, or if there is none for this platform, use cargo install.`,
    );
  }
}

const child = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });
// A client stops its server by a signal to this process.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"]))
  process.on(signal, () => child.kill(signal));
child.on("error", (error) => fail(error.message));
child.on("exit", (code, signal) => {
  if (!signal) process.exit(code ?? 1);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
  // Node.js ignores some signals, such as SIGPIPE.
  process.exitCode = 1;
});
