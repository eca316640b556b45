"""The large index: faiss scans 4-bit codes for candidates, and their mapped vectors give the exact order."""

import json
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from passdown.ledger.chain import Head
from passdown.models.embedding import Floats
from passdown.recall.vectors.flat import NUMBER, Found, Seqs, best

TRAINING = 8192
"""Vectors that the codes are learned from: 512 for each of a pair's 16 centres."""
TRIALS, NEIGHBOURS, SHARE_FOUND = 200, 10, 0.998
"""A build tries some of its own vectors as queries, to learn how many candidates hold this share of the nearest."""
LEAST_DEPTH, MOST_DEPTH = 64, 8192

_CODES, _VECTORS, _SEQS, _ABOUT = "codes", "vectors", "seqs", "about.json"
_CHUNK = 32_768


class Quantised:
    def __init__(self, folder: Path) -> None:
        """Raises `OSError`, or `ValueError` if a file is damaged."""
        try:
            about, seal = json.loads((folder / _ABOUT).read_bytes())
            if seal != _crc_of(about) or any(_crc(folder / name) != about[name] for name in (_CODES, _VECTORS, _SEQS)):
                raise ValueError(f"{folder} is damaged")
        except (LookupError, TypeError):
            raise ValueError(f"{folder} is damaged") from None
        self.head, self.upto, self.depth = Head(*about["head"]), int(about["upto"]), int(about["depth"])
        self._seqs: Seqs = np.fromfile(folder / _SEQS, "<i8")
        self._vectors = _mapped(folder, len(self._seqs))
        self._codes = faiss.deserialize_index(np.fromfile(folder / _CODES, np.uint8))

    def __len__(self) -> int:
        return len(self._seqs)

    def nearest(self, vector: Floats, k: int) -> Found:
        depth = int(self.depth * max(k / NEIGHBOURS, 1) ** 0.75) + k
        if depth > len(self) // 4:
            return best(self._seqs, self._vectors @ vector, k)
        rows = _candidates(self._codes, vector[None], depth)[0]
        rows = np.sort(rows[rows >= 0])
        return best(self._seqs[rows], self._vectors[rows] @ vector, k)


def build(folder: Path, pages: Iterable[tuple[Sequence[int], Floats]], head: Head, upto: int) -> None:
    """Write an index of these unit vectors, of which there is at least one. Memory holds only their codes."""
    count = 0
    with (folder / _SEQS).open("wb") as numbers, (folder / _VECTORS).open("wb") as rows:
        for seqs, page in pages:
            numbers.write(np.asarray(seqs, "<i8").tobytes())
            rows.write(page.astype(NUMBER, copy=False).tobytes())
            count += len(seqs)
    vectors, chance = _mapped(folder, count), np.random.default_rng(0)
    # By distance, not inner product: the two agree for unit vectors, and its error is smaller near the query.
    pairs = (vectors.shape[1] + 1) // 2
    codes = faiss.IndexPQFastScan(2 * pairs, pairs, 4, faiss.METRIC_L2)
    codes.pq.cp.max_points_per_centroid = TRAINING
    codes.train(_even(vectors[np.sort(chance.integers(count, size=TRAINING))]))
    for at in range(0, count, _CHUNK):
        codes.add(_even(vectors[at : at + _CHUNK]))
    faiss.serialize_index(codes).tofile(folder / _CODES)
    about = {"head": [head.seq, head.hash], "upto": upto, "depth": _depth(codes, vectors, chance)}
    about |= {name: _crc(folder / name) for name in (_CODES, _VECTORS, _SEQS)}
    (folder / _ABOUT).write_text(json.dumps([about, _crc_of(about)]), encoding="ascii")


def _depth(codes: Any, vectors: Floats, chance: np.random.Generator) -> int:
    """How far down the codes' order the true neighbours lie. That depends on the data, so it is measured."""
    trials = vectors[chance.integers(len(vectors), size=TRIALS)]
    # Each trial finds itself too. Neighbours are told by their cosine, so that equal vectors stand for each other.
    wanted, top = min(NEIGHBOURS + 1, len(vectors)), np.empty((TRIALS, 0), np.float32)
    for at in range(0, len(vectors), _CHUNK):
        top = np.hstack([top, trials @ vectors[at : at + _CHUNK].T])
        top = np.partition(top, -wanted)[:, -wanted:]
    ranks = np.full((TRIALS, wanted), MOST_DEPTH)
    for trial, rows in enumerate(_candidates(codes, trials, min(MOST_DEPTH, len(vectors)))):
        near = np.flatnonzero(vectors[rows] @ trials[trial] >= top[trial].min() - 1e-6)[:wanted]
        ranks[trial, : len(near)] = near
    return int(np.clip(np.quantile(ranks, SHARE_FOUND), LEAST_DEPTH, MOST_DEPTH))


def _candidates(codes: Any, queries: Floats, depth: int) -> Seqs:
    rows: Seqs = codes.search(_even(queries), depth)[1]
    return rows


def _even(vectors: Floats) -> Floats:
    """Numbers are coded in pairs."""
    return np.pad(vectors, [(0, 0), (0, 1)]) if vectors.shape[1] % 2 else vectors


def _mapped(folder: Path, count: int) -> Floats:
    return np.asarray(np.memmap(folder / _VECTORS, NUMBER, "r")).reshape(count, -1)


def _crc(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            crc = zlib.crc32(chunk, crc)
    return crc


def _crc_of(about: object) -> int:
    return zlib.crc32(json.dumps(about).encode())
