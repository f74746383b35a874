"""Reads JSON Lines, the format of both the truth and cppidx's exports."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from errors import BadInput

Row = dict[str, Any]


def read_rows(path: Path, required: dict[str, type]) -> Iterator[Row]:
    """The rows of a file, which is compressed if its name ends in `.gz`."""
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8", errors="replace") as lines:
            for number, line in enumerate(lines, 1):
                if not line.strip():
                    continue
                try:
                    row = json.loads(line)
                except ValueError as error:
                    raise BadInput(f"{path}:{number}: not JSON: {error}") from None
                require(row, required, f"{path}:{number}")
                yield row
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise BadInput(f"{path}: {error}") from None


def write_rows(path: Path, rows: Iterator[Row]) -> None:
    """The inverse of `read_rows`. The same rows give the same bytes."""
    text = "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows).encode()
    path.write_bytes(gzip.compress(text, mtime=0) if path.suffix == ".gz" else text)


def require(row: object, keys: dict[str, type], where: str) -> None:
    for key, kind in keys.items():
        if not isinstance(row, dict) or not isinstance(row.get(key), kind):
            raise BadInput(f"{where}: needs {key!r} ({kind.__name__})")
