"""Verified uses, policies, and each memory's strength and state."""

from sqlalchemy import BigInteger, Column, Double, Index, Text

from passdown.storage.tables.columns import derived, json, sparse, state

# A memory's last row holds its totals, so no read grows with the number of its uses.
uses = state(
    "use",
    "uses",
    Column("memory", Text, nullable=False),
    Column("useful", BigInteger, nullable=False),
    Column("woke", BigInteger, nullable=False),  # it was useful, and dormant until then
    Column("uses", BigInteger, nullable=False),
    Column("doubts", BigInteger, nullable=False),
    Column("used_at", BigInteger),
    Index("uses_by_memory", "tenant", "memory", "seq"),
)

# `differences` holds only what differs from the pack's policy, so that the rest follows the pack.
policies = state(
    "policy",
    "policies",
    json("differences"),
    Column("reason", Text, nullable=False),
    Column("changed_by", Text, nullable=False),
)
