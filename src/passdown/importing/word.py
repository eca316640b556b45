"""A Word document as headings and paragraphs."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn

from passdown.errors import InvalidInput
from passdown.importing import limits, prose
from passdown.importing.sections import Block

_HEADING = re.compile(r"(?:heading|标题) ?(\d)", re.IGNORECASE)
_MARKS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_PARAGRAPH, _TABLE, _TEXT = qn("w:p"), qn("w:tbl"), qn("w:t")
_NOT_SHOWN = (qn("w:del"), qn("w:moveFrom"), "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")
_LONGEST_BOLD_HEADING = 60
_SPLIT_POWER = re.compile(r"(?<=\^[-+−–\d])\^|(?<=\^[-+−–]\d)\^")
"""Word may cut one superscript into several runs."""
_WIDEST = 63
"""Columns in a Word table."""
_EQUATION = {qn("m:sup"): "^{}", qn("m:num"): "{}", qn("m:den"): "/{}"}
_SYMBOLS = dict(zip(b"\x6d\x57\x44\xb0\xb1\xa3\xb3\xb4\x2d\xae", "µΩΔ°±≤≥×-→", strict=True))
"""What Insert Symbol writes in the Symbol font. Without its µ, 5 µm would read as 5 m."""


def blocks(path: Path) -> list[Block]:
    try:
        with zipfile.ZipFile(path) as archive:
            limits.check_unzipped(archive)
        document = docx.Document(str(path))
        styles = {style.style_id: style for style in document.styles}
        found = list(_blocks(document.element.body, styles))
        # A controlled document often has its number and revision only at the head of its pages.
        parts = [each.target_part for each in document.part.rels.values() if each.reltype == RELATIONSHIP_TYPE.HEADER]
        heads = [part.element for part in parts]
        head = "\n".join(dict.fromkeys(filter(None, (" ".join(_text(each).split()) for each in heads))))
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
    marked = prose.with_headings([block for block, _ in found])
    at = int(bool(marked) and marked[0].level is not None)
    return [*marked[:at], Block(head), *marked[at:]] if head and marked else marked


def _blocks(parent: Any, styles: dict[str, Any]) -> Iterator[tuple[Block, bool]]:
    """Each block, and whether it is a short line all in bold.

    This walks the XML, since python-docx passes over tracked insertions, content controls and text boxes.
    """
    for element in parent:
        if element.tag == _TABLE:
            yield Block("\n".join(map(" | ".join, _rows(element)))), False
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
    if element.tag in (_TEXT, qn("m:t")):
        return str(element.text or "")
    if element.tag == qn("w:sym"):
        code = int(element.get(qn("w:char"), "0"), 16) % 256
        return _SYMBOLS.get(code, "") if element.get(qn("w:font")) == "Symbol" else ""
    text = _MARKS.get(element.tag) or "".join(map(_text, element)) + "\n" * (element.tag == _PARAGRAPH)
    if element.tag in _EQUATION:
        return _EQUATION[element.tag].format(text if text.lstrip("-−").isalnum() else f"({text})") if text else ""
    if element.tag == _PARAGRAPH:
        return _SPLIT_POWER.sub("", text)
    return _as_shown(element, text) if element.tag == qn("w:r") and element.rPr is not None else text


def _as_shown(run: Any, text: str) -> str:
    """Formatting that changes the meaning: without it 10⁻⁹ reads as 10-9, and a struck-out value as if it held."""
    style = run.rPr
    if any(each is not None and each.val for each in (style.vanish, style.strike, style.dstrike)):
        return ""
    return prose.raised(text) if style.superscript else text


def _rows(table: Any) -> Iterator[list[str]]:
    """Each cell stays under its header, and one that is merged downwards counts for each of its rows."""
    above: list[str] = []
    for row in table.tr_lst:
        cells = [""] * min(row.grid_before, _WIDEST)
        for cell in row.xpath("w:tc | w:sdt/w:sdtContent/w:tc"):
            is_merged = cell.vMerge == "continue" and len(cells) < len(above)
            cells.append(above[len(cells)] if is_merged else " ".join(_text(cell).split()))
            cells += [""] * (min(cell.grid_span, _WIDEST) - 1)
        yield (above := cells)
