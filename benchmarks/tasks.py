"""Task completion on synthetic requests that lack some of their slots, with and without guidance.

    python -m benchmarks.tasks [TASKS]

A simulated user wants one thing done, and words a request that leaves each slot out by chance. A task is complete
only if the store then holds exactly what they wanted. They have four messages at most:

- `one message`: the request alone.
- `unguided`: they learn only that it was not done, and say it all again with one more slot, chosen by chance.
- `guided`: they read the reply and answer what it asks.
- `guided, untidy`: as guided, but with eight messages, and they also slip, correct themselves and ask other things.
"""

import sys
from collections import defaultdict
from dataclasses import dataclass
from random import Random

import passdown
from passdown.packs import BUILT_IN

LEFT_OUT, MESSAGES, SLIPS = 0.5, 4, 0.25
USER, APPROVER = "ENG001", "ENG002"
TOOLS = ["ETCH-001", "ETCH-002", "CVD-07", "PVD-01"]

# Each wording is a list of pieces. A piece that names a slot is dropped with it, or gives way to what follows its "|".
WORDINGS = {
    "query_tool": [
        ["查询设备", " {tool}"],
        ["查一下", " {tool} 的|设备", "参数"],
        ["show the parameters", " of {tool}"],
    ],
    "raise_order": [
        ["报修", " 设备{tool}", " 问题：{problem}"],
        ["帮我", "给 {tool} ", "开个维修单", "，{problem}"],
        ["please raise a work order", " for {tool}", ", {problem}"],
        ["I need to report a fault", " on {tool}", ": {problem}"],
    ],
    "close_order": [["关闭工单", " {order}", "，{fix}"], ["close the ticket", " {order}", ", fix: {fix}"]],
    "update_fab": [["更新工厂", "为 {fab}"], ["change my default fab", " to {fab}"]],
    "change_spec": [
        ["修改", " {tool} 的", "{attribute}|参数", "为 {value}"],
        ["change the", " {attribute}", " spec", " of {tool}", " to {value}"],
    ],
    "change_price": [
        ["调整", " {product} 的", "价格", "为 {price}"],
        ["set the price", " of {product}", " to {price}"],
    ],
}
TEXTS = {
    "problem": (
        ["chiller is leaking", "RF alarm on strike", "robot arm stuck"],
        ["气压异常", "冷却水泄漏", "机械手卡住"],
    ),
    "fix": (["replaced the seal", "cleaned the filter"], ["更换密封圈", "清洗过滤器后恢复"]),
    "attribute": (["pressure"], ["压力"]),
}
ASIDES = ("what is the temperature of PVD-01?", "PVD-01 的温度是多少？")


@dataclass(frozen=True)
class Task:
    procedure: str
    wording: list[str]
    chinese: bool
    wanted: dict[str, str]
    told: frozenset[str]

    def request(self, told):
        pieces = []
        for piece in self.wording:
            full, _, bare = piece.partition("|")
            needs = {name for name in self.wanted if f"{{{name}}}" in full}
            pieces.append(full.format(**self.wanted) if needs <= told else bare)
        return "".join(pieces)


def make_task(chance):
    procedure = chance.choice(sorted(WORDINGS))
    wording = chance.choice(WORDINGS[procedure])
    chinese = not "".join(wording).isascii()
    values = {name: chance.choice(texts[chinese]) for name, texts in TEXTS.items()} | {
        "tool": chance.choice(TOOLS),
        "order": "WO-1001",
        "fab": f"Fab_{chance.choice('BCD')}",
        "value": f"{chance.randrange(300, 499)} mTorr",
        "product": chance.choice(["SKU-1001", "SKU-1003"]),
        "price": str(chance.randrange(101, 140)),
    }
    wanted = {name: value for name, value in values.items() if f"{{{name}}}" in "".join(wording)}
    return Task(procedure, wording, chinese, wanted, frozenset(name for name in wanted if chance.random() >= LEFT_OUT))


def store_for(task):
    if task.procedure == "change_price":
        mem = passdown.open(":memory:", pack="enterprise", model=False)
        mem.imports.add(BUILT_IN / "enterprise" / "products.csv")
        return mem
    mem = passdown.open(":memory:", pack="fab", model=False)
    for tool in TOOLS:
        mem.facts.set(tool, "pressure", "500 mTorr", valid_from="2025-01-01")
        mem.facts.set(tool, "temperature", "60 °C", valid_from="2025-01-01")
    mem.remember("CVD-07 pump noisy", ref="WO-1001", meta={"status": "open"})
    return mem


