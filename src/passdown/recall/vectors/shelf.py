"""Where a tenant's large indexes are kept: files for each edition of a space, and on PostgreSQL its graphs."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from passdown.errors import Unavailable
from passdown.recall.folder import Folder
from passdown.recall.vectors import spaces
from passdown.storage import backends
from passdown.storage.database import Database

if TYPE_CHECKING:
    from passdown.storage.pgvector import Graphs


class Shelf:
    """It needs neither NumPy nor a model, since a process with `semantic` off must erase from it too."""

    def __init__(self, database: Database, root: Path | None, wait: float) -> None:
        self._database = database
        self._root = root and Folder(root, database.tenant).path / "vectors"
        self.graphs: Graphs | None = None
        if backends.is_url(database.name):
            from passdown.storage import pgvector

            self.graphs = pgvector.Graphs(database, wait)

    def folder(self, edition: str) -> Folder | None:
        return Folder(self._root, edition) if self._root else None

    def prune(self, wait: float) -> None:
        """Delete the indexes of editions that are no more, even from under a build, which then gives up."""
        try:
            # Listed before the editions are read, so that a newer one is never taken for an old one.
            paths = set(self._root.iterdir()) if self._root and self._root.is_dir() else set()
            graphs = self.graphs.editions() if self.graphs else set()
            if not (paths or graphs):
                return
            with self._database.read() as transaction:
                live = {space.edition for space in spaces.listed(transaction).values()}
            for path in paths - {folder.path for folder in map(self.folder, live) if folder}:
                _remove(path)
        except OSError as error:
            raise Unavailable(f"cannot clear the vectors in {self._root}: {error.strerror or error}") from error
        if self.graphs:
            self.graphs.drop(graphs - live, wait)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)  # another process may be removing it too, or still adding a file
    if path.is_dir():
        shutil.rmtree(path)
