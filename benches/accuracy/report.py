"""Holds the counts of a run, and prints them as rates."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

FAMILIES = ("class", "enum", "function", "alias", "data")

Rates = dict[str, float | None]


@dataclass
class Report:
    declarations: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    calls: Counter[str] = field(default_factory=Counter)
    misses: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def count(self, family: str, what: str) -> None:
        self.declarations[family][what] += 1
        self.declarations["all"][what] += 1

    def declaration_rates(self, family: str = "all") -> Rates:
        count = self.declarations[family]
        return {
            "recall": percent(count["found"], count["truth"]),
            "exact": percent(count["exact"], count["truth"]),
            "precision": percent(count["found"], count["judged"]),
        }

    def call_rates(self) -> Rates:
        count = self.calls
        return {
            "precision": percent(count["right"], count["judged"]),
            "overload-exact": percent(count["overloadRight"], count["overloadJudged"]),
            "recall": percent(count["found"], count["truth"]),
            "listed": percent(count["listed"], count["truth"]),
        }


def print_rates(report: Report) -> None:
    for family in ("all", *FAMILIES):
        label = "declarations" if family == "all" else f"  {family}"
        print_line(label, report.declarations[family]["truth"], report.declaration_rates(family))
    print_line("calls", report.calls["truth"], report.call_rates())


def print_line(label: str, total: int, rates: Rates) -> None:
    cells = (f"{name} {show(rate):>6}" for name, rate in rates.items())
    print(f"{label:12}{total:8}", *cells, sep="  ")


def print_misses(report: Report, limit: int) -> None:
    for cause, examples in sorted(report.misses.items()):
        print(f"{cause} ({len(examples)}):")
        shown = min(limit, len(examples))
        for i in range(shown):  # spread evenly, so that one file does not fill the list
            print("  " + examples[i * len(examples) // shown])


def percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 2) if whole else None


def show(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"
