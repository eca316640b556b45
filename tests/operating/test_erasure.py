import io
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
import tantivy

import passdown
from passdown.assistant.reply import Reply

PHONE, USER = "13900417755", "ENG077"


def indexed(mem):
    """The terms in the index's files, which a search for bytes would miss: they are stored as a graph."""
    searchers = [tantivy.Index.open(str(each)).searcher() for each in Path(mem.health().index["folder"]).glob("[0-9]*")]
    return str([each.terms_with_prefix(field, "") for each in searchers for field in ("words", "tags")]).encode()


@pytest.fixture
def stored_bytes(backend, request, tmp_path):
    """Everything in the store's files and its index. PostgreSQL's own WAL is beyond reach, and is left out."""

    def read(mem):
        files = [*tmp_path.rglob("*"), *Path(mem.health().index["folder"]).rglob("*")]
        if backend == "postgresql":
            server, sql = request.getfixturevalue("postgres"), request.getfixturevalue("sql")
            sql("CHECKPOINT")
            ours = "SELECT oid FROM pg_class WHERE relnamespace = current_schema()::regnamespace"
            toast = f"SELECT reltoastrelid FROM pg_class WHERE oid IN ({ours}) AND reltoastrelid > 0"
            paths = sql(f"SELECT pg_relation_filepath(oid) FROM ({ours} UNION {toast}) AS relations")
            files += [server.data / path for (path,) in paths]
        # Read by another process: closing a SQLite file in this one would drop its locks.
        return subprocess.run(["cat", *filter(Path.is_file, files)], capture_output=True, check=True).stdout + indexed(
            mem
        )

    return read


@pytest.fixture
def mem(mem, clock):
    mem.facts.set(USER, "phone", PHONE)
    mem.alias("night lead", USER)
    clock.advance(days=1)
    mem.facts.set(USER, "phone", "555-0100")
    mem.facts.set("night lead", "mobile", PHONE)
    mem.facts.set("EQP-01", "pressure", "500 mTorr", author=USER)
    note = mem.remember(f"call me on {PHONE}", user=USER, ref="note", meta={"phone": PHONE})
    mem.correct(note, f"ring {PHONE} at night")
    digest = mem.remember(f"digest: {PHONE}", derived_from=[note.id], kind="summary")
    mem.remember(f"digest of digests: {PHONE}", derived_from=[digest.id], user="ENG002")
    mem.remember("EQP-01 valve replaced", author=USER, ref="WO-1")
    mem.remember("my own valve note", user="eng077")
    session = mem.session(USER)
    for said in [f"我的电话是 {PHONE}", "我的电话", *(f"EQP-01 第 {number} 次检查" for number in range(6))]:
        session.ask(said)
    mem.remember_many({"text": f"routine check {number}"} for number in range(300))
    mem.sync()
    return mem


def test_nothing_of_an_erased_user_is_left_in_any_file_and_the_ledger_still_verifies(mem, stored_bytes):
    head = mem.ledger.head()
    assert PHONE.encode() in stored_bytes(mem)
    done = mem.erase(user=USER)

    mem.export(export := io.StringIO())
    everything = stored_bytes(mem) + export.getvalue().encode()
    assert [gone for gone in (PHONE, USER, "night lead") if gone.encode() in everything] == []
    assert mem.ledger.verify(head).ok
    assert (done.facts, done.authors_blanked) == (4, 2)
    assert "erasure.made" in [event.kind for event in mem.ledger.events(after=head.seq)]
    assert mem.health().ok


def test_shared_records_stay_without_their_author_and_other_users_keep_theirs(mem):
    mem.erase(user=USER)

    assert (mem.get("WO-1").text, mem.get("WO-1").author) == ("EQP-01 valve replaced", None)
    assert mem.facts.get("EQP-01", "pressure").author is None
    assert len(mem.recall("valve", user="eng077")) == 2
    assert mem.recall(author=USER) == mem.facts.history(USER, "phone") == []
    assert (list(mem.session(USER).rounds), mem.session(USER).summary, mem.aliases()) == ([], "", {})


def test_another_process_forgets_too(mem, open_store):
    other = open_store()
    assert other.recall(PHONE, user=USER)
    mem.erase(user=USER)

    assert other.recall(PHONE, user=USER) == other.recall(PHONE, user=USER, known_at=mem.now()) == []
    assert other.aliases() == {}


def test_an_erased_store_exports_and_restores(mem, open_store):
    mem.erase(user=USER)
    mem.export(export := io.StringIO())
    copy = open_store(tenant="copy")

    assert copy.restore(io.StringIO(export.getvalue())) == mem.ledger.head()
    assert copy.ledger.verify().ok


