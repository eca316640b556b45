"""Finding what an erasure takes of runs, approvals, roles and mined procedures."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from sqlalchemy import bindparam, delete, select

from passdown.ledger.log import in_order
from passdown.ledger.redaction import Doomed
from passdown.parts import Parts
from passdown.procedures import templates
from passdown.procedures.journal import Journal
from passdown.procedures.sightings import Sightings
from passdown.skills.outcomes import Outcomes
from passdown.storage.database import Row, Transaction, among, mine
from passdown.storage.tables import memories
from passdown.storage.tables.procedures import actions, grants, procedures, run_heads
from passdown.text.folding import narrow

_VERSIONS = select(memories.c.seq, memories.c.id, memories.c.ref, memories.c.text, memories.c.owner).where(
    mine(memories), among(memories.c.id)
)
_GRANTS = select(grants.c.seq).where(mine(grants), grants.c.holder == bindparam("user"))
_DROP_HEADS = delete(run_heads).where(mine(run_heads), among(run_heads.c.run))
_WORD = re.compile(r"[A-Za-z0-9_]+(?:[-.@][A-Za-z0-9_]+)*")
_SHORTEST = 4
"""A shorter name counts only as a whole value: inside a text it is as likely an ordinary word."""
_TELLING, _OPENING = 16, 60
"""A quotation is known by a memory's opening, or by all of a shorter one that is still long enough to be telling."""


@dataclass
class _Marks:
    """What shows that a text holds something that is being erased."""

    names: set[str] = field(default_factory=set)
    phrases: set[str] = field(default_factory=set)
    """Names that are not one ASCII word."""
    texts: set[str] = field(default_factory=set)
    openings: dict[str, set[str]] = field(default_factory=dict)
    """Under their first characters."""

    def add(self, memory: Row) -> None:
        self.texts.add(memory.text)
        if len(memory.text) >= _TELLING:
            self.openings.setdefault(memory.text[:_TELLING], set()).add(memory.text[:_OPENING])
        if memory.ref and not memory.ref.isdigit():  # a bare number is any sheet's row, or a quantity
            self.names.add(memory.ref)

    def found_in(self, text: str) -> bool:
        if text in self.texts or text in self.names or any(phrase in text for phrase in self.phrases):
            return True
        if any(len(word) >= _SHORTEST and word in self.names for word in _WORD.findall(narrow(text))):
            return True
        starts = range(len(text)) if self.openings else ()
        return any(
            text.startswith(each, at) for at in starts for each in self.openings.get(text[at : at + _TELLING], ())
        )


def erasable(parts: Parts, doomed: Doomed) -> list[int]:
    with parts.one(Journal).current() as transaction:
        runs = _runs(transaction, doomed)
        transaction.among(_DROP_HEADS, runs)
        parts.one(Sightings).erase(transaction, set(runs))
        mined = _mined(transaction, set(runs), set(parts.one(Outcomes).erasable(doomed)[1]))
        roles = [row.seq for row in transaction.rows(_GRANTS, user=doomed.user)]
    return [*(seq for events in runs.values() for seq in events), *mined, *roles]


def _runs(transaction: Transaction, doomed: Doomed) -> dict[int, list[int]]:
    """The events of each run that is the user's, names them, or wrote or quotes an erased memory."""
    # Two people may well say the same thing, so a private memory's words mark only its owner's runs.
    marks, written = defaultdict[str | None, _Marks](_Marks), set[int]()
    names = {*doomed.aliases, *([doomed.user] if doomed.user else [])}
    marks[None].names |= names | doomed.memories
    marks[None].phrases |= {name for name in names if len(name) > 1 and not _WORD.fullmatch(name)}
    for row in transaction.among(_VERSIONS, doomed.memories):
        marks[row.owner].add(row)
        written.add(row.seq)
    events, owners, found = defaultdict[int, list[int]](list), dict[int, str](), set[int]()
    for row in in_order(transaction, actions):
        change = json.loads(row.change)
        events[row.run].append(row.seq)
        owner = owners.setdefault(row.run, change.get("began", {}).get("user"))
        first, last = change.get("wrote") or (1, 0)
        if row.run not in found and (
            owner == doomed.user
            or not written.isdisjoint(range(first, last + 1))
            or any(marks[who].found_in(text) for text in _said(change) for who in (None, owner))
        ):
            found.add(row.run)
    return {run: events[run] for run in found}


def _said(change: dict[str, dict[str, object]]) -> Iterable[str]:
    """The texts and keys in an event that came from people or skills, and not the engine's own names and states."""
    fields = ("text", "slots", "values", "invalid", "arguments", "before", "result", "error", "note")
    held = [part.get(name) for part in change.values() if isinstance(part, dict) for name in fields]
    return templates.strings(held, keys=True)


def _mined(transaction: Transaction, runs: set[int], misses: set[int]) -> list[int]:
    """A draft goes with any of its evidence. What a person has promoted is shared, and goes with the last of it."""
    defined, promoted = {}, set()
    lost, kept = (defaultdict[tuple[str, int], list[int]](list) for _ in range(2))
    for row in in_order(transaction, procedures):
        version = row.name, row.version
        if row.verb == "defined":
            defined[version] = row.seq
        elif row.verb == "promoted":
            promoted.add(version)
        elif row.verb == "evidenced":
            detail = json.loads(row.detail)
            is_lost = detail.get("miss") in misses or not runs.isdisjoint(detail["runs"])
            (lost if is_lost else kept)[version].append(row.seq)
    whole = [version for version in lost if version not in promoted or not kept[version]]
    return [*(seq for each in lost.values() for seq in each), *(seq for v in whole for seq in [defined[v], *kept[v]])]
