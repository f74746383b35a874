"""Writes zip and tar files in which the program can be run."""

import io
import stat
import tarfile
import time
import zipfile
from pathlib import Path, PurePosixPath


def mode_of(name: str) -> int:
    return 0o755 if PurePosixPath(name).stem == "cppidx" else 0o644


def write_zip(path: Path, files: dict[str, bytes]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, contents in files.items():
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            entry.external_attr = (stat.S_IFREG | mode_of(name)) << 16
            archive.writestr(entry, contents, zipfile.ZIP_DEFLATED)


def write_tar(path: Path, files: dict[str, bytes]) -> None:
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for name, contents in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode, entry.mtime = len(contents), mode_of(name), int(time.time())
            archive.addfile(entry, io.BytesIO(contents))


def below(folder: str, files: dict[str, bytes]) -> dict[str, bytes]:
    return {f"{folder}/{name}": contents for name, contents in files.items()}
