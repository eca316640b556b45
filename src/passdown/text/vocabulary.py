"""What a text is about: the entities that it names, and its concepts with every way of writing each."""

import itertools
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from passdown.text import analyzer
from passdown.text.analyzer import Unit
from passdown.text.folding import fold, key, narrow
from passdown.text.stopwords import CHINESE, PARTICLES

Form = tuple[str, ...]
"""One way of writing a concept: index terms that must all be present."""

# `\b` fails where an ID touches Chinese, and without a guard `CVD-\d+` fires inside `PECVD-02`.
_ID_START, _ID_END = "(?<![A-Za-z0-9])", r"(?![A-Za-z0-9]|[-_]\d)"
_FROM_DIGIT = re.compile(r"[0-9]\S*")
_NUMERALS = "0-9一二三四五六七八九十百"
_FRAMING = re.compile("|".join(sorted(CHINESE, key=len, reverse=True)))


class Mention(NamedTuple):
    """An entity named in a text. `start` and `end` index `narrow(text)`."""

    name: str
    """The ID as written, or the entity that an alias stands for."""
    kind: str | None
    """The name of the pack's pattern that the entity fits."""
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Concept:
    """A word or a phrase of a text."""

    name: str
    """The same for all synonyms: the terms of the first in their group."""
    written: str
    forms: tuple[Form, ...]
    """As written first, then its synonyms."""
    start: int
    end: int
    kind: str = "word"
    """`word`, `code`, `phrase` for one that the vocabulary lists, or `char` for one character of other Chinese."""

    def found_in(self, terms: Container[str]) -> bool:
        return any(all(term in terms for term in form) for form in self.forms)


