"""A memory's state, computed as of the time asked."""

from sqlalchemy import bindparam, exists, select

from passdown.memories import rows
from passdown.memories.drafts import Body
from passdown.records import Memory
from passdown.storage.database import Database, Row, mine
from passdown.storage.tables import memories
from passdown.text.times import LATEST, Calendar

EVERYTHING = 2**62

_later = memories.alias("later")
IS_CURRENT = (
    (memories.c.recorded <= bindparam("known_at"))
    & (memories.c.seq <= bindparam("upto"))
    & ~exists().where(
        mine(_later),
        _later.c.id == memories.c.id,
        _later.c.seq > memories.c.seq,
        _later.c.seq <= bindparam("upto"),
        _later.c.recorded <= bindparam("known_at"),
    )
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


class Viewpoint:
    """One moment in the world, and how much the store had been told. It lasts for one call."""

    def __init__(
        self, database: Database, calendar: Calendar, moment: int, known_at: int = LATEST, upto: int = EVERYTHING
    ) -> None:
        self._database, self._calendar = database, calendar
        self.moment, self.known_at, self.upto = moment, known_at, upto
        self._holders: dict[str, str | None] = {}

    def holder(self, claim: str) -> str | None:
        """The ID of the memory that holds a key."""
        if claim not in self._holders:
            with self._database.read() as transaction:
                row = transaction.first(
                    _HOLDER, claim=claim, moment=self.moment, known_at=self.known_at, upto=self.upto
                )
            self._holders[claim] = row.id if row else None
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
