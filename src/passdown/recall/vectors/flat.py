"""Exact search: every vector, in one NumPy array."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from passdown.models.embedding import Floats

Seqs = NDArray[np.int64]
Found = list[tuple[int, float]]
"""Event numbers with their cosines, best first."""

NUMBER = np.dtype("<f4")


def packed(vector: Floats) -> bytes:
    return vector.astype(NUMBER).tobytes()


def unpacked(stored: Sequence[bytes]) -> Floats:
    return np.frombuffer(b"".join(stored), NUMBER).reshape(len(stored), -1)


def best(seqs: Seqs, cosines: Floats, k: int) -> Found:
    """Among equals, the newest first."""
    if k < len(cosines):
        kept = np.flatnonzero(cosines >= np.partition(cosines, -k)[-k])
        seqs, cosines = seqs[kept], cosines[kept]
    order = np.lexsort((seqs, cosines))[::-1][:k]
    return list(zip(seqs[order].tolist(), cosines[order].tolist(), strict=True))


class Flat:
    """It only grows, so one thread may search while another adds."""

    def __init__(self, size: int) -> None:
        self._arrays: tuple[Seqs, Floats, int] = np.empty(0, np.int64), np.empty((0, size), np.float32), 0

    def __len__(self) -> int:
        return self._arrays[2]

    def add(self, added: Sequence[int], vectors: Floats) -> None:
        seqs, rows, used = self._arrays
        end = used + len(added)
        if end > len(seqs):
            room = end + end // 2
            seqs, rows, old = np.empty(room, np.int64), np.empty((room, rows.shape[1]), np.float32), (seqs, rows)
            seqs[:used], rows[:used] = old[0][:used], old[1][:used]
        seqs[used:end], rows[used:end] = added, vectors
        self._arrays = seqs, rows, end

    def nearest(self, vector: Floats, k: int) -> Found:
        seqs, rows, used = self._arrays
        return best(seqs[:used], rows[:used] @ vector, k)
