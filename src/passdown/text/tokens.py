"""How many tokens a text may take, erring on the high side, without a tokenizer."""

import math
import re
from functools import lru_cache

_PIECE = re.compile(
    r"(?P<word>[A-Z]?[a-z]++)|(?P<capitals>[A-Z]+(?![a-z]))|(?P<number>\ ?[0-9]++)|(?P<space>\ (?=[!-~]))|.", re.DOTALL
)
_VOWEL = re.compile("[aeiouy]", re.IGNORECASE)
_COMMON_CHINESE = 1.5
_LONGEST_WORD = 20


def estimate(text: str) -> int:
    """At least what the tokenizers of current chat models count for ordinary text. docs/context.md has the figures.

    Each digit and mark is a token, as it is to Qwen; a rare character or an emoji is a token for each of its bytes.
    """
    return math.ceil(sum(_cost(piece[0], piece.lastgroup) for piece in _PIECE.finditer(text)))


def _cost(piece: str, kind: str | None) -> float:
    if kind == "word":
        pronounceable = len(piece) <= _LONGEST_WORD and len(_VOWEL.findall(piece)) * 4 >= len(piece)
        return math.ceil(len(piece) / (4 if pronounceable else 1.5))
    if kind == "capitals":
        return math.ceil((len(piece) + 1) / 2)
    if kind == "number":
        return len(piece)
    return 0 if kind == "space" else _character(piece)


@lru_cache(maxsize=8192)
def _character(char: str) -> float:
    # GB 2312 lists punctuation, then the 3,755 commonest characters, which tokenizers have learnt.
    code = char.encode("gb2312", "ignore")
    if len(code) == 2 and (0xB0 <= code[0] <= 0xD7 or char in "，。、：；！？（）“”《》"):
        return _COMMON_CHINESE
    return len(char.encode(errors="replace"))
