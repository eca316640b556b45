"""A memory as consolidation reads it, and the series in which that places it."""

import re
import zlib
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from passdown.glossary import Language
from passdown.memories import rows
from passdown.memories.importance import Scorer
from passdown.memories.jobs import attention
from passdown.memories.jobs.jobs import Job, Reader
from passdown.memories.jobs.rules import Rules, any_of
from passdown.memories.strength import CHATTER
from passdown.memories.writing import SUPERSEDED
from passdown.metabolism.consolidation import series
from passdown.metabolism.consolidation.causes import Causes
from passdown.metabolism.consolidation.content import LONGEST, OUTCOME, Content, Contents
from passdown.metabolism.consolidation.phrasing import Phrasing
from passdown.metabolism.consolidation.remedies import Remedies, as_written
from passdown.metabolism.consolidation.series import Entry
from passdown.metabolism.consolidation.statements import Statements
from passdown.records import Memory
from passdown.storage.database import Row
from passdown.text import quantities
from passdown.text.folding import key

SOURCE = "consolidation"
"""The source of the summaries and insights that it writes."""

_MOST_TOOLS, _MOST_TROUBLES, _MOST_WORDS = 4, 6, 20
_TURNS = 100
"""A long conversation is summarised in stretches of so many turns."""
_LEAST_BANDED = 4
"""Words in a text that is also filed under pairs of them, so that a rewording is found."""


class Event(NamedTuple):
    """What is kept of a memory for the summaries of its entity."""

    entity: str
    closing: bool
    """It names its faults only to say that they are over."""
    troubles: list[str]
    """The series of each."""


class Trouble(NamedTuple):
    """What is kept of a memory for the insight into one of its troubles."""

    entity: str
    closing: bool
    clause: str
    words: Sequence[Any]
    remedy: Sequence[str] | None
    beside: list[str]
    """The other series that the clause is in."""


@dataclass(slots=True)
class Note:
    memory: Memory
    at: int
    held: bool
    """Whether it was ever in force. An undone import's rows were not."""
    standing: bool
    superseded: bool
    job: Job | None = None
    """Read only if it is about something named."""
    content: Content | None = None
    names: frozenset[str] = frozenset()
    reply: bool = False
    """A model's or an assistant's words, or whatever else is no evidence."""
    echo: bool = False
    """A reply, or a text that opens as a retelling."""
    record: bool = False
    """A row of a file, a tool's output or a work order."""
    entries: dict[Entry, Any] = field(default_factory=dict)

    @property
    def place(self) -> tuple[int, str]:
        return self.at, self.memory.id

    @property
    def tools(self) -> tuple[str, ...]:
        return self.job.tools if self.job else ()

    def file(self, name: str, detail: Any = None) -> None:
        self.entries.setdefault(Entry.of(name, self.at, self.memory.id), detail)


def has_held(row: Row) -> bool:
    """As with keys, one that was retired before its time came never held. One of ours may since have been moved."""
    return bool(row.retired_at is None or row.retired_at >= row.at or row.retired_by == SUPERSEDED)


def is_of_a_session(memory: Memory) -> bool:
    """Its session folds it."""
    return memory.source == "session" and memory.user is not None


