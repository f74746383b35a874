"""A file being recorded: its facts so far, and the searches of its text that mend clang's ranges."""

import bisect
import re
from collections import defaultdict
from dataclasses import dataclass, field

from rows import Row

Span = tuple[int, int]

COMMENT_OR_LITERAL = re.compile(
    rb"""//(?:\\\n|[^\n])*|/\*.*?\*/|R"([^\s()\\]*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*\""""
    rb"""|(?<![0-9A-Fa-f])'(?:\\.|[^'\\\n])*'""",
    re.DOTALL,
)
DIRECTIVE = re.compile(rb"^[ \t]*#(?:\\\r?\n|[^\n])*", re.MULTILINE)


@dataclass
class Source:
    """One covered file and what has been learnt about it."""

    path: str
    text: bytes
    spans: dict[str, list[Span]] = field(default_factory=lambda: defaultdict(list))
    expansions: dict[int, int] = field(default_factory=dict)  # start offset -> end offset
    expansion_starts: dict[int, int] = field(default_factory=dict)  # the reverse
    declaring: set[int] = field(default_factory=set)  # expansions that declare something
    decls: dict[int, Row] = field(default_factory=dict)  # by the offset of the name
    calls: dict[int, Row] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.newlines = [m.start() for m in re.finditer(rb"\n", self.text)]
        # The text with comments, literals and directives blanked, at the same offsets.
        self.code = DIRECTIVE.sub(blank, COMMENT_OR_LITERAL.sub(blank, self.text))

    def line(self, offset: int) -> int:
        return bisect.bisect_left(self.newlines, offset) + 1

    def within(self, reason: str, line: int) -> bool:
        return any(first <= line <= last for first, last in self.spans[reason])

    def terminator(self, offset: int, stops: bytes) -> int:
        """The first of `stops` at or after `offset`, outside brackets and skipped code."""
        depth = 0
        for at in range(offset, len(self.code)):
            char = self.code[at]
            if char not in b"(){}[];," or self.within("skipped", self.line(at)):
                continue
            if depth == 0 and char in stops:
                return at
            depth += (char in b"({[") - (char in b")}]")
            if depth < 0:
                break
        return offset - 1

    def space_before(self, offset: int, also: bytes = b"") -> int:
        """Where the run of white space (and `also`) that ends at `offset` begins."""
        while offset > 0 and self.code[offset - 1] in b" \t\r\n" + also:
            offset -= 1
        return offset

    def starts(self, offset: int) -> list[int]:
        """The first line, [[attributes]] included; then the lines of macros just above."""
        lines = [self.line(offset)]
        while True:
            before = self.space_before(offset)
            macro = self.expansion_starts.get(before)
            if self.code[before - 2 : before] == b"]]":
                offset = self.code.rfind(b"[[", 0, before)
                lines[-1] = self.line(offset)
            elif (
                macro is not None
                and macro not in self.declaring
                and self.line(offset) - self.line(before - 1) <= 1
            ):
                offset = macro
                lines.append(self.line(offset))
            else:
                return list(dict.fromkeys(lines))


def merged(spans: list[Span]) -> list[Span]:
    result: list[Span] = []
    for first, last in sorted(spans):
        if result and first <= result[-1][1] + 1:
            result[-1] = (result[-1][0], max(last, result[-1][1]))
        else:
            result.append((first, last))
    return result


def blank(match: re.Match[bytes]) -> bytes:
    return re.sub(rb"[^\n]", b" ", match.group())
