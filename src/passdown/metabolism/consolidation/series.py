"""Series: memories that share something, in order of time. A memory's neighbours are beside it in one index."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, func, literal_column, null, select

from passdown.memories.drafts import digest
from passdown.storage.database import Transaction, among, mine
from passdown.storage.tables.links import links, series
from passdown.text.times import EARLIEST, LATEST

SAME, ALIKE, BAND, TROUBLE, WORK, ENTITY, THREAD, ATTRIBUTE, KEY = "sabtwecvk"
"""The first letter of a series' name. Its memories have: the same content; the same words but for numbers, sides and
denials; two of their words; one trouble; a part or a fault, as open or finished work; an entity; a conversation; an
attribute that they state; a key."""

DAY = 86_400_000_000

_NAME, _TIME = 17, 15

_other = series.alias("other")
_NEAR = select(_other.c.entry).where(mine(_other)).limit(1)
_BESIDE = select(
    series.c.entry,
    _NEAR.where(_other.c.entry < series.c.entry).order_by(_other.c.entry.desc()).scalar_subquery().label("earlier"),
    _NEAR.where(_other.c.entry > series.c.entry).order_by(_other.c.entry).scalar_subquery().label("later"),
).where(mine(series), among(series.c.entry))
_ROWS = select(series.c.entry, series.c.detail).where(mine(series))
_DETAILS = _ROWS.where(among(series.c.entry))
_RANGE = _ROWS.where(series.c.entry > bindparam("low"), series.c.entry < bindparam("high")).limit(bindparam("most"))
_OLDEST, _NEWEST = _RANGE.order_by(series.c.entry), _RANGE.order_by(series.c.entry.desc())
_DELETE = delete(series).where(mine(series), among(series.c.entry))


def _has_link(relation: str) -> Any:
    memory = func.substr(series.c.entry, literal_column(str(_NAME + _TIME + 1)))
    found = select(links.c.reason).where(mine(links), links.c.memory == memory, links.c.relation == relation)
    return found.limit(1).scalar_subquery().label(relation)


_MEMBERS = _NEWEST.add_columns(*map(_has_link, ("repeats", "resolves", "extends")))
_PLACES = _NEWEST.with_only_columns(series.c.entry, null().label("detail"), _has_link("repeats"))


class Entry(str):
    """A series' name, a time and a memory's ID: letters and digits of fixed widths, which sort alike everywhere."""

    __slots__ = ()

    @classmethod
    def of(cls, name: str, at: int, memory: str = "") -> "Entry":
        return cls(f"{name}{min(max(at, EARLIEST), LATEST + 1) - EARLIEST:015x}{memory}")

    @property
    def name(self) -> str:
        return self[:_NAME]

    @property
    def at(self) -> int:
        return int(self[_NAME : _NAME + _TIME], 16) + EARLIEST

    @property
    def memory(self) -> str:
        return self[_NAME + _TIME :]


class Member(NamedTuple):
    entry: Entry
    detail: Any
    repeats: str | None = None
    """This and the next two are the reason of its link of that name, if it has one."""
    resolves: str | None = None
    extends: str | None = None


def named(kind: str, *shared: object) -> str:
    return kind + digest(ascii(shared), _NAME - 1)


def add(transaction: Transaction, details: Mapping[Entry, str | None]) -> None:
    """Each with its detail as JSON."""
    if details:
        transaction.insert(series, [(transaction.tenant, str(entry), details[entry]) for entry in sorted(details)])


def remove(transaction: Transaction, entries: Collection[Entry]) -> None:
    transaction.among(_DELETE, list(map(str, entries)))


def beside(transaction: Transaction, entries: Iterable[Entry]) -> dict[Entry, tuple[Entry | None, Entry | None]]:
    """For each entry that is filed, the one before it and the one after it in its series."""
    found = {}
    for entry, earlier, later in transaction.among(_BESIDE, list(map(str, entries))):
        name = entry[:_NAME]
        found[Entry(entry)] = (
            Entry(earlier) if earlier and earlier.startswith(name) else None,
            Entry(later) if later and later.startswith(name) else None,
        )
    return found


def details(transaction: Transaction, entries: Iterable[Entry]) -> dict[Entry, Any]:
    return {each.entry: each.detail for each in _members(transaction.among(_DETAILS, list(map(str, entries))))}


def after(transaction: Transaction, entry: Entry, most: int) -> list[Member]:
    return _members(transaction.rows(_OLDEST, low=str(entry), high=f"{entry.name}z", most=most))


def before(transaction: Transaction, entry: Entry, most: int) -> list[Member]:
    """Nearest first."""
    return _members(transaction.rows(_NEWEST, low=entry.name, high=str(entry), most=most))


def during(
    transaction: Transaction, name: str, first: int, last: int, most: int, *, detailed: bool = True
) -> list[Member]:
    """The latest members from one time to another, newest first."""
    low, high = str(Entry.of(name, first)), str(Entry.of(name, last + 1))
    return _members(transaction.rows(_MEMBERS if detailed else _PLACES, low=low, high=high, most=most))


def _members(rows: Iterable[Any]) -> list[Member]:
    return [Member(Entry(entry), detail and json.loads(detail), *reasons) for entry, detail, *reasons in rows]
