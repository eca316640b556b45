"""A memory's state, computed as of the time asked."""

from sqlalchemy import bindparam, func, select

from passdown.memories import rows
from passdown.memories.drafts import Body
from passdown.records import Memory
from passdown.storage.database import Database, Row, Transaction, mine
from passdown.storage.tables import memories
from passdown.text.times import LATEST, Calendar

EVERYTHING = 2**62

_later = memories.alias("later")
# A scalar subquery is run for each row, on the index of IDs. As an anti-join, or with a bare `seq`, PostgreSQL may
# scan the whole tenant for each row.
IS_CURRENT = memories.c.seq + 0 == (
    select(func.max(_later.c.seq + 0))
    .where(
        mine(_later),
        _later.c.id == memories.c.id,
        _later.c.seq + 0 <= bindparam("upto"),
        _later.c.recorded <= bindparam("known_at"),
    )
    .scalar_subquery()
)
"""The row is its memory's last among those recorded by `known_at`, with event numbers up to `upto`."""

_HOLDER = (
    select(memories.c.id)
    .where(
        mine(memories),
        memories.c.claim == bindparam("claim"),
        memories.c.at <= bindparam("moment"),
        # One that was retired before its time came never held, and so displaced nothing.
        memories.c.retired_at.is_(None) | (memories.c.retired_at >= memories.c.at),
        IS_CURRENT,
    )
    .order_by(memories.c.at.desc(), memories.c.id.desc())
    .limit(1)
)


def holder(
    transaction: Transaction, claim: str, moment: int, known_at: int = LATEST, upto: int = EVERYTHING
) -> str | None:
    """The ID of the memory that holds a key."""
    row = transaction.first(_HOLDER, claim=claim, moment=moment, known_at=known_at, upto=upto)
    return row.id if row else None


class Viewpoint:
    """One moment in the world, and how much the store had been told. It lasts for one call."""

    def __init__(
        self, database: Database, calendar: Calendar, moment: int, known_at: int = LATEST, upto: int = EVERYTHING
    ) -> None:
        self._database, self._calendar = database, calendar
        self.moment, self.known_at, self.upto = moment, known_at, upto
        self._holders: dict[str, str | None] = {}

    def holder(self, claim: str) -> str | None:
        if claim not in self._holders:
            with self._database.read() as transaction:
                self._holders[claim] = holder(transaction, claim, self.moment, self.known_at, self.upto)
        return self._holders[claim]

    def state(self, body: Body) -> str:
        if body.get("retired_at", EVERYTHING) <= self.moment:
            return "retired"
        if "claim" not in body:
            return "active"
        if body["at"] > self.moment:
            return "scheduled"
        return "active" if self.holder(body["claim"]) == body["id"] else "retired"

    def memory(self, row: Row) -> Memory:
        return self.memory_from(rows.body_of(row), row.recorded, row.author)

    def memory_from(self, body: Body, recorded: int, author: str | None) -> Memory:
        return rows.memory(body, recorded, author, self.state(body), self._calendar)
