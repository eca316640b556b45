"""One tenant's transactions on a database."""

import os
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, Executable, Table, bindparam, exc

from passdown.errors import InvalidInput, Unavailable
from passdown.storage import backends
from passdown.storage.backend import Backend

Row = Any
"""A result row, whose columns are attributes."""

_IN_LIST = 900  # under the oldest SQLite's limit on parameters


def mine(table: Any) -> ColumnElement[bool]:
    """The condition that every statement has: rows of the transaction's tenant."""
    return table.c.tenant == bindparam("the_tenant")  # type: ignore[no-any-return]


def among(column: ColumnElement[Any]) -> ColumnElement[bool]:
    """The condition that `Transaction.among` fills in."""
    return column.in_(bindparam("the_values", expanding=True))


class Transaction:
    def __init__(self, backend: Backend, connection: Connection, tenant: str, *, writes: bool) -> None:
        self._backend, self._connection = backend, connection
        self.tenant, self.writes = tenant, writes

    def rows(self, statement: Executable, **values: Any) -> Sequence[Row]:
        return self._connection.execute(statement, {"the_tenant": self.tenant, **values}).all()

    def first(self, statement: Executable, **values: Any) -> Row | None:
        return self._connection.execute(statement, {"the_tenant": self.tenant, **values}).first()

    def run(self, statement: Executable, **values: Any) -> None:
        self._connection.execute(statement, {"the_tenant": self.tenant, **values})

    def among(self, statement: Executable, wanted: Collection[Any], **values: Any) -> list[Row]:
        """Run a statement that has an `among` condition, on any number of values."""
        listed = list(wanted)
        found: list[Row] = []
        for start in range(0, len(listed), _IN_LIST):
            given = {"the_tenant": self.tenant, "the_values": listed[start : start + _IN_LIST], **values}
            result = self._connection.execute(statement, given)
            if result.returns_rows:
                found += result.all()
        return found

    def insert(self, table: Table, rows: Sequence[Sequence[Any]]) -> None:
        self._backend.insert(self._connection, table, rows)

    def weaknesses(self) -> dict[str, str]:
        return self._backend.weaknesses(self._connection)


class Database:
    """Transactions nest: an inner one joins the outer one of its thread, which alone commits."""

    def __init__(self, target: str | os.PathLike[str], tenant: str, wait: float) -> None:
        self.tenant = tenant
        self._lease = backends.Lease(target, wait)
        self._current = threading.local()
        self.name = self._lease.backend.name

    def read(self) -> "_Scope":
        return _Scope(self, writes=False)

    def write(self) -> "_Scope":
        return _Scope(self, writes=True)

    @property
    def busy(self) -> bool:
        """Whether this thread is inside a transaction."""
        return getattr(self._current, "transaction", None) is not None

    def index_folder(self) -> Path | None:
        return self._lease.backend.index_folder()

    def scrub(self) -> None:
        with backends.explained(self._lease.backend) as backend:
            backend.scrub()

    def copy_to(self, path: Path) -> bool:
        with backends.explained(self._lease.backend) as backend:
            return backend.copy_to(path)

    def close(self) -> None:
        self._lease.release()

    @contextmanager
    def _transaction(self, *, writes: bool) -> Iterator[Transaction]:
        with backends.explained(self._lease.backend) as backend, backend.turn(write=writes):
            connection = self._begin(backend, writes=writes)
            try:
                self._current.transaction = Transaction(backend, connection, self.tenant, writes=writes)
                yield self._current.transaction
                backend.commit(connection)
            except BaseException:
                _abandon(backend, connection)
                raise
            finally:
                self._current.transaction = None
                connection.close()

    def _begin(self, backend: Backend, *, writes: bool, retry: bool = True) -> Connection:
        connection = backend.engine.connect()
        try:
            backend.begin(connection, self.tenant, write=writes)
        except BaseException as error:
            lost = not _abandon(backend, connection)
            connection.close()
            if not (lost and retry and isinstance(error, backend.driver_error | exc.DBAPIError)):
                raise
            # The server went away while the connection was pooled, and so did the others. Nothing was done yet.
            backend.engine.dispose()
            return self._begin(backend, writes=writes, retry=False)
        return connection


class _Scope:
    def __init__(self, database: Database, *, writes: bool) -> None:
        self._database, self._writes = database, writes
        self._own: Any = None

    def __enter__(self) -> Transaction:
        outer: Transaction | None = getattr(self._database._current, "transaction", None)
        if outer is None:
            self._own = self._database._transaction(writes=self._writes)
            return self._own.__enter__()  # type: ignore[no-any-return]
        if self._writes and not outer.writes:
            raise InvalidInput("cannot write to a store from inside one of its reads")
        return outer

    def __exit__(self, *details: Any) -> None:
        if self._own is not None:
            self._own.__exit__(*details)


def _abandon(backend: Backend, connection: Connection) -> bool:
    """Roll back, and tell whether the connection is still usable."""
    if connection.invalidated:
        return False
    try:
        backend.rollback(connection)
    except (backend.driver_error, Unavailable):
        connection.invalidate()
        return False
    return True
