import pytest


@pytest.fixture
def plant(mem, clock):
    """Three days after a pressure was recorded."""
    mem.facts.set("ETCH-03", "pressure", "25 mTorr", valid_from="2025-01-01")
    clock.advance(days=3)
    return mem


@pytest.mark.parametrize(
    ("valid_from", "line"),
    [
        ("2025-07-26T08:30", "2025-07-26 08:30 pressure: 25 mTorr -> 28 mTorr [ETCH-03/pressure]"),
        ("2025-06-01", "2025-06-01 pressure: 25 mTorr -> 28 mTorr (recorded on 2025-07-26)"),
        ("2025-01-01", "2025-01-01 pressure: 25 mTorr -> 28 mTorr (corrected on 2025-07-26)"),
        ("2025-09-01", "2025-09-01 pressure: 25 mTorr -> 28 mTorr (not yet in force)"),
    ],
)
def test_a_change_shows_the_old_and_new_values_in_the_shift_it_was_told(plant, clock, valid_from, line):
    plant.facts.set("ETCH-03", "pressure", "28 mTorr", valid_from=valid_from)
    assert line in plant.brief().text
    assert [citation.kind for citation in plant.brief().citations] == ["fact"]
    assert plant.brief(about="CVD-07").citations == ()
    clock.advance(days=1)
    assert plant.brief().tools == ()


def test_a_scheduled_change_is_announced_in_its_last_week_and_when_it_takes_effect(plant, clock):
    plant.facts.set("ETCH-03", "pressure", "28 mTorr", valid_from="2025-09-01")
    clock.set("2025-08-28T10:00")
    assert [change.kind for change in plant.brief().tools[0].changes] == ["upcoming"]
    clock.set("2025-09-01T15:00")
    assert [change.kind for change in plant.brief().tools[0].changes] == ["changed"]


def test_a_retraction_is_a_change_and_the_same_value_again_is_none(plant, clock):
    plant.facts.set("ETCH-03", "pressure", "25 mTorr", source="new sheet")
    assert plant.brief().tools == ()
    clock.advance(hours=1)
    plant.facts.retract("ETCH-03", "pressure")
    assert "压力：25 mTorr -> 无" in plant.brief(language="zh").text


def test_loading_a_sheet_with_its_history_is_one_line(mem):
    for number in range(20):
        mem.facts.set(f"ETCH-{number}", "pressure", 25, valid_from="2025-01-01")
        mem.facts.set(f"ETCH-{number}", "pressure", 28, valid_from="2025-03-01")
        mem.facts.set(f"ETCH-{number}", "temperature", 60)
    assert mem.brief().tools == ()
    assert "not listed: 60." in mem.brief().text


def test_a_first_value_typed_in_is_listed(plant):
    plant.facts.set("ETCH-03", "gases", ["CF4", "氩"])
    assert 'gases: set to ["CF4", "氩"]' in plant.brief().text


def test_no_profile_is_in_a_brief(mem, clock):
    mem.facts.set("ENG001", "phone", "000-1")
    clock.advance(hours=1)
    mem.facts.set("ENG001", "phone", "000-2")
    for options in ({}, {"user": "ENG001"}, {"user": "ENG002", "about": "ENG001"}):
        assert "000-" not in repr(mem.brief(**options))
