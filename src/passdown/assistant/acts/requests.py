"""A message as the things that it asks to have done, and the questions between them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from passdown.assistant.acts import stance, steering
from passdown.assistant.acts.message import Message, Span
from passdown.assistant.acts.stance import NAME, Stance
from passdown.assistant.acts.values import Values, is_free, is_suspect
from passdown.errors import NotFound
from passdown.parts import Parts
from passdown.procedures.definition import Procedure
from passdown.procedures.procedures import Procedures
from passdown.skills.routes import Choice
from passdown.skills.skills import Skills
from passdown.text.folding import CJK
from passdown.text.sentences import is_question

_MOST_OF_A_LIST = 5
_LISTS = rf"{NAME}+(?:\s*(?:,|、|和|与|跟|及|&|and)\s*{NAME}+)+"


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    """Its part of the message, in the user's own words."""
    name: str | None = None
    """A procedure or a skill. Without one, the text is a question."""
    slots: dict[str, Any] = field(default_factory=dict)
    doubtful: bool = False
    """It writes nothing until the user has said yes."""
    unused: str = ""
    """Words that fill no slot, and that the user should know were passed over."""


class Hit(NamedTuple):
    """A clause in which a pattern matches."""

    clause: Span
    procedure: Procedure
    action: re.Match[str]
    stance: Stance
    lead: int
    """Where the politeness before the action begins."""


def writes(parts: Parts, procedure: Procedure) -> bool:
    try:
        return any(parts.one(Skills).get(step.skill).writes for step in procedure.steps)
    except NotFound:
        return True


def runnable(parts: Parts, choice: Choice, user: str) -> Procedure | None:
    """None for a skill that was only described, for a model to select."""
    if choice.kind == "skill" and not parts.one(Skills).get(choice.name).run:
        return None
    return parts.one(Procedures).definition(choice.name, user=user)


def hit_in(message: Message, clause: Span, procedure: Procedure, patterns: Sequence[str]) -> Hit | None:
    start, end = clause
    found = filter(None, (re.search(each, message.plain[start:end], re.IGNORECASE) for each in patterns))
    if not (action := max(found, key=lambda each: len(each[0]), default=None)):
        return None
    marked = message.marked
    before, after = marked[start : start + action.start()], marked[start + action.end() : end]
    lead = start + stance.lead_of(before)
    if not writes(message.desk.parts, procedure):
        return Hit(clause, procedure, action, stance.of_a_read(before, after), lead)
    # What follows a colon is a value, and may hold any words.
    after, earlier = after.partition(":")[0], re.split(r"[。!?]|\.\s", marked[:start])[-1]
    said = marked[start + action.start() : start + action.end()]
    taken = stance.of_a_write(earlier, before, said, after, message.is_fault)
    loose = taken is Stance.SURE and action.groupdict().get("ask") is not None
    return Hit(clause, procedure, action, Stance.DOUBTFUL if loose else taken, lead)


def read(message: Message, hits: Sequence[Hit], without: Sequence[Span] = ()) -> list[Request]:
    """The requests in order, with the questions between them. Nothing, if no clause asks for anything to be done."""
    wanted = list(_wanted(message, hits))
    others = [each for each in message.clauses if each not in [hit.clause for hit in wanted]]
    later = [message.plain[slice(*each)] for each in others if wanted and each > wanted[0].clause]
    if not wanted or any(steering.kind_of(each) in ("stop", "undo") for each in later):
        return []
    asked = [each for each in others if _is_a_question(message, each, wanted)]
    starts = [0, *(hit.clause[0] for hit in wanted[1:]), len(message.plain)]
    found = [(each, Request(message.typed[slice(*each)])) for each in asked]
    for hit, start, end in zip(wanted, starts, starts[1:], strict=False):
        end = max(each[1] for each in message.clauses if each[0] < end and each not in asked)
        # A sentence that forbids or asks about something else shows that the message is no plain order.
        mixed = any(start <= each.clause[0] < end and each.stance in (Stance.FORBIDS, Stance.ASKS) for each in hits)
        mixed = mixed and not _is_dictated(message, hit, end)
        found += [(hit.clause, each) for each in _requests(message, hit, (start, end), [*asked, *without], mixed)]
    return [request for _, request in sorted(found, key=lambda each: each[0])]


