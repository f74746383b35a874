"""Compiles the program, as a wheel. The other packages take it from there."""

import json
import os
import shutil
import subprocess
import tempfile
import venv
import zipfile
from pathlib import Path

from product import CHECKOUT, Platform, Product, output_of

# pyproject.toml takes the licence files by the start of their names.
NOTICES = "LICENSES-THIRD-PARTY.txt"


def install_tools() -> Path:
    """Returns the folder of their programs."""
    metadata = json.loads(output_of("cargo", "metadata", "--no-deps", "--format-version=1"))
    environment = Path(metadata["target_directory"]) / "pack-tools"
    programs = environment / ("Scripts" if os.name == "nt" else "bin")
    venv.create(environment, with_pip=True)
    requirements = CHECKOUT / "pack/requirements.txt"
    subprocess.run([programs / "pip", "install", "--quiet", "-r", requirements], check=True)
    return programs


def build(product: Product, platform: Platform, notices: bytes, out: Path, is_debug: bool) -> bytes:
    """Writes the wheel to `out`, and returns the program in it."""
    tools = install_tools()
    if is_debug:
        flags = ["--compatibility", "linux", "--config", "profile.dev.package.cppidx.opt-level=0"]
    elif platform.os == "linux":
        # Zig links against the symbols of an old glibc, and maturin checks that no others are needed.
        flags = ["--release", "--zig", "--compatibility", "manylinux_2_28"]
    else:
        flags = ["--release"]
    environment = os.environ | {
        "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}",
        # Otherwise it needs Visual C++'s redistributable.
        "CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS": "-C target-feature=+crt-static",
    }
    with tempfile.TemporaryDirectory() as folder:
        command = [str(tools / "maturin"), "build", "--locked", "--out", folder, *flags]
        (CHECKOUT / NOTICES).write_bytes(notices)
        try:
            subprocess.run(command, cwd=CHECKOUT, env=environment, check=True)
        finally:
            (CHECKOUT / NOTICES).unlink()
        [made] = Path(folder).glob("*.whl")
        with zipfile.ZipFile(shutil.copy(made, out)) as wheel:
            return wheel.read(f"cppidx-{product.version}.data/scripts/{platform.program}")
