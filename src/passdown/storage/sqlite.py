"""SQLite: one file in WAL mode with synchronous=FULL, or memory."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from functools import lru_cache
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Any

from sqlalchemy import QueuePool, StaticPool, Table, create_engine

from passdown.checks import to_json
from passdown.errors import Error, InvalidInput, Unavailable
from passdown.storage.backend import NO_HASH, Backend, Connection

_SMALLEST_PAGE = 512
_ROWS_AT_ONCE = 25
_REASONS = {
    sqlite3.SQLITE_BUSY: "another process has kept it locked for too long",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_READONLY: "the file or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened; the file and its folder must both be writable",
    sqlite3.SQLITE_IOERR: "the disk failed or is full",
    sqlite3.SQLITE_CORRUPT: "the file is damaged; restore it from a backup",
}


class SQLite(Backend):
    driver_error = sqlite3.Error

    def __init__(self, path: Path | None, wait: float) -> None:
        if path and not path.parent.is_dir():
            raise InvalidInput(f"cannot open {path}: there is no folder {path.parent}")
        if path and path.is_dir():
            raise InvalidInput(f"cannot open {path}: it is a folder, and a store is a file")
        if path and path.is_file() and 0 < path.stat().st_size < _SMALLEST_PAGE:  # SQLite might take it for empty
            raise InvalidInput(f"{path} is not a passdown store: it is not a SQLite file")
        self.name = str(path or ":memory:")
        self._path, self._wait = path, wait
        self._turns = threading.RLock()
        self._exclusive: dict[str, threading.Lock] = {}
        pool: dict[str, Any] = {"poolclass": QueuePool, "max_overflow": -1} if path else {"poolclass": StaticPool}
        self.engine = create_engine(
            "sqlite://",
            paramstyle="named",
            creator=self._connect,
            isolation_level="AUTOCOMMIT",
            pool_reset_on_return=None,
            **pool,
        )

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.name, timeout=self._wait, isolation_level=None, check_same_thread=False)
        try:
            connection.executescript(
                "PRAGMA synchronous=FULL; PRAGMA cache_size=-32000; PRAGMA journal_size_limit=67108864;"
            )
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def accept(self) -> None:
        # Switching to WAL does not use the busy handler, and processes that create a store together all try it.
        deadline = time.monotonic() + self._wait
        with self.connection() as connection:
            while True:
                try:
                    connection.execute("PRAGMA journal_mode=WAL").fetchall()
                    return
                except sqlite3.OperationalError as error:
                    if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                    time.sleep(0.01)

    def turn(self, *, write: bool) -> AbstractContextManager[object]:
        # Memory has one connection. On a file, writers queue here rather than poll SQLite's lock.
        return self._queue() if write or not self._path else nullcontext()

    @contextmanager
    def _queue(self) -> Iterator[None]:
        if not self._turns.acquire(timeout=self._wait):
            raise Unavailable(f"cannot use {self.name}: another thread has kept it locked for {self._wait:g} s")
        try:
            yield
        finally:
            self._turns.release()

    def begin(self, connection: Connection, tenant: str, *, write: bool) -> None:
        connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        if write:
            connection.execute("INSERT OR IGNORE INTO heads VALUES (?, 0, ?)", (tenant, NO_HASH))

    def begin_migration(self, connection: Connection) -> None:
        connection.execute("BEGIN IMMEDIATE")

    def listed(self, values: list[Any]) -> Any:
        return to_json(values)

    def insert(self, connection: Connection, table: Table, rows: Sequence[Sequence[Any]]) -> None:
        whole = len(rows) - len(rows) % _ROWS_AT_ONCE
        if whole:
            # The driver takes several times as long to bind None as a value, and most columns are empty in every row.
            columns = {at: each for at, each in enumerate(zip(*rows[:whole], strict=True)) if each.count(None) < whole}
            values = chain.from_iterable(zip(*columns.values(), strict=True))
            groups = zip(*[values] * (len(columns) * _ROWS_AT_ONCE), strict=True)
            connection.executemany(_insert(table, tuple(columns), _ROWS_AT_ONCE), groups)
        connection.executemany(_insert(table), rows[whole:])

    def table_names(self, connection: Connection) -> set[str]:
        return {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}

    def explain(self, error: BaseException) -> Error:
        if _code(error) == sqlite3.SQLITE_NOTADB:
            return InvalidInput(f"{self.name} is not a passdown store: it is not a SQLite file")
        reason = _REASONS.get(_code(error))
        return Unavailable(f"cannot use {self.name}: " + (f"{reason} ({error})" if reason else str(error)))

    def index_folder(self) -> Path | None:
        return self._path and self._path.with_name(f"{self._path.name}.index")

    def copy_to(self, path: Path) -> bool:
        with self.turn(write=False), self.connection() as connection, closing(sqlite3.connect(path)) as copy:
            connection.backup(copy)
        return True

    def scrub(self, wait: float) -> None:
        # secure_delete misses the copies that page splits left behind earlier; only a rewrite removes those.
        with self._queue(), self.connection() as connection:
            connection.execute(f"PRAGMA busy_timeout={int(wait * 1000)}")
            try:
                self._empty_wal(connection, wait)  # first too, since it is cheap and shows whether a rewrite can help
                connection.execute("VACUUM")
                self._empty_wal(connection, wait)
            finally:
                connection.execute(f"PRAGMA busy_timeout={int(self._wait * 1000)}")

    @contextmanager
    def exclusive(self, name: str, wait: float) -> Iterator[bool]:
        with ExitStack() as stack:
            if folder := self.index_folder():
                from filelock import FileLock  # slow to import

                try:
                    folder.mkdir(exist_ok=True, mode=0o700)
                    stack.enter_context(FileLock(folder / f"{sha256(name.encode()).hexdigest()[:24]}.lock", wait))
                    held = True
                except TimeoutError:
                    held = False
                except OSError as error:
                    raise Unavailable(f"cannot take a lock in {folder}: {error.strerror or error}") from error
            elif held := (lock := self._exclusive.setdefault(name, threading.Lock())).acquire(timeout=wait):
                stack.callback(lock.release)
            yield held

    def after_fork(self) -> None:
        # While an inherited connection is open, SQLite believes that this process holds the parent's file locks.
        if self._path:
            self.engine.dispose()

    def _empty_wal(self, connection: Connection, wait: float) -> None:
        deadline = time.monotonic() + wait
        while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            if time.monotonic() > deadline:
                raise Unavailable(f"a long read or write elsewhere keeps old pages in {self.name}-wal")
            time.sleep(0.01)


def _code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@lru_cache(maxsize=256)
def _insert(table: Table, places: tuple[int, ...] = (), rows: int = 1) -> str:
    names = [f'"{column.name}"' for at, column in enumerate(table.columns) if not places or at in places]
    return f"INSERT INTO {table.name} ({', '.join(names)}) VALUES " + ", ".join(
        [f"({', '.join('?' * len(names))})"] * rows
    )
