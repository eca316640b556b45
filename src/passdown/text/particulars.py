"""The IDs, dates, times and numbers in a text, and whether another text has the same ones, however written."""

import bisect
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date

from passdown.text import numerals
from passdown.text.folding import narrow
from passdown.text.quantities import Unit, unit_named

COUNT = Unit("count", 1)
_ROUNDING, _HEDGED_ROUNDING = 0.01, 0.05
"""The most that rounding may change a number by, and after "about": 580 mTorr is 0.58 Torr, and is not 1 Torr."""

_COUNTED = "times|jobs?|rows?|records?|orders?|cases?|occasions?|identical|[次条行笔起项]"
_MORE_UNITS = {
    "percent": Unit("share", 1),
    "个小时": Unit("time", 3600),
    **dict.fromkeys(("week", "weeks", "周"), Unit("time", 7 * 86400)),
    **dict.fromkeys(("month", "months", "个月"), Unit("months", 1)),
    **dict.fromkeys(("year", "years", "年"), Unit("months", 12)),
}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May)|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_YEAR, _DAY, _NTH = r"(?:19|20)\d\d", r"(?:3[01]|[12]\d|0?[1-9])(?!\d)", "(?:st|nd|rd|th)"
_SMALL = r"(?:\d\d?|[一二三四五六七八九十]{1,3})"
_FOUND = re.compile(
    rf"""(?<![a-z0-9])(?:
      (?P<url>https?://[!#-'*-;=?-Z_a-z~]{{0,2000}}[a-z0-9/])
    | (?P<iso>{_YEAR}(?:(?P<joint>[-/.])(?:1[0-2]|0?[1-9])(?P=joint){_DAY}|-(?:1[0-2]|0[1-9])(?![\d-])))
        (?:t(?=\d\d:))?(?!\.\d)
    | (?P<slashed>{_DAY}[/.]{_DAY}[/.]{_YEAR}(?!\d))
    | (?P<spelt>{_DAY}{_NTH}?[ -](?:of\ )?{_MONTH}(?:[,.]?[ -]{_YEAR}(?!\d))?
        |{_MONTH}(?:\.?\ {_DAY}{_NTH}?(?!:\d))?(?:,?\ {_YEAR}(?!\d))?(?![-_]?\d))
    | (?P<time>(?:2[0-3]|[01]?\d)(?::[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?!:?\d)|\ ?[点时]\ ?[0-5]?\d\ ?分))
        (?:\ ?(?P<half>[ap])\.?m\b)?
    | (?P<place>\d\d?{_NTH}\b|(?:step|item)\ \d\d?\b|q[1-4](?![\w-])|(?<=\d{4}-)w\d\d\b)
    | (?P<id>(?!(?:pre|post|mid|top|early|late)-\d)
        (?:(?:[a-z]{{1,20}}+[-_])?[a-z]{{1,20}}+\d|[a-z]{{1,20}}+[-_]\d|\d{{1,3}}(?=(?:\.\d{{1,5}}){{2}}))[a-z0-9]*+
        (?:(?:[/.:]|[-_](?-i:[A-Z]{{0,2}}))\d[a-z0-9]*+)*+)(?P<suffix>(?-i:-[A-Z]{{1,3}}(?![A-Za-z0-9]|-\d)){{0,3}})
    | (?P<words>{numerals.ENGLISH}|twice)(?![a-z]))
    | (?P<chinese_date>(?:(?P<year>{_YEAR}|[一二][九〇零][〇零一二三四五六七八九]{{2}})\ ?年\ ?)?
        (?P<month>{_SMALL})\ ?月份?(?:\ ?(?P<day>{_SMALL})\ ?[日号])?|(?P<only_year>{_YEAR})\ ?年)
    | (?P<rank>第\ ?{_SMALL})
    | (?P<percent>百分之)?(?:(?P<minus>(?<![a-z0-9%)])-|零下)?
        (?P<digits>(?:\d{{1,3}}(?:,\d{{3}}){{1,5}}(?!\d)|\d{{1,300}})(?:\.\d{{1,30}})?(?:e[-+]?\d{{1,2}}(?![a-z\d]))?)
        (?P<scale>\ (?:thousand|million|billion)\b|(?-i:k)\b|\ ?[万亿])?|(?P<chinese>{numerals.CHINESE}))""",
    re.VERBOSE | re.IGNORECASE,
)
_AFTER = re.compile(
    rf"[ -]?(?:(?P<counted>{_COUNTED})(?![a-z])|(?P<latin>[°Åμ]?[a-z]{{1,8}}3?(?:/[a-z]{{1,4}}[23]?)?)(?![a-z0-9]|-\d)"
    r"|(?P<other>[%Å]|[^\x00-\x7f]{1,3}))",
    re.IGNORECASE,
)
_MEASURE_WORDS = tuple("个台片批件只根颗块套处元人张倍")
_HEDGE = re.compile(r"(?:about|around|roughly|approximately|nearly|~|约|将近|大概)[ $¥€£]*\Z", re.IGNORECASE)
_SHARES_UNIT = re.compile(r" ?(?:±|\+/-|[-~至]|to) ?")
"""Between two numbers of which only the second has the unit: 480-520 mTorr, 1200 ± 50 W."""
_JOINT = re.compile(r"(?<=[a-z])[-_](?=\d)")

