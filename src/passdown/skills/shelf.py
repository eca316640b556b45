"""What `maintain` keeps of its training, so that no other process repeats it: the layers, and the lessons' vectors."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, delete, select

from passdown.checks import to_json
from passdown.memories import drafts
from passdown.storage.database import Transaction, among, mine
from passdown.storage.tables.skills import skill_layers as layers
from passdown.storage.tables.skills import skill_outcomes as outcomes
from passdown.storage.tables.skills import skill_vectors as vectors

_LABEL = select(layers.c.content).where(mine(layers), layers.c.place == 0)
_LAYERS = select(layers.c.content).where(mine(layers), layers.c.place > 0).order_by(layers.c.place)
_DROP_LABEL = delete(layers).where(mine(layers), layers.c.place == 0)
_DROP_LAYERS = delete(layers).where(mine(layers), layers.c.place > bindparam("kept"))
_VECTORS = select(vectors).where(mine(vectors), among(vectors.c.digest))
_DIGESTS = select(vectors.c.digest).where(mine(vectors))
_DROP_VECTORS = delete(vectors).where(mine(vectors), among(vectors.c.digest))
_TEXTS = select(outcomes.c.text).where(mine(outcomes), among(outcomes.c.seq))


class Label(NamedTuple):
    """What the stored layers were trained from."""

    basis: str
    """A digest of the code's version and of the vocabulary. Layers on another basis are of no use."""
    lessons: str
    embedder: str | None
    erasure: int
    """The last erasure then, so that what is trained after one never passes for what was trained before."""


def digest(value: object) -> str:
    return drafts.digest(to_json(value))


def label(transaction: Transaction) -> Label | None:
    row = transaction.first(_LABEL)
    try:
        return Label(*json.loads(bytes(row.content))) if row else None
    except (ValueError, TypeError):  # damaged, and so trained again
        return None


def saved_layers(transaction: Transaction) -> list[bytes]:
    return [bytes(row.content) for row in transaction.rows(_LAYERS)]


def save_layers(transaction: Transaction, new: Label, kept: int, added: Sequence[bytes]) -> None:
    transaction.run(_DROP_LABEL)
    transaction.run(_DROP_LAYERS, kept=kept)
    rows = [(0, to_json(new).encode()), *enumerate(added, kept + 1)]
    transaction.insert(layers, [(transaction.tenant, *row) for row in rows])


def saved_vectors(transaction: Transaction, embedder: str, texts: Collection[str]) -> dict[str, bytes]:
    named = {digest(text): text for text in texts}
    return {
        named[row.digest]: bytes(row.vector) for row in transaction.among(_VECTORS, named) if row.embedder == embedder
    }


def save_vectors(transaction: Transaction, embedder: str, made: Mapping[str, bytes], wanted: Collection[str]) -> None:
    """Add these, and drop those of texts that are no longer wanted."""
    stored = {row.digest for row in transaction.rows(_DIGESTS)}
    added = {digest(text): vector for text, vector in made.items()}
    transaction.among(_DROP_VECTORS, stored - (set(map(digest, wanted)) - added.keys()))
    if added:
        transaction.insert(vectors, [(transaction.tenant, name, embedder, each) for name, each in added.items()])


def erase(transaction: Transaction, feedback: Collection[int]) -> None:
    """Everything that was learned from these events. A weight cannot be taken out of a layer, so all layers go."""
    if feedback:
        transaction.among(_DROP_VECTORS, [digest(row.text) for row in transaction.among(_TEXTS, feedback)])
        transaction.run(_DROP_LAYERS, kept=-1)
