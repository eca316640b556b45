import random
import shutil
from pathlib import Path

import pytest

import passdown
from passdown.recall import sealed

WORDS = ["pump", "valve", "seal", "leak", "noise", "motor", "belt", "filter", "hose", "气压", "异常", "报警", "阀门"]


def rows(count, seed=0, word=""):
    chance = random.Random(seed)
    return [
        {"text": " ".join([*chance.choices(WORDS, k=chance.randint(2, 60)), word]), "ref": f"n{n}"}
        for n in range(count)
    ]


def top(mem, query="pump leak 气压异常"):
    return [(hit.memory.ref, hit.score) for hit in mem.recall(query)]


def folder(mem):
    return Path(mem.health().index["folder"])


def size(path):
    return sum(file.stat().st_size for file in path.rglob("*") if file.is_file())


def test_the_tail_scores_as_the_sealed_index_does(mem):
    written = rows(300)
    mem.remember_many(written)
    mem.sync()
    mem.remember_many({"text": row["text"], "ref": f"copy-of-{row['ref']}"} for row in written[:100])
    scores = {hit.memory.ref: hit.score for hit in mem.recall("pump leak 气压异常", k=400)}

    assert mem.health().index["sealed_to"] < mem.ledger.head().seq
    copies = [ref for ref in scores if ref.startswith("copy")]
    assert len(copies) > 80
    assert [scores[ref] for ref in copies] == pytest.approx([scores[ref[8:]] for ref in copies], abs=1e-3)


def test_another_process_sees_each_write_at_its_next_read(open_store):
    writer, reader = open_store(), open_store()
    for start in range(0, 600, 100):
        writer.remember_many({"text": f"part P{n:04}", "ref": str(n)} for n in range(start, start + 100))
        writer.correct("0", f"revised R{start:04}")
        assert [hit.memory.ref for hit in reader.recall(f"P{start + 99:04}")] == [str(start + 99)]
        assert [hit.memory.text for hit in reader.recall("revised")] == [f"revised R{start:04}"]
        assert len(writer.recall("part", k=1000)) == start + 99


def test_reopening_uses_the_index_that_is_there(open_store):
    first = open_store()
    first.remember_many(rows(300))
    expected = top(first)
    first.close()

    second = open_store()
    assert top(second) == expected
    assert second.health().index["generation"] == 1


def flip_a_byte(path):
    file = max(path.rglob("*.idx"), key=lambda each: each.stat().st_size)
    content = bytearray(file.read_bytes())
    content[len(content) // 3] ^= 0xFF
    file.unlink()
    file.write_bytes(content)


DAMAGE = {
    "deleted": shutil.rmtree,
    "a flipped byte": flip_a_byte,
    "a missing file": lambda path: next(path.rglob("*.term")).unlink(),
    "an emptied file": lambda path: next(path.rglob("*.fast")).write_bytes(b""),
    "bad metadata": lambda path: next(path.rglob("meta.json")).write_text("[]"),
    "a bad pointer": lambda path: (path / "current").write_bytes(b"\xff"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_lost_or_damaged_index_is_rebuilt_by_itself(open_store, damage):
    first = open_store()
    first.remember_many(rows(300))
    expected, path = top(first), folder(first)
    first.close()
    DAMAGE[damage](path)

    second = open_store()
    assert top(second) == expected
    assert second.health().ok
    assert second.health().index["sealed_to"] == second.ledger.head().seq


def test_an_index_deleted_under_a_running_store_is_rebuilt(mem):
    mem.remember_many(rows(300))
    mem.sync()
    shutil.rmtree(folder(mem))
    mem.remember_many(rows(600, word="gasket"))

    assert len(mem.recall("gasket", k=1000)) == 600


@pytest.mark.parametrize("count", [1, 300, 400])
def test_an_index_never_outlives_its_store(tmp_path, count):
    path, other = tmp_path / "plant.db", tmp_path / "other.db"
    for where, written in [(path, rows(300, word="zirconium")), (other, rows(count, word="gasket"))]:
        with passdown.open(where) as mem:
            mem.remember_many(written)
            mem.sync()
    other.replace(path)

    with passdown.open(path) as mem:
        assert mem.recall("zirconium") == []
        assert len(mem.recall("gasket", k=1000)) == count
    assert not any(b"conium" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


def test_reindexing_gives_back_the_space_and_ranks_as_a_fresh_build_does(mem, open_store):
    mem.remember_many(rows(1500))
    mem.sync()
    mem.remember_many(rows(300, seed=1))
    mem.sync()
    before = size(folder(mem))
    mem.reindex()

    fresh = open_store(tenant="fresh")
    fresh.remember_many(rows(300, seed=1) + rows(1500)[300:])
    assert top(mem) == top(fresh)
    assert size(folder(mem)) < before


def test_a_reader_does_not_wait_for_whoever_holds_the_index(open_store):
    from filelock import FileLock

    mem = open_store(wait=3600)
    mem.remember_many(rows(300))
    mem.sync()
    with FileLock(folder(mem) / "lock"):
        mem.remember_many(rows(300, word="gasket"))
        assert len(mem.recall("gasket", k=1000)) == 300


def test_an_index_that_cannot_be_written_is_kept_in_memory_and_health_says_so(open_store, tmp_path):
    (tmp_path / "blocked").write_text("a file where the folder should be")
    mem = open_store(index_folder=tmp_path / "blocked")
    mem.remember_many(rows(300, word="gasket"))

    assert len(mem.recall("gasket", k=1000)) == 300
    assert "in memory" in mem.health().degraded["index"]
    (tmp_path / "blocked").unlink()
    mem.reindex()
    assert len(mem.recall("gasket", k=1000)) == 300
    assert mem.health().ok


def test_maintain_compacts_an_index_of_which_much_was_replaced(mem):
    mem.remember_many(rows(300))
    mem.sync()
    mem.remember_many(rows(300, seed=1))
    mem.sync()
    before = mem.health().index["generation"]

    assert any("compacted" in note for note in mem.maintain().notes)
    assert mem.health().index["generation"] > before
    assert not any("compacted" in note for note in mem.maintain().notes)


@pytest.mark.parametrize("warm", [True, False])
def test_readers_go_on_while_an_erasure_rebuilds_the_index_and_see_nothing_erased(open_store, monkeypatch, warm):
    eraser, reader = open_store(), open_store(wait=0.2)
    eraser.remember_many([*rows(300), {"text": "zebra secret", "ref": "gone"}, {"text": "zebra stays", "ref": "kept"}])
    (reader if warm else eraser).sync()
    extend, seen = sealed.extend, []

    def read_midway(*arguments):
        monkeypatch.setattr(sealed, "extend", None)  # a reader that built an index of its own would fail
        seen.extend([ref for ref, _ in top(reader, "zebra")] for _ in range(2))
        return extend(*arguments)

    monkeypatch.setattr(sealed, "extend", read_midway)
    eraser.erase(ids="gone")

    assert seen == [["kept"], ["kept"]]
    with reader._parts.index.view() as view:
        assert view.frequency(("secret",)) == 0
