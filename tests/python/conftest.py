import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

CPPIDX = os.environ["CPPIDX"]
INDEX = ".mcp-cpp-project-indexer"
PROJECT = Path(__file__).parent.parent / "project"
TIME_ZONE = "Asia/Kathmandu"
SECURED = ("--enable-management-api", "--management-token=sesame")
expect.set_options(timeout=60_000)


def eventually(what, look):
    """Waits for another process. The deadline only keeps a failure from hanging."""
    deadline = time.monotonic() + 60
    while not (seen := look()):
        assert time.monotonic() < deadline, f"never saw {what() if callable(what) else what}"
        time.sleep(0.02)
    return seen


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(PROJECT, tmp_path / "bakery")


class Servers:
    def __init__(self, project, logs):
        self.project, self.logs, self.started = project, logs, []

    def __call__(self, *flags, port=0):
        """Starts an HTTP server on loopback, by default on a free port, and gives its URL."""
        log = self.logs / f"server{len(self.started)}.log"
        command = [CPPIDX, "serve", "--transport=http", f"--http-port={port}", *flags]
        with log.open("w") as stderr:
            self.started.append(subprocess.Popen(command, cwd=self.project, stderr=stderr))
        ready = re.compile(r"listening on (\S+)/mcp\n")
        return eventually(log.read_text, lambda: ready.search(log.read_text()))[1]

    def stop(self):
        for server in self.started:
            server.kill()
            server.wait()


@pytest.fixture
def serve(project, tmp_path):
    servers = Servers(project, tmp_path)
    yield servers
    servers.stop()


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "install chromium, or name it in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    page, faults = (
        browser.new_page(ignore_https_errors=True, timezone_id=TIME_ZONE, locale="en-GB"),
        [],
    )
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda it: "//127.0.0.1:" in it.url or faults.append(it.url))
    yield page
    page.close()
    assert faults == []


def click(page, name):
    button, link = (page.get_by_role(role, name=name, exact=True) for role in ("button", "link"))
    button.or_(link).first.click()
