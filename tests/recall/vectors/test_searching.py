import shutil
import subprocess
from pathlib import Path

import numpy as np
import psycopg
import pytest

from passdown.ledger.chain import Head
from passdown.models.embedding import checked
from passdown.recall.vectors import quantised
from passdown.storage.database import Transaction

on_sqlite = pytest.mark.parametrize("backend", ["sqlite"])
on_postgresql = pytest.mark.parametrize("backend", ["postgresql"])
GRAPHS = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename LIKE 'hnsw%'"


def files(mem, pattern="*"):
    return sorted(Path(mem.health().index["folder"]).glob(f"vectors/*/[0-9]*/{pattern}"))


def test_a_large_store_is_indexed_and_shows_later_writes_at_once(mem, large, near, open_store, embedder, backend):
    large(mem)
    mem.sync()
    reader = open_store(embedder=embedder)
    assert reader.health().vectors["search"] == {"sqlite": "faiss", "postgresql": "pgvector"}[backend]
    assert [near(reader, f"order{n}") for n in range(0, 300, 50)] == [[f"order{n}"] for n in range(0, 300, 50)]

    closest = near(reader, "order7", 31)
    mem.remember_many(
        {"text": "a guess", "ref": text.replace("order", "r"), "origin": "model"} for text in closest[:30]
    )
    assert near(reader, "order7") == [closest[30]]
    mem.remember("valve leak")
    assert near(reader, "valve leak") == ["valve leak"]
    assert len(near(reader, "order7", 2000)) == 271


@on_sqlite
def test_a_rebuild_blocks_no_reader_or_writer_and_replaces_the_old_files(
    mem, large, near, open_store, embedder, monkeypatch
):
    large(mem)
    mem.sync()
    old, other, build, during = files(mem), open_store(embedder=embedder, wait=0.5), quantised.build, []

    def watched(*arguments):
        other.remember("valve leak")
        during.extend([near(other, "valve leak"), near(mem, "order7"), near(mem, "order350"), files(mem) == old])
        build(*arguments)

    monkeypatch.setattr(quantised, "build", watched)
    large(mem, 100, 300)
    mem.maintain()

    assert during == [["valve leak"], ["order7"], ["order350"], True]
    assert files(mem)
    assert set(files(mem)).isdisjoint(old)
    assert (near(other, "order350"), near(mem, "valve leak")) == (["order350"], ["valve leak"])


@on_sqlite
@pytest.mark.parametrize("name", ["codes", "vectors", "seqs", "about.json"])
@pytest.mark.parametrize("damage", ["flipped", "cut", "missing"])
def test_a_damaged_file_is_built_again(mem, large, near, open_store, embedder, name, damage):
    large(mem, 210)
    mem.sync()
    (path,) = files(mem, name)
    mem.close()
    whole = path.read_bytes()
    path.unlink()
    if damage != "missing":
        middle = len(whole) // 2
        path.write_bytes(whole[:middle] + (bytes([whole[middle] ^ 1]) + whole[middle + 1 :]) * (damage == "flipped"))
    mem = open_store(embedder=embedder)

    assert near(mem, "order105") == ["order105"]
    assert [each.read_bytes() for each in files(mem, name)] == [whole]


@on_sqlite
def test_the_index_of_another_history_is_not_used(mem, large, near, open_store, embedder, target, tmp_path):
    mem.remember("first")
    mem.sync()
    mem.backup(tmp_path / "earlier.db")
    large(mem)
    mem.sync()
    mem.close()
    shutil.move(tmp_path / "earlier.db", target)
    mem = open_store(embedder=embedder)
    large(mem, first=1000)
    mem.sync()

    assert near(mem, "order1007") == ["order1007"]


@on_sqlite
def test_where_no_index_can_be_written_every_vector_is_scanned_and_health_says_so(mem, large, near):
    large(mem)
    (folder := Path(mem.health().index["folder"])).mkdir(parents=True, exist_ok=True)
    (folder / "vectors").write_text("in the way")
    mem.sync()

    assert near(mem, "order7") == ["order7"]
    assert "every vector is scanned" in mem.health().degraded["vector index"]


