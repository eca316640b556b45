"""Embeddings, by the model that made them."""

from sqlalchemy import BigInteger, Column, Index, LargeBinary, Text

from passdown.storage.tables.columns import derived

# One row for each model whose vectors are kept. Vectors of different spaces are never compared.
spaces = derived(
    "spaces",
    Column("number", BigInteger, primary_key=True),
    Column("model", Text, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("upto", BigInteger, nullable=False),  # every memory up to this event has been dealt with
    Column("edition", Text, nullable=False),  # changes when an index of the space must be thrown away
)

vectors = derived(
    "vectors",
    Column("seq", BigInteger, primary_key=True),
    Column("space", BigInteger, primary_key=True),
    Column("digest", BigInteger, nullable=False),  # of the embedded text; 0 in a gap
    Column("vector", LargeBinary),  # little-endian float32 of length 1; NULL in a gap, where the model gave none
    Index("vectors_by_digest", "tenant", "digest"),
)
