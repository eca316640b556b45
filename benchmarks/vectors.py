"""Recall@10 and speed of the large vector index, beside flat scans of the same synthetic vectors, on one thread."""

import argparse
import os
import tempfile
import time
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import faiss
import numpy as np

from passdown.ledger.chain import Head
from passdown.recall.vectors import flat, quantised

K, PAGE = 10, 50_000
SHAPES = {"clustered": (1000, 0.5), "loose": (1000, 1.0), "few clusters": (20, 0.5), "no clusters": (1, 1000.0)}
"""Each vector is one of this many Gaussian centres, plus Gaussian noise of this relative size, scaled to length 1."""


def synthetic(count, size, shape):
    (clusters, noise), chance = SHAPES[shape], np.random.default_rng(0)
    centres = chance.standard_normal((clusters, size), np.float32)
    for at in range(0, count, PAGE):
        rows = chance.standard_normal((min(PAGE, count - at), size), np.float32) * noise
        rows += centres[chance.integers(clusters, size=len(rows))]
        yield rows / np.linalg.norm(rows, axis=1, keepdims=True)


def measure(count, size, shape, asked, clock):
    points = np.vstack(list(synthetic(count + asked, size, shape)))
    stored, queries, seqs = points[:count], points[count:], np.arange(count)
    exact = faiss.IndexFlatIP(size)
    exact.add(stored)
    with tempfile.TemporaryDirectory() as folder:
        started = clock()
        pages = ((seqs[at : at + PAGE], stored[at : at + PAGE]) for at in range(0, count, PAGE))
        quantised.build(Path(folder), pages, Head(), count)
        built = clock()
        index = quantised.Quantised(Path(folder))
        print(f"\n{count:,} x {size}, {shape}: built in {built - started:.1f} s, opened in {clock() - built:.2f} s")
        searches = {
            "passdown": lambda query: [seq for seq, _ in index.nearest(query, K)],
            "NumPy flat": lambda query: [seq for seq, _ in flat.best(seqs, stored @ query, K)],
            "faiss flat": lambda query: exact.search(query[None], K)[1][0].tolist(),
        }
        seconds, shared = {name: [] for name in searches}, 0
        for query in queries:  # in turns, so that a busy moment falls on all of them
            found = {}
            for name, search in searches.items():
                started = clock()
                found[name] = search(query)
                seconds[name].append(clock() - started)
            shared += len(set(found["passdown"]) & set(found["faiss flat"]))
    figures = {name: np.percentile(each, [50, 95]) * 1000 for name, each in seconds.items()}
    for name, (median, p95) in figures.items():
        print(f"{name:11} median {median:6.2f} ms  p95 {p95:6.2f} ms")
    faster = np.minimum(figures["NumPy flat"], figures["faiss flat"]) / figures["passdown"]
    print(
        f"recall@{K} {shared / K / asked:.4f} from {index.depth + K} candidates; "
        f"{faster[0]:.1f} times as fast as the faster flat scan ({faster[1]:.1f} at p95)"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1_000_000)
    parser.add_argument("--size", type=int, default=128)
    parser.add_argument("--queries", type=int, default=200)
    parser.add_argument("--shape", choices=SHAPES, action="append", help="default: all")
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a busy machine")
    given = parser.parse_args()
    for shape in given.shape or SHAPES:
        measure(given.count, given.size, shape, given.queries, time.process_time if given.cpu else time.perf_counter)


if __name__ == "__main__":
    main()
