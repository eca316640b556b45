"""The tally of sequences: the latest occurrences of each run of consecutive finished runs."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta

from sqlalchemy import bindparam, delete, func, select

from passdown.checks import to_json
from passdown.errors import NotFound
from passdown.parts import Parts
from passdown.procedures import generalising, patterns
from passdown.procedures.generalising import Recording
from passdown.procedures.journal import Journal, number_in
from passdown.procedures.patterns import Habit, Unit
from passdown.procedures.runs import Run
from passdown.storage.database import Row, Transaction, mine
from passdown.storage.tables.procedures import run_heads, sightings

_DONE = select(run_heads.c.run).where(mine(run_heads), run_heads.c.state == "done").limit(bindparam("most"))
_BEFORE = _DONE.where(
    run_heads.c.owner == bindparam("owner"),
    run_heads.c.thread == bindparam("thread"),
    run_heads.c.run <= bindparam("number"),
).order_by(run_heads.c.run.desc())
_OF_PROCEDURE = _DONE.where(run_heads.c.procedure == bindparam("name"))
_LATEST = _OF_PROCEDURE.order_by(run_heads.c.run.desc())
_STARTS = select(func.count()).select_from(_OF_PROCEDURE.where(run_heads.c.run >= bindparam("since")).subquery())
_SEEN = (
    select(sightings).where(mine(sightings), sightings.c.pattern == bindparam("pattern")).order_by(sightings.c.number)
)
_DROP = delete(sightings).where(
    mine(sightings), sightings.c.pattern == bindparam("named"), sightings.c.number == bindparam("last")
)
_ALL = select(sightings).where(mine(sightings))

Sighting = tuple[tuple[Unit, ...], list[int], bool]
"""The units, the runs' numbers, and whether the runs hand values on."""


class Sightings:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._journal = parts, parts.one(Journal)

    def ending_with(self, head: Row) -> list[Sighting]:
        """The sequences that a finished run completes."""
        with self._parts.database.read() as transaction:
            rows = transaction.rows(
                _BEFORE, owner=head.owner, thread=head.thread, number=head.run, most=patterns.LONGEST
            )
            runs: list[Run] = []
            for row in rows if len(rows) > 1 else ():
                run = self._journal.read(row.run).run
                if runs and runs[0].started_at - run.updated_at > timedelta(minutes=patterns.GAP_MINUTES):
                    break
                runs.insert(0, run)
        tails = (runs[start:] for start in range(len(runs) - 1))
        return [
            (patterns.units_of(tail), numbers(tail), generalising.is_linked(tail))
            for tail in tails
            if len({run.procedure for run in tail}) > 1
        ]

    def add(self, transaction: Transaction, found: Iterable[Sighting]) -> None:
        for units, runs, linked in found:
            pattern, known = to_json(units), [row.number for row in transaction.rows(_SEEN, pattern=to_json(units))]
            if runs[-1] not in known:
                transaction.insert(sightings, [(transaction.tenant, pattern, runs[-1], to_json([runs, linked]))])
                for old in known[: -(patterns.KEPT - 1)]:
                    transaction.run(_DROP, named=pattern, last=old)

    def habit(self, units: tuple[Unit, ...]) -> Habit | None:
        """The sequence's occurrences, if they are too many to be chance. Those that hand values on come first."""
        with self._journal.current() as transaction:
            seen = [json.loads(row.detail) for row in transaction.rows(_SEEN, pattern=to_json(units))]
            for linked in (True, False):
                found = patterns.apart(runs for runs, is_linked in seen if is_linked or not linked)
                if len(found) >= patterns.REPEATS:
                    most = patterns.most_starts(len(found), linked=linked) * units.count(units[0])
                    if transaction.rows(_STARTS, name=units[0].name, since=found[0][0], most=most + 1)[0][0] <= most:
                        return Habit(units, found)
        return None

    def occurrences(self, units: tuple[Unit, ...]) -> list[list[int]]:
        """The latest recorded uses of a sequence, or of a single unit."""
        if len(units) != 1:
            return habit.occurrences if (habit := self.habit(units)) else []
        with self._journal.current() as transaction:
            return [[row.run] for row in transaction.rows(_LATEST, name=units[0].name, most=patterns.KEPT)]

    def recordings(self, occurrences: Iterable[Sequence[int]]) -> list[Recording]:
        """Their runs, leaving out any occurrence with a run that has since been undone or erased."""
        found: list[Recording] = []
        for occurrence in occurrences:
            with suppress(NotFound):
                runs = [self._journal.read(number).run for number in occurrence]
                if runs and all(run.state == "done" for run in runs):
                    found.append(runs)
        return found

    def erase(self, transaction: Transaction, runs: set[int]) -> None:
        for row in transaction.rows(_ALL) if runs else ():
            if not runs.isdisjoint(json.loads(row.detail)[0]):
                transaction.run(_DROP, named=row.pattern, last=row.number)


def numbers(runs: Iterable[Run]) -> list[int]:
    return [number_in(run.id, "RUN") for run in runs]
