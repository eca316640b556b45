"""What tables are declared with."""

from typing import Any

from sqlalchemy import BigInteger, Column, Index, MetaData, Table, Text

metadata = MetaData()

STATE: dict[str, Table] = {}
"""The table for each family of events: `fact.set` and `fact.retracted` both add a row to `facts`."""
DERIVED: list[Table] = []
"""Tables that can be emptied and made again from the ledger. They are neither verified nor exported."""


def keyed(name: str, *columns: Any) -> Table:
    return Table(
        name,
        metadata,
        Column("tenant", Text, primary_key=True),
        Column("seq", BigInteger, primary_key=True),
        Column("recorded", BigInteger, nullable=False),
        Column("author", Text),
        *columns,
    )


def state(family: str, name: str, *columns: Any) -> Table:
    """The table with one row for each event whose kind starts with `family.`."""
    STATE[family] = keyed(name, *columns)
    return STATE[family]


def derived(name: str, *columns: Any) -> Table:
    """A table whose rows may change. Its primary key is the tenant, then the columns so marked."""
    DERIVED.append(Table(name, metadata, Column("tenant", Text, primary_key=True), *columns))
    return DERIVED[-1]


def json(name: str) -> Column[str]:
    return Column(name, Text, info={"json": True})


def sparse(name: str, present: str, *columns: str) -> Index:
    """An index of only the rows that have a value in one column. The migration spells that for each dialect."""
    return Index(name, "tenant", *columns, info={"only_with": present})
