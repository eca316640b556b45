"""A consistent copy of a live store, as a SQLite file that opens like any other."""

import itertools
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from passdown import files
from passdown.errors import Conflict, Unavailable
from passdown.ledger.chain import Head
from passdown.ledger.log import Log, in_order, move_head
from passdown.ledger.verification import verify
from passdown.parts import Parts
from passdown.storage import tables
from passdown.storage.database import Database

_ROWS = 2000


@dataclass(frozen=True, slots=True)
class Backup:
    path: str
    head: Head
    """This tenant's, in the copy."""
    every_tenant: bool
    """A SQLite file is copied whole. On PostgreSQL, row-level security keeps other tenants out of sight."""


def write(parts: Parts, path: Path) -> Backup:
    if path.exists():
        raise Conflict(f"{path} already exists; a backup never overwrites a file")
    with files.replacing(path) as scratch:
        whole = parts.database.copy_to(scratch)
        with closing(Database(scratch, parts.database.tenant, parts.settings.wait)) as copy:
            if not whole:
                _copy_tenant(parts.log, copy)
            checked = verify(Log(copy, parts.glossary.current().calendar.tick), None)
        if not checked.ok:
            raise Unavailable(f"no backup was written, because the store does not verify: {checked.reason}")
    return Backup(str(path), checked.head, whole)


def _copy_tenant(log: Log, copy: Database) -> None:
    with log.database.read() as source, copy.write() as target:
        for table in (tables.events, *tables.STATE.values()):
            rows = in_order(source, table)
            while page := list(itertools.islice(rows, _ROWS)):
                target.insert(table, page)
        move_head(target, log.head())
