"""Fixed settings, the controller and the tuner through a real store, and the size of a context over a long session."""

import argparse
import itertools
import random
import re
import statistics
import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta

import passdown
from benchmarks import datasets
from passdown.metabolism.control.learning import SIZE_COST
from passdown.metabolism.control.regulation import CHAT_RATE, THRESHOLD
from passdown.text.tokens import estimate

ARMS = ("fixed", "controller", "tuner", "both")
DAYS, TARGET, ROOM = 240, 150, 500
PARTS = ["valve", "pump", "matcher", "chuck", "robot", "heater", "gauge", "chiller", "seal", "sensor"]
RECORDS = {
    "alarm": "{tool} {part} alarm, code {number}",
    "process": "{tool} recipe {number} moved the pressure near the {part}",
    "note": "Shelf {number} now holds the {part} of {tool}",
}
MESSAGES = [
    "thanks",
    "今天天气不错",
    "What did we do about the {part} of {tool}?",
    "The {part} crate is by door {number}",
    "{tool} {part} alarm again, code {number}",
]


def quiet(day):
    """Records and rounds in a day, minutes between rounds, and the mean age at which each kind is needed."""
    return 2, 2, 50, {"alarm": 30, "process": 10, "note": 3}


def bursty(day):
    return (40, 25, 1, quiet(day)[3]) if day % 20 >= 18 else quiet(day)


def shifting(day):
    if day < DAYS // 3:
        return quiet(day)
    return (
        (9, 6, 3, {"alarm": 6, "process": 3, "note": 1})
        if day < DAYS // 2
        else (3, 3, 10, quiet(day)[3] | {"note": 40})
    )


LOADS = {"quiet": quiet, "bursty": bursty, "shifting": shifting}


class Clock:
    def __init__(self):
        self.now = datetime(2025, 1, 1, tzinfo=UTC)

    def __call__(self):
        return self.now


def store(clock, arm, target, pack=None, **settings):
    chosen = passdown.Settings(timezone="UTC", controller=arm in ("controller", "both"), **settings)
    mem = passdown.open(":memory:", pack=pack, clock=clock, settings=chosen)
    mem.controller.direct(target=target)
    return mem


def worded(template, chance):
    return template.format(
        tool=f"ETCH-{chance.randrange(1, 30):02}", part=chance.choice(PARTS), number=chance.randrange(9999)
    )


