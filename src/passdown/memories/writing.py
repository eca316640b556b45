"""Deciding, for a batch of drafts, which are new, which are new versions and which say nothing new."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, select

from passdown.ledger.chain import Change
from passdown.memories import drafts
from passdown.memories.drafts import Body, Draft
from passdown.memories.rows import body_of
from passdown.storage.database import Row, Transaction, among, mine
from passdown.storage.tables import memories

BY_IMPORT = "import"
"""In `retired_by`: an undo or a removed section retired it, so writing it again brings it back."""

_BY_REF = select(memories).where(mine(memories), among(memories.c.ref), memories.c.scope == bindparam("scope"))
_BY_FINGERPRINT = select(memories).where(mine(memories), among(memories.c.fingerprint))
_LAST_POSITION = (
    select(memories.c.position)
    .where(mine(memories), memories.c.thread == bindparam("thread"))
    .order_by(memories.c.position.desc())
    .limit(1)
)


class Version(NamedTuple):
    """A row that is stored, or about to be."""

    body: Body
    seq: int
    recorded: int
    author: str | None

    @classmethod
    def of(cls, row: Row) -> "Version":
        return cls(body_of(row), row.seq, row.recorded, row.author)


class Batch:
    """The changes that one write will append after event `seq`."""

    def __init__(self, transaction: Transaction, seq: int, now: int) -> None:
        self._transaction, self._seq, self._now = transaction, seq, now
        self._positions: dict[str, int] = {}
        self.changes: list[Change] = []

    def write(self, batch: Sequence[Draft]) -> list[tuple[Version, str]]:
        """Each draft's memory, and whether it was `added`, `updated` or `unchanged`."""
        known = self._known(batch)
        results = []
        for draft in batch:
            namesakes = known[draft.identity]
            history = next((each for each in namesakes if _is_same_memory(draft, each[0])), None)
            if history is None:
                namesakes.append([version := self._add(draft)])
                results.append((version, "added"))
                continue
            version, outcome = self._rewrite(draft, history[-1])
            history.append(version)
            results.append((version, outcome))
        return results

    def revise(self, kind: str, current: Version, body: Body, author: str | None) -> Version:
        """A later row of an existing memory."""
        body = body | {"replaces": current.seq}
        if body.get("thread") != current.body.get("thread"):
            body.pop("position", None)
            self._place(body)
        return self._change(kind, body, author)

    def succeed(self, current: Version, draft: Draft) -> Version:
        """The draft as the memory's next version, with what belongs to the memory and not to its content."""
        kept = ["id", "position", "pinned", "fingerprint"]
        if current.body.get("retired_by") != BY_IMPORT:
            kept += ["retired_at", "retired_by"]
        body = draft.body | {name: current.body[name] for name in kept if name in current.body}
        body["version"] = current.body["version"] + 1
        if not draft.timed and "claim" not in body and "undated" not in body:
            body["at"] = current.body["at"]  # rewording does not move when it happened; a claim's new text starts now
        return self.revise("memory.corrected", current, body, draft.author)

    def _add(self, draft: Draft) -> Version:
        # The suffix keeps one tenant's or store's ID from naming another's memory.
        suffix = drafts.digest(f"{self._transaction.tenant}{draft.identity}", 5)
        body = {"id": f"m{self._seq + 1:08x}{suffix}", "version": 1, **draft.body}
        self._place(body)
        return self._change("memory.added", body, draft.author)

    def _rewrite(self, draft: Draft, current: Version) -> tuple[Version, str]:
        if current.body.get("retired_by") == BY_IMPORT:
            return self.succeed(current, draft), "added"
        if "ref" in draft.body and not says_the_same(draft, current):
            return self.succeed(current, draft), "updated"
        return current, "unchanged"

    def _change(self, kind: str, body: Body, author: str | None) -> Version:
        self._seq += 1
        self.changes.append(Change(kind, body, author))
        return Version(body, self._seq, self._now, author)

    def _place(self, body: Body) -> None:
        if (thread := body.get("thread")) is not None:
            if thread not in self._positions:
                last = self._transaction.first(_LAST_POSITION, thread=thread)
                self._positions[thread] = last.position if last else -1
            body["position"] = self._positions[thread] = self._positions[thread] + 1

    def _known(self, batch: Sequence[Draft]) -> dict[tuple[str | None, str], list[list[Version]]]:
        """For each identity in the batch, the versions of every stored memory that has it."""
        wanted = defaultdict(set)
        for draft in batch:
            scope, handle = draft.identity
            wanted[scope].add(handle)
        histories = defaultdict(list)
        for scope, handles in wanted.items():
            found = self._transaction.among(_BY_REF if scope else _BY_FINGERPRINT, handles, scope=scope)
            for row in sorted(found, key=lambda row: row.seq):
                histories[row.id].append(Version.of(row))
        known = defaultdict(list)
        for history in histories.values():
            known[drafts.identity(history[0].body)].append(history)
        return known


def says_the_same(draft: Draft, version: Version) -> bool:
    same_time = not draft.timed or draft.body["at"] == version.body["at"]
    return same_time and drafts.content(draft.body) == drafts.content(version.body)


def _is_same_memory(draft: Draft, first: Version) -> bool:
    # The fingerprint leaves out the author, so that nothing of an erased author is left in a shared record.
    return "ref" in draft.body or (
        draft.author == first.author and (not draft.timed or draft.body["at"] == first.body["at"])
    )
