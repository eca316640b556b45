import zlib

import numpy as np
import pytest


class Meanings:
    """A synthetic embedder: the sum of a fixed random direction for each word."""

    def __init__(self, size=16, salt=""):
        self.size, self.salt, self.seen, self.before = size, salt, [], None

    def vector(self, text):
        seeds = [zlib.crc32(f"{self.salt}{word}".encode()) for word in text.split()]
        total = sum(np.random.default_rng(seed).standard_normal(self.size) for seed in seeds)
        return (total / np.linalg.norm(total)).astype("<f4")

    def embed(self, texts):
        if self.before:
            self.before(texts)
        self.seen += texts
        return [self.vector(text) for text in texts]


@pytest.fixture
def meanings():
    return Meanings


@pytest.fixture
def embedder():
    return Meanings()


@pytest.fixture
def mem(open_store, embedder):
    return open_store(embedder=embedder)


@pytest.fixture
def near(sql):
    """The texts whose vectors are nearest to a query's, with no word matching."""

    def search(mem, query, k=1):
        vectors = mem._parts.vectors
        probe = vectors.query(query)
        found = vectors.nearest(probe, k) if probe else []
        texts = dict(sql(f"SELECT seq, text FROM memories WHERE tenant = '{mem.tenant}'"))
        return [texts.get(seq, "an erased memory") for seq, _ in found]

    return search


@pytest.fixture
def large(monkeypatch):
    """Makes a few hundred vectors count as many."""
    monkeypatch.setattr("passdown.recall.vectors.indexing.FLAT", 40)
    monkeypatch.setattr("passdown.recall.vectors.quantised.TRAINING", 700)
    monkeypatch.setattr("passdown.recall.vectors.quantised.LEAST_DEPTH", 8)

    def fill(mem, count=300, first=0):
        mem.remember_many({"text": f"order{n}", "ref": f"r{n}"} for n in range(first, first + count))

    return fill
