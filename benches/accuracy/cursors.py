"""What the recorder needs of libclang beyond its Python bindings."""

import ctypes
import re
from collections.abc import Iterator
from typing import Any

from clang import cindex
from clang.cindex import Cursor, CursorKind, SourceLocation, SourceRange, TranslationUnit

from errors import BadInput

# Cursor kinds and ranges change between versions, and this module uses the bindings' internals.
CLANG_VERSION = 19


class RangeList(ctypes.Structure):
    _fields_ = (("count", ctypes.c_uint), ("ranges", ctypes.POINTER(SourceRange)))


def load_library() -> None:
    """Loads libclang, and declares the entry points that the Python bindings leave out."""
    try:
        lib = cindex.conf.lib
    except cindex.LibclangError as error:
        raise BadInput(f"cannot load libclang {CLANG_VERSION}: {error}") from None
    lib.clang_getClangVersion.restype = cindex._CXString
    version = cindex._CXString.from_result(lib.clang_getClangVersion())
    if f"version {CLANG_VERSION}." not in version:
        raise BadInput(f"recording needs libclang {CLANG_VERSION}, but found {version}")
    lib.clang_getSkippedRanges.argtypes = [TranslationUnit, cindex.File]
    lib.clang_getSkippedRanges.restype = ctypes.POINTER(RangeList)
    lib.clang_disposeSourceRangeList.argtypes = [ctypes.POINTER(RangeList)]
    lib.clang_Cursor_isInlineNamespace.argtypes = [Cursor]
    for function in (lib.clang_getFileLocation, lib.clang_getSpellingLocation):
        function.argtypes = [SourceLocation] + [ctypes.c_void_p] * 4
        function.restype = None


def kind_of(cursor: Cursor) -> CursorKind | None:
    try:
        return cursor.kind
    except ValueError:  # a kind newer than the bindings
        return None


def from_macro(location: SourceLocation) -> bool:
    return bool(location.int_data & 0x80000000)  # clang's MacroIDBit


def position(location: SourceLocation, getter: Any) -> tuple[int | None, int]:
    """The file handle and byte offset that one of libclang's location getters gives."""
    handle, offset = ctypes.c_void_p(), ctypes.c_uint()
    getter(location, ctypes.byref(handle), None, None, ctypes.byref(offset))
    return handle.value, offset.value


def descendants(cursor: Cursor) -> list[Cursor]:
    found: list[Cursor] = []

    def visit(child: Cursor, _parent: Cursor, _data: object) -> int:
        child._tu = cursor._tu
        found.append(child)
        return 2  # CXChildVisit_Recurse

    cindex.conf.lib.clang_visitChildren(cursor, cindex.callbacks["cursor_visit"](visit), None)
    return found


def plain_name(cursor: Cursor) -> str:
    """The cursor's name without template arguments; empty if it has none."""
    name = cursor.spelling or ""
    if re.match(r"operator\b", name):
        return name
    return "" if "(" in name else name.split("<")[0]


def parents(cursor: Cursor, link: str) -> Iterator[Cursor]:
    parent = getattr(cursor, link)
    while parent is not None and kind_of(parent) != CursorKind.TRANSLATION_UNIT:
        yield parent
        parent = getattr(parent, link)
