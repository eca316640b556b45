"""Runs as events in the ledger: writing a change to a run that has not moved meanwhile, and reading runs back."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import bindparam, func, select, update

from passdown.errors import InvalidInput, NotFound
from passdown.ledger.chain import Change
from passdown.ledger.log import in_order
from passdown.parts import Parts
from passdown.procedures.runs import Approval, Run, StepRun
from passdown.storage.database import Row, Transaction, mine
from passdown.storage.tables.procedures import actions, run_heads
from passdown.text.folding import key
from passdown.text.times import Calendar

MINUTE = 60_000_000
_PATIENCE = {"running": MINUTE, "undoing": MINUTE, "filling": 24 * 60 * MINUTE}
"""How long maintenance leaves a run in each state to whoever is driving it."""

_EVENTS = (
    select(actions)
    .where(mine(actions), actions.c.run == bindparam("number"), actions.c.seq > bindparam("after"))
    .order_by(actions.c.seq)
)
_LAST = select(func.max(actions.c.seq)).where(mine(actions), actions.c.run == bindparam("number"))
_PROGRESS = select(
    select(func.max(actions.c.seq)).where(mine(actions)).scalar_subquery().label("written"),
    select(func.max(run_heads.c.seq)).where(mine(run_heads)).scalar_subquery().label("followed"),
)
_MOVE = (
    update(run_heads)
    .where(mine(run_heads), run_heads.c.run == bindparam("number"))
    .values(seq=bindparam("to_seq"), at=bindparam("to_at"), state=bindparam("to_state"), due=bindparam("to_due"))
)


class Moved(Exception):
    """Another thread or process changed the run, or erased it, since it was read."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A run as of one event, with what only the engine needs."""

    run: Run
    number: int
    key: str
    seq: int = 0
    lane: int | None = None
    due: int | None = None
    given: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """The slots' values as they came, before they were checked and tidied."""


class Journal:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._database = parts, parts.database

    def begin(self, state: str, change: Mapping[str, Any], **began: Any) -> Entry:
        with self._database.write():
            head = self._parts.log.head()
            # The hash makes idempotency keys differ between stores, where run numbers do not.
            change = {"began": began | {"key": head.hash[:24]}, **change}
            self._append(head.seq + 1, "started", state, change, began["user"])
            return self.read(head.seq + 1)

    def write(
        self, entry: Entry, verb: str, state: str, *, by: str | None = None, lane: int | None = None, **change: Any
    ) -> Entry:
        """Record a change to the `run`'s fields, a `step`, an `approval` or what was `given`. Raises `Moved`."""
        with self.holding(entry):
            self._append(entry.number, verb, state, {part: new for part, new in change.items() if new}, by, lane)
            return self.read(entry.number, entry)

    @contextmanager
    def holding(self, entry: Entry) -> Iterator[None]:
        """A write in which the run is still as it was read."""
        with self._database.write() as transaction:
            if transaction.rows(_LAST, number=entry.number)[0][0] != entry.seq:
                raise Moved
            yield

    def find(self, run: str | Run) -> Entry:
        return self.read(number_in(run.id if isinstance(run, Run) else run, "RUN"))

    def read(self, number: int, entry: Entry | None = None) -> Entry:
        with self._database.read() as transaction:
            calendar = self._parts.glossary.current().calendar
            for row in transaction.rows(_EVENTS, number=number, after=entry.seq if entry else 0):
                entry = _applied(entry, row, calendar)
        if entry is None:
            raise NotFound(f"there is no run RUN-{number}")
        last = entry.run.approval
        if last and last.state == "pending" and last.expires_at <= calendar.now():
            approvals = (*entry.run.approvals[:-1], replace(last, state="expired"))
            entry = replace(entry, run=replace(entry.run, approvals=approvals))
        return entry

    @contextmanager
    def current(self) -> Iterator[Transaction]:
        """A transaction in which `run_heads` is complete. It is behind only after a restore."""
        with self._database.read() as transaction:
            progress = transaction.rows(_PROGRESS)[0]
            if progress.written == progress.followed:
                yield transaction
                return
        with self._database.write() as transaction:
            _follow(transaction)
            yield transaction

    def refuse_inside_transaction(self) -> None:
        """A step's record must commit before the next step begins, which a caller's transaction would prevent."""
        with self._database.read() as transaction:
            if transaction.writes:
                raise InvalidInput("a run cannot be driven from inside a write, such as a store skill's")

    def _append(
        self, number: int, verb: str, state: str, change: dict[str, Any], by: str | None, lane: int | None = None
    ) -> None:
        with self._database.write() as transaction:
            now, head = self._parts.glossary.current().calendar.tick(), self._parts.log.head()
            body = {"run": number, "state": state, "change": change}
            if state == "waiting":
                body |= {"approval": head.seq + 1, "due": change["approval"]["expires_at"]}
            elif state in _PATIENCE:
                body["due"] = now + _PATIENCE[state]
            if lane is not None:
                body["lane"] = lane
            self._parts.log.append([Change(f"action.{verb}", body, by)], after=head, recorded=now)
            _follow(transaction)


def number_in(name: object, prefix: str) -> int:
    """The number in RUN-12 or APR-12, or the number by itself."""
    match = re.fullmatch(rf"(?:{prefix.lower()}-?)?([0-9]{{1,18}})", key(name)) if isinstance(name, str) else None
    if not match:
        raise InvalidInput(f"{name!r:.60} is not an ID such as {prefix}-12")
    return int(match[1])


def _follow(transaction: Transaction) -> None:
    for row in in_order(transaction, actions, transaction.rows(_PROGRESS)[0].followed or 0):
        if row.run == row.seq:
            began = json.loads(row.change)["began"]
            named = began["user"], began["thread"] or "", began["procedure"], began["version"]
            transaction.insert(run_heads, [(row.tenant, row.run, row.seq, row.recorded, row.state, row.due, *named)])
        else:
            moved = {"to_seq": row.seq, "to_at": row.recorded, "to_state": row.state, "to_due": row.due}
            transaction.run(_MOVE, number=row.run, **moved)


def _applied(entry: Entry | None, row: Row, calendar: Calendar) -> Entry:
    change, at = json.loads(row.change), calendar.show(row.recorded)
    if entry is None:
        began = change["began"]
        own_key = began.pop("key")
        entry = Entry(Run(f"RUN-{row.run}", state=row.state, started_at=at, updated_at=at, **began), row.run, own_key)
    fields = change.get("run", {})
    fields |= {name: tuple(new) for name, new in fields.items() if isinstance(new, list)}
    run = replace(entry.run, state=row.state, updated_at=at, **fields)
    # Those who decide are only ever an event's author, which is what erasing them blanks.
    if told := change.get("step"):
        told |= {"resolved_by": row.author} if row.author else {}
        steps = {step.name: step for step in run.steps}
        steps[told["name"]] = replace(steps[told["name"]], **told) if told["name"] in steps else StepRun(**told)
        run = replace(run, steps=tuple(steps.values()))
    if row.approval:
        told = change["approval"] | {"expires_at": calendar.show(row.due)}
        asked = Approval(f"APR-{row.approval}", run.id, requester=run.user, requested_at=at, **told)
        run = replace(run, approvals=(*run.approvals, asked))
    elif told := change.get("approval"):
        told |= {"approver": row.author, "decided_at": at} if told["state"] in ("approved", "rejected") else {}
        run = replace(run, approvals=(*run.approvals[:-1], replace(run.approvals[-1], **told)))
    given = change["given"]["values"] if "given" in change else entry.given
    return replace(entry, run=run, seq=row.seq, lane=row.lane, due=row.due, given=given)
