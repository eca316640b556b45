from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from hypothesis import given
from hypothesis import strategies as st

from passdown.briefing.period import period_of
from passdown.text.times import Calendar

ZONES = st.sampled_from(["Asia/Shanghai", "America/New_York", "Australia/Lord_Howe"]).map(ZoneInfo)


@given(st.datetimes(datetime(2024, 1, 1), datetime(2027, 1, 1), timezones=st.just(UTC)), ZONES, st.integers(1, 5000))
def test_a_shift_or_a_length_lasts_its_hours_even_when_the_clocks_change(now, zone, hours):
    calendar = Calendar(zone, lambda: now)
    for period in (period_of(calendar, None, None, hours), period_of(calendar, f"{hours}h", None, 12)):
        assert period.since.astimezone(UTC) == now - timedelta(hours=hours)
        assert period.holds(now)
        assert not period.holds(now + timedelta(microseconds=1))


def test_a_date_alone_is_that_day_and_days_before_it_are_whole(mem):
    assert mem.brief(at="2025-03-02").text.startswith("Shift passdown, 2025-03-02 00:00 to 2025-03-02 23:59")
    assert mem.brief(since="7d", at="2025-03-07").text.startswith("Shift passdown, 2025-03-01 00:00 to")


def test_the_ends_of_time_are_periods_too(mem):
    mem.remember("ETCH-03 door cleaned", ref="WO-1")
    assert "[WO-1]" in mem.brief(since="999999w", at="9999-12-31").text
    assert mem.brief(at="0001-01-01").citations == ()
