"""Finding every occurrence of a topic: the index narrows the records down, and each is then read."""

import heapq
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from passdown.assistant import spelling
from passdown.assistant.columns import Columns
from passdown.assistant.desk import Desk
from passdown.assistant.lexicon import ACTION, CODE, FAULT, SIDE, THING
from passdown.assistant.topic import Term, Topic, Verdict
from passdown.records import FilterArguments, Memory
from passdown.sessions.turns import is_turn
from passdown.text.analyzer import stem
from passdown.text.folding import fold, key
from passdown.text.periods import Period
from passdown.text.vocabulary import form_of

_SAMPLE = 60
"""How many of the newest records are read to learn their columns."""
_MOST_IN_A_FAMILY, _MOST_AKIN = 200, 6

Job = tuple[Memory, ...]
"""Rows that are identical but for their ID, and so may be one job."""


@dataclass(frozen=True, slots=True)
class Scope:
    assets: tuple[str, ...] = ()
    """Any of these, or with none, every asset."""
    also: tuple[str, ...] = ()
    """Lots, orders and codes that a record has to name."""
    period: Period | None = None
    topic: Topic = field(default_factory=Topic)


@dataclass
class Found:
    """Each list is newest first."""

    jobs: list[Job] = field(default_factory=list)
    near: list[tuple[Verdict, Job]] = field(default_factory=list)
    notes: list[Memory] = field(default_factory=list)
    """What the user said in a conversation: perhaps an order told again, so it is never counted."""
    slips: set[str] = field(default_factory=set)
    complete: bool = True

    @property
    def rows(self) -> int:
        return sum(map(len, self.jobs))


