"""A launcher, and a package for each platform, of which npm installs the one that fits."""

from pathlib import Path

from archives import below, write_tar
from product import CHECKOUT, PLATFORMS, Built, Platform, Product, as_json


def name_of(platform: Platform) -> str:
    return f"cppidx-{platform.os}-{platform.cpu}"


def write(
    product: Product, name: str, fields: dict[str, object], files: dict[str, bytes], out: Path
) -> None:
    manifest = fields | {
        "name": name,
        "version": product.version,
        "description": product.description,
        "license": product.licence,
    }
    if product.repository:
        manifest["repository"] = f"github:{product.repository}"
    files = {"package.json": as_json(manifest)} | files
    write_tar(out / f"{name}-{product.version}.tgz", below("package", files))


def program_package(built: Built, out: Path) -> None:
    platform = built.platform
    fields: dict[str, object] = {"os": [platform.os], "cpu": [platform.cpu]}
    if platform.os == "linux":
        fields["libc"] = ["glibc"]
    files = {f"bin/{platform.program}": built.program} | built.licences
    write(built.product, name_of(platform), fields, files, out)


def launcher_package(product: Product, out: Path) -> None:
    fields: dict[str, object] = {
        "mcpName": product.registry_name,
        "bin": {"cppidx": "cppidx.cjs"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {name_of(platform): product.version for platform in PLATFORMS},
    }
    sources = [CHECKOUT / "pack/cppidx.cjs", CHECKOUT / "README.md", CHECKOUT / "LICENSE"]
    write(product, "cppidx", fields, {file.name: file.read_bytes() for file in sources}, out)
