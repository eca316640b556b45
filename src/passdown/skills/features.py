"""Texts as sparse rows of hashed words, pairs of words and runs of letters."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from passdown.skills import framing, weights
from passdown.text import analyzer
from passdown.text.folding import fold, narrow
from passdown.text.stopwords import PARTICLES
from passdown.text.vocabulary import Vocabulary

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]

# A feature is a 29-bit hash under its kind. Words and pairs of substance can anchor a match; the others cannot.
_SHIFT = 29
_WORD, _PAIR, _LETTERS, _ANCHOR = 0, 1, 2, 4
_DIGITS = re.compile(r"\d+")
_LONGEST_WORD = 30


class Sparse(NamedTuple):
    """The cells of a matrix, in order of their rows."""

    row: Ints
    column: Ints
    value: Floats

    def transposed(self) -> "Sparse":
        order = np.argsort(self.column, kind="stable")
        return Sparse(self.column[order], self.row[order], self.value[order])

    def rows(self, wanted: Ints) -> "Sparse":
        """These rows, numbered by their place among the wanted."""
        wanted = wanted.astype(self.row.dtype)  # or the search would convert every row number instead
        first = np.searchsorted(self.row, wanted)
        sizes = np.searchsorted(self.row, wanted, "right") - first
        cells = np.repeat(first - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        return Sparse(np.repeat(np.arange(len(wanted)), sizes), self.column[cells], self.value[cells])

    def weighed(self, wanted: Ints, by: Floats, width: int) -> Floats:
        """The weighted sum of some rows."""
        cells = self.rows(wanted)
        return np.bincount(cells.column, cells.value * by[cells.row], width).astype(np.float32)

    @classmethod
    def summed(cls, row: Ints, column: Ints, value: Floats) -> Self:
        cells, place = np.unique(row.astype(np.int64) << 32 | column, return_inverse=True)
        return cls(cells >> 32, cells & 0xFFFFFFFF, np.bincount(place, value, len(cells)).astype(np.float32))


class Views(NamedTuple):
    """The same cells, with two values each."""

    flat: Sparse
    topical: Sparse


class Rarity(NamedTuple):
    """How few skills each feature is seen with."""

    features: Ints
    inverse: Floats
    """One longer than `features`: the last is for a feature that was never seen."""

    @classmethod
    def of(cls, cells: Sparse, labels: Ints) -> Self:
        features, spread = np.unique(Sparse.summed(labels[cells.row], *cells[1:]).column, return_counts=True)
        return cls(features, (np.log((labels.max() + 2) / (np.append(spread, 0) + 1)) + 1).astype(np.float32))

    def applied(self, counted: Views) -> Views:
        """Rows of length 1. Unknown words keep their share of it, so that a strange request is like nothing known."""
        columns = counted.flat.column
        place = np.searchsorted(self.features, columns)
        inverse = self.inverse[np.where(np.take(self.features, place, mode="clip") == columns, place, -1)]
        return Views(
            _unit(counted.flat, np.sqrt(counted.flat.value) * inverse**weights.FLAT_RARITY, weights.FLAT_BLOCKS),
            _unit(counted.topical, counted.topical.value * inverse**weights.TOPICAL_RARITY, weights.TOPICAL_BLOCKS),
        )


def counted(texts: Sequence[str], vocabulary: Vocabulary) -> Views:
    columns: list[int] = []
    runs: list[tuple[int, int, float, float]] = []  # a row, a number of its cells, and their value in each view
    letters: dict[str, list[int]] = {}
    for row, text in enumerate(texts):
        tokens = list(_tokens(text, vocabulary))
        for token in tokens:
            columns.append(_hashed(token.term, _WORD, anchors=token.weight == 1))
            runs.append((row, 1, 1.0, token.weight))
            if token.written not in letters:
                letters[token.written] = _letters(token.written)
            if size := len(found := letters[token.written]):
                columns += found
                runs.append((row, size, size**-0.5, token.weight * size**-0.5))
        written = [token for token in tokens if token.written]
        for first, second in pairwise([_EDGE, *written, _EDGE]):
            columns.append(_hashed(f"{first.term} {second.term}", _PAIR))
            runs.append((row, 1, 1.0, (first.weight * second.weight) ** 0.5))
        # Two characters are the nearest thing to a Chinese word, even with grammar between them: 找人 in 找个人.
        for first, second in pairwise(token for token in written if token.weight != weights.GRAMMAR):
            if first.weight == second.weight == weights.CHARACTER:
                columns.append(_hashed(first.term + second.term, _LETTERS, anchors=True))
                runs.append((row, 1, 1.0, weights.CHARACTER))
    rows, sizes, *values = np.array(runs).T
    sizes = sizes.astype(np.int64)
    cells = np.repeat(rows.astype(np.int64), sizes), np.array(columns, np.int64)
    return Views(*(Sparse.summed(*cells, np.repeat(each, sizes)) for each in values))


def anchoring(columns: Ints) -> NDArray[np.bool_]:
    return columns >> _SHIFT >= _ANCHOR


class _Token(NamedTuple):
    term: str
    written: str
    """Empty for the name of a group of synonyms, which stands beside the words."""
    weight: float


_EDGE = _Token("", "", weights.GRAMMAR)


def _tokens(text: str, vocabulary: Vocabulary) -> Iterator[_Token]:
    # Which tool a request names says nothing of what is wanted; that it names a tool does.
    text, done = narrow(text), 0
    for mention in vocabulary.mentions(text):
        if mention.kind not in (None, "id"):
            yield from _words(text[done : mention.start], vocabulary)
            yield _Token(f"<{mention.kind}>", "<>", weights.GRAMMAR)
            done = mention.end
    yield from _words(text[done:], vocabulary)


def _words(text: str, vocabulary: Vocabulary) -> Iterator[_Token]:
    folded = fold(text)
    framed = framing.chinese(folded)
    for unit in analyzer.units(folded):
        term, weight = unit.term, 1.0
        frames = term in framing.ENGLISH or unit.start in framed
        if frames or unit.kind == "stop" or term in PARTICLES or term[0].isdigit():
            weight = weights.GRAMMAR
        elif unit.kind == "cjk":
            weight = weights.CHARACTER
        written = folded[unit.start : unit.end]
        if unit.kind == "code":
            term, written = _DIGITS.sub("0", term), _DIGITS.sub("0", written)
        yield _Token(term, written, weight)
    for concept in vocabulary.concepts(text):
        if concept.kind == "phrase" and concept.name != concept.forms[0][0]:
            yield _Token(concept.name, "", 1.0)


def _letters(word: str) -> list[int]:
    """Runs of three to five letters, which survive a typo, a compound or an ending that the stemmer keeps."""
    if not word:
        return []
    marked = f"<{word[:_LONGEST_WORD]}>"
    return [_hashed(marked[at : at + size], _LETTERS) for size in (3, 4, 5) for at in range(len(marked) - size + 1)]


def _hashed(feature: str, block: int, *, anchors: bool = False) -> int:
    return (block | _ANCHOR * anchors) << _SHIFT | crc32(feature.encode()) >> 32 - _SHIFT


def _unit(cells: Sparse, value: Floats, shares: Sequence[float]) -> Sparse:
    block = cells.column >> _SHIFT & _ANCHOR - 1
    group = cells.row * len(shares) + block
    squares = value**2 / np.bincount(group, value**2)[group] * np.array(shares)[block]
    return cells._replace(value=np.sqrt(squares / np.bincount(cells.row, squares)[cells.row]).astype(np.float32))
