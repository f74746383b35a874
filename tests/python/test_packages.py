"""Each package, installed outside the checkout with no Rust in reach, serves a project over stdio."""

import asyncio
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

CHECKOUT = Path(__file__).resolve().parents[2]
PACKAGE = tomllib.loads((CHECKOUT / "Cargo.toml").read_text())["package"]
NOTICES = "LICENSES-THIRD-PARTY.txt"


def one(pattern):
    [found] = Path(os.environ["CPPIDX_PACKAGES"]).resolve().glob(pattern)
    return found


def tarballs():
    return [one("cppidx-[0-9]*.tgz"), one("cppidx-[a-z]*.tgz")]


class Machine:
    """Has Python, Node.js and a few tools, and reaches no registry."""

    def __init__(self, home, project):
        self.home, self.project, self.bin = home, project, home / "bin"
        self.bin.mkdir(parents=True)
        tools = [shutil.which(name) for name in ("node", "npm", "npx", "sh", "unzip")]
        tools += [Path(sys.executable).with_name(name) for name in ("uv", "uvx", "pipx")]
        for tool in map(Path, tools):
            (self.bin / tool.name).symlink_to(tool)
        self.environment = {
            "HOME": str(home),
            "PATH": str(self.bin),
            "UV_OFFLINE": "1",
            "UV_PYTHON": sys.executable,
            "PIP_NO_INDEX": "1",
            "PIPX_BIN_DIR": str(self.bin),
            "npm_config_offline": "true",
            "npm_config_prefix": str(home),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def run(self, *command, status=0, stdin=""):
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.environment,
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def check_serves(self, entry):
        async def converse():
            server = StdioServerParameters(
                command=entry["command"], args=entry["args"], cwd=self.project, env=self.environment
            )
            async with Client(server) as client:
                return await client.call_tool("cpp_show", {"query": "Reheat"})

        reply = asyncio.run(converse()).content[0].text
        assert "17:int Reheat(int level) { return level + 1; }" in reply

    def set_up(self, *command):
        """Returns the entry that `setup` writes, once that and the hook have been run."""
        self.run(*command, "setup", "claude-code", "--hook")
        assert self.run(*command, "setup", "claude-code") == "Nothing to change\n"
        entry = json.loads((self.project / ".mcp.json").read_text())["mcpServers"]["cppidx"]
        self.check_serves(entry)
        settings = self.project / ".claude/settings.json"
        [group] = json.loads(settings.read_text())["hooks"]["PostToolUse"]
        self.run("sh", "-c", group["hooks"][0]["command"], stdin="{}")
        self.run(*command, "setup", "claude-code", "--remove")
        assert not settings.exists() or "cppidx" not in settings.read_text()
        return entry

    def unzip(self, archive):
        self.run("unzip", "-q", archive, "-d", self.home / "unpacked")
        return self.home / "unpacked"


@pytest.fixture
def machine(tmp_path, project):
    return Machine(tmp_path / "home of a user", project)


def test_pipx_installs_the_wheel(machine):
    machine.run("pipx", "install", one("*.whl"))
    assert machine.run("cppidx", "--version") == f"cppidx {PACKAGE['version']}\n"
    assert machine.set_up("cppidx")["command"] == "cppidx"


def test_an_active_environment_is_not_on_the_clients_path(machine):
    environment = machine.home / "environment"
    machine.run("uv", "venv", environment)
    machine.run("uv", "pip", "install", "--python", environment, one("*.whl"))
    active = f'PATH="{environment}/bin:$PATH" exec cppidx "$@"'
    assert machine.set_up("sh", "-c", active, "sh")["command"] == f"{environment}/bin/cppidx"


@pytest.mark.parametrize("runner", ["uvx", "pipx", "npx"])
def test_a_runner_is_named_in_place_of_its_cache(machine, runner):
    arguments = {
        "uvx": ["--from", one("*.whl")],
        "pipx": ["run", "--spec", one("*.whl")],
        "npx": ["--yes", *(f"--package={it}" for it in tarballs())],
    }
    entry = machine.set_up(runner, *arguments[runner], "cppidx")
    assert entry["command"] == runner
    shutil.rmtree(machine.home / (".npm" if runner == "npx" else ".cache"))
    machine.check_serves(entry)


def test_npm_installs_the_launcher_and_the_program(machine):
    launcher, program = tarballs()
    machine.run("npm", "install", "--global", "--ignore-scripts", launcher)
    assert "is not installed" in machine.run("cppidx", "--version", status=1)
    machine.run("npm", "install", "--global", "--ignore-scripts", program)
    assert "No symbol is named" in machine.run("cppidx", "find", "Zzyzx", status=1)
    assert machine.set_up("cppidx")["command"] == "cppidx"


def test_the_bundle_is_valid_and_serves(machine):
    folder = machine.unzip(one("*.mcpb"))
    machine.run(CHECKOUT / "node_modules/.bin/mcpb", "validate", folder / "manifest.json")
    manifest = (folder / "manifest.json").read_text().replace("${__dirname}", str(folder))
    manifest = manifest.replace("${user_config.project}", str(machine.project))
    machine.project = machine.home
    machine.check_serves(json.loads(manifest)["server"]["mcp_config"])


def test_the_plugin_is_valid_and_serves(machine):
    folder, claude = machine.unzip(one("*-plugin-*.zip")), CHECKOUT / "node_modules/.bin/claude"
    for name in ("plugin.json", "marketplace.json"):
        machine.run(claude, "plugin", "validate", "--strict", folder / ".claude-plugin" / name)
    machine.run(claude, "plugin", "marketplace", "add", folder)
    machine.run(claude, "plugin", "install", "cppidx@cppidx")
    assert f"{folder}/bin/cppidx serve --tools lean" in machine.run(claude, "mcp", "list")
    servers = (folder / ".mcp.json").read_text().replace("${CLAUDE_PLUGIN_ROOT}", str(folder))
    machine.check_serves(json.loads(servers)["mcpServers"]["cppidx"])


def contents(package):
    if zipfile.is_zipfile(package):
        with zipfile.ZipFile(package) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    with tarfile.open(package) as archive:
        return {entry.name: archive.extractfile(entry).read() for entry in archive}


@pytest.mark.parametrize("pattern", ["*.whl", "*.mcpb", "*.zip", "*.tar.gz", "cppidx-[a-z]*.tgz"])
def test_the_program_comes_with_the_notices_of_what_it_links(pattern):
    files = {Path(name).name: text for name, text in contents(one(pattern)).items()}
    assert b"Apache License" in files["LICENSE"]
    for part in ("2014 Max Brunsfeld", "aws-lc-sys", "Unicode", "Microsoft", "webpki-roots"):
        assert part in files[NOTICES].decode()
    assert "proptest" not in files[NOTICES].decode()


def test_binstall_finds_the_archive_and_its_program():
    archive, binstall = one("*.tar.gz"), PACKAGE["metadata"]["binstall"]
    target = archive.name.removeprefix("cppidx-").removesuffix(".tar.gz")

    def filled(template):
        values = {"name": "cppidx", "bin": "cppidx", "binary-ext": "", "target": target}
        for key, value in values.items():
            template = template.replace(f"{{ {key} }}", value)
        return template

    assert filled(binstall["pkg-url"]).endswith(f"/{archive.name}")
    assert filled(binstall["bin-dir"]) in contents(archive)


def test_the_registry_entry_names_the_packages_of_a_release(tmp_path):
    bundle = Path(shutil.copy(one("*.mcpb"), tmp_path))
    repository = "https://github.com/example/cppidx"
    command = [sys.executable, CHECKOUT / "pack", "--gather", "--repository", repository]
    subprocess.run([*command, "--out", tmp_path], check=True)
    entry = json.loads((tmp_path / "server.json").read_text())
    launcher = json.loads(contents(tmp_path / tarballs()[0].name)["package/package.json"])
    assert entry["name"] == launcher["mcpName"] == "io.github.example/cppidx"
    assert "scripts" not in launcher
    from_npm, from_release = entry["packages"]
    assert (from_npm["identifier"], from_npm["version"]) == (launcher["name"], launcher["version"])
    assert from_release["identifier"].startswith(f"{repository}/releases/download/v")
    assert from_release["fileSha256"] == hashlib.sha256(bundle.read_bytes()).hexdigest()
