"""Erasing a user or some memories: from the tables in one transaction, then from the files."""

import logging
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Protocol

from passdown import checks
from passdown.errors import InvalidInput, Unavailable
from passdown.ledger import redaction
from passdown.memories.memories import Target
from passdown.parts import Parts
from passdown.records import Memory
from passdown.text import analyzer

logger = logging.getLogger("passdown")


class Erasable(Protocol):
    """A part that keeps state."""

    def erasable(self, user: str | None, ids: Collection[str]) -> Iterable[int]:
        """Its events that belong to the user, or hold anything of the memories with these IDs."""


@dataclass(frozen=True, slots=True)
class Erasure:
    memories: int
    """Including session turns, and whatever was derived from an erased memory."""
    facts: int
    """Entries in the history of the profile."""
    events: int
    authors_blanked: int
    """Shared records that stay, without their author."""


def erase(parts: Parts, user: str | None, ids: str | Memory | Collection[str | Memory]) -> Erasure:
    checks.optional_name(user, "user")
    if not isinstance(ids, Memory | Collection):
        raise InvalidInput(f"ids must be a list of IDs or refs, not {type(ids).__name__}")
    named = [ids] if isinstance(ids, str | Memory) else list(ids)
    if user is None and not named:
        raise InvalidInput("say what to erase: a user, or the IDs of memories")
    stateful: list[Erasable] = [parts.facts, parts.memories, parts.glossary]
    with parts.database.write():
        found = [parts.memories.get(Target(name)).id for name in named]
        kinds, authors = redaction.redact(
            parts.log, {seq for part in stateful for seq in part.erasable(user, found)}, user
        )
    try:
        _clean_files(parts)
    except Unavailable as error:
        raise Unavailable(
            f"the records are erased from the tables, but not yet from the files: {error}. "
            "That is tried again whenever the store is opened"
        ) from error
    facts = sum(count for kind, count in kinds.items() if kind.startswith("fact."))
    return Erasure(kinds["memory.added"], facts, kinds.total(), authors)


def resume(parts: Parts) -> None:
    """Finish an erasure that a crash or a lock cut short."""
    try:
        _clean_files(parts)
    except Unavailable as error:
        logger.warning("An erasure has not yet reached the files: %s", error)


def _clean_files(parts: Parts) -> None:
    if erasure := redaction.unfinished(parts.log):
        analyzer.forget()
        parts.index.rebuild()  # a deleted document's terms stay readable in its segment
        if parts.settings.scrub:
            parts.database.scrub()
        redaction.finish(parts.log, erasure)