Day = tuple[int | None, int | None, int | None]


@dataclass(frozen=True, slots=True)
class Particular:
    kind: str
    """`id`, `date`, `time` or `number`."""
    written: str
    start: int
    """In `narrow(text)`."""
    keys: tuple[object, ...] = ()
    """The readings of an ID, date or time. A date's is a `Day`, with None for what it does not say."""
    value: float = 0.0
    unit: Unit | None = None
    slack: float = 0.0
    """How far the number may be from the one that it was rounded from."""

    @property
    def dimension(self) -> str:
        return self.unit.dimension if self.unit else ""

    @property
    def size(self) -> float:
        """In its dimension's base unit."""
        return self.value * self.unit.factor + self.unit.offset if self.unit else self.value


def find(text: str, *, loosely: bool = False) -> list[Particular]:
    """In order. `loosely` adds what may be none, such as "one" and the 一 of 一般, as suits a source."""
    plain, found, done = narrow(text), list[Particular](), 0
    for match in _FOUND.finditer(plain):
        if match.start() >= done and not (match["place"] or match["rank"]):
            found += (read := list(_read(match, loosely)))
            done = read[0].start + len(read[0].written) if read else done
    for at in reversed(range(len(found) - 1)):
        first, second = found[at : at + 2]
        bare = first.kind == "number" and not first.unit and second.dimension not in ("", "count", "share")
        if bare and _SHARES_UNIT.fullmatch(plain, first.start + len(first.written), second.start):
            found[at] = replace(first, unit=second.unit)
    return found


