import io
import json

import pytest

import passdown


@pytest.fixture
def mem(mem, clock):
    """Events 1 and 2 set the store up; 3 to 8 are these."""
    mem.facts.set("EQP-01", "pressure", {"z": 500, "a": 1.0}, valid_from="2025-01-01")
    mem.remember("EQP-01 气压异常\u2028第二行", ref="WO-1", author="ENG001", importance=0.1, meta={"cost": 1e-7})
    clock.advance(days=1)
    mem.remember("fan noise", ref="WO-2", user="ENG002")
    mem.correct("WO-1", "EQP-01 更换 valve")
    mem.alias("1号机", "EQP-01")
    mem.facts.set("EQP-01", "pressure", "520 mTorr")
    return mem


def exported(mem):
    mem.export(text := io.StringIO())
    return text.getvalue()


def test_every_change_is_an_event_in_a_gapless_chain(mem):
    events = mem.ledger.events(after=2)

    assert [event.seq for event in events] == [3, 4, 5, 6, 7, 8]
    assert [event.kind for event in events[:4]] == ["fact.set", "memory.added", "memory.added", "memory.corrected"]
    assert mem.ledger.head() == passdown.Head(8, events[-1].hash) == mem.ledger.verify(str(mem.ledger.head())).head


TAMPERING = {
    "an edited body": (4, ["UPDATE events SET body = replace(body, 'WO-1', 'WO-9') WHERE seq = 4"]),
    "an edited time": (4, ["UPDATE events SET recorded = recorded + 1 WHERE seq = 4"]),
    "an edited author": (4, ["UPDATE events SET author = 'ENG009' WHERE seq = 4"]),
    "an added author": (3, [f"UPDATE {table} SET author = 'ENG009' WHERE seq = 3" for table in ("events", "facts")]),
    "a removed author": (4, [f"UPDATE {table} SET author = NULL WHERE seq = 4" for table in ("events", "memories")]),
    "a removed event": (5, ["DELETE FROM events WHERE seq = 5"]),
    "a removed first event": (1, ["DELETE FROM events WHERE seq = 1"]),
    "a removed last event": (8, ["DELETE FROM events WHERE seq = 8"]),
    "a faked erasure": (5, ["UPDATE events SET body = NULL WHERE seq = 5", "DELETE FROM memories WHERE seq = 5"]),
    "swapped events": (
        4,
        [f"UPDATE events SET seq = {new} WHERE seq = {old}" for old, new in [(4, 99), (5, 4), (99, 5)]],
    ),
    "an edited fact": (3, ["UPDATE facts SET value = '1' WHERE seq = 3"]),
    "an edited memory": (5, ["UPDATE memories SET owner = NULL WHERE seq = 5"]),
    "a removed row": (6, ["DELETE FROM memories WHERE seq = 6"]),
    "an added row": (50, ["INSERT INTO declarations VALUES ('default', 50, 0, NULL, 'synonyms', 'x', 'null')"]),
    "an edited head": (8, ["UPDATE heads SET hash = 'f'"]),
}


@pytest.mark.parametrize("how", TAMPERING)
def test_verify_names_the_first_event_that_was_tampered_with(mem, sql, how):
    first_bad, statements = TAMPERING[how]
    assert mem.ledger.verify().ok
    for statement in statements:
        sql(statement)

    result = mem.ledger.verify()
    assert (result.ok, result.first_bad) == (False, first_bad)


def test_only_a_saved_head_shows_an_end_that_was_cut_off_cleanly(mem, sql):
    saved = mem.ledger.head()
    for table in ("events", "facts"):
        sql(f"DELETE FROM {table} WHERE seq = 8")
    sql("UPDATE heads SET seq = 7, hash = (SELECT hash FROM events WHERE seq = 7)")

    assert mem.ledger.verify().ok
    assert mem.ledger.verify(saved).first_bad == 8
    mem.remember_many([{"text": "covering"}, {"text": "tracks"}])
    assert mem.ledger.verify(saved).first_bad == 8


def test_an_export_restores_the_whole_history_into_either_kind_of_store(mem, open_store, tmp_path, clock):
    head = mem.export(tmp_path / "plant.jsonl")
    copy = open_store(tmp_path / "copy.db", pack=None, timezone="UTC")
    assert copy.restore(tmp_path / "plant.jsonl") == head == mem.ledger.head()
    back = open_store(tenant="back", pack=None, timezone="UTC")
    back.restore(io.StringIO(exported(copy)))

    assert exported(back) == exported(mem)
    assert [json.loads(line) for line in exported(mem).splitlines()][-1]["seq"] == 8
    assert back.ledger.verify(head).ok
    assert back.facts.history("1号机", "pressure") == mem.facts.history("EQP-01", "pressure")
    assert back.versions("WO-1") == mem.versions("WO-1")
    assert (back.health().pack, back.now().isoformat()) == ("fab", mem.now().isoformat())
    assert back.recall("气压", known_at="2025-07-23")[0].memory.version == 1
    assert back.remember("fan noise", ref="WO-2", user="ENG002").version == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_that_windows_saved_again_restores(mem, open_store, tmp_path, encoding):
    (tmp_path / "saved").write_text(exported(mem) + "\n", encoding=encoding, newline="\r\n")

    assert open_store(tenant="copy").restore(tmp_path / "saved") == mem.ledger.head()


SPOILED = {
    "cut short or altered": lambda text: "".join(text.splitlines(True)[:-1]),
    "line 9: it is not a whole event": lambda text: text[:-20],
    "line 6: event 5 does not verify": lambda text: text.replace("fan noise", "fan silent"),
    "not a passdown export": lambda text: '{"text": "an order"}\n',
    "newer than": lambda text: text.replace('"passdown_export":1', '"passdown_export":2'),
}


@pytest.mark.parametrize("cause", SPOILED)
def test_a_spoiled_export_restores_nothing(mem, open_store, cause):
    copy = open_store(tenant="copy")
    head = copy.ledger.head()
    with pytest.raises(passdown.InvalidInput, match=cause):
        copy.restore(io.StringIO(SPOILED[cause](exported(mem))))

    assert copy.ledger.verify(head).head == head
    assert copy.recall() == []


def test_restore_and_export_overwrite_nothing_of_value(mem, tmp_path):
    with pytest.raises(passdown.Conflict, match="already holds records"):
        mem.restore(io.StringIO(exported(mem)))
    (tmp_path / "orders.csv").write_text("a,b")
    with pytest.raises(passdown.Conflict, match="not an earlier export"):
        mem.export(tmp_path / "orders.csv")

    assert mem.export(tmp_path / "out") == mem.export(tmp_path / "out")
