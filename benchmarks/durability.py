"""Kill a writer at random moments, and run many writers at once, on each back end.

The tests run the same functions with small numbers.
"""

import argparse
import multiprocessing
import random
import tempfile
import time
from pathlib import Path

import passdown
from tests import servers

# Each child starts from a process that has the library loaded and no store open.
processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["passdown", "passdown.recall.ranking", "alembic.command", "filelock", "psycopg"])

BATCH = 40


def _write_until_killed(target, life, folder, acknowledgements):
    """Single writes, batches, facts and recalls, so that a kill also lands in commits and in sealing."""
    with passdown.open(target, settings=passdown.Settings(index_folder=folder)) as mem:
        for number in range(10**9):
            name = f"{life}-{number}"
            mem.remember(f"single {name}", ref=name)
            acknowledgements.send(("memory", name))
            mem.remember_many({"text": "batch row", "ref": f"{name}/{row}", "thread": name} for row in range(BATCH))
            acknowledgements.send(("memory", f"{name}/{BATCH - 1}"))
            mem.facts.set(name, "pressure", number)
            acknowledgements.send(("fact", name))
            mem.recall("batch")


def kill_writers(target, folder, kills, seed=0):
    """What was acknowledged, and what of it is wrong afterwards."""
    chance, acknowledged, problems = random.Random(seed), [], []
    settings = passdown.Settings(index_folder=folder)
    for life in range(kills):
        inbox, outbox = processes.Pipe(duplex=False)
        writer = processes.Process(target=_write_until_killed, args=(target, life, folder, outbox))
        writer.start()
        outbox.close()
        if life % 4:  # the others are killed while they open the store
            inbox.poll(60)
        time.sleep(chance.uniform(0, 0.15))
        writer.kill()
        writer.join()
        if writer.exitcode != -9:
            problems.append(f"writer {life} failed by itself")
        try:
            while True:
                acknowledged.append(inbox.recv())
        except EOFError:
            inbox.close()
    with passdown.open(target, settings=settings) as mem:
        stored, subjects = list(mem.memories()), set(mem.facts.subjects())  # listed through the index
        present = {"memory": {memory.ref for memory in stored}, "fact": subjects}
        problems += [f"lost {kind} {name}" for kind, name in acknowledged if name not in present[kind]]
        if len(stored) != mem.health().counts["memories"]:
            problems.append("the index and the database disagree")
        if sum(memory.thread is not None for memory in stored) != BATCH * len(
            {each.thread for each in stored} - {None}
        ):
            problems.append("a batch was half written")
        if not (verified := mem.ledger.verify()).ok:
            problems.append(verified.reason)
    return len(acknowledged), problems


def _write_and_read(target, folder, worker, rounds, start):
    start.wait()
    with passdown.open(target, settings=passdown.Settings(index_folder=folder)) as mem:
        mem.remember("the same memory from everyone", at="2025-01-01")
        for number in range(rounds):
            name = f"WO-{worker}-{number}"
            mem.remember_many({"text": f"{name} row {row}"} for row in range(5))
            if len(mem.recall(about=name)) != 5:
                raise AssertionError(f"{name} was not found by the next recall")
            while True:
                seen = mem.facts.get("line", "count")
                try:
                    mem.facts.set(
                        "line", "count", seen.value + 1 if seen else 1, expected_version=seen.version if seen else 0
                    )
                    break
                except passdown.Conflict:
                    continue


def crowd(target, folder, workers, rounds):
    """The number of events, and what is wrong, after the workers have all created and used one store at once."""
    start = processes.Barrier(workers)
    running = [
        processes.Process(target=_write_and_read, args=(target, folder, n, rounds, start)) for n in range(workers)
    ]
    for process in running:
        process.start()
    for process in running:
        process.join()
    problems = [f"worker {number} failed" for number, process in enumerate(running) if process.exitcode]
    with passdown.open(target, settings=passdown.Settings(index_folder=folder)) as mem:
        found = {
            "counter": (mem.facts.get("line", "count").value, workers * rounds),
            "copies of the same memory": (len(mem.recall("everyone")), 1),
            "memories": (len(list(mem.memories())), workers * rounds * 5 + 1),
            "events": (mem.ledger.head().seq, workers * rounds * 6 + 3),
            "first bad event": (mem.ledger.verify().first_bad, None),
        }
        problems += [f"{name}: {got}, not {wanted}" for name, (got, wanted) in found.items() if got != wanted]
        return mem.ledger.head().seq, problems


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=200)
    chosen, failed = parser.parse_args(), False
    with tempfile.TemporaryDirectory() as folder, servers.PostgreSQL() as server:
        targets = {"SQLite": lambda name: Path(folder, name), "PostgreSQL": lambda _: server.new_store()}
        for backend, new in targets.items():
            writes, lost = kill_writers(new("kills.db"), folder, chosen.kills)
            print(f"{backend}: {chosen.kills} kills, {writes:,} acknowledged writes, problems: {lost or 'none'}")
            events, wrong = crowd(new("crowd.db"), folder, 8, chosen.rounds)
            print(f"{backend}: 8 processes, {events:,} events, problems: {wrong or 'none'}", flush=True)
            failed |= bool(lost or wrong)
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
