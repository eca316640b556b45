"""The assets, lots and orders that a message names: IDs, aliases, and plain names such as "B" or "Boiler 2"."""

import itertools
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from passdown.text.folding import CJK
from passdown.text.stopwords import ENGLISH
from passdown.text.vocabulary import Vocabulary

Known = Callable[[Collection[str]], Mapping[str, str]]
"""Given names in any case: the stored spelling of each that a record is about."""

_PIECE = re.compile(rf"[{CJK}]|[^\W_{CJK}]+|#")
_MOST_PIECES, _LONGEST_NAME, _MOST_CHARACTERS = 200, 8, 60
_JOINED_BEFORE, _JOINED_AFTER = re.compile(r"[A-Za-z0-9][-/]$"), re.compile(r"[-/.]\d")
_AFTER_AN_ARTICLE = re.compile(r" (?:costs?|first|last|break|need|spend|fail|blow)\b", re.IGNORECASE)
_NUMBERED = re.compile(r"([^\W\d]+(?: [a-z]+)?)[-_ ]?(?:#|no\.? ?)?(\d+[a-z]?)", re.IGNORECASE)
_NUMBER_FIRST = re.compile(r"(\d+|[一二三四五六七八九十]) ?[号#] ?(\w+)")
_NUMBER = re.compile(r"\d+")
_SIBLINGS = ("1", "2", "3", "4", "01", "02", "03", "101")
_AFTER_A_NAME = re.compile(
    r"\s*(?:$|[^\w\s/-]|[^\x00-\x7f]|(?:last|first|ever|have|had|has|costs?|in|and|or|vs|versus|than|since|is|was|for"
    r"|gets?|got|been|spend|need|compared?|between|during|with|to|over|before|after|break|fail|suffer|lose|blow)\b)",
    re.IGNORECASE,
)
_CHINESE_NUMBERS = {char: str(at) for at, char in enumerate("一二三四五六七八九十", 1)}


class Name(NamedTuple):
    name: str
    kind: str | None = None
    known: bool = True
    span: tuple[int, int] = (0, 0)


def find(text: str, vocabulary: Vocabulary, known: Known, nouns: Sequence[str]) -> list[Name]:
    """The names in a half-width text, in order. `nouns` are what people call an asset."""
    mentions = vocabulary.mentions(text)
    stretches = list(_stretches(text, tuple(nouns)))
    written = {*(each.name for each in mentions), *(text[slice(*span)] for span, _ in stretches)}
    spellings = {each: _spellings(each) for each in written}
    siblings = {each: _siblings(each) for each in written}
    exists = known({name for names in (*spellings.values(), *siblings.values()) for name in names})
    stored = {each: next(filter(None, map(exists.get, names)), None) for each, names in spellings.items()}

    found = [Name(stored[m.name] or m.name, m.kind, bool(stored[m.name]), (m.start, m.end)) for m in mentions]
    for span, called in stretches:
        said = text[slice(*span)]
        if len(said) == 1 and said.isascii() and said.isalpha():
            named, sure = _letter(text, span[0], called)
            shaped = sure and not stored[said] and bool(known("abc"))
            said = said.upper() if not stored[said] else said
        else:
            named = said.lower() not in ENGLISH and (called or not said.isdecimal() or len(said) >= 5)
            shaped = any(name in exists for name in siblings[said])
        if named and (name := stored.get(text[slice(*span)])):
            found.append(Name(name, vocabulary.kind_of(name), True, span))
        elif named and shaped:
            found.append(Name(said, None, False, span))
    kept: list[Name] = []
    for each in sorted(found, key=lambda name: (name.span[0], -name.span[1], not name.known)):
        if not kept or each.span[0] >= kept[-1].span[1]:
            kept.append(each)
    return kept


def look_alikes(name: str, known: Known) -> list[str]:
    """The known names that differ from this one only in leading zeros."""
    if not (match := _NUMBERED.fullmatch(name)):
        return []
    padded = (name[: match.start(2)] + match[2].lstrip("0").rjust(width, "0") for width in range(1, 5))
    return sorted(set(known({each for spelt in padded for each in _spellings(spelt)}).values()))


def _stretches(text: str, nouns: tuple[str, ...]) -> Iterator[tuple[tuple[int, int], bool]]:
    """Each run of words that could be a name, and whether it follows a word such as "excavator"."""
    pieces = [match.span() for match in itertools.islice(_PIECE.finditer(text), _MOST_PIECES)]
    for at, (start, _) in enumerate(pieces):
        if _JOINED_BEFORE.search(text, max(start - 2, 0), start):
            continue
        called = text[:start].rstrip(" #").lower().removesuffix("s").endswith(nouns)
        for _, end in pieces[at : at + _LONGEST_NAME]:
            if end - start <= _MOST_CHARACTERS and not _JOINED_AFTER.match(text, end):
                yield (start, end), called


def _spellings(name: str) -> list[str]:
    """ETCH 03 and etch03 are ETCH-03. ETCH-3 is not: digits are never guessed at."""
    if match := _NUMBERED.fullmatch(name):
        return [name, *(joint.join(match.groups()) for joint in ("-", " ", "", "_", " #"))]
    if match := _NUMBER_FIRST.fullmatch(name):
        number = _CHINESE_NUMBERS.get(match[1], match[1])
        return [name, f"{number}号{match[2]}", f"{number}#{match[2]}", f"#{number}{match[2]}"]
    return [name] if name.isascii() else [name, name.replace(" ", "")]


def _siblings(name: str) -> list[str]:
    """Names of the same shape: where there is a Boiler 2, "Boiler 9" is an unknown name and not two words."""
    numbers = _NUMBER.findall(name)
    if len(numbers) != 1 or len(numbers[0]) > 3 or not (_NUMBERED.fullmatch(name) or re.match(r"\d+ ?[号#]\w", name)):
        return []
    return [each for number in _SIBLINGS for each in _spellings(_NUMBER.sub(number, name))]


def _letter(text: str, at: int, called: bool) -> tuple[bool, bool]:
    """Whether a letter is a name if there is one so called, and whether it is one even if there is none.

    It is in "did A", "excavator a" and "b's", and not in "a leak", "A/C" or "250 C".
    """
    letter, before, after = text[at], text[:at], text[at + 1 :]
    if re.match(r"[-/&+][^\W\d]|\.[^\W\d]\b|\+", after) or re.search(r"(?:\w['&.]|°|\b\d{1,3} ?)$", before[-5:]):
        return False, False
    placed = bool(_AFTER_A_NAME.match(after))
    capital = letter.isupper() and not text.isupper() and bool(before.strip())
    if letter in "iI":
        return called and capital and placed, False
    if letter in "aA" and not capital:
        article = _AFTER_AN_ARTICLE.match(after) and not re.search(r"\b(?:did|does|has|was) $", before[-6:].lower())
        return placed and (called or not article), False
    return True, called or (capital and placed)
