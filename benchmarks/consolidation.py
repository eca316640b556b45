"""What consolidation costs: its first cycle over a synthetic plant's history, then a cycle after every 25 writes."""

import argparse
import itertools
import random
import resource
import statistics
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import passdown

TOOLS, HOURS_APART, CYCLES = 200, 0.5, 20
START = datetime(1960, 1, 1, tzinfo=UTC)
PARTS = ["pump", "valve", "seal", "filter", "motor", "bearing", "sensor", "cable", "heater", "nozzle", "relay", "belt"]
PLACES = ["inlet", "exhaust", "coolant", "vacuum", "gas", "door", "lift", "drain"]
FAULTS = ["leak", "alarm", "stuck", "worn", "noisy", "overheating", "loose", "tripped"]
FIXES = ["replaced", "cleaned", "tightened", "adjusted", "calibrated"]


def orders(seed):
    """An endless stream at a steady rate, so that a larger store is a longer history. Each tool has its own habits."""
    chance = random.Random(seed)
    for number in itertools.count():
        tool = chance.randrange(TOOLS)
        habit = random.Random(tool * 100 + min(int(chance.expovariate(0.08)), 99))
        part = f"{habit.choice(PLACES)} {habit.choice(PARTS)}"
        text = f"ETCH-{tool:03} {part} {habit.choice(FAULTS)} at {chance.randrange(400, 600)} mTorr"
        text += f", {chance.choice(FIXES)} the {part}" if chance.random() < 0.9 else ", waiting for parts"
        if chance.random() < 0.02:
            text = f"ETCH-{tool:03} pressure setpoint changed to {chance.randrange(400, 600)} mTorr"
        yield {"text": text, "at": START + timedelta(hours=number * HOURS_APART), "ref": f"r{number}"}


def measure(size, folder, seed):
    stream, now = orders(seed), [START]

    def write(mem, count):
        rows = list(itertools.islice(stream, count))
        now[0] = rows[-1]["at"]
        mem.remember_many(rows)

    with passdown.open(Path(folder) / f"{size}.db", pack="fab", clock=lambda: now[0]) as mem:
        for start in range(0, size, 10_000):
            write(mem, min(10_000, size - start))
        mem.sync()
        before, cpu = peak(), time.process_time()
        first = mem.maintain()
        cpu, grown, later = time.process_time() - cpu, peak() - before, []
        for _ in range(CYCLES):
            write(mem, 25)
            later.append(mem.maintain().seconds["consolidation"])
        idle = mem.maintain().seconds["consolidation"]
    print(
        f"{size:>9,} memories: first cycle {first.seconds['consolidation'] / size * 1000:.2f} ms a memory "
        f"(all of maintain: {cpu / size * 1000:.2f} ms of CPU), peak memory +{grown:.0f} MB, "
        f"{first.counts.get('summaries', 0) + first.counts.get('insights', 0):,} summaries; "
        f"after 25 writes {statistics.median(later) * 1000:.0f} ms; idle {idle * 1000:.2f} ms",
        flush=True,
    )


def peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 1_000_000])
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for size in given.sizes:
        with tempfile.TemporaryDirectory() as folder:
            measure(size, folder, given.seed)


if __name__ == "__main__":
    main()
