"""What is learned of some skills in one go: a profile and a kernel machine for each, on words and on vectors."""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from passdown.checks import to_json
from passdown.skills import features, machines, weights
from passdown.skills.embedding import Embedder
from passdown.skills.features import Floats, Rarity, Sparse, Views
from passdown.skills.lessons import PLAIN, UNRELATED, Lessons, embedded
from passdown.text.vocabulary import Vocabulary

SIGNALS = ("machine", "profile", "anchored", "unfamiliar", "vector machine", "vector profile")
"""`anchored` counts the request's words of substance that a skill has met; `unfamiliar` weighs the others."""


class Meaning(NamedTuple):
    vectors: Floats
    """Of the lessons."""
    profiles: Floats
    baseline: Floats
    """The cosine of unrelated texts, as an array of one."""


@dataclass(frozen=True, eq=False)
class Layer:
    digests: Mapping[str, str]
    """Its skills in order, each with the digest of its lessons."""
    size: int
    """Lessons, including its skills' rivals."""
    embedder: str | None
    rarity: Rarity | None
    """Only in the first layer. The others are weighed by the same, so that their scores compare."""
    postings: Sparse
    profiles: Sparse
    machines: Sparse
    meaning: Meaning | None = None
    vector_machines: Sparse | None = None

    def signals(self, request: Views, vector: Floats | None) -> Floats:
        """A row for each of `SIGNALS`, and a column for each skill."""
        count, (_, columns, topical) = len(self.digests), request.topical
        found = np.zeros((len(SIGNALS), count), np.float32)
        cosines = self.postings.weighed(columns, request.flat.value, self.size)
        found[0] = machines.scores(self.machines, machines.word_kernel(cosines), count)
        found[1] = self.profiles.weighed(columns, topical, count)
        anchors = features.anchoring(columns)
        shares, held = topical[anchors] ** 2, self.profiles.rows(columns[anchors])
        found[2] = np.bincount(held.column, minlength=count)
        found[3] = shares.sum() - np.bincount(held.column, shares[held.row], count)
        if vector is not None and self.meaning and self.vector_machines:
            vectors, profiles, baseline = self.meaning
            kernel = machines.vector_kernel(_above(baseline, vectors @ vector))
            found[4] = machines.scores(self.vector_machines, kernel, count)
            found[5] = _above(baseline, profiles @ vector)
        return found

    def saved(self) -> bytes:
        arrays: dict[str, Any] = {
            "head": np.frombuffer(to_json([self.digests, self.size, self.embedder]).encode(), "B")
        }
        for part in _PARTS:
            for place, array in enumerate(getattr(self, part) or ()):
                arrays[f"{part} {place}"] = array.astype(np.uint32) if array.dtype.kind == "i" else array
        np.savez(file := io.BytesIO(), **arrays)
        return file.getvalue()


_PARTS: dict[str, Any] = dict.fromkeys(("postings", "profiles", "machines", "vector_machines"), Sparse)
_PARTS |= {"rarity": Rarity, "meaning": Meaning}


def load(saved: bytes) -> Layer | None:
    """None if it is damaged, which the archive's checksums tell."""
    try:
        with np.load(io.BytesIO(saved), allow_pickle=False) as file:
            arrays = {name: file[name] for name in file.files}
        digests, size, embedder = json.loads(arrays["head"].tobytes())
        wide = {name: each.astype(np.int64) if each.dtype == np.uint32 else each for name, each in arrays.items()}
        parts = {
            part: kind(*(wide[f"{part} {at}"] for at in range(len(kind._fields)))) if f"{part} 0" in wide else None
            for part, kind in _PARTS.items()
        }
    except (zipfile.BadZipFile, ValueError, KeyError, EOFError):
        return None
    return Layer(digests, size, embedder, **parts)  # type: ignore[arg-type]


def train(
    skills: Sequence[Lessons],
    rivals: Sequence[Lessons],
    rarity: Rarity | None,
    vocabulary: Vocabulary,
    embedder: Embedder | None,
) -> Layer:
    """Learn `skills`. The `rivals` only supply requests that those do not serve."""
    taught, count = [*skills, *rivals], len(skills)
    labels = machines.Labels(
        np.repeat(np.arange(len(taught)), [len(each) for each in taught]),
        np.array([weight for each in taught for weight in _weights(each)], np.float32),
    )
    meaning = vector_machines = None
    if embedder:  # first, since it may fail
        meaning = _meaning(taught, labels, count, embedder)
        vector_machines = machines.on_vectors(meaning.vectors, labels, count, partial(_above, meaning.baseline))
    texts = [text for each in taught for text in (f"{each.title}: {each.description}", *each.examples, *each.misuses)]
    counted = features.counted(texts, vocabulary)
    used = rarity or Rarity.of(counted.flat, labels.skill)
    flat, topical = used.applied(counted)
    postings = flat.transposed()
    return Layer(
        digests={each.name: each.digest for each in skills},
        size=len(texts),
        embedder=embedder.name if embedder else None,
        rarity=None if rarity else used,
        postings=postings,
        profiles=_profiles(topical, labels, count).transposed(),
        machines=machines.on_words(flat, postings, labels, count),
        meaning=meaning,
        vector_machines=vector_machines,
    )


def _weights(lessons: Lessons) -> list[float]:
    return [weights.DESCRIPTION, *[1.0] * len(lessons.examples), *[weights.MISUSE] * len(lessons.misuses)]


def _profiles(topical: Sparse, labels: machines.Labels, count: int) -> Sparse:
    total = Sparse.summed(labels.skill[topical.row], topical.column, topical.value * labels.weight[topical.row])
    kept = (total.row < count) & (total.value > 0)
    row, column, value = total.row[kept], total.column[kept], total.value[kept]
    # What is said often must not drown the rest; but within one text, a word that is repeated is the subject.
    sizes = np.bincount(labels.skill, labels.weight > 0)
    value **= weights.SATURATION + (1 - weights.SATURATION) / sizes[row]
    return Sparse(row, column, (value / np.sqrt(np.bincount(row, value**2))[row]).astype(np.float32))


def _meaning(taught: Sequence[Lessons], labels: machines.Labels, count: int, embedder: Embedder) -> Meaning:
    texts = list(dict.fromkeys(embedded(taught)))
    found = dict(zip(texts, embedder.embed(texts), strict=True))
    unrelated, plain = np.array([found[text] for text in UNRELATED]), np.mean([found[word] for word in PLAIN], axis=0)
    rows = []
    for each in taught:
        described = _unit(found[each.description] + weights.NAME * found[each.title])
        if each.keywords:
            described += weights.KEYWORDS * _unit(np.mean([found[word] for word in each.keywords], axis=0) - plain)
        rows += [_unit(described), *(found[text] for text in (*each.examples, *each.misuses))]
    vectors = np.array(rows)
    profiles = np.zeros((len(taught), vectors.shape[1]), np.float32)
    np.add.at(profiles, labels.skill, vectors * labels.weight[:, None])
    baseline = (unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)].mean(keepdims=True)
    return Meaning(vectors, _unit(profiles[:count]), np.clip(baseline, 0, 0.95))


def _above(baseline: Floats, cosines: Floats) -> Floats:
    return np.clip((cosines - baseline) / (1 - baseline), -1, 1)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)  # type: ignore[no-any-return]
