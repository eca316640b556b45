"""Numbers written in words, in English and Chinese."""

import re

_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_WORDS = {word: at for at, word in enumerate(f"{_ONES} seventeen eighteen nineteen".split(" "))} | {
    word: 10 * at for at, word in enumerate(("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty"), 2)
}
_WORDS["ninety"] = 90
_DIGITS = {char: at for at, char in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}
_PLACES = {"十": 10, "百": 100, "千": 1000}
SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "k": 1e3, "万": 1e4, "亿": 1e8}

_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
ENGLISH = (
    rf"(?:{_WORD})(?:(?:[- ]|(?<=dred)[ ]and[ ])(?:{_WORD}|hundred|thousand|million)){{0,8}}(?:[ ]and[ ]a[ ]half)?"
)
CHINESE = "[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]{0,15}(?:点[零〇一二三四五六七八九]{1,6})?"


def value(written: str) -> float:
    """Of digits, or of what `ENGLISH` or `CHINESE` matches."""
    if written[0].isdecimal():
        return float(written.replace(",", ""))
    return _english(written.lower()) if written.isascii() else _chinese(written)


def _english(written: str) -> float:
    total = group = 0.0
    for word in re.split("[- ]", written):
        if word in SCALES:
            total, group = total + group * SCALES[word], 0
        else:
            group = group * 100 if word == "hundred" else group + _WORDS.get(word, 0)
    return total + group + written.endswith("half") / 2


def _chinese(written: str) -> float:
    whole, _, fraction = written.partition("点")
    total = group = digits = place = 0.0
    for char in whole:
        if char in _DIGITS:
            digits = digits * 10 + _DIGITS[char]
        elif char in _PLACES:
            group, digits, place = group + (digits or 1) * _PLACES[char], 0, _PLACES[char]
        else:
            total, group, digits, place = total + (group + digits) * SCALES[char], 0, 0, SCALES[char]
    if place >= 100 and whole[-2:-1] not in _DIGITS:
        digits *= place / 10  # 五百八 is 580, and 五百零八 is 508
    return total + group + digits + float("0." + "".join(str(_DIGITS[char]) for char in fraction))
