"""A session's turns and rounds, and the bookmarks that each turn carries into the ones before it."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple, Self

from passdown.records import Memory

SOURCE = "session"
SPOKEN = ("user", "assistant", "call", "tool")
"""The roles that make up a round. A `system` message and a `reset` are only recorded."""

Entry = dict[str, Any]
"""A turn as the arguments of `remember`, before it has its place in the thread."""

_MOST_FOLDED = 24
"""Rounds that the running summary can draw on."""
_OPENING = 3
"""The first rounds of substance set a shift's subject, and never make way."""
_MOST_UNFOLDED = 20


@dataclass(frozen=True, slots=True)
class Turn:
    role: str
    """`user`, `assistant`, `call` for the assistant's call of a tool, or `tool` for its result."""
    memory: Memory

    @property
    def text(self) -> str:
        return self.memory.text

    @property
    def at(self) -> datetime:
        return self.memory.at

    @property
    def tool(self) -> str | None:
        """The name of the tool that was called, or that gave this result."""
        return self.memory.meta.get("tool")

    @property
    def call(self) -> str | None:
        """The ID that pairs a call with its result."""
        return self.memory.meta.get("call")

    @property
    def failed(self) -> bool:
        return bool(self.memory.meta.get("failed"))


@dataclass(frozen=True, slots=True)
class Round:
    """A user's message and all that followed it until their next."""

    number: int
    """From 1 in each shift."""
    turns: tuple[Turn, ...]

    @property
    def question(self) -> str:
        return self._said("user")

    @property
    def answer(self) -> str:
        return self._said("assistant")

    def _said(self, role: str) -> str:
        return "\n".join(turn.text for turn in self.turns if turn.role == role)


class Span(NamedTuple):
    """Where in the thread a round lies, and how much it matters to the summary."""

    number: int
    first: int
    last: int
    weight: int


@dataclass(frozen=True, slots=True)
class Bookmarks:
    """The session after one turn, as positions in its thread.

    They hold no text, so erasing a turn leaves no copy of it, and they are few, so no read grows with the session.
    """

    start: int = 0
    """Of the shift."""
    round: int = 0
    focus: Mapping[str, int] = field(default_factory=dict)
    """For each slot, the turn that last named or used it."""
    note: int | None = None
    pending: int | None = None
    spans: tuple[Span, ...] = ()
    working: tuple[int, ...] = ()
    """The turns in working memory."""
    cited: bool = False
    """Whether a reply of this round has cited a record."""

    @classmethod
    def of(cls, memory: Memory) -> Self:
        saved = memory.meta["bookmarks"]
        spans, working = tuple(Span(*span) for span in saved["spans"]), tuple(saved.get("working", ()))
        return cls(**saved | {"spans": spans, "working": working})

    def stored(self) -> dict[str, Any]:
        spans = [list(span) for span in self.spans]
        marks = {"start": self.start, "round": self.round, "focus": dict(self.focus), "note": self.note, "spans": spans}
        more = {"pending": self.pending, "working": list(self.working) or None, "cited": self.cited or None}
        return marks | {name: value for name, value in more.items() if value is not None}

    def after(self, position: int, role: str, weight: int, window: int) -> "Bookmarks":
        """With one more turn. A user's message opens a round, and an old one may then have to go."""
        if role not in SPOKEN:
            return self
        if role != "user" and self.spans:
            *earlier, current = self.spans
            return replace(self, spans=(*earlier, current._replace(last=position, weight=max(current.weight, weight))))
        number = self.round + 1
        spans = (*self.spans, Span(number, position, position, weight))
        recent = min(window, _MOST_UNFOLDED)
        folded = by_worth(span for span in spans[:-recent] if span.weight)[:_MOST_FOLDED]
        return replace(self, round=number, spans=(*sorted(folded), *spans[-recent:]), cited=False)


def by_worth(spans: Iterable[Span]) -> list[Span]:
    """The opening rounds, then the weightiest, and among equals the newest."""
    ordered = sorted(spans)
    return ordered[:_OPENING] + sorted(ordered[_OPENING:], key=lambda span: (-span.weight, -span.number))


def is_turn(memory: Memory) -> bool:
    return memory.source == SOURCE and memory.user is not None and "bookmarks" in memory.meta


def rounds_of(memories: Iterable[Memory]) -> list[Round]:
    """Turns in order, as rounds. One that was retired is left out."""
    spoken = (memory for memory in memories if memory.meta["role"] in SPOKEN and memory.state != "retired")
    return [
        Round(number, tuple(Turn(memory.meta["role"], memory) for memory in grouped))
        for number, grouped in itertools.groupby(spoken, key=lambda memory: memory.meta["bookmarks"]["round"])
    ]
