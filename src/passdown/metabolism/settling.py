"""Which memories are active: those above the threshold or, under a capacity, those of most use."""

import math
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Select, bindparam, select

from passdown.memories.strength import LASTING
from passdown.metabolism.sheet import Sheet
from passdown.metabolism.vitals import HELD, PINNED
from passdown.storage.database import Row, mine
from passdown.storage.tables.life import ACTIVE, FADED, vitals

_STEP, _AHEAD = 5000, 16
"""The most that one step moves, and how many past the capacity it looks at for exchanges."""


def _of(state: int) -> Select[Any]:
    return (
        select(vitals.c.id, vitals.c.pace, vitals.c.level, vitals.c.rank)
        .where(mine(vitals), vitals.c.state == state, vitals.c.pace == bindparam("pace"))
        .limit(bindparam("most"))
    )


_BELOW = _of(ACTIVE).where(vitals.c.reach < bindparam("bar")).order_by(vitals.c.reach)
_ABOVE = _of(FADED).where(vitals.c.reach >= bindparam("bar")).order_by(vitals.c.reach)
_WORST = _of(ACTIVE).order_by(vitals.c.rank, vitals.c.id)
_BEST = _of(FADED).order_by(vitals.c.rank.desc(), vitals.c.id.desc())

Key = tuple[float, str]
"""Utility, and the ID, by which the newer of two equals wins."""


def bar(threshold: float, reading: float) -> float:
    """The least reach that is active."""
    return reading + math.log(threshold) if threshold else -1e300


def step(sheet: Sheet, capacity: int | None) -> bool:
    """Move some memories, and tell whether more may have to move. Only the edge of the active set is read."""
    return _by_threshold(sheet) if capacity is None else _by_capacity(sheet, capacity)


def is_too_small(sheet: Sheet, capacity: int) -> bool:
    """Whether pins exceed the capacity, or it has left out a current claim or an open alarm."""
    best = sheet.transaction.rows(_BEST, pace=LASTING, most=1) if sheet.dormant else []
    return sheet.active > capacity or any(row.rank > HELD / 2 for row in best)


def exchange(worst: Sequence[Key], best: Sequence[Key], excess: int) -> tuple[int, int]:
    """How many of the worst active ones fade, and how many of the best faded ones wake."""
    out, back = min(max(excess, 0), len(worst)), min(max(-excess, 0), len(best))
    while out < len(worst) and back < len(best) and best[back] > worst[out]:
        out, back = out + 1, back + 1
    return out, back


def _by_threshold(sheet: Sheet) -> bool:
    left = _STEP
    for pace, reading in sheet.readings.items():
        least = bar(sheet.decay.policy.threshold, reading)
        for statement, any_there, to in ((_BELOW, sheet.tallies[pace].count, FADED), (_ABOVE, sheet.dormant, ACTIVE)):
            if any_there and (rows := sheet.transaction.rows(statement, pace=pace, bar=least, most=left)):
                sheet.move(rows, to)
                left -= len(rows)
    return not left


def _by_capacity(sheet: Sheet, capacity: int) -> bool:
    excess, weight = sheet.active - capacity, sheet.decay.policy.weights.strength
    if excess <= 0 and not sheet.dormant:
        return False

    def key(row: Row) -> Key:
        return row.rank - weight * sheet.readings[row.pace], row.id

    def edge(statement: Select[Any], paces: Sequence[str], beyond: int) -> list[Row]:
        most = min(max(beyond, 0) + _AHEAD, _STEP)
        rows = (row for pace in paces for row in sheet.transaction.rows(statement, pace=pace, most=most))
        return sorted(rows, key=key, reverse=statement is _BEST)[:most]

    paces = list(sheet.readings)
    # After a long run of exchanges, as when the weights have changed, look further ahead.
    worst = edge(_WORST, [pace for pace in paces if sheet.tallies[pace].count], max(excess, 0) + sheet.woken)
    best = edge(_BEST, paces if sheet.dormant else [], max(-excess, 0) + sheet.woken)
    worst = [row for row in worst if key(row)[0] < PINNED / 2]
    out, back = exchange(list(map(key, worst)), list(map(key, best)), excess)
    # What was faded when it was pinned wakes even if the pins alone exceed the capacity.
    back = max(back, sum(key(row)[0] > PINNED / 2 for row in best))
    sheet.move(worst[:out], FADED)
    sheet.move(best[:back], ACTIVE)
    return (0 < out == len(worst)) or (0 < back == len(best))
