import json
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import passdown


def value(mem, attribute="pressure", subject="EQP-01", **when):
    fact = mem.facts.get(subject, attribute, **when)
    return fact and fact.value


def test_the_last_value_is_current_and_each_earlier_one_is_found_by_its_date(mem):
    for pressure, day in [(25, "2025-01-01"), (30, "2025-02-01"), (28, "2025-03-01")]:
        mem.facts.set("EQP-01", "pressure", pressure, valid_from=day)

    assert value(mem) == 28
    assert [value(mem, at=day) for day in ("2024-12-31", "2025-01-31", "2025-02-01")] == [None, 25, 30]
    history = mem.facts.history("EQP-01", "pressure")
    assert [(fact.value, fact.version) for fact in history] == [(25, 1), (30, 2), (28, 3)]
    assert [fact.valid_to for fact in history] == [history[1].valid_from, history[2].valid_from, None]


def test_a_late_correction_leaves_what_was_known_before(mem, clock):
    for told, pressure, since in [("01-01", 10, "01-01"), ("05-01", 50, "05-01"), ("06-01", 30, "03-01")]:
        clock.set(f"2025-{told}")
        mem.facts.set("EQP-01", "pressure", pressure, valid_from=f"2025-{since}")

    assert value(mem) == 50
    assert value(mem, at="2025-04-15") == 30
    assert value(mem, at="2025-04-15", known_at="2025-05-20") == 10
    assert len(mem.facts.history("EQP-01", "pressure", known_at="2025-05-20")) == 2


def test_a_change_leaves_other_attributes_and_other_tools_alone(mem, clock):
    mem.facts.set("ETCH-03", "pressure", 25)
    mem.facts.set("ETCH-03", "temperature", 60)
    mem.facts.set("ETCH-30", "pressure", 40)
    clock.advance(days=1)
    mem.facts.set("ETCH-03", "pressure", 28)

    assert {name: fact.value for name, fact in mem.facts.of("ETCH-03").items()} == {"pressure": 28, "temperature": 60}
    assert value(mem, subject="ETCH-30") == 40
    assert mem.facts.of("ETCH-003") == {}


def test_a_subject_matches_without_case_or_width_and_by_a_late_alias(mem):
    mem.facts.set("etch-03", "Pressure", 25)
    mem.facts.set("3号刻蚀机", "temperature", 60)
    mem.alias("3号刻蚀机", "ETCH-03")

    assert value(mem, subject="ＥＴＣＨ－０３") == value(mem, subject="3号刻蚀机") == 25
    assert set(mem.facts.of("ETCH-03")) == {"Pressure", "temperature"}


def test_a_profile_belongs_to_one_exact_id(mem):
    mem.facts.set("ENG001", "phone", "555-0101")

    assert mem.facts.profile("ENG001")["phone"].value == "555-0101"
    assert mem.facts.profile("eng001") == {}


@pytest.mark.parametrize(
    "given", [None, True, 1, 1.0, -0.0, 10**30, 1e-9, "", "007", "压\0力", [1, "1", None], {"z": 1, "a": {"b": []}}]
)
def test_a_value_comes_back_exactly_as_given(mem, given):
    mem.facts.set("EQP-01", "x", given)

    assert json.dumps(mem.facts.get("EQP-01", "x").value) == json.dumps(given)
    assert mem.ledger.verify().ok


@pytest.mark.parametrize(
    "given", [float("nan"), (1, 2), {1: "a"}, {"a"}, b"x", date(2025, 1, 1), "\ud800", 10**5000], ids=type
)
def test_a_value_that_would_not_come_back_is_refused(mem, given):
    before = mem.ledger.head()
    with pytest.raises(passdown.InvalidInput, match="value"):
        mem.facts.set("EQP-01", "x", given)
    assert mem.ledger.head() == before


def test_a_bare_date_starts_a_write_and_ends_a_read_in_the_stores_zone(mem):
    fact = mem.facts.set("EQP-01", "pressure", 1, valid_from=date(2025, 3, 1), valid_to="2025-03-03")
    mem.facts.set("EQP-01", "power", 2, valid_from="2025-03-01T15:00")

    assert fact.valid_from == datetime(2025, 2, 28, 16, tzinfo=UTC)
    assert value(mem, "power", at="2025-03-01") == 2
    assert (value(mem, at="2025-03-02"), value(mem, at="2025-03-03T00:00")) == (1, None)
    with pytest.raises(passdown.InvalidInput, match="must be after"):
        mem.facts.set("EQP-01", "pressure", 1, valid_from="2025-03-01", valid_to="2025-03-01")


