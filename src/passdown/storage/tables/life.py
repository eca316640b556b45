"""Verified uses, policies, and each memory's strength and state."""

from typing import Any

from sqlalchemy import BigInteger, BindParameter, Column, Double, Index, Select, Text, bindparam, select

from passdown.storage.statements import mine
from passdown.storage.tables.columns import derived, json, sparse, state

# Each row holds the totals so far, so no read grows with the number of uses.
uses = state(
    "use",
    "uses",
    Column("memory", Text, nullable=False),
    Column("useful", BigInteger, nullable=False),
    Column("woke", BigInteger, nullable=False),  # it was useful, and dormant until then
    Column("uses", BigInteger, nullable=False),
    Column("doubts", BigInteger, nullable=False),
    Column("used_at", BigInteger),
    Column("all_uses", BigInteger, nullable=False),  # of every memory
    Column("all_woken", BigInteger, nullable=False),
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

# `repeats` and `repeated_at` are the kept memory's totals after this row.
merges = state(
    "merge",
    "merges",
    Column("memory", Text, nullable=False),
    Column("kept", Text, nullable=False),
    Column("how", Text, nullable=False),  # repeat, echo, or apart when that is undone
    Column("repeats", BigInteger, nullable=False),
    Column("repeated_at", BigInteger),
    Index("merges_by_memory", "tenant", "memory", "seq"),
    Index("merges_by_kept", "tenant", "kept", "seq"),
)

# A model's importance for one version of a memory, or, without one, the reason why the rules' stands.
ratings = state(
    "rating",
    "ratings",
    Column("memory", Text, nullable=False),
    Column("version", BigInteger, nullable=False),
    Column("importance", Double),
    Column("reason", Text, nullable=False),
    Column("model", Text),
    Index("ratings_by_memory", "tenant", "memory", "seq"),
)

ACTIVE, FADED, MERGED, OUT = range(4)
"""In `vitals.state`. Faded and merged memories are dormant; one that is retired or scheduled is out."""

# One row for each memory. `metabolism.vitals.Vital` says what the columns mean.
vitals = derived(
    "vitals",
    Column("id", Text, primary_key=True),
    *(Column(name, BigInteger, nullable=False) for name in ("seq", "version", "at")),
    *(Column(name, Text, nullable=False) for name in ("kind", "category")),
    *(Column(name, Double, nullable=False) for name in ("importance", "novelty")),
    Column("answers", BigInteger, nullable=False),
    Column("resemblance", Double, nullable=False),
    Column("precedent", Text),
    *(Column(name, Double, nullable=False) for name in ("likeness", "shadow")),
    *(Column(name, BigInteger) for name in ("pinned", "retired_at")),
    *(Column(name, Text) for name in ("claim", "open_on")),
    Column("open_until", BigInteger),
    *(Column(name, Text) for name in ("closer", "summary", "kept")),
    *(Column(name, BigInteger) for name in ("repeats", "repeated_at", "uses", "doubts", "used_at")),
    Column("covered", Double, nullable=False),
    Column("state", BigInteger, nullable=False),
    Column("pace", Text, nullable=False),
    *(Column(name, Double, nullable=False) for name in ("level", "reach", "rank")),
    Column("due", BigInteger),
    Index("vitals_by_state", "tenant", "state", "id"),
    Index("vitals_by_reach", "tenant", "state", "pace", "reach"),
    Index("vitals_by_rank", "tenant", "state", "pace", "rank", "id"),
    sparse("vitals_by_precedent", "precedent", "precedent"),
    sparse("vitals_by_claim", "claim", "claim", "state"),
    sparse("vitals_by_opening", "open_on", "open_on", "at"),
    sparse("vitals_by_closer", "closer", "closer"),
    sparse("vitals_by_due", "due", "due"),
)

# One row for the tenant. `metabolism.sheet.Progress` says what the columns mean.
life_progress = derived(
    "life_progress",
    *(Column(name, BigInteger, nullable=False) for name in ("followed", "rated", "evicted")),
    *(Column(name, Text, nullable=False) for name in ("rules", "weights", "paces", "tallies")),
)


def last_with(column: Column[str]) -> Select[Any]:
    """The last row that has `wanted` in an indexed column."""
    # Given an equality, PostgreSQL may walk back through all the tenant's rows. A range holds it to the index.
    table = column.table
    wanted: BindParameter[str] = bindparam("wanted")
    return (
        select(table)
        .where(mine(table), column.between(wanted, wanted))
        .order_by(column.desc(), table.c.seq.desc())
        .limit(1)
    )
