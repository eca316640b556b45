"""Finding runs by their user, state, procedure or deadline, and whether maintenance has anything to do."""

from functools import cache
from typing import Any

from sqlalchemy import Executable, bindparam, func, select

from passdown.procedures.journal import Entry, Journal
from passdown.storage.database import mine
from passdown.storage.tables.procedures import actions, mining_cursors, run_heads
from passdown.storage.tables.skills import skill_misses

NEWS = select(
    *(
        select(func.coalesce(func.max(table.c.seq), 0)).where(mine(table)).scalar_subquery().label(label)
        for label, table in (("mined", mining_cursors), ("acted", actions), ("missed", skill_misses))
    ),
    select(func.min(run_heads.c.due))
    .where(mine(run_heads), run_heads.c.due.is_not(None))
    .scalar_subquery()
    .label("due"),
)
"""The last event that was mined, the last of a run and of a miss, and the earliest deadline."""
_DUE = select(run_heads.c.run, run_heads.c.state).where(mine(run_heads), run_heads.c.due <= bindparam("now"))


def newest(journal: Journal, limit: int, before: int = 2**62, **equal: Any) -> list[Entry]:
    """The last runs whose columns of `run_heads` have these values. None matches any."""
    given = {name: value for name, value in equal.items() if value is not None}
    with journal.current() as transaction:
        rows = transaction.rows(_matching(*given), most=limit, before=before, **given)
        return [journal.read(row.run) for row in rows]


def due(journal: Journal, now: int) -> dict[int, str]:
    """The state of each unfinished run that nobody has moved in time."""
    with journal.current() as transaction:
        return {row.run: row.state for row in sorted(transaction.rows(_DUE, now=now))}


@cache
def _matching(*columns: str) -> Executable:
    equal = (run_heads.c[name] == bindparam(name) for name in columns)
    found = select(run_heads.c.run).where(mine(run_heads), run_heads.c.run < bindparam("before"), *equal)
    return found.order_by(run_heads.c.run.desc()).limit(bindparam("most"))
