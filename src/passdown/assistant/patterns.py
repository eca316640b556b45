"""Answers that look for a pattern in the matches: the time between them, the commonest faults, and the usual fix."""

import itertools
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from passdown.assistant import history, orders, wording
from passdown.assistant.desk import Desk
from passdown.assistant.finding import Finder, Job, Scope
from passdown.assistant.lexicon import ACTION, FAULT, Lexicon, Token
from passdown.assistant.question import Question
from passdown.assistant.reply import Reply, clipped
from passdown.text import clauses

_SHOWN, _MOST_SHOWN, _DETAILS = 5, 25, 3
PARTS = re.compile(r"\b(?:parts?|components?|items?)\b|零部件|[部零配]件|部位")


@dataclass
class Heap:
    """The jobs that have one thing in common, with how each put it."""

    jobs: list[Job] = field(default_factory=list)
    labels: Counter[str] = field(default_factory=Counter)
    details: dict[object, "Heap"] = field(default_factory=lambda: defaultdict(Heap))

    def add(self, job: Job, label: str, detail: Sequence[Token] = ()) -> None:
        if not self.jobs or self.jobs[-1] is not job:
            self.jobs.append(job)
            self.labels[label] += 1
            if detail:
                self.details[tuple(token.word for token in detail)].add(job, _spelt(detail))

    def label(self, language: str) -> str:
        return max(self.labels, key=lambda label: (label.isascii() != (language == "zh"), self.labels[label]))


def interval(question: Question, scope: Scope, desk: Desk, reply: Reply) -> None:
    finder = Finder(desk, scope)
    found = finder.find()
    if not found.jobs:
        history.nothing(question, scope, found, desk, reply)
        return
    days: dict[str, set[date]] = defaultdict(set)
    for job in (job for job in found.jobs if job[0].dated):
        days[desk.asset_of(job[0]) or reply.words("no_asset")].add(job[0].at.date())
    gaps = {asset: [(b - a).days for a, b in itertools.pairwise(sorted(each))] for asset, each in days.items()}
    subject = wording.subject(scope, reply)
    if every := [gap for each in gaps.values() for gap in each]:
        mean, median = f"{statistics.fmean(every):,.1f}", f"{statistics.median(every):,g}"
        reply.say("interval", subject=subject, mean=mean, median=median, least=min(every), most=max(every))
        for asset in sorted(filter(gaps.__getitem__, gaps), key=lambda asset: statistics.fmean(gaps[asset]))[
            :_MOST_SHOWN
        ]:
            mean, (start, end) = f"{statistics.fmean(gaps[asset]):,.1f}", (min(days[asset]), max(days[asset]))
            reply.say("interval_of", asset=asset, mean=mean, days=len(days[asset]), start=start, end=end)
        reply.say("interval_rule", tally=wording.tally(found.jobs, reply))
    else:
        reply.say("no_interval", subject=subject)
    wording.bullets(found.jobs, reply, _DETAILS)
    wording.rule(finder, found, reply)


def common(question: Question, scope: Scope, desk: Desk, reply: Reply) -> None:
    lexicon, topic = desk.lexicon, scope.topic
    verbs = topic.having(ACTION, FAULT)
    general = [term for term in verbs if len(term.names) > 3]
    by_part = bool(
        PARTS.search(question.words) or set(verbs) - set(general) or re.search(r"\bfails?\b|坏", question.words)
    )
    jobs_wanted = not verbs and not by_part and "records" in question.cues
    scope = replace(scope, topic=topic.without([*general, *(t for t in topic.terms if PARTS.fullmatch(t.written))]))
    finder = Finder(desk, scope)
    found = finder.find()
    heaps: dict[object, Heap] = defaultdict(Heap)
    kinds: dict[str, Heap] = defaultdict(Heap)
    for job in found.jobs:
        told = []
        for verb, name in _events(finder.respelt(job[0]), lexicon):
            if not (any(term.is_(verb) for term in scope.topic.having(ACTION, FAULT)) or not set(verbs) - set(general)):
                continue
            if jobs_wanted:
                heaps[verb.name, name[-1].word if name else ""].add(job, _spelt([verb, *name[-1:]]), name)
            elif by_part and name and (verb.role == FAULT or not general):
                heaps[_last_word(name)].add(job, _last_word(name, written=True), name)
            elif not by_part and verb.role == FAULT:
                kinds[verb.name].add(job, _named(verb))
                if name not in told:  # "power high alarm" is one fault
                    told.append(name)
                    in_order = sorted([verb, *name], key=lambda token: token.start)
                    heaps[verb.name, *(token.word for token in name)].add(job, _spelt(in_order))
    if not heaps:
        reply.found = False
        reply.say("no_faults" if found.jobs else "none", subject=wording.subject(scope, reply))
        return
    kind = "jobs" if jobs_wanted else "parts" if by_part else "faults"
    reply.say(f"common_{kind}", subject=wording.subject(scope, reply), tally=wording.tally(found.jobs, reply))
    if kinds:
        reply.say("by_kind", kinds=_summed(kinds, reply))
    _ranked(heaps, question, reply)
    reply.say("common_rule")
    wording.rule(finder, found, reply)


