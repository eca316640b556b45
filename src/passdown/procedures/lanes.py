"""Telling an outside effect that is still under way from one whose process has died.

Whoever records an intent holds a lock, its lane, until the outcome is recorded. The system or the database server
releases the lock of a dead process, so there is no lease to run out under a slow step.
"""

import itertools
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import bindparam, func, select

from passdown.parts import Parts
from passdown.procedures.guard import Absent
from passdown.procedures.journal import Entry
from passdown.storage.database import mine
from passdown.storage.tables.procedures import actions

_LAST_IN_LANE = select(func.max(actions.c.seq)).where(mine(actions), actions.c.lane == bindparam("lane"))
_AT_ONCE = 8  # on PostgreSQL a lane takes a pooled connection, and the steps themselves need the rest
_ROOM = threading.BoundedSemaphore(_AT_ONCE)


@contextmanager
def taken(parts: Parts) -> Iterator[int]:
    if not _ROOM.acquire(timeout=parts.settings.wait):
        raise Absent(f"this process already has {_AT_ONCE} outside steps under way")
    try:
        for lane in itertools.count():
            with parts.database.exclusive(f"lane {lane}", 0) as held:
                if held:
                    yield lane
                    return
    finally:
        _ROOM.release()


def is_abandoned(parts: Parts, intent: Entry) -> bool:
    with parts.database.exclusive(f"lane {intent.lane}", 0) as free:
        if free:
            return True
    with parts.database.read() as transaction:
        return bool(transaction.rows(_LAST_IN_LANE, lane=intent.lane)[0][0] != intent.seq)
