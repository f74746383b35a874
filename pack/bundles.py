"""The packages that are the program and a manifest: a plain archive, a bundle and a plugin."""

from pathlib import Path

from archives import below, write_tar, write_zip
from product import CHECKOUT, SERVE, Built, Platform, as_json

AUTHOR = {"name": "The cppidx maintainers"}


def archive(built: Built, out: Path) -> None:
    """Its name and layout are those that Cargo.toml gives to cargo-binstall."""
    pages = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.*"))]
    manual = {page.relative_to(CHECKOUT).as_posix(): page.read_bytes() for page in pages}
    files = below("cppidx", {built.platform.program: built.program} | built.licences | manual)
    if built.platform.os == "win32":
        write_zip(out / f"cppidx-{built.platform.target}.zip", files)
    else:
        write_tar(out / f"cppidx-{built.platform.target}.tar.gz", files)


def identity(built: Built) -> dict[str, object]:
    return {
        "name": "cppidx",
        "version": built.product.version,
        "description": built.product.description,
        "author": AUTHOR,
        "license": built.product.licence,
    }


def mcpb_name(platform: Platform) -> str:
    return f"cppidx-{platform.target}.mcpb"


def mcpb(built: Built, out: Path) -> None:
    """Its clients have no current folder, so it asks for the project's."""
    program = f"server/{built.platform.program}"
    start = {
        "command": f"${{__dirname}}/{program}",
        "args": [*SERVE, "--project-root", "${user_config.project}"],
    }
    folder = {
        "type": "directory",
        "title": "Project folder",
        "description": "The root of the C++ project. The index is written to a folder inside it.",
        "required": True,
    }
    manifest = {
        "manifest_version": "0.3",
        **identity(built),
        "server": {"type": "binary", "entry_point": program, "mcp_config": start},
        "user_config": {"project": folder},
        "compatibility": {"platforms": [built.platform.os]},
    }
    files = {"manifest.json": as_json(manifest), program: built.program}
    write_zip(out / mcpb_name(built.platform), files | built.licences)


def plugin(built: Built, out: Path) -> None:
    """For Claude Code. It is its own marketplace, so that it can be installed from its folder."""
    program = f"bin/{built.platform.program}"
    server = {"command": f"${{CLAUDE_PLUGIN_ROOT}}/{program}", "args": SERVE, "alwaysLoad": True}
    marketplace = {
        "name": "cppidx",
        "description": built.product.description,
        "owner": AUTHOR,
        "plugins": [{"name": "cppidx", "source": "./"}],
    }
    files = {
        ".claude-plugin/plugin.json": as_json(identity(built)),
        ".claude-plugin/marketplace.json": as_json(marketplace),
        ".mcp.json": as_json({"mcpServers": {"cppidx": server}}),
        program: built.program,
    }
    write_zip(out / f"cppidx-plugin-{built.platform.target}.zip", files | built.licences)
