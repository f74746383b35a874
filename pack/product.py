"""What is packed, and for which platforms."""

import json
import re
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
SERVE = ["serve", "--tools", "lean"]


@dataclass(frozen=True)
class Platform:
    target: str
    # As Node.js names them.
    os: str
    cpu: str

    @property
    def program(self) -> str:
        return "cppidx.exe" if self.os == "win32" else "cppidx"


PLATFORMS = [
    Platform("x86_64-unknown-linux-gnu", "linux", "x64"),
    Platform("aarch64-unknown-linux-gnu", "linux", "arm64"),
    Platform("aarch64-apple-darwin", "darwin", "arm64"),
    Platform("x86_64-pc-windows-msvc", "win32", "x64"),
]


@dataclass(frozen=True)
class Product:
    version: str
    description: str
    licence: str
    # OWNER/NAME on GitHub.
    repository: str | None

    @staticmethod
    def read(url: str | None) -> "Product":
        package = tomllib.loads((CHECKOUT / "Cargo.toml").read_text("utf-8"))["package"]
        url = url or package.get("repository")
        found = re.fullmatch(r"https://github\.com/([\w-]+/[\w.-]+?)(?:\.git|/)?", url or "")
        if url and not found:
            raise ValueError(f"{url} is not of the form https://github.com/OWNER/NAME")
        repository = found[1] if found else None
        return Product(package["version"], package["description"], package["license"], repository)

    @property
    def registry_name(self) -> str:
        """The MCP registry gives a name only to the owner of its first part, so the default is refused."""
        return f"io.github.{self.repository}" if self.repository else "invalid.unpublished/cppidx"


@dataclass(frozen=True)
class Built:
    product: Product
    platform: Platform
    program: bytes
    # By the name of the file.
    licences: dict[str, bytes]


def output_of(*command: str) -> str:
    done = subprocess.run(command, cwd=CHECKOUT, check=True, stdout=subprocess.PIPE)
    return done.stdout.decode()


def host_platform() -> Platform:
    target = output_of("rustc", "--print", "host-tuple").strip()
    for platform in PLATFORMS:
        if platform.target == target:
            return platform
    raise ValueError(f"there are no packages for {target}; use cargo install")


def as_json(value: object) -> bytes:
    return (json.dumps(value, indent=2) + "\n").encode()


def write_json(path: Path, value: object) -> None:
    path.write_bytes(as_json(value))
