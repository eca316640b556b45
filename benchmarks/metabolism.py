"""What stays active under a capacity, beside simple policies; and what `maintain` costs as a store grows."""

import argparse
import itertools
import math
import random
import re
import resource
import statistics
import tempfile
import time
from collections import defaultdict
from datetime import timedelta
from pathlib import Path

import passdown
from benchmarks import datasets
from passdown.memories.strength import GENERAL

BATCH, ROOM, SEEDS = 25, 500, 5


class Simple:
    """Keeps the memories that rank highest by one rule. A use counts as soon as it is made."""

    def __init__(self, rule, capacity, seed=0):
        self.rule, self.capacity, self.chance = rule, capacity, random.Random(seed)
        self.ranks, self.ticks, self.written = {}, itertools.count(), {}
        # Plain decay is the store's own importance by rule, fading at its general half-life, and nothing else.
        self.store = passdown.open(":memory:")
        self.rate = self.store.life.policy().rate(GENERAL) / 60

    def write(self, rows):
        scores = [each.importance for each in self.store.remember_many(rows)] if self.rule == "plain decay" else None
        for place, row in enumerate(rows):
            self.written[row["ref"]] = scores and math.log(max(scores[place], 1e-6))
            self.ranks[row["ref"]] = (
                self.chance.random() if self.rule == "random" else self._fresh(row["ref"], row["at"])
            )

    def use(self, ref, at):
        if self.rule in ("LRU", "plain decay"):
            self.ranks[ref] = self._fresh(ref, at)

    def active(self):
        return set(sorted(self.ranks, key=self.ranks.get)[-self.capacity :])

    def _fresh(self, ref, at):
        return self.written[ref] + self.rate * at.timestamp() if self.rule == "plain decay" else next(self.ticks)


class Ours:
    def __init__(self, capacity, now):
        self.now, self.capacity = now, capacity
        self.store = passdown.open(":memory:", clock=lambda: self.now, settings=passdown.Settings(capacity=capacity))

    def write(self, rows):
        self.now = rows[-1]["at"]
        self.store.remember_many(rows)

    def use(self, ref, at):
        self.now = at
        self.store.feedback(ref, useful=True)

    def active(self):
        self.store.maintain()
        found = [memory.ref for memory in self.store.memories(state="active")]
        if len(found) > self.capacity:
            raise SystemExit(f"{len(found)} memories are active at a capacity of {self.capacity}")
        return set(found)


def keepers(capacity, now):
    yield "passdown", Ours(capacity, now)
    for rule in ("plain decay", "LRU", "FIFO"):
        yield rule, Simple(rule, capacity)
    for seed in range(SEEDS):
        yield "random", Simple("random", capacity, seed)


def recalled(store, questions):
    found = ({hit.memory.ref for hit in store.recall(each.text, k=10)} for each in questions)
    return [len(each.evidence & refs) / len(each.evidence) for each, refs in zip(questions, found, strict=True)]


def retention(folder):
    """With room for a quarter of a conversation: the share of each question's evidence that is active."""
    kept, before, after, apart = defaultdict(list), [], [], []
    for corpus in datasets.locomo(folder):
        for name, keeper in keepers(len(corpus.memories) // 4, corpus.now):
            with keeper.store as store:
                keeper.write(corpus.memories)
                before += recalled(store, corpus.questions) if name == "passdown" else []
                active = keeper.active()
                shares = [len(each.evidence & active) / len(each.evidence) for each in corpus.questions]
                kept[name] += shares
                if name == "passdown":
                    after += recalled(store, corpus.questions)
                    apart.append(f"{statistics.fmean(shares):.3f}")
    table("Evidence kept", kept)
    print(f"By conversation: {', '.join(apart)}. Recall@10 after, as a share of before: {sum(after) / sum(before):.3f}")


def recurrence(folder):
    """Orders in date order: when one shares half its words with earlier ones on its machine, is any of those active?"""
    orders, hits = sorted(datasets.excavators(folder), key=lambda row: row["at"]), defaultdict(list)
    precedents, seen = {}, defaultdict(list)
    for row in orders:
        words = set(re.findall("[a-z]{3,}", row["text"].lower()))
        precedents[row["ref"]] = [
            ref for ref, old in seen[row["about"]] if 2 * len(words & old) >= len(words | old) > 0
        ]
        seen[row["about"]].append((row["ref"], words))
    for name, keeper in keepers(ROOM, orders[0]["at"]):
        with keeper.store:
            for place, row in enumerate(orders):
                if place % BATCH == 0:
                    active = keeper.active()
                if earlier := precedents[row["ref"]]:
                    at_hand = [ref for ref in earlier if ref in active]
                    hits[name].append(bool(at_hand))
                    keeper.use((at_hand or earlier)[-1], row["at"])
                keeper.write([row])
                active.add(row["ref"])
    table(f"Active precedent, of {len(hits['passdown']):,} recurrences", hits)


def table(heading, shares):
    print(f"| Policy | {heading} |\n|---|---|")
    for name, found in shares.items():
        print(f"| {name} | {statistics.fmean(found):.3f} |")


def synthetic(orders):
    """The orders' texts without end, drawn at random for 200 machines, one every five minutes."""
    chance = random.Random(0)
    for number in itertools.count():
        at = orders[0]["at"] + timedelta(minutes=5 * number)
        yield {
            "text": chance.choice(orders)["text"],
            "about": f"EX-{chance.randrange(200)}",
            "at": at,
            "ref": str(number),
        }


def cost(folder, sizes, consolidate):
    """The first `maintain` of a file store, then the median of 21 that each follow 25 writes. Times are CPU times."""
    orders = datasets.excavators(folder)
    print("| Memories | First, s | Peak memory, MB | Capacity | After 25 writes, ms | Of that, fading, ms |")
    print("|---|---|---|---|---|---|")
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            path, rows, once = Path(scratch) / "plant.db", synthetic(orders), None
            now = [orders[0]["at"]]

            def write(store, count, rows=rows, now=now):
                batch = list(itertools.islice(rows, count))
                now[0] = batch[-1]["at"]
                store.remember_many(batch)

            for capacity in (None, 2000):
                settings = passdown.Settings(capacity=capacity, consolidate=consolidate)
                with passdown.open(path, clock=lambda now=now: now[0], settings=settings) as store:
                    for start in range(0, size if capacity is None else 0, 10_000):
                        write(store, min(size - start, 10_000))
                    store.sync()
                    first, _ = timed(store)
                    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
                    once = once or f"{first / 1000:.1f} | {peak:.0f}"
                    runs = [write(store, BATCH) or timed(store) for _ in range(21)]
                whole, fading = map(statistics.median, zip(*runs, strict=True))
                print(f"| {size:,} | {once} | {capacity or 'none'} | {whole:.1f} | {fading:.1f} |", flush=True)


def timed(store):
    """Milliseconds of CPU for one `maintain`, and the part of them that its report puts down to fading."""
    start = time.process_time()
    seconds = store.maintain().seconds
    took = (time.process_time() - start) * 1000
    return took, took * seconds["life"] / sum(seconds.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("tasks", nargs="+", choices=["retention", "recurrence", "cost"])
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000], help="for cost, smallest first")
    parser.add_argument("--no-consolidation", action="store_true", help="for cost")
    chosen = parser.parse_args()
    for task in chosen.tasks:
        if task == "cost":
            cost(chosen.data, chosen.sizes, not chosen.no_consolidation)
        else:
            {"retention": retention, "recurrence": recurrence}[task](chosen.data)


if __name__ == "__main__":
    main()
