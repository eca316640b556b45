"""Slips of the hand: which strings may be a mistyped word, and when one is too common to be a slip."""

import re
from collections.abc import Mapping

from passdown.text import typos
from passdown.text.analyzer import stem

_SHORTEST = 5
"""Among shorter words nearly every slip is another word: CLAM and CLAMP, HOSE and HOUSE."""
_LONGEST = 24
_ALWAYS_RARE = 3
_RARER = 8
_WORD = re.compile(rf"(?<![a-z0-9/-])[a-z]{{{_SHORTEST},{_LONGEST}}}(?![a-z0-9]|-\d)", re.IGNORECASE)


def slips(word: str) -> set[str]:
    """The slips that are safe to count as the word: recall, which only ranks, also tries short ones and endings."""
    word = word[:-1] if word.endswith("s") and stem(word[:-1]) == stem(word) else word  # HOSES is as short as HOSE
    near = typos.slips(word) if _WORD.fullmatch(word) else ()
    return {
        slip
        for slip in near
        if len(slip) >= _SHORTEST and stem(slip) != stem(word) and slip != word[:-1] and slip[:-1] != word
    }


def most_for_a_slip(frequency: int) -> int:
    """How many records may have a slip of a word that this many have. One that is commoner is a word of its own."""
    return max(_ALWAYS_RARE, frequency // _RARER)


def respelt(text: str, right: Mapping[str, str]) -> str:
    """The text with each word whose stem is a known slip put right."""
    return _WORD.sub(lambda match: right.get(stem(match[0].lower()), match[0]), text) if right else text


def slips_in(text: str, right: Mapping[str, str]) -> set[str]:
    return {word.lower() for word in _WORD.findall(text) if stem(word.lower()) in right}
