"""A message as the answer to what a run has asked, or as a correction of what it was told."""

import re
from typing import Any, NamedTuple

from passdown.assistant import specs
from passdown.assistant.acts import stance, steering
from passdown.assistant.acts.message import Message, Span, blanked
from passdown.assistant.acts.values import Values, is_free, is_suspect
from passdown.assistant.question import Question
from passdown.assistant.topic import Topic
from passdown.procedures.definition import Procedure, Slot
from passdown.procedures.runs import Run
from passdown.text import quantities
from passdown.text.sentences import is_question

_LONGEST_GUESS = 40
"""Characters of a message that are tried as a name or a number, so that the user learns why it is none."""
_OTHER_BUSINESS = ("brief", "my_day", "recap", "open", "last", "first", "command", "small_talk")


class Given(NamedTuple):
    slots: dict[str, Any]
    doubtful: bool = False


def to_the_question(message: Message, question: Question, procedure: Procedure, run: Run) -> Given | None:
    """None if the message is about something else, and should have its own answer."""
    asked = procedure.slots[run.missing[0]]
    if asked.type in ("boolean", "choice") and len(message.plain) <= _LONGEST_GUESS and not is_question(message.plain):
        return Given(_read(message, procedure).found or {asked.name: message.typed.rstrip(".!。！")})
    if asked.type == "any" and quantities.spec_of(message.plain):
        return Given({asked.name: message.plain})
    values = _read(message, procedure)
    rest = values.rest
    if values.found and not rest:
        free = [(procedure.slots[name], text) for name, text in values.found.items() if is_free(procedure.slots[name])]
        return Given(values.found, bool(values.others) or any(is_suspect(message, *each) for each in free))
    texts = [procedure.slots[name] for name in run.missing if procedure.slots[name].type == "text"]
    takes = next((slot for slot in texts if slot.name not in values.found), None)
    if _is_other_business(message, question, wants_a_term=bool(takes and not is_free(takes))):
        return Given({}) if steering.stalls(rest) and not (values.found or is_question(message.plain)) else None
    if steering.hesitates(rest) and not (values.found or message.is_eventful(rest)):  # "let me ask the lead"
        return Given({})
    if takes is asked:
        # Another tool's name may be part of the story, or the message may be about that tool.
        named = {name: value for name, value in values.found.items() if run.slots.get(name, value) != value}
        if named and is_free(asked):
            return Given({asked.name: message.typed}, doubtful=True)
        odd = is_free(asked) and _is_odd(message, question, asked, rest)
        text = values.whole_rest if is_free(asked) else rest
        return Given(values.found | {asked.name: text or message.typed}, odd)
    if takes and rest and (message.is_eventful(rest) or asked.name in values.found):
        return Given(
            values.found | {takes.name: rest},
            is_free(takes) and (is_suspect(message, takes, rest) or not message.is_eventful(rest)),
        )
    if values.found:
        return Given(values.found, doubtful=True)
    return Given({asked.name: rest or message.typed}) if len(message.plain) <= _LONGEST_GUESS else None


def restated(message: Message, question: Question, procedure: Procedure, run: Run) -> Given | None:
    """For a run that asks whether some odd words will do: a report in their place."""
    free = [name for name in run.slots if is_free(procedure.slots[name])]
    if len(free) != 1 or message.names or _is_other_business(message, question, wants_a_term=False):
        return None
    return Given({free[0]: message.typed}) if message.is_eventful(message.plain) else None


def is_dictated(message: Message, procedure: Procedure) -> bool:
    """Whether it is all values, one of them free text, as "fix: set the flow to 120" is."""
    values = _read(message, procedure)
    return not values.rest and any(is_free(procedure.slots[name]) for name in values.found)


def corrected(message: Message, wording: list[Span], procedure: Procedure, run: Run) -> Given | None:
    """What "no, I meant …" changes. Words that are no name or number replace the last text that the run was given."""
    values = _read(message, procedure, wording)
    rest = values.rest
    if "?" in message.plain or is_question(blanked(message.plain, wording, " ").strip()):
        return None
    changes = any(run.slots.get(name) != value for name, value in values.found.items())
    if changes and (rest or not wording) and not message.is_eventful(rest):  # "oops, it is the other one, ETCH-002"
        return Given(values.found, doubtful=True)
    if not wording:
        return None
    if not rest:
        # "Not ETCH-002", with nothing in its place, empties the slot.
        denied = [name.name for name in message.names if any(start <= name.span[0] < end for start, end in wording)]
        slots = {name: None for name, value in run.slots.items() if value in denied} | values.found
        return Given(slots, bool(values.others)) if slots else None
    texts = [name for name, slot in procedure.slots.items() if slot.type == "text" and name not in values.found]
    slot = next(reversed([name for name in texts if name in run.slots]), None) or next(iter(texts), None)
    if slot is None:
        return None
    return Given(
        values.found | {slot: rest},
        is_free(procedure.slots[slot])
        and (slot in run.slots or is_suspect(message, procedure.slots[slot], message.plain)),
    )


def _read(message: Message, procedure: Procedure, without: list[Span] | None = None) -> Values:
    values = Values(message, procedure, (0, len(message.plain)), without or ())
    values.read()
    return values


def _is_odd(message: Message, question: Question, slot: Slot, text: str) -> bool:
    """Whether words that any free text could take may well have been meant for something else."""
    asks_for_more = stance.words(*stance.POLITE).search(message.plain) and not message.is_fault(text)
    if asks_for_more or is_suspect(message, slot, message.plain):
        return True
    if message.is_eventful(text):
        return False
    if stance.words("i|me|my|you|thinking", "[我你您]").search(text):
        return True
    of_the_trade = any(each.kind in ("phrase", "code") for each in message.desk.vocabulary.concepts(text))
    return not of_the_trade or question.intent not in (None, "statement", "difference")


def _is_other_business(message: Message, question: Question, *, wants_a_term: bool) -> bool:
    desk = message.desk
    told = re.sub("不(?:知道?|清楚)(?:为什么|为啥|怎么|什么)", "", message.plain)
    if is_question(told) or (question.intent in _OTHER_BUSINESS and told == message.plain):
        return True
    if wants_a_term or message.is_eventful(message.marked) or "number" in question.cues:
        return "mine" in question.cues and not message.is_eventful(message.marked)
    topic = Topic.of(question.topic, desk.lexicon)
    return bool(question.cues & {"standard", "mine", "elliptical"}) or specs.is_attribute(question, topic, desk)
