import subprocess
import sys
import threading

import pytest

import passdown
from passdown.metabolism.life import Life

PATIENCE = 60

WORKER = """
import sys, passdown
target, name = sys.argv[1:]
with passdown.open(target, settings=passdown.Settings(capacity=20)) as mem:
    for turn in range(8):
        rows = [{"text": f"{name}-{turn} seal {n} leaking", "ref": f"{name} {turn} {n}"} for n in range(5)]
        mem.feedback(mem.remember_many(rows)[0], useful=True)
        mem.maintain()
"""


@pytest.fixture
def cycles(monkeypatch):
    """Each cycle first does the next of `plan`, and signals when it has got that far."""

    class Cycles:
        def __init__(self):
            self.plan, self.begun = [], threading.Semaphore(0)

        def wait(self, count):
            assert all(self.begun.acquire(timeout=PATIENCE) for _ in range(count))

    watched, maintain = Cycles(), Life.maintain

    def watching(life):
        watched.begun.release()
        if watched.plan:
            watched.plan.pop(0)()
        return maintain(life)

    monkeypatch.setattr(Life, "maintain", watching)
    return watched


def test_a_cycle_reports_its_counts_and_is_kept_in_the_history(mem, clock):
    mem.remember_many([{"text": "ETCH-03 RF alarm"}, {"text": "hello"}])
    first = mem.maintain()
    clock.advance(hours=1)
    second = mem.maintain()

    assert (first.counts["scored"], first.counts["active"], first.counts["dormant"]) == (2, 1, 1)
    assert second.counts["scored"] == 0
    assert [(each.at, each.counts) for each in mem.cycles()] == [(second.at, second.counts), (first.at, first.counts)]
    assert mem.health().ok


def test_a_cycle_with_nothing_new_adds_nothing_to_the_ledger(mem):
    mem.remember("ETCH-03 RF alarm")
    mem.maintain()
    head = mem.ledger.head()
    mem.maintain()

    assert mem.ledger.head() == head


def test_two_processes_write_and_maintain_one_store(open_store, target):
    mem = open_store(capacity=20)
    workers = [subprocess.Popen([sys.executable, "-c", WORKER, target, name]) for name in ("ETCH", "CVD")]

    assert [worker.wait(PATIENCE * 3) for worker in workers] == [0, 0]
    mem.maintain()
    states, figures = [memory.state for memory in mem.memories()], mem.life.figures()
    assert (figures.active, figures.dormant, figures.uses) == (20, states.count("dormant"), 16)
    assert states.count("active") == 20
    assert len(list(mem.memories(kind="episode"))) == 80
    assert mem.ledger.verify().ok


def test_a_second_maintainer_passes_its_turn_and_says_so_while_writes_go_on(open_store, cycles):
    mem, other, go_on = open_store(), open_store(wait=0.05), threading.Event()
    cycles.plan.append(lambda: go_on.wait(PATIENCE))
    thread = threading.Thread(target=mem.maintain)
    thread.start()
    cycles.wait(1)
    try:
        assert "another" in other.maintain().skipped["maintenance"]
        chat = other.remember("hello")
    finally:
        go_on.set()
        thread.join()

    assert other.get(chat).state == "dormant"
    assert len(other.cycles()) == 1


def test_a_background_thread_maintains_until_the_store_is_closed(open_store, cycles):
    mem = open_store()
    chat = mem.remember("hello")
    mem.maintain_every(0.01)
    cycles.wait(2)

    assert mem.get(chat).state == "dormant"
    mem.close()
    assert "passdown-maintain" not in [thread.name for thread in threading.enumerate()]


def test_health_shows_a_failed_background_cycle_until_one_succeeds(mem, cycles):
    go_on = threading.Event()

    def fail():
        raise passdown.Unavailable("the disk is full")

    cycles.plan += [fail, lambda: go_on.wait(PATIENCE)]
    mem.maintain_every(0.01)
    cycles.wait(2)
    degraded = mem.health().degraded
    go_on.set()
    cycles.wait(1)

    assert "the disk is full" in degraded["maintenance"]
    assert mem.health().ok


def test_health_shows_a_background_thread_that_has_died(mem, cycles, monkeypatch):
    monkeypatch.setattr(threading, "excepthook", lambda _: None)
    cycles.plan.append(lambda: 1 / 0)
    mem.maintain_every(0.01)
    cycles.wait(1)
    for thread in threading.enumerate():
        if thread.name == "passdown-maintain":
            thread.join(PATIENCE)

    assert "unexpected error" in mem.health().degraded["maintenance"]
    assert mem.maintain().skipped == {}
    mem.maintain_every(None)
    assert mem.health().ok


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), 1e12, "60", True])
def test_a_bad_interval_is_refused(seconds):
    with passdown.open(":memory:") as mem, pytest.raises(passdown.InvalidInput, match="interval"):
        mem.maintain_every(seconds)
