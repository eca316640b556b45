"""Single days, weeks, months, quarters and years as people write them. `periods` joins them into ranges."""

import calendar
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple

Bounds = tuple[datetime, datetime]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_NUMBERS = (
    {word: at for at, word in enumerate(_COUNTS, 1)}
    | {word: at for at, word in enumerate(("first", "second", "third", "fourth"), 1)}
    | {"a": 1, "an": 1, "couple of": 2, "a couple of": 2, "few": 3, "a few": 3, "几": 3, "thirty": 30}
)
_DIGITS = {char: at for at, char in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}
_UNITS = {"小时": "hour", "天": "day", "日": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month"}
_UNITS |= {"季度": "quarter", "年": "year"}
_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}
_STEPS = {
    "this": 0,
    "current": 0,
    "last": -1,
    "previous": -1,
    "next": 1,
    "本": 0,
    "这": 0,
    "上": -1,
    "上上": -2,
    "下": 1,
}
_STEPS |= {"今": 0, "去": -1, "昨": -1, "前": -2, "大前": -3, "明": 1, "后": 2}
_STEPS |= {"today": 0, "tonight": 0, "yesterday": -1, "tomorrow": 1, "day before yesterday": -2}

_PIECES = {
    "<": r"(?<![a-z0-9_#$])(?<![a-z0-9][-/.:])(?<!\d,)",
    ">": r"(?![a-z0-9_%°]|[-/.:,]\d|-[a-z])",
    "YEAR": r"(?:19|20)\d\d",
    "MONTH": "(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)",
    "DAY": r"(?P<day>\d\d?)(?:st|nd|rd|th)?",
    "OF": r"(?:,? (?:of )?(?:(?P<year>(?:19|20)\d\d)|(?P<step>last|this|next) year))?",
    "UNIT": "(?P<unit>hour|day|week|month|quarter|year)",
    "COUNT": rf"(?P<count>\d{{1,4}}|{'|'.join(_COUNTS)}|thirty|(?:a )?couple of|(?:a )?few|an?)",
    "NIAN": r"(?:(?P<year>(?<![\da-z-])(?:19|20)\d\d|[一二][九〇零][〇零一二三四五六七八九]{2}) ?"
    "|(?P<step>[今去前明]))年",
    "SHU": r"(?<![\d.一二两三四五六七八九十])(?P<count>\d{1,4}|[一二两三四五六七八九十]{1,3}|[几半]) ?个?",
    "DANWEI": "(?P<unit>小时|天|日|周|星期|礼拜|月|季度|年)",
}
_HINT = re.compile(
    r"\d{4}|'\d\d| 0\d\b|[年月天日周晚早夜季]|星期|礼拜|小时"
    r"|day|week|month|year|quarter|hour|night|morning|afternoon|evening"
    r"|\b(?:q[1-4]|ytd|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)
_DIGIT = re.compile(r"\d")
_MEASURE = re.compile(
    r" ?(?:(?:rpm|psi|[km]?pa|m?bar|m?torr|s?ccm|slm|[km]?[wva]|[kmg]?hz|[nuμµmck]?m|k?g|m?l|m?s|secs?|mins?|h|hrs?"
    r"|hours?|c|k|å|nm|ppm|lbs?|tons?|tonnes?|lit(?:re|er)s?|volts?|watts?|amps?|degrees?|dollars?|usd|wafers?|units?"
    r"|pcs|times|cycles|rows|miles|steps|words|points)(?![a-z])|小时|[转片元个次度瓦伏号条℃])"
)
_NUMBERED = re.compile(
    r"(?:\b(?:order|wo|no|number|ref|id|line|row|code|error|alarm|lot|model|port|room|is|was|at|to|than|over|under"
    r"|above|below|reads?|reading)\.?|[=:为是到¥€£]|工单|代码) ?$"
)
_LENGTH = (
    r"{<}(?:the year|(?:the )?{COUNT} {UNIT}s) "
    r"(?P<side>to|up to|ending(?: in)?|ended|before|prior to|after|following) $"
)


class Named(NamedTuple):
    start: datetime
    end: datetime
    span: tuple[int, int]
    yearless: bool
    doubtful: bool
    """It is a date only after a preposition or beside another date: "may", "2000"."""


def named(text: str, now: datetime) -> list[Named]:
    """The dates in a lower-case text, in order. Where two overlap, the earlier and then the longer counts."""
    if not _HINT.search(text):
        return []
    forms = _NUMERIC * bool(_DIGIT.search(text)) + _WORDED + _CHINESE * (not text.isascii())
    matches = [(match, read) for pattern, read in forms for match in re.finditer(pattern, text)]
    found: list[Named] = []
    floor = 0
    for match, read in sorted(matches, key=lambda each: (each[0].start(), -each[0].end())):
        if match.start() < floor or (match[0][-1].isdigit() and _MEASURE.match(text, match.end())):
            continue
        floor, said = match.end(), {name: value for name, value in match.groupdict().items() if value}
        try:
            start, end = read(said, now)
        except (ValueError, OverflowError):  # 30 February, or 9999 years ago
            continue
        yearless = read is _on_calendar and not said.keys() & {"year", "step", "which"}
        date = Named(start, end, match.span(), yearless, _doubtful(match, now))
        found.append(_measured_from(text, date, found[-1].span[1] if found else 0) or date)
    return found


def in_year(text: str, date: Named, year: int, now: datetime) -> Named:
    """A date that was written without a year, read in this one."""
    again = named(text[slice(*date.span)], now.replace(year=max(year, 2), month=12, day=31))
    return date._replace(start=again[0].start, end=again[0].end, doubtful=False) if again else date


def _measured_from(text: str, date: Named, floor: int) -> Named | None:
    """The stretch that ends or starts at a date: "the two years to June 2024", "six months after May"."""
    if not (match := re.compile(_form(_LENGTH)).search(text, max(date.span[0] - 60, floor), date.span[0])):
        return None
    unit, count = match["unit"] or "year", _number(match["count"] or "1")
    edge = date.start if match["side"] in ("before", "prior to") else date.end
    try:
        other = _shifted(edge, unit, count if match["side"] in ("after", "following") else -count)
    except (ValueError, OverflowError):
        return None
    return Named(min(edge, other), max(edge, other), (match.start(), date.span[1]), False, False)


def _doubtful(match: re.Match[str], now: datetime) -> bool:
    if match[0].isdigit():
        numbered = _NUMBERED.search(match.string, max(match.start() - 10, 0), match.start())
        return bool(numbered) or not 2000 < int(match[0]) <= now.year + 1
    return match[0] in (*_MONTHS, "march", "q1", "q2", "q3", "q4")


def _number(written: str) -> int:
    if written.isdecimal():
        return int(written)
    if written in _NUMBERS:
        return _NUMBERS[written]
    if written[:3] in _MONTHS:
        return _MONTHS.index(written[:3]) + 1
    tens, ten, ones = written.partition("十")
    if ten:
        return _DIGITS.get(tens, 1) * 10 + _DIGITS.get(ones, 0)
    return int("".join(str(_DIGITS[char]) for char in written))


def _shifted(moment: datetime, unit: str, count: int) -> datetime:
    if unit not in _MONTHS_IN:
        return moment + timedelta(**{f"{unit}s": count})
    year, month = divmod(moment.year * 12 + moment.month - 1 + count * _MONTHS_IN[unit], 12)
    return moment.replace(year=year, month=month + 1, day=min(moment.day, calendar.monthrange(year, month + 1)[1]))


def _whole(moment: datetime, unit: str) -> Bounds:
    """The hour, day, week, month, quarter or year that holds the moment."""
    start = moment.replace(hour=moment.hour if unit == "hour" else 0, minute=0, second=0, microsecond=0, fold=0)
    if unit == "week":
        start -= timedelta(days=start.weekday())
    elif unit in _MONTHS_IN:
        start = start.replace(month=start.month - (start.month - 1) % _MONTHS_IN[unit], day=1)
    return start, _shifted(start, unit, 1)


def _on_calendar(said: dict[str, str], now: datetime) -> Bounds:
    unit = next((unit for unit in ("day", "month", "quarter", "half") if unit in said), "year")
    month, day = _number(said.get("month", "1")), _number(said.get("day", "1"))
    if unit in ("quarter", "half"):
        month = (_number({"上": "1", "下": "2"}.get(said[unit], said[unit])) - 1) * _MONTHS_IN[unit] + 1
    if "year" in said:
        year = _number(said["year"])
    elif step := said.get("step"):
        year = now.year + _STEPS[step]
    elif said.get("which") == "next":
        year = now.year + (month <= now.month)
    elif said.get("which") == "this":
        year = now.year
    else:
        year = now.year - ((month, day) > (now.month, now.day) or ("which" in said and month == now.month))
    return _whole(datetime(year, month, day, tzinfo=now.tzinfo), unit)


def _end_of_year(said: dict[str, str], now: datetime) -> Bounds:
    """The first or the last months of a year: "the last quarter of 2024"."""
    start, end = _on_calendar(said, now)
    months = min(_MONTHS_IN[_UNITS.get(said["unit"], said["unit"])] * _number(said.get("count", "1")), 12)
    if said["edge"] in ("first", "前", "头"):
        return start, _shifted(start, "month", months)
    return _shifted(end, "month", -months), end


def _short_year(said: dict[str, str], now: datetime) -> Bounds:
    return _on_calendar({"year": str(now.year - (now.year - int(said["short"])) % 100)}, now)


def _part_of_year(said: dict[str, str], now: datetime) -> Bounds:
    start = _on_calendar(said, now)[0]
    first, last = {"early": (0, 4), "mid": (5, 7), "late": (8, 12)}[said["part"]]
    return _shifted(start, "month", first), _shifted(start, "month", last)


def _numeric(said: dict[str, str], now: datetime) -> Bounds:
    """25/03/2024 or 03/25/2024. One that could be either is no period, rather than perhaps the wrong one."""
    month, day = sorted((int(said["one"]), int(said["other"])))
    if month != day <= 12:
        raise ValueError("ambiguous")
    return _whole(datetime(int(said["year"]), month, day, tzinfo=now.tzinfo), "day")


def _unit(said: dict[str, str]) -> str:
    return _UNITS.get(unit := said.get("unit", "day"), unit)


def _stepped(said: dict[str, str], now: datetime) -> Bounds:
    return _whole(_shifted(now, _unit(said), _STEPS[said.get("step", "this")]), _unit(said))


def _night(said: dict[str, str], now: datetime) -> Bounds:
    """From yesterday's start, since a record that has only a date is at midnight, to this morning."""
    today = _whole(now, "day")[0]
    return today - timedelta(days=1), today + timedelta(hours=8)


def _back(said: dict[str, str], now: datetime) -> datetime:
    unit = _unit(said)
    if said.get("count") == "半":
        return _shifted(now, *{"year": ("month", -6), "month": ("day", -15)}.get(unit, (unit, -1)))
    return _shifted(now, unit, -_number(said.get("count", "1")))


def _ago(said: dict[str, str], now: datetime) -> Bounds:
    return _whole(_back(said, now), "month" if said["count"] == "半" else _unit(said))


def _rolling(said: dict[str, str], now: datetime) -> Bounds:
    start = _back(said, now)
    return start if _unit(said) in ("hour", "day") else _whole(start, "day")[0], _whole(now, "day")[1]


def _weekday(said: dict[str, str], now: datetime) -> Bounds:
    name, step = said["weekday"], said.get("step")
    day = _WEEKDAYS.index(name[:3]) if name.isascii() else min("一二三四五六日天".index(name), 6)
    ahead = day - now.weekday()
    if step == "last":
        ahead = -(-ahead % 7 or 7)
    elif step:
        ahead += 7 * _STEPS[step]
    else:
        ahead = -(-ahead % 7)
    return _whole(now + timedelta(days=ahead), "day")


def _form(pattern: str) -> str:
    return re.sub(r"\{([A-Z<>]+)\}", lambda match: _PIECES[match[1]], pattern)


# Kept as strings, which `re` compiles when a text first has a hint of a date: most queries have none.
Form = tuple[str, Callable[[dict[str, str], datetime], Bounds]]


def _forms(*forms: Form) -> list[Form]:
    return [(_form(pattern), read) for pattern, read in forms]


_NUMERIC = _forms(
    (r"{<}(?P<year>{YEAR})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:[t ]\d\d:\d\d(?::\d\d)?)?{>}", _on_calendar),
    (r"{<}(?P<year>{YEAR})[-/](?P<month>\d\d){>}", _on_calendar),
    (r"{<}(?P<month>\d\d?)/(?P<year>{YEAR}){>}", _on_calendar),
    (r"{<}(?P<one>\d\d?)[-/.](?P<other>\d\d?)[-/.](?P<year>{YEAR}){>}", _numeric),
    (r"{<}(?P<year>{YEAR})(?:{>}|(?=-{YEAR}{>}))", _on_calendar),
    (r"(?<=(?<![\w-])\d{4}-)(?<=(?:19|20)\d\d-)(?P<year>{YEAR}){>}", _on_calendar),
    (r"(?:(?<![\w'])'|(?:(?<=\bin )|(?<=\bsince )|(?<=\b0\d and ))(?=0))(?P<short>\d\d){>}", _short_year),
    (r"{<}(?:{DAY}-)?{MONTH}-(?P<year>{YEAR}){>}", _on_calendar),
    (r"{<}{DAY} (?:of )?{MONTH}{OF}{>}", _on_calendar),
    (r"{<}{MONTH}\.? {DAY}{OF}{>}", _on_calendar),
    (r"{<}q(?P<quarter>[1-4]){OF}{>}", _on_calendar),
    (r"{<}(?P<year>{YEAR})[- ]?q(?P<quarter>[1-4]){>}", _on_calendar),
)
_WORDED = _forms(
    (r"{<}(?:(?P<which>last|this|next) )?{MONTH}{OF}{>}", _on_calendar),
    (r"{<}(?P<quarter>first|second|third|fourth|[1-4])(?:st|nd|rd|th)? quarter{OF}{>}", _on_calendar),
    (r"{<}(?P<half>first|second) half(?= of (?:\d|last|this)){OF}{>}", _on_calendar),
    (
        r"{<}(?:the )?(?P<edge>first|last|final) (?:{COUNT} )?(?P<unit>month|quarter|half)s?"
        r"(?= of (?:{YEAR}|(?:last|this) year)){OF}{>}",
        _end_of_year,
    ),
    (r"{<}(?P<part>early|mid|late)(?:dle of |[- ])(?:(?P<year>{YEAR})|(?P<step>last|this) year){>}", _part_of_year),
    (r"{<}(?P<step>today|tonight|(?:day before )?yesterday|tomorrow)(?:'s)?{>}", _stepped),
    (r"{<}this (?:morning|afternoon|evening){>}", _stepped),
    (r"{<}(?:last night|overnight){>}|昨晚|昨夜", _night),
    (r"{<}(?P<step>this|current|last|previous|next) (?P<unit>week|month|quarter|year)(?:'s)?{>}", _stepped),
    (r"{<}(?P<unit>week|month|year)[- ]to[- ]date{>}", _stepped),
    (r"{<}(?:the )?(?:last|past|previous) {COUNT} {UNIT}s?{>}", _rolling),
    (r"{<}(?:the last|(?:the )?past) {UNIT}{>}(?! of)", _rolling),
    (r"{<}{COUNT} {UNIT}s? ago{>}", _ago),
    (r"{<}(?:(?P<step>last|this|next) )?(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day){>}", _weekday),
)
_CHINESE = _forms(
    (r"{NIAN}的? ?(?P<edge>[前头]|最?后)(?P<count>\d\d?|[一两三四五六七八九十])个?(?P<unit>月|季度)", _end_of_year),
    (r"{NIAN}度?", _on_calendar),
    (
        r"(?:{NIAN}的? ?)?(?<![\d一二三四五六七八九十])(?P<month>\d\d?|十[一二]?|[一二三四五六七八九]) ?月份?"
        r"(?: ?(?P<day>\d\d?|[一二三四五六七八九十]{1,3}) ?[日号](?![泵机炉线]))?",
        _on_calendar,
    ),
    (r"(?:{NIAN}的? ?)?第?(?P<quarter>[一二三四1-4])季度", _on_calendar),
    (r"(?:{NIAN}的? ?)?(?P<half>[上下])半年", _on_calendar),
    (r"(?P<step>[今昨明后]|大?前)天|[今]日|今[早晚晨]", _stepped),
    (r"(?P<step>[昨明])日", _stepped),
    (r"(?<![加以晚早马一])(?P<step>上上|[本这上下])一?个?(?P<unit>周(?!期|围)|星期|礼拜|月|季度)", _stepped),
    (r"(?:最近|过去|近|这(?![一1]个?[周月])|(?<![之以目])前)的? ?{SHU}{DANWEI}", _rolling),
    (r"{SHU}{DANWEI}以?内", _rolling),
    (r"(?<!\d)(?!{YEAR})(?:{SHU}(?:(?<=个)|(?!月)){DANWEI})[之以]?前", _ago),
    (r"(?:(?P<step>上上|[本这上下])个?)?(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天])(?![次共直些般])", _weekday),
)
