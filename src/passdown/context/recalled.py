"""Memories as items of a context: only those that bear on the request, each labelled with what it is."""

import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from passdown import checks
from passdown.context.items import Dropped, Item, when
from passdown.context.request import Request
from passdown.context.topic import terms_of
from passdown.memories.memories import Target
from passdown.parts import Parts
from passdown.records import KINDS, Citation, FilterArguments, Memory
from passdown.sessions.turns import SOURCE, is_turn
from passdown.sessions.wording import Wording
from passdown.text import clauses
from passdown.text.folding import key
from passdown.text.stopwords import RECENCY

_GROUPS = (("episode",), ("knowledge",), ("insight", "summary"))
_SECTIONS = {"episode": "evidence", "knowledge": "workflow", "insight": "learnings", "summary": "learnings"}
_TOKENS_PER_CANDIDATE, _FEWEST, _MOST = 40, 12, 200
_A_FEW = 3
"""Of an entity's other records, of similar cases on other tools, and of what the user said in other rounds."""
_MOST_PINNED = 50
_SHORTEST_REF = 3
_LONGEST_ORDER = 5000
"""Characters of an episode that are read for negations."""


class Recalled:
    """One gathering. Its result is `memories`, best first, their `items`, and what it `dropped`."""

    def __init__(self, parts: Parts, request: Request, budget: int, shown: Collection[str]) -> None:
        self._parts, self._request, self._topic = parts, request, request.topic
        language = parts.glossary.current()
        self._vocabulary, self._wording = language.vocabulary, Wording.of(language.pack)
        self._k = min(max(budget // _TOKENS_PER_CANDIDATE, _FEWEST), _MOST)
        self._kinds = checks.names(request.filters.get("kind"), "kind") or KINDS
        self._terms = cache(self._affirmed_terms)
        self._elsewhere, self._slot_of = cache(self._other_entity), cache(self._slot_taken_by)
        self._asks_denial = any(clause.negated for clause in clauses.split(request.query))
        self._seen, self._said = set(shown), dict[object, str]()
        self._alike: list[Memory] = []
        self.memories: list[Memory] = []
        self.items: list[Item] = []
        self.dropped: list[Dropped] = []

    def gather(self) -> None:
        groups = [kinds for group in _GROUPS if (kinds := [kind for kind in group if kind in self._kinds])]
        anywhere = [self._matching(kinds, None) for kinds in groups]
        known = frozenset().union(*(self._terms(memory) for found in anywhere for memory in found))
        request = self._request
        # The focus may be stale: it counts only when the query could be about it.
        is_implied = (
            request.follows_up or self._topic.is_familiar(known) or bool(request.period and self._topic.is_vague)
        )
        entities = request.named or (request.implied if is_implied else ())
        for memory in self._by_ref():
            self._add(memory, urgent=True)
        for memory in self._pinned():
            if self._is_standing_note(memory) or self._topic.is_met_by(self._terms(memory), known):
                self._add(memory, urgent=True)
        self._alike = self._by_meaning(entities)
        for kinds, found in zip(groups, anywhere, strict=True):
            self._gather(kinds, entities, found, known)

    def item_of(self, memory: Memory, *notes: str) -> Item:
        section = _SECTIONS[memory.kind]
        if memory.origin == "tool" and memory.kind == "episode":
            section = "errors" if memory.meta.get("failed") else "results"
        folded = key(memory.text)
        label = [
            when(memory.at) if memory.dated else "undated",
            *(name for name in memory.about[:_A_FEW] if key(name) not in folded),
            *filter(None, [self._elsewhere(memory), _provenance(memory), "pinned" * memory.pinned]),
            *notes,
        ]
        citation = Citation.of(memory)
        section = "workflow" if memory.pinned else section
        return Item(section, citation.ref, ", ".join(label), memory.text, citation, relevance=self._topic.score)

    def _gather(self, kinds: list[str], entities: Sequence[str], anywhere: list[Memory], known: frozenset[str]) -> None:
        """An entity's own matches, then matches that name no tool, then its latest records, then other tools' cases."""
        own = _in_turn(self._matching(kinds, name) for name in entities if anywhere and not self._topic.is_vague)
        own = [memory for memory in own if self._topic.touches(self._terms(memory))]
        met = [memory for memory in anywhere if self._topic.is_met_by(self._terms(memory), known)]
        if self._topic.is_vague and entities:
            met = []  # "how was it fixed?" is not answered by every record that says "fixed"
        elif self._topic.is_vague and RECENCY.search(self._request.query):
            met = met[:_A_FEW] if "episode" in kinds else []
        others = [memory for memory in met if self._elsewhere(memory)]
        general = [memory for memory in met if not self._elsewhere(memory)]
        similar = [] if own else [memory for memory in others if memory.state != "dormant"][:_A_FEW]
        most = _A_FEW if own or similar else None
        latest = _in_turn(self._latest(kinds, name, most or self._k) for name in entities)
        if self._request.period and self._request.follows_up and not entities and "episode" in kinds:
            latest = self._search(None, kinds, None, self._k, in_period=True)
        if not self._topic.is_vague:  # then they are only padding, for which nothing dormant is volunteered
            latest = [memory for memory in latest if memory.state != "dormant"]
        turns = 0
        for memory in [*own, *general, *(each for each in self._alike if each.kind in kinds), *latest[:most], *similar]:
            turns += is_turn(memory) and memory.id not in self._seen
            if is_turn(memory) and turns > _A_FEW:
                self._drop(memory, "enough of the user's own words are shown")
            self._add(memory)
        for memory in others:
            self._drop(memory, self._elsewhere(memory))
        for memory in anywhere:
            self._drop(memory, "shares too little with the query")

    def _by_meaning(self, entities: Sequence[str]) -> list[Memory]:
        """With vectors: what says the same in other words, or in another language."""
        if self._topic.is_vague or not self._parts.vectors.enabled:
            return []
        request = self._request
        given: FilterArguments = {"evidence": True, **request.filters}
        if request.period and request.then:
            given["at"] = request.then
        # Whole words embed better than a topic that has had its framing cut out.
        text = request.query[: checks.MAX_QUERY] if not (request.named or request.period) else self._topic.text
        about = checks.names(given.get("about"), "about")
        scopes = [[*about, name] for name in entities[:_A_FEW]] + [[*about]]
        found = (self._parts.recall.alike(text, {**given, "about": each}, self._k) for each in scopes)
        # "No leaks found" is near to a leak in meaning, and is no evidence of one.
        return [each for each in _in_turn(found) if not (self._elsewhere(each) or self._only_denies(each))]

    def _only_denies(self, memory: Memory) -> bool:
        return self._topic.touches(terms_of(memory.text)) and not self._topic.touches(self._terms(memory))

    def _matching(self, kinds: list[str], name: str | None) -> list[Memory]:
        if not self._topic.words:
            return []
        text, found = self._topic.text[: checks.MAX_QUERY], []
        if self._request.period:
            found += self._search(text, kinds, name, self._k, in_period=True)
        best = self._search(text, kinds, name, self._k)
        if RECENCY.search(self._request.query) and "episode" in kinds:
            best += self._search(text, kinds, name, self._k, order="latest")
            best.sort(key=lambda each: (self._topic.strength(self._terms(each)), each.dated, each.at), reverse=True)
        return list({memory.id: memory for memory in [*found, *best]}.values())

    def _latest(self, kinds: list[str], name: str, k: int) -> list[Memory]:
        found = self._search(None, kinds, name, k, in_period=True) if self._request.period else []
        return found or self._search(None, kinds, name, k)

    def _search(
        self,
        text: str | None,
        kinds: list[str],
        name: str | None,
        k: int,
        *,
        order: str = "relevance",
        in_period: bool = False,
    ) -> list[Memory]:
        request = self._request
        filters: FilterArguments = {**request.filters, "kind": kinds}
        filters["about"] = [*checks.names(filters.get("about"), "about"), *filter(None, [name])]
        if "insight" not in kinds and "summary" not in kinds and filters.get("evidence") is None:
            filters["evidence"] = True
        if in_period and request.period:
            if request.then:
                filters["at"] = request.then
            # What held in a period may be older than it; what happened in it is not.
            if "episode" in kinds and filters.get("since") is None:
                filters["since"] = request.period.start
        found = [hit.memory for hit in self._parts.recall.search(text, filters, k=k, order=order)]
        # A long conversation must not hide the plant's records.
        if len(found) == k and any(is_turn(memory) or _is_fold(memory) for memory in found):
            found += [
                hit.memory for hit in self._parts.recall.search(text, {**filters, "user": None}, k=k, order=order)
            ]
        return [memory for memory in found if not _is_fold(memory)]

    def _affirmed_terms(self, memory: Memory) -> frozenset[str]:
        """An order that says "no leaks found" is no evidence of a leak."""
        is_literal = self._asks_denial or memory.kind != "episode" or len(memory.text) > _LONGEST_ORDER
        return terms_of(" ".join([memory.text if is_literal else clauses.affirmed(memory.text), *memory.about]))

    def _by_ref(self) -> Iterator[Memory]:
        query = self._request.query
        codes = [concept.written for concept in self._vocabulary.concepts(query) if concept.kind == "code"]
        # "the last 3 jobs" does not ask for row 3.
        refs = {*map(key, self._request.named), *(code for code in codes if len(code) >= _SHORTEST_REF), key(query)}
        for hit in self._parts.recall.search(query, self._request.filters, k=_FEWEST):
            if hit.memory.ref and key(hit.memory.ref) in refs:
                yield hit.memory

    def _pinned(self) -> Iterator[Memory]:
        filters = self._request.filters
        hits = self._parts.recall.search(None, {"pinned": True, **filters}, k=_MOST_PINNED)
        return (hit.memory for hit in hits if hit.memory.pinned)

    def _is_standing_note(self, memory: Memory) -> bool:
        """Whether a pinned memory concerns an entity in question, or no entity in particular."""
        names = (*self._request.named, *self._request.implied)
        is_general = not any(self._slot_of(name) for name in memory.about)
        return is_general or any(self._vocabulary.is_about(name, memory.about, memory.text) for name in names)

    def _other_entity(self, memory: Memory) -> str:
        """Says so if the memory is on another tool, or lot, than the one in question."""
        request = self._request
        for slot, names in request.slots.items():
            if request.named and names[0] in request.implied:
                continue
            if any(self._vocabulary.is_about(name, memory.about, memory.text) for name in names):
                continue
            mentioned = [mention.name for mention in self._vocabulary.mentions(memory.text)]
            others = [name for name in [*memory.about, *mentioned] if self._slot_of(name) == slot]
            if memory.kind == "knowledge":  # a manual is full of codes that are no tool, such as SUS304
                others = [
                    name for name in others if self._vocabulary.kind_of(name) == self._vocabulary.kind_of(names[0])
                ]
            if others:
                return f"on another {slot} ({others[0]}, not {' or '.join(names[:_A_FEW])})"
        return ""

    def _slot_taken_by(self, name: str) -> str | None:
        name = self._vocabulary.entity(name)
        place = self._wording.slot_of(name, self._vocabulary.kind_of(name))
        return place[0] if place else None

    def _add(self, memory: Memory, *, urgent: bool = False) -> None:
        if memory.id in self._seen or self._request.is_itself(memory):
            self._seen.add(memory.id)
            return
        same = (key(memory.text), memory.at, frozenset(map(key, memory.about)))
        if same in self._said and not urgent:
            self._drop(memory, f"repeats {self._said[same]}")
            return
        self._seen.add(memory.id)
        self._said[same] = memory.ref or memory.id
        self.memories.append(memory)
        self.items.append(replace(self.item_of(memory, *self._lapse(memory)), urgent=urgent))

    def _lapse(self, memory: Memory) -> list[str]:
        """A note for what was found only because the query asks about the past."""
        if not self._request.then:
            return []
        now = self._parts.memories.get(Target(memory.id), known_at=self._request.filters.get("known_at"))
        return ["held then, since retired"] if now.state == "retired" else []

    def _drop(self, memory: Memory, reason: str) -> None:
        if memory.id not in self._seen:
            self._seen.add(memory.id)
            self.dropped.append(Dropped(memory.ref or memory.id, _SECTIONS[memory.kind], reason))


def _is_fold(memory: Memory) -> bool:
    """A session's summary only repeats turns, of which a context shows a few at most."""
    return memory.kind == "summary" and memory.source == SOURCE and memory.user is not None


def _provenance(memory: Memory) -> str:
    if memory.origin == "model":
        return "a model's words, not evidence"
    if not memory.evidence:
        return "not evidence"
    if is_turn(memory):
        return f"result of {memory.meta.get('tool', 'a tool')}" if memory.origin == "tool" else "said by the user"
    return ""


def _in_turn(lists: Iterable[list[Memory]]) -> list[Memory]:
    """The first of each list, then the second of each, so that no entity crowds out another."""
    return [memory for row in itertools.zip_longest(*lists) for memory in row if memory]
