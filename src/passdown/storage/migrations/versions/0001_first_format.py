"""The ledger, facts, memories, declarations, imports and erasures."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double, Text, text

revision = "0001"
down_revision = None

# A column's name, then its type if it is not text; "!" means NOT NULL.
_EVENT = "recorded:int! author"
_TABLES = {
    "events": f"{_EVENT} kind! body body_salt body_hash! author_salt author_hash hash!",
    "facts": f"""{_EVENT} subject! attribute! subject_key! attribute_key! value valid_from:int! valid_to:int
        withdraws:int source location""",
    "memories": f"""{_EVENT} id! version:int! replaces:int text! at:int! about ref scope fingerprint source key claim
        kind! owner thread position:int speaker origin! importance:real meta undated:int hearsay:int derived_from
        location pinned:int retired_at:int retired_by""",
    "declarations": f"{_EVENT} topic! name! value",
    "imports": f"{_EVENT} first:int undoes:int report",
    "erasures": f"{_EVENT} bodies authors completes:int",
}
_SPARSE = {
    "memories_by_ref": ("ref", ["ref", "scope"]),
    "memories_by_fingerprint": ("fingerprint", ["fingerprint", "at"]),
    "memories_by_claim": ("claim", ["claim", "at"]),
    "memories_by_thread": ("thread", ["thread", "position"]),
    "memories_by_owner": ("owner", ["owner"]),
    "memories_by_revision": ("replaces", ["recorded"]),
}


def upgrade() -> None:
    op.create_table("heads", Column("tenant", Text, primary_key=True), _column("seq:int!"), _column("hash!"))
    for name, columns in _TABLES.items():
        key = Column("tenant", Text, primary_key=True), Column("seq", BigInteger, primary_key=True)
        op.create_table(name, *key, *map(_column, columns.split()))
    op.create_index("facts_by_subject", "facts", ["tenant", "subject_key", "attribute_key"])
    op.create_index("memories_by_id", "memories", ["tenant", "id", "seq"])
    for name, (present, indexed) in _SPARSE.items():
        condition = text(f"{present} IS NOT NULL")
        op.create_index(name, "memories", ["tenant", *indexed], sqlite_where=condition, postgresql_where=condition)
    if op.get_bind().dialect.name == "sqlite":
        # Left to guess, the planner takes a tenant to have ten rows, and scans them all rather than use an index.
        op.execute("ANALYZE sqlite_master")  # creates the table of statistics
        op.execute(
            """INSERT INTO sqlite_stat1 SELECT tbl_name, name, '1000000 1000000 2 1 1' FROM sqlite_master
            WHERE type = 'index' AND tbl_name NOT IN ('heads', 'passdown_format')"""
        )
        op.execute("ANALYZE sqlite_master")  # and loads it
    else:
        for name in ["heads", *_TABLES]:
            op.execute(f"ALTER TABLE {name} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
            op.execute(f"CREATE POLICY own_tenant ON {name} USING (tenant = current_setting('passdown.tenant', true))")
        # The planner's statistics hold sample values, where erasure could not reach them. And they take a tenant
        # that is newer than they are to have no rows, for which any index will do.
        for name, columns in _TABLES.items():
            texts = [column.removesuffix("!") for column in f"tenant {columns}".split() if ":" not in column]
            op.execute(f"ALTER TABLE {name} " + ", ".join(f'ALTER "{column}" SET STATISTICS 0' for column in texts))


def _column(described: str) -> Column[object]:
    name, _, kind = described.removesuffix("!").partition(":")
    return Column(name, {"": Text, "int": BigInteger, "real": Double}[kind], nullable=not described.endswith("!"))
