"""Bringing the vitals up to date with the ledger, a page at a time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Select, Table, bindparam, func, literal_column, select

from passdown.glossary import Language
from passdown.memories import rows as memory_rows
from passdown.memories.importance import MOST_READ, Scorer
from passdown.metabolism import window
from passdown.metabolism.alarms import Alarms, Opening
from passdown.metabolism.merges import APART
from passdown.metabolism.sheet import Sheet
from passdown.metabolism.vitals import UNSEEN, Vital, with_use
from passdown.metabolism.window import Window
from passdown.parts import Parts
from passdown.records import Memory
from passdown.storage.database import Row, Transaction, mine
from passdown.storage.tables import memories
from passdown.storage.tables.life import merges, ratings, uses

_PAGE = 1000
_TEXT = func.substr(memories.c.text, literal_column("1"), literal_column(str(MOST_READ))).label("text")
_replaced = memories.alias("replaced")
_VERSION_BEFORE = select(_replaced.c.version).where(mine(_replaced), _replaced.c.seq == memories.c.replaces)
_MEMORIES = select(
    *(_TEXT if column.name == "text" else column for column in memories.columns),
    _VERSION_BEFORE.scalar_subquery().label("version_before"),
).where(mine(memories))
_BEFORE = _MEMORIES.where(memories.c.seq <= bindparam("last")).order_by(memories.c.seq.desc()).limit(window.SIZE)


def _after(statement: Select[Any], table: Table) -> Select[Any]:
    return statement.where(mine(table), table.c.seq > bindparam("after")).order_by(table.c.seq).limit(_PAGE)


_NEW = [_after(_MEMORIES, memories), *(_after(select(table), table) for table in (uses, merges, ratings))]


class Page(NamedTuple):
    """The events up to `last` that bear on any memory's life."""

    last: int
    memories: list[Row]
    uses: list[Row]
    merges: list[Row]
    ratings: list[Row]


class Scored(NamedTuple):
    row: Row
    memory: Memory
    vital: Vital


def read_page(transaction: Transaction, after: int, head: int) -> Page:
    found = [transaction.rows(statement, after=after) for statement in _NEW]
    last = min([head, *(rows[-1].seq for rows in found if len(rows) == _PAGE)])
    return Page(last, *([row for row in rows if row.seq <= last] for rows in found))


class Follower:
    """It holds words of the last memories, so it must not outlive an erasure."""

    def __init__(self, parts: Parts, language: Language, followed: int, erasure: int) -> None:
        self.language, self.erasure = language, erasure
        self.followed: int | None = followed
        self._scorer, self._window, self._alarms = Scorer.of(language), Window(), Alarms(parts, language)
        self._latest, self._reconsidered = -(2**63), dict[str, Opening]()
        with parts.database.read() as transaction:
            before = transaction.rows(_BEFORE, last=followed)
        for row in reversed(before):
            memory = self._memory(row)
            self._window.add(memory, row.at, self._scorer.read(memory), stands=row.retired_at is None)
            self._latest = max(self._latest, row.at)

    def score(self, page: Page, now: int) -> list[Scored]:
        """The slow part, which needs no transaction."""
        self.followed = None  # if the page is not written, the window is ahead of the vitals
        scored = []
        for row in page.memories:
            memory = self._memory(row)
            features = self._scorer.read(memory)
            placed = self._window.place(memory, row.at, features, stands=row.retired_at is None)
            score, category, _ = self._scorer.weigh(
                features, placed.novelty, answers=bool(placed.answers), given=row.importance
            )
            opening = Opening()
            if _is_record(memory):
                opening = self._alarms.opening(memory, row.at, now, is_late=row.at < self._latest)
            self._latest = max(self._latest, row.at)
            own = row.id, row.seq, row.version, row.at, row.kind, category, score
            vital = Vital(*own, *placed, row.pinned, row.retired_at, row.claim, *opening)
            scored.append(Scored(row, memory, vital))
        self._reconsidered = self._alarms.reconsidered([row.id for row in page.memories if row.replaces], now)
        return scored

    def close_alarms(self, sheet: Sheet, scored: Sequence[Scored]) -> None:
        for vital in filter(None, map(sheet.get, self._reconsidered)):
            on, until, closer = self._reconsidered[vital.id]
            sheet.put(vital._replace(open_on=on, open_until=until, closer=closer))
        sheet.save()
        last = {each.row.id: each for each in scored}.values()
        records = [each.memory for each in last if _is_record(each.memory) and each.row.retired_at is None]
        self._alarms.close(sheet, records)

    def _memory(self, row: Row) -> Memory:
        return memory_rows.memory(memory_rows.body_of(row), row.recorded, None, "", 0.0, self.language.calendar)


def write(sheet: Sheet, page: Page, scored: Sequence[Scored]) -> None:
    others = [*page.uses, *page.merges, *page.ratings]
    sheet.load([*(row.id for row in page.memories), *(row.memory for row in others)])
    sheet.load([*(row.kept for row in page.merges), *(name for each in scored for name in _sources(each.memory))])
    events: list[tuple[int, Any, Any]] = [(each.row.seq, _remember, each) for each in scored]
    for apply, rows in ((_use, page.uses), (_merge, page.merges), (_rate, page.ratings)):
        events += [(row.seq, apply, row) for row in rows]
    for _, apply, event in sorted(events, key=lambda each: each[0]):
        apply(sheet, event)
    sheet.progress.followed = page.last
    sheet.save()


def _is_record(memory: Memory) -> bool:
    return memory.kind == "episode" and memory.evidence


def _sources(memory: Memory) -> tuple[str, ...]:
    return memory.derived_from if memory.kind in ("summary", "insight") else ()


def _remember(sheet: Sheet, scored: Scored) -> None:
    row, vital, old = scored.row, scored.vital, sheet.get(scored.row.id)
    if old and row.version_before == row.version and old.novelty != UNSEEN:  # a pin or a retirement
        vital = old._replace(seq=row.seq, pinned=row.pinned, retired_at=row.retired_at)
    elif old:
        vital = vital._replace(state=old.state, uses=old.uses, doubts=old.doubts, used_at=old.used_at)
        if row.replaces:
            vital = vital._replace(summary=old.summary, repeats=old.repeats, repeated_at=old.repeated_at)
    sheet.put(vital)
    for source in filter(None, map(sheet.get, _sources(scored.memory))):
        if row.retired_at is None or source.summary == row.id:
            sheet.put(source._replace(summary=row.id if row.retired_at is None else None))


def _use(sheet: Sheet, row: Row) -> None:
    if vital := sheet.get(row.memory):
        sheet.put(with_use(vital, row))


def _merge(sheet: Sheet, row: Row) -> None:
    if (repeat := sheet.get(row.memory)) and (kept := sheet.get(row.kept)):
        sheet.put(repeat._replace(kept=None if row.how == APART else row.kept))
        sheet.put(kept._replace(repeats=row.repeats, repeated_at=row.repeated_at))


def _rate(sheet: Sheet, row: Row) -> None:
    if (vital := sheet.get(row.memory)) and vital.version == row.version and row.importance is not None:
        sheet.put(vital._replace(importance=row.importance))
