"""Answers that quote orders: the last time, the first time, and a list."""

from dataclasses import replace
from datetime import datetime

from passdown.assistant import orders, specs, wording
from passdown.assistant.desk import INSTANT, Desk
from passdown.assistant.finding import Finder, Found, Job, Scope
from passdown.assistant.lexicon import ACTION, FAULT, THING
from passdown.assistant.question import Question
from passdown.assistant.reply import Reply
from passdown.assistant.topic import Verdict
from passdown.records import Memory
from passdown.sessions.turns import is_turn
from passdown.text.periods import Period

_READ = 60
"""Matches that are read for a last-time answer, which shows a few."""
_EARLIER, _NEAR, _LISTED, _MOST_LISTED = 3, 3, 10, 50
_CLOSE_ENOUGH = 0.5
"""The share of a topic's words that a record needs, to be offered as the closest."""


def last(question: Question, scope: Scope, desk: Desk, reply: Reply, before: datetime | None = None) -> None:
    # An order that is planned for next week has not happened.
    period = scope.period or Period(None, None, (0, 0))
    ends = [end for end in (period.end, before, desk.now + INSTANT) if end]
    finder = Finder(desk, replace(scope, period=replace(period, end=min(ends))))
    found = finder.find(_READ, wide=True)
    if not (found.jobs or scope.period or before):  # perhaps the records have no dates
        found = (finder := Finder(desk, scope)).find(_READ, wide=True)
    fixing = "fix" in question.cues
    jobs = _with_notes(found, desk, fixing)
    if not (scope.topic or scope.also):
        jobs = [job for job in jobs if not (fixing or _is_of_a_lot(job[0], desk)) or is_repair(job[0], desk)] or jobs
    if fixing:  # an order that was raised and has no fix yet is this time, not last time
        jobs = [job for job in jobs if job[0].meta.get("status") != "open" or has_fix(job[0], desk)] or jobs
    if not jobs:
        nothing(question, scope, found, desk, reply)
        return
    if question.top:
        reply.say("newest", subject=wording.subject(scope, reply))
        wording.bullets(jobs[: min(question.top, _MOST_LISTED)], reply, _MOST_LISTED)
        return
    memory = reply.quoted = jobs[0][0]
    heading = "no_dates" if not memory.dated else "one_before" if before else "last"
    days = (desk.now.date() - memory.at.date()).days
    ago = reply.words("ago", days=days) if days > 0 else ""
    reply.say(heading, subject=wording.subject(scope, reply), date=memory.at.date().isoformat(), ago=ago)
    reply.add(reply.quote(jobs[0]))
    if fixing and not has_fix(memory, desk):
        reply.say("no_fix")
    if "who" in question.cues:
        reply.say("no_who")
    if "why" in question.cues:
        reply.say("no_cause")
    if earlier := jobs[1:]:
        reply.say("earlier")
        wording.bullets(earlier if found.complete else earlier[:_EARLIER], reply, _EARLIER)
    _newer_near_matches(scope, found, memory, desk, reply)
    if len(scope.assets) > 1:
        _last_of_each(scope, desk, reply)
    if scope.topic:
        wording.rule(finder, found, reply, counting=False)
    specs.beside(memory, scope, desk, reply, every=fixing)


def first(question: Question, scope: Scope, desk: Desk, reply: Reply) -> None:
    finder = Finder(desk, scope)
    found = finder.find()
    jobs = [job for job in reversed(found.jobs) if job[0].dated]
    if not jobs:
        listing(question, scope, desk, reply)
        return
    memory = reply.quoted = jobs[0][0]
    reply.say("first", subject=wording.subject(scope, reply), date=memory.at.date().isoformat())
    reply.add(reply.quote(jobs[0]))
    if later := jobs[1:]:
        reply.say("later")
        wording.bullets(later, reply, min(question.top or _EARLIER, _MOST_LISTED))
    if scope.topic:
        wording.rule(finder, found, reply, counting=False)


