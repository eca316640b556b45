"""A tenant's vectors."""

from pathlib import Path

from passdown.ledger.log import Log
from passdown.settings import Settings
from passdown.stateful import Stateful


class Vectors(Stateful):
    def __init__(self, log: Log, root: Path | None, settings: Settings, embedder: object) -> None:
        self._log, self._root, self._settings, self._embedder = log, root, settings, embedder

    def sync(self) -> None:
        """Make the vectors that are missing."""

    def close(self) -> None:
        self._embedder = None
