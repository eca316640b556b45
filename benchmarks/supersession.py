"""Stale answers with and without supersession, on a synthetic stream of updates that have no key.

Settings and owners change, in many wordings and out of order, among readings, proposals and work orders that look
like changes and are not. An answer is what `recall` gives for a tool's attribute.
"""

import argparse
import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import passdown

START = datetime(2025, 1, 1, tzinfo=UTC)
# Its name in English and Chinese, and its values.
ATTRIBUTES = [
    ("pressure setpoint", "压力设定值", [f"{n} mTorr" for n in range(20, 90)]),
    ("RF power", "RF 功率", [f"{n} W" for n in range(800, 1500, 10)]),
    ("temperature upper limit", "温度上限", [f"{n} °C" for n in range(60, 130)]),
    ("PM interval", "保养周期", [f"{n} days" for n in range(10, 80)]),
    ("owner", "负责人", [f"ENG{n:03}" for n in range(1, 70)]),
]
FIRST = ["{tool} {en} is {new}", "The {en} of {tool} is {new}.", "{tool} 的{zh}是 {new}", "{tool} {zh}为 {new}。"]
CHANGES = [
    "{tool} {en} changed to {new}",
    "{tool}'s {en} was changed from {old} to {new}.",
    "The {en} on {tool} has been updated to {new}",
    "Set {tool} {en} to {new}",
    "We changed the {en} for {tool} to {new} today.",
    "{tool} {en} is now {new}",
    "Update: {tool} {en} set to {new}, per ECN-{n}",
    "As of today, the {en} of {tool} is set to {new}",
    "{tool}: {en} revised to {new} because of the new process",
    "New {en} for {tool}: {new}",
    "{tool} {en} {old} -> {new}",
    "Going forward, use {new} as the {en} on {tool}",
    "After the review we agreed on {new} for the {tool} {en}",
    "{tool} kept drifting, so the {en} was changed to {new}",
    "{tool} {zh}改为 {new}",
    "已将 {tool} 的{zh}调整为 {new}",
    "{tool} 的{zh}从 {old} 改成了 {new}",
    "即日起，{tool} {zh}变更为 {new}。",
    "{tool} 的{zh}现在是 {new}",
    "{tool} {zh}更新：{new}",
    "开会决定 {tool} 以后{zh}用 {new}",
]
# None of these changes anything, and none is ever out of date.
OTHERS = [
    "{tool} alarm: {en} reading {new}, replaced the sensor",
    "{tool} {en} was {new} when the alarm came",
    "Measured {tool} {en} is {new}",
    "Should {tool} {en} be changed to {new}?",
    "{tool} {en} will be changed to {new} if the trial passes",
    "{tool} {en} was not changed to {new}",
    "Proposal: set {tool} {en} to {new}",
    "For the night shift, {tool} {en} is set to {new}",
    "{tool} chamber {n} {en} changed to {new}",
    "{tool} {en} temporarily set to {new} for a test",
    "{tool} 报警，实测{zh} {new}，更换传感器后恢复",
    "建议把 {tool} 的{zh}改为 {new}",
    "{tool} 的{zh}没有改为 {new}",
    "如果再报警，{tool} {zh}改为 {new}",
    "{tool} 的{zh}是 {new} 吗",
]


def stream(seed, tools):
    """Rows nearly in order of time. `meta` says what each is, and is not read by the rules."""
    chance, rows = random.Random(seed), []
    for tool in (f"ETCH-{n:02}" for n in range(1, tools + 1)):
        for en, zh, values in ATTRIBUTES:
            count = chance.randint(2, 5)
            days, chosen = sorted(chance.sample(range(300), count)), chance.sample(values, count + 2)
            told = [(days[0], FIRST), *((day, CHANGES) for day in days[1:])]
            for step, (day, wordings) in enumerate([*told, *((chance.randrange(300), OTHERS) for _ in range(2))]):
                text = chance.choice(wordings).format(
                    tool=tool, en=en, zh=zh, new=chosen[step], old=chosen[step - 1], n=chance.randrange(100, 999)
                )
                role = "other" if wordings is OTHERS else "current" if step == count - 1 else "stale"
                meta = {"role": role, "of": f"{tool} {en}"}
                rows.append({"text": text, "at": START + timedelta(days=day), "meta": meta})
    return sorted(rows, key=lambda row: row["at"] + timedelta(days=chance.choice([0, 0, 0, 60])))


def measure(rows, consolidate):
    settings = passdown.Settings(consolidate=consolidate, timezone="UTC")
    with passdown.open(":memory:", pack="fab", settings=settings, clock=lambda: START + timedelta(days=365)) as mem:
        for start in range(0, len(rows), 25):
            mem.remember_many(rows[start : start + 25])
            mem.maintain()
        held = list(mem.memories(kind="episode"))
        retired = Counter(each.meta["role"] for each in held if each.state == "retired")
        flagged = {each.id for link in mem.links.conflicts() for each in (link.memory, link.other)}
        first, anywhere, subjects = 0, 0, sorted({each.meta["of"] for each in held})
        for subject in subjects:
            found = [hit.memory.meta for hit in mem.recall(subject, k=10)]
            roles = [meta["role"] for meta in found if meta.get("of") == subject and meta["role"] != "other"]
            first += roles[:1] == ["stale"]
            anywhere += "stale" in roles
    stale = [each for each in held if each.meta["role"] == "stale"]
    print(
        f"{'with' if consolidate else 'without':>7}: stale value first {first / len(subjects):.3f}, "
        f"in the top 10 {anywhere / len(subjects):.3f}; of {len(stale)} stale statements {retired['stale']} retired, "
        f"{sum(each.id in flagged for each in stale)} flagged; "
        f"wrongly retired {retired['current'] + retired['other']} of {len(held) - len(stale)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tools", type=int, default=60)
    given = parser.parse_args()
    rows = stream(given.seed, given.tools)
    for consolidate in (False, True):
        measure(rows, consolidate)


if __name__ == "__main__":
    main()
