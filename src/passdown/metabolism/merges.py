"""Recording that a memory only repeats another, so that one of them stands for both."""

from collections.abc import Collection, Iterable

from sqlalchemy import select

from passdown.errors import InvalidInput
from passdown.ledger.chain import Change
from passdown.parts import Parts
from passdown.storage.database import Row, Transaction, among, mine
from passdown.storage.tables import memories
from passdown.storage.tables.life import last_with, merges

REPEAT, ECHO, APART = "repeat", "echo", "apart"

_OF = select(merges).where(mine(merges), among(merges.c.memory))
_LAST_INTO = last_with(merges.c.kept)
_VERSIONS = select(memories.c.id, memories.c.seq, memories.c.version, memories.c.at, memories.c.owner).where(
    mine(memories), among(memories.c.id)
)


class Merges:
    """What is recorded here takes effect when `Life` is next maintained."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def merge(self, repeats: Iterable[tuple[str, str, bool]]) -> None:
        """Each is a repeat, the memory that is kept, and whether the repeat is only an echo, which adds nothing."""
        self._record({repeat: (kept, ECHO if echo else REPEAT) for repeat, kept, echo in repeats})

    def unmerge(self, repeats: Iterable[str]) -> None:
        self._record(dict.fromkeys(repeats))

    def _record(self, wanted: dict[str, tuple[str, str] | None]) -> None:
        with self._parts.database.write() as transaction:
            last = {row.memory: row for row in sorted(transaction.among(_OF, wanted), key=lambda row: row.seq)}
            known, begun = _versions(transaction, [*wanted, *(each[0] for each in wanted.values() if each)])
            totals: dict[str, tuple[int, int | None]] = {}
            changes: list[Change] = []

            def add(repeat: str, kept: str, how: str, count: int) -> None:
                if kept not in totals:
                    row = transaction.first(_LAST_INTO, wanted=kept)
                    totals[kept] = (row.repeats, row.repeated_at) if row else (0, None)
                total, latest = totals[kept][0] + count, totals[kept][1]
                if count > 0:
                    latest = known[repeat].at if latest is None else max(latest, known[repeat].at)
                totals[kept] = total, latest if total else None
                body = {"memory": repeat, "kept": kept, "how": how, "repeats": total, "repeated_at": totals[kept][1]}
                changes.append(Change("merge.undone" if how == APART else "merge.made", body))

            for repeat, into in wanted.items():
                if repeat not in known or (into and into[0] not in known):  # erased meanwhile
                    continue
                if into and (into[0] == repeat or known[into[0]].owner not in (None, known[repeat].owner)):
                    raise InvalidInput(f"{repeat} cannot be merged into itself, or into another user's memory")
                if into and known[into[0]].owner != known[repeat].owner:
                    into = into[0], ECHO  # nothing private adds to a shared memory
                before = last.get(repeat)
                if before and (before.kept, before.how) == into and before.seq > begun[repeat]:
                    continue
                if before and before.how != APART:
                    add(repeat, before.kept, APART, -(before.how == REPEAT))
                if into:
                    add(repeat, *into, int(into[1] == REPEAT))
            if changes:
                self._parts.log.append(changes)


def _versions(transaction: Transaction, ids: Collection[str]) -> tuple[dict[str, Row], dict[str, int]]:
    """Each memory's last row, and the event that began its version: a correction ends a merge."""
    last: dict[str, Row] = {}
    begun: dict[str, int] = {}
    for row in sorted(transaction.among(_VERSIONS, ids), key=lambda row: row.seq):
        if row.id not in last or last[row.id].version != row.version:
            begun[row.id] = row.seq
        last[row.id] = row
    return last, begun
