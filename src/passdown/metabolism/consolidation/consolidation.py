"""Consolidation as a stateful part: its cycle, and what an erasure takes from it."""

from collections.abc import Iterable
from contextlib import suppress

from sqlalchemy import select

from passdown.ledger.redaction import Doomed
from passdown.metabolism.consolidation import backlog, filing, linking, series, topics
from passdown.metabolism.consolidation.cycle import VERSION, Cycle, Interrupted
from passdown.metabolism.consolidation.notes import SOURCE, Notes
from passdown.metabolism.consolidation.topics import Topic
from passdown.parts import Parts
from passdown.stateful import Outcome, Stateful
from passdown.storage.database import among, mine
from passdown.storage.tables import memories

_TRIES = 5
_REFS = select(memories.c.ref).where(mine(memories), among(memories.c.id), memories.c.source == SOURCE)


class Consolidation(Stateful):
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._notes: Notes | None = None

    def maintain(self) -> Outcome:
        if not self._parts.settings.consolidate or self._is_settled():
            return Outcome()
        cycle = Cycle(self._parts)
        for _ in range(_TRIES):
            language, notes = self._parts.glossary.current(), self._notes
            if notes is None or notes.language is not language:
                notes = self._notes = Notes(language)
            try:
                with suppress(Interrupted):
                    cycle.run(notes)
                    return cycle.outcome()
            finally:
                notes.forget()  # another process may erase what it has read
        done = cycle.outcome()
        return Outcome(
            done.counts, done.notes, {"consolidation": "erasures kept interrupting it; the next cycle goes on"}
        )

    def erasable(self, doomed: Doomed) -> Iterable[int]:
        ids, calendar = doomed.memories, self._parts.glossary.current().calendar
        with self._parts.database.write() as transaction:
            touched = {topic for topic, _ in topics.of(filing.entries_of(transaction, ids), calendar)}
            touched.update(Topic(row.ref) for row in transaction.among(_REFS, ids) if topics.is_one(row.ref))
            filing.unfile(transaction, ids, calendar)
            linking.drop(transaction, ids)
            backlog.done(transaction, backlog.LINKS, ids)
            backlog.done(transaction, backlog.RETIREMENT, ids)
            # A topic's name is a digest of its user and words, so it stays only while some memory is left in it.
            left = [str(each) for each in touched if series.during(transaction, each.name, *each.span(calendar), 1)]
            topics.settle(transaction, list(map(str, touched)), {})
            backlog.add(transaction, backlog.SUMMARY, left)
            return [row.seq for row in linking.decisions(transaction, ids)]

    def forget(self, wait: float) -> None:
        self._notes = None

    def _is_settled(self) -> bool:
        with self._parts.database.read() as transaction:
            last, declared, waiting = backlog.ends(transaction)
            reached = backlog.progress(transaction)
        return (
            not waiting
            and reached.pop("memories", 0) >= last
            and reached == {"declarations": declared, "rules": VERSION}
        )