class Stock:
    """The particulars of a source."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.all = [each for text in texts for each in find(text, loosely=True)]
        self._keys: set[object] = set()
        self._values: dict[Unit | None, list[float]] = defaultdict(list)
        for each in self.all:
            self._keys.update(each.keys)
            if each.kind == "number":
                self._values[each.unit].append(each.value)
            for year, month, day in days_of(each):
                self._keys.update((y, m, d) for y in (year, None) for m, d in ((month, day), (month, None)))
                self._keys.add((year, None, None))
        for values in self._values.values():
            values.sort()

    def holds(self, wanted: Particular) -> bool:
        """A unit must agree if both have one, after conversion."""
        if not self._keys.isdisjoint(wanted.keys) or (days_of(wanted) and not self._keys.isdisjoint(days_of(wanted))):
            return True
        for unit, values in self._values.items() if wanted.kind == "number" else ():
            value, slack = wanted.value, wanted.slack
            if unit and wanted.unit:
                if unit.dimension != wanted.dimension:
                    continue
                value, slack = (wanted.size - unit.offset) / unit.factor, slack * wanted.unit.factor / unit.factor
            slack += abs(value) * 1e-14 + 1e-12
            if (at := bisect.bisect_left(values, value - slack)) < len(values) and values[at] <= value + slack:
                return True
        return False


def days_of(found: Particular) -> list[Day]:
    """The dates that it may mean. A bare 2025 may be a year."""
    if found.kind == "number":
        return [(int(found.value), None, None)] if re.fullmatch(_YEAR, found.written) else []
    return [key for key in found.keys if isinstance(key, tuple)] if found.kind == "date" else []


def falls_in(found: Particular, start: date, end: date) -> bool:
    """Whether it is a day, month or year that has a day in this stretch, both ends included."""
    first, last = start.timetuple()[:3], end.timetuple()[:3]
    return any(
        first[: len(said)] <= said <= last[: len(said)]
        for year, month, day in days_of(found)
        for each in ([year] if year else range(first[0], last[0] + 1))
        for said in [tuple(filter(None, (each, month, day)))]
    )


def _read(match: re.Match[str], loosely: bool) -> Iterator[Particular]:
    written, start = match[0], match.start()
    if match["url"] or match["id"]:
        names = [written]
        if loosely and match["id"]:  # Lot-A12/4 also names Lot-A12, and ETCH-03-B names ETCH-03
            names += [match["id"], match["id"].partition("/")[0]]
        yield Particular("id", written, start, tuple(_JOINT.sub("", name.lower()) for name in names))
    elif match["time"]:
        hour, minute = map(int, re.findall(r"\d+", match["time"])[:2])
        hours = [hour % 12 + 12 * (match["half"].lower() == "p")] if match["half"] else [hour]
        hours += [hour + 12] if match.string[max(start - 3, 0) : start].strip().endswith(("下午", "晚上")) else []
        yield Particular("time", written, start, tuple(f"{each}h{minute}" for each in hours))
    elif match["iso"] or match["slashed"] or match["spelt"] or match["chinese_date"]:
        before = match.string[max(start - 3, 0) : start].lower()
        if written.lower() not in _MONTHS or before == "in ":  # "May I", "Jan reported"
            yield Particular("date", written.strip(), start, tuple(_days(match)))
    elif number := _number(match, loosely):
        yield number


def _days(match: re.Match[str]) -> list[Day]:
    if match["chinese_date"]:
        said = (match["year"] or match["only_year"], match["month"], match["day"])
        year, month, day = (int(numerals.value(each)) if each else None for each in said)
        return [(year, month, day)]
    numbers = [int(each) for each in re.findall(r"\d+", match[0])]
    if match["iso"]:
        return [(numbers[0], numbers[1], numbers[2] if numbers[2:] else None)]
    if match["slashed"]:
        return [(numbers[2], numbers[1], numbers[0]), (numbers[2], numbers[0], numbers[1])]
    month = next(at for at, name in enumerate(_MONTHS, 1) if name in match[0].lower())
    return [(next((n for n in numbers if n > 31), None), month, next((n for n in numbers if n <= 31), None))]


def _number(match: re.Match[str], loosely: bool) -> Particular | None:
    text, said = match.string, match["digits"] or match["words"] or match["chinese"]
    if said.lower() == "twice":
        return Particular("number", said, match.start(), value=2, unit=COUNT)
    unit, end = (_MORE_UNITS["percent"], match.end()) if match["percent"] else _unit(text, match.end())
    if not (loosely or match["digits"] or match["percent"]):
        # "One" is mostly an article, and a Chinese numeral on its own is mostly part of a word: 十分, 零件, 二极管.
        measured = unit or text.startswith(_MEASURE_WORDS, end) or len(said) > 2
        is_one = said.lower() in ("one", "一") and (not unit or unit == COUNT or text[end - 1] in "度转周天")
        if is_one or (match["chinese"] and not measured) or (said.lower() in ("zero", "零") and not unit):
            return None
    scale = numerals.SCALES[match["scale"].strip().lower()] if match["scale"] else 1
    value = numerals.value(said) * scale * (-1 if match["minus"] else 1)
    step, most = 10.0 ** -len(said.partition(".")[2]) * scale, _ROUNDING
    if _HEDGE.search(text, max(match.start() - 16, 0), match.start()):
        step, most = step * 10 ** (0 if "." in said else len(re.sub(".*[^0,]|,", "", said))), _HEDGED_ROUNDING
    slack = min(step / 2, abs(value) * most)
    return Particular("number", text[match.start() : end], match.start(), (), value, unit, slack)


def _unit(text: str, at: int) -> tuple[Unit | None, int]:
    """The unit that starts here, if one does, and where it ends. An unknown rate such as mTorr/min goes by its head."""
    if after := _AFTER.match(text, at):
        if after["counted"]:
            return COUNT, after.end()
        said = after["latin"] or after["other"]
        for name in (said, said.partition("/")[0]) if after["latin"] else (said, said[:2], said[:1]):
            if unit := unit_named(name) or _MORE_UNITS.get(name.lower()):
                return unit, after.end() - len(said) + len(name)
    return None, at
