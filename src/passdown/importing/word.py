"""A Word document as headings and paragraphs."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.oxml.ns import qn

from passdown.errors import InvalidInput
from passdown.importing import limits, prose
from passdown.importing.sections import Block

_HEADING = re.compile(r"(?:heading|标题) ?(\d)", re.IGNORECASE)
_MARKS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_PARAGRAPH, _TABLE, _TEXT = qn("w:p"), qn("w:tbl"), qn("w:t")
_NOT_SHOWN = (qn("w:del"), qn("w:moveFrom"), "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")
_LONGEST_BOLD_HEADING = 60


def blocks(path: Path) -> list[Block]:
    try:
        with zipfile.ZipFile(path) as archive:
            limits.check_unzipped(archive)
        document = docx.Document(str(path))
        styles = {style.style_id: style for style in document.styles}
        found = list(_blocks(document.element.body, styles))
    except InvalidInput:
        raise
    except Exception as error:  # a damaged file makes the zip and XML parsers raise nearly anything
        raise InvalidInput(
            f"it cannot be read as a DOCX file; it may be damaged or have a password ({error})"
        ) from error
    if not any(block.level for block, _ in found):
        found = [(block._replace(level=1) if bold and block.level is None else block, bold) for block, bold in found]
        if found and found[0][1]:
            found[0] = found[0][0]._replace(level=0), True
    return prose.with_headings([block for block, _ in found])


def _blocks(parent: Any, styles: dict[str, Any]) -> Iterator[tuple[Block, bool]]:
    """Each block, and whether it is a short line all in bold.

    This walks the XML, since python-docx passes over tracked insertions, content controls and text boxes.
    """
    for element in parent:
        if element.tag == _TABLE:
            rows = (" | ".join(map(_cell, row.iterchildren(qn("w:tc")))) for row in element.iterchildren(qn("w:tr")))
            yield Block("\n".join(rows)), False
        elif element.tag != _PARAGRAPH:
            yield from _blocks(element, styles)
        elif text := _text(element).strip():
            style = styles.get(element.style)
            if style is not None and (style.name or "").lower().startswith("toc"):
                continue
            level = _level(element, style)
            bold = all(run.xpath("w:rPr/w:b[not(@w:val='0')]") for run in element.xpath(".//w:r[w:t]"))
            short = len(text) <= _LONGEST_BOLD_HEADING and text[-1] not in ".。!！"
            yield Block(text if level is not None or bold else _bullet(element, style) + text, level), bold and short


def _bullet(paragraph: Any, style: Any) -> str:
    """Word does not store the number of a list's item. A dash keeps the list without inventing one."""
    listed = paragraph.xpath("w:pPr/w:numPr") or (style is not None and style.element.xpath("w:pPr/w:numPr"))
    return "- " if listed else ""


def _level(paragraph: Any, style: Any) -> int | None:
    outline = paragraph.xpath("w:pPr/w:outlineLvl/@w:val")
    for _ in range(10):  # styles may be based on each other in a circle
        if outline or style is None:
            break
        if (style.name or "").lower() == "title":
            return 0
        if named := _HEADING.fullmatch(style.name or ""):
            return int(named[1])
        outline, style = style.element.xpath("w:pPr/w:outlineLvl/@w:val"), getattr(style, "base_style", None)
    return int(outline[0]) + 1 if outline and int(outline[0]) < 9 else None


def _text(element: Any) -> str:
    if element.tag in _NOT_SHOWN or element.tag == qn("w:pPr"):
        return ""
    if element.tag == _TEXT:
        return str(element.text or "")
    return _MARKS.get(element.tag) or "".join(map(_text, element)) + "\n" * (element.tag == _PARAGRAPH)


def _cell(element: Any) -> str:
    return " ".join(_text(element).split())
