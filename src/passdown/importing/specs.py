"""A sheet's rows as facts: one to a row in the long form, one to a cell in the wide form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from passdown import checks
from passdown.importing.grids import Row
from passdown.importing.orders import Reject
from passdown.importing.sheets import Sheet, Value
from passdown.importing.tables import Column
from passdown.packs import Pack
from passdown.records import Location
from passdown.text.folding import key

_LONGEST_QUANTITY = 9
"""More digits than this, with no unit, are a phone or a serial number."""

_ERROR = re.compile(r"#[A-Z/0]{3,8}[!?]|#{3,}")


@dataclass(frozen=True, slots=True)
class Spec:
    subject: str
    attribute: str
    value: Value
    valid_from: datetime | None
    valid_to: datetime | None
    location: Location


class _Unusable(Exception):
    """A row that would make a wrong fact. An exact value is not stored on a guess."""


def specs(sheet: Sheet, pack: Pack, now: datetime, reject: Reject) -> Iterator[Spec]:
    for row in sheet.rows():
        try:
            found = _of_row(sheet, row, pack, now)
        except _Unusable as error:
            reject(sheet.place(row), str(error), False)
        else:
            yield from found


def _of_row(sheet: Sheet, row: Row, pack: Pack, now: datetime) -> list[Spec]:
    if row.problem:
        raise _Unusable(row.problem.split(";")[0])
    layout, subject = sheet.layout, _name(sheet, row, "asset")
    start, end = _moment(sheet, row, "valid_from"), _moment(sheet, row, "valid_to")
    if end and end <= (start or now):
        raise _Unusable("it ends before it starts" if start else "it has ended, and does not say when it started")
    long = layout.one("attribute") is not None
    attribute, unit = (
        (sheet.table.words.read(_name(sheet, row, "attribute")), sheet.cell(row, "unit")) if long else (None, "")
    )
    found = []
    for column in layout.all("value", "meta", "text", "about", "id"):
        if sheet.table.words.is_blank(cell := row.cells[column.index]):
            continue
        if _ERROR.fullmatch(cell):
            raise _Unusable(f"{column.name} holds a spreadsheet's error ({cell})")
        if attribute is None:
            measured = column.header.unit and (column in sheet.numeric or cell[0].isdigit())
            name, its_unit = (column.header.bare, column.header.unit) if measured else (column.name, None)
        else:
            own = column is layout.one("value")
            name = attribute.bare if own else f"{attribute.bare} {column.header.bare}"
            its_unit = column.header.unit or ((unit or attribute.unit) if own or column.means("limit") else None)
            if unit and attribute.unit and key(unit) != key(attribute.unit):  # the brackets were part of its name
                name = name.replace(attribute.bare, attribute.name, 1)
        value = str(cell) if key(name) in pack.personal_attributes else _value(sheet, column, cell, its_unit)
        found.append(Spec(subject, name, value, start, end, sheet.place(row)))
    if not found:
        raise _Unusable("has no value")
    return found


def _value(sheet: Sheet, column: Column, cell: str, unit: str | None) -> Value:
    value = sheet.value(column, cell)
    if not unit:
        return str(cell) if cell.lstrip("+").isdigit() and len(cell) > _LONGEST_QUANTITY else value
    return value if isinstance(value, str) and not value[-1].isdigit() else f"{value} {unit}"


def _name(sheet: Sheet, row: Row, role: str) -> str:
    name = sheet.cell(row, role)
    if not name or len(name) > checks.MAX_NAME // 2:
        raise _Unusable(f"its {sheet.layout.all(role)[0].name} is {'too long for a name' if name else 'empty'}")
    return name


def _moment(sheet: Sheet, row: Row, role: str) -> datetime | None:
    cell = sheet.cell(row, role)
    moment = sheet.moment(cell) if cell else None
    if cell and not moment:
        raise _Unusable(f"{sheet.layout.all(role)[0].name} is not a date ({cell!r:.40})")
    return moment
