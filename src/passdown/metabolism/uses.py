"""Verified uses: recording one, and letting it count at once."""

from sqlalchemy import bindparam, select

from passdown.ledger.chain import Change
from passdown.memories.importance import Scorer
from passdown.memories.states import EVERYTHING, IS_CURRENT
from passdown.metabolism.sheet import Sheet
from passdown.metabolism.vitals import Vital, with_use
from passdown.parts import Parts
from passdown.records import Memory
from passdown.storage.database import Row, Transaction, mine
from passdown.storage.tables import memories
from passdown.storage.tables.life import ACTIVE, last_with, uses
from passdown.text.times import LATEST

_LAST = select(uses).where(mine(uses)).order_by(uses.c.seq.desc()).limit(1)
_LAST_OF = last_with(uses.c.memory)
_ROW = select(
    *(memories.c[name] for name in ("seq", "version", "at", "importance", "pinned", "retired_at", "claim"))
).where(mine(memories), memories.c.id == bindparam("memory"), IS_CURRENT)


def totals(transaction: Transaction) -> tuple[int, int]:
    """The verified uses so far, and those of them that woke a dormant memory."""
    row = transaction.first(_LAST)
    return (row.all_uses, row.all_woken) if row else (0, 0)


def record(parts: Parts, sheet: Sheet, memory: Memory, *, useful: bool) -> None:
    last, (all_uses, all_woken) = sheet.transaction.first(_LAST_OF, wanted=memory.id), totals(sheet.transaction)
    count, doubts, used_at = (last.uses, last.doubts, last.used_at) if last else (0, 0, None)
    woke = int(useful and memory.state == "dormant")
    body = {"memory": memory.id, "useful": int(useful), "woke": woke, "uses": count + useful}
    body |= {"doubts": 0 if useful else doubts + 1, "used_at": sheet.now if useful else used_at}
    body |= {"all_uses": all_uses + useful, "all_woken": all_woken + woke}
    parts.log.append([Change("use.recorded", body)], recorded=sheet.now)
    vital = present(parts, sheet, memory)
    sheet.put(vital._replace(state=ACTIVE) if useful else vital)
    sheet.save()


def present(parts: Parts, sheet: Sheet, memory: Memory) -> Vital:
    """Its vital with all feedback so far; by its own words alone, if `maintain` has not yet seen this version."""
    transaction, vital = sheet.transaction, sheet.get(memory.id)
    row: Row = transaction.first(_ROW, memory=memory.id, known_at=LATEST, upto=EVERYTHING)
    if vital is None or vital.version != row.version:
        scorer = Scorer.of(parts.glossary.current())
        score, category, _ = scorer.score(memory, given=row.importance)
        unseen = Vital(memory.id, row.seq, row.version, row.at, memory.kind, category, score, claim=row.claim)
        if vital:
            unseen = unseen._replace(summary=vital.summary, repeats=vital.repeats, repeated_at=vital.repeated_at)
        vital = unseen
    last = transaction.first(_LAST_OF, wanted=memory.id)
    vital = vital._replace(seq=row.seq, pinned=row.pinned, retired_at=row.retired_at)
    return with_use(vital, last) if last else vital
