"""The spellings under which two strings count as the same."""

import re
import unicodedata

_DASHES = re.compile("[\u2010-\u2013\u2212]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufe0f\ufeff]")

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0002fa1f"
"""For a character class: the scripts that are read as overlapping pairs."""
_CHINESE = re.compile(f"[{CJK}]")


def is_chinese(text: str) -> bool:
    return _CHINESE.search(text) is not None


def narrow(text: str) -> str:
    """Half-width, with plain hyphens and no invisible characters. Case is kept."""
    if text.isascii():
        return text
    return _INVISIBLE.sub("", _DASHES.sub("-", unicodedata.normalize("NFKC", text)))


def fold(text: str) -> str:
    """Without case or width."""
    return narrow(text).casefold()


def key(name: str) -> str:
    """What an entity, subject or attribute is looked up by: folded, with single spaces."""
    return " ".join(fold(name).split())
