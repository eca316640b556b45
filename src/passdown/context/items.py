"""The eight sections, and an item as one line in which stored text cannot pass for a heading or a citation."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, time

from passdown.records import Citation

SHARES = {
    "state": 4,
    "task": 16,
    "assets": 10,
    "workflow": 10,
    "errors": 5,
    "evidence": 35,
    "learnings": 10,
    "results": 10,
}
"""Percent of the budget."""

HEADINGS = {
    "assets": "## Assets: exact facts",
    "workflow": "## Workflow: procedures and standing notes",
    "learnings": "## Learnings",
    "evidence": "## Evidence: past records, whose readings are not specs",
    "errors": "## Errors",
    "results": "## Results from tools",
    "task": "## Task: the conversation so far",
    "state": "## State",
}
"""In the order they are written: what changes least comes first."""

_ESCAPES = {ord(bracket): f"\\{bracket}" for bracket in "[]［］"}
_HASHES = re.compile("#{2,}")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@dataclass(frozen=True, slots=True, eq=False)
class Item:
    """A candidate for a context. Within a section, candidates are offered best first."""

    section: str
    ref: str
    """What it is called in its citation mark, and in the list of what was dropped."""
    label: str
    """Its date, and whatever else a reader must know before the text."""
    text: str
    citation: Citation | None = None
    place: tuple[int | str, ...] = ()
    """Where in its section it is written, if not in the order offered."""
    required: bool = False
    urgent: bool = False
    """Placed before the sections take their shares."""
    steady: bool = False
    """It does not depend on the query's wording or the clock, and so may be part of the prefix."""
    relevance: Callable[[str], float] | None = field(default=None, repr=False)
    """Scores a sentence, to choose an excerpt. Without it the item is whole or absent."""

    def line(self, text: str | None = None) -> str:
        mark = f"[{inert(self.ref)}] " if self.citation else ""
        label = f"{inert(self.label)}: " if self.label else ""
        return f"- {mark}{label}{inert(self.text if text is None else text)}"


@dataclass(frozen=True, slots=True)
class Dropped:
    """Something that was found and is not in the text, or not all of it."""

    ref: str
    section: str
    reason: str


def inert(text: str) -> str:
    """On one line, with a backslash before each square bracket and each # of a run."""
    flat = " ".join(_UNPRINTABLE.sub(" ", text).split())
    return _HASHES.sub(lambda run: r"\#" * len(run[0]), flat.translate(_ESCAPES))


def when(moment: datetime) -> str:
    return moment.date().isoformat() + ("" if moment.time() == time.min else f" {moment:%H:%M}")
