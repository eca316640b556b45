"""Which words of a store are one slip of the finger away from a word, and no word in their own right."""

import string
from collections.abc import Mapping
from functools import lru_cache

_SHORTEST, _SHORT, _LONGEST = 4, 5, 20
_RARE, _TIMES_RARER = 3, 4
"""A typo occurs at most so often, or a fiftieth as often as the word, and is so many times rarer than the word."""
_MOST = 6
_VOWELS = "aeiouy"


def variants(word: str, own: int, near: Mapping[str, int]) -> list[str]:
    """Given a word's frequency and its slips': those that misspell it, or that it misspells.

    Two words that are both common are never each other's typo.
    """
    found = [
        other
        for other, count in near.items()
        if not own or _misspells(own, count) or (len(word) > _SHORTEST and _misspells(count, own))
    ]
    return sorted(found, key=lambda other: (-near[other], other))[: _MOST if own else 1]


def _misspells(rare: int, common: int) -> bool:
    return rare <= max(_RARE, common // 50) and rare * _TIMES_RARER <= common


def may_slip(word: str) -> bool:
    """Codes, numbers and short words, such as sides, are always meant as written."""
    return _SHORTEST <= len(word) <= _LONGEST and word.isascii() and word.isalpha()


@lru_cache(maxsize=128)
def slips(word: str) -> frozenset[str]:
    """A letter dropped, added or swapped with the next, or a wrong vowel. The first letter is rarely wrong.

    Another consonant makes a different word (filter, fitter), as does a short word's last letter (clam, clamp).
    """
    size, letters = len(word), string.ascii_lowercase
    cuts = [(word[:at], word[at:]) for at in range(1, size)]
    found = [head + tail[1] + tail[0] + tail[2:] for head, tail in cuts[:-1]]
    found += [head + letter + tail for head, tail in cuts for letter in letters]
    if size > _SHORTEST:
        found += [head + tail[1:] for head, tail in (cuts if size > _SHORT + 1 else cuts[:-1])]
    if size > _SHORT:
        found += [head + vowel + tail[1:] for head, tail in cuts if tail[0] in _VOWELS for vowel in _VOWELS]
        found += [word + letter for letter in letters]
    return frozenset(found) - {word}