def listing(question: Question, scope: Scope, desk: Desk, reply: Reply) -> None:
    finder = Finder(desk, scope)
    found = finder.find(None if scope.topic or scope.period else _READ)
    jobs = sorted([*found.jobs, *((note,) for note in found.notes)], key=lambda job: job[0].at, reverse=True)
    if not jobs:
        nothing(question, scope, found, desk, reply)
        return
    reply.quoted = jobs[0][0]
    most = min(question.top or (_MOST_LISTED if scope.topic or scope.period else _LISTED), _MOST_LISTED)
    most = most if question.top or len(jobs) <= 25 or "all" in question.words.split() else _LISTED
    if found.complete:
        reply.say("listed", subject=wording.subject(scope, reply), tally=wording.tally(jobs, reply))
    else:
        reply.say("newest", subject=wording.subject(scope, reply))
    wording.bullets(jobs if found.complete else jobs[:most], reply, most)
    if scope.topic:
        wording.rule(finder, replace(found, notes=[]), reply)


def still_open(scope: Scope, desk: Desk, reply: Reply) -> None:
    """What the brief lists as open, so that the two never disagree."""
    from passdown.briefing.brief import write_brief  # few messages need it

    tools = write_brief(desk.parts, about=scope.assets, user=desk.user).tools
    ids = dict.fromkeys(item.citation.id for tool in tools for item in tool.open)
    jobs = [(memory,) for each in ids if each and (memory := desk.by_ref(each))]
    where = wording.subject(Scope(scope.assets), reply)
    reply.say("still_open" if jobs else "none_open", subject=where, jobs=len(jobs))
    wording.bullets(sorted(jobs, key=lambda job: job[0].at, reverse=True), reply, _MOST_LISTED)


def nothing(question: Question, scope: Scope, found: Found, desk: Desk, reply: Reply) -> None:
    """Say that nothing matches, and offer what comes nearest under a label."""
    reply.found = False
    near = found.near
    signs = [term for term in scope.topic.terms if term.is_sign(desk.lexicon)]
    if signs and scope.assets and question.intent in ("last", None):
        # "It alarmed again" is how people report any fault, and the order may well call it something else.
        alike = (job for verdict, job in near if verdict in (Verdict.RELATED, Verdict.APART, Verdict.AKIN))
        faults = [job for job in alike if is_repair(job[0], desk)]
        rest = Finder(desk, replace(scope, topic=scope.topic.without(signs)))
        if jobs := faults or [job for job in rest.find(_READ).jobs if is_repair(job[0], desk)]:
            reply.found, reply.quoted = True, jobs[0][0]
            reply.say("latest_fault", names=reply.listed(scope.assets), words=wording.named(scope.topic))
            reply.add(reply.quote(jobs[0]))
            if jobs[1:]:
                reply.say("earlier")
                wording.bullets(jobs[1 : 1 + _EARLIER], reply, _EARLIER)
            if question.intent:  # a search adds the spec itself
                specs.beside(jobs[0][0], scope, desk, reply, every=True)
            return
    unused = has_only_specs(scope, desk)
    if scope.topic or not unused:
        reply.say("none", subject=wording.subject(scope, reply))
    if unused:
        reply.say("no_orders", names=reply.listed(scope.assets))
    if scope.period and not any(verdict is not Verdict.RELATED or scope.topic.is_broad for verdict, _ in near):
        outside = Finder(desk, replace(scope, period=None)).find(1).jobs
        if outside:
            reply.say("outside" if outside[0][0].dated else "outside_undated", quote=reply.quote(outside[0]))
            return
    if near:
        reply.say("near")
        wording.near(near, reply)
    elif not (_without_a_word(scope, desk, reply) or _closest(scope, desk, reply)) and question.intent == "last":
        elsewhere(scope, desk, reply)


def has_only_specs(scope: Scope, desk: Desk) -> bool:
    """Whether it names assets, each of which has specs and no orders."""
    return bool(scope.assets) and all(
        desk.facts_of(asset) and all(map(is_turn, desk.episodes(about=asset))) for asset in scope.assets
    )


