"""The first stage of routing: the intents whose patterns a request matches."""

import re
from collections.abc import Iterable
from functools import lru_cache

from passdown.skills import arguments
from passdown.skills.routes import Choice, Intent
from passdown.text.folding import narrow

_THEN = re.compile(r"\b(?:(?:and )?then|and also|after that)\b|然后再?|[,，;；]\s?(?:再|接着|另外)|顺便", re.IGNORECASE)
_AND = re.compile(r"\b(?:and|also)\b|[;；并和再]|以及|同时|还有", re.IGNORECASE)
_MOST_PARTS = 5

_compiled = lru_cache(maxsize=4096)(arguments.compiled)


def matches(text: str, intents: Iterable[Intent]) -> list[Choice]:
    """The intents with the longest match, which is the most specific. Several mean that the rules cannot tell."""
    narrowed, found = narrow(text).strip(), []
    for intent in intents:
        hits = [hit for pattern in intent.patterns if (hit := _compiled(pattern).search(narrowed)) and hit[0]]
        if hit := max(hits, key=lambda hit: len(hit[0]), default=None):
            given = {name: value.strip() for name, value in hit.groupdict().items() if value and value.strip()}
            found.append((len(hit[0]), Choice(intent.name, intent.kind, intent.description, 1.0, text, given)))
    longest = max((length for length, _ in found), default=0)
    return [choice for length, choice in found if length == longest]


def forget() -> None:
    """Drop the compiled patterns, since a mined procedure's may hold a user's words."""
    _compiled.cache_clear()


def steps(text: str) -> list[str]:
    """The parts of "this, then that", or nothing if the request is not worded so."""
    parts = [part for piece in _THEN.split(text) if (part := piece.strip(" \t\n,，;；.。"))]
    return parts if 1 < len(parts) <= _MOST_PARTS else []


def may_be_several(text: str) -> bool:
    return bool(_THEN.search(text) or _AND.search(text))
