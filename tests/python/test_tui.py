"""The control centre, in a pseudo-terminal of 80 by 24."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import termios

import pexpect
import pyte
import pytest
from conftest import CPPIDX, INDEX, eventually


class Terminal:
    def __init__(self, project, flags):
        self.screen = pyte.Screen(80, 24)
        self.stream, self.output = pyte.ByteStream(self.screen), b""
        arguments = ["tui", f"--root={project}", f"--indexer-root={project.parent}", *flags]
        self.child = pexpect.spawn(CPPIDX, arguments, dimensions=(24, 80))
        self.shows("Q quit")

    def text(self):
        with contextlib.suppress(pexpect.TIMEOUT, pexpect.EOF):
            for _ in range(20):
                chunk = self.child.read_nonblocking(1 << 16, timeout=0.02)
                self.output += chunk
                self.stream.feed(chunk)
        return "\n".join(self.screen.display)

    def shows(self, wanted):
        """Any run of spaces counts as one."""
        eventually(
            lambda: f"{wanted}:\n{self.text()}", lambda: wanted in " ".join(self.text().split())
        )

    def press(self, keys, then):
        self.child.send(keys)
        self.shows(then)

    def click(self, label, then):
        row, line = next(it for it in enumerate(self.screen.display) if label in it[1])
        self.press(f"\x1b[<0;{line.index(label) + 1};{row + 1}M", then)

    def assert_restored(self):
        eventually("its end", lambda: self.text() and not self.child.isalive())
        self.text()
        # The alternate screen, the mouse and the cursor.
        for taken, given in [("1049h", "1049l"), ("1000h", "1000l"), ("25l", "25h")]:
            last = [self.output.rfind(f"\x1b[?{mode}".encode()) for mode in (taken, given)]
            assert 0 <= last[0] < last[1]
        modes = termios.tcgetattr(self.child.child_fd)[3]
        assert modes & termios.ECHO and modes & termios.ICANON


@pytest.fixture
def url():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"http://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture
def tui(project, url):
    terminals = []

    def start(*flags):
        terminals.append(Terminal(project, [f"--http-url={url}", *flags]))
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.child.terminate()


def settings_file(project):
    [path] = (project.parent / ".ui-settings").iterdir()
    return path


def test_each_job_by_key_or_mouse(project, tui):
    terminal = tui()
    terminal.shows("index no")
    terminal.press("b", "files 3")
    terminal.shows("idle")
    (project / "new.cc").write_text("int fresh();\n")
    terminal.click("U Update", "files 4")
    terminal.shows("idle")
    (project / "new.cc").unlink()
    terminal.press("F", "files 3")
    terminal.shows("idle")
    (project / INDEX / "module_map.json").unlink()
    terminal.press("m", "module_map.json")
    terminal.shows("idle")
    terminal.press("w", "watcher on")
    terminal.press("b", "A command is running")
    terminal.press("c", "Not clearing while a command runs")
    terminal.press("\x1b[5~", "Log, scrolled")
    terminal.press("x", "watcher off")
    terminal.shows("idle")
    terminal.press("c", "Press C again")
    assert (project / INDEX / "current.json").exists()
    terminal.press("c", "index no")
    terminal.press("c", "the folder holds no index")
    assert (project / "src/oven.cc").exists()


def test_the_server_is_shown_and_ends_with_the_terminal(project, tui, url):
    terminal = tui("--management-token=sesame")
    terminal.press("h", "from server")
    terminal.shows("manage off")
    terminal.press("x", "idle · from disk")
    terminal.press("g", "manage on")
    terminal.shows("MiB")
    terminal.child.send("q")
    terminal.assert_restored()
    assert b"sesame" not in terminal.output
    assert settings_file(project).stat().st_mode & 0o777 == 0o600
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", int(url.rsplit(":")[-1])))


def test_it_follows_a_server_that_another_started(project, tui, serve, monkeypatch):
    monkeypatch.setenv("MCP_CPP_MANAGEMENT_TOKEN", "sesame")
    terminal = tui(f"--http-url={serve()}/mcp")
    terminal.shows("from server")
    terminal.press("c", "another process is using the index")
    terminal.child.send("q")
    terminal.assert_restored()
    assert "sesame" not in settings_file(project).read_text()


def test_settings_are_saved_and_flags_win(project, tui, url):
    terminal = tui("--jobs=3")
    terminal.press("s", "detail on")
    terminal.press("t", "textual-light")
    edited = json.loads(settings_file(project).read_text()) | {"managementToken": "by hand"}
    settings_file(project).write_text(json.dumps(edited))
    terminal.child.send("q")
    terminal.assert_restored()
    saved = json.loads(settings_file(project).read_text())
    assert (saved["jobs"], saved["httpUrl"], saved["emitDiagnosticFileIndexes"]) == (3, url, True)
    assert saved["managementToken"] == "by hand"
    settings_file(project).write_text(json.dumps(saved | {"httpUrl": "http://127.0.0.1:0"}))
    terminal = tui("--no-emit-diagnostic-file-indexes")
    for wanted in ["jobs 3", "textual-light", "detail off", url]:
        terminal.shows(wanted)
    terminal.press("\x1bOP", "Help; Esc closes it")
    terminal.shows(settings_file(project).name)


@pytest.mark.parametrize("ending", ["\x03", signal.SIGTERM, signal.SIGHUP])
def test_it_survives_any_size_and_gives_the_terminal_back(tui, ending):
    terminal = tui()
    for rows, columns in [(1, 1), (5, 20), (50, 200), (24, 80)]:
        drawn = len(terminal.output)
        terminal.screen.resize(rows, columns)
        terminal.child.setwinsize(rows, columns)
        eventually("a redraw", lambda at=drawn: terminal.text() and b"[2J" in terminal.output[at:])
    eventually(terminal.text, lambda: "Q quit" in terminal.text().splitlines()[23])
    if isinstance(ending, str):
        terminal.child.send(ending)
    else:
        os.kill(terminal.child.pid, ending)
    terminal.assert_restored()
    assert terminal.child.exitstatus == 0


@pytest.mark.parametrize(
    ("flag", "cause"), [("--jobs=1", "needs a terminal"), ("--http-url=a:1", "URL")]
)
def test_it_says_why_it_does_not_start(project, flag, cause):
    command = [CPPIDX, "tui", f"--indexer-root={project.parent}", flag]
    ran = subprocess.run(command, cwd=project, capture_output=True, text=True, check=False)
    assert ran.returncode == 1 and cause in ran.stderr
