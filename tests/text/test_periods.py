from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from passdown.text.periods import find

NOW = datetime(2025, 7, 23, 10, tzinfo=ZoneInfo("Asia/Shanghai"))  # a Wednesday


def days(text, now=NOW):
    return [tuple(edge and edge.date().isoformat() for edge in (each.start, each.end)) for each in find(text, now)]


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("cost in 2010", "2010-01-01", "2011-01-01"),
        ("2010 年的费用", "2010-01-01", "2011-01-01"),
        ("what was it in March?", "2025-03-01", "2025-04-01"),
        ("in November", "2024-11-01", "2024-12-01"),
        ("in May", "2025-05-01", "2025-06-01"),
        ("cost in Mar-2024", "2024-03-01", "2024-04-01"),
        ("on 12-Mar-2024", "2024-03-12", "2024-03-13"),
        ("since the start of 2021", "2021-01-01", None),
        ("from the beginning of March", "2025-03-01", None),
        ("since the end of 2021", "2022-01-01", None),
        ("before the end of 2021", None, "2022-01-01"),
        ("2021年初以来", "2021-01-01", None),
        ("2021年底以来", "2022-01-01", None),
        ("去年三月", "2024-03-01", "2024-04-01"),
        ("March 5th, 2024", "2024-03-05", "2024-03-06"),
        ("２０２５年３月２日", "2025-03-02", "2025-03-03"),
        ("on 2025-03-02", "2025-03-02", "2025-03-03"),
        ("25/03/2024", "2024-03-25", "2024-03-26"),
        ("in the last quarter of 2021", "2021-10-01", "2022-01-01"),
        ("the first two months of last year", "2024-01-01", "2024-03-01"),
        ("the last six months of 2021", "2021-07-01", "2022-01-01"),
        ("2021年前三个月", "2021-01-01", "2021-04-01"),
        ("since mid-2021", "2021-06-01", None),
        ("in late 2021", "2021-09-01", "2022-01-01"),
        ("since early March", "2025-03-01", None),
        ("since about 2021", "2021-01-01", None),
        ("over the two years to June 2021", "2019-07-01", "2021-07-01"),
        ("in the year ending March 2021", "2020-04-01", "2021-04-01"),
        ("in the 3 months after May 2021", "2021-06-01", "2021-09-01"),
        ("since '21", "2021-01-01", None),
        ("leaks in 09", "2009-01-01", "2010-01-01"),
        ("Q4 2024", "2024-10-01", "2025-01-01"),
        ("去年第一季度", "2024-01-01", "2024-04-01"),
        ("yesterday", "2025-07-22", "2025-07-23"),
        ("last Wednesday", "2025-07-16", "2025-07-17"),
        ("上周二", "2025-07-15", "2025-07-16"),
        ("last week", "2025-07-14", "2025-07-21"),
        ("上个月", "2025-06-01", "2025-07-01"),
        ("最近三天", "2025-07-20", "2025-07-24"),
        ("in the last 6 months", "2025-01-23", "2025-07-24"),
        ("3 weeks ago", "2025-06-30", "2025-07-07"),
        ("3个月前", "2025-04-01", "2025-05-01"),
        ("since 2003", "2003-01-01", None),
        ("2003年以来", "2003-01-01", None),
        ("after 2008", "2009-01-01", None),
        ("3月之前", None, "2025-03-01"),
        ("as of 2024-01-01", None, "2024-01-02"),
        ("between 2003 and 2005", "2003-01-01", "2006-01-01"),
        ("2003-2005", "2003-01-01", "2006-01-01"),
        ("from November to February 2024", "2023-11-01", "2024-03-01"),
        ("从2024年11月到2月", "2024-11-01", "2025-03-01"),
    ],
)
def test_a_period_is_read_as_people_mean_it(text, start, end):
    assert days(text) == [(start, end)]


@pytest.mark.parametrize(
    "text",
    [
        "WO-20250723-8841",
        "WO-2025-07-01",
        "runs at 2000 rpm",
        "in 2010 rpm steps",
        "it may leak",
        "last time",
        "上次怎么处理的",
        "order 2010",
        "3号泵",
        "2025-02-30",
        "03/04/2024",
        "保养周期",
    ],
)
def test_what_only_looks_like_a_time_is_none(text):
    assert days(text) == []


def test_two_periods_that_are_compared_stay_two():
    assert (
        days("compare 2009 to 2010")
        == days("2009 compared to 2010")
        == [("2009-01-01", "2010-01-01"), ("2010-01-01", "2011-01-01")]
    )


def test_the_span_covers_the_preposition():
    text = "ＥＴＣＨ leaks since March 2024?"
    assert text[slice(*find(text, NOW)[0].span)] == "since March 2024"


@given(st.dates(datetime(1900, 1, 1).date(), datetime(2099, 12, 31).date()))
def test_every_spelling_of_a_day_is_that_day(day):
    spellings = [day.isoformat(), f"{day.year}年{day.month}月{day.day}日", f"{day.day} {day:%B} {day.year}"]
    for text in spellings:
        (period,) = find(text, NOW)
        assert (period.start.date(), (period.end - period.start).days) == (day, 1)


PIECES = [
    "since",
    "before",
    "between",
    "and",
    "to",
    "last",
    "0",
    "9999",
    "2024",
    "29",
    "31",
    "feb",
    "may",
    "years",
    "ago",
    "去年",
    "十",
    "二十九",
    "月",
    "日",
    "前",
    "到",
    "半",
    "个",
    "周",
    "-",
    "/",
    "q1",
]


@given(st.lists(st.sampled_from([*PIECES, " "]), max_size=10), st.sampled_from(["", " "]))
def test_any_text_gives_ordered_periods_that_do_not_overlap(pieces, joint):
    found = find(joint.join(pieces), NOW)
    assert all(each.start <= each.end for each in found if each.start and each.end)
    edges = [edge for each in found for edge in each.span]
    assert edges == sorted(edges)