class Vocabulary:
    """A pack's ID patterns and synonyms, with a store's own aliases and synonyms."""

    def __init__(
        self,
        id_patterns: Mapping[str, str] | None = None,
        synonyms: Iterable[Sequence[str]] = (),
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        patterns = id_patterns or {}
        self._kinds = {f"id{number}": kind for number, kind in enumerate(patterns)}
        either = "|".join(f"(?P<{group}>{patterns[kind]})" for group, kind in self._kinds.items()) or "(?!)"
        self._id = re.compile(f"{_ID_START}(?:{either}){_ID_END}", re.IGNORECASE)

        self._entity_of = {key(alias): entity for alias, entity in (aliases or {}).items()}
        self._aliases_of: dict[str, list[str]] = defaultdict(list)
        for alias, entity in self._entity_of.items():
            self._aliases_of[key(entity)].append(alias)
        longest_first = sorted(self._entity_of, key=len, reverse=True)
        self._alias = re.compile("|".join(map(_whole, longest_first)), re.IGNORECASE) if longest_first else None
        self._alias_spelt = {alias.replace(" ", ""): entity for alias, entity in self._entity_of.items()}

        self._groups = _merged(synonyms)
        self._longest = {spelt[0]: len(spelt) for spelt in sorted(self._groups, key=len)}

    def ids(self, text: str) -> list[str]:
        """The IDs in a text, as written. Every ID has a digit."""
        return [match[0] for match in self._find_ids(narrow(text))]

    def kind_of(self, name: str) -> str | None:
        """The name of the first pattern that the whole name fits."""
        match = self._id.fullmatch(narrow(name))
        return self._kind(match) if match else None

    def mentions(self, text: str) -> list[Mention]:
        """The IDs and aliases in a text, in order. Where two overlap, the longer counts."""
        text = narrow(text)
        found = [Mention(self.entity(m[0]), self._kind(m), *m.span()) for m in self._find_ids(text)]
        for match in self._alias.finditer(text) if self._alias else ():
            if entity := self._alias_spelt.get(key(match[0]).replace(" ", "")):
                found.insert(0, Mention(entity, self.kind_of(entity), *match.span()))
        kept: list[Mention] = []
        for mention in sorted(found, key=lambda mention: (mention.start, -mention.end)):
            if not kept or mention.start >= kept[-1].end:
                kept.append(mention)
        return kept

    def entity(self, name: str) -> str:
        """The entity that a name stands for: itself, unless it is an alias."""
        return self._entity_of.get(key(name), name)

    def spellings(self, name: str) -> list[str]:
        """The keys of an entity: its own first, then its aliases'."""
        own = key(self.entity(name))
        return [own, *self._aliases_of.get(own, ())]

    def is_about(self, name: str, about: Iterable[str], text: str) -> bool:
        """Whether a memory with these names and this text concerns the entity."""
        spellings = self.spellings(name)
        if any(key(each) in spellings for each in about):
            return True
        return len(spellings) > 1 and any(key(mention.name) == spellings[0] for mention in self.mentions(text))

    def concepts(self, text: str) -> list[Concept]:
        """The concepts of a text in order, without stop words. Their places index `fold(text)`."""
        folded = fold(text)
        units = list(analyzer.units(_FRAMING.sub(lambda match: " " * len(match[0]), folded)))
        spelt = [unit.term for unit in units]
        found: list[Concept] = []
        run: list[Unit] = []
        at = 0
        while at < len(units):
            unit, size = units[at], self._listed(spelt, at)
            loose = not size and unit.kind == "cjk" and unit.term not in PARTICLES
            if run and not (loose and unit.start == run[-1].end):
                found += _characters(run)
                run = []
            if size:
                end, group = units[at + size - 1].end, self._groups[tuple(spelt[at : at + size])]
                forms = tuple(dict.fromkeys([_form(units[at : at + size]), *group]))
                found.append(Concept(" ".join(group[0]), folded[unit.start : end], forms, unit.start, end, "phrase"))
            elif loose:
                run.append(unit)
            elif unit.kind not in ("stop", "cjk"):
                written, kind = folded[unit.start : unit.end], "word" if unit.kind == "word" else "code"
                found.append(Concept(unit.term, written, ((unit.term,),), unit.start, unit.end, kind))
            at += size or 1
        return found + list(_characters(run))

    def _find_ids(self, text: str) -> Iterator[re.Match[str]]:
        # Trying every pattern at every letter is slow: look only at a word with a digit, and the word before it.
        done = 0
        for digits in _FROM_DIGIT.finditer(text):
            space = text.rfind(" ", done, digits.start())
            yield from self._id.finditer(text, max(text.rfind(" ", done, max(space, 0)), done), digits.end())
            done = digits.end()

    def _listed(self, spelt: list[str], at: int) -> int:
        """The length in units of the longest listed phrase that starts here, or 0."""
        longest = min(self._longest.get(spelt[at], 0), len(spelt) - at)
        return next((size for size in range(longest, 0, -1) if tuple(spelt[at : at + size]) in self._groups), 0)

    def _kind(self, match: re.Match[str]) -> str | None:
        return next((kind for group, kind in self._kinds.items() if match[group]), None)


def form_of(phrase: str) -> Form:
    """The index terms that any text holding the phrase has."""
    return _form(list(analyzer.units(fold(phrase))))


def _form(units: list[Unit]) -> Form:
    terms: list[str] = []
    for is_chinese, grouped in itertools.groupby(units, key=lambda unit: unit.kind == "cjk"):
        run = list(grouped)
        if is_chinese:
            pairs = [a.term + b.term for a, b in itertools.pairwise(run) if a.end == b.start]
            terms += pairs or [unit.term for unit in run if unit.term not in PARTICLES]
        else:
            terms += [unit.term for unit in run if unit.kind != "stop"]
    return tuple(terms)


def _characters(run: list[Unit]) -> Iterator[Concept]:
    """Unlisted Chinese has no word boundaries: a character is found through a pair that holds it.

    Words are mostly two characters long, so a run of odd length has one left over at an even place.
    """
    for at, unit in enumerate(run):
        forms: list[Form] = [(a.term + b.term,) for a, b in itertools.pairwise(run[max(at - 1, 0) : at + 2])]
        if len(run) % 2 and not at % 2:
            forms.append((unit.term,))
        yield Concept(unit.term, unit.term, tuple(forms), unit.start, unit.end, "char")


def _merged(synonyms: Iterable[Sequence[str]]) -> dict[tuple[str, ...], list[Form]]:
    """Each phrase's group. Groups that share a phrase are one group."""
    groups: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
    forms: dict[tuple[str, ...], Form] = {}
    for phrases in synonyms:
        listed = []
        for phrase in phrases:
            units = list(analyzer.units(fold(phrase)))
            if form := _form(units):
                listed.append(spelt := tuple(unit.term for unit in units))
                forms[spelt] = form
        members = list(dict.fromkeys([*(known for spelt in listed for known in groups.get(spelt, ())), *listed]))
        groups.update(dict.fromkeys(members, members))
    return {spelt: [forms[member] for member in members] for spelt, members in groups.items()}


def _whole(alias: str) -> str:
    """A pattern for an alias that does not fire inside a longer name: 3号刻蚀机 is not in 13号刻蚀机."""
    before = ""
    if re.match(f"[{_NUMERALS}]", alias):
        before = f"(?<![A-Za-z{_NUMERALS}])(?<![A-Za-z0-9][-.])"
    elif alias[0].isascii():
        before = _ID_START
    spaced = r"\s*".join(map(re.escape, re.findall(r"[a-z0-9]+|\S", alias)))
    return before + spaced + (_ID_END if alias[-1].isascii() else "")
