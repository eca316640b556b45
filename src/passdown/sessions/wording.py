"""What a pack says about conversations: which entity takes which slot of the focus, and which words matter."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self
from weakref import WeakKeyDictionary

from passdown.errors import InvalidInput
from passdown.packs import Pack
from passdown.text.folding import fold

PLAIN_NAME = "name"
"""The kind of an entity that fits none of the pack's ID patterns."""


def any_of(phrases: Iterable[str], then: str = "") -> re.Pattern[str]:
    """A pattern that finds any of the phrases in folded text, but not inside a longer English word."""
    longest_first = sorted({fold(phrase).strip() for phrase in phrases} - {""}, key=lambda each: (-len(each), each))
    english = "|".join(re.escape(phrase) for phrase in longest_first if phrase.isascii()) or "(?!)"
    other = "|".join(re.escape(phrase) for phrase in longest_first if not phrase.isascii()) or "(?!)"
    return re.compile(f"(?:(?<![a-z0-9])(?:{english})(?![a-z0-9])|{other}){then}")


@dataclass(frozen=True, slots=True)
class Slot:
    name: str
    kinds: tuple[str, ...]
    """Best first."""
    pattern: re.Pattern[str]


@dataclass(frozen=True, slots=True)
class Wording:
    slots: tuple[Slot, ...]
    generic: frozenset[str]
    never: re.Pattern[str]
    not_after: re.Pattern[str]
    pronouns: re.Pattern[str]
    decisions: re.Pattern[str]
    chatter: re.Pattern[str]

    @classmethod
    def of(cls, pack: Pack) -> "Wording":
        """Made once for a pack: making it costs more than the rest of a tick."""
        if (found := _MADE.get(pack.vocabulary)) is None:
            found = _MADE[pack.vocabulary] = cls._read(pack)
        return found

    @classmethod
    def _read(cls, pack: Pack) -> Self:
        slots = pack.table("focus").get("slots", {})
        if not isinstance(slots, dict):
            raise InvalidInput(f"pack {pack.name}: focus.slots must be a table")
        return cls(
            tuple(_slot(pack, name, slot) for name, slot in slots.items()),
            frozenset(pack.words("focus", "generic")),
            _either(pack, "focus.never", pack.words("focus", "never")),
            any_of(pack.words("focus", "not_after"), r"(?:\s|[:#号是为]|no\.?|number|is)*\Z"),
            any_of(pack.words("focus", "pronouns")),
            any_of(pack.words("summary", "decisions")),
            any_of(pack.words("summary", "chatter")),
        )

    def slot_of(self, name: str, kind: str | None, before: str = "") -> tuple[str, int] | None:
        """The slot that an entity takes and its rank there, 0 being the best. `before` is the text leading up to it."""
        if kind in self.generic:
            if claimed := next((slot for slot in self.slots if slot.pattern.fullmatch(name)), None):
                return claimed.name, 0
            if self.never.fullmatch(name) or self.not_after.search(fold(before)):
                return None
        kind = kind or PLAIN_NAME
        return next(((slot.name, slot.kinds.index(kind)) for slot in self.slots if kind in slot.kinds), None)

    def decides(self, text: str) -> bool:
        return self.decisions.search(fold(text).replace("’", "'")) is not None

    def is_chatter(self, text: str) -> bool:
        return not any(char.isalnum() for char in self.chatter.sub("", fold(text)))


_MADE: WeakKeyDictionary[object, Wording] = WeakKeyDictionary()
"""By the pack's vocabulary, since a pack cannot be hashed."""


def _slot(pack: Pack, name: str, slot: object) -> Slot:
    lists = [slot.get(part, []) for part in ("kinds", "patterns")] if isinstance(slot, dict) else [None]
    if not all(isinstance(each, list) and all(isinstance(item, str) for item in each) for each in lists):
        raise InvalidInput(f"pack {pack.name}: focus.slots.{name} must be a table whose kinds and patterns are lists")
    kinds, patterns = (list(each or ()) for each in lists)
    # A pack's lists are joined after those of the pack that it extends, and its own kinds are the more exact.
    order = list(pack.table("ids"))
    kinds.sort(key=lambda kind: order.index(kind) if kind in order else len(order))
    return Slot(name, tuple(kinds), _either(pack, f"focus.slots.{name}.patterns", patterns))


def _either(pack: Pack, what: str, patterns: list[str]) -> re.Pattern[str]:
    try:
        return re.compile("|".join(f"(?:{pattern})" for pattern in patterns) or "(?!)", re.IGNORECASE)
    except re.error as error:
        raise InvalidInput(f"pack {pack.name}: {what} has a pattern that is not valid: {error}") from None
