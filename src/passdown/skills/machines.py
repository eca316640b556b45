"""One kernel machine for each skill: its examples score 1, others at most a little, and what is like neither 0."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passdown.skills import weights
from passdown.skills.features import Floats, Ints, Sparse

_ROUNDS = 8
_RARE = 8
"""A column with up to this many cells is cheaper to multiply cell by cell."""
_TELLING = 300
"""The features of a skill by which its rivals are found."""


class Labels(NamedTuple):
    """For each lesson: its skill, and its weight in that skill's profile, which is negative for a misuse."""

    skill: Ints
    weight: Floats


def word_kernel(cosine: Floats) -> Floats:
    return cosine * (weights.LINEAR + (1 - weights.LINEAR) * cosine)


def vector_kernel(cosine: Floats) -> Floats:
    return np.power((1 + cosine) / 2, weights.SHARPNESS, dtype=np.float32)


def on_words(rows: Sparse, postings: Sparse, labels: Labels, skills: int) -> Sparse:
    def likeness(own: Ints) -> Floats:
        cells = rows.rows(own)
        total = Sparse.summed(np.zeros_like(cells.row), *cells[1:])
        best = np.argsort(-total.value)[:_TELLING]
        return postings.weighed(total.column[best], total.value[best], len(labels.skill))

    return _train(labels, range(skills), likeness, lambda some: word_kernel(_gram(rows.rows(some), len(some))))


def on_vectors(vectors: Floats, labels: Labels, skills: int, cosine: Callable[[Floats], Floats]) -> Sparse:
    def kernel(some: Ints) -> Floats:
        rows = vectors[some]
        return vector_kernel(cosine(rows @ rows.T))

    return _train(labels, range(skills), lambda own: vectors @ vectors[own].sum(0), kernel)


def scores(machines: Sparse, kernel: Floats, skills: int) -> Floats:
    """Each skill's score, given the kernel between a request and every lesson."""
    return np.bincount(machines.row, machines.value * kernel[machines.column], skills).astype(np.float32)


def _train(
    labels: Labels, skills: Iterable[int], likeness: Callable[[Ints], Floats], kernel: Callable[[Ints], Floats]
) -> Sparse:
    """A row for each skill, of the weight that it gives each lesson."""
    found = []
    for skill in skills:
        own = np.flatnonzero(labels.skill == skill)
        rivals = np.flatnonzero((labels.skill != skill) & (labels.weight > 0))
        if len(rivals) > weights.RIVALS:
            rivals = rivals[np.argsort(-likeness(own)[rivals], kind="stable")[: weights.RIVALS]]
        some = np.concatenate([own, rivals])
        solved = _solve(kernel(some), (labels.skill[some] == skill) & (labels.weight[some] > 0))
        used = np.flatnonzero(solved)
        found.append((np.full(len(used), skill), some[used], solved[used]))
    return Sparse(*map(np.concatenate, zip(*found, strict=True)))


def _solve(kernel: Floats, positive: NDArray[np.bool_]) -> Floats:
    """Newton's method for the squared hinge loss: a ridge regression on the lessons that are on the wrong side."""
    target = np.where(positive, 1, weights.SLACK).astype(np.float32)
    active = np.ones(len(target), np.bool_)
    for _ in range(_ROUNDS):
        solved = np.zeros_like(target)
        system = kernel[active][:, active]
        system.flat[:: len(system) + 1] += weights.RIDGE
        solved[active] = np.linalg.solve(system, target[active])
        before, active = active, (kernel @ solved < target) == positive
        if np.count_nonzero(active != before) <= len(target) // 100:
            break
    return solved


def _gram(cells: Sparse, size: int) -> Floats:
    """The dot products of rows of length 1."""
    column, row, value = cells.transposed()
    _, place, counts = np.unique(column, return_inverse=True, return_counts=True)
    common = counts > _RARE
    often = common[place]
    dense = np.zeros((size, np.count_nonzero(common)), np.float32)
    dense[row[often], (np.cumsum(common) - 1)[place[often]]] = value[often]
    gram = dense @ dense.T
    column, row, value = column[~often], row[~often], value[~often]
    upper = np.zeros(size * size, np.float32)
    for gap in range(1, _RARE):
        at = np.flatnonzero(column[gap:] == column[:-gap])
        np.add.at(upper, row[at] * size + row[at + gap], value[at] * value[at + gap])
    gram += upper.reshape(size, size) + upper.reshape(size, size).T
    np.fill_diagonal(gram, 1)
    return gram
