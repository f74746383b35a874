"""Pairs clang's rows with cppidx's, so that no row is counted twice."""

from collections import defaultdict
from collections.abc import Callable

from rows import Row

Test = Callable[[Row, Row], bool]


def pair_up(
    wanted: list[Row],
    given: list[Row],
    tests: list[Test],
) -> tuple[list[tuple[Test, Row, Row]], list[Row], list[Row]]:
    """Pair rows of the same short name one to one, trying the strictest test first.

    Returns (test, wanted, given) for each pair, then what is left of each side.
    """
    pool: dict[str, list[Row]] = defaultdict(list)
    for row in given:
        pool[row["key"][-1]].append(row)
    pairs = []
    for test in tests:
        left = []
        for want in wanted:
            candidates = pool.get(want["key"][-1], [])
            index = next((i for i, row in enumerate(candidates) if test(want, row)), None)
            if index is None:
                left.append(want)
            else:
                pairs.append((test, want, candidates.pop(index)))
        wanted = left
    return pairs, wanted, [row for rows in pool.values() for row in rows]
