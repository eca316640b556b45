"""Text as index terms: stemmed words, whole codes and shorthand, and Chinese as characters and overlapping pairs."""

import re
import threading
import zlib
from collections.abc import Iterator
from functools import lru_cache
from string import punctuation
from typing import NamedTuple

import Stemmer

from passdown.text.folding import CJK, fold
from passdown.text.inflections import BASE
from passdown.text.stopwords import ENGLISH, PARTICLES

VERSION = 2
"""Raised whenever `terms` changes, so that existing indexes are rebuilt."""

_UNIT = re.compile(
    rf"""(?P<cjk>[{CJK}]+)
    | (?P<amount>\d++(?:\.\d++)?+)(?=[a-z]{{2,}}+(?![a-z0-9]|[-_]\d))                       # the 500 of 500mtorr
    | (?P<code>(?:[a-z]++[-_])?[a-z]*+\d[a-z0-9]*+(?:(?:[-_/.:]|,(?=\d{{3}}\b))\d[a-z0-9]*+)*)  # etch-03, 10.0.0.1
    | (?P<short>[a-z][-/.][a-z]++(?![0-9]|-\d)|[a-z](?:\+\+|\#)(?![a-z0-9]))                # l/h, o-ring, c++
    | (?P<word>[^\W\d_{CJK}]+(?:['’][a-z]{{1,2}}(?![a-z]))?)
    | (?P<symbol>[\u2600-\u27bf\U0001f000-\U0001faff])""",
    re.VERBOSE,
)
_LETTERS = re.compile(r"[a-z]{3,}|[a-z]{2}(?!\d\d)")  # RF1 is about RF, but the model RH120 has no right-hand side
_NUMBERED = re.compile(r"[a-z]+[-_]?(\d{1,3})")
_LONGEST_TERM = 64
_MEMO_SIZE, _LONGEST_MEMO = 200_000, 24

_stemmers = threading.local()  # a Stemmer is not safe to share


class Unit(NamedTuple):
    """A word, a code or one Chinese character, with its place in the folded text."""

    term: str
    kind: str
    """`word`, `stop`, `code`, `short`, `symbol` or `cjk`."""
    start: int
    end: int


def stem(word: str) -> str:
    try:
        stemmer = _stemmers.english
    except AttributeError:
        stemmer = _stemmers.english = Stemmer.Stemmer("english", 0)
    return str(stemmer.stemWord(word))


def units(folded: str) -> Iterator[Unit]:
    """The units of text that is already folded, in order."""
    for match in _UNIT.finditer(folded):
        found, (start, end) = match[0], match.span()
        if match.lastgroup == "cjk":
            yield from (Unit(char, "cjk", at, at + 1) for at, char in enumerate(found, start))
        else:
            yield Unit(*_term(found, match.lastgroup), start, end)


def terms(text: str) -> list[str]:
    """Every term under which the text is found, repeats included."""
    return joined_terms(text).split()


def joined_terms(text: str) -> str:
    """`terms`, separated by spaces."""
    return "".join(map(_memo.__getitem__, text.split()))


def forget() -> None:
    """Empty the memo, which holds pieces of the texts that it has seen."""
    _memo.clear()
    _term.cache_clear()


def holds_literally(text: str, wanted: str) -> bool:
    """Whether the text has these very characters, other than inside a longer word."""
    before, after = ("(?<![a-z])" * wanted[:1].isalpha(), "(?![a-z])" * wanted[-1:].isalpha())
    return wanted in text and re.search(before + re.escape(wanted) + after, text) is not None


@lru_cache(maxsize=4096)
def _term(found: str, kind: str | None) -> tuple[str, str]:
    if len(found) > _LONGEST_TERM:
        return f"{found[:40]}~{zlib.crc32(found.encode()):x}", "code"
    if kind == "word":
        word, _, ending = found.replace("’", "'").partition("'")
        if word in ENGLISH or ending == "t":
            return found, "stop"
        return stem(BASE.get(word, word)), "word"
    if kind == "short":
        return (f"{found[0]}/{stem(found[2:])}" if found[-1].isalpha() else found), "short"
    return found.replace(",", ""), "symbol" if kind == "symbol" else "code"


def _chunk_terms(chunk: str) -> Iterator[str]:
    for match in _UNIT.finditer(fold(chunk)):
        found = match[0]
        if match.lastgroup == "cjk":
            yield from (char for char in found if char not in PARTICLES)
            yield from map(str.__add__, found, found[1:])
            continue
        term, kind = _term(found, match.lastgroup)
        if kind != "stop":
            yield term
        # The parts let "etch" find ETCH-03 and "ring" find O-ring. A query for the whole asks for the whole.
        if kind == "short" and len(found) > 4:
            yield term[2:]
        elif kind == "code" and len(found) <= _LONGEST_TERM:
            yield from (stem(part) for part in _LETTERS.findall(found) if part not in ENGLISH)
            if numbered := _NUMBERED.fullmatch(found):
                yield numbered[1]


class _Memo(dict[str, str]):
    """The terms of each space-delimited chunk. Most chunks of a large text have been seen before."""

    def __missing__(self, chunk: str) -> str:
        word = chunk.strip(punctuation).lower()
        if not (chunk.isascii() and word.isalpha() and 1 < len(word) <= _LONGEST_MEMO):
            found = "".join([f"{term} " for term in _chunk_terms(chunk)])
        elif word != chunk:
            found = self[word]
        else:
            found = "" if word in ENGLISH else f"{stem(BASE.get(word, word))} "
        if len(chunk) <= _LONGEST_MEMO:
            if len(self) >= _MEMO_SIZE:
                self.clear()
            self[chunk] = found
        return found


_memo = _Memo()
