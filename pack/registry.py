"""The entry for the MCP registry, which names the other packages."""

import hashlib
from pathlib import Path

from bundles import mcpb_name
from product import CHECKOUT, PLATFORMS, SERVE, Product

SCHEMA = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json"
STDIO = {"type": "stdio"}


def in_registry(product: Product, registry: str, runner: str) -> dict[str, object]:
    return {
        "registryType": registry,
        "identifier": "cppidx",
        "version": product.version,
        "runtimeHint": runner,
        "transport": STDIO,
        "packageArguments": [{"type": "positional", "value": word} for word in SERVE],
    }


def in_release(product: Product, bundle: Path) -> dict[str, object]:
    release = f"https://github.com/{product.repository}/releases/download/v{product.version}"
    return {
        "registryType": "mcpb",
        "identifier": f"{release}/{bundle.name}",
        "fileSha256": hashlib.sha256(bundle.read_bytes()).hexdigest(),
        "transport": STDIO,
    }


def server(product: Product, out: Path) -> dict[str, object]:
    packages = [in_registry(product, "npm", "npx")]
    # The registry refuses a wheel whose README does not name the entry.
    if f"mcp-name: {product.registry_name}" in (CHECKOUT / "README.md").read_text("utf-8"):
        packages.append(in_registry(product, "pypi", "uvx"))
    entry: dict[str, object] = {
        "$schema": SCHEMA,
        "name": product.registry_name,
        "title": "cppidx",
        "description": product.description,
        "version": product.version,
        "packages": packages,
    }
    if product.repository:
        url = f"https://github.com/{product.repository}"
        entry["repository"] = {"url": url, "source": "github"}
        bundles = [out / mcpb_name(platform) for platform in PLATFORMS]
        packages += [in_release(product, bundle) for bundle in bundles if bundle.exists()]
    return entry
