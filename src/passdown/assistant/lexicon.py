"""A text as tokens, each with the part that it plays in a work order: a thing, a side, an action or a fault."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from passdown.errors import InvalidInput
from passdown.glossary import Language
from passdown.packs import Pack
from passdown.text import analyzer
from passdown.text.folding import fold
from passdown.text.vocabulary import Vocabulary

THING, SIDE, ACTION, FAULT, CODE, STOP, TRAILING, WELL, MEASURE = (
    "thing",
    "side",
    "action",
    "fault",
    "code",
    "stop",
    "trailing",
    "well",
    "measure",
)
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|_")
_ACRONYM = re.compile(r"\b[b-df-hj-np-tv-xz]{2,3}\b(?!\))")
_BRACKETED = re.compile(r"[(\[（].*?[)\]）]")

Phrase = tuple[str, ...]


class Token(NamedTuple):
    name: str
    """The same for all synonyms; for an action, a fault or a measure, the name of its list in the pack."""
    role: str
    written: str
    start: int
    end: int
    word: str
    """The same for all synonyms, whatever its role."""
    loose: bool = False
    """One Chinese character of a word that no list has."""
    planned: bool = False
    """An action that an order only intends."""

    def is_a(self, name: str) -> bool:
        """A dry pump is a pump."""
        return name in (self.name, self.word) or self.word.endswith(f" {name}")


class Lexicon:
    """A pack's `answers` table, read with the store's synonyms."""

    def __init__(self, pack: Pack, synonyms: Sequence[Sequence[str]] = ()) -> None:
        self._pack = pack
        shorthand = [[word, *others] for word, others in self._lists("shorthand").items()]
        self._groups = [*pack.synonyms, *synonyms, *shorthand]
        self._vocabulary = Vocabulary(None, self._groups)
        self._shorthand = {self.phrase(group[0]): group for group in shorthand}
        self.assets, self.not_assets, self.batches, self.whole, self.looking, self.signs = (
            pack.words("answers", name) for name in ("assets", "not_assets", "batches", "whole", "looking", "signs")
        )
        self.fix_headers = [fold(word) for word in pack.words("answers", "fix_headers")]
        self.problem_headers = [fold(word) for word in pack.words("answers", "problem_headers")]
        self.places, self.pieces, self.assemblies, self.media = (
            {" ".join(self.phrase(word)) for word in pack.words("answers", name)}
            for name in ("places", "pieces", "assemblies", "media")
        )
        self.akin = self._lists("akin")
        self._plain = {fold(word) for word in pack.words("answers", "plain")}
        self._includes = self._lists("includes")
        self._members = {ACTION: self._lists("actions"), FAULT: self._lists("faults")}
        self._sides = {side: {self.phrase(word)[0] for word in also} for side, also in self._lists("sides").items()}

        self._roles: dict[Phrase, tuple[str, str | None]] = {}
        for role, words in (
            (THING, [word for word in self._plain if len(self.phrase(word)) > 1]),
            (TRAILING, [*pack.words("answers", "trailing"), *pack.words("answers", "places")]),
            (WELL, pack.words("answers", "well")),
            (SIDE, [*self._sides, *(word for also in self._sides.values() for word in also)]),
        ):
            self._roles |= {self.phrase(word): (role, None) for word in words}
        for role, lists in (*self._members.items(), (MEASURE, self._lists("measures"))):
            for name, words in lists.items():
                self._roles |= {self.phrase(word): (role, name) for word in (name, *words)}
        self._longest = max(map(len, self._roles), default=1)
        self._spelt_attributes = [[name, *each.get("names", [])] for name, each in pack.table("attributes").items()]
        self._attributes = [set(map(self.words, spellings)) for spellings in self._spelt_attributes]

    @staticmethod
    def of(language: Language) -> "Lexicon":
        if (found := _BUILT.get(language.vocabulary)) is None:
            found = _BUILT[language.vocabulary] = Lexicon(language.pack, language.synonyms)
        return found

    def tokens(self, text: str) -> list[Token]:
        """Their places index `fold(text)`."""
        folded = fold(text)
        words, found, at = self._words(folded), [], 0
        names = [word.word for word in words]
        while at < len(words):
            longest = min(self._longest, len(words) - at)
            size = next((n for n in range(longest, 0, -1) if tuple(names[at : at + n]) in self._roles), 0)
            run = words[at : at + (size or 1)]
            role, name = self._roles[tuple(names[at : at + size])] if size else (THING, None)
            written = folded[run[0].start : run[-1].end]
            numbering = written == "no" and at + 1 < len(words) and words[at + 1].role == CODE
            if role == THING or written in self._plain or numbering:
                found += run
            else:
                word = " ".join(names[at : at + size])
                loose = role in (TRAILING, WELL) and all(each.loose for each in run)
                found.append(Token(name or word, role, written, run[0].start, run[-1].end, word, loose))
            at += size or 1
        return found

    def phrase(self, text: str) -> Phrase:
        return tuple(word.word for word in self._words(fold(text)))

    def words(self, name: str) -> frozenset[str]:
        """The words of a header or an attribute, however it is spelt: RFPower, rf_power, 射频功率 (W)."""
        spaced = _CAMEL.sub(" ", _BRACKETED.sub(" ", name).strip() or name)
        return frozenset(word.word for word in self._words(fold(spaced)) if word.role != STOP)

    def measure_of(self, header: str) -> str | None:
        return next((token.name for token in self.tokens(_CAMEL.sub(" ", header)) if token.role == MEASURE), None)

    def other_names(self, words: frozenset[str]) -> set[frozenset[str]]:
        """Every name of the attribute that has these words."""
        return {words}.union(*(names for names in self._attributes if words in names))

    def counted_as(self, role: str, name: str) -> frozenset[str]:
        """The names that a question about this one counts."""
        also = self._sides.get(name, ()) if role == SIDE else self._includes.get(name, ())
        return frozenset([name, *(self._members.get(role, ()) if "*" in also else also)])

    def spellings(self, token: Token) -> list[str]:
        """Words to search for, so that every text with this token is found. Recall adds their synonyms."""
        if token.role not in self._members:
            return [token.written, *self._shorthand.get((token.word,), ())]
        lists = self._members[token.role]
        return [word for name in self.counted_as(token.role, token.name) for word in (name, *lists.get(name, ()))]

    def label(self, name: str, language: str) -> str:
        """An attribute's name in the asker's language, if every word of it has a translation."""
        spaced, chinese = _CAMEL.sub(" ", name), language == "zh"
        if chinese != spaced.isascii():
            return _ACRONYM.sub(lambda match: match[0].upper(), name.replace("_", " "))
        whole = [group for group in self._spelt_attributes if fold(spaced) == fold(group[0])]
        found = [
            word.written.upper()
            if word.written.isascii() and len(word.written) <= 2
            else next(
                (
                    each
                    for group in self._groups
                    if word.written in group
                    for each in group
                    if each.isascii() != chinese
                ),
                "",
            )
            for word in self._words(fold(spaced))
        ]
        if found and all(found):
            return ("" if chinese else " ").join(found)
        return next((each for group in whole for each in group if each.isascii() != chinese), name.replace("_", " "))

    def is_listed(self, word: str) -> bool:
        return (
            any(each.kind == "phrase" for each in self._vocabulary.concepts(word)) or self.phrase(word) in self._roles
        )

    def _words(self, folded: str) -> list[Token]:
        """Its concepts, with the stop words between them."""
        return list(self._each_word(folded))

    def _each_word(self, folded: str) -> Iterator[Token]:
        concepts = {concept.start: concept for concept in self._vocabulary.concepts(folded)}
        floor = 0
        for unit in analyzer.units(folded):
            if unit.start < floor:
                continue
            if concept := concepts.get(unit.start):
                floor, name = concept.end, concept.name
                role = CODE if concept.kind == "code" and any(map(str.isdigit, name)) else THING
                yield Token(name, role, concept.written, unit.start, floor, name, concept.kind == "char")
            else:
                yield Token(unit.term, STOP, unit.term, unit.start, unit.end, unit.term, unit.kind == "cjk")

    def _lists(self, name: str) -> Mapping[str, list[str]]:
        table = self._pack.table("answers").get(name, {})
        if not isinstance(table, dict) or not all(
            isinstance(words, list) and all(isinstance(word, str) and self._has_word(word) for word in (title, *words))
            for title, words in table.items()
        ):
            raise InvalidInput(f"pack {self._pack.name}: answers.{name} must be a table of lists of words")
        return table

    @staticmethod
    def _has_word(text: str) -> bool:
        return text == "*" or any(analyzer.units(fold(text)))


_BUILT: WeakKeyDictionary[Vocabulary, Lexicon] = WeakKeyDictionary()
