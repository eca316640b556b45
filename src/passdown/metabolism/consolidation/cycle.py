"""One cycle of consolidation: file what is new, link it, retire what it supersedes, and summarise.

Reading and deciding happen outside the write lock, a page at a time, and each page ends in one short write.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from sqlalchemy import Executable, bindparam, select

from passdown.garbage import uncollected
from passdown.ledger.log import in_order
from passdown.memories.links import Linked, linked
from passdown.metabolism.consolidation import backlog, filing, linking, routes
from passdown.metabolism.consolidation.notes import Notes
from passdown.metabolism.consolidation.relating import Relating
from passdown.metabolism.consolidation.shelf import Shelf
from passdown.metabolism.consolidation.summaries import Summaries
from passdown.metabolism.consolidation.summarising import Summarising
from passdown.metabolism.consolidation.topics import Topic
from passdown.parts import Parts
from passdown.stateful import Outcome
from passdown.storage.database import Row, Transaction, mine
from passdown.storage.tables import declarations, memories
from passdown.text.folding import fold

VERSION = 1
"""Raised whenever the rules change, so that existing memories are read again."""

_PAGE, _TOPICS = 500, 200
_MOST_NOTES = 20
_NOTED = {"superseded_by": "is superseded by", "conflicts_with": "conflicts with"}
_AFTER = select(memories.c.seq, memories.c.id).where(
    mine(memories), memories.c.seq > bindparam("after"), memories.c.seq <= bindparam("upto")
)
_NEW = _AFTER.order_by(memories.c.seq).limit(_PAGE)
_TEXTS = _NEW.add_columns(memories.c.text, memories.c.about)


class Interrupted(Exception):
    """An erasure came between a page's reading and its write, which would have put some of it back."""


class Cycle:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._database = parts, parts.database
        self._summarising = Summarising(parts)
        self._counts = Counter[str]()
        self._notes: list[str] = []

    def run(self, notes: Notes) -> None:
        """Catch up with what was written before it began. It can be run again after `Interrupted`."""
        self._erasure = self._parts.log.last_erasure()
        self._shelf = Shelf(self._database, notes)
        self._reread()
        self._follow()
        if self._retire():
            self._follow()
            self._retire()
        if self._summarise():
            self._follow()
            self._summarise()

    def outcome(self) -> Outcome:
        fallback = self._summarising.fallback
        return Outcome(dict(+self._counts), tuple(self._notes), {"summaries by model": fallback} if fallback else {})

    @contextmanager
    def _write(self) -> Iterator[Transaction]:
        with self._database.write() as transaction:
            if self._parts.log.last_erasure() != self._erasure:
                raise Interrupted
            yield transaction

    def _waiting(self, job: str, most: int) -> list[str]:
        with self._database.read() as transaction:
            return backlog.waiting(transaction, job, most)

    def _reread(self) -> None:
        """After a new alias, read again the memories that have it; after new synonyms or rules, all of them."""
        with self._database.read() as transaction:
            reached, declared = backlog.progress(transaction), backlog.ends(transaction)[1]
            if (reached.get("declarations"), reached.get("rules")) == (declared, VERSION):
                return
            news = list(in_order(transaction, declarations, reached.get("declarations", 0)))
        everything = reached.get("rules") != VERSION or any(row.topic != "alias" for row in news)
        aliases = re.compile("|".join(re.escape(row.name.replace(" ", "")) for row in news) or "(?!)")
        for page in () if everything else self._pages(_TEXTS, 0, reached.get("memories", 0)):
            said = ((row.id, " ".join([row.text, *json.loads(row.about or "[]")])) for row in page)
            if ids := [each for each, text in said if aliases.search("".join(fold(text).split()))]:
                self._file(ids, None)
        with self._write() as transaction:
            backlog.reach(transaction, "declarations", declared)
            backlog.reach(transaction, "rules", VERSION)
            if everything:
                backlog.reach(transaction, "memories", 0)

    def _pages(self, statement: Executable, after: int, upto: int) -> Iterator[list[Row]]:
        while after < upto:
            with self._database.read() as transaction:
                page = transaction.rows(statement, after=after, upto=upto)
            if not page:
                return
            yield page
            after = page[-1].seq

    def _follow(self) -> None:
        with self._database.read() as transaction:
            after, upto = backlog.progress(transaction).get("memories", 0), backlog.ends(transaction)[0]
        self._link()
        for page in self._pages(_NEW, after, upto):
            with uncollected():
                new = self._file({row.id for row in page}, page[-1].seq)
                self._link()
                self._count(new)

    def _file(self, ids: Collection[str], reached: int | None) -> set[str]:
        notes = self._shelf.fresh(ids)
        with self._write() as transaction:
            new = filing.file(transaction, notes, self._shelf.notes.language.calendar)
            if reached:
                backlog.reach(transaction, "memories", reached)
        return new

    def _link(self) -> None:
        while ids := self._waiting(backlog.LINKS, 2 * _PAGE):
            notes = self._shelf.many(ids).values()
            found = Relating(self._parts, self._shelf, notes).links()
            with self._write() as transaction:
                backlog.done(transaction, backlog.LINKS, ids)
                added = linking.store(self._parts, ids, found)
                # After an erasure or a restore, the link that retired one of these may be gone without a trace.
                backlog.add(transaction, backlog.RETIREMENT, [note.memory.id for note in notes if note.superseded])
            self._counts["links"] += sum(link.relation != "derived_from" for link in added)
            self._counts["conflicts"] += sum(link.relation == "conflicts_with" for link in added)
            worth_noting = sorted(link for link in added if link.relation in _NOTED and link.reason != "key")
            self._notes += [
                f"{link.memory} {_NOTED[link.relation]} {link.other}: {routes.REASONS[link.reason]}"
                for link in worth_noting[: _MOST_NOTES - len(self._notes)]
            ]

    def _count(self, new: set[str]) -> None:
        links: dict[str, list[Linked]] = defaultdict(list)
        with self._database.read() as transaction:
            for link in linked(transaction, new, ("repeats", "supersedes", "extends")):
                links[link.memory].append(link)
        for each, note in self._shelf.many(new).items():
            self._counts[f"routed_{routes.route(links[each], note.memory.version).action.lower()}"] += 1

    def _retire(self) -> bool:
        """Only once all is filed, or a memory would return for as long as its successor had not been read."""
        counts = Counter[str]()
        while ids := self._waiting(backlog.RETIREMENT, _PAGE):
            counts += linking.retire(self._parts, ids)
        self._counts += counts
        return bool(counts)

    def _summarise(self) -> bool:
        counts = Counter[str]()
        while names := self._waiting(backlog.SUMMARY, _TOPICS):
            summaries = Summaries(self._database, self._shelf.notes)
            with self._database.read():
                found = {name: summary for name in names if (summary := summaries.of(Topic(name)))}
            wanted = {name: (each, self._summarising.fields(Topic(name), each)) for name, each in found.items()}
            with self._write():
                counts += self._summarising.write(wanted, names)
        self._counts += counts
        return bool(counts)
