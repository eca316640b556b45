"""The figures of the last cycles of maintenance."""

from sqlalchemy import BigInteger, Column

from passdown.storage.tables.columns import derived, json

cycles = derived(
    "cycles",
    Column("number", BigInteger, primary_key=True),
    Column("at", BigInteger, nullable=False),
    json("counts"),
    json("seconds"),
)
