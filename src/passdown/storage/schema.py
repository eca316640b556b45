"""Bringing a database to the current format, or refusing it untouched."""

import threading
from pathlib import Path

from passdown.errors import InvalidInput, Unavailable
from passdown.storage.backend import Backend, Connection
from passdown.storage.tables import FORMAT

VERSION_TABLE = "passdown_format"

_migrating = threading.Lock()  # Alembic keeps its context in module globals


def prepare(backend: Backend) -> None:
    with backend.turn(write=False), backend.connection() as connection:
        found = _format(backend, connection)
    backend.accept()
    if found != FORMAT:
        _migrate(backend)


def _format(backend: Backend, connection: Connection) -> str | None:
    """The database's format, or None if it is empty."""
    names = backend.table_names(connection)
    if VERSION_TABLE not in names:
        if names:
            listed = ", ".join(sorted(names)[:5])
            raise InvalidInput(f"{backend.name} is not a passdown store: it holds other tables ({listed})")
        return None
    found = str(connection.execute(f"SELECT max(version_num) FROM {VERSION_TABLE}").fetchall()[0][0])
    if not found.isdigit() or int(found) > int(FORMAT):
        raise Unavailable(
            f"{backend.name} has format {found}, which is newer than this passdown reads (up to {FORMAT}); "
            "upgrade passdown. The store was not changed"
        )
    return found


def _migrate(backend: Backend) -> None:
    """Run every missing migration in one transaction."""
    # Imported here: it takes longer than a whole `passdown ask`, and is needed once in a store's life.
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    with _migrating, backend.turn(write=True), backend.engine.connect() as wrapped:
        connection: Connection = wrapped.connection.driver_connection
        wrapped.begin()  # so that Alembic leaves committing to us
        backend.begin_migration(connection)
        try:
            if _format(backend, connection) != FORMAT:  # another process may have got here first
                config.attributes.update(connection=wrapped, version_table=VERSION_TABLE)
                command.upgrade(config, FORMAT)
            backend.commit(connection)
        except BaseException:
            connection.rollback()
            raise
