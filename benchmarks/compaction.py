"""A fifth of a store is replaced, or erased, while another process reads: space, ranking, and the longest wait."""

import argparse
import multiprocessing
import random
import tempfile
from datetime import UTC, datetime
from itertools import cycle
from pathlib import Path

import passdown
from benchmarks import speed

AT = datetime(2025, 1, 1, tzinfo=UTC)


def keep_reading(path, questions, ready, done, results):
    with passdown.open(path) as mem:
        mem.recall(questions[0])
        ready.set()
        waits = []
        for question in cycle(questions):
            waits.append(speed.seconds(mem.recall, question))
            if done.is_set():
                return results.put((len(waits), max(waits)))
    return None


def while_reading(path, questions, action):
    """The action's seconds, the recalls that were made meanwhile, and the longest of them."""
    context = multiprocessing.get_context("spawn")
    ready, done, results = context.Event(), context.Event(), context.Queue()
    reader = context.Process(target=keep_reading, args=(path, questions, ready, done, results), daemon=True)
    reader.start()
    ready.wait()
    took = speed.seconds(action)
    done.set()
    return took, *results.get()


def megabytes(path):
    index = sum(file.stat().st_size for file in Path(f"{path}.index").rglob("*"))
    return f"{path.stat().st_size / 1e6:.1f} + {index / 1e6:.2f} MB"


def tops(path, questions):
    with passdown.open(path) as mem:
        return [[hit.memory.ref for hit in mem.recall(question)] for question in questions]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--size", type=int, default=100_000)
    chosen = parser.parse_args()
    turns, questions = speed.corpus(chosen.data)
    rows = [{"text": turn["text"], "ref": turn["ref"], "at": AT} for turn in turns[: chosen.size]]
    chance = random.Random(0)
    changed = {row["ref"]: row | {"text": chance.choice(turns)["text"]} for row in chance.sample(rows, len(rows) // 5)}
    left = {
        "replaced": [changed.get(row["ref"], row) for row in rows],
        "erased": [row for row in rows if row["ref"] not in changed],
    }
    for how, expected in left.items():
        with tempfile.TemporaryDirectory() as name:
            path, fresh = Path(name) / "store", Path(name) / "fresh"
            speed.load(path, rows)
            speed.load(fresh, expected)
            if how == "replaced":
                speed.load(path, changed.values())
            before = megabytes(path)
            with passdown.open(path) as mem:
                compact = mem.reindex if how == "replaced" else lambda mem=mem: mem.erase(ids=list(changed))
                took, recalls, longest = while_reading(path, questions, compact)
            same = sum(
                ours == theirs for ours, theirs in zip(tops(path, questions), tops(fresh, questions), strict=True)
            )
            print(
                f"{how}: database + index {before}, then {megabytes(path)}; a fresh build {megabytes(fresh)}. "
                f"The top 10 equal its for {same} of {len(questions)} questions. "
                f"In {took:.1f} s a reader made {recalls:,} recalls, the longest of {longest * 1000:.0f} ms"
            )


if __name__ == "__main__":
    main()
