"""An answer as it is put together: lines from the templates, and the records that they quote."""

import json
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, time, timedelta
from functools import cache
from pathlib import Path
from string import Template

from passdown.assistant.desk import Desk
from passdown.assistant.question import Question
from passdown.errors import InvalidInput
from passdown.records import Answer, Citation, Fact, Memory
from passdown.sessions.turns import is_turn
from passdown.text import quantities
from passdown.text.folding import fold, is_chinese
from passdown.text.periods import Period

LANGUAGES = ("en", "zh")
_LONGEST_QUOTE, _LONGEST_CELL, _MOST_CELLS = 400, 40, 5
_PLURAL = re.compile(r"(?<![\d,.])1 (job|row|order|record|day|asset|note|earlier question)s\b")
_MADE_UP_REF = re.compile(r"row-[0-9a-f]{8,}(?:#\d+)?")


@cache
def templates() -> dict[str, list[str]]:
    """Each reply in English and Chinese."""
    return tomllib.loads((Path(__file__).parent / "replies.toml").read_text(encoding="utf-8"))


def language_of(question: Question, note: Mapping[str, object] | None, desk: Desk) -> str:
    """The message's; for one that has only names or is a command, the last round's, or else the profile's."""
    if language := question.language or (note and note.get("language")):
        return str(language)
    card = desk.parts.facts.profile(desk.user)
    preferred = next((fold(str(fact.value)) for name, fact in card.items() if fold(name) in ("language", "语言")), "")
    return "zh" if preferred.startswith(("zh", "chinese", "中", "汉", "简")) else "en"


