"""The official MCP client, in both its modes, finds a function and reads its lines."""

import asyncio
import json
import ssl

import httpx2
import pytest
from conftest import CPPIDX, INDEX, PROJECT
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

both_modes = pytest.mark.parametrize("mode", ["auto", "legacy"])


def find_then_read(server, mode):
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


@both_modes
def test_stdio(mode, project):
    arguments = ["serve", "--project-root", str(project)]
    find_then_read(StdioServerParameters(command=CPPIDX, args=arguments), mode)


@both_modes
def test_http(mode, serve, caplog):
    find_then_read(serve() + "/mcp", mode)
    assert caplog.messages == []


@both_modes
def test_https_with_a_token(mode, serve, project):
    url = serve("--management-tls=self-signed", "--management-auto-cert", "--management-token=t")
    trust = ssl.create_default_context(cafile=project / INDEX / "certs/management-cert.pem")
    # The default from Python 3.13 on.
    trust.verify_flags |= ssl.VERIFY_X509_STRICT
    http = httpx2.AsyncClient(verify=trust, headers={"Authorization": "Bearer t"})
    find_then_read(streamable_http_client(url + "/mcp", http_client=http), mode)


@both_modes
def test_the_older_event_stream(mode, serve):
    find_then_read(sse_client(serve() + "/sse"), mode)


@both_modes
def test_the_lean_tools_over_http(mode, serve):
    async def show():
        async with Client(serve("--tools=lean") + "/mcp", mode=mode) as client:
            return await client.call_tool("cpp_show", {"query": "src/oven.cc:11"})

    assert "Oven::Heat" in asyncio.run(show()).content[0].text
