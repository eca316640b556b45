"""Numbers with units: finding them in text, converting them, and reading a spec's target and limits."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

from passdown.text.folding import narrow


class Unit(NamedTuple):
    dimension: str
    factor: float
    offset: float = 0.0


_TORR = 101325 / 760
_SCALES: dict[str, dict[str, float]] = {
    "pressure": {"Pa 帕": 1, "hPa mbar": 100, "kPa 千帕": 1e3, "MPa 兆帕": 1e6, "bar": 1e5, "atm": 101325}
    | {"Torr mmHg 托": _TORR, "mTorr 毫托": _TORR / 1000, "psi": 6894.757293168},
    "power": {"mW": 1e-3, "W watt watts 瓦": 1, "kW 千瓦": 1e3, "MW": 1e6},
    "voltage": {"mV": 1e-3, "V volt volts 伏": 1, "kV": 1e3},
    "current": {"mA": 1e-3, "A amp amps": 1},
    "length": {"Å": 1e-10, "nm 纳米": 1e-9, "um μm 微米": 1e-6, "mm 毫米": 1e-3, "cm 厘米": 1e-2, "m 米": 1},
    "time": {"ms": 1e-3, "s sec secs second seconds 秒": 1, "min mins minute minutes 分钟": 60}
    | {"h hr hrs hour hours 小时": 3600, "day days 天": 86400},
    "gas flow": {"sccm": 1, "slm slpm": 1e3},
    "flow": {"mL/min": 1e-3, "L/min lpm": 1, "m3/h": 1000 / 60, "L/h": 1 / 60},
    "rate": {"Å/min": 0.1, "nm/min": 1, "nm/s": 60, "Å/s": 6, "um/min μm/min": 1e3},
    "frequency": {"Hz": 1, "kHz": 1e3, "MHz": 1e6},
    "rotation": {"rpm r/min 转": 1},
    "dose": {"mJ/cm2": 1, "J/cm2": 1e3},
    "mass": {"g": 1e-3, "kg": 1},
    "share": {"%": 1, "ppm": 1e-4},
}
_UNITS = {
    spelling: Unit(dimension, factor)
    for dimension, scales in _SCALES.items()
    for spellings, factor in scales.items()
    for spelling in spellings.split()
}
_UNITS |= dict.fromkeys(("°C", "C", "degC", "度", "摄氏度"), Unit("temperature", 1, 273.15))
_UNITS |= dict.fromkeys(("°F", "F", "degF"), Unit("temperature", 5 / 9, 459.67 * 5 / 9))
_UNITS |= {"K": Unit("temperature", 1)}
# Case is forgiven, except where it is the only difference: mW and MW.
_WITHOUT_CASE = {name.lower(): unit for name, unit in _UNITS.items() if name not in ("mW", "MW", "A", "K")}

_NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d{1,18})(?:\.\d{1,18})?(?:[eE][-+]?\d{1,2}(?!\d))?"
_CHINESE_UNITS = "|".join(sorted((name for name in _UNITS if name[0] > "\u3000"), key=len, reverse=True))
_QUANTITY = re.compile(
    rf"(?<![A-Za-z0-9_.#/])(?<![A-Za-z0-9]-)(?<!\d[:,])(?P<number>-?{_NUMBER})(?![\d号]|[-/:.]\d)"
    rf"(?: ?(?P<unit>[°%Åμ]?[A-Za-z]{{1,8}}(?:3?/[A-Za-z]{{1,4}}[23]?)?(?![A-Za-z0-9-])|[%Å]|{_CHINESE_UNITS}))?"
)
_SIGNED, _SPELT = rf"[-+]?{_NUMBER}", r"[^\d\s±~(][^\s±~(]{0,11}?"
_SPEC = re.compile(
    rf"""(?P<bound>[<>≤≥]=?|max\.?|min\.?)?\s*(?P<first>{_SIGNED})\s*(?P<unit>{_SPELT})??\s*
    (?:\(?(?:±|\+/?-)\s*(?P<margin>{_NUMBER})\s*(?P<of>{_SPELT})?\)?
      |(?:[-~]|to|到|至)\s*(?P<second>{_SIGNED})\s*(?P<both>{_SPELT})?)?""",
    re.VERBOSE,
)
_LONGEST_SPEC = 80


@dataclass(frozen=True, slots=True)
class Quantity:
    value: float
    unit: str = ""
    span: tuple[int, int] = (0, 0)
    """Its place in `narrow(text)`."""

    def __str__(self) -> str:
        return f"{shown(self.value)}{'' if self.unit == '%' else ' '}{self.unit}".strip()

    def to(self, unit: str) -> "Quantity | None":
        """The same amount in another unit, or None if that measures something else. No unit is taken as any."""
        mine, other = unit_named(self.unit), unit_named(unit)
        if mine and other:
            if mine.dimension != other.dimension:
                return None
            if mine != other:
                return Quantity((self.value * mine.factor + mine.offset - other.offset) / other.factor, unit)
        elif self.unit and unit and self.unit.lower() != unit.lower():
            return None
        return Quantity(self.value, unit or self.unit)


@dataclass(frozen=True, slots=True)
class Spec:
    """A target, limits, or both."""

    unit: str
    target: float | None = None
    low: float | None = None
    high: float | None = None

    def admits(self, value: float) -> bool | None:
        """Whether a value in this unit is within the limits, or None if there are none."""
        if self.low is None and self.high is None:
            return None
        value = _rounded(value)
        return (self.low is None or _rounded(self.low) <= value) and (self.high is None or value <= _rounded(self.high))

    def reference(self, value: float) -> float:
        """What a value is measured from: the target, else the nearer limit."""
        ends = [end for end in (self.low, self.high) if end is not None]
        return self.target if self.target is not None else min(ends, key=lambda end: abs(end - value))


def unit_named(name: str) -> Unit | None:
    return _UNITS.get(name) or _WITHOUT_CASE.get(name.lower())


def find(text: str) -> list[Quantity]:
    """The numbers in a text that are no part of an ID, a date or a time, each with its unit if that is a known one."""
    found = []
    for match in _QUANTITY.finditer(plain := narrow(text)):
        unit = match["unit"] if match["unit"] and unit_named(match["unit"]) else ""
        end = match.end() if unit else match.end("number")
        if not (plain[end : end + 1].isascii() and plain[end : end + 1].isalpha()):
            found.append(Quantity(_number(match["number"]), unit, (match.start(), end)))
    return found


def spec_of(value: object) -> Spec | None:
    """A fact's value as a spec: 500, "500 mTorr", "500 ± 10 mTorr", "480-520 mTorr", "≤ 5 nm" or a table of those."""
    if isinstance(value, dict):
        target, low, high, margin = (number_in(value.get(name)) for name in ("value", "min", "max", "tolerance"))
        target = number_in(value.get("target")) if target is None else target
        if target is not None and margin is not None:
            low, high = target - margin, target + margin
        return None if (target, low, high) == (None,) * 3 else Spec(str(value.get("unit", "")), target, low, high)
    if not isinstance(value, str):
        return None if (number := number_in(value)) is None else Spec("", number)
    match = _SPEC.fullmatch(narrow(value).strip()) if len(value) <= _LONGEST_SPEC else None
    if not match:
        return None
    first, unit = _number(match["first"]), match["unit"] or match["both"] or ""
    if match["second"]:
        return Spec(unit, None, *sorted((first, _number(match["second"]))))
    if match["margin"]:
        margin, of = _number(match["margin"]), match["of"] or unit
        if of == "%" and unit != "%":
            margin *= abs(first) / 100
        elif unit and of != unit:
            mine, other = unit_named(unit), unit_named(of)
            if not (mine and other and mine.dimension == other.dimension):
                return None
            margin *= other.factor / mine.factor
        return Spec(unit or of.strip("%"), first, first - margin, first + margin)
    if match["bound"]:
        return Spec(unit, high=first) if match["bound"].startswith(("<", "≤", "max")) else Spec(unit, low=first)
    return Spec(unit, first)


def number_in(value: object) -> float | None:
    """A JSON value as a number, if it is one. Text is not, whatever it looks like."""
    if isinstance(value, bool) or not isinstance(value, int | float) or abs(value) > 1e100:
        return None
    return float(value)


def shown(value: float) -> str:
    """To six figures, without the noise of binary fractions."""
    if value and not 1e-4 <= abs(value) < 1e15:
        return f"{value:.6g}"
    places = max(5 - math.floor(math.log10(abs(value))), 0) if value else 0
    written = f"{value + 0.0:.{places}f}"
    return written.rstrip("0").rstrip(".") if "." in written else written


def _rounded(value: float) -> float:
    return float(f"{value:.12g}")


def _number(written: str) -> float:
    return float(written.replace(",", ""))
