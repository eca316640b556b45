"""pgvector's HNSW: a table and a graph for each edition of a tenant's vectors, made when needed and dropped whole.

A shared graph would let one tenant's vectors crowd out another's, and keeps the bytes of what is deleted from it.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256

from psycopg import errors, sql

from passdown.errors import Unavailable
from passdown.storage import backends
from passdown.storage.backend import Connection
from passdown.storage.database import Database

MOST_NUMBERS = 2000
"""In a vector that HNSW can index."""
LEAST_BREADTH, MOST_BREADTH = 200, 1000
"""Candidates that a search keeps. The second is pgvector's limit."""

_EXTENSION = "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'"
_TABLES = """
    SELECT relname FROM pg_class
    WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
    AND relkind = 'r' AND relname >= %(prefix)s::name AND relname < (%(prefix)s || '~')::name"""
_CREATE = """
    CREATE TABLE {table} (seq bigint PRIMARY KEY, embedding {home}.vector({size}) NOT NULL);
    ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
    CREATE POLICY own_tenant ON {table} USING (current_setting('passdown.tenant', true) = {tenant});
    CREATE INDEX ON {table} USING hnsw (embedding {home}.vector_ip_ops)"""
_ADD = "INSERT INTO {table} SELECT seq, v::{home}.vector FROM unnest(%s::int8[], %s::text[]) AS added(seq, v)"
_NEAREST = """
    SELECT seq, -distance
    FROM (SELECT seq, embedding OPERATOR({home}.<#>) %s::{home}.vector AS distance FROM {table}) AS scored
    ORDER BY distance {exactly} LIMIT %s"""


class Graphs:
    """Every method raises `Unavailable`, and leaves the caller's read usable."""

    def __init__(self, database: Database, wait: float) -> None:
        self._database, self._wait = database, wait
        self._prefix = f"hnsw_{sha256(database.tenant.encode()).hexdigest()[:16]}_"
        self._home: str | None = None

    def editions(self) -> set[str]:
        with self._reading() as server:
            return {name.removeprefix(self._prefix) for (name,) in server.execute(_TABLES, {"prefix": self._prefix})}

    def upto(self, edition: str) -> int | None:
        """The last event in the graph, or None if there is no graph."""
        if edition not in self.editions():
            return None
        with self._reading() as server:
            return server.execute(self._sql(server, "SELECT max(seq) FROM {table}", edition)).fetchone()[0] or 0

    def create(self, edition: str, size: int) -> None:
        if size > MOST_NUMBERS:
            raise Unavailable(
                f"pgvector's HNSW takes at most {MOST_NUMBERS:,} numbers, and these vectors have {size:,}"
            )
        with self._changing() as server:
            if not server.execute(_EXTENSION).fetchone():
                try:
                    server.execute("CREATE EXTENSION IF NOT EXISTS vector")
                except errors.InsufficientPrivilege:
                    raise Unavailable("a superuser must first run CREATE EXTENSION vector in this database") from None
                except (errors.FeatureNotSupported, errors.UndefinedFile):
                    raise Unavailable("the pgvector extension is not installed on the server") from None
            more = {"size": sql.Literal(size), "tenant": sql.Literal(self._database.tenant)}
            server.execute(self._sql(server, _CREATE, edition, **more), prepare=False)

    def extend(self, edition: str, seqs: list[int], rows: Sequence[Sequence[float]], replaced: list[int]) -> None:
        with self._changing() as server:
            server.execute(self._sql(server, _ADD, edition), [seqs, list(map(_spelt, rows))], prepare=False)
            removal = self._sql(server, "DELETE FROM {table} WHERE seq = ANY(%s::int8[])", edition)
            server.execute(removal, [replaced], prepare=False)

    def nearest(self, edition: str, vector: Sequence[float], k: int) -> list[tuple[int, float]]:
        with self._reading() as server:

            def search(exactly: str) -> list[tuple[int, float]]:
                statement = self._sql(server, _NEAREST, edition, exactly=sql.SQL(exactly))
                return list(server.execute(statement, [_spelt(vector), k], prepare=False))

            if k <= MOST_BREADTH:
                server.execute(f"SET LOCAL hnsw.ef_search = {min(max(2 * k, LEAST_BREADTH), MOST_BREADTH)}")
                if len(found := search("")) == k:
                    return found
            # The graph cannot give that many, or has run out among deleted and equal vectors. The sum avoids it.
            return search("+ 0")

    def drop(self, editions: Collection[str], wait: float) -> None:
        for edition in editions:
            with self._changing(wait) as server:
                server.execute(sql.SQL("DROP TABLE IF EXISTS {}").format(sql.Identifier(self._prefix + edition)))

    def _sql(self, server: Connection, statement: str, edition: str, **more: sql.Composable) -> sql.Composed:
        if self._home is None:  # the extension's schema need not be on the search path
            self._home = (server.execute(_EXTENSION).fetchone() or [None])[0]
        table = sql.Identifier(self._prefix + edition)
        return sql.SQL(statement).format(table=table, home=sql.SQL(self._home or "public"), **more)

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        # A savepoint, since another process may drop the graph at any time.
        with (
            self._database.read() as transaction,
            backends.explained(self._database.backend),
            transaction.connection.transaction(),
        ):
            yield transaction.connection

    @contextmanager
    def _changing(self, wait: float | None = None) -> Iterator[Connection]:
        """A transaction that does not take the tenant's write lock."""
        with (
            backends.explained(self._database.backend) as backend,
            backend.connection() as server,
            server.transaction(),
        ):
            server.execute(
                "SELECT set_config('passdown.tenant', %s, true), set_config('lock_timeout', %s, true)",
                [self._database.tenant, str(max(int((wait or self._wait) * 1000), 1))],
            )
            yield server


def _spelt(vector: Sequence[float]) -> str:
    return f"[{','.join([f'{number:.9g}' for number in vector])}]"
