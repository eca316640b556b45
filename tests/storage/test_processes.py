import subprocess
import sys

from benchmarks import durability


def test_no_acknowledged_write_is_lost_when_a_writer_is_killed(target, tmp_path):
    acknowledged, problems = durability.kill_writers(target, tmp_path, kills=10)

    assert acknowledged >= 7
    assert problems == []


def test_eight_processes_share_a_store_without_gaps_lost_updates_or_duplicates(target, tmp_path):
    assert durability.crowd(target, tmp_path, workers=8, rounds=10) == (483, [])


FORKED = """
import os, sys, passdown
mem = passdown.open(sys.argv[1])
mem.remember("from the parent")
for child in "abc":
    if not os.fork():
        for number in range(20):
            mem.facts.set(child, "count", number)
            assert mem.facts.get(child, "count").value == number
        os._exit(0)
print([os.wait()[1] for _ in "abc"], mem.ledger.verify().head.seq)
"""


def test_a_store_opened_before_a_fork_works_in_each_child(target):
    done = subprocess.run([sys.executable, "-c", FORKED, target], capture_output=True, text=True)

    assert done.stdout == "[0, 0, 0] 63\n", done.stderr
