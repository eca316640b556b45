"""The database's own count of its work shows that runs and mining do not read the whole history."""

import pytest

from passdown.ledger.chain import Change
from tests.storage.test_costs import rows_read  # noqa: F401

RUNS = 1500


@pytest.mark.from_nothing
def test_a_run_and_its_mining_read_a_few_rows_however_many_runs_there_were(mem, equip, request):
    log, procedures = mem._parts.log, equip(mem, set_price={"approval": True}).procedures
    began = {"procedure": "read_price", "version": None, "user": "ENG001", "thread": None, "key": "k"}
    first = log.head().seq + 1
    log.append(
        Change("action.started", {"run": first + n, "state": "failed", "change": {"began": began}}) for n in range(RUNS)
    )
    procedures.maintain()
    work, costs = request.getfixturevalue("rows_read"), {}

    calls = {
        "open": lambda: procedures.open_run("ENG001"),
        "read": lambda: procedures.call("read_price", {"item": "SKU-1"}, user="ENG001"),
        "ask": lambda: procedures.call("set_price", {"item": "SKU-1", "price": 3}, user="ENG001"),
        "approve": lambda: mem.approvals.approve(mem.approvals.pending()[0], by="ENG002"),
        "mine": procedures.maintain,
        "runs": lambda: procedures.runs(limit=3),
        "a user's": lambda: procedures.runs(user="ENG009"),
        "approvals": lambda: mem.approvals.list(limit=1),
        "health": procedures.degraded,
        "idle": procedures.maintain,
    }
    for _ in range(4):
        for name, call in calls.items():
            work.clear()
            call()
            costs[name] = sum(work)
    assert {name: cost for name, cost in costs.items() if cost > RUNS * 0.9} == {}
    assert procedures.drafts.list()
