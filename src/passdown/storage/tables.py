"""The tables as the current format has them. Times are microseconds since 1970, UTC.

A state table holds one row for each event of its kinds, and nothing else: the event's number, time and author,
then its body, field by column. Only erasure changes a row. So state can be checked against the ledger row by row,
and rebuilt from it.
"""

from typing import Any

from sqlalchemy import BigInteger, Column, Double, Index, MetaData, Table, Text

FORMAT = "0001"
"""The migration that produces these tables."""

metadata = MetaData()


def _keyed(name: str, *columns: Any) -> Table:
    return Table(
        name,
        metadata,
        Column("tenant", Text, primary_key=True),
        Column("seq", BigInteger, primary_key=True),
        Column("recorded", BigInteger, nullable=False),
        Column("author", Text),
        *columns,
    )


def _json(name: str) -> Column[str]:
    return Column(name, Text, info={"json": True})


def _sparse(name: str, present: str, *columns: str) -> Index:
    """An index of only the rows that have a value in one column. The migration spells that for each dialect."""
    return Index(name, "tenant", *columns, info={"only_with": present})


heads = Table(
    "heads",
    metadata,
    Column("tenant", Text, primary_key=True),
    Column("seq", BigInteger, nullable=False),
    Column("hash", Text, nullable=False),
)

events = _keyed(
    "events",
    Column("kind", Text, nullable=False),
    Column("body", Text),
    Column("body_salt", Text),
    Column("body_hash", Text, nullable=False),
    Column("author_salt", Text),
    Column("author_hash", Text),
    Column("hash", Text, nullable=False),
)

facts = _keyed(
    "facts",
    Column("subject", Text, nullable=False),
    Column("attribute", Text, nullable=False),
    Column("subject_key", Text, nullable=False),
    Column("attribute_key", Text, nullable=False),
    _json("value"),  # NULL, as opposed to JSON's null, in a retraction or a withdrawal
    Column("valid_from", BigInteger, nullable=False),
    Column("valid_to", BigInteger),
    Column("withdraws", BigInteger),
    Column("source", Text),
    _json("location"),
    Index("facts_by_subject", "tenant", "subject_key", "attribute_key"),
)

memories = _keyed(
    "memories",
    Column("id", Text, nullable=False),
    Column("version", BigInteger, nullable=False),
    Column("replaces", BigInteger),
    Column("text", Text, nullable=False),
    Column("at", BigInteger, nullable=False),
    _json("about"),
    Column("ref", Text),
    Column("scope", Text),  # with a ref: a digest of the user and source that it is unique within
    Column("fingerprint", Text),  # without a ref: a digest of its fields and day
    Column("source", Text),
    Column("key", Text),
    Column("claim", Text),  # a digest of the user and the folded key
    Column("kind", Text, nullable=False),
    Column("owner", Text),  # Memory.user
    Column("thread", Text),
    Column("position", BigInteger),
    Column("speaker", Text),
    Column("origin", Text, nullable=False),
    Column("importance", Double),
    _json("meta"),
    Column("undated", BigInteger),
    Column("hearsay", BigInteger),
    _json("derived_from"),
    _json("location"),
    Column("pinned", BigInteger),
    Column("retired_at", BigInteger),
    Column("retired_by", Text),
    Index("memories_by_id", "tenant", "id", "seq"),
    _sparse("memories_by_ref", "ref", "ref", "scope"),
    _sparse("memories_by_fingerprint", "fingerprint", "fingerprint", "at"),
    _sparse("memories_by_claim", "claim", "claim", "at"),
    _sparse("memories_by_thread", "thread", "thread", "position"),
    _sparse("memories_by_owner", "owner", "owner"),
    _sparse("memories_by_revision", "replaces", "recorded"),
)

declarations = _keyed(
    "declarations",
    Column("topic", Text, nullable=False),
    Column("name", Text, nullable=False),
    _json("value"),
)

imports = _keyed("imports", Column("first", BigInteger), Column("undoes", BigInteger), _json("report"))

# Either the events whose bodies and authors were erased, or the erasure up to which the files have been rewritten.
erasures = _keyed("erasures", _json("bodies"), _json("authors"), Column("completes", BigInteger))

STATE = {"fact": facts, "memory": memories, "declaration": declarations, "import": imports, "erasure": erasures}
"""The table for each family of events: `fact.set` and `fact.retracted` both add a row to `facts`."""
