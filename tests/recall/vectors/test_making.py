import subprocess
import sys
import threading
from collections import Counter

import numpy as np
import pytest

import passdown
from passdown.recall.vectors import making, semantic


def notes(count):
    return [{"text": f"note{number} pump"} for number in range(count)]


def refuse(texts):
    raise ConnectionError("the GPU is gone")


def test_a_write_embeds_nothing_and_the_next_query_finds_it_without_a_sync(mem, embedder, near, open_store):
    mem.remember("valve leak")
    mem.remember("pump noise")
    assert embedder.seen == []

    assert near(mem, "leak") == ["valve leak"]
    figures = open_store(embedder=embedder).health().vectors
    assert (figures["model"], figures["size"], figures["vectors"], figures["pending"]) == ("Meanings", 16, 2, 0)


def test_a_large_backlog_is_said_aloud_and_left_to_sync(mem, embedder, near):
    mem.remember_many(notes(300))

    assert near(mem, "note7") == []
    assert embedder.seen == ["note7"]
    assert "call sync()" in mem._parts.vectors.trouble
    assert "300 memories have no vector" in mem.health().degraded["vectors"]
    mem.sync()
    assert near(mem, "note7 pump") == ["note7 pump"]
    assert (mem.health().ok, mem._parts.vectors.trouble) == (True, None)


def test_only_evidence_is_embedded_with_its_speaker_cut_short_and_once(mem, embedder):
    mem.remember_many({"text": "alarm 12", "ref": f"a{number}"} for number in range(5))
    mem.remember("it leaks", speaker="ENG001")
    mem.remember("it hums", speaker="User")
    mem.remember("a guess", origin="model")
    mem.remember("long " * 10_000)
    mem.sync()
    mem.remember("alarm 12", ref="later")
    mem.sync()

    assert Counter(embedder.seen) == Counter(["alarm 12", "ENG001: it leaks", "it hums", "long " * 400])
    assert mem.health().vectors["vectors"] == 9


def test_a_replaced_version_stops_matching_at_once_even_if_the_writer_has_no_embedder(mem, open_store, near):
    mem.remember("valve leak", ref="WO-1")
    mem.remember("pump noise")
    mem.sync()
    vectors = mem._parts.vectors
    probe = vectors.query("valve leak")
    (old, cosine), (other, _) = vectors.nearest(probe, 5)
    assert [cosine, np.nan] == pytest.approx(vectors.similarities(probe, [old, 999]).tolist(), nan_ok=True, abs=1e-5)

    open_store().correct("WO-1", "door jam")
    assert [seq for seq, _ in vectors.nearest(probe, 1)] == [other]
    assert np.isnan(vectors.similarities(probe, [old, other])).tolist() == [True, False]
    assert near(mem, "door jam", 5) == ["door jam", "pump noise"]


def test_a_pin_or_a_retirement_keeps_the_vector(mem, embedder, near):
    mem.remember("valve leak", ref="WO-1")
    mem.sync()
    mem.pin("WO-1")
    mem.retire("WO-1", at="2030-01-01")

    assert near(mem, "leak", 5) == ["valve leak"]
    assert embedder.seen == ["valve leak", "leak"]


@pytest.mark.parametrize("later", ["sync", "maintain"])
def test_when_the_embedder_fails_in_mid_batch_words_find_everything_and_vectors_are_made_later(
    mem, embedder, near, later, caplog
):
    embedder.before = lambda texts: len(embedder.seen) > 260 and refuse(texts)
    mem.remember_many(notes(400))
    getattr(mem, later)()

    assert mem.recall("note399")[0].memory.text == "note399 pump"
    health = mem.health()
    assert (health.vectors["vectors"], health.vectors["pending"]) == (256, 144)
    assert "the GPU is gone; recall is by words alone" in health.degraded["embedder"]
    assert caplog.text.count("the GPU is gone") == 1

    embedder.before = None
    getattr(mem, later)()
    assert (mem.health().ok, mem.health().vectors["pending"]) == (True, 0)
    assert near(mem, "note399 pump") == ["note399 pump"]


@pytest.mark.parametrize("later", ["sync", "maintain"])
def test_one_refused_text_holds_up_no_other_and_is_tried_again(mem, embedder, near, open_store, later):
    embedder.before = lambda texts: "note7 pump" in texts and refuse(texts)
    mem.remember_many(notes(40))
    mem.sync()
    reader = open_store(embedder=embedder)

    assert len(near(reader, "pump", 99)) == 39
    assert "1 of the memories" in mem.health().degraded["vectors"]
    embedder.before = None
    getattr(mem, later)()
    assert near(reader, "note7 pump") == ["note7 pump"]
    assert mem.health().ok


