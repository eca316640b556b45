"""Working memory, and the tick that decides what leaves it: pure functions of a session's recent turns."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Self

from passdown.memories.strength import CHATTER, GENERAL, MINUTE, Decay, Signs, strength
from passdown.records import Memory

MOST, AFTER_MAKING_ROOM = 24, 14
"""Turns that working memory reaches back. Room is made for several rounds at once, so they share one write."""
RECENT = 60 * MINUTE
"""An older message moves on to a summary however strong it is."""
WORTH_KEEPING = 0.3
"""The importance from which a message is folded and not let go."""


@dataclass(frozen=True, slots=True)
class Held:
    """A message in working memory."""

    memory: Memory
    category: str
    """Whose half-life it has here."""
    importance: float
    strength: float


@dataclass(frozen=True, slots=True)
class WorkingMemory:
    """A session's recent messages, oldest first, with their strength at one moment."""

    at: datetime
    threshold: float
    messages: tuple[Held, ...]
    total_strength: float
    mean_strength: float


@dataclass(frozen=True, slots=True)
class Tick:
    """What became of working memory after a round. `faded + displaced` left it, as did `folded + let_go`."""

    at: datetime
    held: int
    total_strength: float
    mean_strength: float
    faded: int
    """Fell below the threshold."""
    displaced: int
    """Were still strong, but no longer recent."""
    folded: int
    let_go: int

    @classmethod
    def of(cls, at: datetime, counts: "Counts") -> Self:
        held, total, faded, displaced, folded = counts
        return cls(at, held, total, mean(total, held), faded, displaced, folded, faded + displaced - folded)


class Counts(NamedTuple):
    """A tick as the round's last turn stores it."""

    held: int
    strength: float
    faded: int
    displaced: int
    folded: int


class Sorted(NamedTuple):
    """Positions in the thread."""

    held: dict[int, float]
    """With their strength."""
    faded: list[int]
    displaced: list[int]


def category_here(category: str, *, evidence: bool) -> str:
    """A report of an alarm or the like keeps its own half-life. Questions, replies and all else are chat."""
    return category if evidence and category != GENERAL else CHATTER


def tick(messages: Sequence[tuple[int, Signs]], decay: Decay, now: int, *, ending: bool = False) -> Sorted:
    """Sort messages, given oldest first with their positions. When the shift is `ending`, none stays."""
    found = Sorted({}, [], [])
    if not messages:
        return found
    first, last = messages[0][0], messages[-1][0]
    reach = AFTER_MAKING_ROOM if last - first >= MOST else MOST
    for position, signs in messages:
        if (left := strength(signs, decay, now)) < decay.policy.threshold:
            found.faded.append(position)
        elif ending or last - position >= reach or now - signs.since >= RECENT:
            found.displaced.append(position)
        else:
            found.held[position] = left
    return found


def mean(total: float, count: int) -> float:
    return round(total / count, 4) if count else 0.0
