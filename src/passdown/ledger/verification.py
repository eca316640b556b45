"""Checking a ledger against itself, against a saved head, and against the state tables."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from passdown.ledger import chain
from passdown.ledger.chain import Event, Head
from passdown.ledger.log import Log, in_order
from passdown.storage import tables
from passdown.storage.database import Transaction


@dataclass(frozen=True, slots=True)
class Verification:
    ok: bool
    head: Head
    """How far the chain is sound."""
    first_bad: int | None = None
    """The number of the first event that is wrong, missing, or contradicted by its row."""
    reason: str | None = None


class Walk:
    """Follows events in order. A blank body or author is sound only if a later erasure accounts for it."""

    def __init__(self) -> None:
        self.head = Head()
        self._blank: dict[str, set[int]] = {"bodies": set(), "authors": set()}

    def step(self, event: Event) -> str | None:
        """Move past the event, or say why not."""
        if reason := chain.flaw(event, self.head):
            return reason
        if event.kind.partition(".")[0] not in tables.STATE:
            return f"its kind, {event.kind!r:.40}, is unknown to this version of passdown"
        if event.body is None:
            self._blank["bodies"].add(event.seq)
        elif chain.table_of(event.kind) is tables.erasures:
            erased = json.loads(event.body)
            self._blank["bodies"].difference_update(erased.get("bodies", ()))
            self._blank["authors"].difference_update(erased.get("bodies", ()), erased.get("authors", ()))
        if event.author is None and event.author_hash is not None:
            self._blank["authors"].add(event.seq)
        self.head = Head(event.seq, event.hash)
        return None

    def unaccounted(self) -> Iterator[tuple[int, str]]:
        for part, name in (("bodies", "body"), ("authors", "author")):
            if self._blank[part]:
                yield min(self._blank[part]), f"its {name} was removed, and no erasure records that"


def verify(log: Log, saved: Head | None) -> Verification:
    walk = Walk()
    with log.database.read() as transaction:
        problems = list(_problems(transaction, walk, log.head(), saved))
    if not problems:
        return Verification(True, walk.head)
    seq, reason = min(problems, key=lambda problem: problem[0])
    return Verification(False, walk.head, seq, f"event {seq}: {reason}")


def _problems(transaction: Transaction, walk: Walk, stored: Head, saved: Head | None) -> Iterator[tuple[int, str]]:
    state = {table: in_order(transaction, table) for table in tables.STATE.values()}
    for row in in_order(transaction, tables.events):
        event = Event(*row)
        if reason := walk.step(event):
            yield walk.head.seq + 1, reason
            return
        if saved and saved.seq == event.seq and saved.hash != event.hash:
            yield event.seq, "it does not match the saved head, so the ledger was rewritten at or before it"
        if event.body is not None:
            table = chain.table_of(event.kind)
            found = next(state[table], None)
            if found is not None and found.seq < event.seq:
                yield found.seq, f"a row of {table.name} has no event behind it"
                return
            if found is None or list(found) != chain.state_row(event, json.loads(event.body)):
                yield event.seq, f"its row in {table.name} was edited or removed"
                return
    if max(stored.seq, saved.seq if saved else 0) > walk.head.seq:
        yield walk.head.seq + 1, "it is missing: the end of the ledger was cut off"
        return
    if stored != walk.head:
        yield walk.head.seq, "the stored head does not match it"
    yield from walk.unaccounted()
    for table, rest in state.items():
        if (found := next(rest, None)) is not None:
            yield found.seq, f"a row of {table.name} has no event behind it"
