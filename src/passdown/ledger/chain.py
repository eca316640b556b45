"""How events are hashed and chained, and the state row that each one yields.

A header holds no content and no name, only salted hashes of the body and of the author. Either can be erased,
along with its salt, and the chain still verifies.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from typing import Any, NamedTuple, Self

from sqlalchemy import Table

from passdown.checks import to_json
from passdown.errors import InvalidInput
from passdown.storage import tables
from passdown.storage.backend import NO_HASH

_FROM_HEADER = 4  # tenant, seq, recorded, author


@dataclass(frozen=True, slots=True)
class Head:
    """The end of a ledger. Its hash vouches for every event up to there."""

    seq: int = 0
    hash: str = NO_HASH

    def __str__(self) -> str:
        return f"{self.seq}:{self.hash}"

    @classmethod
    def parse(cls, text: str) -> Self:
        seq, _, digest = text.strip().partition(":")
        if not (seq.isascii() and seq.isdigit() and len(seq) < 19 and len(digest) == len(NO_HASH)):
            raise InvalidInput(f"a ledger head is a number, a colon and 64 hex digits; got {text!r:.90}")
        return cls(int(seq), digest.lower())


class Change(NamedTuple):
    """An event before it has its place in the chain."""

    kind: str
    body: Mapping[str, Any]
    """Values for the columns of the kind's table."""
    author: str | None = None


class Event(NamedTuple):
    """A row of the events table."""

    tenant: str
    seq: int
    recorded: int
    author: str | None
    kind: str
    body: str | None
    body_salt: str | None
    body_hash: str
    author_salt: str | None
    author_hash: str | None
    hash: str


def salted(salt: str | None, content: str) -> str:
    return sha256(f"{salt}{content}".encode()).hexdigest()


def chained(previous: str, seq: int, recorded: int, kind: str, body_hash: str, author_hash: str | None) -> str:
    return sha256(f"{previous}\n{seq}\n{recorded}\n{kind}\n{body_hash}\n{author_hash or ''}".encode()).hexdigest()


def seal(change: Change, tenant: str, seq: int, recorded: int, previous: str) -> Event:
    kind, author, body = change.kind, change.author, to_json(change.body)
    # Salts must be unguessable, or an erased phone number could be found again by trying them all.
    body_salt = os.urandom(16).hex()
    author_salt = author and os.urandom(16).hex()
    body_hash, author_hash = salted(body_salt, body), author and salted(author_salt, author)
    digest = chained(previous, seq, recorded, kind, body_hash, author_hash)
    return Event(tenant, seq, recorded, author, kind, body, body_salt, body_hash, author_salt, author_hash, digest)


def flaw(event: Event, previous: Head) -> str | None:
    """Why the event cannot follow this head, if it cannot."""
    if event.seq != previous.seq + 1:
        return "it is missing"
    if event.hash != chained(previous.hash, event.seq, event.recorded, event.kind, event.body_hash, event.author_hash):
        return "its header was edited or moved"
    if event.body is not None and salted(event.body_salt, event.body) != event.body_hash:
        return "its body was edited"
    if event.author is not None and salted(event.author_salt, event.author) != event.author_hash:
        return "its author was edited"
    return None


@cache
def table_of(kind: str) -> Table:
    return tables.STATE[kind.partition(".")[0]]


def state_row(event: Event, body: Mapping[str, Any]) -> list[Any]:
    blank, places = _layout(event.kind)
    row = [*event[:_FROM_HEADER], *blank]
    for name, value in body.items():
        place, is_json = places[name]
        row[place] = to_json(value) if is_json else value
    return row


@cache
def _layout(kind: str) -> tuple[tuple[None, ...], dict[str, tuple[int, bool]]]:
    columns = list(enumerate(table_of(kind).columns))[_FROM_HEADER:]
    return (None,) * len(columns), {column.name: (place, "json" in column.info) for place, column in columns}