@pytest.fixture
def stored_bytes(backend, request, tmp_path, sql):
    ever = set()  # the files of dropped tables too

    def read(mem):
        paths = [*tmp_path.rglob("*"), *Path(mem.health().index["folder"]).rglob("*")]
        if backend == "postgresql":
            sql("CHECKPOINT")
            ours = "SELECT pg_relation_filepath(oid) FROM pg_class WHERE relnamespace = current_schema()::regnamespace"
            ever.update(request.getfixturevalue("postgres").data / path for (path,) in sql(ours))
            paths += ever
        # Read by another process: closing a SQLite file in this one would drop its locks.
        return subprocess.run(["cat", *filter(Path.is_file, paths)], capture_output=True).stdout

    return read


def test_erasure_by_a_process_with_no_embedder_reaches_tables_files_graphs_and_caches(
    mem, backend, open_store, embedder, large, stored_bytes
):
    secrets = ["call 13900417755", "ring 13900417755 at night"]
    mem.remember(secrets[0], user="ENG077", ref="note")
    large(mem)
    mem.sync()
    mem.correct("note", secrets[1], user="ENG077")  # the first version is now in the index alone
    mem.sync()
    vectors = mem._parts.vectors
    probe = vectors.query(secrets[1])
    ((seq, cosine),) = vectors.nearest(probe, 1)
    traces = [checked([embedder.vector(text)], 1)[0, 2:6].tobytes() for text in secrets]
    assert cosine == pytest.approx(1)
    assert stored_bytes(mem).count(traces[1]) >= {"sqlite": 1, "postgresql": 3}[backend]
    assert traces[0] in stored_bytes(mem)

    open_store().erase(user="ENG077")
    left = stored_bytes(mem)
    assert [trace in left for trace in traces] == [False, False]
    assert seq not in dict(vectors.nearest(probe, 999))
    assert np.isnan(vectors.similarities(probe, [seq])).all()
    assert len(vectors.nearest(vectors.query("order7"), 999)) == 300
    mem.sync()
    assert mem.health().vectors["search"] == {"sqlite": "faiss", "postgresql": "pgvector"}[backend]
    assert mem.health().ok
    assert mem.ledger.verify().ok


@on_sqlite
@pytest.mark.parametrize("moment", ["before it reads", "after it has read"])
def test_an_erasure_during_a_build_leaves_nothing_in_its_files(mem, large, near, open_store, monkeypatch, moment):
    large(mem)
    build = quantised.build

    def interrupted(folder, pages, *more):
        def erasing():
            yield from pages if moment == "after it has read" else ()
            open_store().erase(ids="r7")
            yield from pages

        monkeypatch.setattr(quantised, "build", build)
        build(folder, erasing(), *more)

    monkeypatch.setattr(quantised, "build", interrupted)
    mem.sync()

    assert files(mem) == []
    assert mem.health().ok
    assert "an erased memory" not in (found := near(mem, "order7", 999))
    assert len(found) == 299


def test_tenants_never_meet(open_store, embedder, near):
    ours, theirs = (open_store(tenant=name, embedder=embedder) for name in ("fab_a", "fab-a"))
    ours.remember("pump noise")
    theirs.remember_many([{"text": "valve leak", "ref": "WO-1"}, {"text": "door jam"}])
    ours.sync()
    theirs.sync()
    before = ours.health().vectors
    assert near(ours, "valve leak", 5) == ["pump noise"]

    theirs.erase(ids="WO-1")
    assert ours.health().vectors == before


@on_postgresql
def test_the_graph_is_hnsw_and_row_level_security_guards_it(open_store, embedder, large, sql, target):
    mem = open_store(tenant="o'hara %s {0}", embedder=embedder)
    large(mem)
    mem.sync()
    ((table,),) = sql(GRAPHS)
    vectors = mem._parts.vectors
    probe = vectors.query("order7")
    fetched = f"SELECT pg_stat_get_xact_blocks_fetched('{table}_embedding_idx'::regclass)"
    with mem._parts.database.read() as transaction:
        transaction.connection.execute("SET LOCAL enable_sort = off")  # so few rows would be scanned
        (before,) = transaction.connection.execute(fetched).fetchone()
        assert vectors.nearest(probe, 10)[0][1] == pytest.approx(1)
        assert transaction.connection.execute(fetched).fetchone()[0] > before + 10
    assert "USING hnsw" in sql(f"SELECT pg_get_indexdef('{table}_embedding_idx'::regclass)")[0][0]

    with psycopg.connect(target, autocommit=True) as connection:
        for tenant, count in [("other", 0), (mem.tenant, 300)]:
            connection.execute("SELECT set_config('passdown.tenant', %s, false)", [tenant])
            assert connection.execute(f"SELECT count(*) FROM {table}").fetchone() == (count,)