class Finder:
    def __init__(self, desk: Desk, scope: Scope) -> None:
        self._desk, self._lexicon, self.scope = desk, desk.lexicon, scope

    @cached_property
    def columns(self) -> Columns:
        sample = [memory for about in self._abouts() for memory in self._desk.newest(about, _SAMPLE)]
        if 0 < len(sample) < _SAMPLE and (source := sample[-1].source):  # its few rows may leave a column blank
            sample += itertools.islice(self._desk.episodes(source=source), _SAMPLE)
        return Columns.of(sample)

    def find(self, limit: int | None = None, *, wide: bool = False) -> Found:
        """All occurrences, or the newest `limit`. With `wide`, an asset's other faults are near-matches of an alarm."""
        found, topic = Found(), self.scope.topic
        judged: dict[Verdict, list[Memory]] = {verdict: [] for verdict in Verdict}
        akin = [Finder(self._desk, replace(self.scope, topic=each)) for each in topic.akin(self._lexicon)]
        for memory in _merged(finder._candidates(wide) for finder in (self, *akin[:_MOST_AKIN])):
            text, given = self.respelt(memory), self._given(memory)
            verdict = topic.judge(text, self._lexicon, given)
            others = (finder.scope.topic.judge(text, self._lexicon, given) for finder in akin[:_MOST_AKIN])
            if verdict in (None, Verdict.UNSPECIFIC, Verdict.APART, Verdict.RELATED) and Verdict.MATCH in others:
                verdict = Verdict.AKIN
            if verdict is None or (is_turn(memory) and verdict is not Verdict.MATCH):
                continue
            if self.scope.period and not memory.dated:
                continue
            if is_turn(memory):
                found.notes.append(memory)
                continue
            matches = judged[Verdict.MATCH]
            if limit and len(matches) >= limit and memory.at != matches[-1].at:
                found.complete = False
                break
            judged[verdict].append(memory)
            if verdict is Verdict.MATCH and text != memory.text:
                found.slips |= spelling.slips_in(memory.text, self._slips)
        found.jobs = self._jobs(judged.pop(Verdict.MATCH))
        near = [(verdict, job) for verdict, memories in judged.items() for job in self._jobs(memories)]
        found.near = sorted(near, key=lambda each: each[1][0].at, reverse=True)
        return found

    def respelt(self, memory: Memory) -> str:
        """Its text, with any slips of the topic's words put right."""
        return spelling.respelt(memory.text, self._slips)

    def undated(self) -> int:
        """How many matches have no date, and so are in no period."""
        every = Finder(self._desk, replace(self.scope, period=None))
        newest = itertools.islice(every._candidates(wide=False), _SAMPLE)
        return sum(len(job) for job in every.find().jobs if not job[0].dated) if any(not m.dated for m in newest) else 0

    def unknown(self, things: list[Term]) -> list[Term]:
        """Those of these things that no record at all mentions."""
        anywhere = Finder(self._desk, Scope(topic=self.scope.topic))
        return [term for term in things if next(anywhere._mentioning(term), None) is None]

    @cached_property
    def cells(self) -> dict[Term, list[tuple[str, str]]]:
        """For each term that is the value of a column, such as PM02 or "open": the column and the value as stored."""
        found: dict[Term, list[tuple[str, str]]] = {}
        things = self.scope.topic.having(THING, CODE)
        asked = {name for term in things for name in term.names}
        for term, (column, values) in itertools.product(things, self.columns.textual.items() if things else ()):
            seen = {value for value in values if (own := self._lexicon.words(value)) & term.names and own <= asked}
            guesses = {case(token.written) for token in term.tokens for case in (str.upper, str.lower, str.title)}
            held = (value for value in guesses - seen if value in values or self._desk.has_cell(column, value))
            if cells := [(column, value) for value in sorted([*seen, *held])]:
                found.setdefault(term, []).extend(cells)
        return found

    @cached_property
    def families(self) -> dict[Term, set[str]]:
        """For each term that is part of assets' names, such as the "etch" of ETCH-03: the keys of those assets."""
        things = [] if self.scope.assets else self.scope.topic.having(THING)
        names = self._desk.asset_keys if things else ()
        found = {term: {name for name in names if self._is_named_for(name, term)} for term in things}
        return {term: family for term, family in found.items() if 0 < len(family) <= _MOST_IN_A_FAMILY}

    @cached_property
    def _slips(self) -> dict[str, str]:
        """The stem of each slip that the records have for one of the topic's words, with that word."""
        right: dict[str, str] = {}
        for token in (token for term in self.scope.topic.terms if term.role != SIDE for token in term.tokens):
            for word in {token.written, token.name} if token.role in (ACTION, FAULT) else {token.written}:
                right |= dict.fromkeys(map(stem, slips_of(word, self._desk)), word)
        return right

    def _is_named_for(self, name: str, term: Term) -> bool:
        unlisted = (token.written for token in term.tokens if token.loose and len(token.written) > 1)
        return bool(term.names & self._desk.name_words(name)) or any(word in name for word in unlisted)

    def _abouts(self) -> list[tuple[str, ...]]:
        return [(asset, *self.scope.also) for asset in self.scope.assets] or [self.scope.also]

    def _candidates(self, wide: bool) -> Iterator[Memory]:
        topic, wide = self.scope.topic, wide and bool(self.scope.assets)
        if topic.either:
            finders = (Finder(self._desk, replace(self.scope, topic=each)) for each in topic.either)
            return _merged(finder._candidates(wide) for finder in finders)
        verbs = [term for term in topic.having(FAULT, ACTION) if not (wide and term.is_sign(self._lexicon))]
        # Searching for every fault word costs more than reading the records.
        terms = topic.having(THING, CODE) or [term for term in verbs if len(term.names) <= 3]
        if topic.head and topic.having(FAULT, ACTION) and not topic.having(CODE):
            found = self._mentioning(topic.head)  # not the rarest word, which a near-match may lack
        elif terms:
            counts = self._desk.frequencies([form_of(term.tokens[0].written) for term in terms])
            found = self._mentioning(terms[counts.index(min(counts))])
        else:
            found = _merged(self._desk.episodes(None, self.scope.period, about=about) for about in self._abouts())
        return filter(self._is_theirs, found)

    def _mentioning(self, term: Term) -> Iterator[Memory]:
        own = {token.written for token in term.tokens} | {token.name for token in term.tokens}
        words = {word for token in term.tokens for word in self._lexicon.spellings(token)}
        words |= {slip for word in own & set(self._slips.values()) for slip in slips_of(word, self._desk)}
        searches: list[tuple[str | None, FilterArguments]] = []
        for about in self._abouts():
            searches += [(word, {"about": about}) for word in self._desk.searchable(words)]
            searches += [(None, {"about": about, "where": dict([cell])}) for cell in self.cells.get(term, ())]
            searches += [(None, {"about": (name, *about)}) for name in self.families.get(term, ())]
        return _merged(self._desk.episodes(word, self.scope.period, **given) for word, given in searches)

    def _given(self, memory: Memory) -> list[Term]:
        given = [term for term, cells in self.cells.items() if any(memory.meta.get(c) == v for c, v in cells)]
        asset = key(self._desk.asset_of(memory) or "") if self.families else ""
        return given + [term for term, family in self.families.items() if asset in family]

    def _is_theirs(self, memory: Memory) -> bool:
        """An order that is filed under one asset, and only mentions another, is not the other's."""
        asset = self._desk.asset_of(memory)
        if not (asset and self.scope.assets) or key(asset) in map(key, self.scope.assets):
            return True
        return memory.origin != "import" or fold(memory.about[0]) in fold(memory.text)

    def _jobs(self, memories: list[Memory]) -> list[Job]:
        jobs: dict[object, list[Memory]] = {}
        for memory in sorted(memories, key=lambda memory: not memory.dated):
            same = (
                memory.dated and memory.at,
                self._desk.asset_of(memory),
                memory.text,
                repr(sorted(memory.meta.items())),
            )
            jobs.setdefault(same, []).append(memory)
        return [tuple(reversed(rows)) for rows in jobs.values()]


def slips_of(word: str, desk: Desk) -> list[str]:
    """The misspellings of a word that the records have, one for each stem."""
    if word not in desk.slips:
        candidates = {stem(slip): slip for slip in sorted(spelling.slips(word))}
        own, *counts = desk.frequencies([form_of(word), *((each,) for each in candidates)])
        most = spelling.most_for_a_slip(own)
        if not desk.lexicon.is_listed(word):
            most = desk.count(word, most) if any(counts) else 0
        held = ((slip, count) for slip, count in zip(candidates.values(), counts, strict=True) if count and most)
        # The index also counts the replies that quoted a slip, which must not make it a word of its own.
        desk.slips[word] = [
            slip
            for slip, count in held
            if not desk.lexicon.is_listed(slip) and (count <= most or desk.count(slip, most + 1) <= most)
        ]
    return desk.slips[word]


def _merged(streams: Iterable[Iterator[Memory]]) -> Iterator[Memory]:
    seen: set[str] = set()
    for memory in heapq.merge(*streams, key=lambda memory: memory.at, reverse=True):
        if memory.id not in seen:
            seen.add(memory.id)
            yield memory
