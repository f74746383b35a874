"""The official MCP client, in both its modes, finds a function and reads its lines."""

import asyncio
import json
import os
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

PROJECT = Path(__file__).parent.parent / "project"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_find_then_read(mode, tmp_path):
    arguments = ["serve", "--project-root", str(PROJECT), "--index-root", str(tmp_path)]
    server = StdioServerParameters(command=os.environ["CPPIDX"], args=arguments)

    async def converse():
        async with Client(server, mode=mode) as client:
            tools = await client.list_tools()
            assert {"find_symbol", "read_symbol"} <= {tool.name for tool in tools.tools}
            found = await client.call_tool("find_symbol", {"query": "Oven::Heat"})
            symbols = json.loads(found.content[0].text)
            read = await client.call_tool("read_symbol", {"symbolId": symbols[0]["symbolId"]})
            return symbols, read.content[0].text

    symbols, text = asyncio.run(converse())
    assert [(s["relativePath"], s["startLine"], s["endLine"]) for s in symbols] == [
        ("src/oven.cc", 11, 15),
        ("src/oven.h", 14, 14),
        ("src/oven.h", 15, 16),
    ]
    lines = (PROJECT / "src/oven.cc").read_text().splitlines()
    expected = [f"{number:04}: {lines[number - 1]}" for number in range(11, 16)]
    assert text.split("\n\nSOURCE:\n")[1].splitlines() == expected
