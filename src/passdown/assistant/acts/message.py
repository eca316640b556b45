"""A message as typed, with the places of its names and its clauses."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

from passdown.assistant import names
from passdown.assistant.acts.stance import NAME, is_a_demand
from passdown.assistant.desk import Desk
from passdown.assistant.lexicon import ACTION, FAULT
from passdown.text.folding import narrow
from passdown.text.sentences import is_question

Span = tuple[int, int]

_MOST_CLAUSES, _READ = 12, 1000
_JOINT = re.compile(
    r"(?<=[?!])\s*(?=[^?!\s])|(?:[;。\n]|,(?!\d{3})|\.(?!\S))[\s,;。.]*(?:(?:and )?(?:then|also|plus)\b|and\b)?\s*"
    r"|\s(?:and(?: then| also)?|then|&)\s|(?=然后|接着|随后|顺便|另外|并且|同时|并(?![不没非未联列]))",
    re.IGNORECASE,
)
_SEQUEL = re.compile("然后|接着|随后|顺便|另外|并且|同时|并")


class Message:
    """`typed`, `plain` and `marked` are of one length, so a span means the same in each."""

    def __init__(self, text: str, desk: Desk) -> None:
        self.desk = desk
        self.typed = self.plain = text.strip()
        if not text.isascii():
            typed = unicodedata.normalize("NFC", self.typed)
            self.typed = "".join(char if len(plain := narrow(char)) == 1 else plain for char in typed)
            self.plain = narrow(self.typed).replace("’", "'").replace(NAME, " ")
            self.typed = self.typed if len(self.typed) == len(self.plain) else self.plain

    @cached_property
    def names(self) -> list[names.Name]:
        desk = self.desk
        return names.find(self.plain[:_READ], desk.vocabulary, desk.stored, desk.lexicon.assets)

    @cached_property
    def marked(self) -> str:
        return blanked(self.plain, (name.span for name in self.names), NAME)

    @cached_property
    def clauses(self) -> list[Span]:
        found, start = list[Span](), 0
        for joint in _JOINT.finditer(self.plain, 0, _READ):
            if len(found) < _MOST_CLAUSES:
                found.append((start, joint.start()))
                sequel = _SEQUEL.match(self.plain, joint.end())
                start = max((sequel or joint).end(), start)
        return [(start, end) for start, end in [*found, (start, len(self.plain))] if self.plain[start:end].strip()]

    @cached_property
    def demands(self) -> list[Span]:
        """The clauses that seem to ask for something to be done, whatever it is. None do beside a question."""
        found = [each for each in self.clauses if is_a_demand(self.plain[slice(*each)])]
        asks = found and any(is_question(self.plain[slice(*each)]) for each in self.clauses if each not in found)
        return [] if asks else found

    def is_fault(self, text: str) -> bool:
        return FAULT in self._roles(text)

    def names_a_fault(self, text: str) -> bool:
        """Whether it says what is wrong, as "problem" by itself does not."""
        return any(token.role == FAULT != token.name for token in self.desk.lexicon.tokens(text[:_READ]))

    def is_work(self, text: str) -> bool:
        return ACTION in self._roles(text)

    def is_eventful(self, text: str) -> bool:
        """Whether it tells of something wrong, or of work other than looking."""
        return not self._roles(text).isdisjoint((FAULT, ACTION))

    def _roles(self, text: str) -> set[str]:
        lexicon = self.desk.lexicon
        return {token.role for token in lexicon.tokens(text[:_READ]) if token.name not in lexicon.looking}


def blanked(text: str, spans: Iterable[Span], mark: str) -> str:
    chars = list(text)
    for start, end in spans:
        chars[start:end] = mark * (end - start)
    return "".join(chars)