class Reply:
    def __init__(self, desk: Desk, language: str) -> None:
        self._desk, self.language = desk, language
        self._lines: list[str] = []
        self._passing: set[str] = set()
        self._cited: dict[tuple[str, datetime | None], Citation] = {}
        self.source = "memory"
        self.found = True
        """False when it only says that nothing matches, so that another kind of answer may be tried."""
        self.quoted: Memory | None = None
        """The one record that it is about, for a follow-up such as "what did that cost?"."""

    def answer(self) -> Answer:
        return Answer("\n".join(self._lines), self.source, tuple(self._cited.values()))

    def kept(self) -> Answer:
        """The answer as its session stores it."""
        text = "\n".join(line for line in self._lines if line not in self._passing)
        return replace(self.answer(), text=text or "…")

    @contextmanager
    def in_passing(self) -> Iterator[None]:
        """For lines that hold another person's ID or words. They are not stored, where no erasure would find them."""
        start = len(self._lines)
        yield
        self._passing.update(self._lines[start:])

    def say(self, template: str, /, **values: object) -> None:
        self._lines.append(self.words(template, **values))

    def add(self, line: str) -> None:
        self._lines.append(line)

    def extend(self, other: "Reply") -> None:
        self._lines += other._lines
        self._cited |= other._cited
        self.source, self.found, self.quoted = other.source, other.found, other.quoted

    @contextmanager
    def without_repeats(self) -> Iterator[None]:
        """Of an answer that opens as an earlier one did, or by quoting its record again, keep only what is new."""
        said = list(self._lines)
        yield
        added = self._lines[len(said) :]
        again = {*said, *(self.words("that_order", quote=line) for line in said)}
        if next((line for line in added if not line.startswith(("(", "（"))), None) in again:
            self._lines = [*said, *(line for line in added if line not in again)]

    def words(self, template: str, /, **values: object) -> str:
        pair = self._desk.pack.words("replies", template) or templates()[template]
        if len(pair) != len(LANGUAGES):
            raise InvalidInput(f"pack {self._desk.pack.name}: replies.{template} must be [English, Chinese]")
        said = Template(pair[LANGUAGES.index(self.language)])
        # Numbers go in first, so that "1 jobs" can be mended without touching anybody's text.
        counts = {name: f"{value:,}" for name, value in values.items() if isinstance(value, int)}
        return Template(_PLURAL.sub(r"1 \1", said.safe_substitute(counts))).safe_substitute(values)

    def cite(self, records: Iterable[Fact | Memory | Citation]) -> None:
        for record in records:
            citation = record if isinstance(record, Citation) else Citation.of(record)
            self._cited.setdefault((citation.id or citation.ref, citation.at), citation)

    def quote(self, rows: Sequence[Memory]) -> str:
        """One job on one line: its date, asset, text and columns, and where each of its rows is."""
        self.cite(rows)
        memory = rows[0]
        asset = self._desk.asset_of(memory)
        text = clipped(" | ".join(filter(None, map(str.strip, memory.text[: 2 * _LONGEST_QUOTE].splitlines()))))
        cells = [] if is_turn(memory) else self._cells(memory, text)
        return " ".join(
            filter(
                None,
                [
                    self.date_of(memory),
                    asset if asset and fold(asset) not in self._named_in(text) else "",
                    f"“{text}”",
                    f"({', '.join(cells)})" if cells else "",
                    f"[{self.place(rows)}]",
                ],
            )
        )

    def place(self, rows: Sequence[Memory]) -> str:
        memory = rows[0]
        if is_turn(memory):
            return self.words("your_note")
        refs = [row.ref for row in rows[:3] if row.ref and not _is_made_up(row.ref, row)]
        places = sorted((row.location for row in rows[:3] if row.location), key=lambda place: place.line or 0)
        lines = [f"{each.line}" if each.line and each.file == places[0].file else f"{each}" for each in places[1:]]
        said = [*dict.fromkeys(refs), *map(str, places[:1]), *lines] or [memory.id]
        return ", ".join(said) + (f"; {self.words('identical', rows=len(rows))}" if len(rows) > 1 else "")

    def date_of(self, memory: Memory) -> str:
        return day(memory.at) if memory.dated else self.words("undated")

    def fact(self, fact: Fact) -> str:
        """A value with the time that it holds for, and its source."""
        self.cite([fact])
        ended = day(fact.valid_to) if fact.valid_to and fact.valid_to <= self._desk.now else ""
        form = "from_to" if ended else "from_later" if fact.valid_from > self._desk.now else "from"
        held = self.words(form, start=day(fact.valid_from), end=ended)
        place = fact.location or fact.source or f"{fact.subject}/{fact.attribute}"
        return self.words("valued", value=value_of(fact.value), held=held, place=place)

    def attribute(self, name: str) -> str:
        return self._desk.lexicon.label(name, self.language)

    def period(self, period: Period, *, bare: bool = False) -> str:
        start, end = period.start, period.end
        last = end and day(end - timedelta(days=1) if end.time() == time.min else end)
        if not (start and end):
            return self.words("since", start=day(start)) if start else self.words("up_to", end=last)
        for form, suffix in (("%Y", "-12-31"), ("%Y-%m", ""), ("%Y-%m-%d", "")):
            name, after = start.strftime(form), end.strftime(form)
            whole = (start - timedelta(microseconds=1)).strftime(form) != name != after
            if whole and f"{last}".startswith(name + suffix):
                return (
                    name if bare else self.words("on" if len(name) > 7 else "in_year" if suffix else "in", period=name)
                )
        return self.words("from_to", start=day(start), end=last)

    def example(self, examples: Iterable[str]) -> str | None:
        """The first that is in its language."""
        return next((each for each in examples if is_chinese(each) == (self.language == "zh")), None)

    def listed(self, items: Iterable[object]) -> str:
        return ("、" if self.language == "zh" else ", ").join(map(str, items))

    def _named_in(self, text: str) -> list[str]:
        return [fold(name) for name in self._desk.vocabulary.ids(text)]

    @staticmethod
    def _cells(memory: Memory, text: str) -> list[str]:
        cells = (
            (name, value) for name, value in memory.meta.items() if value not in (None, "") and f"{name}:" not in text
        )
        return [f"{name} {clipped(value_of(value), _LONGEST_CELL)}" for name, value in cells][:_MOST_CELLS]


def _is_made_up(ref: str, memory: Memory) -> bool:
    """Whether an import made the ref up, so that the file and line say more."""
    return bool(memory.location and (_MADE_UP_REF.fullmatch(ref) or (memory.kind == "knowledge" and "#" in ref)))


def day(moment: datetime) -> str:
    """A date, with its time of day if it has one."""
    return moment.date().isoformat() if moment.time() == time.min else moment.isoformat(" ", "minutes")[:16]


def value_of(value: object) -> str:
    if isinstance(value, dict) and value.keys() == {"value", "unit"}:
        return f"{value_of(value['value'])} {value['unit']}"
    return clipped(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), 2000)


def amount(value: float) -> str:
    """A sum or an average as a planner writes it: 1,043,769.75."""
    if abs(value) < 1 or value == int(value):
        return f"{int(value):,}" if value == int(value) else quantities.shown(value)
    return f"{value:,.2f}"


def clipped(text: str, longest: int = _LONGEST_QUOTE) -> str:
    return text if len(text) <= longest else text[:longest].rstrip() + "…"
