"""What every embedder does: turn texts into unit vectors, checked, with one bad text never failing the others."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from passdown.models.resting import Down, Failed, Resting, foreign

Floats = NDArray[np.float32]

BATCH = 32
MOST_CHARACTERS = 2000
"""A longer text is cut before it is tokenised. The default model reads only 128 tokens of it."""
MOST_NUMBERS = 16_384
_PLAIN = "ok"


class Embedder(Resting, ABC):
    """Its methods raise `Failed`."""

    size = 0
    """Of the last vectors that it gave."""

    @abstractmethod
    def call(self, texts: list[str], *, query: bool) -> object:
        """Whatever the model returns for at most `BATCH` texts."""

    def close(self) -> None:
        """Let go of any connection."""

    def query(self, text: str) -> Floats | None:
        """None if the model finds no meaning in the text."""
        return self._vectors([text], query=True)[0]

    def documents(self, texts: Sequence[str]) -> list[Floats | None]:
        """None for a text that the model refuses, or finds no meaning in."""
        distinct = sorted(dict.fromkeys(texts), key=len)  # a batch is padded to its longest text
        found: dict[str, Floats | None] = {}
        for at in range(0, len(distinct), BATCH):
            batch = distinct[at : at + BATCH]
            found.update(zip(batch, self._halving(batch), strict=True))
        if any(vector is not None and len(vector) != self.size for vector in found.values()):
            raise Failed("its vectors differ in size")
        return [found[text] for text in texts]

    def measure(self) -> int:
        """The size of its vectors now."""
        self._vectors([_PLAIN])
        return self.size

    def _halving(self, texts: list[str]) -> list[Floats | None]:
        try:
            return self._vectors(texts)
        except Down:
            raise
        except Failed as failure:
            try:
                self.measure()
            except Failed:
                raise failure from None
        # It works, so it objects to one of these texts, or to their number.
        half = len(texts) // 2
        return self._halving(texts[:half]) + self._halving(texts[half:]) if half else [None]

    def _vectors(self, texts: list[str], *, query: bool = False) -> list[Floats | None]:
        with foreign():
            rows = checked(self.call([text[:MOST_CHARACTERS] for text in texts], query=query), len(texts))
        self.size = rows.shape[1]
        return [row if row.any() else None for row in rows]


def checked(returned: object, count: int) -> Floats:
    """One row for each text, of length 1 or else 0."""
    if hasattr(returned, "detach"):  # a tensor
        returned = returned.detach().cpu().float()
    elif hasattr(returned, "__next__"):
        returned = [row for _, row in zip(range(count + 1), returned, strict=False)]  # type: ignore[call-overload]
    try:
        rows = np.asarray(returned)
    except ValueError:
        raise Failed("its vectors differ in size") from None
    if rows.dtype.kind not in "fiub" or rows.ndim != 2:
        raise Failed(f"it must return a list of numbers for each text, but gave {_described(returned, rows)}")
    if len(rows) != count:
        raise Failed(f"it must return one vector for each text, but gave {len(rows)} for {count}")
    if not 1 <= rows.shape[1] <= MOST_NUMBERS:
        raise Failed(f"its vectors have {rows.shape[1]:,} numbers; they must have from 1 to {MOST_NUMBERS:,}")
    if not np.isfinite(rows).all():
        raise Failed("its vectors hold NaN or infinity")
    rows = rows.astype(np.float64)
    for norm in (np.inf, 2):  # by the largest first, so that squaring cannot overflow
        scale = np.linalg.norm(rows, norm, axis=1, keepdims=True)
        rows /= np.where(scale > 0, scale, 1)
    return rows.astype(np.float32)


def _described(returned: object, rows: NDArray[np.generic]) -> str:
    return f"numbers in the shape {rows.shape}" if rows.dtype.kind in "fiub" else type(returned).__name__
