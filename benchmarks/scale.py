"""Recall against the size of the store, up to a million memories: p95 beside FTS5's, and a reader's peak memory."""

import argparse
import json
import random
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import passdown
from benchmarks import speed

BATCH = 50_000


def texts_from(turns):
    """The turns as they are, and then for ever the first half of one with the second half of another."""
    yield from turns
    chance = random.Random(0)
    while True:
        first, second = (chance.choice(turns).split() for _ in range(2))
        yield " ".join(first[: len(first) // 2] + second[len(second) // 2 :])[:300]


def read(folder):
    """In a process of its own, so that its peak memory is a reader's."""
    questions = json.loads((folder / "questions.json").read_text(encoding="utf-8"))
    with passdown.open(folder / "store") as mem:
        latency = speed.p95({"passdown": mem.recall}, questions)[0]["passdown"]
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text(encoding="utf-8"))[1]) / 1024
    print(json.dumps([latency, peak]))


def plot(results, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    for name, column in (("SQLite FTS5", 2), ("passdown", 1)):
        axes.loglog([each[0] for each in results], [each[column] for each in results], marker="o", label=name)
    axes.set(xlabel="Memories", ylabel="Top 10, p95 (ms)")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000, 1_000_000])
    parser.add_argument("--plot", help="a picture to write; it needs matplotlib")
    parser.add_argument("--read", action="store_true", help=argparse.SUPPRESS)
    chosen = parser.parse_args()
    if chosen.read:
        return read(Path(chosen.data))
    turns, questions = speed.corpus(chosen.data)
    texts, count, results = texts_from([turn["text"] for turn in turns]), 0, []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "questions.json").write_text(json.dumps(questions), encoding="utf-8")
        for size in sorted(chosen.sizes):
            while count < size:
                batch = [next(texts) for _ in range(min(BATCH, size - count))]
                speed.load(folder / "store", [{"text": text, "ref": f"n{at}"} for at, text in enumerate(batch, count)])
                speed.build_fts5(folder / "fts5", batch)
                count += len(batch)
            command = [sys.executable, "-m", "benchmarks.scale", "--read", name]
            ours, peak = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
            with closing(sqlite3.connect(folder / "fts5")) as connection:
                fts5 = speed.p95({"fts5": speed.fts5_search(connection)}, questions, passes=1)[0]["fts5"]
            results.append((size, ours, fts5))
            print(f"{size:,}: p95 {ours:.2f} ms, FTS5 {fts5:.1f} ms ({fts5 / ours:.1f} x); {peak:.0f} MB", flush=True)
    return chosen.plot and plot(results, chosen.plot)


if __name__ == "__main__":
    main()
