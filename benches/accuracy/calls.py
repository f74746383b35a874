"""Judges cppidx's calls against clang's."""

import re

from pairing import pair_up
from report import Report
from rows import Row
from truth import Truth

# A resolved call that clang does not have is forgiven in one of these spans.
CALL_EXCUSES = ("skipped", "dependent", "macroArguments")


def score_calls(truth: Truth, calls: dict[str, list[Row]], report: Report) -> None:
    def targets(site: Row) -> list[tuple[str, Row]]:
        return [
            (path, decl)
            for path, line in site.get("targets", ())
            if (decl := truth.functions.get((path, line, site["key"][-1])))
        ]

    def listed(site: Row, row: Row) -> bool:
        return row["line"] in (site["line"], site.get("exprLine"))

    def resolved(site: Row, row: Row) -> bool:
        return listed(site, row) and row["status"] == "resolved"

    def right(site: Row, row: Row) -> bool:
        if not resolved(site, row) or site["kind"] != "call":
            return False
        if not site["targets"]:  # a local class has no agreed qualified name
            return bool(site["key"][-2:] == row["targetKey"][-2:])
        optional = [name for _, decl in targets(site) for name in decl.get("optionalScopes", ())]
        return truth.same_name(site["key"], row["targetKey"], optional)

    def right_overload(site: Row, row: Row) -> bool:
        """It points at a declaration of the callee, whatever scope it gives that."""
        return (
            resolved(site, row)
            and row["targetKey"][-1] == site["key"][-1]
            and any(
                path == row["target"]["relativePath"]
                and min([d["startLine"], *d.get("altStartLines", ())])
                <= row["target"]["startLine"]
                <= d["endLine"]
                for path, d in targets(site)
            )
        )

    def declined(site: Row, row: Row) -> bool:
        return listed(site, row) and row["status"] != "resolved"

    def on_its_line(site: Row, row: Row) -> bool:
        return row["line"] == site["line"] and right_overload(site, row)

    def is_named_call(row: Row) -> bool:
        name, target = row["key"][-1], row["targetKey"]
        return not (
            name in truth.type_names
            or re.match(r"~|operator\b", target[-1])
            or target[-2:] == (target[-1], target[-1])
        )

    count = report.calls
    for path, file in truth.files.items():
        pairs, missing, extra = pair_up(
            file.sites,
            calls.get(path, []),
            [on_its_line, right_overload, right, declined, resolved],
        )
        # A callee without targets is made by a macro, or local: there is no symbol to point at.
        count["truth"] += sum(bool(site.get("targets")) for site in file.sites)
        for site in missing:
            if site.get("targets"):
                report.misses["call missing"].append(f"{path}:{site['line']}: {site['callee']}")
        for test, site, row in pairs:
            wanted = bool(site.get("targets"))
            where = f"{path}:{site['line']}: {site.get('callee') or 'external ' + site['name']}"
            count["listed"] += wanted
            if test is declined:
                if wanted:
                    report.misses[f"call {row['status']}"].append(where)
                continue
            target = row["target"]
            got = f"got {target['qualifiedName']} {target['relativePath']}:{target['startLine']}"
            count["judged"] += 1
            count["right"] += test is not resolved
            count["found"] += test is not resolved and wanted
            if test is resolved:
                report.misses["call wrong target"].append(f"{where}, {got}")
            if test is right and not (wanted and truth.covers(target)):
                continue  # the truth does not know the declaration pointed at
            count["overloadJudged"] += 1
            count["overloadRight"] += test in (on_its_line, right_overload)
            if test is right:
                report.misses["call wrong overload"].append(f"{where} {site['targets']}, {got}")
        for row in extra:
            if (
                row["status"] == "resolved"
                and file.within(("body",), row["line"])
                and not file.within(CALL_EXCUSES, row["line"])
                and is_named_call(row)
            ):
                count.update(("judged", "overloadJudged"))
                report.misses["call spurious"].append(
                    f"{path}:{row['line']}: got {row['target']['qualifiedName']}"
                )
