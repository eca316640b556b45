"""Finding runs by their user, state, procedure or deadline."""

from functools import cache
from typing import Any

from sqlalchemy import Executable, bindparam, select

from passdown.procedures.journal import Entry, Journal
from passdown.storage.database import mine
from passdown.storage.tables.procedures import run_heads

_DUE = select(run_heads.c.run, run_heads.c.state).where(mine(run_heads), run_heads.c.due <= bindparam("now"))


def newest(journal: Journal, limit: int, **equal: Any) -> list[Entry]:
    """The last runs whose columns of `run_heads` have these values. None matches any."""
    given = {name: value for name, value in equal.items() if value is not None}
    with journal.current() as transaction:
        return [journal.read(row.run) for row in transaction.rows(_matching(*given), most=limit, **given)]


def due(journal: Journal, now: int) -> dict[int, str]:
    """The state of each unfinished run that nobody has moved in time."""
    with journal.current() as transaction:
        return dict(sorted(map(tuple, transaction.rows(_DUE, now=now))))


@cache
def _matching(*columns: str) -> Executable:
    equal = (run_heads.c[name] == bindparam(name) for name in columns)
    return (
        select(run_heads.c.run).where(mine(run_heads), *equal).order_by(run_heads.c.run.desc()).limit(bindparam("most"))
    )
