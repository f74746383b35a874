"""Reduces a qualified name to the parts that clang and cppidx must agree on."""

import re

Name = tuple[str, ...]

OPERATOR = re.compile(r"(?:^|(?<=::))\s*operator\b")
UNNAMED = re.compile(r"<(?:anonymous|unnamed)[^<>]*>|\((?:anonymous|unnamed)[^()]*\)")


def split_name(qualified: str) -> Name:
    """Components without template arguments or unnamed scopes; an unnamed last one is ''."""
    text, operator = UNNAMED.sub("", qualified), None
    if match := OPERATOR.search(text):
        text, symbol = text[: match.start()], text[match.end() :].strip()
        if re.match(r"(?!new\b|delete\b|co_await\b)[\w:]", symbol):
            operator = "operator (conversion)"  # a type has too many spellings to compare
        else:
            operator = "operator" + re.sub(r"(?<=.)<\w.*>$", "", "".join(symbol.split()))
    kept, angles, parens = [], 0, 0
    for char in text:
        parens += (char == "(") - (char == ")") if angles else 0
        if char == "<" and not parens:
            angles += 1
        elif char == ">" and angles and not parens:
            angles -= 1
        elif not angles and not char.isspace():
            kept.append(char)
    *scope, last = "".join(kept).split("::")
    return (*filter(None, scope), operator or last)
