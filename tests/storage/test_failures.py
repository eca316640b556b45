"""Each failure gives a clear error, loses nothing, and is over once its cause is."""

import os
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

import passdown
from passdown.storage.backend import Backend


def test_a_failed_commit_leaves_no_trace(mem, monkeypatch):
    mem.remember("kept")
    head = mem.ledger.head()

    def fail(self, connection):
        raise self.driver_error("the disk went away")

    def when_writing(begin):
        def begin_then_doom(self, connection, tenant, *, write):
            begin(self, connection, tenant, write=write)
            commit = type(self).commit
            monkeypatch.setattr(self, "commit", (fail if write else commit).__get__(self))

        return begin_then_doom

    for kind in Backend.__subclasses__():
        monkeypatch.setattr(kind, "begin", when_writing(kind.begin))
    for write in (
        lambda: mem.remember_many({"text": f"phantom {number}"} for number in range(300)),
        lambda: mem.facts.set("EQP-01", "pressure", 1),
        lambda: mem.alias("ghost", "EQP-01"),
    ):
        with pytest.raises(passdown.Unavailable, match="the disk went away"):
            write()
    monkeypatch.undo()

    assert (mem.recall("phantom"), mem.facts.of("EQP-01"), mem.aliases()) == ([], {}, {})
    assert mem.ledger.verify().head == head


@pytest.mark.parametrize("backend", ["postgresql"])
def test_postgresql_crashing_under_load_loses_no_acknowledged_write(mem, postgres):
    acknowledged, refusals, stop = [], [], threading.Event()
    progress = threading.Condition()

    def write(worker):
        for number in range(10**9):
            try:
                acknowledged.append(mem.remember("load", ref=f"{worker}-{number}").ref)
                mem.recall("load")
            except passdown.Unavailable as error:
                refusals.append(str(error))
            with progress:
                progress.notify()
            if stop.wait(0.002):
                return

    def wait_for_more(outcomes):
        wanted = len(outcomes) + 20
        with progress:
            assert progress.wait_for(lambda: len(outcomes) >= wanted, timeout=60)

    writers = [threading.Thread(target=write, args=(worker,)) for worker in range(3)]
    for writer in writers:
        writer.start()
    try:
        wait_for_more(acknowledged)
        postgres.crash()
        try:
            wait_for_more(refusals)
            assert "storage" in mem.health().degraded
        finally:
            postgres.start()
        wait_for_more(acknowledged)
    finally:
        stop.set()
        for writer in writers:
            writer.join()

    assert all(refusal.startswith("cannot use postgresql://plant@127.0.0.1") for refusal in refusals)
    assert set(acknowledged) <= {memory.ref for memory in mem.memories()}
    assert mem.ledger.verify().ok


@pytest.mark.parametrize("backend", ["postgresql"])
def test_an_idle_store_reconnects_after_a_restart_without_an_error(mem, postgres):
    mem.remember("before")
    postgres.crash()
    postgres.start()

    assert mem.remember("after").version == 1
    assert len(mem.recall()) == 2


@pytest.mark.parametrize("password", ["hunter2", "hunter2%zz", "x@hunter2"])
def test_an_error_never_shows_the_password(password):
    with socket.socket() as unused:  # bound, and not listening
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(passdown.Error) as refused:
            passdown.open(f"postgresql://plant:{password}@127.0.0.1:{unused.getsockname()[1]}/plant")

    assert "hunter2" not in str(refused.value)


FULL_DISK = """
import resource, sys, passdown
with passdown.open(sys.argv[1]) as mem:
    mem.remember("before")
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, resource.RLIM_INFINITY))
    try:
        mem.remember_many({"text": f"phantom {n} " * 100} for n in range(3000))
    except passdown.Unavailable as error:
        print(error)
    print([hit.memory.text for hit in mem.recall()])
    resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    mem.remember("after")
    print(len(mem.recall()), mem.ledger.verify().ok)
"""


