"""How each file in `recorded/` was made: clang's flags, and the headers that a build generates.

The units are listed in the first row of each recording.
"""

import subprocess
import sys
from pathlib import Path

from errors import BadInput
from truth import Truth
from units import Unit


def recorded_units(truth: Truth, tree: Path, generated: Path) -> list[Unit]:
    """The units that give this recording again. Headers are written below `generated`."""
    flags = [*RECIPES[truth.name](tree, generated), f"-I{tree}", f"-I{generated}"]
    c_flags = [flag for flag in flags if not flag.startswith("-std=")]
    return [
        Unit(tree / path, tree, c_flags if path.endswith(".c") else flags) for path in truth.units
    ]


def leveldb(tree: Path, generated: Path) -> list[str]:
    # What CMake finds on Linux without Snappy and CRC32C.
    write_macros(generated / "port/port_config.h", {"HAVE_FDATASYNC": 1, "HAVE_O_CLOEXEC": 1})
    return ["-std=c++17", "-DLEVELDB_PLATFORM_POSIX", f"-I{tree}/include"]


def abseil(_tree: Path, _generated: Path) -> list[str]:
    return ["-std=c++17"]


def godot(tree: Path, generated: Path) -> list[str]:
    version: dict[str, int | str] = {
        "VERSION_SHORT_NAME": '"godot"',
        "VERSION_NAME": '"Godot Engine"',
        "VERSION_MAJOR": 3,
        "VERSION_MINOR": 2,
        "VERSION_PATCH": 3,
        "VERSION_STATUS": '"stable"',
        "VERSION_BUILD": '"custom_build"',
        "VERSION_MODULE_CONFIG": '""',
    }
    write_macros(generated / "core/version_generated.gen.h", version)
    # Godot's own generator writes the method binders. -B keeps bytecode out of the tree.
    binders = [generated / f"core/method_bind{part}.gen.inc" for part in ("", "_ext", "_free_func")]
    script = "import sys, make_binders; make_binders.run(sys.argv[1:], None, None)"
    command: list[str | Path] = [sys.executable, "-B", "-c", script, *binders]
    if subprocess.run(command, cwd=tree / "core", check=False).returncode != 0:
        raise BadInput(f"{tree}/core/make_binders.py failed")
    features = ("UNIX", "DEBUG", "TOOLS", "PTRCALL", "MINIZIP")
    folders = ("platform/x11", "thirdparty/zlib", "thirdparty/zstd")
    return [
        "-std=c++14",
        *(f"-D{feature}_ENABLED" for feature in features),
        *(f"-I{tree / folder}" for folder in folders),
        f"-I{generated}/core",
    ]


def write_macros(header: Path, macros: dict[str, int | str]) -> None:
    header.parent.mkdir(parents=True, exist_ok=True)
    header.write_text("".join(f"#define {name} {value}\n" for name, value in macros.items()))


RECIPES = {"leveldb": leveldb, "abseil": abseil, "godot": godot}
