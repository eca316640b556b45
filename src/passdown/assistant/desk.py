"""What one answer is worked out from: the store as one user may see it, at one moment."""

import itertools
import re
from collections.abc import Collection, Iterator
from datetime import timedelta
from functools import cached_property
from typing import Unpack

from passdown.assistant.lexicon import Lexicon
from passdown.errors import InvalidInput, NotFound
from passdown.memories.memories import Target
from passdown.parts import Parts
from passdown.recall.documents import ENTITY, meta_tag
from passdown.records import Fact, FilterArguments, Memory, When
from passdown.text.analyzer import terms
from passdown.text.folding import key
from passdown.text.periods import Period
from passdown.text.vocabulary import Form, form_of

_MOST_NAMES = 2000
INSTANT = timedelta(microseconds=1)
"""A period ends before its `end`, and a read's `at` includes its moment."""


class Desk:
    def __init__(self, parts: Parts, user: str) -> None:
        self.parts, self.user = parts, user
        language = parts.glossary.current()
        self.pack, self.vocabulary, self.lexicon = language.pack, language.vocabulary, Lexicon.of(language)
        self.now = language.calendar.now()
        self.slips: dict[str, list[str]] = {}
        self._kinds: dict[str, str | None] = {}
        self._known: dict[str, str | None] = {}
        self._newest: dict[tuple[tuple[str, ...], int], list[Memory]] = {}

    @cached_property
    def subjects(self) -> dict[str, str]:
        """The subjects of facts, by key."""
        return {key(subject): subject for subject in self.parts.facts.subjects()}

    @cached_property
    def asset_keys(self) -> list[str]:
        """The names in episodes that can be assets', commonest first."""
        return list(
            filter(self.is_asset, itertools.islice(self.parts.recall.entities({"kind": "episode"}), _MOST_NAMES))
        )

    def name_words(self, name: str) -> frozenset[str]:
        """The words of a name, without its number: "etch" for ETCH-03."""
        return self.lexicon.words(re.sub(r"[\d\W_号]+", " ", name))

    def known(self, name: str) -> str | None:
        """A name's stored spelling, if a fact or a memory is about it."""
        return self._known[name] if name in self._known else self.stored([name]).get(name)

    def stored(self, names: Collection[str]) -> dict[str, str]:
        """`known` for many names at once, few of which exist."""
        spellings = {name: self.vocabulary.spellings(name) for name in names}
        keys = [each for spelt in spellings.values() for each in spelt]
        counts = dict(zip(keys, self.frequencies([(ENTITY + each,) for each in keys]), strict=True))
        found = {}
        for name, spelt in spellings.items():
            remembered = (self.parts.recall.entity(each, self.user) for each in spelt if counts[each])
            stored = self.subjects.get(spelt[0]) or next(filter(None, remembered), None)
            if stored or len(spelt) > 1:
                found[name] = self.vocabulary.entity(stored or name)
        self._known |= {name: found.get(name) for name in names}
        return found

    def frequencies(self, forms: list[Form]) -> list[int]:
        """At most how many memories have each form. Questions and other people's notes count, so it proves nothing."""
        with self.parts.index.view() as view:
            return [view.frequency(form) if form else 0 for form in forms]

    def searchable(self, words: Collection[str]) -> list[str]:
        """One word for each set of synonyms among these that any memory has."""
        found = {}
        for word in sorted(words):
            concepts = self.vocabulary.concepts(word)
            if concepts and all(any(self.frequencies(list(concept.forms))) for concept in concepts):
                found[tuple(concept.name for concept in concepts)] = word
        return list(found.values())

    def count(self, word: str, most: int) -> int:
        """How many records have the word as spelt, but for its ending, counting no further than `most`."""
        wanted = set(form_of(word))
        if not self.frequencies([tuple(wanted)])[0]:
            return 0
        found = self.parts.recall.matches(word, self.filters(), typos=False)  # with its synonyms
        return len(list(itertools.islice((each for each in found if wanted <= set(terms(each.text))), most)))

    def facts_of(self, subject: str, at: When | None = None) -> list[Fact]:
        return self.parts.shown(self.user, self.parts.facts.of(subject, at=at).values())

    def filters(self, period: Period | None = None, **more: Unpack[FilterArguments]) -> FilterArguments:
        given: FilterArguments = {"user": self.user, "evidence": True, **more}
        if period and period.start:
            given["since"] = period.start
        if period and period.end:
            given["at"] = period.end - INSTANT
        return given

    def episodes(
        self, words: str | None = None, period: Period | None = None, **more: Unpack[FilterArguments]
    ) -> Iterator[Memory]:
        """What happened, newest first. A keyed memory is a claim, such as an SOP, and not an event."""
        found = self.parts.recall.matches(words, self.filters(period, **more) | {"kind": "episode"}, typos=False)
        return (memory for memory in found if memory.key is None)

    def newest(self, about: tuple[str, ...], most: int) -> list[Memory]:
        if (about, most) not in self._newest:
            self._newest[about, most] = list(itertools.islice(self.episodes(about=about), most))
        return self._newest[about, most]

    def has_cell(self, column: str, value: str) -> bool:
        tag = meta_tag(column, value)
        return bool(tag and self.frequencies([(tag,)])[0] and next(self.episodes(where={column: value}), None))

    def by_ref(self, ref: str) -> Memory | None:
        try:
            memory = self.parts.memories.get(Target(ref, self.user))
        except NotFound:
            return None
        except InvalidInput:  # several sources use this ref
            hits = self.parts.recall.search(ref, self.filters(), k=1)
            return next((hit.memory for hit in hits if key(hit.memory.ref or "") == key(ref)), None)
        return memory if memory.user in (None, self.user) else None

    def kind_of(self, name: str) -> str | None:
        if name not in self._kinds:
            self._kinds[name] = self.vocabulary.kind_of(name)
        return self._kinds[name]

    def is_asset(self, name: str) -> bool:
        return self.kind_of(name) not in self.lexicon.not_assets

    def asset_of(self, memory: Memory) -> str | None:
        """The first of its names that can be an asset's."""
        names = (self.vocabulary.entity(name) for name in memory.about if name != memory.ref)
        return next(filter(self.is_asset, names), None)
