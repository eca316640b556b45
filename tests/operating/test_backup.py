import threading

import pytest

import passdown


def test_a_backup_taken_during_writes_is_a_store_that_verifies(mem, open_store, tmp_path):
    mem.remember_many({"text": f"row {number}"} for number in range(300))
    stop = threading.Event()

    def write():
        while not stop.is_set():
            mem.facts.set("EQP-01", "count", mem.ledger.head().seq)

    writer = threading.Thread(target=write)
    writer.start()
    try:
        made = mem.backup(tmp_path / "copy.db")
    finally:
        stop.set()
        writer.join()

    copy = open_store(tmp_path / "copy.db")
    assert copy.ledger.verify().head == made.head
    assert mem.ledger.verify(made.head).ok
    assert len(copy.recall("row", k=500)) == 300


def test_a_backup_says_which_tenants_it_holds(mem, open_store, tmp_path):
    open_store(tenant="other").remember("theirs")
    made = mem.backup(tmp_path / "copy.db")

    assert bool(open_store(tmp_path / "copy.db", tenant="other").recall("theirs")) == made.every_tenant


def test_a_backup_neither_overwrites_nor_copies_a_store_that_was_tampered_with(mem, sql, tmp_path):
    mem.remember("valve")
    mem.backup(tmp_path / "copy.db")
    with pytest.raises(passdown.Conflict):
        mem.backup(tmp_path / "copy.db")
    sql("UPDATE memories SET text = 'pump'")
    with pytest.raises(passdown.Unavailable, match="does not verify"):
        mem.backup(tmp_path / "second.db")

    assert not (tmp_path / "second.db").exists()


def test_health_counts_what_is_stored_and_what_the_index_has_yet_to_see(mem):
    mem.facts.set("EQP-01", "pressure", 1)
    mem.sync()
    mem.remember_many([{"text": "one"}, {"text": "two"}])

    health = mem.health()
    assert (health.ok, health.head, health.index["lag"]) == (True, str(mem.ledger.head()), 2)
    assert health.counts == {"events": 5, "memories": 2, "facts": 1}
    assert health.last_maintenance is None
    mem.remember_many({"text": f"row {number}"} for number in range(300))
    mem.reindex()
    assert (mem.health().index["lag"], mem.health().index["generation"]) == (0, 1)
    assert mem.health().last_maintenance is not None
