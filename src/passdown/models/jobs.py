"""The instructions for scoring importance and writing summaries, and what a usable reply to each is."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from passdown.models.replies import Refused
from passdown.text.analyzer import terms

MOST_CHARACTERS = 12_000
"""Of remembered text in one call."""
_LONGEST_REASON = 200
_RELATED = 0.2
"""The share of a summary's words that its records must have. A small model may echo its instruction instead."""
_LIST_NUMBER = re.compile(r"^ ?\d\d?(?:[.)] |、)", re.MULTILINE)

IMPORTANCE = """Rate how much the note will matter to people who do the same work in the months to come.
Near 0: small talk. About 0.3: routine work. About 0.6: a fault and its fix, a decision or a preference.
Near 1: danger, a large loss, or a standing rule.
Give a score from 0 to 1, and a reason of a few words in the note's language, like {"score": 0.6, "reason": "..."}."""

SUMMARY = """Summarise the records for a colleague, in their language, in at most {longest} characters of plain text.
Keep what happened, its cause and what fixed it. Copy IDs, dates, numbers and units exactly. Add nothing of your own."""


@dataclass(frozen=True, slots=True)
class Importance:
    score: float
    reason: str
    """The model's words, which may quote the memory: erase them with it."""


def importance(reply: Mapping[str, Any]) -> Importance:
    score, reason = reply.get("score"), reply.get("reason")
    if isinstance(score, bool) or not isinstance(score, int | float):
        raise Refused("its score is missing or not a number")
    if not 0 <= score <= 1:
        raise Refused("its score is out of range")
    if not isinstance(reason, str) or not reason.strip():
        raise Refused("it gives no reason")
    return Importance(float(score), " ".join(reason.replace("\0", " ").split())[:_LONGEST_REASON])


def summary(reply: str, records: Sequence[str], longest: int) -> str:
    if reply.startswith(("```", "{")):
        raise Refused("it is not plain text")
    if len(reply) > longest:
        raise Refused(f"it is longer than {longest} characters")
    said, known = terms(reply), set(terms(" ".join(records)))
    if sum(term in known for term in said) < _RELATED * len(said):
        raise Refused("it has too few of the records' words")
    from passdown.text import particulars  # its patterns are slow to compile

    stock = particulars.Stock([*records, str(len(records))])
    if not all(map(stock.holds, particulars.find(_LIST_NUMBER.sub("", reply)))):
        raise Refused("it has an ID, a date or a number that the records lack")
    return reply
