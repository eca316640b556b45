import pytest
from hypothesis import given
from hypothesis import strategies as st

from passdown.text.quantities import Quantity, Spec, find, spec_of


def test_numbers_are_found_with_their_units_but_not_in_ids_or_dates():
    text = "ETCH-03 on 2025-03-02 at 14:30: 压力520mTorr，1,200 W, -20 nm, 61℃, 28 mJ/cm2, 3号机"
    assert list(map(str, find(text))) == ["520 mTorr", "1200 W", "-20 nm", "61 °C", "28 mJ/cm2"]


@pytest.mark.parametrize(
    ("given_", "unit", "said"),
    [(Quantity(0.52, "Torr"), "mTorr", "520 mTorr"), (Quantity(212, "°F"), "°C", "100 °C"), (Quantity(5), "W", "5 W")],
)
def test_units_convert(given_, unit, said):
    assert str(given_.to(unit)) == said


def test_a_power_is_no_pressure_and_a_milliwatt_no_megawatt():
    assert Quantity(5, "W").to("mTorr") is None
    assert Quantity(1, "MW").to("mW").value == pytest.approx(1e9)


@pytest.mark.parametrize(
    ("value", "spec"),
    [
        (500, Spec("", 500)),
        ("500 mTorr", Spec("mTorr", 500)),
        ("500 ± 10 mTorr", Spec("mTorr", 500, 490, 510)),
        ("500 mTorr ±2%", Spec("mTorr", 500, 490, 510)),
        ("480-520 mTorr", Spec("mTorr", None, 480, 520)),
        ("≤ 5 nm", Spec("nm", None, None, 5)),
        ({"value": 40, "unit": "rpm", "tolerance": 2}, Spec("rpm", 40, 38, 42)),
        ("see the manual", None),
        (True, None),
    ],
)
def test_a_spec_is_read_in_the_ways_that_sheets_write_it(value, spec):
    assert spec_of(value) == spec


@given(st.floats(-1e6, 1e6), st.permutations(["Pa", "Torr", "mTorr", "psi", "bar"]))
def test_converting_there_and_back_changes_nothing(value, units):
    assert Quantity(value, units[0]).to(units[1]).to(units[0]).value == pytest.approx(value)