@pytest.mark.parametrize("other", [{"size": 24}, {"salt": "another model of the same name and size"}])
def test_a_swapped_embedder_answers_and_embeds_again_and_swapping_back_is_free(
    mem, embedder, meanings, open_store, near, other
):
    mem.remember_many(notes(20))
    mem.sync()
    swapped = open_store(embedder=(new := meanings(**other)))

    swapped.sync()
    assert {note["text"] for note in notes(20)} <= set(new.seen)
    assert swapped.recall("note3")[0].memory.text == "note3 pump"
    assert near(swapped, "note3 pump") == ["note3 pump"]
    embedder.seen.clear()
    assert near(open_store(embedder=embedder), "note3 pump") == ["note3 pump"]
    assert len(embedder.seen) == 1 + making.SAMPLES


@pytest.mark.parametrize("noticed_by", ["a query", "a batch"])
def test_a_size_that_changes_while_the_store_is_open_is_never_mixed_with_the_old(mem, embedder, near, noticed_by):
    mem.remember_many(notes(5))
    mem.sync()
    embedder.size = 8
    if noticed_by == "a batch":
        mem.remember("valve leak")
        mem.sync()
        assert "had 16 numbers, and now have 8" in mem.health().degraded["embedder"]
        mem.sync()

    assert near(mem, "note3 pump") == ["note3 pump"]
    assert (mem.health().vectors["size"], mem.health().ok) == (8, True)


def test_only_a_few_models_vectors_are_kept(open_store, meanings, sql):
    open_store().remember("valve leak")
    for size in range(4, 9):
        open_store(embedder=meanings(size)).sync()

    assert sql("SELECT count(*) FROM vectors") == sql("SELECT count(*) FROM spaces") == [(3,)]


def test_what_is_erased_while_it_is_being_embedded_gets_no_vector(mem, embedder, open_store, sql, near):
    mem.remember("secret phone", ref="gone")
    mem.remember("pump noise")
    erasures = [lambda: open_store(scrub=False).erase(ids="gone")]
    embedder.before = lambda texts: erasures and erasures.pop()()
    mem.sync()

    assert sql("SELECT count(*) FROM vectors") == [(1,)]
    assert near(mem, "secret phone", 5) == ["pump noise"]


def test_a_query_does_not_wait_out_another_writer(mem, open_store, near, monkeypatch):
    monkeypatch.setattr(semantic, "COMMIT_WAIT", 0.05)
    mem.remember("pump noise")
    mem.sync()
    mem.remember("valve leak")

    with open_store()._parts.database.write():
        assert near(mem, "valve leak", 5) == ["pump noise"]
    mem.sync()
    assert near(mem, "valve leak", 5) == ["valve leak", "pump noise"]


def test_threads_that_write_sync_and_query_at_once_leave_one_vector_each(mem, open_store, embedder):
    stores, done = [mem, mem, open_store(embedder=embedder), open_store(embedder=embedder)], []

    def work(number, store):
        for step in range(8):
            store.remember(f"note{number} step{step}")
            store.sync() if step % 4 == number else store.recall("step1")
        done.append(number)

    threads = [threading.Thread(target=work, args=each) for each in enumerate(stores)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    mem.sync()

    assert (len(done), mem.health().vectors["vectors"], mem.health().ok) == (4, 32, True)


def test_a_cycle_makes_a_bounded_number_and_says_so(mem, monkeypatch):
    monkeypatch.setattr(semantic, "PER_CYCLE", 10)
    monkeypatch.setattr(making, "PAGE", 10)
    mem.remember_many(notes(15))

    first, second = mem.maintain(), mem.maintain()
    assert (first.counts["embedded"], second.counts["embedded"]) == (10, 5)
    assert ("vectors" in first.skipped, "vectors" in second.skipped) == (True, False)


def test_while_it_is_off_nothing_heavy_is_imported_even_to_erase(tmp_path):
    code = """import passdown, sys
with passdown.open("plant.db") as mem:
    mem.remember("valve leak", ref="WO-1"), mem.sync(), mem.erase(ids="WO-1")
    assert mem._parts.vectors.query("leak") is None and mem.health().vectors == {}
print({"torch", "faiss", "openai", "passdown.recall.vectors.semantic"} & set(sys.modules))"""
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)

    assert done.stdout == "set()\n", done.stderr


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"semantic": 1}, "semantic must be"),
        ({"semantic": True, "embedding_model": None}, "needs an embedding_model"),
        ({"embedding_model": 3}, "embedding_model must be"),
        ({"semantic": True, "embedding_url": "http://127.0.0.1/v1"}, "together"),
        ({"embedding_url": "http://127.0.0.1/v1", "embedding_url_model": "m"}, "only with semantic=True"),
        ({"embedding_wait": float("nan")}, "embedding_wait"),
        ({"rerank": 3}, "rerank"),
    ],
)
def test_settings_that_cannot_work_are_refused(given, said):
    with pytest.raises(passdown.InvalidInput, match=said):
        passdown.Settings(**given)
