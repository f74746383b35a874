"""Builds every package of cppidx for this machine's platform."""

import argparse
import subprocess
import sys
from pathlib import Path

import bundles
import npm
import registry
import wheel
from notices import notices
from product import CHECKOUT, Built, Product, host_platform, write_json


def pack(product: Product, out: Path, is_debug: bool) -> None:
    platform = host_platform()
    licences = {
        "LICENSE": (CHECKOUT / "LICENSE").read_bytes(),
        wheel.NOTICES: notices(platform.target).encode(),
    }
    program = wheel.build(product, platform, licences[wheel.NOTICES], out, is_debug)
    built = Built(product, platform, program, licences)
    bundles.archive(built, out)
    bundles.mcpb(built, out)
    bundles.plugin(built, out)
    npm.program_package(built, out)


def main() -> None:
    parser = argparse.ArgumentParser(prog="pack", description=__doc__)
    parser.add_argument("--out", type=Path, default=CHECKOUT / "dist", help="default: dist")
    parser.add_argument(
        "--repository",
        metavar="URL",
        help="the GitHub repository that will hold the release; default: that in Cargo.toml",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--debug", action="store_true", help="pack a debug build for this machine, to test packing"
    )
    mode.add_argument(
        "--gather",
        action="store_true",
        help="compile nothing; write only the files that all platforms in the folder share",
    )
    arguments = parser.parse_args()
    out = arguments.out.resolve()
    try:
        out.mkdir(parents=True, exist_ok=True)
        product = Product.read(arguments.repository)
        if not arguments.gather:
            pack(product, out, arguments.debug)
        npm.launcher_package(product, out)
        write_json(out / "server.json", registry.server(product, out))
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"pack: {error}")
    print(*sorted(out.iterdir()), sep="\n")


main()
