"""How many sound replies the verifier passes, how many faulty ones it fails, and what a check costs.

The plants and the replies in `replies/` are synthetic and model-labelled. Each reply is checked against the context
that the store compiles for its question. `-v` prints every mistake.
"""

import sys
import time
import tomllib
from collections import defaultdict
from datetime import datetime
from pathlib import Path

import passdown
from passdown.assistant import phrasing
from passdown.demo.building import USER, build

ASKED = [
    "What is the standard pressure of {}?",
    "{} 的参数",
    "What was it in March?",
    "When did {} last alarm?",
    "{} 上次怎么处理的？",
    "How many alarms has {} had this year?",
    "{} 去年总共花了多少钱？",
    "What are the commonest faults on {}?",
    "Average downtime by quarter for {}",
    "What is the SOP for {}?",
    "{} pressure reads 0.53 Torr, is that ok?",
    "List the last 5 repairs on {}",
    "/brief {}",
]


def opened(plant):
    now = datetime.fromisoformat(plant["now"])
    settings = passdown.Settings(timezone="Asia/Shanghai")
    mem = passdown.open(":memory:", pack=plant["pack"], settings=settings, clock=lambda: now, model=False)
    for subject, attribute, value, start in plant["facts"]:
        mem.facts.set(subject, attribute, value, valid_from=start)
    mem.remember_many(plant["memories"])
    for alias, entity in plant.get("aliases", {}).items():
        mem.alias(alias, entity)
    return mem


def verdicts(path):
    """Each reply's label, its text, and the verdict on it."""
    plant = tomllib.loads(path.read_text(encoding="utf-8"))
    with opened(plant) as mem:
        for case in plant["cases"]:
            question, require = case.pop("question"), case.pop("require", ())
            context = mem.context(question, require=require)
            for label, replies in case.items():
                yield from ((label, each, mem.verifier.check(each, context, question=question)) for each in replies)


def labelled(path):
    right = defaultdict(list)
    for label, reply, verdict in verdicts(path):
        right[label].append(verdict.ok == (label == "sound"))
        if "-v" in sys.argv and not right[label][-1]:
            print(f"    {label}: {reply!r} {[str(each) for each in verdict.problems]}")
    for label, found in right.items():
        print(f"{path.stem}: {label} {'passed' if label == 'sound' else 'failed'} {sum(found)} of {len(found)}")


def on_the_demo():
    with passdown.open(":memory:", pack="fab", model=False) as mem:
        build(mem)
        mem.maintain()
        session, tools = mem.session(USER), [each for each in mem.facts.subjects() if "-" in each]
        start = time.process_time()
        answers = [(question, session.ask(question)) for tool in tools for question in (q.format(tool) for q in ASKED)]
        asking, start = time.process_time() - start, time.process_time()
        for question, answer in answers:
            phrasing.checked(mem._parts, answer, question, USER, "en")
        checking = time.process_time() - start
        question = "EQP-01 又报警了，上次怎么处理的？"
        context = mem.context(question)
        reply = " ".join(f"{' '.join(each.text.split())} [{each.ref}]。" for each in context.citations[-3:])
        start = time.process_time()
        for _ in range(100):
            mem.verifier.check(reply, context, question=question)
        each_reply = (time.process_time() - start) * 10
    flagged = [answer.problems for _, answer in answers if answer.problems]
    print(f"answers by rule on the demo: {len(flagged)} of {len(answers)} flagged", *flagged[:5])
    print(
        f"CPU per answer: {1000 * asking / len(answers):.1f} ms, of which checking {1000 * checking / len(answers):.1f}"
    )
    print(f"CPU per check of a three-sentence reply against {len(context.citations)} items: {each_reply:.1f} ms")


if __name__ == "__main__":
    for path in sorted((Path(__file__).parent / "replies").glob("*.toml")):
        labelled(path)
    if "--replies" not in sys.argv:
        on_the_demo()
