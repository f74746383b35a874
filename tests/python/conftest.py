import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

CPPIDX = os.environ["CPPIDX"]
INDEX = ".mcp-cpp-project-indexer"
PROJECT = Path(__file__).parent.parent / "project"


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


@pytest.fixture
def serve(project, tmp_path):
    """Starts an HTTP server on a free port of loopback, and gives its URL."""
    servers = []

    def start(*flags):
        log = tmp_path / f"server{len(servers)}.log"
        command = [CPPIDX, "serve", "--transport=http", "--http-port=0", *flags]
        with log.open("w") as stderr:
            servers.append(subprocess.Popen(command, cwd=project, stderr=stderr))
        ready = re.compile(r"listening on (\S+)/mcp\n")
        return eventually(log.read_text, lambda: ready.search(log.read_text()))[1]

    yield start
    for server in servers:
        server.kill()
        server.wait()
