"""Who is reading, and the one function that decides what they see."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from passdown.records import Fact, Memory

Record = TypeVar("Record", Fact, Memory)


@dataclass(frozen=True, slots=True)
class Principal:
    user: str | None = None
    """Whose private memories and profile are in view."""
    owner: bool = False
    """The program that opened the store, which may read any record that it names."""


OWNER = Principal(owner=True)


def may_read(principal: Principal, private_to: str | None) -> bool:
    return principal.owner or private_to is None or private_to == principal.user


def mask(
    principal: Principal, records: Iterable[Record], personal: Callable[[Fact], bool] = lambda fact: False
) -> list[Record]:
    """The records that the principal may see. `personal` tells whether a fact is part of somebody's profile."""

    def private_to(record: Record) -> str | None:
        if isinstance(record, Memory):
            return record.user
        return record.subject if personal(record) else None

    return [record for record in records if may_read(principal, private_to(record))]
