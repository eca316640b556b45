"""What maintenance and health do about runs: those left midway, those that have lapsed, and those to be mined."""

from collections import Counter
from contextlib import suppress

from passdown.errors import NotFound
from passdown.parts import Parts
from passdown.procedures import listing
from passdown.procedures.engine import Engine
from passdown.procedures.journal import Journal, Moved
from passdown.stateful import Outcome

_MIDWAY = ("running", "undoing")
_NAMED = 10
"""Runs that a line of `health` names."""


def maintain(parts: Parts) -> Outcome:
    with parts.database.read() as transaction:
        news = transaction.rows(listing.NEWS)[0]
    until = max(news.acted, news.missed)
    if until <= news.mined and (news.due is None or news.due > _now(parts)):
        return Outcome()
    journal, engine, counts, skipped = parts.one(Journal), parts.one(Engine), Counter[str](), {}
    now = _now(parts)
    for number, state in listing.due(journal, now).items():
        with suppress(Moved, NotFound):  # somebody got there first
            entry = journal.read(number)
            if entry.due is None or entry.due > now:
                continue
            if entry.run.state == "filling":
                entry = engine.stop(entry, "cancelled", "nobody completed it in a day")
            if stalled := engine.advance(engine.lapse(entry)).stalled:
                skipped[entry.run.id] = stalled
            else:
                counts["runs_resumed" if state in _MIDWAY else "runs_lapsed"] += 1
    if until <= news.mined:
        return Outcome(counts, (), skipped)
    from passdown.procedures.mining import Miner  # answering a question needs none of what learns

    mined = Miner(parts).mine(news.mined, until)
    return Outcome({**counts, **mined.counts}, mined.notes, {**skipped, **mined.skipped})


def degraded(parts: Parts) -> dict[str, str]:
    journal, found = parts.one(Journal), {}
    if flagged := [entry.run.id for entry in listing.newest(journal, _NAMED, state="flagged")]:
        found["procedures"] = f"a person must resolve {', '.join(flagged)}; see `passdown procedures runs`"
    if left := [f"RUN-{number}" for number, state in listing.due(journal, _now(parts)).items() if state in _MIDWAY]:
        found["runs"] = f"{', '.join(left[:_NAMED])} stopped midway; maintain the store in a process with their skills"
    return found


def _now(parts: Parts) -> int:
    return parts.glossary.current().calendar.tick()