def test_a_full_disk_refuses_the_write_and_recovers(tmp_path):
    done = subprocess.run([sys.executable, "-c", FULL_DISK, tmp_path / "plant.db"], capture_output=True, text=True)
    refusal, *after = done.stdout.splitlines()

    assert "full" in refusal
    assert after == ["['before']", "2 True"]


def test_a_read_only_folder_is_named_as_the_cause(tmp_path):
    bound_by_permissions = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.getuid() == 0 else []
    remember = [*bound_by_permissions, sys.executable, "-m", "passdown", "remember", "note", "--db", tmp_path / "x.db"]
    for _ in ("a new store", "an existing one"):
        tmp_path.chmod(0o555)
        refused = subprocess.run(remember, capture_output=True, text=True)
        tmp_path.chmod(0o755)

        assert refused.returncode == 1
        assert "folder" in refused.stderr.replace(str(tmp_path), "")
        assert subprocess.run(remember, capture_output=True).returncode == 0


def other_programs_database(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE invoices (id)")


@pytest.mark.parametrize(
    "make",
    [lambda path: path.write_text("date,asset\n" * 50), lambda path: path.write_text("x"), other_programs_database],
)
def test_a_file_that_is_no_store_is_refused_untouched(tmp_path, make):
    make(path := tmp_path / "file")
    before = path.read_bytes()
    with pytest.raises(passdown.InvalidInput, match="not a passdown store"):
        passdown.open(path)

    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_a_truncated_store_is_called_damaged(tmp_path):
    with passdown.open(path := tmp_path / "plant.db") as mem:
        mem.remember_many({"text": f"row {number}"} for number in range(500))
    os.truncate(path, path.stat().st_size // 2)

    with pytest.raises(passdown.Unavailable, match="damaged"):
        passdown.open(path)


@pytest.mark.parametrize(("where", "cause"), [("missing/plant.db", "no folder"), (".", "is a folder")])
def test_a_path_that_cannot_be_a_store_is_refused(tmp_path, where, cause):
    with pytest.raises(passdown.InvalidInput, match=cause):
        passdown.open(tmp_path / where)


def test_a_closed_store_says_so_and_leaves_its_neighbours_open(open_store):
    closed, neighbour = open_store(), open_store()
    closed.close()

    with pytest.raises(passdown.Unavailable, match="closed"):
        closed.recall("x")
    assert neighbour.remember("x").version == 1


def test_postgresql_without_its_extra_names_the_install_command():
    code = "import sys; sys.modules['psycopg'] = None; import passdown; passdown.open('postgresql://127.0.0.1/x')"

    assert (
        "pip install '.[postgres]'"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )


WRONG = {
    "a name too long": lambda mem, folder: passdown.open(folder / ("x" * 300)),
    "an unknown home": lambda mem, folder: mem.backup("~no-such-user/x.db"),
    "no file to export to": lambda mem, folder: mem.export(None),
    "no file to restore": lambda mem, folder: mem.restore(folder / "missing"),
    "a number for a pack": lambda mem, folder: passdown.open(":memory:", pack=3),
    "a number for a clock": lambda mem, folder: passdown.open(":memory:", clock=3),
    "a huge limit": lambda mem, folder: mem.ledger.events(limit=10**30),
    "text for a location": lambda mem, folder: mem.facts.set("A", "b", 1, location="x"),
}


@pytest.mark.parametrize("mistake", WRONG)
def test_a_wrong_argument_is_invalid_input(mistake, tmp_path):
    with passdown.open(":memory:") as mem, pytest.raises(passdown.InvalidInput):
        WRONG[mistake](mem, tmp_path)


def test_an_export_goes_through_a_link_or_a_pipe_without_replacing_it(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    (link := tmp_path / "link").symlink_to("real")
    with passdown.open(":memory:") as mem, subprocess.Popen(["cat", pipe], stdout=subprocess.PIPE) as reader:
        mem.export(pipe)
        mem.export(link)

        assert reader.stdout.read() == (tmp_path / "real").read_bytes()
    assert (pipe.is_fifo(), link.is_symlink()) == (True, True)
