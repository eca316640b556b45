from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

import passdown
from passdown.importing import dates

SPELLINGS = {
    "%Y-%m-%d %H:%M:%S": dates.ANY,
    "%Y/%m/%d %I:%M:%S %p": dates.ANY,
    "%Y年%m月%d日 %H时%M分%S秒": dates.ANY,
    "%Y%m%d%H%M%S": dates.ANY,
    "%d-%b-%y %H:%M:%S": dates.ANY,
    "%A, %B %d, %Y %H:%M:%S": dates.ANY,
    "%d.%m.%Y %H:%M:%S": "dayfirst",
    "%m/%d/%y %I:%M:%S %p": "monthfirst",
    "%y/%m/%d %H:%M:%S": "yearfirst",
}


@given(st.datetimes(datetime(1970, 1, 1), datetime(2068, 1, 1)), st.sampled_from(list(SPELLINGS)))
def test_any_moment_is_read_back_from_any_spelling(moment, spelling):
    assert dates.parse(moment.strftime(spelling), SPELLINGS[spelling]) == moment.replace(microsecond=0)


@given(st.text("0123456789-/.:, 年月日十时TZapm+", max_size=30))
def test_no_text_makes_the_parser_fail(text):
    assert isinstance(dates.parse(text, "dayfirst"), datetime | None)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("2025/3/2 下午3:05", "2025-03-02T15:05:00"),
        ("2025年3月2日 上午12:10", "2025-03-02T00:10:00"),
        ("２０２５－０３－０２", "2025-03-02T00:00:00"),
        ("2nd Sept 2025", "2025-09-02T00:00:00"),
        ("45718.75", "2025-03-02T18:00:00"),
        ("1740873600000", "2025-03-02T00:00:00+00:00"),
        ("2025-03-02T14:30:00.5+05:30", "2025-03-02T14:30:00.500000+05:30"),
    ],
)
def test_other_spellings(text, meant):
    assert dates.parse(text, dates.ANY).isoformat() == meant


@pytest.mark.parametrize("text", ["2025-02-30", "2025-03-02 25:00", "10.0.0.1", "1234.5", "soon", "0000-00-00"])
def test_what_is_no_date_is_not_read_as_one(text):
    assert dates.parse(text, "dayfirst") is None


def test_ambiguous_days_and_months_are_asked_about(load, stored):
    sheet = "Date,Text\n03/03/2025,a leak\n01/02/2025,a noise\n"
    with pytest.raises(passdown.InvalidInput, match=r"01/02/2025 on line 3.*--dayfirst if it is 1 February 2025"):
        load(sheet)
    assert stored() == []
    load(sheet, dates="monthfirst")
    assert stored()[1].at.date() == date(2025, 1, 2)


def test_one_late_row_or_another_column_settles_the_order(load, stored):
    load("Date,Closed,Text\n" + "01/02/2025,,leak\n" * 2100 + "01/02/2025,13/02/2025,noise\n")
    assert {each.at.date() for each in stored()} == {date(2025, 2, 1)}


def test_dates_in_both_orders_are_refused(load):
    with pytest.raises(passdown.InvalidInput, match="different orders"):
        load("Date,Text\n13/02/2025,leak\n02/14/2025,noise\n")


def test_a_two_digit_year_in_front_is_not_taken_for_a_day(load, stored):
    sheet = "日期,描述\n25/03/02,漏水\n25/03/14,异响\n"
    with pytest.raises(passdown.InvalidInput, match="--yearfirst"):
        load(sheet)
    load(sheet, dates="yearfirst")
    assert stored()[1].at.date() == date(2025, 3, 14)