def elsewhere(scope: Scope, desk: Desk, reply: Reply, after: datetime | None = None) -> None:
    if scope.assets and scope.topic.having(ACTION, FAULT):
        others = (
            Finder(desk, Scope(period=Period(after, None, (0, 0)) if after else None, topic=scope.topic)).find(1).jobs
        )
        if others and (asset := desk.asset_of(others[0][0])) and asset not in scope.assets:
            reply.say("elsewhere", asset=asset, names=reply.listed(scope.assets), quote=reply.quote(others[0]))


def _without_a_word(scope: Scope, desk: Desk, reply: Reply) -> bool:
    """One word may be only the asker's way of putting it: one that no record has, or one that says which part."""
    topic, things = scope.topic, scope.topic.having(THING)
    spare = Finder(desk, scope).unknown(things) or [term for term in things if term is not topic.head]
    rest = topic.without(spare)
    jobs = Finder(desk, replace(scope, topic=rest)).find(_NEAR).jobs if len(spare) == 1 and rest else []
    if jobs:
        reply.say("near_without", word=spare[0].written)
        wording.bullets(jobs[:_NEAR], reply, _NEAR)
    return bool(jobs)


def _closest(scope: Scope, desk: Desk, reply: Reply) -> bool:
    """A symptom that is told in many words seldom has them all in one order."""
    if len(scope.topic.terms) < 3 or len(scope.assets) > 1:
        return False
    words = scope.topic.written
    given = desk.filters(scope.period, about=(*scope.assets, *scope.also), kind="episode")
    memories = [hit.memory for hit in desk.parts.recall.search(words, given, k=_NEAR)]
    shares = desk.parts.recall.coverage(words, memories)
    close = [(memory,) for memory, share in zip(memories, shares, strict=True) if share >= _CLOSE_ENOUGH]
    if close:
        reply.say("near")
        wording.near([(Verdict.RELATED, job) for job in close], reply)
    return bool(close)


def _newer_near_matches(scope: Scope, found: Found, memory: Memory, desk: Desk, reply: Reply) -> None:
    # Any other job on a bucket says nothing about its leaks, but any other fault may be behind an alarm.
    loosely = scope.topic.is_broad or any(term.is_sign(desk.lexicon) for term in scope.topic.terms)
    newer = [each for each in found.near if each[1][0].at > memory.at and (loosely or each[0] is not Verdict.RELATED)]
    if newer:
        reply.say("newer")
        wording.near(newer, reply)


def _last_of_each(scope: Scope, desk: Desk, reply: Reply) -> None:
    for asset in scope.assets:
        own = Finder(desk, replace(scope, assets=(asset,))).find(1).jobs
        reply.add(f"{asset}: {reply.quote(own[0]) if own else reply.words('no_match')}")


def _with_notes(found: Found, desk: Desk, fixing: bool) -> list[Job]:
    """The orders and the user's own reports. A fault that they have just reported is this time, not last time."""
    recent = desk.now - desk.parts.settings.focus
    notes = [(note,) for note in found.notes if has_fix(note, desk) or (note.at < recent and not fixing)]
    return sorted([*found.jobs, *notes], key=lambda job: (job[0].dated, job[0].at), reverse=True)


def _is_of_a_lot(memory: Memory, desk: Desk) -> bool:
    return any(desk.kind_of(name) in desk.lexicon.batches for name in memory.about)


def _actions(memory: Memory, desk: Desk) -> set[str]:
    said = orders.statements(memory.text, desk.lexicon)
    return {token.name for each in said for token in each.tokens if token.role == ACTION} - set(desk.lexicon.looking)


def has_fix(memory: Memory, desk: Desk) -> bool:
    fields = orders.fields(memory.text, desk.lexicon)
    return bool(_actions(memory, desk)) or any(orders.is_fix(field, desk.lexicon) for field in fields)


def is_repair(memory: Memory, desk: Desk) -> bool:
    """Whether it is more than a reading, a check that found nothing, or routine service."""
    actions = _actions(memory, desk)
    said = orders.statements(memory.text, desk.lexicon)
    faults = [(each, at) for each in said for at, token in enumerate(each.tokens) if token.role == FAULT]
    return bool(actions and "service" not in actions) or any(not e.is_sought(at, desk.lexicon) for e, at in faults)
