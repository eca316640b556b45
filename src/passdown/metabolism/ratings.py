"""Importance as a chat model scores it. Its word cannot be had again, so the ledger keeps it."""

from sqlalchemy import bindparam, select

from passdown.ledger.chain import Change
from passdown.memories.states import EVERYTHING, IS_CURRENT
from passdown.metabolism.sheet import progress
from passdown.parts import Parts
from passdown.stateful import Outcome
from passdown.storage.database import Row, Transaction, among, mine
from passdown.storage.tables import memories
from passdown.storage.tables.life import ratings
from passdown.text.times import LATEST

_READ, _ASKED = 1000, 50
"""In one cycle: the most rows that are looked at, and the most that are put to the model."""
_NEXT = (
    select(*(memories.c[name] for name in ("seq", "id", "version", "kind", "importance", "hearsay", "retired_at")))
    .where(mine(memories), memories.c.seq > bindparam("after"))
    .order_by(memories.c.seq)
    .limit(_READ)
)
_TEXT = select(memories.c.text).where(mine(memories), memories.c.seq == bindparam("number"), IS_CURRENT)
_OF = select(ratings).where(mine(ratings), among(ratings.c.memory))


def rating_of(transaction: Transaction, memory_id: str, version: int) -> Row | None:
    return next((row for row in transaction.among(_OF, [memory_id]) if row.version == version), None)


def rate(parts: Parts) -> tuple[int, Outcome]:
    """Put the next memories to the model. Gives the last event that was dealt with."""
    with parts.database.read() as transaction:
        rows = transaction.rows(_NEXT, after=(done := progress(transaction).rated))
    counts, skipped = {"rated": 0, "rated by rule": 0}, {}
    for row in rows:
        wanted = row.kind in ("episode", "knowledge") and (row.importance, row.hearsay, row.retired_at) == (None,) * 3
        if wanted and (text := _unrated(parts, row)):
            full = sum(counts.values()) >= _ASKED and f"a model rates {_ASKED} memories in one cycle"
            if reason := parts.chat.resting() or full:
                skipped["importance"] = f"{reason}; the others have the rules' score until a later cycle"
                break
            said = parts.chat.importance(text)
            score, reason = (said.value.score, said.value.reason) if said.value else (None, str(said.reason))
            body = {"memory": row.id, "version": row.version, "importance": score, "reason": reason}
            with parts.database.write():
                if _unrated(parts, row):  # not erased or corrected meanwhile
                    parts.log.append([Change("rating.made", body | {"model": said.model})])
            counts["rated" if said.value else "rated by rule"] += 1
            skipped |= {} if said.value else {"importance": f"the rules were used: {reason}"}
        done = row.seq
    return done, Outcome({name: count for name, count in counts.items() if count}, skipped=skipped)


def _unrated(parts: Parts, row: Row) -> str | None:
    with parts.database.read() as transaction:
        found = transaction.first(_TEXT, number=row.seq, known_at=LATEST, upto=EVERYTHING)
        return found.text if found and not rating_of(transaction, row.id, row.version) else None
