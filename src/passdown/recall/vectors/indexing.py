"""Building and opening the large indexes. No reader or writer of the store waits for a build."""

from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from typing import NamedTuple, Protocol

from passdown.errors import Unavailable
from passdown.ledger.log import Log
from passdown.models.embedding import Floats
from passdown.models.embedding_files import INSTALL
from passdown.recall.folder import Folder
from passdown.recall.vectors import flat, spaces
from passdown.recall.vectors.flat import Found
from passdown.recall.vectors.shelf import Shelf
from passdown.recall.vectors.spaces import Outdated, Space
from passdown.storage.database import Row

FLAT = 20_000
"""Vectors that are scanned whole: all of a small store's, or those that are newer than its index."""
GRAPH_PAGE = 256


class Search(Protocol):
    def __call__(self, vector: Floats, k: int) -> Found: ...


class Sealed(NamedTuple):
    """A large index, which holds the vectors up to an event."""

    method: str
    upto: int
    generation: int
    nearest: Search | None


NONE = Sealed("numpy", 0, 0, None)


class Indexing:
    def __init__(self, log: Log, shelf: Shelf, wait: float) -> None:
        self._log, self._database, self._shelf, self._wait = log, log.database, shelf, wait
        self.troubles: dict[str, str] = {}

    def latest(self, space: Space, known: Sealed = NONE) -> Sealed:
        """The index to search with. `known` is of the same edition, and spares opening the same files again."""
        graph = self._graph(space)
        if graph.nearest and not self.outgrown(space, graph):
            return graph
        return max(self._files(space, known), graph, key=lambda sealed: sealed.upto)

    def outgrown(self, space: Space, sealed: Sealed, stretch: int = 1) -> bool:
        """Whether too many vectors are newer than the index."""
        if space.upto - sealed.upto <= FLAT * stretch:
            return False
        with self._database.read() as transaction:
            return spaces.count(transaction, space, sealed.upto) > FLAT * stretch

    def build(self, space: Space, known: Sealed, wait: float) -> bool:
        """Write the next generation of files, unless that is done. False while another process is doing it."""
        folder = self._shelf.folder(space.edition)
        if folder is None:
            return True
        try:
            if not find_spec("faiss"):
                raise ImportError(INSTALL)
            with folder.locked(wait):
                if self.outgrown(space, self._files(space, known)):
                    self._write(space, folder)
            self.troubles.pop("vector index", None)
        except TimeoutError:
            return False
        except Outdated:
            self._shelf.prune(self._wait)
        except (OSError, ValueError, ImportError) as error:
            if self._is_current(space):  # or else an erasure has taken its folder away
                self.troubles["vector index"] = f"it cannot be built, so every vector is scanned: {error}"
        return True

    def extend_graph(self, space: Space, most: float) -> bool:
        """Add about `most` vectors at most, in short transactions. False if more are left. One caller at a time."""
        if not (graphs := self._shelf.graphs):
            return True
        self.troubles.pop("pgvector", None)
        try:
            if (after := graphs.upto(space.edition)) is None:
                graphs.create(space.edition, space.size)
            for number, rows in enumerate(spaces.pages(self._database, space, after := after or 0, GRAPH_PAGE), 1):
                seqs, vectors = _split(rows)
                with self._database.read() as transaction:
                    replaced = spaces.replaced(transaction, after, after := seqs[-1])
                graphs.extend(space.edition, seqs, vectors.tolist(), replaced)
                if number * GRAPH_PAGE >= most:
                    return False
        except Outdated:
            self._shelf.prune(self._wait)
        except Unavailable as error:
            self.graph_failed(space, error)
        return True

    def graph_failed(self, space: Space, error: Unavailable) -> None:
        if self._is_current(space):
            self.troubles["pgvector"] = f"{error}; each process searches the vectors by itself"

    def _is_current(self, space: Space) -> bool:
        with self._database.read() as transaction:
            return any(each.edition == space.edition for each in spaces.listed(transaction).values())

    def _graph(self, space: Space) -> Sealed:
        graphs = self._shelf.graphs
        try:
            if graphs and "pgvector" not in self.troubles and (upto := graphs.upto(space.edition)):
                return Sealed("pgvector", upto, 0, lambda vector, k: graphs.nearest(space.edition, vector.tolist(), k))
        except Unavailable as error:
            self.graph_failed(space, error)
        return NONE

    def _files(self, space: Space, known: Sealed) -> Sealed:
        folder = self._shelf.folder(space.edition)
        while folder and (generation := folder.generation()):
            if generation == known.generation:
                return known
            with suppress(OSError, ValueError, ImportError):  # it is as if there were none, and they are built again
                from passdown.recall.vectors.quantised import Quantised

                index = Quantised(folder.current())
                if self._log.holds(index.head):
                    return Sealed("faiss", index.upto, generation, index.nearest)
            if generation == folder.generation():
                break
        return NONE

    def _write(self, space: Space, folder: Folder) -> None:
        from passdown.recall.vectors import quantised

        place, head = folder.fresh(), self._log.head()
        pages: Iterator[tuple[list[int], Floats]] = map(_split, spaces.pages(self._database, space, 0))
        try:
            quantised.build(place, pages, head, space.upto)
        except OSError:
            folder.publish(folder.current())  # a full disk gets its space back
            raise
        folder.publish(place)


def _split(rows: list[Row]) -> tuple[list[int], Floats]:
    return [row.seq for row in rows], flat.unpacked([row.vector for row in rows])
