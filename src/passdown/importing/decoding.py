"""A text file's lines, in whatever encoding it was saved."""

import codecs
import re
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path

from passdown.errors import InvalidInput
from passdown.importing.limits import MAX_LINE, MB

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_LEGACY = ["gb18030", "big5", "cp1252", "cp932", "cp1251"]
_SAMPLE = 65_536


def encoding_of(path: Path, warn: Callable[[str], None]) -> str:
    with path.open("rb") as file:
        start = file.read(_SAMPLE)
        if marked := next((name for mark, name in _MARKS.items() if start.startswith(mark)), None):
            return marked
        even, odd = start[0::2].count(0), start[1::2].count(0)
        if max(even, odd) > 4 * min(even, odd) + len(start) // 50:
            return "utf-16-le" if odd > even else "utf-16-be"
        if (even or odd) and not _is_utf8(start):  # Chinese in UTF-16 has few zero bytes, but its line ends have them
            breaks, wide = max((start.decode(name, "ignore").count("\n"), name) for name in ("utf-16-le", "utf-16-be"))
            if breaks:
                return wide
        file.seek(0)
        foreign = next((block for block in iter(lambda: b"".join(file.readlines(MB)), b"") if not _is_utf8(block)), b"")
    if not foreign:
        return "utf-8"
    sample = b"\n".join(line for line in foreign.splitlines() if not line.isascii())
    # A statistical detector needs more text than a short sheet has; everyday Chinese is within GB2312.
    if _mostly(sample, "gb2312", 0.9):
        return "gb18030"
    from charset_normalizer import from_bytes

    runs = re.findall(rb"[\x80-\xff]+", sample)
    if _mostly(sample, "cp1252", 1) and sum(map(len, runs)) < 1.4 * len(runs):  # accents stand alone among letters
        guess = "cp1252"
    else:
        best = from_bytes(sample, cp_isolation=_LEGACY, threshold=1.0).best()
        guess = best.encoding if best else "utf-8"
    warn(f"it is not UTF-8, and was read as {guess}; if its text looks wrong, undo and give --encoding")
    return guess


def lines(path: Path, encoding: str) -> Generator[str, None, None]:
    """Each line, ending in a plain newline."""
    with path.open(encoding=encoding, errors="surrogateescape") as file:
        number = 0
        try:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE + 1), ""), 1):
                if len(line) > MAX_LINE:
                    raise InvalidInput(f"line {number} has more than {MAX_LINE:,} characters, which is the limit")
                if not line.isascii():
                    line.encode()
                yield line.lstrip("\ufeff").rstrip("\x1a")
        except UnicodeError:
            raise InvalidInput(
                f"line {max(number, 1)} is not valid {encoding}; save the file as UTF-8, or give --encoding"
            ) from None


def _is_utf8(block: bytes) -> bool:
    """Damaged UTF-8 counts, so that the damage is reported and the rest is not read as something else."""
    return _mostly(block, "utf-8", 0.8)


def _mostly(sample: bytes, encoding: str, share: float) -> bool:
    """Whether that share of what is not ASCII can be decoded."""
    text = sample.decode(encoding, "replace")
    return text.count("\ufffd") <= (1 - share) * (len(text) - len(text.encode("ascii", "ignore")))
