"""A memory as the index holds it: words to score, tags to filter by, and numbers to rank with."""

import json
import zlib
from typing import Any, NamedTuple

from sqlalchemy import select

from passdown.checks import to_json
from passdown.memories.rows import number_of
from passdown.storage.database import Row, mine
from passdown.storage.tables import memories
from passdown.text.analyzer import joined_terms
from passdown.text.folding import key
from passdown.text.times import LATEST

VERSION = 2
"""Raised whenever a document changes shape, so that existing indexes are rebuilt."""

# A tag starts with "#", which no word does.
EVERY, PRIVATE, HEARSAY, RETIRED, PINNED = "#*", "#?private", "#?hearsay", "#?retired", "#?pinned"
ORIGIN = "#o"
ENTITY, REF, USER, KIND, SOURCE, THREAD, AUTHOR, CLAIM, META = "#e", "#r", "#u", "#k", "#s", "#t", "#a", "#c", "#m"

_LONGEST_META = 100
_READ = """seq recorded author id replaces text at about ref source claim kind owner thread position speaker meta
    hearsay retired_at pinned origin"""
SOURCE_ROWS = select(*(memories.c[name] for name in _READ.split())).where(mine(memories))


class Traits(NamedTuple):
    """What ranking may know of a memory without fetching it."""

    seq: int
    number: int
    at: int
    thread: int
    """A digest of the thread's name, or 0."""
    position: int
    speaker: int
    length: int
    hearsay: int


class Document(NamedTuple):
    traits: Traits
    words: str
    tags: list[str]
    recorded: int
    until: int
    """When it is retired."""
    replaces: bool


def code(name: str | None) -> int:
    if name is None:
        return 0
    encoded = name.encode()
    return (zlib.crc32(encoded) << 31 ^ zlib.crc32(encoded[::-1])) + 1


def meta_tag(name: str, value: Any) -> str | None:
    """The tag for a short, plain value. Others are only checked once their row is fetched."""
    if isinstance(value, list | dict) or (isinstance(value, str) and len(value) > _LONGEST_META):
        return None
    return META + to_json([name, int(value) if isinstance(value, float) and value.is_integer() else value])


def document(row: Row) -> Document:
    """From a row of `SOURCE_ROWS`."""
    seq, recorded, author, memory_id, replaces, text, at, about, ref, source, claim, kind, owner, *rest = row
    thread, position, speaker, meta, hearsay, retired_at, pinned, origin = rest
    words, tags = joined_terms(text), [EVERY, KIND + kind, ORIGIN + origin]
    if about:
        names = json.loads(about)
        tags += [ENTITY + key(name) for name in names]
        words += joined_terms(" ".join(name for name in names if name not in text))
    if ref:
        tags.append(REF + key(ref))
    if owner:
        tags += [PRIVATE, USER + owner]
    if source:
        tags.append(SOURCE + source)
    if thread:
        tags.append(THREAD + thread)
    if author:
        tags.append(AUTHOR + author)
    if claim:
        tags.append(CLAIM + claim)
    if hearsay:
        tags.append(HEARSAY)
    if pinned:
        tags.append(PINNED)
    if retired_at is not None:
        tags.append(RETIRED)
    if meta:
        tags += filter(None, (meta_tag(*item) for item in json.loads(meta).items()))
    voice = code(speaker and key(speaker))
    traits = Traits(seq, number_of(memory_id), at, code(thread), position or 0, voice, words.count(" "), hearsay or 0)
    return Document(traits, words, tags, recorded, LATEST + 1 if retired_at is None else retired_at, bool(replaces))
