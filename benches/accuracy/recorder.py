"""Turns clang's syntax trees into the rows of a recording.

Each file of the tree is recorded as the first unit that includes it sees it.
"""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from clang import cindex
from clang.cindex import Cursor, TranslationUnit
from clang.cindex import CursorKind as K

from cursors import CLANG_VERSION, descendants, from_macro, kind_of, parents, plain_name, position
from rows import Row
from source import Source, merged
from truth import FORMAT

SOURCE_SUFFIXES = {".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx"}
CLASSES = {
    K.CLASS_DECL,
    K.STRUCT_DECL,
    K.UNION_DECL,
    K.CLASS_TEMPLATE,
    K.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION,
}
FUNCTIONS = {
    K.FUNCTION_DECL,
    K.CXX_METHOD,
    K.CONSTRUCTOR,
    K.DESTRUCTOR,
    K.CONVERSION_FUNCTION,
    K.FUNCTION_TEMPLATE,
}
ALIASES = {K.TYPEDEF_DECL, K.TYPE_ALIAS_DECL, K.TYPE_ALIAS_TEMPLATE_DECL}
# libclang shows a variable template as an unexposed declaration.
DATA = {K.FIELD_DECL, K.VAR_DECL, K.ENUM_CONSTANT_DECL, K.CONCEPT_DECL, K.UNEXPOSED_DECL}
FAMILY = {
    kind: family
    for family, kinds in [
        ("class", CLASSES),
        ("enum", {K.ENUM_DECL}),
        ("function", FUNCTIONS),
        ("alias", ALIASES),
        ("data", DATA),
    ]
    for kind in kinds
}
NOT_JUDGED = {K.FRIEND_DECL, K.USING_DECLARATION, K.NAMESPACE_ALIAS}
LOCAL_TYPES = CLASSES | ALIASES | {K.ENUM_DECL}
BODIES = {K.COMPOUND_STMT, K.CXX_TRY_STMT}

INSTANTIATION = re.compile(rb"\b(?:extern\s+)?template\s+[A-Za-z_][^;{}]*;")
OPERATOR = re.compile(rb"operator\s*(?:\(\s*\)|[^(]+)")
IDENTIFIER = re.compile(rb"[A-Za-z_]\w*")
CALL_FOLLOWS = re.compile(rb"\s*(?:[(<]|\)\s*\()")


