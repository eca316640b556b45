"""What a message leaves unsaid, filled in from the round before it and from the focus."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from typing import Any

from passdown.assistant.desk import Desk
from passdown.assistant.names import Name
from passdown.assistant.question import Question
from passdown.records import Memory
from passdown.text.folding import key
from passdown.text.periods import Period

Note = Mapping[str, Any]

_ABOUT_ORDERS = ("last", "first", "list", "figure", "interval", "common", "usual", "how", "statement")
_OVER_TIME = {"changes", "when", "last", "first"}
_NOT_CARRIED = {"elliptical", "that", "it", "before", "number", "everything", "fleet", "local_period"}


def note_of(question: Question, quoted: Memory | None) -> Note:
    """What the next round may need of this one, as JSON values."""
    return {
        "intent": question.intent,
        "language": question.language,
        "text": question.text[:1000],
        "names": [name.name for name in question.names],
        "periods": [[edge and edge.isoformat() for edge in (each.start, each.end)] for each in question.periods],
        "words": question.words,
        "topic": question.topic,
        "cues": sorted(question.cues - _NOT_CARRIED),
        "by": question.by,
        "bound": list(question.bound) if question.bound else None,
        "quoted": quoted.id if quoted else None,
    }


def quoted(note: Note, desk: Desk) -> Memory | None:
    """The order that the last answer was about."""
    return desk.by_ref(note["quoted"]) if note.get("quoted") else None


def completed(question: Question, has_topic: bool, note: Note | None, zone: tzinfo | None) -> Question:
    """The question with what it takes over from the last: "and E?", "what was it in March?", "what fixes this?"."""
    if not note or "intent" not in note or question.intent in ("statement", "brief", "my_day", "open"):
        return question
    cues, before = question.cues, note["intent"]
    earlier = tuple(Name(name) for name in note["names"])
    same_names = {key(name.name) for name in question.names} <= {key(name.name) for name in earlier}
    bare = question.intent is None and not cues & {"standard", "mine", "batch"}
    again = bare and ("elliptical" in cues or (not has_topic and bool(question.periods) and same_names))
    if before != "statement" and (again or ("before" in cues and not has_topic)):
        return replace(
            question,
            intent=before,
            names=question.names or earlier,
            periods=question.periods or _periods(note, zone),
            words=question.words if has_topic and before != "figure" else f"{note['words']} {question.words}",
            topic=question.topic if has_topic else note["topic"],
            cues=cues | (set(note["cues"]) - (_OVER_TIME if before == "fact" and question.periods else set())),
            by=note["by"],
            bound=note["bound"] and tuple(note["bound"]),
        )
    if before == "fact" and "changes" in cues and same_names and not has_topic:
        return replace(question, names=earlier, words=f"{question.words} {note['words']}", topic=note["topic"])
    if has_topic or not same_names:
        return question
    of_a_spec = question.intent == "difference" or bool(cues & {"changes", "standard"})
    of_them_all = re.search(r"parameter|specs|参数", question.words)
    if before in ("fact", "difference") and of_a_spec and not (of_them_all or question.names):
        return replace(question, words=f"{question.words} {note['topic']}", topic=note["topic"])
    implied = not (question.names or question.by or cues & {"records", "measure", "fleet"})
    continues = "that" in cues or (implied and question.intent != "list")
    if continues and before in _ABOUT_ORDERS and question.intent in _ABOUT_ORDERS and question.intent != "common":
        periods = question.periods or (_periods(note, zone) if question.intent == "figure" else ())
        return replace(question, names=question.names or earlier, topic=note["topic"], periods=periods)
    return question


def uses_focus(question: Question, has_topic: bool) -> bool:
    """Whether a question that names no asset means the one in focus, rather than all of them."""
    cues = question.cues
    if question.by and "it" not in cues and (question.by == "asset" or question.intent in ("figure", "common")):
        return False
    if "it" in cues or question.anchor or question.intent == "difference":
        return True
    if "everything" in cues and "fix" not in cues and question.intent not in ("usual", "how"):
        return False
    if question.intent == "open":
        return False
    if question.intent in ("figure", "interval", "common", "list"):
        # Chinese drops a subject that is understood, where English would say "it".
        return question.language == "zh" or not (has_topic or question.periods or cues & {"measure", "records"})
    return True


def _periods(note: Note, zone: tzinfo | None) -> tuple[Period, ...]:
    def moments(edges: Sequence[str | None]) -> list[datetime | None]:
        return [datetime.fromisoformat(edge).astimezone(zone) if edge else None for edge in edges]

    return tuple(Period(start, end, (0, 0)) for start, end in map(moments, note["periods"]))
