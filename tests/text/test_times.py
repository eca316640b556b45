from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

import passdown
from passdown.text.times import Calendar, zone_named

# Sao Paulo used to skip midnight and repeat the hour before it; Lord Howe shifts by half an hour.
calendars = st.sampled_from(["UTC", "Asia/Shanghai", "America/Sao_Paulo", "Australia/Lord_Howe"]).map(
    lambda name: Calendar(zone_named(name), lambda: datetime.now(UTC))
)
days = st.dates(date(1900, 1, 1), date(2200, 1, 1)) | st.sampled_from(
    [date(2018, 2, 17), date(2018, 11, 3), date(2018, 11, 4)]
)


@given(calendars, days)
def test_days_meet_without_a_gap_or_an_overlap(calendar, day):
    following = date.fromordinal(day.toordinal() + 1)

    assert calendar.end(day) + 1 == calendar.start(following.isoformat())
    assert calendar.show(calendar.start(day)).date() == calendar.show(calendar.end(day)).date() == day


@given(calendars, st.datetimes(datetime(2, 1, 1), datetime(9998, 1, 1), timezones=st.just(UTC)))
def test_a_moment_survives_to_the_microsecond(calendar, moment):
    assert calendar.start(moment) == calendar.end(moment.isoformat())
    assert calendar.show(calendar.start(moment)).astimezone(UTC) == moment


@given(calendars, st.sampled_from([date.min, date.max, "9999-12-31", datetime.max]))
def test_the_ends_of_time_can_be_stored_and_shown(calendar, when):
    assert calendar.show(calendar.end(when)).year in (1, 9999)


@pytest.mark.parametrize("when", ["03/04/2025", "2025-02-30", "", "yesterday", 1700000000])
def test_what_is_not_an_iso_time_is_refused(when):
    with pytest.raises(passdown.InvalidInput, match=r"^since "):
        Calendar(UTC, datetime.now).start(when, "since")


def test_a_clock_without_a_zone_and_an_unknown_zone_are_refused():
    with pytest.raises(passdown.InvalidInput, match="clock"):
        passdown.open(":memory:", clock=datetime.now)
    with pytest.raises(passdown.InvalidInput, match="IANA"):
        passdown.open(":memory:", settings=passdown.Settings(timezone="Beijing"))
