"""A tenant's vectors."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from passdown.ledger.log import Log
from passdown.settings import Settings
from passdown.stateful import Stateful

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Probe(NamedTuple):
    """An embedded query."""

    model: str
    vector: "NDArray[np.float32]"


class Vectors(Stateful):
    def __init__(self, log: Log, root: Path | None, settings: Settings, embedder: object) -> None:
        self._log, self._root, self._settings, self._embedder = log, root, settings, embedder
        self.enabled = settings.semantic or embedder is not None
        self.trouble: str | None = None

    def query(self, text: str) -> Probe | None:
        """The embedded query, or None if no embedder works now. Call it outside any transaction and lock."""
        return None

    def nearest(self, probe: Probe, k: int) -> list[tuple[int, float]]:
        """The event numbers and cosines of the k nearest current versions, best first."""
        return []

    def similarities(self, probe: Probe, seqs: Sequence[int]) -> "NDArray[np.float32]":
        """The cosine of each, or NaN where there is no vector."""
        import numpy as np

        return np.full(len(seqs), np.nan, np.float32)

    def rerank(self, query: str, texts: Sequence[str]) -> "NDArray[np.float32] | None":
        """The cross-encoder's logits, or None if it is off or has failed."""
        return None

    def figures(self) -> dict[str, Any]:
        return {}

    def sync(self) -> None:
        """Make the vectors that are missing."""

    def close(self) -> None:
        self._embedder = None
