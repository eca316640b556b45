"""The topics that may have a summary, and which of their summaries must be written again."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date

from sqlalchemy import bindparam, delete, select, update

from passdown.metabolism.consolidation import backlog, series
from passdown.metabolism.consolidation.series import Entry
from passdown.storage.database import Transaction, among, mine
from passdown.storage.tables.links import summarised
from passdown.text.times import EARLIEST, LATEST, Calendar

GRAINS = {series.TROUBLE: "trouble", series.ENTITY: "entity", series.THREAD: "conversation"}

_TOPIC = re.compile(rf"[{''.join(GRAINS)}][0-9a-f]{{16}}(?:-\d{{4}}-\d\d-\d\d)?")
_STATE = select(summarised).where(mine(summarised), among(summarised.c.topic))
_FORGET = delete(summarised).where(mine(summarised), among(summarised.c.topic))
_SPEND = (
    update(summarised).where(mine(summarised), summarised.c.topic == bindparam("name")).values(slack=bindparam("left"))
)


class Topic(str):
    """A series' name; for one day of an entity, followed by the day. It is the summary's ref."""

    __slots__ = ()

    @property
    def name(self) -> str:
        return self.partition("-")[0]

    @property
    def grain(self) -> str:
        return "day" if "-" in self else GRAINS[self[0]]

    def span(self, calendar: Calendar) -> tuple[int, int]:
        if self.grain != "day":
            return EARLIEST, LATEST
        day = date.fromisoformat(self.partition("-")[2])
        return calendar.start(day), calendar.end(day)


def is_one(ref: str | None) -> bool:
    return _TOPIC.fullmatch(ref or "") is not None


def of(entries: Iterable[Entry], calendar: Calendar) -> Iterator[tuple[Topic, Entry]]:
    for entry in entries:
        if entry[0] in GRAINS:
            yield Topic(entry.name), entry
        if entry[0] == series.ENTITY:
            yield Topic(f"{entry.name}-{calendar.show(entry.at).date()}"), entry


def changed(transaction: Transaction, entries: Iterable[Entry], calendar: Calendar) -> None:
    backlog.add(transaction, backlog.SUMMARY, {str(topic) for topic, _ in of(entries, calendar)})


def grown(transaction: Transaction, entries: Iterable[Entry], calendar: Calendar) -> None:
    """A large summary names its dates, and stays true of them when later memories come: it waits for a few."""
    added: dict[str, list[int]] = defaultdict(list)
    for topic, entry in of(entries, calendar):
        added[str(topic)].append(entry.at)
    for row in transaction.among(_STATE, added):
        if len(times := added[row.topic]) <= row.slack and min(times) > row.until:
            transaction.run(_SPEND, name=row.topic, left=row.slack - len(added.pop(row.topic)))
    backlog.add(transaction, backlog.SUMMARY, added)


def adopt(transaction: Transaction, refs: Collection[str]) -> None:
    """Check the summaries that came with a restored ledger."""
    ours = {ref for ref in refs if is_one(ref)}
    backlog.add(transaction, backlog.SUMMARY, ours - {row.topic for row in transaction.among(_STATE, ours)})


def settle(transaction: Transaction, topics: Collection[str], written: Mapping[str, tuple[int, int]]) -> None:
    """These need no more work. Those that have a summary come with its `until` and `slack`."""
    backlog.done(transaction, backlog.SUMMARY, topics)
    transaction.among(_FORGET, topics)
    if written:
        transaction.insert(summarised, [(transaction.tenant, topic, *state) for topic, state in written.items()])