@on_postgresql
def test_a_graph_that_vanishes_spoils_no_read_and_is_made_again(mem, near, sql):
    mem.remember("valve leak")
    mem.sync()
    probe = mem._parts.vectors.query("leak")
    sql(f"DROP TABLE {sql(GRAPHS)[0][0]}")

    with mem._parts.database.read():
        assert len(mem._parts.vectors.nearest(probe, 1)) == 1
        assert mem.ledger.head().seq
    assert "pgvector" in mem.health().degraded
    mem.sync()
    assert (mem.health().ok, mem.health().vectors["search"], near(mem, "leak")) == (True, "pgvector", ["valve leak"])


@on_postgresql
def test_without_the_extension_the_search_is_local_and_health_says_what_to_do(open_store, postgres, embedder, large):
    mem = open_store(url := postgres.new_database(), embedder=embedder)
    large(mem)
    mem.sync()

    vectors = mem._parts.vectors
    assert vectors.nearest(vectors.query("order7"), 1)[0][1] == pytest.approx(1)
    assert mem.health().vectors["search"] == "faiss"
    assert "a superuser must first run CREATE EXTENSION vector" in mem.health().degraded["pgvector"]
    postgres.as_superuser("CREATE EXTENSION vector", url)
    mem.sync()
    assert (mem.health().ok, mem.health().vectors["search"]) == (True, "pgvector")


@pytest.mark.from_nothing
def test_catching_up_and_searching_read_what_changed_not_the_store(open_store, backend, large, monkeypatch):
    chance = np.random.default_rng(1)
    mem = open_store(embedder=lambda texts: chance.standard_normal((len(texts), 4)))
    large(mem, 1000)
    mem.sync()
    vectors, work, run = mem._parts.vectors, [], Transaction.rows
    vectors.nearest(vectors.query("order7"), 5)
    so_far = "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relname ~ '^(vectors|memories)'"

    def counted(transaction, statement, **values):
        if backend == "sqlite":
            transaction.connection.set_progress_handler(lambda: work.append(10), 50)
            return run(transaction, statement, **values)
        (before,) = transaction.connection.execute(so_far).fetchone()
        found = run(transaction, statement, **values)
        work.append(transaction.connection.execute(so_far).fetchone()[0] - before)
        return found

    for step in range(8):  # by the last time, PostgreSQL has settled on one plan for all values
        mem.correct(f"r{step}", f"revised{step}")
        if step == 7:
            monkeypatch.setattr(Transaction, "rows", counted)
        probe = vectors.query("order7")
        vectors.similarities(probe, [seq for seq, _ in vectors.nearest(probe, 5)])
        vectors.maintain()
    assert 0 < sum(work) < 500


@pytest.mark.parametrize("size", [33, 64])
def test_the_codes_with_exact_reranking_find_the_true_neighbours(tmp_path, size):
    chance = np.random.default_rng(size)
    points = chance.standard_normal((30, size))[chance.integers(30, size=10_100)]
    points = (points + 0.7 * chance.standard_normal(points.shape)).astype(np.float32)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    stored, queries = points[:10_000], points[10_000:]
    quantised.build(tmp_path, [(range(0, 20_000, 2), stored)], Head(), 20_000)
    index = quantised.Quantised(tmp_path)

    assert index.depth < len(stored) / 20
    shared = 0
    for query in queries:
        seqs, cosines = zip(*index.nearest(query, 10), strict=True)
        assert cosines == pytest.approx(sorted(stored[np.array(seqs) // 2] @ query, reverse=True), abs=1e-5)
        shared += len(set(seqs) & set(2 * np.argsort(stored @ query)[-10:]))
    assert shared >= 990