def synthetic(load, arm, seed):
    """Every arm meets the same writes and needs. The tuner runs monthly, and the last two thirds are scored."""
    chance, clock, written, found, sizes = random.Random(seed), Clock(), defaultdict(list), [], []
    with store(clock, arm, TARGET, "fab", consolidate=False) as mem:
        session, start = mem.session("ENG001"), clock.now
        for day in range(DAYS):
            records, rounds, gap, ages = load(day)
            clock.now = start + timedelta(days=day)
            mem.maintain()
            if arm in ("tuner", "both") and day % 30 == 29:
                mem.tuner.tune(seed=seed)
            size = mem.life.figures().active
            for kind in chance.choices(list(RECORDS), k=records):
                written[kind].append((day, mem.remember(worded(RECORDS[kind], chance)).id))
            for _ in range(rounds):
                clock.now += timedelta(minutes=gap)
                kind = chance.choice([each for each in RECORDS if written[each]])
                wanted = day - chance.expovariate(1 / ages[kind])
                needed = mem.get(min(written[kind], key=lambda each: abs(each[0] - wanted))[1])
                reply = f"See [{needed.id}]." if chance.random() < 0.6 else "Noted."
                said = worded(chance.choice(MESSAGES), chance)
                session.add([{"role": "user", "content": said}, {"role": "assistant", "content": reply}])
                if reply != "Noted.":
                    mem.feedback(needed.id, useful=True)
                    found += [needed.state == "active"] * (day >= DAYS // 3)
                    sizes += [size] * (day >= DAYS // 3)
        return f"{scored(found, sizes, TARGET)} | {adjusted(mem, arm)}"


def orders(rows, arm, capacity):
    """When a fault recurs on a machine, is an earlier order like it active? That one, or the last, is used."""
    clock, earlier, found, sizes = Clock(), defaultdict(list), [], []
    clock.now = rows[0]["at"]
    with store(clock, arm, ROOM, capacity=capacity) as mem:
        mem.tuner.automatic(arm in ("tuner", "both"))
        for number, row in enumerate(rows):
            if number % 25 == 0:
                mem.maintain()
                active = {memory.id for memory in mem.memories(state="active")}
                size = len(active)
            clock.now, words = row["at"], set(re.findall("[a-z]{3,}", row["text"].lower()))
            if alike := [
                each for each, said in earlier[row["about"]] if 2 * len(words & said) >= len(words | said) > 0
            ]:
                at_hand = [each for each in alike if each in active]
                mem.feedback((at_hand or alike)[-1], useful=True)
                found.append(bool(at_hand))
                sizes.append(size)
            earlier[row["about"]].append((added := mem.remember(**row).id, words))
            active.add(added)
        return f"{scored(found, sizes, ROOM)} | {adjusted(mem, arm)}"


def scored(found, sizes, target):
    share, size = statistics.fmean(found), statistics.fmean(sizes)
    return f"found {share:.3f} of {len(found):,} | active {size:.0f} | reward {share - SIZE_COST * size / target:.3f}"


def adjusted(mem, arm):
    told = []
    if arm in ("controller", "both"):
        seen = mem.controller.trend(10**6)
        for knob in (CHAT_RATE, THRESHOLD):
            values = [getattr(each, knob.name) for each in seen]
            last = values[-len(values) // 4 :] or [0]
            told.append(
                f"{knob.name} {min(values, default=0):.3f}-{max(values, default=0):.3f}, last quarter "
                f"{min(last):.3f}-{max(last):.3f}, at a clamp {sum(each in knob.clamp for each in values)} times"
            )
        told.append(f"{sum(bool(each.adjustments) for each in seen)} of {len(seen)} decisions changed something")
    if arm in ("tuner", "both"):
        runs = mem.tuner.history(10**6)
        told.append(f"{sum(run.outcome == 'adopted' for run in runs)} of {len(runs)} candidates adopted")
    return "; ".join(told)


def long_session(rounds=1000):
    """Under a budget that it never reaches, so that the budget is not what keeps the context flat."""
    chance, clock, tokens, whole, seconds = random.Random(0), Clock(), [], [], []
    with store(clock, "controller", 5000, "fab") as mem:
        session = mem.session("ENG001")
        mem.remember_many({"text": worded(each, chance)} for each in list(RECORDS.values()) * 100)
        for number in range(rounds):
            clock.now += timedelta(minutes=2)
            said, reply = worded(chance.choice(MESSAGES), chance), worded("I checked the {part} of {tool}.", chance)
            started = time.process_time()
            session.add([{"role": "user", "content": said}, {"role": "assistant", "content": reply}])
            seconds.append(time.process_time() - started)
            whole.append(estimate(f"{said}\n{reply}"))
            if number % 5 == 4:
                tokens.append(session.context(worded(MESSAGES[2], chance), budget=100_000).tokens)
            if number % 25 == 24:
                mem.maintain()
    whole = list(itertools.accumulate(whole))
    for end in (rounds // 10, rounds // 4, rounds // 2, rounds * 3 // 4, rounds):
        span = slice(end - rounds // 20, end)
        sizes = tokens[span.start // 5 : end // 5]
        print(
            f"rounds {span.start + 1}-{end}: context {statistics.fmean(sizes):,.0f} tokens "
            f"(most {max(sizes):,}); whole transcript {whole[end - 1]:,}; "
            f"add with its tick {statistics.median(seconds[span]) * 1000:.1f} ms"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["loads", "orders", "context"])
    parser.add_argument("data", nargs="?", help="for orders: the folder that holds excavators.csv")
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=ARMS)
    parser.add_argument("--seed", type=int, default=0)
    chosen = parser.parse_args()
    if chosen.task == "context":
        long_session()
    elif chosen.task == "loads":
        for (name, load), arm in itertools.product(LOADS.items(), chosen.arms):
            print(f"{name} | {arm} | {synthetic(load, arm, chosen.seed)}", flush=True)
    elif chosen.data is None:
        parser.error("orders needs the data folder")
    else:
        rows = sorted(datasets.excavators(chosen.data), key=lambda row: row["at"])
        for capacity, arm in itertools.product((ROOM, None), chosen.arms):
            if not (capacity and arm in ("controller", "both")):  # a capacity leaves the controller nothing to do here
                print(f"capacity {capacity} | {arm} | {orders(rows, arm, capacity)}", flush=True)


if __name__ == "__main__":
    main()
