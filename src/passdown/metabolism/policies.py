"""The policy in force: the pack's, with the changes that the ledger records."""

import json
import threading
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import bindparam, select

from passdown import checks
from passdown.errors import InvalidInput
from passdown.ledger.chain import Change
from passdown.memories.importance import Scorer
from passdown.memories.strength import Decay, Policy
from passdown.parts import Parts
from passdown.storage.database import Row, mine
from passdown.storage.tables.life import policies

CHANGERS = ("person", "controller", "tuner")
_LONGEST_REASON = 2000
_FROM = (
    select(policies.c.seq, policies.c.recorded, policies.c.differences)
    .where(mine(policies), policies.c.seq >= bindparam("first"))
    .order_by(policies.c.seq)
)
_LATEST = select(policies).where(mine(policies)).order_by(policies.c.seq.desc()).limit(bindparam("most"))


@dataclass(frozen=True, slots=True)
class PolicyChange:
    number: int
    """Of its event in the ledger."""
    at: datetime
    by: str
    """`person`, `controller` or `tuner`."""
    reason: str
    before: Policy
    after: Policy
    author: str | None = None


class Policies:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._lock = parts, threading.Lock()
        self._known: tuple[Policy, Row | None, Decay] | None = None

    def decay(self) -> Decay:
        """Every policy so far. Only the changes since the last call are read."""
        with self._parts.database.read() as transaction, self._lock:
            base = self.base()
            known, last, decay = self._known or (None, None, Decay(base))
            rows = transaction.rows(_FROM, first=last.seq if last else 0)
            # The last one known is gone if its write was rolled back.
            if known is not base or (last and rows[:1] != [last]):
                last, decay, rows = None, Decay(base), transaction.rows(_FROM, first=0) if last else rows
            if new := rows[1:] if last else rows:
                decay = decay.then((row.recorded, _applied(base, row.differences)) for row in new)
            self._known = base, rows[-1] if rows else None, decay
            return decay

    def base(self) -> Policy:
        """The pack's."""
        return Scorer.of(self._parts.glossary.current()).rules.policy

    def checked(self, policy: object) -> Policy:
        """The policy, with the pack's half-lives for the categories that it leaves out."""
        if not isinstance(policy, Policy):
            raise InvalidInput(f"a policy must be a Policy, not {type(policy).__name__}")
        usual = self.base().half_lives
        if unknown := policy.half_lives.keys() - usual.keys():
            raise InvalidInput(f"there is no category {min(unknown)}; the pack has {', '.join(usual)}")
        return replace(policy, half_lives={**usual, **policy.half_lives})

    def change(self, policy: Policy, reason: str, by: str, author: str | None) -> None:
        body = {
            "differences": _differences(self.base(), policy := self.checked(policy)),
            "reason": checks.text(reason, "reason", _LONGEST_REASON),
            "changed_by": checks.one_of(by, CHANGERS, "by"),
        }
        author = checks.optional_name(author, "author")
        with self._parts.database.write():
            if policy != self.decay().policy:
                self._parts.log.append([Change("policy.changed", body, author)])

    def history(self, last: int) -> list[PolicyChange]:
        with self._parts.database.read() as transaction:
            base, show = self.base(), self._parts.glossary.current().calendar.show
            rows = transaction.rows(_LATEST, most=last + 1)
        held = [*(_applied(base, row.differences) for row in rows), base]
        return [
            PolicyChange(row.seq, show(row.recorded), row.changed_by, row.reason, before, after, row.author)
            for row, after, before in zip(rows[:last], held, held[1:], strict=False)
        ]


def _differences(base: Policy, policy: Policy) -> dict[str, Any]:
    def changed(old: Any, new: Any) -> dict[str, Any]:
        return {name: value for name, value in new.items() if old.get(name) != value}

    found = {name: getattr(policy, name) for name in ("chat_rate", "threshold")}
    return changed({name: getattr(base, name) for name in found}, found) | {
        "half_lives": changed(base.half_lives, policy.half_lives),
        "weights": changed(asdict(base.weights), asdict(policy.weights)),
    }


def _applied(base: Policy, stored: str) -> Policy:
    differences = json.loads(stored)
    days = differences["half_lives"]
    differences["half_lives"] = {name: days.get(name, usual) for name, usual in base.half_lives.items()}
    return replace(base, **differences | {"weights": replace(base.weights, **differences["weights"])})
