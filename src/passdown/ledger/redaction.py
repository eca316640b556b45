"""The only change that is ever made to a stored event: removing its body or its author, and recording that."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from sqlalchemy import bindparam, delete, func, select, update

from passdown.ledger import chain
from passdown.ledger.chain import Change
from passdown.ledger.log import Log
from passdown.storage.database import among, mine
from passdown.storage.tables import STATE, erasures, events

_KINDS = select(events.c.kind).where(mine(events), among(events.c.seq))
_AUTHORED = select(events.c.seq).where(mine(events), events.c.author == bindparam("user"))
_BLANK_AUTHOR = update(events).where(mine(events), among(events.c.seq)).values(author=None, author_salt=None)
_BLANK_BODY = _BLANK_AUTHOR.values(body=None, body_salt=None)
_PROGRESS = select(
    func.max(erasures.c.seq).filter(erasures.c.completes.is_(None)), func.max(erasures.c.completes)
).where(mine(erasures))
_LISTED = 100_000  # event numbers in one erasure event


@dataclass
class Doomed:
    """What an erasure is after. Each part adds what it finds, for the parts after it."""

    user: str | None
    memories: set[str]
    aliases: set[str] = field(default_factory=set)
    """The user's other names."""
    facts: set[str] = field(default_factory=set)
    """As they are cited: `subject/attribute`."""
    spared: set[str] = field(default_factory=set)
    """Subjects that differ from the user's ID only in case."""
    misses: bool = False
    """Every logged request that nothing served, whoever made it."""


def redact(log: Log, doomed: Collection[int], author: str | None) -> tuple[Counter[str], int]:
    """Erase these events whole, and an author from the others. Gives the count of each kind, and of authors."""
    with log.database.write() as transaction:
        bodies = sorted(doomed)
        authors = sorted({row.seq for row in transaction.rows(_AUTHORED, user=author)} - set(bodies)) if author else []
        kinds = Counter(row.kind for row in transaction.among(_KINDS, bodies))
        for table in set(map(chain.table_of, kinds)):
            transaction.among(delete(table).where(mine(table), among(table.c.seq)), bodies)
        transaction.among(_BLANK_BODY, bodies)
        for table in STATE.values():
            transaction.among(update(table).where(mine(table), among(table.c.seq)).values(author=None), authors)
        transaction.among(_BLANK_AUTHOR, authors)
        log.append(
            Change("erasure.made", {"bodies": bodies[at : at + _LISTED], "authors": authors[at : at + _LISTED]})
            for at in range(0, max(len(bodies), len(authors)), _LISTED)
        )
    return kinds, len(authors)


def unfinished(log: Log) -> int:
    """The last erasure, if the files have not been rewritten since; else 0."""
    with log.database.read() as transaction:
        made, completed = transaction.rows(_PROGRESS)[0]
    return int(made) if made and made > (completed or 0) else 0


def finish(log: Log, erasure: int) -> None:
    log.append([Change("erasure.completed", {"completes": erasure})])
