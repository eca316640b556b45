"""Statements that an entity's attribute has a value, and which of them supersedes which."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from passdown.glossary import Language
from passdown.metabolism.consolidation.content import Content, Contents
from passdown.metabolism.consolidation.phrasing import Phrasing
from passdown.records import Memory
from passdown.text import clauses, quantities
from passdown.text.analyzer import stem
from passdown.text.folding import key, narrow
from passdown.text.sentences import is_question
from passdown.text.stopwords import ENGLISH, PARTICLES

UNSURE, READING, MOVED, CERTAIN = range(4)
"""How sure a statement is to replace an earlier one: qualified by other words; perhaps only a reading; perhaps a
reading, but said to be new; a setting, or said to have been changed."""

_LONGEST_TEXT, _LONGEST_CLAUSE = 400, 140
_LONGEST_NAME = 4
"""Words or Chinese characters in a value that is no amount."""
_DIGIT = re.compile(r"\d")
_DAYS = {"week": 7, "周": 7, "month": 30, "个月": 30, "year": 365, "年": 365}
_COUNTED = re.compile(r"\d[\d.]*(?: |[^ -~])(?![\d号])")
_UNIT = re.compile(r"[a-z°%/23]*|[^ -~]{1,2}")


class Value(NamedTuple):
    """What is kept of a statement, to compare it with its neighbours."""

    sureness: int
    told: str
    """The amount as written, without its unit; or the name."""
    amount: str
    """In the base unit."""
    dimension: str
    alone: bool
    """Whether the memory says nothing else, so that retiring it hides nothing."""
    record: bool
    """A work order or a row of a file. It tells what happened then, and is never out of date."""

    def equals(self, other: "Value") -> bool:
        if self.dimension and other.dimension:
            return (self.amount, self.dimension) == (other.amount, other.dimension)
        return self.told == other.told


class Statement(NamedTuple):
    entities: frozenset[str]
    attribute: tuple[str, ...]
    value: Value


def supersedes(new: Value, old: Value) -> bool:
    """Whether it is certain that a later, different value puts an earlier one out of date."""
    comparable = new.dimension == old.dimension or not (new.dimension and old.dimension)
    sure = new.sureness == CERTAIN or (new.sureness == MOVED and old.sureness != CERTAIN)
    return sure and comparable and old.alone and old.sureness != UNSURE


def fate(old: Value, later: Sequence[tuple[str, Value]]) -> tuple[str, str] | None:
    """The relation of a statement to the first later one that supersedes it, or else that differs from it."""
    differing = [(name, value) for name, value in later if not (old.record or value.equals(old))]
    for name, value in differing:
        if supersedes(value, old):
            return "superseded_by", name
    return ("conflicts_with", differing[0][0]) if differing else None


class Statements:
    """Finds statements by the pack's patterns."""

    def __init__(self, phrasing: Phrasing, language: Language, contents: Contents) -> None:
        self._vocabulary, self._contents = language.vocabulary, contents
        self._patterns = [
            (form, pattern)
            for form in ("changed", "now", "stated", "bare")
            for pattern in phrasing.patterns(form, "subject", "value")
        ]
        either = "|".join(f"(?:{each.pattern})" for each in phrasing.patterns("asides")) or "(?!)"
        either += f"|{phrasing.any_of('talk').pattern}:?"
        self._aside = re.compile(rf"^(?:{either})(?: |$|(?<=[^ -~]))|(?: |(?=[^ -~]))(?:{either})$")
        self._setting, self._limit = phrasing.any_of("settings"), phrasing.any_of("limits")
        self._unnamed, self._mine = phrasing.any_of("settings", "unnamed"), phrasing.any_of("first_person")
        self._reading, self._hedge = phrasing.any_of("readings"), phrasing.any_of("hedges")
        self._verb = phrasing.any_of("verbs")
        self._known = {
            self._words(spelling): name
            for name, attribute in language.pack.table("attributes").items()
            for spelling in (name, *attribute.get("names", ()))
        }
        self._single = {self._attribute(name) for name in phrasing.words("single")}
        self._cues = {name for words, known in self._known.items() if (known,) in self._single for name in words}
        self._cues.update(*self._single, *(contents.of(each).words for each in phrasing.words("settings", "limits")))

    def of(self, memory: Memory, content: Content, tools: Sequence[str], *, record: bool) -> list[Statement]:
        cued = not self._cues.isdisjoint(content.words)
        valued = content.numbers or len(content.ids) > 1
        if len(memory.text) > _LONGEST_TEXT or not (cued or (valued and self._verb.search(key(memory.text)))):
            return []
        said = [self._aside.sub("", " ".join(clause.text.split())) for clause in clauses.split(memory.text)]
        read = [
            (text, next(self._read(text, memory, tools, cued=cued), None))
            for text in said
            if text and len(text) <= _LONGEST_CLAUSE
        ]
        found = [statement for _, statement in read if statement]
        if not found or is_question(memory.text) or self._hedge.search(key(memory.text)):
            return []
        others = any(self._contents.of(text).clauses for text, statement in read if not statement)
        others |= any(len(text) > _LONGEST_CLAUSE for text in said)
        unsure = others or not memory.dated
        alone = len(found) == 1 and not (others or memory.pinned)
        return [
            each._replace(
                value=each.value._replace(
                    sureness=UNSURE if unsure or not each.entities else each.value.sureness, alone=alone, record=record
                )
            )
            for each in found
            # Among other words, or in a work order, what may be a reading is taken for one.
            if each.value.sureness == CERTAIN or not (others or record)
        ]

    def _read(self, clause: str, memory: Memory, tools: Sequence[str], *, cued: bool) -> Iterator[Statement]:
        """`cued` is whether the text has any word of a setting or of an attribute in `single`."""
        for form, pattern in self._patterns if cued or _DIGIT.search(clause) else ():
            if (form == "bare" and not cued) or not (match := pattern.fullmatch(clause)):
                continue
            subject, written = f"{match['subject']} {match.groupdict().get('attribute') or ''}", match["value"].strip()
            amount = _amount(written)
            if not (amount or _may_be_a_name(written, memory.text, changed=form == "changed")):
                continue
            entities, attribute = self._subject(subject, written, memory, tools)
            single = attribute in self._single
            setting = single or bool(self._setting.search(subject) or self._limit.search(subject))
            if not attribute or self._reading.search(clause) or (form == "bare" and not setting):
                continue
            if single or not amount:
                content = self._contents.of(written)
                if not (setting or (content.ids and not content.clauses)) or content.denied or content.moods:
                    continue
                name = " ".join([*content.ids, *(token.name for said in content.clauses for token in said)])
                amount = name, name, ""
            sureness = CERTAIN if setting or form == "changed" else MOVED if form == "now" else READING
            if entities or len(attribute) > 1:
                yield Statement(entities, attribute, Value(sureness, *amount, alone=True, record=False))

    def _subject(
        self, subject: str, value: str, memory: Memory, tools: Sequence[str]
    ) -> tuple[frozenset[str], tuple[str, ...]]:
        """Whose attribute it is, and which. Any other word, such as "on night shift", makes it another attribute."""
        vocabulary = self._vocabulary
        in_text = set(map(key, vocabulary.ids(memory.text)))
        given = {key(vocabulary.entity(name)) for name in memory.about if key(name) not in in_text}
        named = {key(each.name) for each in vocabulary.mentions(subject)}
        named = named or {key(tool) for tool in tools} - {key(each.name) for each in vocabulary.mentions(value)}
        if self._mine.match(subject) and (person := memory.speaker or memory.user):
            named.add(f"\0{person}")
        for name in given:
            subject = re.sub(rf"(?<![a-z0-9]){re.escape(name)}(?:'s)?(?![a-z0-9])", " ", subject)
        if self._setting.search(subject) and not self._contents.of(self._unnamed.sub(" ", subject)).clauses:
            return frozenset(named | given), ("setting",)
        return frozenset(named | given), self._attribute(subject)

    def _attribute(self, subject: str) -> tuple[str, ...]:
        words = self._words(subject)
        return (self._known[words],) if words in self._known else words

    def _words(self, subject: str) -> tuple[str, ...]:
        # "chamber a" has lost its capital, and is not "chamber".
        content = self._contents.of(re.sub(r"(?<=\w )a\b", "A", self._unnamed.sub(" ", key(subject))))
        tokens = (token for clause in content.clauses for token in clause)
        # In "the pressure was not changed to", all but the verb is taken for the subject.
        stated = not (content.denied or content.moods - {"request"})
        return tuple(sorted({token.name for token in tokens if token.role != "pivot"})) if stated else ()