def usual_fix(question: Question, scope: Scope, desk: Desk, reply: Reply) -> None:
    finder = Finder(desk, scope)
    found = finder.find(wide=True)
    if not scope.topic:  # a routine check fixes nothing
        found.jobs = [job for job in found.jobs if history.is_repair(job[0], desk)]
    if not found.jobs:
        history.nothing(replace(question, intent="last"), scope, found, desk, reply)
        return
    heaps: dict[object, Heap] = defaultdict(Heap)
    verbs: dict[str, Heap] = defaultdict(Heap)
    for job in found.jobs:
        for key, label, verb in _fixes(finder.respelt(job[0]), desk.lexicon):
            heaps[key].add(job, label)
            if verb:
                verbs[verb.name].add(job, _named(verb))
    subject, tally = wording.subject(scope, reply), wording.tally(found.jobs, reply)
    if not heaps:
        reply.say("no_fixes", subject=subject, tally=tally)
        wording.bullets(found.jobs, reply, _DETAILS)
        return
    reply.say("usual", subject=subject, tally=tally)
    _ranked(heaps, question, reply)
    if len(heaps) > _SHOWN:
        reply.say("by_action", actions=_summed(verbs, reply))
    if silent := len(found.jobs) - len({job[0].id for heap in heaps.values() for job in heap.jobs}):
        reply.say("without_fix", jobs=silent)
    if scope.topic:
        wording.rule(finder, found, reply)
    else:
        reply.say("rule", rules=reply.words("rule_repairs"))


def _named(verb: Token) -> str:
    return verb.name if verb.written.isascii() else verb.written


def _summed(heaps: dict[str, Heap], reply: Reply) -> str:
    ranked = sorted(heaps.values(), key=lambda heap: -len(heap.jobs))[:_SHOWN]
    return reply.listed(f"{heap.label(reply.language)} {len(heap.jobs)}" for heap in ranked)


def _ranked(heaps: dict[object, Heap], question: Question, reply: Reply) -> None:
    ranked = sorted(heaps.values(), key=lambda heap: -len(heap.jobs))
    for place, heap in enumerate(ranked[: min(question.top or _SHOWN, _MOST_SHOWN)], 1):
        label = heap.label(reply.language)
        parts = sorted(heap.details.values(), key=lambda part: -len(part.jobs))[:_DETAILS]
        details = [f"{part.label(reply.language)} {len(part.jobs)}" for part in parts]
        reply.cite(heap.jobs[0])
        reply.say(
            "heap",
            place=place,
            label=label
            + (f" ({reply.listed(details)})" if details and details != [f"{label} {len(heap.jobs)}"] else ""),
            tally=wording.tally(heap.jobs, reply),
            date=reply.date_of(heap.jobs[0][0]),
            source=reply.place(heap.jobs[0][:1]),
        )


def _events(text: str, lexicon: Lexicon) -> Iterator[tuple[Token, list[Token]]]:
    """Each action and fault that an order affirms, with its part."""
    for statement in orders.statements(text, lexicon):
        for at, token in enumerate(statement.tokens):
            done = token.role == ACTION and not token.planned
            if done or (token.role == FAULT and not statement.is_sought(at, lexicon)):
                after = orders.first_name(statement.tokens[at + 1 :], lexicon)
                yield token, (after if token.name == "will not" else statement.part_of(at, lexicon) or after)


def _fixes(text: str, lexicon: Lexicon) -> Iterator[tuple[object, str, Token | None]]:
    """What an order says was done: a key that is the same for the same fix, its wording, and its action."""
    fields = [each.text for each in orders.fields(text, lexicon) if orders.is_fix(each, lexicon) and each.text.strip()]
    events = list(_events("\n".join(fields) or text, lexicon))
    done = [(verb, name) for verb, name in events if verb.role == ACTION and verb.name not in lexicon.looking]
    faults = {tuple(name): fault for fault, name in events if fault.role == FAULT}
    for verb, name in done:
        # "Repair oil leak" repairs the leak and not the oil.
        if (fault := faults.get(tuple(name))) and verb.name not in lexicon.whole:
            name = [fault]
        yield (verb.name, *(token.word for token in name)), _spelt([verb, *name]), verb
    if not done and fields and (said := clauses.split(fields[0][:200])) and not said[0].negated:
        yield lexicon.phrase(said[0].text), clipped(said[0].text, 60), None


def _spelt(tokens: Sequence[Token]) -> str:
    return clipped(wording.closed_up(" ".join(token.written for token in tokens)), 60)


def _last_word(name: list[Token], *, written: bool = False) -> str:
    """Unlisted Chinese has no word boundaries, so its last two characters stand for its last word."""
    last = name[-2:] if name[-1].loose and len(name) > 1 and name[-2].loose else name[-1:]
    return "".join(token.written if written else token.word for token in last)
