"""What became of requests: feedback on the skill or procedure that was chosen, and the misses that nothing served."""

import json
import re
from collections.abc import Collection
from hashlib import sha256

from sqlalchemy import bindparam, select

from passdown import checks
from passdown.errors import InvalidInput
from passdown.ledger.chain import Change
from passdown.ledger.redaction import Doomed
from passdown.parts import Parts
from passdown.skills.routes import Miss
from passdown.storage.database import among, mine
from passdown.storage.tables import memories
from passdown.storage.tables.skills import skill_misses as misses
from passdown.storage.tables.skills import skill_outcomes as outcomes
from passdown.text.folding import key

_MISSES = select(misses).where(mine(misses)).limit(bindparam("most"))
_AFTER = _MISSES.where(misses.c.seq > bindparam("after")).order_by(misses.c.seq)
_LATEST = _MISSES.order_by(misses.c.seq.desc())
_EVERY_MISS = select(misses.c.seq).where(mine(misses))
_SAID_OF = select(outcomes).where(mine(outcomes), among(outcomes.c.wording))
_TEXTS = select(memories.c.text, memories.c.owner).where(mine(memories), among(memories.c.id))
_BY_OWNER_AND_WORDING = [
    (
        select(table.c.seq).where(mine(table), table.c.owner == bindparam("user")),
        select(table.c.seq, table.c.wording, table.c.owner).where(mine(table), among(table.c.wording)),
    )
    for table in (outcomes, misses)
]
_CLOSING = ".!?。 "


def wording(text: str) -> str:
    """The same for requests that differ only in case, width, spacing or their closing mark."""
    return sha256(re.sub(r"\s", "", key(text)).rstrip(_CLOSING).encode()).hexdigest()[:32]


class Outcomes:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def record(self, text: str, name: str, *, ok: bool, misused: bool = False, user: str | None = None) -> None:
        """Feedback on a skill or a procedure. The caller vouches for the name."""
        if not (isinstance(ok, bool) and isinstance(misused, bool)):
            raise InvalidInput(f"ok and misused must be True or False; got {ok!r:.30} and {misused!r:.30}")
        if ok and misused:
            raise InvalidInput("a use cannot be both ok and misused")
        verdict = "ok" if ok else "misused" if misused else "failed"
        self._append("skill_outcome.given", text, user, name=checks.name(name, "name"), verdict=verdict)

    def miss(self, text: str, *, user: str | None = None, candidates: Collection[str] = ()) -> None:
        self._append("skill_miss.logged", text, user, candidates=list(checks.names(candidates, "candidates")))

    def misses(self, after: int | None = 0, limit: int = 1000) -> list[Miss]:
        """The first misses after an event, oldest first. With `after=None`, the latest, newest first."""
        with self._parts.database.read() as transaction:
            if after is None:
                rows = transaction.rows(_LATEST, most=limit)
            else:
                rows = transaction.rows(_AFTER, after=after, most=limit)
            if not rows:
                return []
            said = transaction.among(_SAID_OF, [row.wording for row in rows])
            show = self._parts.glossary.current().calendar.show
        served: dict[str, tuple[int, str]] = {}
        for each in sorted(said, key=lambda each: each.seq):
            if each.verdict == "ok":
                served[each.wording] = each.seq, each.name
            elif each.verdict == "misused" and served.get(each.wording, (0, None))[1] == each.name:
                del served[each.wording]
        found = []
        for row in rows:
            when, name = served.get(row.wording, (0, None))
            offered = tuple(json.loads(row.candidates))
            found.append(
                Miss(row.seq, show(row.recorded), row.text, row.owner, offered, name if when > row.seq else None)
            )
        return found

    def erasable(self, doomed: Doomed) -> tuple[list[int], list[int]]:
        """The events of feedback and of misses that are the user's, or that repeat an erased memory's words."""
        with self._parts.database.read() as transaction:
            erased = {
                (wording(row.text), owner)
                for row in transaction.among(_TEXTS, doomed.memories)
                if len(row.text) <= checks.MAX_QUERY
                for owner in (row.owner, None)
            }
            given, missed = (
                [row.seq for row in transaction.rows(owned, user=doomed.user)]
                + [
                    row.seq
                    for row in transaction.among(worded, [digest for digest, _ in erased])
                    if (row.wording, row.owner) in erased
                ]
                for owned, worded in _BY_OWNER_AND_WORDING
            )
            if doomed.misses:
                missed = [row.seq for row in transaction.rows(_EVERY_MISS)]
        return given, missed

    def _append(self, kind: str, text: str, user: str | None, **more: object) -> None:
        checks.text(text, "text", checks.MAX_QUERY)
        body = {"text": text, "wording": wording(text), **more}
        if checks.optional_name(user, "user") is not None:
            body["owner"] = user
        self._parts.log.append([Change(kind, body, user)])
