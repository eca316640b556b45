"""The kinds of evidence that callers hold, as one kind."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import TYPE_CHECKING

from passdown import checks
from passdown.errors import InvalidInput
from passdown.records import Citation, Fact, Hit, Memory
from passdown.text.times import Calendar
from passdown.verifier.verdict import Evidence

if TYPE_CHECKING:
    from passdown.context.compiler import Context

MOST_ITEMS = 5000
_LINE = re.compile(r"- \[(?P<mark>(?:\\[\[\]]|[^\]])*+)\] (?P<text>.*)")
_ESCAPE = re.compile(r"\\([\[\]［］#])")
# The label names the tool that was asked about only to say that the record is not about it.
_NOT_ABOUT = re.compile(r"(on another \w+ \([^(),]*+), not [^()]*+\)")
_AS_OF = re.compile(r"- (?:the world as of|only what was known by): (.+)")
_HELD_THEN = "held then, since retired: "


def gathered(given: object, calendar: Calendar) -> list[tuple[Evidence, datetime | None]]:
    """Each item, with the time that it was chosen for if that is not now."""
    from passdown.context.compiler import Context

    if isinstance(given, Mapping):
        given = [Evidence(checks.name(mark, "a mark"), text) for mark, text in given.items()]
    elif isinstance(given, str | bytes) or not isinstance(given, Iterable):
        given = [given]
    found: list[tuple[Evidence, datetime | None]] = []
    for each in given:
        found += _of_context(each, calendar) if isinstance(each, Context) else [(_of_record(each), None)]
        if len(found) > MOST_ITEMS:
            raise InvalidInput(f"there are more than {MOST_ITEMS:,} items of evidence")
    return found


def described(record: Fact | Memory) -> str:
    """All that a record says, with its dates, names and columns."""
    if isinstance(record, Fact):
        until = f" to {_moment(record.valid_to)}" if record.valid_to else ""
        value = record.value if isinstance(record.value, str) else checks.to_json(record.value)
        return f"{record.subject} {record.attribute}, from {_moment(record.valid_from)}{until}: {value}"
    cells = [f"{name}: {value}" for name, value in record.meta.items() if isinstance(value, str | int | float)]
    label = ", ".join([_moment(record.at) if record.dated else "undated", *record.about])
    return "\n".join([f"{label}: {record.text}", *cells])


def _moment(moment: datetime) -> str:
    return moment.isoformat(" ", "minutes")[:16].removesuffix(" 00:00")


def _of_record(record: object) -> Evidence:
    record = record.memory if isinstance(record, Hit) else record
    if isinstance(record, Fact | Memory):
        citation = Citation.of(record)
        return Evidence(citation.ref, described(record), citation)
    if isinstance(record, Citation):
        return Evidence(record.ref, f"{_moment(record.at)}: {record.text}" if record.at else record.text, record)
    if not isinstance(record, Evidence):
        raise InvalidInput(
            "evidence must be a Context, a mapping from marks to texts, or a list of facts, memories, hits or "
            f"citations; got {type(record).__name__}"
        )
    if not isinstance(record.text, str) or record.text.strip():  # a probe may print nothing
        checks.text(
            record.text if not isinstance(record.text, str) else record.text.replace("\0", " "),
            f"the text of [{record.mark}]",
        )
    return record


def _of_context(context: "Context", calendar: Calendar) -> Iterator[tuple[Evidence, datetime | None]]:
    """What the model saw of each record, which may be an excerpt."""
    as_of = next(filter(None, map(_AS_OF.fullmatch, context.sections.get("state", ()))), None)
    at = calendar.show(calendar.end(as_of[1])) if as_of else None
    lines = filter(None, (_LINE.fullmatch(line) for lines in context.sections.values() for line in lines))
    for line, citation in zip(lines, context.citations, strict=False):
        text = _NOT_ABOUT.sub(r"\1)", _ESCAPE.sub(r"\1", line["text"]), count=1)
        then = citation.at if _HELD_THEN in text.partition(": ")[0] + ": " else None
        yield Evidence(_ESCAPE.sub(r"\1", line["mark"]), text, citation), at or then
