"""Numbers that no source states, and that follow from those that do: the verifier works them out again."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from passdown.text.particulars import Particular, days_of

_MOST_OPERANDS = 12
"""Among many numbers, some pair would give almost any result."""
_SUM = re.compile(r"total|\bsum\b|together|combined|in all\b|共|合计|总|累计")
_MEAN = re.compile(r"average|\bmean\b|平均")
_DIFFERENCE = re.compile(
    r"\b(?:above|below|over|under|higher|lower|more|less|by|off|apart|up|down)\b|differ|deviat|[差高低超降升增减多少偏]"
)
_COMPARES = re.compile(
    r"(?P<more>\b(?:above|higher than)\b|高于)|\b(?:below|lower than)\b|低于|比(?=[^,。]{0,40}?(?:(?P<higher>高)|低))"
)
_ELAPSED = re.compile(r"\b(?:ago|later|earlier|apart|after|before|between)\b|[前后隔]")


def follows(
    result: Particular, words: str, stated: Sequence[Particular], cited: Sequence[Sequence[Particular]], today: date
) -> bool:
    """Whether the claim's `words` announce an operation that gives the result.

    `stated` are the reply's particulars that have a source, and `cited` has those of each record that the claim cites.
    """
    if result.kind != "number":
        return False
    if result.dimension in ("", "count") and len(cited) > 1 and result.value == len(cited):
        return True
    factor = result.unit.factor if result.unit else 1.0
    slack = max(result.slack, 0.05 if result.dimension == "share" and "." in result.written else 0) + 1e-9
    return any(
        abs(each / factor - abs(result.value)) <= slack for each in _results(result, words, stated, cited, today)
    )


def is_backwards(words: str, stated: Sequence[Particular]) -> bool:
    """Whether it says that one figure is above or below another, and that is the wrong way round."""
    if len(found := list(_COMPARES.finditer(words))) != 1:
        return False
    before = [each for each in stated if each.unit and each.start < found[0].start()]
    after = [each for each in stated if each.unit and each.start > found[0].start()]
    if len(before) != 1 or len(after) != 1 or before[0].dimension != after[0].dimension:
        return False
    rises = bool(found[0]["more"] or found[0]["higher"])
    return before[0].size != after[0].size and rises != (before[0].size > after[0].size)


def _results(
    result: Particular, words: str, stated: Sequence[Particular], cited: Sequence[Sequence[Particular]], today: date
) -> Iterator[float]:
    """In the base unit of the result's dimension."""
    dimension, everything = result.dimension, [*stated, *itertools.chain(*cited)]
    one_each = [_sizes(each, dimension) for each in cited]
    of_records = [each[0] for each in one_each] if all(len(each) == 1 for each in one_each) else []
    for terms in (_sizes(stated, dimension), of_records):
        if len(terms) > 1 and _SUM.search(words):
            yield math.fsum(terms)
        if len(terms) > 1 and _MEAN.search(words):
            yield math.fsum(terms) / len(terms)
    if _DIFFERENCE.search(words):
        # A bare number may be anything, so it counts only where the reply shows it.
        usable = [*stated, *(each for each in everything if each.unit)]
        for measured in {each.dimension for each in usable} if dimension == "share" else {dimension}:
            unit = next((each.unit for each in usable if each.dimension == measured), None)
            assumed = [replace(each, unit=unit) for each in stated if not each.unit]
            sizes = list(dict.fromkeys(_sizes([*assumed, *usable], measured)))[:_MOST_OPERANDS]
            for first, second in itertools.permutations(sizes, 2):
                if measured == dimension:
                    yield abs(first - second)
                if dimension == "share" and second:
                    yield abs(first - second) / abs(second) * 100
    if dimension == "time" and _ELAPSED.search(words):
        for earlier, later in itertools.combinations([today, *itertools.islice(_dates(everything), _MOST_OPERANDS)], 2):
            yield abs(later - earlier).total_seconds()


def _sizes(found: Sequence[Particular], dimension: str) -> list[float]:
    return [each.size for each in found if each.kind == "number" and each.dimension == dimension]


def _dates(found: Sequence[Particular]) -> Iterator[date]:
    for year, month, day in itertools.chain(*map(days_of, found)):
        if year and month and day:
            try:
                yield date(year, month, day)
            except ValueError:
                continue
