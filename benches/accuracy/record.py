"""Has clang parse a tree's translation units, and writes down what it sees."""

import contextlib
import sys
from pathlib import Path

from clang import cindex

from cursors import load_library
from errors import BadInput
from recorder import Recorder
from rows import write_rows
from units import Unit


def record(tree: Path, name: str, units: list[Unit], excluded: list[Path], output: Path) -> None:
    """A unit with errors is reported and left out, because its syntax tree is a guess."""
    load_library()
    index, recorder = cindex.Index.create(), Recorder(tree, excluded)
    for number, unit in enumerate(units, 1):
        path = unit.file.relative_to(tree).as_posix()
        if sys.stderr.isatty():
            print(f"clang: {number} of {len(units)}", end="\r", file=sys.stderr)
        try:
            with contextlib.chdir(unit.directory):
                recorder.add_unit(path, parse(index, unit))
        except (BadInput, FileNotFoundError) as error:
            print(f"accuracy: left out {path}: {error}", file=sys.stderr)
    if not recorder.sources:
        raise BadInput("clang parsed no code without errors")
    flags = dict.fromkeys(flag for unit in units for flag in unit.flags)
    write_rows(output, recorder.rows(name, list(flags)))


def parse(index: cindex.Index, unit: Unit) -> cindex.TranslationUnit:
    options = cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
    try:
        parsed = index.parse(str(unit.file), [*unit.flags, "-w"], options=options)
    except cindex.TranslationUnitLoadError:
        raise BadInput("clang cannot read the file, or rejects its flags") from None
    for diagnostic in parsed.diagnostics:
        # clang goes on without a flag that only GCC knows.
        if diagnostic.spelling.startswith("unknown argument"):
            continue
        if diagnostic.severity >= cindex.Diagnostic.Error:
            raise BadInput(str(diagnostic))
    return parsed