def _amount(written: str) -> tuple[str, str, str] | None:
    """As written, in the base unit, and its dimension."""
    if (spec := quantities.spec_of(written)) is None:
        return None
    days = _DAYS.get(stem(spec.unit))
    unit = quantities.Unit("time", days * 86_400) if days else quantities.unit_named(spec.unit)
    if not (unit or _UNIT.fullmatch(spec.unit)):
        return None
    factor, offset = (unit.factor, unit.offset) if unit else (1, 0)
    ends = spec.target, spec.low, spec.high
    told = "|".join("" if end is None else f"{end:.12g}" for end in ends)
    amount = "|".join("" if end is None else f"{end * factor + offset:.12g}" for end in ends)
    return told, amount, unit.dimension if unit else stem(spec.unit)


def _may_be_a_name(value: str, text: str, *, changed: bool) -> bool:
    """In "the owner is on leave" and "the firmware is old", what follows "is" names nothing."""
    words = value.split()
    if _COUNTED.match(value):  # "5 mTorr higher", "2 years old"
        return False
    if not value.isascii():
        chinese = [char for char in value if not char.isascii()]
        return len(chinese) <= _LONGEST_NAME and PARTICLES.isdisjoint(chinese)
    if len(words) > _LONGEST_NAME or not ENGLISH.isdisjoint(words[1:]) or words[0] in ENGLISH - {"the"}:
        return False
    if changed or any(char.isdigit() or char == "@" for char in value):
        return True
    text = narrow(text)
    start = text.casefold().rfind(value)
    return start >= 0 and text[start : start + len(value)].istitle()
