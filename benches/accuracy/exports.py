"""Builds an index with cppidx, and reads what it exports about the judged files."""

import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from errors import BadInput
from names import split_name
from rows import Row, read_rows, require
from truth import Truth

FUNCTION_TYPES = ("function", "method", "constructor", "destructor", "operator")
FAMILY_OF_TYPE = {
    **dict.fromkeys(("class", "struct", "union"), "class"),
    "enum": "enum",
    **dict.fromkeys(FUNCTION_TYPES, "function"),
    **dict.fromkeys((f"{t}_declaration" for t in FUNCTION_TYPES), "function"),
    **dict.fromkeys(("type_alias", "type_alias_template", "typedef_declaration"), "alias"),
    "concept": "data",
}
TYPES_NOT_JUDGED = {
    "namespace",
    "namespace_alias",
    "module",
    "macro",
    "test",
    "class_declaration",
    "struct_declaration",
    "union_declaration",
    "enum_declaration",
}


def export(cppidx: str, tree: Path, scratch: Path) -> None:
    """Leaves `symbols`, `data` and `calls` in `scratch`, and writes nothing into the tree."""
    folders = ["--root", str(tree), "--index-root", str(scratch / "index")]
    run([cppidx, "build", *folders])
    for kind in ("symbols", "data", "calls"):
        run([cppidx, "export", *folders, "--kind", kind, "--output", str(scratch / kind)])
        if not (scratch / kind).is_file():
            raise BadInput(f"{cppidx} exported no {kind}; is it a cppidx binary?")


def run(command: list[str]) -> None:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode != 0:
        failure = f"`{command[0]} {command[1]}` ended with status {result.returncode}"
        raise BadInput(f"{failure}\n{result.stderr}".rstrip())


def load_declarations(truth: Truth, symbols: Path, data: Path) -> dict[str, list[Row]]:
    keys: dict[str, type] = {
        "relativePath": str,
        "qualifiedName": str,
        "startLine": int,
        "endLine": int,
    }
    by_file: dict[str, list[Row]] = defaultdict(list)
    unknown = set()
    for path, required in ((symbols, keys | {"type": str}), (data, keys)):
        for row in read_rows(path, required):
            if row["relativePath"] not in truth.files:
                continue
            if "type" not in required:
                row["family"] = "data"
            elif row["type"] in TYPES_NOT_JUDGED:
                continue
            else:
                row["family"] = FAMILY_OF_TYPE.get(row["type"], "unknown")
                if row["family"] == "unknown":
                    unknown.add(row["type"])
            row["key"] = split_name(row["qualifiedName"])
            by_file[row["relativePath"]].append(row)
    if unknown:
        print(f"accuracy: rows of unknown type count as wrong: {sorted(unknown)}", file=sys.stderr)
    if not by_file:
        print("accuracy: cppidx found no declaration in any judged file", file=sys.stderr)
    return by_file


def load_calls(truth: Truth, path: Path) -> dict[str, list[Row]]:
    by_file: dict[str, list[Row]] = defaultdict(list)
    keys: dict[str, type] = {"relativePath": str, "line": int, "calleeName": str, "status": str}
    for row in read_rows(path, keys):
        where = f"{path}: the call at {row['relativePath']}:{row['line']}"
        if row["status"] not in ("resolved", "ambiguous", "unresolved"):
            raise BadInput(f"{where}: unknown status {row['status']!r}")
        if row["relativePath"] not in truth.files:
            continue
        if row["status"] == "resolved":
            require(
                row.get("target"),
                {"relativePath": str, "startLine": int, "qualifiedName": str},
                f"{where}: its target",
            )
            row["targetKey"] = split_name(row["target"]["qualifiedName"])
        last = split_name(row["calleeName"])[-1]
        row["key"] = (last if last.startswith("operator") else re.split(r"\.|->", last)[-1],)
        by_file[row["relativePath"]].append(row)
    return by_file