def test_erasing_a_memory_takes_every_version_and_the_answers_that_quoted_it(mem, stored_bytes):
    mem.remember("ETCH-03 RF alarm, vendor code Zq81secret", ref="WO-2", at="2025-07-01")
    mem.pin("WO-2")
    assert "Zq81secret" in mem.session("ENG002").ask("ETCH-03 上次报警怎么处理的").text
    mem.erase(ids="WO-2")

    assert b"zq81secret" not in stored_bytes(mem).lower()
    assert mem.ledger.verify().ok
    assert mem.session("ENG002").ask("EQP-01 的压力").citations


def test_an_unknown_id_or_no_subject_at_all_erases_nothing(mem):
    head = mem.ledger.head()
    with pytest.raises(passdown.NotFound, match="WO-404"):
        mem.erase(user=USER, ids=["WO-1", "WO-404"])
    with pytest.raises(passdown.InvalidInput):
        mem.erase()

    assert mem.erase(user="*").events == mem.erase(user="%").events == 0
    assert mem.ledger.head() == head


def test_the_same_user_in_another_tenant_is_somebody_else(mem, open_store):
    other = open_store(tenant="other")
    other.facts.set(USER, "phone", "555-0199", author=USER)
    mem.erase(user=USER)

    assert other.facts.get(USER, "phone").author == USER
    assert other.ledger.verify().ok


@pytest.mark.parametrize("backend", ["sqlite"])
def test_an_erasure_that_could_not_reach_the_files_says_so_and_is_finished_later(mem, open_store, target, stored_bytes):
    hurried = open_store(wait=0.05)
    with closing(sqlite3.connect(target, isolation_level=None)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM events;")
        with pytest.raises(passdown.Unavailable, match="not yet from the files"):
            hurried.erase(user=USER)

    assert "erasure" in mem.health().degraded
    assert open_store().health().ok
    assert PHONE.encode() not in stored_bytes(mem)


def test_an_index_elsewhere_is_cleared_when_it_is_next_opened(mem, open_store, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    other = open_store(index_folder=elsewhere)
    other.sync()
    assert PHONE.encode() in indexed(other)
    other.close()
    mem.erase(user=USER)

    assert PHONE.encode() not in indexed(open_store(index_folder=elsewhere))


def test_an_answer_under_way_does_not_write_an_erased_memory_back(mem, open_store, monkeypatch, stored_bytes):
    mem.remember("ETCH-03 RF alarm, vendor code Zq81secret", ref="WO-2", at="2025-07-01")
    finish, other = Reply.answer, open_store()

    def erase_then_finish(reply):
        monkeypatch.undo()
        other.erase(ids="WO-2")
        return finish(reply)

    monkeypatch.setattr(Reply, "answer", erase_then_finish)

    assert "Zq81secret" not in mem.session("ENG002").ask("ETCH-03 上次报警怎么处理的").text
    assert b"zq81secret" not in stored_bytes(mem).lower()


def test_a_profile_goes_under_every_spelling_and_alias_but_another_case_is_reported(open_store):
    mem = open_store(tenant="names")
    mem.alias("old name", "E7")
    for subject in ("Ｅ７", "E7 ", "old name", "payroll name", "e7"):
        mem.facts.set(subject, f"phone {subject}", PHONE)
    mem.remove_alias("old name")
    mem.alias("E7", "payroll name")

    assert mem.erase(user="E7").spared == ("e7",)
    assert [fact.subject for name in mem.facts.subjects() for fact in mem.facts.of(name).values()] == ["e7"]


def test_an_answer_that_quoted_a_profile_goes_with_it(open_store, stored_bytes):
    mem = open_store(tenant="quoted")
    mem.facts.set("alice", "locker", "Zq81secret")  # nothing yet says that alice is a person
    assert "Zq81secret" in mem.session("bob").ask("what is the locker of alice?").text
    mem.facts.set("alice", "phone_number", PHONE)
    assert "Zq81secret" not in mem.session("carol").ask("what is the locker of alice?").text
    mem.erase(user="alice")

    assert b"zq81secret" not in stored_bytes(mem).lower()


def test_a_dictated_memory_takes_the_command_with_it_and_a_question_its_reply(open_store, stored_bytes):
    mem = open_store(tenant="dictated")
    session = mem.session("ENG002")
    (note,) = session.ask("/remember the vendor code is Zq81secret").citations
    session.ask("ETCH-03 Zq82secret 的压力")
    mem.erase(ids=[note.id, mem.recall("Zq82secret", user="ENG002", origin="user")[0].memory])

    assert b"zq8" not in stored_bytes(mem).lower()


def test_a_ref_in_derived_from_is_refused_since_erasure_would_not_follow_it(open_store):
    with pytest.raises(passdown.InvalidInput, match="IDs of memories"):
        open_store().remember("digest", derived_from=["WO-1"])