def state(mem):
    """All that a task may change."""
    facts = {(name, key): fact.value for name in mem.facts.subjects() for key, fact in mem.facts.of(name).items()}
    orders = {("order", each.ref): each.text for each in mem.memories(kind="episode") if each.state != "retired"}
    return facts | orders


def verdict(task, before, after, answer):
    """`done`, `wrong` if the store changed in any other way, or `unfinished`."""
    wanted = task.wanted
    changed = {
        place: after.get(place) for place in before.keys() | after.keys() if before.get(place) != after.get(place)
    }
    match task.procedure:
        case "query_tool":
            done = not changed and f"{wanted['tool']}/pressure" in [each.ref for each in answer.citations]
        case "raise_order":
            done = [text.split(": ", 1)[-1] for text in changed.values()] == [f"{wanted['tool']} {wanted['problem']}"]
        case "close_order":
            done = list(changed) == [("order", "WO-1001")] and after["order", "WO-1001"].endswith(f": {wanted['fix']}")
        case "update_fab":
            done = changed == {(USER, "default_fab"): wanted["fab"]}
        case "change_spec":
            done = changed == {(wanted["tool"], "pressure"): wanted["value"]}
        case _:
            done = changed == {
                (wanted["product"], name): int(wanted["price"]) for name in ("price", "storefront price")
            }
    return "done" if done else "wrong" if changed else "unfinished"


def asked_for(mem, task, answer):
    """The slot whose question is in the reply, as a person would read it."""
    slots = mem.procedures.definition(task.procedure).slots
    return next((name for name in task.wanted if any(each in answer.text for each in slots[name].ask)), None)


def one_message(mem, task, say, chance):
    say(task.request(task.told))


def unguided(mem, task, say, chance):
    told = set(task.told)
    for _ in range(MESSAGES):
        if not asked_for(mem, task, say(task.request(told))):
            return
        mem.session(USER).reset()
        told.add(chance.choice(sorted(task.wanted)))


def guided(mem, task, say, chance, slips=0.0):
    answer, left = say(task.request(task.told)), MESSAGES * (2 if slips else 1) - 1
    while left > 0 and (slot := asked_for(mem, task, answer)):
        messages = [task.wanted[slot]]
        if chance.random() < slips:
            messages = [ASIDES[task.chinese]]
        elif slot in ("tool", "product", "order", "value", "price") and chance.random() < slips:
            messages = ["那个" if task.chinese else "the usual"]
        elif slot == "tool" and chance.random() < slips:
            other = chance.choice([tool for tool in TOOLS if tool != task.wanted[slot]])
            messages = [other, ("不对，是 " if task.chinese else "no, I meant ") + task.wanted[slot]]
        for message in messages[:left]:
            answer, left = say(message), left - 1


ARMS = {
    "one message": one_message,
    "unguided": unguided,
    "guided": guided,
    "guided, untidy": lambda *given: guided(*given, slips=SLIPS),
}


def attempt(task, arm, seed):
    """The verdict, and the number of messages."""
    with store_for(task) as mem:
        before, answers = state(mem), []

        def say(text):
            answers.append(mem.session(USER).ask(text))
            return answers[-1]

        ARMS[arm](mem, task, say, Random(seed))
        for approval in mem.approvals.pending():
            mem.approvals.approve(approval, by=APPROVER)
        return verdict(task, before, state(mem), answers[-1]), len(answers)


def main(count=120):
    tasks = [make_task(Random(seed)) for seed in range(count)]
    lacking = sum(task.told != set(task.wanted) for task in tasks)
    print(f"{count} synthetic tasks, of which {lacking} lack a slot")
    print("| User | Whole requests done | Those that lack a slot | Wrong writes | Messages for each done |")
    print("|---|---|---|---|---|")
    for arm in ARMS:
        done, messages, wrong = defaultdict(int), 0, 0
        for seed, task in enumerate(tasks):
            outcome, said = attempt(task, arm, count + seed)
            done[task.told != set(task.wanted)] += outcome == "done"
            messages, wrong = messages + said * (outcome == "done"), wrong + (outcome == "wrong")
            if outcome == "wrong" or (outcome != "done" and arm.startswith("guided")):
                print(f"{arm}: {outcome}: {task.request(task.told)}", file=sys.stderr)
        print(
            f"| {arm} | {done[False]} of {count - lacking} | {done[True]} of {lacking} | {wrong} "
            f"| {messages / max(sum(done.values()), 1):.1f} |"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