class Recorder:
    """Collects the facts of one tree, unit by unit."""

    def __init__(self, root: Path, excluded: list[Path]) -> None:
        self.root = root
        self.excluded = excluded
        self.units: list[str] = []
        self.sources: dict[str, Source] = {}
        self.macro_scopes: set[str] = set()
        self.usr_at: dict[tuple[str, int], str] = {}
        self.relative_paths: dict[str, str | None] = {}
        self.fresh: dict[str, Source] = {}  # the files that the current unit is first to cover

    def relative(self, file: cindex.File | None) -> str | None:
        if file is None:
            return None
        name = file.name
        if name not in self.relative_paths:
            real = Path(os.path.realpath(name))
            inside = real.is_relative_to(self.root)
            self.relative_paths[name] = real.relative_to(self.root).as_posix() if inside else None
        return self.relative_paths[name]

    def add_unit(self, path: str, unit: TranslationUnit) -> None:
        self.units.append(path)
        self.fresh = {}
        self.relative_paths = {}  # names may be relative to the unit's working folder
        for file in [unit.get_file(unit.spelling), *(i.include for i in unit.get_includes())]:
            self.cover(unit, file)
        declarations = []
        for cursor in unit.cursor.get_children():
            kind = kind_of(cursor)
            if kind == K.MACRO_INSTANTIATION:
                if source := self.source_of(cursor):
                    start, end = cursor.extent.start.offset, cursor.extent.end.offset
                    source.expansions[start] = end
                    source.expansion_starts[end] = start
            elif kind not in (K.MACRO_DEFINITION, K.INCLUSION_DIRECTIVE):
                declarations.append(cursor)
        for cursor in declarations:
            self.visit(cursor)

    def cover(self, unit: TranslationUnit, file: cindex.File) -> None:
        path = self.relative(file)
        if path is None or path in self.sources or Path(path).suffix not in SOURCE_SUFFIXES:
            return
        if any((self.root / path).is_relative_to(excluded) for excluded in self.excluded):
            return
        source = Source(path, (self.root / path).read_bytes())
        if not source.code.strip():  # nothing but directives, such as a forwarding header
            return
        self.sources[path] = self.fresh[path] = source
        skipped = cindex.conf.lib.clang_getSkippedRanges(unit, file)
        for span in skipped.contents.ranges[: skipped.contents.count]:
            source.spans["skipped"].append(
                (source.line(span.start.offset), source.line(span.end.offset - 1))
            )
        cindex.conf.lib.clang_disposeSourceRangeList(skipped)
        for match in INSTANTIATION.finditer(source.code):
            before = source.space_before(match.start())
            if not source.code.endswith((b"::", b".", b"->"), 0, before):
                source.spans["instantiation"].append(
                    (source.line(match.start()), source.line(match.end() - 1))
                )

    def source_of(self, cursor: Cursor) -> Source | None:
        return self.fresh.get(self.relative(cursor.location.file) or "")

    def visit(self, cursor: Cursor) -> None:
        """Record one namespace-scope or class-scope cursor and what it contains."""
        kind, source = kind_of(cursor), self.source_of(cursor)
        if kind in (K.NAMESPACE, K.LINKAGE_SPEC):
            if self.relative(cursor.location.file) is not None:
                if source and from_macro(cursor.location):
                    source.declaring.add(cursor.location.offset)
                for child in cursor.get_children():
                    self.visit(child)
            return
        if source is None or (kind not in FAMILY and kind not in NOT_JUDGED):
            return
        if kind == K.UNEXPOSED_DECL and not cursor.spelling:  # a stray semicolon
            return
        offset = cursor.location.offset
        has_body = kind in FUNCTIONS and self.visit_body(cursor, source)
        if kind == K.FRIEND_DECL:
            for child in cursor.get_children():
                if kind_of(child) in FUNCTIONS:
                    self.visit_body(child, source)
        if from_macro(cursor.location):
            source.declaring.add(offset)
            end = source.expansions.get(offset, offset + 1)
            source.spans["macro"].append((source.line(offset), source.line(end - 1)))
        elif source.within("instantiation", source.line(offset)):
            return
        elif kind in NOT_JUDGED:
            source.spans["other"].append((cursor.extent.start.line, cursor.extent.end.line))
        else:
            self.declare(cursor, source, has_body)
        if kind in CLASSES or kind == K.ENUM_DECL:
            for child in cursor.get_children():
                self.visit(child)

    def declare(self, cursor: Cursor, source: Source, has_body: bool) -> None:
        kind, offset, extent = cursor.kind, cursor.location.offset, cursor.extent
        family, name_line = FAMILY[kind], source.line(offset)
        if offset in source.decls or source.within("skipped", name_line):
            return
        if kind == K.TYPE_ALIAS_TEMPLATE_DECL:  # located at `using`, not at the name
            alias = next(c for c in cursor.get_children() if c.kind == K.TYPE_ALIAS_DECL)
            offset = alias.location.offset
        name = self.spelled_name(cursor, source, offset)
        is_type = family in ("class", "enum")
        if not name or (is_type and not cursor.is_definition()):
            last = name_line if cursor.is_definition() else extent.end.line
            source.spans["other"].append((extent.start.line, last))
            return

        starts, ends = source.starts(extent.start.offset), [extent.end.line]
        if kind == K.ENUM_CONSTANT_DECL:
            stop = source.terminator(offset, b",}")
            if b"#" not in source.text[extent.end.offset : stop]:
                ends = [max(ends[0], source.line(source.space_before(stop) - 1))]
        elif is_type:
            ends.append(source.line(source.terminator(extent.end.offset, b";")))
        elif not has_body:
            semicolon = source.terminator(extent.end.offset, b";")
            comma = source.terminator(extent.end.offset, b";,")
            ends = [source.line(semicolon), source.line(comma)]
        if source.code.endswith(b",", 0, source.space_before(offset, b"*&")):
            starts.append(name_line)  # `int a,\n b;`: b may start on its own line

        scope, optional = self.scope(cursor, source.code[extent.start.offset : offset])
        row: Row = {
            "kind": "decl",
            "family": family,
            "name": name,
            "qualifiedName": "::".join([*scope, name]),
            "startLine": starts[0],
            "endLine": ends[0],
            "isDefinition": has_body or cursor.is_definition(),
        }
        extras = {
            "altStartLines": sorted(set(starts) - {starts[0]}),
            "altEndLines": sorted(set(ends) - {ends[0]}),
            "optionalScopes": optional,
        }
        source.decls[cursor.location.offset] = row | {k: v for k, v in extras.items() if v}
        if family == "function":
            self.usr_at[source.path, offset] = cursor.get_usr() or f"{source.path}:{offset}"

    @staticmethod
    def spelled_name(cursor: Cursor, source: Source, offset: int) -> str:
        """The cursor's name if the file spells it at `offset`, else the empty string."""
        name = plain_name(cursor)
        if re.match(r"operator\b", name):
            match = OPERATOR.match(source.code, offset)
            if match and re.match(r"operator (?!new\b|delete\b)", name):
                return " ".join(match.group().decode().split())  # a conversion, as written
            return name if match else ""
        if name.startswith("~"):
            return name if source.code.startswith(b"~", offset) else ""
        match = IDENTIFIER.match(source.code, offset)
        return name if match and match.group().decode() == name else ""

    def scope(self, cursor: Cursor, head: bytes | None) -> tuple[list[str], list[str]]:
        """The names of the enclosing scopes, and those of them that a tool may leave out."""
        lexical = {parent.spelling for parent in parents(cursor, "lexical_parent")}
        names, optional = [], []
        for parent in parents(cursor, "semantic_parent"):
            kind, name = kind_of(parent), plain_name(parent)
            if not name or not (kind in CLASSES or kind in (K.NAMESPACE, K.ENUM_DECL)):
                continue
            names.append(name)
            if head is None:
                continue
            if kind == K.NAMESPACE:
                if from_macro(parent.location):
                    self.macro_scopes.update([name, *self.word_at(parent)])
                elif cindex.conf.lib.clang_Cursor_isInlineNamespace(parent):
                    optional.append(name)
                elif name not in lexical and f"{name}::".encode() not in head:
                    optional.append(name)  # reached through `using namespace`
            elif kind == K.ENUM_DECL and not parent.is_scoped_enum():
                optional.append(name)
            elif (word := self.word_at(parent)) and word != [name]:
                optional.append(name)  # named by a typedef or by a macro
                optional.extend(word if from_macro(parent.location) else [])
        return names[::-1], optional

    def word_at(self, cursor: Cursor) -> list[str]:
        """The identifier that a covered file spells where the cursor's name is, if any."""
        source = self.sources.get(self.relative(cursor.location.file) or "")
        match = source and IDENTIFIER.match(source.code, cursor.location.offset)
        return [match.group().decode()] if match else []

    def visit_body(self, function: Cursor, source: Source) -> bool:
        """Record the calls of a function definition; false if it has no body."""
        if not any(kind_of(child) in BODIES for child in function.get_children()):
            return False
        start, end = function.extent.start, function.extent.end
        source.spans["body"].append((start.line, end.line))
        caller_line = source.starts(start.offset)[0]
        for cursor in descendants(function):
            kind = kind_of(cursor)
            if kind == K.CALL_EXPR:
                self.visit_call(cursor, source, caller_line, range(start.offset, end.offset))
            elif kind in LOCAL_TYPES and not from_macro(cursor.location):
                source.spans["local"].append((cursor.extent.start.line, cursor.extent.end.line))
        return True

    def visit_call(self, call: Cursor, source: Source, caller_line: int, body: range) -> None:
        target = call.referenced
        if target is not None and (
            kind_of(target) in (K.CONSTRUCTOR, K.DESTRUCTOR)
            or re.match(r"operator\b", target.spelling or "")
        ):
            return
        callee = next(call.get_children(), None)
        while callee is not None and kind_of(callee) in (K.UNEXPOSED_EXPR, K.PAREN_EXPR):
            callee = next(callee.get_children(), None)
        if callee is None or callee.location.offset not in body:
            return
        lib = cindex.conf.lib
        named = kind_of(callee) in (K.DECL_REF_EXPR, K.MEMBER_REF_EXPR)
        target = callee.referenced if named else None
        if target is None or kind_of(target) == K.OVERLOADED_DECL_REF:
            if named:  # it depends on a template parameter
                source.spans["dependent"].append((call.extent.start.line, callee.extent.end.line))
            return
        written = position(callee.location, lib.clang_getFileLocation)
        if written != position(callee.location, lib.clang_getSpellingLocation):
            return  # spelled in a macro's body
        offset, name = written[1], plain_name(target)
        if not (
            name
            and source.code.startswith(name.encode(), offset)
            and CALL_FOLLOWS.match(source.code, offset + len(name))
        ):
            return
        row: Row = {"kind": "call", "callerLine": caller_line, "line": source.line(offset)}
        first = source.line(position(call.extent.start, lib.clang_getFileLocation)[1])
        if caller_line <= first < row["line"]:
            row["exprLine"] = first
        path = self.relative(target.location.file)
        if path is None or kind_of(target) not in FUNCTIONS:
            row = {**row, "kind": "external", "name": name}
            del row["callerLine"]
        else:
            row["callee"] = "::".join([*self.scope(target, None)[0], name])
            row["at"] = (path, target.location.offset)
        source.calls.setdefault(offset, row)

    def rows(self, name: str, flags: list[str]) -> Iterator[Row]:
        locations: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for (path, offset), usr in sorted(self.usr_at.items()):
            locations[usr].append((path, self.sources[path].decls[offset]["startLine"]))
        yield {
            "kind": "corpus",
            "format": FORMAT,
            "name": name,
            "compiler": f"clang {CLANG_VERSION}",
            "flags": [flag for flag in flags if flag.startswith(("-std=", "-D"))],
            "units": self.units,
            "macroScopes": sorted(self.macro_scopes),
        }
        for path, source in sorted(self.sources.items()):
            source.spans["macroArguments"] = [
                (source.line(start), source.line(end - 1))
                for start, end in source.expansions.items()
                if source.code[end - 1 : end] == b")" and source.within("body", source.line(start))
            ]
            yield {
                "kind": "file",
                "path": path,
                "sha256": hashlib.sha256(source.text).hexdigest(),
                "spans": {k: merged(v) for k, v in sorted(source.spans.items()) if v},
            }
            yield from (row for _, row in sorted(source.decls.items()))
            for _, row in sorted(source.calls.items()):
                if "at" in row:
                    row["targets"] = locations.get(self.usr_at.get(row.pop("at"), ""), [])
                yield row
