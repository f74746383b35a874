"""Judges cppidx's declarations against clang's."""

from pairing import pair_up
from report import Report
from rows import Row
from truth import Truth

# A row that matches nothing is forgiven if it starts in one of these spans.
ROW_EXCUSES = ("skipped", "macro", "instantiation", "local", "other")


def score_declarations(truth: Truth, index: dict[str, list[Row]], report: Report) -> None:
    def overlaps(want: Row, row: Row) -> bool:
        return bool(row["startLine"] <= want["endLine"] and want["startLine"] <= row["endLine"])

    def found(want: Row, row: Row) -> bool:
        return (
            overlaps(want, row)
            and want["family"] == row["family"]
            and truth.same_name(want["key"], row["key"], want.get("optionalScopes", []))
        )

    def exact(want: Row, row: Row) -> bool:
        return (
            found(want, row)
            and row["startLine"] in (want["startLine"], *want.get("altStartLines", ()))
            and row["endLine"] in (want["endLine"], *want.get("altEndLines", ()))
        )

    for path, file in truth.files.items():
        pairs, missing, extra = pair_up(file.decls, index.get(path, []), [exact, found, overlaps])
        for want in file.decls:
            report.count(want["family"], "truth")
        for test, want, row in pairs:
            report.count(row["family"], "judged")
            if test is not overlaps:
                report.count(want["family"], "found")
            if test is exact:
                report.count(want["family"], "exact")
                continue
            cause = (
                "wrong range"
                if test is found
                else "wrong scope"
                if want["family"] == row["family"]
                else "wrong family"
            )
            report.misses[cause].append(
                f"{path}:{want['startLine']}: {describe(want)}, got {describe(row)}"
            )
        for want in missing:
            report.misses["missing"].append(f"{path}:{want['startLine']}: {describe(want)}")
        for row in extra:
            if not file.within(ROW_EXCUSES, row["startLine"]):
                report.count(row["family"], "judged")
                report.misses["spurious"].append(f"{path}:{row['startLine']}: {describe(row)}")


def describe(row: Row) -> str:
    return f"{row['family']} {row['qualifiedName']} {row['startLine']}-{row['endLine']}"