class Notes:
    """Reads rows as notes, in one language."""

    def __init__(self, language: Language) -> None:
        self.language, self.phrasing, rules = language, Phrasing(language.pack), Rules(language.pack)
        # A text is read as a job, as content and for statements, and the vocabulary's part is the same for all three.
        vocabulary = copy(language.vocabulary)
        self._memos = {name: lru_cache(maxsize=64)(getattr(vocabulary, name)) for name in ("concepts", "mentions")}
        vars(vocabulary).update(self._memos)
        self.jobs = Reader(rules, vocabulary)
        self.contents = Contents(self.phrasing, vocabulary, rules.words("sides"))
        self.remedies = Remedies(self.phrasing, self.contents)
        self._scorer = Scorer.of(language)
        self.causes = Causes(self.phrasing, self.contents)
        self._statements = Statements(self.phrasing, language, self.contents)
        self._faults = {word for each in self.phrasing.words("countable") for word in self.contents.of(each).words}
        self._retelling, self._condition = self.phrasing.any_of("retelling"), self.phrasing.any_of("conditions")
        self._order = re.compile(any_of(set(rules.words("other_prefixes")) - {"sop"}) + r"[-_]?[a-z]?\d")
        self._over = re.compile(any_of(word for word, name in self.phrasing.groups().items() if name == OUTCOME))

    def forget(self) -> None:
        self.jobs.forget()
        for memo in (self.contents.tokens, *self._memos.values()):
            memo.cache_clear()

    def memory(self, row: Row) -> Memory:
        """Without its state, and with the importance of its own words, so that no result depends on when it is read."""
        return rows.memory(rows.body_of(row), row.recorded, None, "active", self._scorer, self.language.calendar)

    def read(self, row: Row) -> Note:
        memory = self.memory(row)
        note = Note(memory, row.at, has_held(row), row.retired_at is None, row.retired_by == SUPERSEDED)
        if row.claim and note.held:
            note.file(series.named(series.KEY, row.claim))
        if row.claim or not note.held or memory.kind in ("summary", "insight") or is_of_a_session(memory):
            return note
        note.content = content = self.contents.of(memory.text)
        note.names = frozenset([*(key(self.language.vocabulary.entity(name)) for name in memory.about), *content.ids])
        note.record = memory.origin in ("import", "tool") or bool(memory.ref and self._order.match(key(memory.ref)))
        note.reply = not memory.evidence or memory.speaker == "assistant"
        note.echo = note.reply or bool(not note.record and self._retelling.match(key(memory.text[:LONGEST])))
        if note.names and not note.reply:
            note.job = self.jobs.job(memory)
        if not (note.echo or memory.origin == "tool"):
            for each in self._statements.of(memory, content, note.tools, record=note.record):
                name = series.named(series.ATTRIBUTE, memory.user, sorted(each.entities), each.attribute)
                note.file(name, each.value)
        if note.standing:
            if memory.kind == "episode":
                self._file_episode(note, content, row.importance)
            _file_words(note, content)
        return note

    def _file_episode(self, note: Note, content: Content, given: float | None) -> None:
        memory, tells = note.memory, not (note.reply or "?" in content.moods)
        if tells and memory.dated and note.job and note.tools:
            self._file_job(note, note.job)
        elif tells and memory.dated and memory.thread is None and not self._is_chatter(memory, given):
            note.file(series.named(series.ENTITY, memory.user, ""), Event("", False, []))
        if memory.thread is not None:
            amounts = content.numbers and any(each.unit for each in quantities.find(memory.text[:LONGEST]))
            points = bool(note.names) + bool(amounts) + (not self._faults.isdisjoint(content.words))
            name = series.named(series.THREAD, memory.user, memory.thread, (memory.position or 0) // _TURNS)
            note.file(name, points * tells)

    def _is_chatter(self, memory: Memory, given: float | None) -> bool:
        return not memory.about and self._scorer.score(memory, given=given).category == CHATTER

    def _file_job(self, note: Note, job: Job) -> None:
        user, text = note.memory.user, note.memory.text
        real = (each for each in attention.signatures(job) if not self._condition.search(each[1].text))
        found = dict(islice(real, _MOST_TROUBLES))
        remedy = self.remedies.of(job) if found else None
        closing = job.has_fault and not job.wording.labelled
        closing = closing and all(self._over.search(phrase.text) for phrase in found.values())
        unresolved = job.state == "open" or (job.state is None and job.has_fault and not remedy)
        subjects = sorted(set(_subjects(job)))[:_MOST_TROUBLES] if unresolved or job.state == "closed" else []
        for tool in job.tools[:_MOST_TOOLS]:
            whose = user, key(tool)
            troubles = {series.named(series.TROUBLE, *whose, *map(sorted, each)): found[each] for each in found}
            for name, phrase in troubles.items():
                words = phrase.words[:_MOST_WORDS]
                clause = as_written(phrase.text[: words[-1].end], text)
                beside = [other for other in troubles if other != name and troubles[other] == phrase]
                note.file(name, Trouble(tool, closing, clause, words, remedy, beside))
            note.file(series.named(series.ENTITY, *whose), Event(tool, closing, list(troubles)))
            for word in subjects:
                note.file(series.named(series.WORK, *whose, word), unresolved)


def _file_words(note: Note, content: Content) -> None:
    memory, words = note.memory, sorted(content.words)
    # "Yes" and "me too" take their sense from the turn before.
    if len(words) < (1 if memory.thread is None or note.names else 3):
        return
    whose = memory.user, memory.speaker, memory.kind, note.reply, sorted(note.names)
    note.file(series.named(series.SAME, *whose, words, content.marks))
    note.file(series.named(series.ALIKE, *whose, words))
    if len(words) >= _LEAST_BANDED and not any(entry[0] == series.TROUBLE for entry in note.entries):
        codes = sorted({zlib.crc32(word.encode()) % 2**16 for word in words})
        for band in (codes[:2], codes[-2:]):
            note.file(series.named(series.BAND, memory.user, sorted(note.names), band), codes)


def _subjects(job: Job) -> Iterator[str]:
    """Its faults, and the last thing that each clause names."""
    for phrase in (*job.wording.problem, *job.wording.action):
        yield from phrase.names("fault")
        yield from attention.heads(phrase.words, phrase.text)
