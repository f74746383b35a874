"""What clang saw in a tree, as read from a recording. `recorded/README.md` gives the format."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from errors import BadInput
from names import Name, split_name
from rows import Row, read_rows, require

FORMAT = 1
REQUIRED: dict[str, dict[str, type]] = {
    "corpus": {"name": str, "units": list, "macroScopes": list},
    "file": {"path": str, "sha256": str, "spans": dict},
    "decl": {"family": str, "name": str, "qualifiedName": str, "startLine": int, "endLine": int},
    "call": {"line": int, "callee": str, "targets": list},
    "external": {"line": int, "name": str},
}


@dataclass
class File:
    """A judged file. Each row has gained a `key`, which is its split name."""

    sha256: str
    spans: dict[str, list[list[int]]]
    decls: list[Row] = field(default_factory=list)
    sites: list[Row] = field(default_factory=list)

    def within(self, reasons: tuple[str, ...], line: int) -> bool:
        return any(a <= line <= b for reason in reasons for a, b in self.spans.get(reason, ()))


class Truth:
    def __init__(self, path: Path) -> None:
        rows = read_rows(path, {"kind": str})
        header = next(rows, {})
        if header.get("kind") != "corpus" or header.get("format") != FORMAT:
            raise BadInput(f"{path}: not a recording of format {FORMAT}")
        require(header, REQUIRED["corpus"], f"{path}:1")
        self.name: str = header["name"]
        self.units: list[str] = header["units"]
        self.macro_scopes: set[str] = set(header["macroScopes"])
        self.files: dict[str, File] = {}
        file = None
        for number, row in enumerate(rows, 2):
            require(row, REQUIRED.get(row["kind"], {}), f"{path}:{number}")
            if row["kind"] == "file":
                file = self.files[row["path"]] = File(row["sha256"], row["spans"])
            elif file is None or row["kind"] not in ("decl", "call", "external"):
                raise BadInput(f"{path}:{number}: unexpected row of kind {row['kind']!r}")
            else:
                row["key"] = split_name(
                    row.get("qualifiedName") or row.get("callee") or row["name"]
                )
                (file.decls if row["kind"] == "decl" else file.sites).append(row)
        if not self.files:
            raise BadInput(f"{path}: the recording holds no file")
        self.functions = {
            (path, d["startLine"], d["key"][-1]): d
            for path, f in self.files.items()
            for d in f.decls
            if d["family"] == "function"
        }
        self.type_names = {
            d["name"]
            for f in self.files.values()
            for d in f.decls
            if d["family"] in ("class", "enum", "alias")
        }

    def resembles(self, root: Path) -> bool:
        """Whether the tree is some version of this project: it has most of the judged paths."""
        return 2 * sum((root / path).is_file() for path in self.files) > len(self.files)

    def check_tree(self, root: Path) -> None:
        wrong = [
            path
            for path, file in self.files.items()
            if not (root / path).is_file()
            or hashlib.sha256((root / path).read_bytes()).hexdigest() != file.sha256
        ]
        if wrong:
            raise BadInput(
                f"{root} is not the recorded version of {self.name}: {len(wrong)} of "
                f"{len(self.files)} files are missing or differ, such as {wrong[0]}. "
                "To score another version, give --compile-commands"
            )

    def covers(self, target: Row) -> bool:
        """Whether clang saw the line at which a call's target is declared."""
        file = self.files.get(target["relativePath"])
        return file is not None and not file.within(("skipped",), target["startLine"])

    def same_name(self, wanted: Name, given: Name, optional: list[str]) -> bool:
        if wanted == given:
            return True
        ignored = self.macro_scopes.union(optional)
        return wanted[-1] == given[-1] and (
            [c for c in wanted[:-1] if c not in ignored]
            == [c for c in given[:-1] if c not in ignored]
        )
