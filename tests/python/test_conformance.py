"""The scenarios of the official conformance suite that fit any server. `npm ci` installs it."""

import json
import subprocess
from pathlib import Path

import pytest

SUITE = Path(__file__).parents[2] / "node_modules/.bin/conformance"
OLDER, NEWEST = "2025-11-25", "2026-07-28"
SCENARIOS = [
    ("server-initialize", OLDER),
    ("ping", OLDER),
    ("tools-list", OLDER),
    ("dns-rebinding-protection", OLDER),
    ("server-session-lifecycle", OLDER),
    ("server-sse-multiple-streams", OLDER),
    ("tools-list", NEWEST),
    ("dns-rebinding-protection", NEWEST),
    ("http-header-validation", NEWEST),
    ("caching", NEWEST),
    ("server-stateless", NEWEST),
]
# These call tools that only the suite's own example server has.
NEED_FIXTURES = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
}


@pytest.mark.parametrize(("scenario", "revision"), SCENARIOS)
def test_scenario(scenario, revision, serve, tmp_path):
    flags = ["--url", serve("--tools=all") + "/mcp", "--output-dir", tmp_path / "results"]
    command = [SUITE, "server", "--scenario", scenario, "--spec-version", revision, *flags]
    subprocess.run(command, check=False, timeout=120)
    [results] = tmp_path.glob("results/*/checks.json")
    checks = json.loads(results.read_text())
    assert any(check["status"] == "SUCCESS" for check in checks)
    failed = {check["id"] for check in checks if check["status"] == "FAILURE"}
    assert failed == (NEED_FIXTURES if scenario == "server-stateless" else set())
