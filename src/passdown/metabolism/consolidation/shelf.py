"""The notes of one cycle, each read once."""

from collections.abc import Collection

from sqlalchemy import select

from passdown.memories.states import EVERYTHING, IS_CURRENT
from passdown.metabolism.consolidation.notes import Note, Notes
from passdown.storage.database import Database, Row, Transaction, among, mine
from passdown.storage.tables import memories
from passdown.text.times import LATEST

_KEPT = 3000
_CURRENT = select(memories).where(mine(memories), among(memories.c.id), IS_CURRENT)


def current(transaction: Transaction, ids: Collection[str]) -> list[Row]:
    return transaction.among(_CURRENT, ids, known_at=LATEST, upto=EVERYTHING)


class Shelf:
    def __init__(self, database: Database, notes: Notes) -> None:
        self._database, self.notes = database, notes
        self._read: dict[str, Note] = {}

    def fresh(self, ids: Collection[str]) -> list[Note]:
        """As they are now, less those that were erased."""
        with self._database.read() as transaction:
            rows = current(transaction, ids)
        if len(self._read) > _KEPT:
            self._read.clear()
        found = [self.notes.read(row) for row in rows]
        self._read.update((note.memory.id, note) for note in found)
        return found

    def many(self, ids: Collection[str]) -> dict[str, Note]:
        found = {each: self._read[each] for each in ids if each in self._read}
        if missing := [each for each in ids if each not in found]:
            found.update((note.memory.id, note) for note in self.fresh(missing))
        return found

    def one(self, memory: str) -> Note | None:
        return self._read.get(memory) or self.many([memory]).get(memory)
