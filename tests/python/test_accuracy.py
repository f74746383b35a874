"""The accuracy benchmark, on rows written for the test, so that clang is not needed."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import CPPIDX

BENCHMARK = Path(__file__).parents[2] / "benches" / "accuracy"
sys.path.insert(0, str(BENCHMARK))

from calls import score_calls
from declarations import score_declarations
from exports import load_calls, load_declarations
from report import Report
from truth import Truth
from units import read_units

SOURCE = """\
namespace oven {
int Heat(int degrees) { return degrees; }
int Heat() { return 0; }
int Cool() { return 0; }
int Bake() {
  Heat();
  Heat(1);
  Cool();
  Cool();
  return Cool();
}
}
"""
FUNCTIONS = [("Heat", 2, 2), ("Heat", 3, 3), ("Cool", 4, 4), ("Bake", 5, 11)]
# The line of the call, the callee, and the callee's line.
CALLS = [(6, "Heat", 3), (7, "Heat", 2), (8, "Cool", 4), (9, "Cool", 4), (10, "Cool", 4)]


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def symbol(name, first, last):
    place = {"relativePath": "oven.cc", "startLine": first, "endLine": last}
    return {"type": "function", "qualifiedName": name, **place}


def call(line, name, target=None):
    status = "resolved" if target else "ambiguous"
    place = {"relativePath": "oven.cc", "line": line}
    return {"calleeName": name, "status": status, "target": target, **place}


def benchmark(*arguments):
    command = [sys.executable, BENCHMARK, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "oven").mkdir()
    (tmp_path / "oven/oven.cc").write_text(SOURCE)
    return tmp_path / "oven"


@pytest.fixture
def recording(tmp_path):
    checksum = hashlib.sha256(SOURCE.encode()).hexdigest()
    spans = {"body": [[2, 11]], "skipped": [[20, 30]]}
    rows = [
        {"kind": "corpus", "format": 1, "name": "oven", "units": ["oven.cc"], "macroScopes": []},
        {"kind": "file", "path": "oven.cc", "sha256": checksum, "spans": spans},
    ]
    for name, first, last in FUNCTIONS:
        row = symbol(f"oven::{name}", first, last)
        rows.append({"kind": "decl", "family": "function", "name": name, **row})
    for line, name, target in CALLS:
        targets = [["oven.cc", target]]
        rows.append({"kind": "call", "line": line, "callee": f"oven::{name}", "targets": targets})
    return write(tmp_path / "truth.jsonl", rows)


def test_each_wrong_declaration_costs_its_own_rate(recording, tmp_path):
    symbols = [
        symbol("oven::Heat", 2, 2),
        symbol("oven::Heat", 2, 2),  # a duplicate
        symbol("oven::Heat", 3, 3),
        symbol("Cool", 4, 4),  # the wrong scope
        symbol("oven::Bake", 5, 10),  # the wrong range
        symbol("oven::Grill", 25, 25),  # in skipped code, so not judged
    ]
    truth, report = Truth(recording), Report()
    exports = write(tmp_path / "symbols", symbols), write(tmp_path / "data", [])
    score_declarations(truth, load_declarations(truth, *exports), report)
    assert report.declaration_rates() == {"recall": 75, "exact": 50, "precision": 60}
    assert sorted(report.misses) == ["spurious", "wrong range", "wrong scope"]


def test_each_wrong_call_costs_its_own_rate(recording, tmp_path):
    calls = [
        call(6, "Heat", symbol("oven::Heat", 3, 3)),
        call(7, "Heat", symbol("oven::Heat", 3, 3)),  # the wrong overload
        call(8, "Cool", symbol("fridge::Cool", 15, 15)),  # the wrong function
        call(9, "Cool"),  # only listed, and the call on line 10 is missing
    ]
    truth, report = Truth(recording), Report()
    score_calls(truth, load_calls(truth, write(tmp_path / "calls", calls)), report)
    expected = {"precision": 66.67, "overload-exact": 33.33, "recall": 40, "listed": 80}
    assert report.call_rates() == expected


def test_the_command_scores_cppidx_and_leaves_the_tree_alone(tree, recording):
    result = benchmark(CPPIDX, tree, "--truth", recording)
    assert result.returncode == 0, result.stderr
    words = " ".join(result.stdout.split())
    assert "declarations 4 recall 100.00 exact 100.00 precision 100.00" in words
    assert "calls 5 precision 100.00 overload-exact 100.00 recall 100.00 listed 100.00" in words
    assert [path.name for path in tree.iterdir()] == ["oven.cc"]


def test_bad_input_is_named(tree, recording):
    def check(message, *arguments):
        result = benchmark(*arguments)
        assert result.returncode == 2
        assert message in result.stderr

    check("is not a program", tree / "missing", tree)
    check("is not a folder", CPPIDX, tree / "missing")
    check("give --compile-commands", CPPIDX, tree)
    check("not JSON", CPPIDX, tree, "--compile-commands", tree / "oven.cc")
    check("not JSON", CPPIDX, tree, "--truth", tree / "oven.cc")
    (tree / "oven.cc").write_text(SOURCE + "\n")
    check("not the recorded version of oven", CPPIDX, tree, "--truth", recording)


def test_a_compile_command_loses_its_compiler_input_and_outputs(tree):
    (tree / "flags.rsp").write_text("-I include")
    command = "ccache g++ @flags.rsp '-DNAME=a b' -MD -MF oven.d -o oven.o -c oven.cc"
    entry = {"directory": str(tree), "file": "oven.cc", "command": command}
    database = write(tree / "compile_commands.json", [[entry, entry | {"file": "../outside.cc"}]])
    [unit] = read_units(database, tree, [])
    assert unit.flags == ["-I", "include", "-DNAME=a b"]
