"""Putting memories into their series and taking them out, and noting whose links and summaries that unsettles."""

from collections.abc import Collection, Iterable, Iterator

from sqlalchemy import delete, select

from passdown.checks import to_json
from passdown.memories.drafts import digest
from passdown.memories.links import INVERSE, linked
from passdown.metabolism.consolidation import backlog, series, topics
from passdown.metabolism.consolidation.notes import SOURCE, Note
from passdown.metabolism.consolidation.series import Entry
from passdown.metabolism.consolidation.statements import CERTAIN, MOVED, Value, fate
from passdown.records import Memory
from passdown.storage.database import Transaction, among, mine
from passdown.storage.tables.links import filings
from passdown.text.times import Calendar

STATEMENTS = 50
"""How many statements of an attribute, on either side, one is compared with."""
_NEAREST = 2
"""These are looked at again whatever lies between, since a person may have removed the link that retired them."""

_FILED = select(filings).where(mine(filings), among(filings.c.memory))
_UNFILE = delete(filings).where(mine(filings), among(filings.c.memory))
_POINTING = tuple(INVERSE[name] for name in INVERSE if name not in ("derived_from", "source_of"))


def file(transaction: Transaction, notes: Iterable[Note], calendar: Calendar) -> set[str]:
    """File the notes that have changed. Gives those of them that are new memories or new versions."""
    read = {note.memory.id: note for note in notes}
    filed = {row.memory: row.digest for row in transaction.among(_FILED, read)}
    changed: dict[str, Note] = {}
    details: dict[Entry, str | None] = {}
    rows = []
    for each, note in read.items():
        own = {entry: None if detail is None else to_json(detail) for entry, detail in note.entries.items()}
        mark = f"{note.memory.version} {digest(ascii([note.held, note.standing, own]), 12)}"
        if filed.get(each) != mark:
            changed[each] = note
            details |= own
            rows.append((transaction.tenant, each, mark, " ".join(own)))
    if not changed:
        return set()
    unfile(transaction, changed.keys() & filed.keys(), calendar)
    series.add(transaction, details)
    transaction.insert(filings, rows)
    unsettled = {*changed, *_dependants(transaction, details)}
    for entry in details:
        if entry[0] == series.ATTRIBUTE:
            unsettled.update(_contradicted(transaction, entry, changed[entry.memory].entries[entry]))
    backlog.add(transaction, backlog.LINKS, unsettled)
    topics.grown(transaction, details, calendar)
    ours = {each: note for each, note in changed.items() if note.memory.source == SOURCE}
    topics.adopt(transaction, [note.memory.ref or "" for note in ours.values() if note.standing])
    return {
        each
        for each, note in changed.items()
        if each not in ours and not filed.get(each, "").startswith(f"{note.memory.version} ")
    }


def unfile(transaction: Transaction, ids: Collection[str], calendar: Calendar) -> None:
    if not ids:
        return
    entries = entries_of(transaction, ids)
    pointing = {link.other for link in linked(transaction, ids, _POINTING)}
    backlog.add(transaction, backlog.LINKS, {*pointing, *_dependants(transaction, entries)})
    series.remove(transaction, entries)
    transaction.among(_UNFILE, ids)
    topics.changed(transaction, entries, calendar)


def entries_of(transaction: Transaction, ids: Collection[str]) -> list[Entry]:
    return [Entry(entry) for row in transaction.among(_FILED, ids) for entry in row.entries.split()]


def has_read(transaction: Transaction, memory: Memory) -> bool:
    """Whether this version is filed."""
    return any(row.digest.startswith(f"{memory.version} ") for row in transaction.among(_FILED, [memory.id]))


def _dependants(transaction: Transaction, entries: Collection[Entry]) -> Iterator[str]:
    """The memories whose links follow from what lies at these places: most look back, and keys look ahead."""
    looked_at = (entry for entry in entries if entry[0] not in (series.THREAD, series.ATTRIBUTE))
    for entry, (earlier, later) in series.beside(transaction, looked_at).items():
        if dependant := earlier if entry[0] == series.KEY else later:
            yield dependant.memory


def _contradicted(transaction: Transaction, entry: Entry, new: Value) -> Iterator[str]:
    """The earlier statements whose fate this one decides."""
    between: list[tuple[str, Value]] = []
    deciding: set[str] = set()
    for member in series.before(transaction, entry, STATEMENTS):
        value = Value(*member.detail)
        found = None if value.equals(new) else fate(value, [*between, (entry.memory, new)])
        if len(between) < _NEAREST or (found and found[1] == entry.memory):
            yield member.entry.memory
        between.insert(0, (member.entry.memory, value))
        if value.sureness == CERTAIN or new.sureness < MOVED:
            deciding.add(value.amount)
        if len(deciding) > _NEAREST:  # whatever is earlier differs from one of these, which comes first
            return
