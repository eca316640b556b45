"""What people told the controller and the tuner, what the controller saw, and what the tuner tried."""

from sqlalchemy import BigInteger, Column, Text

from passdown.storage.tables.columns import derived, json, state

controls = state("control", "controls", Column("name", Text, nullable=False), json("value"))

# `tested` is the last use that the trial saw: the next one's stretch starts after it.
tunings = state("tuning", "tunings", Column("tested", BigInteger), Column("undoes", BigInteger), json("report"))

# One row for five rounds. The last is still filling, and has no `at`.
observations = derived(
    "observations",
    Column("number", BigInteger, primary_key=True),
    Column("at", BigInteger),
    json("block"),
    json("seen"),
)

# The groups of the tuner's last run.
trajectories = derived("trajectories", Column("number", BigInteger, primary_key=True), json("candidates"))
