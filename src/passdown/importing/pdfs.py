"""A PDF's text layer as headings and paragraphs, each with its page."""

import logging
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pypdf import PageObject, PdfReader

from passdown.errors import InvalidInput
from passdown.importing import prose
from passdown.importing.sections import Block
from passdown.text.folding import CJK

_LARGER = 1.12
"""How much larger than the body's type a heading's is."""
_PAGE_NUMBER = re.compile(r"(?:page |第 ?|- ?)\d+(?: ?(?:of|/) ?\d+| ?页.{0,10}| ?-)?|\d+ ?/ ?\d+", re.IGNORECASE)
_PAGE_NAMED = re.compile(r"\bpage:? ?\d+|第 ?\d+ ?页", re.IGNORECASE)
_POWER_OF_TEN = re.compile(r"(?<![\d.])10 ?$")
_CHINESE = re.compile(f"[{CJK}]")
_SHORTEST_FULL_LINE = 50
"""In letters, of which a Chinese character takes the room of two."""
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_Line = tuple[str, float]

# Its complaints would go to stderr, naming no file. Those that matter are raised.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def blocks(path: Path, warn: Callable[[str], None]) -> Iterator[Block]:
    try:
        with PdfReader(path) as reader:
            locked = reader.is_encrypted and not reader.decrypt("")
            pages = [] if locked else [_lines(page) for page in reader.pages]
    except Exception as error:  # a damaged file makes the parser raise nearly anything
        raise InvalidInput(f"it cannot be read as a PDF: {error}") from error
    if locked:
        raise InvalidInput("it has a password; save a copy without one")
    blank = [str(number) for number, lines in enumerate(pages, 1) if not lines]
    if len(blank) == len(pages):
        raise InvalidInput("it has no text layer, as a scan has none; run it through OCR first")
    if blank:
        warn(f"these pages have no text layer, and were left out: {', '.join(blank[:20])}{' ...' * (len(blank) > 20)}")
    sizes: Counter[float] = Counter()
    for text, size in (line for lines in pages for line in lines):
        sizes[size] += len(text)
    body = sizes.most_common(1)[0][0]
    levels = {size: level for level, size in enumerate(sorted(sizes, reverse=True), 1) if size > body * _LARGER}
    marked: list[Block] = []
    for number, lines in enumerate(_without_margins(pages), 1):
        for text, size in _unwrapped(lines):
            level = levels.get(size)
            if level and marked and (marked[-1].level, marked[-1].page) == (level, number):
                if not prose.is_numbered(text):  # a heading that wraps
                    text = f"{marked.pop().text} {text}"
                elif len(marked) == 1 and not prose.is_numbered(marked[0].text):  # a title no larger than the headings
                    marked[0] = marked[0]._replace(level=0)
            marked.append(Block(text, level, page=number))
    return prose.paragraphs(prose.with_headings(marked))


def _unwrapped(lines: list[_Line]) -> list[_Line]:
    """Chinese is broken at the margin even within a word, which would then not be found."""
    widths = [len(text) + len(_CHINESE.findall(text)) for text, _ in lines]
    full = max([_SHORTEST_FULL_LINE, *(0.9 * width for width in widths)])
    joined = lines[:1]
    for (text, size), width in zip(lines[1:], widths, strict=False):
        before, its_size = joined[-1]
        is_cut = width >= full and size == its_size and _CHINESE.match(before[-1]) and not prose.is_numbered(text)
        if is_cut and (_CHINESE.match(text) or text[0] in "，。、；："):
            joined[-1] = before + text, size
        else:
            joined.append((text, size))
    return joined


def _lines(page: PageObject) -> list[_Line]:
    """Each line, with the size of its smallest type."""
    lines: list[_Line] = [("", math.inf)]

    def visit(text: str, matrix: list[float], text_matrix: list[float], _font: Any, size: float) -> None:
        shown = round(size * math.hypot(*text_matrix[2:4]) * math.hypot(*matrix[2:4]) * 2) / 2
        for at, part in enumerate(text.split("\n")):
            if at:
                lines.append(("", math.inf))
            before, smallest = lines[-1]
            if shown < smallest < math.inf and _POWER_OF_TEN.search(before[-20:]):
                lines[-1] = before.rstrip() + prose.raised(part.lstrip()), smallest
            else:
                lines[-1] = before + part, min(smallest, shown if part.strip() else math.inf)

    page.extract_text(visitor_text=visit)
    return [(text.strip().translate(_LIGATURES), size) for text, size in lines if text.strip()]


def _without_margins(pages: list[list[_Line]]) -> Iterator[list[_Line]]:
    """Without page numbers, and with a running head or foot on its first page only."""
    edges = Counter(text for lines in pages for text in {_unpaged(text) for text, _ in lines[:2] + lines[-2:]})

    def is_margin(text: str, number: int) -> bool:
        is_paged = _unpaged(text) != text
        is_running = edges[_unpaged(text)] >= max(2 if is_paged else 3, 0.8 * len(pages))
        return text == str(number) or bool(_PAGE_NUMBER.fullmatch(text)) or (is_running and (number > 1 or is_paged))

    for number, lines in enumerate(pages, 1):
        yield [line for at, line in enumerate(lines) if 2 <= at < len(lines) - 2 or not is_margin(line[0], number)]


def _unpaged(text: str) -> str:
    return _PAGE_NAMED.sub("", text)
