"""Reads the translation units of a tree from a `compile_commands.json`."""

import itertools
import json
import shlex
from dataclasses import dataclass
from pathlib import Path

from errors import BadInput
from rows import Row, require

# Parsing must write no file. The value of these flags follows them, or is attached.
OUTPUT_FLAGS = ("-o", "-MF", "-MJ", "-MQ", "-MT")
DROPPED_PREFIXES = (*OUTPUT_FLAGS, "-M", "-Wp,-M", "-save-temps")


@dataclass
class Unit:
    file: Path
    directory: Path
    flags: list[str]


def read_units(database: Path, tree: Path, excluded: list[Path]) -> list[Unit]:
    """The units inside the tree, by path. A file that is compiled twice keeps its first command."""
    try:
        entries = json.loads(database.read_bytes())
    except ValueError as error:
        raise BadInput(f"{database}: not JSON: {error}") from None
    if not isinstance(entries, list):
        raise BadInput(f"{database}: not a list of compile commands")
    units: dict[Path, Unit] = {}
    for number, entry in enumerate(entries, 1):
        where = f"{database}: entry {number}"
        require(entry, {"directory": str, "file": str}, where)
        directory = database.parent / entry["directory"]
        file = (directory / entry["file"]).resolve()
        if file in units or not file.is_relative_to(tree):
            continue
        if not any(file.is_relative_to(path) for path in excluded):
            try:
                command = expand(arguments(entry, where), directory)
            except ValueError as error:  # an open quote
                raise BadInput(f"{where}: {error}") from None
            units[file] = Unit(file, directory, flags(command, file, directory))
    if not units:
        raise BadInput(f"{database} compiles no file of {tree} that is not excluded")
    return [units[file] for file in sorted(units)]


def arguments(entry: Row, where: str) -> list[str]:
    if "arguments" in entry:
        require(entry, {"arguments": list}, where)
        return [str(argument) for argument in entry["arguments"]]
    require(entry, {"command": str}, where)
    return shlex.split(entry["command"])


def expand(command: list[str], directory: Path) -> list[str]:
    """Replaces each `@FILE` with its words, which libclang does not do.

    A missing one is dropped: CMake names module maps that only the build writes.
    """
    words = []
    for word in command:
        if not word.startswith("@"):
            words.append(word)
        elif (file := directory / word[1:]).is_file():
            words.extend(shlex.split(file.read_text()))
    return words


def flags(command: list[str], file: Path, directory: Path) -> list[str]:
    """The command without the compiler, a launcher such as ccache, the input and the outputs."""
    kept = []
    words = itertools.dropwhile(lambda word: not word.startswith("-"), command)
    for word in words:
        if word in OUTPUT_FLAGS:
            next(words, None)
        elif word in ("-c", "--") or word.startswith(DROPPED_PREFIXES):
            continue
        elif word.startswith("-") or (directory / word).resolve() != file:
            kept.append(word)
    return kept


def sample(units: list[Unit], size: int) -> list[Unit]:
    """At most `size` units, spread evenly."""
    size = min(size, len(units))
    return [units[number * len(units) // size] for number in range(size)]