def guessed(message: Message, procedure: Procedure, *, picked: bool = False) -> Request:
    """A request that a classifier or a model chose, or that the user `picked` from their list."""
    values = Values(message, procedure, (0, len(message.plain)))
    values.read()
    # It is not known which words name the action, so only a clause of its own can be its free text.
    told = [each for each in message.clauses if message.demands and each not in message.demands]
    if (slot := _open_text(procedure, values)) and told and message.is_eventful(story := values.left_of(told[0])):
        values.found[slot] = story
    to_come = picked and _open_text(procedure, values)  # its question is as good as asking for a yes
    return Request(message.typed, procedure.name, values.found, writes(message.desk.parts, procedure) and not to_come)


def _wanted(message: Message, hits: Sequence[Hit]) -> Iterator[Hit]:
    last: Hit | None = None
    for hit in hits:
        if hit.stance not in (Stance.SURE, Stance.DOUBTFUL):
            continue
        if last:
            between = message.plain[last.clause[1] : hit.clause[0] + hit.action.start()]
            sequel = re.search(r"(?:then|also|然后|接着|顺便|另外)\W*\S{0,20}\s*$", between, re.IGNORECASE)
            # "WO-1 修好了，关单" says one thing twice.
            again = hit.procedure.name == last.procedure.name and NAME not in message.marked[slice(*hit.clause)]
            if again or hit.stance is Stance.DOUBTFUL or (_is_dictated(message, last, hit.clause[0]) and not sequel):
                continue
        yield (last := hit)


def _is_dictated(message: Message, hit: Hit, at: int) -> bool:
    """Whether a colon has opened a text that runs on to this place."""
    takes_text = any(map(is_free, hit.procedure.slots.values()))
    return takes_text and ":" in message.plain[hit.clause[0] + hit.action.end() : at]


def _is_a_question(message: Message, clause: Span, wanted: Sequence[Hit]) -> bool:
    text = message.plain[slice(*clause)]
    dictated = any(_is_dictated(message, hit, clause[1]) for hit in wanted)
    polite = re.fullmatch(r"\W*(?:ok(?:ay)?|please|(?:can|could|will) you|好吗|行吗|可以吗)\W*", text, re.IGNORECASE)
    return not polite and is_question(text) and (not dictated or bool(re.search(r"\?|上次|last time", text)))


def _requests(message: Message, hit: Hit, span: Span, without: list[Span], mixed: bool) -> Iterator[Request]:
    procedure, start = hit.procedure, hit.clause[0]
    listed = re.compile(_LISTS, re.IGNORECASE).search(message.marked, *span)
    chatter = [each for each in message.clauses if steering.kind_of(message.plain[slice(*each)]) is not None]
    values = Values(message, procedure, span, [*without, *chatter])
    values.read(hit.action, start)
    values.take((hit.lead, start + hit.action.start()))
    each_of = next(iter(values.others.items()), None) if listed else None
    if listed and each_of:
        values.take(listed.span())
    paused = any(each > hit.clause and steering.kind_of(message.plain[slice(*each)]) == "pause" for each in chatter)
    doubtful, unused = mixed or paused or hit.stance is Stance.DOUBTFUL or bool(values.others), ""
    if (slot := _open_text(procedure, values)) and (rest := values.rest):
        # With no fault or action in them, a word or two may be anything: "报修流程", "close order screen".
        length = len(re.findall(rf"[A-Za-z]+|[{CJK}]{{1,2}}", rest))
        attached = message.marked[start + hit.action.end() :][:1].isalnum()
        doubtful |= not message.is_eventful(rest) and (length < 2 or attached or not values.found)
        values.found[slot] = rest
    elif rest := values.unused:
        unused = values.left_of(hit.clause)
        doubtful |= bool(unused) or not message.is_eventful(rest)
    for name, text in list(values.found.items()):
        if is_free(procedure.slots[name]) and steering.kind_of(text) == "pause":  # "problem: not sure" gives none
            del values.found[name]
        elif is_free(procedure.slots[name]):
            doubtful |= is_suspect(message, procedure.slots[name], text)
    doubtful &= writes(message.desk.parts, procedure)
    request = Request(message.typed[slice(*span)], procedure.name, values.found, doubtful, unused * doubtful)
    yield request
    for name in each_of[1][:_MOST_OF_A_LIST] if each_of else ():
        yield replace(request, slots=values.found | {each_of[0]: name} if each_of else {})


def _open_text(procedure: Procedure, values: Values) -> str | None:
    """The slot for words that nothing marks, if only one could take them."""
    empty = [
        name for name, slot in procedure.slots.items() if is_free(slot) and slot.required and name not in values.found
    ]
    return empty[0] if len(empty) == 1 else None