def test_saying_the_same_again_writes_nothing(mem, clock):
    mem.facts.set("EQP-01", "pressure", 1, valid_from="2025-01-01")
    head = mem.ledger.head()
    clock.advance(days=1)
    mem.facts.set("EQP-01", "pressure", 1, valid_from="2025-01-01")
    mem.facts.set("EQP-01", "pressure", 1)

    assert mem.ledger.head() == head
    assert mem.facts.set("EQP-01", "pressure", True).version == 2


def test_a_retraction_ends_a_value_and_keeps_its_past(mem):
    mem.facts.set("EQP-01", "pressure", 25, valid_from="2025-01-01")
    mem.facts.retract("EQP-01", "pressure", valid_from="2025-06-01")

    assert (value(mem), value(mem, at="2025-05-31"), mem.facts.of("EQP-01")) == (None, 25, {})
    assert [fact.retracted for fact in mem.facts.history("EQP-01", "pressure")] == [False, True]
    with pytest.raises(passdown.NotFound):
        mem.facts.retract("EQP-01", "presure")


@pytest.mark.parametrize("valid_from", [None, "2024-01-01", "2026-01-01"])
def test_of_two_writers_who_read_the_same_version_the_second_is_refused(mem, valid_from):
    seen = mem.facts.set("EQP-01", "pressure", 25, valid_from="2025-01-01", expected_version=0).version
    mem.facts.set("EQP-01", "pressure", 30, valid_from=valid_from, expected_version=seen)

    for stale in (0, seen, 9):
        with pytest.raises(passdown.Conflict, match="version 2"):
            mem.facts.set("EQP-01", "pressure", 35, valid_from=valid_from, expected_version=stale)


def test_the_version_that_get_shows_can_always_be_written_over(mem):
    mem.facts.set("EQP-01", "pressure", 50, valid_from="2025-05-01")
    mem.facts.set("EQP-01", "pressure", 30, valid_from="2025-03-01")

    seen = mem.facts.get("EQP-01", "pressure").version
    assert mem.facts.set("EQP-01", "pressure", 55, expected_version=seen).version == 3


def test_changes_pair_each_new_value_with_the_one_it_displaced(mem, clock):
    clock.set("2025-01-01")
    mem.facts.set("EQP-01", "pressure", 25)
    mem.facts.set("EQP-01", "power", 900)
    clock.set("2025-03-01")
    mem.facts.set("EQP-01", "pressure", 30)

    assert [(old.value, new.value) for old, new in mem.facts.changes(since="2025-02-01")] == [(25, 30)]


def naive(entries, day, known):
    """Paint each entry over a calendar, in the order they were told."""
    told = {start: (order, length, said) for order, (start, length, said) in enumerate(entries[: known + 1])}
    days = {}
    for start, (_, length, said) in sorted(told.items(), key=lambda item: item[1][0]):
        end = start + length if length else min([other for other in told if other > start], default=99)
        days.update(dict.fromkeys(range(start, end), said))
    return days.get(day)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 3), st.booleans()), min_size=1, max_size=7))
def test_every_reading_on_both_axes_agrees_with_a_naive_model(writes):
    origin, entries = datetime(2025, 1, 1, tzinfo=UTC), []
    with passdown.open(":memory:", clock=lambda: origin + timedelta(hours=len(entries))) as mem:
        for number, (start, length, retracts) in enumerate(writes, 1):
            span = {"valid_from": origin + timedelta(start), "valid_to": length and origin + timedelta(start + length)}
            span["valid_to"] = span["valid_to"] or None
            if retracts and entries:
                mem.facts.retract("EQP-01", "pressure", **span)
            else:
                mem.facts.set("EQP-01", "pressure", number, **span)
            entries.append((start, length, None if retracts and entries else number))

        for known in range(len(entries)):
            moment = origin + timedelta(hours=known)
            read = [value(mem, at=origin + timedelta(day), known_at=moment) for day in range(-1, 11)]
            assert read == [naive(entries, day, known) for day in range(-1, 11)]


def test_a_machine_whose_clock_is_behind_sees_and_follows_the_last_change(mem, clock):
    mem.facts.set("EQP-01", "pressure", 0)
    clock.advance(seconds=2)
    mem.facts.set("EQP-01", "pressure", 1)
    clock.advance(seconds=-1)
    seen = mem.facts.get("EQP-01", "pressure")
    mem.facts.set("EQP-01", "pressure", seen.value + 1, expected_version=seen.version)
    clock.advance(seconds=10)

    assert value(mem) == 2
