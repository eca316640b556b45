import os
from pathlib import Path

import psycopg
import pytest

import passdown
from passdown.storage import tables

NAMES = ["fab_a", "fab-a", "fab_a.x", "FAB_A", "*", "%", "../fab_a", "o'hara %s {0}", "晶圆厂"]


def test_tenants_with_similar_names_see_nothing_of_each_other(open_store, monkeypatch):
    monkeypatch.setattr("passdown.recall.index.TAIL_DOCUMENTS", 0)
    stores = {name: open_store(tenant=name) for name in NAMES}
    written = {}
    for name, mem in stores.items():
        written[name] = mem.remember(f"valve of {name}", ref="WO-1")
        mem.facts.set("EQP-01", "owner", name)
        mem.alias(f"tool {len(written)}", "EQP-01")

    for name, mem in stores.items():
        assert [hit.memory for hit in mem.recall("valve")] == list(mem.memories()) == [written[name]]
        assert [fact.value for fact in mem.facts.history("EQP-01", "owner")] == [name]
        assert (len(mem.aliases()), mem.ledger.verify().head.seq) == (1, 5)
        for other in written.keys() - {name}:
            with pytest.raises(passdown.NotFound):
                mem.get(written[other].id)


def test_another_tenants_words_do_not_move_a_score(open_store):
    ours, theirs = open_store(tenant="ours"), open_store(tenant="theirs")
    ours.remember_many({"text": f"pump {number} {'leak' * (number == 7)}"} for number in range(300))
    before = ours.recall("pump leak")
    theirs.remember_many({"text": f"leak {number}"} for number in range(300))
    theirs.sync()
    ours.reindex()

    assert ours.recall("pump leak") == before


@pytest.mark.parametrize("name", ["", " ", None, "a\0b", "x" * 101])
def test_a_tenant_needs_a_name(tmp_path, name):
    with pytest.raises(passdown.InvalidInput, match="tenant"):
        passdown.open(tmp_path / "plant.db", tenant=name)
    assert list(tmp_path.iterdir()) == []


def test_many_open_tenants_cost_a_bounded_number_of_files_and_indexes(open_store, monkeypatch):
    monkeypatch.setattr("passdown.recall.index.TAIL_DOCUMENTS", 0)
    monkeypatch.setattr("passdown.recall.index.OPEN_VIEWS", 3)
    files = len(os.listdir("/dev/fd"))  # noqa: PTH208
    stores = [open_store(tenant=f"t{number}") for number in range(24)]
    for mem in stores:
        mem.remember(f"note of {mem.tenant}")
        mem.sync()

    assert [mem.recall("note")[0].memory.text for mem in stores] == [f"note of t{number}" for number in range(24)]
    assert len(os.listdir("/dev/fd")) - files < 12  # noqa: PTH208
    mapped = Path("/proc/self/maps").read_text() if Path("/proc/self/maps").exists() else ""
    assert sum(mem.health().index["folder"] in mapped for mem in stores) <= 3


def test_a_small_tenant_has_no_index_files(mem):
    mem.remember("note")

    assert mem.recall("note")
    assert not Path(mem.health().index["folder"]).exists()


@pytest.mark.parametrize("backend", ["postgresql"])
def test_row_level_security_holds_even_for_a_query_that_forgets_the_tenant(open_store, target):
    for name in ("ours", "theirs"):
        open_store(tenant=name).remember(f"note of {name}")

    with psycopg.connect(target, autocommit=True) as connection:
        assert connection.execute("SELECT text FROM memories").fetchall() == []
        connection.execute("SET passdown.tenant = 'ours'")
        assert connection.execute("SELECT text FROM memories").fetchall() == [("note of ours",)]
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            connection.execute("UPDATE memories SET tenant = 'theirs', seq = 99")
        guarded = (
            "SELECT relname FROM pg_class WHERE relforcerowsecurity AND relnamespace = current_schema()::regnamespace"
        )
        assert {name for (name,) in connection.execute(guarded)} == set(tables.metadata.tables)


@pytest.mark.parametrize("backend", ["postgresql"])
def test_health_warns_of_a_role_that_row_level_security_does_not_bind(mem, open_store, target):
    assert mem.health().ok
    assert "superuser" in open_store(target.replace("plant@", "postgres@")).health().degraded["isolation"]
