"""A PDF's text layer as headings and paragraphs, each with its page."""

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

_LARGER = 1.12
"""How much larger than the body's type a heading's is."""
_PAGE_NUMBER = re.compile(r"(?:page |第 ?|- ?)\d+(?: ?(?:of|/) ?\d+| ?页.{0,10}| ?-)?|\d+ ?/ ?\d+", re.IGNORECASE)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_Line = tuple[str, float]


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
        for text, size in lines:
            level = levels.get(size)
            if level and marked and (marked[-1].level, marked[-1].page) == (level, number):  # a heading that wraps
                text = f"{marked.pop().text} {text}"
            marked.append(Block(text, level, page=number))
    return prose.paragraphs(prose.with_headings(marked))


def _lines(page: PageObject) -> list[_Line]:
    """Each line, with the size of its smallest type."""
    lines: list[_Line] = [("", math.inf)]

    def visit(text: str, matrix: list[float], text_matrix: list[float], _font: Any, size: float) -> None:
        shown = round(size * math.hypot(*text_matrix[2:4]) * math.hypot(*matrix[2:4]) * 2) / 2
        for at, part in enumerate(text.split("\n")):
            if at:
                lines.append(("", math.inf))
            lines[-1] = lines[-1][0] + part, min(lines[-1][1], shown if part.strip() else math.inf)

    page.extract_text(visitor_text=visit)
    return [(text.strip().translate(_LIGATURES), size) for text, size in lines if text.strip()]


def _without_margins(pages: list[list[_Line]]) -> Iterator[list[_Line]]:
    """Without page numbers, and with a running head or foot on its first page only."""
    edges = Counter(text for lines in pages for text in {text for text, _ in lines[:2] + lines[-2:]})
    running = {text for text, count in edges.items() if count >= max(3, 0.8 * len(pages))}
    for number, lines in enumerate(pages, 1):
        yield [
            (text, size)
            for at, (text, size) in enumerate(lines)
            if 2 <= at < len(lines) - 2
            or not (text == str(number) or _PAGE_NUMBER.fullmatch(text) or (number > 1 and text in running))
        ]
