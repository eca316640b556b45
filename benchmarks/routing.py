"""Choosing skills on public data: beside BM25, with the relevance gate on and off, and through the cascade."""

import argparse
import math
import random
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import contextmanager, nullcontext
from pathlib import Path
from statistics import fmean, median
from unittest import mock

import passdown
from benchmarks import datasets
from passdown.skills import weights
from passdown.skills.lessons import Lessons
from passdown.text import analyzer


class BM25:
    """Over one document for each skill, of all its texts. It declines only when no word is shared."""

    def __init__(self, skills, feedback=()):
        texts = {s.name: [Lessons(s.name, "", (), ()).title, s.description, *s.examples] for s in skills}
        for text, name in feedback:
            texts[name].append(text)
        documents = {name: Counter(analyzer.terms(" ".join(each))) for name, each in texts.items()}
        usual = fmean(each.total() for each in documents.values())
        self.postings, self.count = defaultdict(dict), len(documents)
        for name, terms in documents.items():
            for term, times in terms.items():
                self.postings[term][name] = times * 2.2 / (times + 1.2 * (0.25 + 0.75 * terms.total() / usual))

    def __call__(self, text):
        scores = Counter()
        for found in (self.postings[term] for term in sorted(set(analyzer.terms(text)))):
            rarity = math.log(1 + (self.count - len(found) + 0.5) / (len(found) + 0.5))
            scores.update({name: rarity * weight for name, weight in found.items()})
        return [name for name, _ in scores.most_common(5)]


def no_gate():
    return mock.patch.multiple(weights, FLOOR=0.0, TAUGHT_GATE=0.0, UNANCHORED=0.0, BESIDE_BEST=0.0)


def row(title, choose, served, unserved=()):
    found = [(choose(text), name) for text, name in served]
    first, among = fmean(names[:1] == [name] for names, name in found), fmean(name in names for names, name in found)
    declined = f"{fmean(not choose(text) for text, _ in unserved):.3f}" if unserved else ""
    print(f"| {title} | {first:.3f} | {among:.3f} | {fmean(len(n) for n, _ in found):.1f} | {declined} |", flush=True)


def compare(title, mem, baseline, served, unserved=()):
    row(f"{title}: BM25", baseline, served, unserved)
    for name, patch in (("gate off", no_gate), ("gate on", nullcontext)):
        with patch():
            row(f"{title}: {name}", lambda text: [each.name for each in mem.skills.select(text)], served, unserved)


@contextmanager
def store_of(skills, options, target=":memory:"):
    with passdown.open(target, model=False, **options) as mem:
        for skill in skills:
            mem.skills.add(skill)
        yield mem


def intents_of(clinc, most=None):
    examples = defaultdict(list)
    for text, name in clinc["train"]:
        examples[name].append(text)
    return [
        passdown.Skill(name, name.replace("_", " "), texts if most is None else random.Random(0).sample(texts, most))
        for name, texts in examples.items()
    ]


def selection(toole, clinc, options):
    print("| Choosing | First is right | Among 5 | Shown | Out of scope, declined |\n|---|---|---|---|---|")
    tools = [passdown.Skill(*each) for each in toole["tools"].items()]
    with store_of(tools, options) as mem:
        compare("Tools, from descriptions", mem, BM25(tools), toole["test"])
        for text, name in toole["feedback"]:
            mem.skills.feedback(text, name, ok=True)
        mem.maintain()
        compare("Tools, after the outcomes", mem, BM25(tools, toole["feedback"]), toole["test"])
    with store_of(intents := intents_of(clinc), options) as mem:
        mem.maintain()
        compare("Intents", mem, BM25(intents), clinc["test"], clinc["out_of_scope"])


def cascade(clinc, options):
    """Catalogues of the size that a pack has: every intent, in 15 random groups of 10, without rules or a model."""
    print("\n| Examples | Gate | Right | Wrong | Asked | Nothing | Out of scope: acted | Asked |\n|" + "---|" * 8)
    for most in (0, 10):
        random.Random(0).shuffle(intents := intents_of(clinc, most))
        for gate in ("off", "on"):
            inside, outside = Counter(), Counter()
            off = mock.patch.object(weights, "PLAUSIBLE", 0.0), mock.patch.object(weights, "SURE", 0.0), no_gate()
            for patch in off if gate == "off" else ():
                patch.start()
            for group in (intents[at : at + 10] for at in range(0, len(intents), 10)):
                names = {each.name for each in group}
                with store_of(group, options) as mem:
                    for text, name in [*(each for each in clinc["test"] if each[1] in names), *clinc["out_of_scope"]]:
                        route = mem.skills.route(text, log=False)
                        verdict = route.chosen[0].name == name if route.chosen else route.stage
                        (inside if name in names else outside)[verdict] += 1
            mock.patch.stopall()
            shares = [inside[each] / inside.total() for each in (True, False, "clarify", "none")]
            shares += [outside[each] / outside.total() for each in (False, "clarify")]
            print(f"| {most} | {gate} | {' | '.join(f'{share:.3f}' for share in shares)} |", flush=True)


def costs(clinc, options):
    def timed(call):
        started = time.process_time()
        call()
        return time.process_time() - started

    requests = [text for text, _ in clinc["test"][::15]]
    with tempfile.TemporaryDirectory() as folder:
        with store_of(intents_of(clinc), options, target := Path(folder) / "routing.db") as mem:
            figures = {"Training, in maintain()": timed(mem.maintain)}
        with store_of((), options, target) as mem:
            figures["The first select after reopening"] = timed(lambda: mem.skills.select(requests[0]))
            figures["A select, median"] = median(timed(lambda t=text: mem.skills.select(t)) for text in requests)
            mem.skills.feedback(*clinc["test"][0], ok=True)
            figures["The first select after feedback"] = timed(lambda: mem.skills.select(requests[1]))
            figures["maintain() after that"] = timed(mem.maintain)
    print("\n| With 150 skills and 15,000 examples | CPU, ms |\n|---|---|")
    print("\n".join(f"| {name} | {seconds * 1000:,.1f} |" for name, seconds in figures.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--semantic", action="store_true")
    chosen = parser.parse_args()
    toole, clinc = datasets._json(chosen.data, "toole"), datasets._json(chosen.data, "clinc150")
    options = {"settings": passdown.Settings(semantic=chosen.semantic)}
    selection(toole, clinc, options)
    cascade(clinc, options)
    costs(clinc, options)


if __name__ == "__main__":
    main()
