"""Procedures' versions, their runs with steps and approvals, who may do what, and the miner's tallies."""

from sqlalchemy import BigInteger, Column, Index, Text

from passdown.storage.tables.columns import derived, json, sparse, state

procedures = state(
    "procedure",
    "procedures",
    Column("name", Text, nullable=False),
    Column("verb", Text, nullable=False),
    Column("version", BigInteger),
    json("detail"),
)

# One change to a run. A run's number is that of its first event, and an approval's that of its request.
actions = state(
    "action",
    "actions",
    Column("run", BigInteger, nullable=False),
    Column("state", Text, nullable=False),
    Column("due", BigInteger),  # when maintenance should look at the run, if nothing else has by then
    Column("approval", BigInteger),
    Column("lane", BigInteger),  # the lock that is held while an outside effect is under way
    json("change"),
    Index("actions_by_run", "tenant", "run", "seq"),
    sparse("actions_by_approval", "approval", "approval"),
    sparse("actions_by_lane", "lane", "lane", "seq"),
)

# A user's roles, or with no holder the store's own control policy.
grants = state(
    "grant",
    "grants",
    Column("holder", Text, nullable=False),
    json("value"),
    Index("grants_by_holder", "tenant", "holder", "seq"),
)

run_heads = derived(
    "run_heads",
    Column("run", BigInteger, primary_key=True),
    Column("seq", BigInteger, nullable=False),
    Column("at", BigInteger, nullable=False),
    Column("state", Text, nullable=False),
    Column("due", BigInteger),
    Column("owner", Text, nullable=False),
    Column("thread", Text, nullable=False),
    Column("procedure", Text, nullable=False),
    Column("version", BigInteger),
    Index("run_heads_by_seq", "tenant", "seq"),
    Index("run_heads_by_session", "tenant", "owner", "thread", "state", "run"),
    Index("run_heads_by_owner", "tenant", "owner", "run"),
    Index("run_heads_by_state", "tenant", "state", "run"),
    Index("run_heads_by_procedure", "tenant", "procedure", "run"),
    sparse("run_heads_by_due", "due", "due"),
)

# One occurrence of a sequence, under the number of its last run.
sightings = derived(
    "sightings",
    Column("pattern", Text, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    json("detail"),
)

mining_cursors = derived("mining_cursors", Column("seq", BigInteger, primary_key=True))
