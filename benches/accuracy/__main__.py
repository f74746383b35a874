"""Scores cppidx's declarations and calls in a tree against what clang sees there.

leveldb 1.23, abseil 20220623.1 and Godot 3.2.3 are recognised, and scored from a recording. Any
other tree needs a compile_commands.json, and libclang 19 with its Python bindings.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from calls import score_calls
from declarations import score_declarations
from errors import BadInput
from exports import export, load_calls, load_declarations
from recipes import RECIPES, recorded_units
from report import Report, print_misses, print_rates
from truth import Truth
from units import Unit, read_units, sample

RECORDED = Path(__file__).resolve().parent / "recorded"


def main() -> int:
    arguments = parse_arguments()
    try:
        with tempfile.TemporaryDirectory(prefix="cppidx-accuracy-") as scratch:
            run(arguments, Path(scratch))
    except BrokenPipeError:
        pass
    except (BadInput, OSError) as error:
        print(f"accuracy: {error}", file=sys.stderr)
        return 2
    return 0


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 benches/accuracy", description=__doc__)
    parser.add_argument("cppidx", metavar="CPPIDX", help="the binary to score")
    parser.add_argument(
        "tree", metavar="TREE", type=absolute, help="the project's folder; only read"
    )
    parser.add_argument(
        "--misses", metavar="N", type=positive, help="list up to N examples of each kind of miss"
    )
    origin = parser.add_mutually_exclusive_group()
    origin.add_argument(
        "--compile-commands", metavar="FILE", type=absolute, help="run clang with these commands"
    )
    origin.add_argument(
        "--record-again",
        action="store_true",
        help="run clang on a recognised tree, the way its recording was made",
    )
    origin.add_argument("--truth", metavar="FILE", type=absolute, help="use what --save kept")
    clang = parser.add_argument_group("when clang runs")
    clang.add_argument(
        "--save", metavar="FILE", type=absolute, help="keep the recording, as .jsonl or .jsonl.gz"
    )
    commands = parser.add_argument_group("with --compile-commands")
    commands.add_argument("--units", metavar="N", type=positive, help="parse an even sample of N")
    commands.add_argument(
        "--exclude",
        metavar="PATH",
        action="append",
        default=[],
        help="do not judge this file or folder of the tree; may be repeated",
    )
    arguments = parser.parse_args()
    if (arguments.units or arguments.exclude) and not arguments.compile_commands:
        parser.error("--units and --exclude need --compile-commands")
    if arguments.save and not (arguments.compile_commands or arguments.record_again):
        parser.error("--save needs --compile-commands or --record-again")
    return arguments


def absolute(text: str) -> Path:
    return Path(text).resolve()


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return int(text)


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    # These are checked first, because clang may take minutes.
    if shutil.which(arguments.cppidx) is None:
        raise BadInput(f"{arguments.cppidx} is not a program")
    if not arguments.tree.is_dir():
        raise BadInput(f"{arguments.tree} is not a folder")
    if arguments.save and (arguments.save.is_dir() or not arguments.save.parent.is_dir()):
        raise BadInput(f"cannot save as {arguments.save}: name a file in a folder that exists")

    truth = find_truth(arguments, scratch)
    export(arguments.cppidx, arguments.tree, scratch)
    report = Report()
    declarations = load_declarations(truth, scratch / "symbols", scratch / "data")
    score_declarations(truth, declarations, report)
    score_calls(truth, load_calls(truth, scratch / "calls"), report)

    if arguments.misses:
        print_misses(report, arguments.misses)
    print(f"{truth.name}: {len(truth.units)} units, {len(truth.files)} files; rates in percent")
    print_rates(report)


def find_truth(arguments: argparse.Namespace, scratch: Path) -> Truth:
    tree, database = arguments.tree, arguments.compile_commands
    output = arguments.save or scratch / "truth.jsonl"
    if database:
        excluded = [(tree / name).resolve() for name in arguments.exclude]
        for path in excluded:
            if not path.exists():
                raise BadInput(f"--exclude: there is no {path}")
        if tree in database.parent.parents and is_build_folder(database.parent):
            excluded.append(database.parent)
        units = read_units(database, tree, excluded)
        units = sample(units, arguments.units or len(units))
        return run_clang(tree, tree.name, units, excluded, output)

    truth = Truth(arguments.truth) if arguments.truth else recognise(tree)
    truth.check_tree(tree)
    if not arguments.record_again:
        return truth
    units = recorded_units(truth, tree, scratch / "generated")
    again = run_clang(tree, truth.name, units, [], output)
    verdict = "the same as" if again.files == truth.files else "NOT the same as"
    print(f"What clang sees is {verdict} the recording.")
    return again


def is_build_folder(folder: Path) -> bool:
    """cppidx leaves such a folder out, so its generated code must not count as missed."""
    return any((folder / name).exists() for name in ("CMakeCache.txt", "build.ninja"))


def recognise(tree: Path) -> Truth:
    for name in RECIPES:
        truth = Truth(RECORDED / f"{name}.jsonl.gz")
        if truth.resembles(tree):
            return truth
    raise BadInput(
        f"{tree} is not the top folder of a recorded tree ({', '.join(RECIPES)}). "
        "To have clang parse it, give --compile-commands"
    )


def run_clang(
    tree: Path, name: str, units: list[Unit], excluded: list[Path], output: Path
) -> Truth:
    try:
        from record import record  # imported late, so that a recording is scored without clang
    except ImportError as error:
        raise BadInput(
            f"{sys.executable} cannot import clang's Python bindings ({error}). "
            "On Debian, install python3-clang-19 and use the system's python3"
        ) from None
    record(tree, name, units, excluded, output)
    return Truth(output)


if __name__ == "__main__":
    sys.exit(main())
