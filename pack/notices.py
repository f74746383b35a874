"""Gathers the licence notices of the crates that the program links."""

import json
import re
from pathlib import Path
from typing import Any

from product import output_of

LICENCE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
# These crates leave out the licence file of their repository, which has this line.
HOLDERS = {"tree-sitter-cpp": "2014 Max Brunsfeld"}
INTRODUCTION = """\
cppidx links the software below. It also links SQLite, which is in the public domain, and Rust's
standard library, under the Apache License 2.0, whose text is in the file LICENSE.
"""


def linked_crates(target: str) -> list[dict[str, Any]]:
    tree = output_of(
        *("cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none"),
        f"--target={target}",
    )
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()[1:]}
    metadata = output_of(
        "cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={target}"
    )
    crates = json.loads(metadata)["packages"]
    return [crate for crate in crates if (crate["name"], f"v{crate['version']}") in linked]


def texts_of(crate: dict[str, Any]) -> list[str]:
    """Also those of the C libraries and tables that it carries."""
    folder = Path(crate["manifest_path"]).parent
    files = [it for it in sorted(folder.rglob("*")) if LICENCE_FILE.match(it.name) and it.is_file()]
    texts = [file.read_text("utf-8", errors="replace").strip() for file in files]
    if any(file.parent == folder for file in files):
        return texts
    choices = re.split(r" OR |/", crate["license"] or "")
    if "Apache-2.0" in choices:
        return [*texts, "Used under the Apache License 2.0, whose text is in the file LICENSE."]
    if "MIT" in choices:
        authors = ", ".join(crate["authors"]) or f"the authors of {crate['name']}"
        terms = (Path(__file__).parent / "MIT.txt").read_text("utf-8").strip()
        return [*texts, f"Copyright (c) {HOLDERS.get(crate['name'], authors)}\n\n{terms}"]
    raise ValueError(f"{crate['name']} has no licence file, and its licence is {crate['license']}")


def notices(target: str) -> str:
    """Each text stands once, under the crates that have it."""
    by_text: dict[str, list[str]] = {}
    for crate in linked_crates(target):
        for text in dict.fromkeys(texts_of(crate)):
            by_text.setdefault(text, []).append(f"{crate['name']} {crate['version']}")
    rule = "=" * 80
    parts = ["\n".join([rule, *crates, rule, text, ""]) for text, crates in by_text.items()]
    return "\n".join([INTRODUCTION, *parts])
