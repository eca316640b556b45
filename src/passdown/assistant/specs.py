"""Answers from facts: a value now, at a time, or as it changed. No value is ever taken from an order's text."""

from datetime import datetime

from passdown.assistant import attributes
from passdown.assistant.desk import INSTANT, Desk
from passdown.assistant.finding import Scope
from passdown.assistant.question import Question
from passdown.assistant.reply import Reply, day, value_of
from passdown.assistant.topic import Topic
from passdown.records import Fact, Memory
from passdown.text import quantities
from passdown.text.periods import Period

_MOST_SHOWN, _BESIDE, _MOST_SUBJECTS = 40, 6, 500


def attributes_of(subject: str, desk: Desk) -> list[str]:
    """The attributes that a subject has or had, and that this user may see."""
    facts = desk.parts.facts
    current = {fact.attribute for fact in facts.of(subject).values()}
    past = [
        each for name in facts.attributes(subject) if name not in current for each in facts.history(subject, name)[-1:]
    ]
    return [fact.attribute for fact in [*desk.facts_of(subject), *desk.parts.shown(desk.user, past)]]


def is_attribute(question: Question, topic: Topic, desk: Desk) -> bool:
    """Whether the whole topic is the name of an attribute that the pack knows."""
    chosen = attributes.meant(desk.pack.table("attributes"), question.words, topic, desk.lexicon)
    return bool(chosen.attributes) and not chosen.unexplained and "reading" not in question.cues


def values(subject: str, names: list[str], question: Question, desk: Desk, reply: Reply) -> None:
    changing = bool(question.cues & {"changes", "last", "first", "before", "when"})
    for name in names[:_MOST_SHOWN]:
        label = {"subject": subject, "attribute": reply.attribute(name)}
        if changing:
            _changes(subject, name, question.period, desk, reply)
            continue
        for period in question.periods or [None]:
            held = _held(subject, name, period, desk)
            when = reply.words("during", period=reply.period(period)) if period else ""
            if len(held) == 1:
                reply.say("fact", **label, when=when, value=reply.fact(held[0]))
            else:
                reply.say("fact_changed" if held else "no_value", **label, when=when)
                for fact in held[-_MOST_SHOWN:]:
                    reply.add(f"- {reply.fact(fact)}")


def everything(subject: str, period: Period | None, desk: Desk, reply: Reply) -> bool:
    facts = desk.facts_of(subject, _moment(period))
    if facts:
        when = reply.words("during", period=reply.period(period)) if period else ""
        reply.say("facts_of", subject=subject, when=when)
        for fact in facts[:_MOST_SHOWN]:
            reply.add(f"- {reply.attribute(fact.attribute)}: {reply.fact(fact)}")
        if len(facts) > _MOST_SHOWN:
            reply.say("more_groups", groups=len(facts) - _MOST_SHOWN)
    return bool(facts)


def across(question: Question, topic: Topic, desk: Desk) -> list[Fact]:
    """The attribute that a question names, for each asset that has it. Other words choose assets by their names."""
    found = []
    for subject in list(filter(desk.is_asset, desk.subjects.values()))[:_MOST_SUBJECTS]:
        facts = {fact.attribute: fact for fact in desk.facts_of(subject, _moment(question.period))}
        chosen = attributes.meant(facts, question.words, topic, desk.lexicon)
        if chosen.unexplained <= desk.name_words(subject):
            found += [facts[name] for name in chosen.attributes]
    return found


def table(facts: list[Fact], question: Question, reply: Reply) -> None:
    """Several assets' values, in order of size if that was asked and they can be compared."""
    read = [quantities.spec_of(fact.value) for fact in facts]
    amounts = [quantities.Quantity(each.target, each.unit) for each in read if each and each.target is not None]
    sizes = [each.value for amount in amounts if (each := amount.to(amounts[0].unit))]
    if question.cues & {"most", "least"} and len(sizes) == len(facts):
        order = sorted(range(len(facts)), key=sizes.__getitem__, reverse="most" in question.cues)
        facts = [facts[at] for at in order]
        reply.say("facts_highest" if "most" in question.cues else "facts_lowest")
    else:
        reply.say("facts_across" if question.cues & {"everything", "each"} else "which_asset")
    for fact in facts[:_MOST_SHOWN]:
        reply.add(f"- {fact.subject} {reply.attribute(fact.attribute)}: {reply.fact(fact)}")
    if len(facts) > _MOST_SHOWN:
        reply.say("more_groups", groups=len(facts) - _MOST_SHOWN)


def beside(memory: Memory | None, scope: Scope, desk: Desk, reply: Reply, *, every: bool) -> None:
    """Today's specs for what an order is about, so that a reading which it quotes is not taken for one."""
    asset = scope.assets[0] if len(scope.assets) == 1 else memory and desk.asset_of(memory)
    facts = {fact.attribute: fact for fact in desk.facts_of(asset)} if asset else {}
    words = f"{scope.topic.written} {memory.text[:2000] if memory else ''}"
    names = attributes.meant(facts, words, Topic(), desk.lexicon).attributes or (list(facts) if every else [])
    for name in names[:_BESIDE]:
        reply.say("spec_now", subject=asset, attribute=reply.attribute(name), value=reply.fact(facts[name]))


def _moment(period: Period | None) -> datetime | None:
    return period.end - INSTANT if period and period.end else None


def _held(subject: str, name: str, period: Period | None, desk: Desk) -> list[Fact]:
    """The values that held during a period, oldest first. "Before March" asks for the last of them."""
    facts = desk.parts.facts
    moments = [_moment(period) or desk.now]
    if period and period.start:
        end = moments[0] if period.start > desk.now else min(moments[0], desk.now)
        edges = {edge for fact in facts.history(subject, name) for edge in (fact.valid_from, fact.valid_to) if edge}
        moments = [period.start, *sorted(edge for edge in edges if period.start < edge <= end)]
    held = {fact.version: fact for moment in moments if (fact := facts.get(subject, name, at=moment))}
    return desk.parts.shown(desk.user, held.values())


def _changes(subject: str, name: str, period: Period | None, desk: Desk, reply: Reply) -> None:
    entries = desk.parts.shown(desk.user, desk.parts.facts.history(subject, name))
    reply.say("fact_history", subject=subject, attribute=reply.attribute(name))
    for fact in sorted(entries, key=lambda fact: (fact.valid_from, fact.version), reverse=True)[:_MOST_SHOWN]:
        if period and period.end and fact.valid_from >= period.end:
            continue
        if fact.retracted:
            reply.say("withdrawn", start=day(fact.valid_from))
        elif fact.corrected:
            reply.say("corrected", value=value_of(fact.value), start=day(fact.valid_from))
        else:
            reply.add(f"- {reply.fact(fact)}")
