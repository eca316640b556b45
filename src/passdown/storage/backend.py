"""What a kind of database must provide. Everything else is written once, in SQLAlchemy Core."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import Engine, Executable, Table

from passdown.errors import Error
from passdown.storage import statements
from passdown.storage.statements import Prepared

NO_HASH = "0" * 64
"""The head of an empty ledger."""

Connection = Any
"""The driver's own connection."""

_prepared: dict[tuple[str, Executable], Prepared] = {}
_MOST_PREPARED = 1000


class Backend(ABC):
    name: str
    """The target, fit to print: it holds no password."""
    engine: Engine
    """In autocommit mode: `begin` issues its own statement."""
    driver_error: type[Exception]

    @abstractmethod
    def begin(self, connection: Connection, tenant: str, *, write: bool) -> None:
        """Start a transaction. A read sees one snapshot; a write waits for the tenant's other writers."""

    @abstractmethod
    def begin_migration(self, connection: Connection) -> None:
        """Start a transaction that waits for any other migration."""

    @abstractmethod
    def listed(self, values: list[Any]) -> Any:
        """The parameter for an `among` condition."""

    @abstractmethod
    def insert(self, connection: Connection, table: Table, rows: Sequence[Sequence[Any]]) -> None:
        """Add rows that hold every column in order, by the fastest way there is."""

    @abstractmethod
    def table_names(self, connection: Connection) -> set[str]: ...

    @abstractmethod
    def explain(self, error: BaseException) -> Error:
        """The driver's error as one of ours."""

    @abstractmethod
    def index_folder(self) -> Path | None:
        """Where indexes live unless the settings say otherwise. None keeps them in memory."""

    @abstractmethod
    def scrub(self, wait: float) -> None:
        """Rewrite the files, so that nothing of a deleted row is left in them."""

    @abstractmethod
    def exclusive(self, name: str, wait: float) -> AbstractContextManager[bool]:
        """A lock across threads and processes that blocks no transaction and ends with its process. False if taken."""

    def copy_to(self, path: Path) -> bool:
        """Copy the whole database, as of one moment, to a SQLite file. False if this kind of database cannot."""
        return False

    def commit(self, connection: Connection) -> None:
        connection.commit()

    def prepared(self, statement: Executable) -> Prepared:
        name = self.engine.dialect.name, statement
        if (found := _prepared.get(name)) is None:
            if len(_prepared) >= _MOST_PREPARED:
                _prepared.clear()
            found = _prepared[name] = statements.prepare(statement, self.engine.dialect)
        return found

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """One from the pool, outside any transaction."""
        with closing(self.engine.raw_connection()) as pooled:
            yield pooled.driver_connection

    def turn(self, *, write: bool) -> AbstractContextManager[object]:
        """Held around a transaction, where this process's threads must take turns."""
        return nullcontext()

    def accept(self) -> None:  # noqa: B027 - optional
        """Called once the database is known to be empty or ours, before anything is written."""

    def weaknesses(self, connection: Connection) -> dict[str, str]:
        """What works less well than it should, with the reason."""
        return {}

    def after_fork(self) -> None:
        """In a child process: leave the parent's connections to the parent."""
        self.engine.dispose(close=False)

    def close(self) -> None:
        self.engine.dispose()
