"""The tables of skills, of what became of requests, and of what was learned from both."""

from sqlalchemy import BigInteger, Column, Index, LargeBinary, Text

from passdown.storage.tables.columns import derived, json, sparse, state

# A removal has no definition.
skills = state("skill", "skills", Column("name", Text, nullable=False), json("definition"))

skill_outcomes = state(
    "skill_outcome",
    "skill_outcomes",
    Column("text", Text, nullable=False),
    Column("wording", Text, nullable=False),  # a digest of the folded text
    Column("owner", Text),
    Column("name", Text, nullable=False),
    Column("verdict", Text, nullable=False),  # ok, failed or misused
    Index("skill_outcomes_by_wording", "tenant", "wording"),
    sparse("skill_outcomes_by_owner", "owner", "owner"),
)

skill_misses = state(
    "skill_miss",
    "skill_misses",
    Column("text", Text, nullable=False),
    Column("wording", Text, nullable=False),
    Column("owner", Text),
    json("candidates"),
    Index("skill_misses_by_wording", "tenant", "wording"),
    sparse("skill_misses_by_owner", "owner", "owner"),
)

# The classifier that `maintain` last trained: its layers from place 1, after a row that says what it was trained from.
skill_layers = derived(
    "skill_layers",
    Column("place", BigInteger, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

skill_vectors = derived(
    "skill_vectors",
    Column("digest", Text, primary_key=True),  # of the text
    Column("embedder", Text, nullable=False),
    Column("vector", LargeBinary, nullable=False),
)
