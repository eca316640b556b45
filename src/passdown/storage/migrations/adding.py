"""How a migration adds tables. Released migrations call it, so what it makes of a description must never change."""

from collections.abc import Mapping

from alembic import op
from sqlalchemy import BigInteger, Column, Double, LargeBinary, Text, text

_TYPES = {"": Text, "int": BigInteger, "real": Double, "bytes": LargeBinary}


def add_tables(tables: Mapping[str, str], indexes: Mapping[str, tuple[str, str, str | None]]) -> None:
    """Every table and index starts with `tenant`.

    A column is its name, its type if that is not text, then "*" if it is in the key or "!" if it is NOT NULL. An
    index is its table, its columns, and the column, if any, in which a row must have a value to be indexed.
    """
    on_sqlite = op.get_bind().dialect.name == "sqlite"
    for name, described in tables.items():
        columns = [_column(each) for each in f"tenant* {described}".split()]
        op.create_table(name, *columns)
        if not on_sqlite:
            # No statistics of what is not a number: they hold sample values, where erasure could not reach them.
            sampled = [each.name for each in columns if each.type.python_type in (str, bytes)]
            unsampled = ", ".join(f'ALTER "{column}" SET STATISTICS 0' for column in sampled)
            op.execute(f"ALTER TABLE {name} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY, {unsampled}")
            op.execute(f"CREATE POLICY own_tenant ON {name} USING (tenant = current_setting('passdown.tenant', true))")
    for name, (table, indexed, present) in indexes.items():
        condition = text(f'"{present}" IS NOT NULL') if present else None
        op.create_index(name, table, ["tenant", *indexed.split()], sqlite_where=condition, postgresql_where=condition)
    if on_sqlite:
        # Left to guess, the planner takes a tenant to have ten rows, and scans them all rather than use an index.
        listed = ", ".join(f"'{name}'" for name in tables)
        op.execute(
            f"""INSERT INTO sqlite_stat1 SELECT tbl_name, name, '1000000 1000000 2 1 1' FROM sqlite_master
            WHERE type = 'index' AND tbl_name IN ({listed})"""
        )
        op.execute("ANALYZE sqlite_master")  # loads the statistics


def _column(described: str) -> Column[object]:
    name, _, kind = described.rstrip("*!").partition(":")
    keyed = described.endswith("*")
    return Column(name, _TYPES[kind], primary_key=keyed, nullable=described[-1] not in "*!", autoincrement=False)
