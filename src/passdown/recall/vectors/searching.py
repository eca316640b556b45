"""One process's view of a space: a large index, a tail of newer vectors, and the versions replaced since."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from sqlalchemy import select

from passdown.errors import Unavailable
from passdown.ledger.log import Log
from passdown.models.embedding import Floats
from passdown.recall.vectors import flat, spaces
from passdown.recall.vectors.flat import Flat, Found
from passdown.recall.vectors.indexing import NONE, Indexing, Sealed
from passdown.recall.vectors.spaces import IN_SPACE, Space
from passdown.storage.database import Transaction, among
from passdown.storage.tables.vectors import vectors

LONG_TAIL = 5
"""How many times its usual limit a tail may reach before a reader builds the index itself."""

_AMONG = select(vectors.c.seq, vectors.c.vector).where(IN_SPACE, among(vectors.c.seq), vectors.c.vector.is_not(None))


@dataclass
class View:
    edition: str
    sealed: Sealed
    tail: Flat
    upto: int
    """The last event whose vector it holds."""
    head: int
    """The last event whose replacement it knows."""
    replaced: set[int] = field(default_factory=set)


class Searching:
    def __init__(self, log: Log, indexing: Indexing) -> None:
        self._log, self._database, self._indexing = log, log.database, indexing
        self._view: View | None = None
        self._lock = threading.Lock()

    def forget(self) -> None:
        self._view = None

    def sealed(self, space: Space) -> Sealed:
        """The best index there is, without loading any vector."""
        view = self._view
        return self._indexing.latest(space, view.sealed if view and view.edition == space.edition else NONE)

    def prepare(self, space: Space, *, stretch: int = LONG_TAIL, wait: float = 0) -> bool:
        """Open the newest index, building it if the tail is too long. False if there is none until another has."""
        view = self._view
        usable = view is not None and view.edition == space.edition
        if view and usable and view.upto == space.upto and stretch == LONG_TAIL:
            return True
        sealed = self.sealed(space)
        if self._indexing.outgrown(space, sealed, stretch):
            if not self._indexing.build(space, sealed, wait):
                return usable
            sealed = self.sealed(space)
        if not (view and usable and view.sealed[:3] == sealed[:3]):
            self._view = _view_of(space, sealed)
        return True

    def load(self, space: Space) -> None:
        """Read the tail now, so that `nearest` has little to read while its caller holds a lock."""
        if (view := self._view) and view.upto < space.upto:
            with self._database.read() as transaction:
                self._follow(transaction, space.number)

    def nearest(self, number: int, vector: Floats, k: int) -> Found:
        with self._database.read() as transaction:
            space, view = self._follow(transaction, number)
            if not (space and view and k > 0):
                return []
            try:
                return _nearest(view, vector, k)
            except Unavailable as error:
                self._indexing.graph_failed(space, error)
                self._view = None
            space, view = self._follow(transaction, number)
            return _nearest(view, vector, k) if view else []

    def similarities(self, number: int, vector: Floats, seqs: Sequence[int]) -> Floats:
        with self._database.read() as transaction:
            rows = transaction.among(_AMONG, [int(seq) for seq in seqs], number=number)
            view = self._follow(transaction, number)[1]
        gone = view.replaced if view else ()
        found = flat.unpacked([row.vector for row in rows]) @ vector if rows else ()
        cosines = {row.seq: cosine for row, cosine in zip(rows, found, strict=True) if row.seq not in gone}
        return np.array([cosines.get(seq, np.nan) for seq in seqs], np.float32)

    def _follow(self, transaction: Transaction, number: int) -> tuple[Space | None, View | None]:
        space, head = spaces.listed(transaction).get(number), self._log.head().seq
        view = self._view
        if space and not (view and view.edition == space.edition):
            sealed = self.sealed(space)
            # Only just outdated. The next query builds the index; this one may be holding a lock.
            view = self._view = None if self._indexing.outgrown(space, sealed, LONG_TAIL) else _view_of(space, sealed)
        if not (space and view):
            return None, None
        with self._lock:
            if view.upto < space.upto:
                for rows in spaces.pages(self._database, space, view.upto):
                    view.tail.add([row.seq for row in rows], flat.unpacked([row.vector for row in rows]))
                    view.upto = rows[-1].seq
                view.upto = space.upto
            if view.head < head:
                view.replaced.update(spaces.replaced(transaction, view.head, head))
                view.head = head
        return space, view


def _view_of(space: Space, sealed: Sealed) -> View:
    # The table holds no version that was replaced before its cursor.
    return View(space.edition, sealed, Flat(space.size), sealed.upto, sealed.upto if sealed.nearest else space.upto)


def _nearest(view: View, vector: Floats, k: int) -> Found:
    found: dict[int, float] = {}  # a graph may have grown into the tail
    for search in filter(None, (view.sealed.nearest, view.tail.nearest)):
        asked = k + min(len(view.replaced), k)
        while True:
            near = search(vector, asked)
            alive = [each for each in near if each[0] not in view.replaced]
            if len(alive) >= k or len(near) < asked:
                break
            asked *= 4
        found.update(alive)
    return sorted(found.items(), key=lambda each: (each[1], each[0]), reverse=True)[:k]
