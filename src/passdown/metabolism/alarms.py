"""Which alarms and orders are still open, and so do not fade. It reads them as a brief does."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, select

from passdown.glossary import Language
from passdown.memories.drafts import digest
from passdown.memories.importance import Scorer
from passdown.memories.jobs import attention
from passdown.memories.jobs.jobs import Job, Reader
from passdown.memories.jobs.rules import Rules
from passdown.memories.strength import DAY
from passdown.metabolism.sheet import Sheet
from passdown.parts import Parts
from passdown.records import FilterArguments, Memory
from passdown.storage.database import among, mine
from passdown.storage.tables.life import vitals
from passdown.text.folding import key
from passdown.text.times import LATEST

ALARM = "alarm"
_CLOSERS = 30
"""How many open records of a tool are held against one that may close them, and the other way round."""
_QUERY = 300
_OPEN = (
    select(vitals.c.id)
    .where(mine(vitals), vitals.c.open_on == bindparam("tool"))
    .order_by(vitals.c.at.desc())
    .limit(_CLOSERS)
)
_CLOSED_BY = select(vitals.c.id).where(mine(vitals), among(vitals.c.closer))


class Opening(NamedTuple):
    on: str | None = None
    until: int | None = None
    closer: str | None = None


class Alarms:
    def __init__(self, parts: Parts, language: Language) -> None:
        rules = Rules(language.pack)
        self._parts, self._language, self._reader = parts, language, Reader(rules, language.vocabulary)
        self._days = {True: rules.number("open_status_days"), False: rules.number("open_wording_days")}

    def opening(self, memory: Memory, at: int, now: int, *, is_late: bool) -> Opening:
        """`is_late`: something about a later time was written before it, as in a sheet with its newest row first."""
        if not self._reader.may_be(memory, "open"):
            return Opening()
        job = self._reader.job(memory)
        if job.state != "open" or not job.is_work:
            return Opening()
        # An alarm stays open for good. Other work lapses as in a brief: old sheets are full of it, and never close it.
        is_alarm = Scorer.of(self._language).score(memory).category == ALARM
        until = LATEST if is_alarm else at + int(self._days[job.status is not None] * DAY)
        if until <= now:
            return Opening()
        if is_late and (closer := self._earlier_closer(job)):
            return Opening(closer=closer)
        return Opening(self._mark(job.tools[0] if job.tools else None), until)

    def reconsidered(self, revised: Collection[str], now: int) -> dict[str, Opening]:
        """What these records had closed, now that they are corrected or retired."""
        with self._parts.database.read() as transaction:
            closed = self._parts.memories.many([row.id for row in transaction.among(_CLOSED_BY, revised)])
        stored = self._language.calendar.start
        return {each.id: self.opening(each, stored(each.at), now, is_late=True) for each in closed.values()}

    def close(self, sheet: Sheet, records: Sequence[Memory]) -> None:
        """End what these later records close. The sheet must be saved, so that the database has what is open."""
        waiting: dict[str, list[str]] = {}
        jobs: dict[str, Job] = {}
        for memory in (each for each in records if self._may_close(each)):
            marks = [self._mark(name) for name in [*memory.about[:_CLOSERS], None]]
            for mark in marks:
                if mark not in waiting:
                    waiting[mark] = [row.id for row in sheet.transaction.rows(_OPEN, tool=mark)]
            ids = [each for mark in marks for each in waiting[mark] if each != memory.id]
            if not ids:
                continue
            unread = self._parts.memories.many([each for each in ids if each not in jobs])
            jobs |= {each: self._reader.job(found) for each, found in unread.items()}
            later = self._reader.job(memory)
            for earlier in (jobs[each] for each in ids):
                is_about_it = bool(earlier.tools) or not later.tools or attention.names_ref(later, earlier)
                is_seen = memory.user in (None, earlier.memory.user)
                if (
                    is_about_it
                    and is_seen
                    and attention.closes(later, earlier)
                    and (vital := sheet.get(earlier.memory.id))
                ):
                    closer = vital.closer or memory.id
                    sheet.put(vital._replace(open_on=None, open_until=None, closer=closer))

    def _earlier_closer(self, job: Job) -> str | None:
        memory = job.memory
        filters = FilterArguments(about=job.tools[:1], user=memory.user, since=memory.at, kind="episode", evidence=True)
        said = " ".join([memory.ref or "", *(phrase.text for phrase in (*job.wording.problem, *job.wording.action))])
        found = (hit.memory for hit in self._parts.recall.search(said[:_QUERY], filters, k=_CLOSERS))
        return next((each.memory.id for each in self._closed(found, job) if attention.closes(each, job)), None)

    def _closed(self, memories: Iterable[Memory], job: Job) -> Iterable[Job]:
        jobs = (self._reader.job(memory) for memory in memories if self._may_close(memory))
        return (each for each in jobs if job.tools or not each.tools or attention.names_ref(each, job))

    def _may_close(self, memory: Memory) -> bool:
        # Whether a keyed memory stands depends on the time, so it would close a record only for a while.
        return memory.dated and not memory.key and self._reader.may_be(memory, "closed")

    def _mark(self, tool: str | None) -> str:
        return digest(key(self._language.vocabulary.entity(tool)) if tool else "", 16)
