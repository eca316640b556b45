"""Reading the links of a few memories, in one indexed statement."""

from collections.abc import Collection
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Select, literal_column, select

from passdown.storage.database import Transaction, among, mine
from passdown.storage.tables.links import links

_PAIRS = {
    "similar": "similar",
    "conflicts_with": "conflicts_with",
    "superseded_by": "supersedes",
    "derived_from": "source_of",
    "caused_by": "cause_of",
    "resolves": "resolved_by",
    "repeats": "repeated_by",
    "extends": "extended_by",
}
HELD = tuple(_PAIRS)
"""Each relation as it reads from the memory that it is worked out for."""
INVERSE = _PAIRS | {back: forth for forth, back in _PAIRS.items()}
"""Each relation, with how it reads from the other end."""
FOLLOWED = (*(name for name in HELD if name != "derived_from"), "cause_of", "resolved_by")
"""Those of which one memory has only a few. It may have thousands of repeats, and a summary a hundred sources."""


class Linked(NamedTuple):
    """Reads as a sentence: `memory` `relation` `other`."""

    memory: str
    relation: str
    other: str
    reason: str


def linked(transaction: Transaction, ids: Collection[str], relations: tuple[str, ...] = FOLLOWED) -> list[Linked]:
    """The links from these memories. The other end may be retired, dormant or private: the caller filters."""
    return list({row[:3]: Linked(*row) for row in transaction.among(_statement(relations), ids)}.values())


@cache
def _statement(relations: tuple[str, ...]) -> Select[Any]:
    return select(links.c.memory, links.c.relation, links.c.other, links.c.reason).where(
        mine(links), among(links.c.memory), is_one_of(relations)
    )


def is_one_of(relations: Collection[str]) -> Any:
    """Spelt out, since a statement is compiled once and cannot expand a list."""
    return links.c.relation.in_([literal_column(f"'{name}'") for name in INVERSE if name in relations])
