"""Drafting procedures from what has been done, and from what has been missed, since the last time."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from sqlalchemy import bindparam, delete, select

from passdown.errors import InvalidInput, NotFound
from passdown.parts import Parts
from passdown.procedures import definition, generalising, patterns, replay
from passdown.procedures.catalog import Catalog, Line, defining, event
from passdown.procedures.definition import Procedure
from passdown.procedures.generalising import Recording
from passdown.procedures.journal import Journal
from passdown.procedures.patterns import Habit, Unit
from passdown.procedures.sightings import Sightings, numbers
from passdown.skills.outcomes import Outcomes
from passdown.skills.routes import Miss
from passdown.skills.skills import Skills
from passdown.stateful import Outcome
from passdown.storage.database import Row, mine
from passdown.storage.tables.procedures import mining_cursors, run_heads

_PAGE = 200
_CHANGED = (
    select(run_heads)
    .where(mine(run_heads), run_heads.c.seq > bindparam("after"), run_heads.c.seq <= bindparam("until"))
    .order_by(run_heads.c.seq)
    .limit(_PAGE)
)
_NEXT_RUNS = (
    select(run_heads.c.run, run_heads.c.owner, run_heads.c.state)
    .where(mine(run_heads), run_heads.c.run > bindparam("after"))
    .order_by(run_heads.c.run)
    .limit(_PAGE)
)
_RESET = delete(mining_cursors).where(mine(mining_cursors))
_GAP = timedelta(minutes=patterns.GAP_MINUTES)


class _Erased(Exception):
    """An erasure came between reading and writing, so what was read may be gone."""


class Miner:
    """One pass."""

    def __init__(self, parts: Parts) -> None:
        self._parts, self._catalog, self._sightings = parts, parts.one(Catalog), parts.one(Sightings)
        self._erasure = 0
        self._counts, self._notes, self._skipped = Counter[str](), list[str](), dict[str, str]()

    def mine(self, after: int, until: int) -> Outcome:
        """Take in the runs and the misses between two events."""
        self._erasure = self._parts.log.last_erasure()
        try:
            finished, touched = self._tally(after, until)
            self._sequences(touched)
            self._misses(after, finished)
            with self._parts.database.write() as transaction:
                transaction.run(_RESET)
                transaction.insert(mining_cursors, [(transaction.tenant, until)])
        except (_Erased, NotFound):
            self._skipped["mining"] = "an erasure came in between; the next cycle does it"
        return Outcome(self._counts, tuple(self._notes), self._skipped)

    def _tally(self, after: int, until: int) -> tuple[dict[str, int], set[tuple[Unit, ...]]]:
        """Count the sequences that have been completed. Also gives when each user's first of them finished."""
        finished, touched = dict[str, int](), set[tuple[Unit, ...]]()
        while rows := self._heads(_CHANGED, after=after, until=until):
            done, after = [row for row in rows if row.state == "done"], rows[-1].seq
            finished = {row.owner: row.at for row in reversed(done)} | finished
            if found := [sighting for row in done for sighting in self._sightings.ending_with(row)]:
                with self._parts.database.write() as transaction:
                    self._check_erasure()
                    self._sightings.add(transaction, found)
                touched.update(units for units, _, _ in found)
        return finished, touched

    def _sequences(self, touched: Iterable[tuple[Unit, ...]]) -> None:
        habits = [habit for units in sorted(touched, key=str) if (habit := self._sightings.habit(units))]
        if not habits:
            return
        lines = {
            units: (name, line)
            for name, line in self._catalog.current().lines.items()
            if line.pattern and not line.pattern.get("missed") and (units := units_in(line))
        }
        earlier = [self._sightings.habit(units) or Habit(units, []) for units in lines]
        rivals = [*earlier, *habits]
        for habit in sorted(habits, key=lambda habit: -len(habit.occurrences)):
            if habit.units not in lines and any(
                rival.beats(habit)
                or (rival in earlier and set(rival.units) == set(habit.units) and not habit.beats(rival))
                for rival in rivals
            ):
                continue
            recordings = self._sightings.recordings(habit.occurrences)
            if len(recordings) < patterns.REPEATS:
                continue
            name, line = lines.get(habit.units, (None, None))
            if self._offer(name, line, habit.units, recordings, [{"runs": numbers(each)} for each in recordings]):
                for rival in earlier:
                    if rival.units in lines and habit.beats(rival):
                        self._supersede(lines[rival.units][0])
                earlier.append(habit)

    def _misses(self, after: int, finished: dict[str, int]) -> None:
        """Look again at each miss that is new, or after which its user has now finished something."""
        outcomes, language = self._parts.one(Outcomes), self._parts.glossary.current()
        since = {user: language.calendar.show(at) - _GAP for user, at in finished.items()}
        if not any(
            miss.seq > after or any(miss.at >= at for at in since.values()) for miss in outcomes.misses(None, 1)
        ):
            return
        window = outcomes.misses(None, patterns.MISSES)[::-1]
        terms = {
            miss.seq: {
                concept.name for concept in language.vocabulary.concepts(miss.text[:500]) if concept.kind != "code"
            }
            for miss in window
        }
        handled: set[int] = set()
        for miss in reversed(window):
            if miss.seq not in handled and (miss.seq > after or (miss.user in since and miss.at >= since[miss.user])):
                likes = [each for each in window if patterns.alike(terms[miss.seq], terms[each.seq])]
                if len(likes) >= patterns.REPEATS:
                    handled.update(each.seq for each in likes)
                    self._repeated(likes, window)

    def _repeated(self, likes: Sequence[Miss], window: Sequence[Miss]) -> None:
        """Draft what users went on to do after these misses, or what feedback named. With neither, it has no steps."""
        seqs, likes = {miss.seq for miss in likes}, likes[-patterns.KEPT :]
        name, line = next(
            (
                (name, line)
                for name, line in self._catalog.current().lines.items()
                if any(each.get("miss") in seqs for evidence in line.evidence.values() for each in evidence)
            ),
            (None, None),
        )
        if line and not _is_open(line):
            return
        afterwards = [self._after(miss, window) for miss in likes]
        units = patterns.usual_start([patterns.units_of(runs) for runs in afterwards if runs])
        cut = [runs[: len(units)] if patterns.units_of(runs[: len(units)]) == units else [] for runs in afterwards]
        recordings: list[Recording] = [runs for runs in cut if runs]
        named = Counter(miss.resolved for miss in likes if miss.resolved).most_common(1)
        if not units and named and 2 * named[0][1] >= len(likes):
            known = self._catalog.current().lines.get(named[0][0])
            units = (Unit(named[0][0], known.active if known else None),)
        evidence = [
            {"miss": miss.seq, "example": miss.text, "runs": numbers(runs)}
            for miss, runs in zip(likes, cut, strict=True)
        ]
        self._offer(name, line, units, recordings, evidence)

    def _after(self, miss: Miss, window: Sequence[Miss]) -> Recording:
        """What its user finished soon after a miss, and before their next."""
        until = next((each.seq for each in window if each.seq > miss.seq and each.user == miss.user), 2**62)
        rows = self._heads(_NEXT_RUNS, after=miss.seq)
        theirs = [row.run for row in rows if (row.owner, row.state) == (miss.user, "done") and row.run < until]
        runs = (self._parts.one(Journal).read(number).run for number in theirs[: patterns.LONGEST])
        return [run for run in runs if run.started_at - miss.at <= _GAP]

    def _offer(
        self,
        name: str | None,
        line: Line | None,
        units: tuple[Unit, ...],
        recordings: Sequence[Recording],
        evidence: Sequence[dict[str, Any]],
    ) -> bool:
        """Save a draft, unless a person has dealt with its line or the last draft still explains the recordings."""
        last = line.draft if line else None
        if line and not _is_open(line):
            return False
        if line and last and (units_in(line) == units or not units):
            if not any(replay.difference(self._parts, last, each) for each in recordings):
                return False
        elif (
            not line
            and sum(bool(each.draft) for each in self._catalog.current().lines.values()) >= patterns.MOST_DRAFTS
        ):
            self._skipped["mining"] = f"{patterns.MOST_DRAFTS} drafts are waiting; promote or dismiss some"
            return False
        missed = "miss" in evidence[0]
        try:
            draft = self._drafted(units, recordings)
            draft = replace(draft, name=name or self._name("request" if missed else draft.name, numbered=missed))
            draft = replace(definition.parse(draft.name, draft.data()), origin="mined")
        except (InvalidInput, NotFound) as error:
            self._skipped["mining"] = f"a sequence could not be drafted: {error}"
            return False
        if last and last.data() == draft.data():
            return False
        with self._parts.database.write():
            self._check_erasure()
            now = self._catalog.current().lines.get(draft.name, Line())
            if now.draft != last or (now.defined and not last):  # a person got there first
                return False
            version = now.highest + 1
            self._parts.log.append(
                [
                    *([event(draft.name, "dismissed", last.version)] if last else []),
                    defining(draft, version, pattern={"units": units, "missed": missed}),
                    *(event(draft.name, "evidenced", version, each) for each in evidence),
                ]
            )
        self._counts["procedures_drafted"] += 1
        source = f"{len(evidence)} requests that nothing served" if missed else f"{len(evidence)} repeats of its steps"
        self._notes.append(f"{'redrafted' if last else 'drafted'} the procedure {draft.name} from {source}")
        return True

    def _drafted(self, units: Sequence[Unit], recordings: Sequence[Recording]) -> Procedure:
        if not units:
            return Procedure("", generalising.DESCRIPTION, definition.Words("Unserved request", "未能处理的请求"))
        shelf, skills = self._catalog.current(), self._parts.one(Skills)
        defined = [
            shelf.version(name, version) if version else definition.of_skill(skills.get(name))
            for name, version in units
        ]
        return generalising.generalise(defined, recordings, self._parts.glossary.current().vocabulary.kind_of)

    def _name(self, wanted: str, *, numbered: bool) -> str:
        taken = {name for name, line in self._catalog.current().lines.items() if line.defined}
        taken |= {skill.name for skill in self._parts.one(Skills).list()}
        names = (f"{wanted}_{n}" if n > 1 or numbered else wanted for n in itertools.count(1))
        return next(name for name in names if name not in taken)

    def _supersede(self, name: str) -> None:
        with self._parts.database.write():
            line = self._catalog.current().lines.get(name)
            if line and line.draft and _is_open(line):
                self._parts.log.append([event(name, "dismissed", line.draft.version)])
                self._notes.append(f"dismissed the draft {name}, which a fuller one covers")

    def _heads(self, statement: Any, **values: int) -> list[Row]:
        with self._parts.one(Journal).current() as transaction:
            return transaction.rows(statement, **values)

    def _check_erasure(self) -> None:
        if self._parts.log.last_erasure() != self._erasure:
            raise _Erased


def units_in(line: Line) -> tuple[Unit, ...]:
    return tuple(Unit(*each) for each in line.pattern.get("units", ()))


def _is_open(line: Line) -> bool:
    """Whether its draft is still the miner's to change."""
    return bool(line.draft) and not line.pattern.get("revised")
