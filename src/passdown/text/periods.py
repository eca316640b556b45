"""The periods of time that a text names, in English and Chinese."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from passdown.text import dates
from passdown.text.dates import Named

_REACH = 40
"""How far before a date its preposition may start."""
_AROUND = re.compile(
    r"""(?:(?<![a-z])(?:(?P<since>since|starting(?:\ from|\ in)?|as\ from)|(?P<after>after|later\ than)
    | (?P<before>before|prior\ to|earlier\ than)|(?P<through>until|till|through|(?<!been\ )up\ to|as\ of|as\ at|by)
    | (?P<between>between)|(?P<from>from)|in|on|during|for|over|within|throughout|of|at)\s+(?:the\s+)?
    (?:(?:(?P<opening>start|beginning)|(?P<closing>end))\ of\s+(?:the\s+)?)?(?:year\s+)?
    (?:(?:about|around|roughly|early|mid|late)[\s-]+)?
    | (?P<since_zh>自从|自(?!动))\s*|(?P<from_zh>从)\s*|(?P<through_zh>截至|截止到?|直到)\s*|(?<!现)在\s*)$""",
    re.VERBOSE,
)
_TRAILING = re.compile(
    r"""(?:(?P<opening>年?初)|(?P<closing>年?[底末]))?
    \s*(?:(?P<since>以来|至今|到现在|到今天|开始|起(?!重|动)|onwards?(?![a-z])|(?:to|until|till)\ (?:now|date))
    | (?P<after>[之以]后|后(?![轮桥盖门部面侧端]))|(?P<before>[之以]前|前(?![轮桥盖门部面侧端\d三五十]))
    | (?P<through>为止)|期间|之?间|[之以]?内|份|(?<=[初底末]))""",
    re.VERBOSE,
)
_TO = re.compile(r"\s*(?:to|until|till|through|thru|[-~—]|到|至)\s*(?:the\s+)?")
_AND = re.compile(r"\s*(?:and|和|与)\s*(?:the\s+)?")
_LISTED = re.compile(r"\s*(?:and|or|vs\.?|versus|than|against|(?:compared )?(?:with|to)|[,、和与比]|还是)\s*(?:in\s+)?")
_AT_AN_EDGE: dict[tuple[str | None, str | None], str] = {
    ("from", "opening"): "since",
    ("after", "opening"): "since",
    ("through", "opening"): "before",
    ("since", "closing"): "after",
    ("from", "closing"): "after",
    ("before", "closing"): "through",
}
"""Since the end of a year is after that year."""
_SAME_LENGTH = {
    **{code: code + 32 for code in range(0x41, 0x5B)},
    **{code: ord(chr(code - 0xFEE0).lower()) for code in range(0xFF01, 0xFF5F)},
    **dict.fromkeys((0x2010, 0x2011, 0x2012, 0x2013, 0x2212), 0x2D),
    **dict.fromkeys((0xA0, 0x3000), 0x20),
}


@dataclass(frozen=True, slots=True)
class Period:
    """[start, end). An open side is None."""

    start: datetime | None
    end: datetime | None
    span: tuple[int, int]
    """Where the text says it, with its "in", "since" or "以来"."""

    def holds(self, moment: datetime) -> bool:
        return (self.start is None or self.start <= moment) and (self.end is None or moment < self.end)


def find(text: str, now: datetime) -> list[Period]:
    """The periods in a text, in order, in the zone of `now`. A date without a year is the latest that has begun."""
    plain = text.lower() if text.isascii() else text.translate(_SAME_LENGTH)
    named = dates.named(plain, now)
    return list(_periods(plain, named, now)) if named else []


def _periods(text: str, named: list[Named], now: datetime) -> Iterator[Period]:
    at, floor, listing = 0, 0, False
    while at < len(named):
        first = last = named[at]
        lead = _AROUND.search(text, max(first.span[0] - _REACH, floor), first.span[0])
        role = _role(lead)
        if at + 1 < len(named):
            following = named[at + 1]
            gap = text[first.span[1] : following.span[0]]
            between = role == "between" or text.startswith("之间", following.span[1])
            compared = "compar" in text[: first.span[0]][-60:] and role != "from"
            if (_TO.fullmatch(gap) and not compared) or (between and _AND.fullmatch(gap)):
                first, last = _range(text, first, following, now)
                at += 1
            elif _LISTED.fullmatch(gap) and first.yearless and not following.yearless:
                first = last = dates.in_year(text, first, following.start.year, now)
        at += 1
        listed = listing and _LISTED.fullmatch(text[floor : first.span[0]])
        introduced = lead and (role not in ("through", "from") or lead["opening"] or lead["closing"])
        if first is last and first.doubtful and not (listed or introduced):
            continue
        trail = _TRAILING.match(text, last.span[1])
        edge = next((e for e in ("opening", "closing") for match in (lead, trail) if match and match[e]), None)
        side = _role(trail) or (role if first is last else None)
        start, end = _bounds(first, last, _AT_AN_EDGE.get((side, edge), side))
        span = (lead.start() if lead else first.span[0], trail.end() if trail else last.span[1])
        floor, listing = span[1], True
        yield Period(start, end, span)


def _role(match: re.Match[str] | None) -> str | None:
    said = [name for name, text in match.groupdict().items() if text] if match else []
    return next((name.removesuffix("_zh") for name in said if name not in ("opening", "closing")), None)


def _range(text: str, first: Named, last: Named, now: datetime) -> tuple[Named, Named]:
    """An end without a year takes the other's: "March to May 2024", "2024年11月到2月"."""
    if first.yearless:
        first = dates.in_year(text, first, last.start.year, now)
        if first.start > last.start:
            first = dates.in_year(text, first, last.start.year - 1, now)
    elif last.yearless:
        last = dates.in_year(text, last, first.start.year, now)
        if last.start < first.start:
            last = dates.in_year(text, last, first.start.year + 1, now)
    return first, last


def _bounds(first: Named, last: Named, role: str | None) -> tuple[datetime | None, datetime | None]:
    start, end = min(first.start, last.start), max(first.end, last.end)
    match role:
        case "since":
            return start, None
        case "after":
            return end, None
        case "before":
            return None, start
        case "through" if first is last:
            return None, end
    return start, end
