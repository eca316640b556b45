"""The stored vectors: a space for each model, with a cursor into the ledger."""

import secrets
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, select, update

from passdown.storage.database import Database, Row, Transaction, among, mine
from passdown.storage.tables import memories
from passdown.storage.tables.vectors import spaces, vectors

KEPT = 3
"""Spaces: those of a local model, of its fallback, and of the model before them."""
GAP = 0
PAGE = 4096

# The sum keeps the planner on the event number or the digest.
IN_SPACE = mine(vectors) & (vectors.c.space + 0 == bindparam("number"))
_STRETCH = (vectors.c.seq > bindparam("after")) & (vectors.c.seq <= bindparam("upto"))
MADE = IN_SPACE & _STRETCH & vectors.c.vector.is_not(None)

_SPACES = select(*list(spaces.c)[1:]).where(mine(spaces))
_THE_SPACE = mine(spaces) & (spaces.c.number == bindparam("the_number"))
_MOVE = update(spaces).where(_THE_SPACE).values(upto=bindparam("to"))
_OUTDATE = update(spaces).where(_THE_SPACE).values(edition=bindparam("to"))
_DROP = delete(spaces).where(_THE_SPACE)
_EMPTY = delete(vectors).where(IN_SPACE)
_PAGE = select(vectors.c.seq, vectors.c.vector).where(MADE).order_by(vectors.c.seq).limit(bindparam("most"))
_COUNT = select(func.count()).where(MADE)
_GAPS = select(vectors.c.seq).where(IN_SPACE, vectors.c.digest == GAP)
_REPLACED = select(memories.c.replaces).where(
    mine(memories),
    memories.c.seq > bindparam("after"),
    memories.c.seq <= bindparam("upto"),
    memories.c.replaces + 0 > 0,
)
_VERSIONS = select(memories.c.seq).where(mine(memories), among(memories.c.id), memories.c.hearsay.is_(None))
_ERASE = delete(vectors).where(mine(vectors), among(vectors.c.seq))


class Space(NamedTuple):
    number: int
    model: str
    size: int
    upto: int
    edition: str


class Outdated(Exception):
    """The vectors that were being indexed have since been erased or replaced."""


def listed(transaction: Transaction) -> dict[int, Space]:
    """By number, the most advanced first."""
    return {row.number: Space(*row) for row in sorted(transaction.rows(_SPACES), key=lambda row: -row.upto)}


def create(transaction: Transaction, model: str, size: int) -> Space:
    for old in list(listed(transaction))[KEPT - 1 :]:
        transaction.run(_EMPTY, number=old)
        transaction.run(_DROP, the_number=old)
    # Random, so that no index of an emptied table or of another database is taken for this space's.
    space = Space(secrets.randbits(62), model, size, 0, secrets.token_hex(8))
    transaction.insert(spaces, [(transaction.tenant, *space)])
    return space


def move(transaction: Transaction, space: Space, upto: int) -> None:
    transaction.run(_MOVE, the_number=space.number, to=upto)


def outdate(transaction: Transaction, number: int) -> None:
    """Make every process throw away its index of this space."""
    transaction.run(_OUTDATE, the_number=number, to=secrets.token_hex(8))


def erase(transaction: Transaction, memory_ids: Iterable[str]) -> None:
    if not (every := listed(transaction).values()):
        return
    if seqs := [row.seq for row in transaction.among(_VERSIONS, list(memory_ids))]:
        transaction.among(_ERASE, seqs)
        for space in every:
            if space.upto >= min(seqs):  # even if it had no row: an index may still hold a replaced version
                outdate(transaction, space.number)


def count(transaction: Transaction, space: Space, after: int = 0) -> int:
    return int(transaction.rows(_COUNT, number=space.number, after=after, upto=space.upto)[0][0])


def gaps(transaction: Transaction, space: Space) -> list[int]:
    """The memories for which the model gave no vector."""
    return sorted(row.seq for row in transaction.rows(_GAPS, number=space.number))


def replaced(transaction: Transaction, after: int, upto: int) -> list[int]:
    """The versions that these events replaced."""
    return [row.replaces for row in transaction.rows(_REPLACED, after=after, upto=upto)]


def pages(database: Database, space: Space, after: int, size: int = PAGE) -> Iterator[list[Row]]:
    """The vectors after an event, in order. Each page is a read of its own. Raises `Outdated`."""
    while True:
        with database.read() as transaction:
            now = listed(transaction).get(space.number)
            if now is None or now.edition != space.edition:
                raise Outdated
            rows = transaction.rows(_PAGE, number=space.number, after=after, upto=space.upto, most=size)
        if rows:
            yield rows
        if len(rows) < size:
            return
        after = rows[-1].seq
