"""Searching and listing memories."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from passdown import checks
from passdown.glossary import Glossary, Language
from passdown.recall import filters, query, ranking
from passdown.recall.documents import ENTITY, Traits, meta_tag
from passdown.recall.index import Index
from passdown.recall.query import Query
from passdown.recall.ranking import Ranked
from passdown.recall.reading import Reading
from passdown.recall.search import Clause, Need, Sieve
from passdown.recall.tail import Tail
from passdown.recall.view import within
from passdown.recall.weights import WEIGHTS
from passdown.records import STATES, FilterArguments, Hit, Memory
from passdown.storage.database import Database
from passdown.text import analyzer
from passdown.text.folding import fold, key

_FIRST_PAGE, _LAST_PAGE = 64, 8192
_LITERAL_SCAN = 5000
"""How many of the newest memories are read for a query that has no indexed word, such as `%`."""

Candidates = Callable[[int], tuple[list[Ranked], bool]]
"""Given how many are wanted: candidates in order, and whether there are no more."""


class Recall:
    def __init__(self, database: Database, glossary: Glossary, index: Index) -> None:
        self._database, self._glossary, self._index = database, glossary, index

    def search(
        self, text: str | None, given: FilterArguments, *, k: int = 10, order: str = "relevance", by: str = "memory"
    ) -> list[Hit]:
        checks.whole_number(k, "k")
        checks.one_of(order, ("relevance", "latest"), "order")
        checks.one_of(by, ("memory", "thread"), "by")
        with self._reading(given) as (reading, language):
            asked = None if _blank(text) else query.read(str(text), language.vocabulary, reading.view)
            if k == 0 or (text is not None and asked is None):
                return []
            if asked is None:
                return [Hit(memory, 0.0, _why(0.0, 0.0)) for memory, _ in _take(reading, _newest(reading), k, by)]
            if not (asked.needs or asked.entities or asked.refs):
                return _literally(reading, str(text), k, by)
            if order == "latest":
                found = _rescored(reading, asked, _take(reading, _really_matching(reading, asked), k, by))
            else:
                found = _take(reading, lambda wanted: ranking.rank(reading.view, asked, reading.sieve, wanted), k, by)
        hits = [hit for memory, ranked in found if (hit := _hit(memory, ranked, asked, language))]
        return hits if order == "latest" else sorted(hits, key=lambda hit: -round(hit.score, 4))

    def matches(
        self, text: str | None, given: FilterArguments, *, any_meta: Iterable[tuple[str, Any]] = ()
    ) -> Iterator[Memory]:
        """Every standing memory that has all of the text's words and entities, newest first.

        With `any_meta`, it must also have one of these short, plain values in its meta.
        """
        either = tuple((tag,) for item in any_meta if (tag := meta_tag(*item)))
        last: Traits | None = None
        for size in _page_sizes():
            with self._reading(given) as (reading, language):
                sieve, names = _needing(reading.sieve, [either] if either else []), []
                if not _blank(text):
                    asked = query.read(str(text), language.vocabulary, reading.view)
                    sieve, names = _needing(sieve, (*asked.entity_needs, *asked.needs)), list(asked.entities)
                page: list[Traits] = []
                if last:
                    tied = within(within(sieve, "at", last.at, last.at), "number", high=last.number - 1)
                    page, sieve = reading.view.newest(tied, size), within(sieve, "at", high=last.at - 1)
                page += reading.view.newest(sieve, size - len(page)) if len(page) < size else []
                found = list(filter(None, reading.memories(page)))
            yield from (memory for memory in found if all(_names(memory, name, language) for name in names))
            if len(page) < size:
                return
            last = page[-1]

    def listing(self, state: str | None, given: FilterArguments) -> Iterator[Memory]:
        """Current versions in the order they were first written."""
        if state is not None:
            checks.one_of(state, STATES, "state")
        filters.read(given, self._glossary.current())  # so that a mistake is raised now, not at the first item
        return self._listing(state, given)

    def coverage(self, text: str, memories: Iterable[Memory]) -> list[float]:
        """The share of the text's words, rarer ones weighing more, that each memory holds. Entities are not counted."""
        with self._reading({}) as (reading, language):
            asked = query.read(text, language.vocabulary, reading.view)
        return [asked.coverage(set(analyzer.terms(" ".join([each.text, *each.about])))) for each in memories]

    def entity(self, name: str, user: str | None = None) -> str | None:
        """The name as a standing memory spells it in `about`, or None if no memory does."""
        wanted = key(name)
        with self._reading({"user": user, "evidence": True}) as (reading, _):
            found = _take(reading, _newest(reading, [((ENTITY + wanted,),)]), 1, "memory")
        return next((each for memory, _ in found for each in memory.about if key(each) == wanted), None)

    def entities(self, given: FilterArguments | None = None) -> dict[str, int]:
        """The key of every name in `about`, with the number of memories that have it, commonest first."""
        with self._reading({"evidence": True, **(given or {})}) as (reading, _):
            counts = reading.view.counts(ENTITY, reading.sieve)
        return {tag.removeprefix(ENTITY): count for tag, count in counts.most_common()}

    def _listing(self, state: str | None, given: FilterArguments) -> Iterator[Memory]:
        after = 0
        for size in _page_sizes():
            with self._reading(given) as (reading, _):
                sieve = within(replace(reading.sieve, standing_at=None), "number", after + 1)
                page = reading.view.ordered("number", sieve, size, descending=False)
                found = reading.memories(page, standing=False)
            yield from (memory for memory in found if memory and state in (None, memory.state))
            if len(page) < size:
                return
            after = page[-1].number

    @contextmanager
    def _reading(self, given: FilterArguments) -> Iterator[tuple[Reading, Language]]:
        with self._index.view() as view:
            language = self._glossary.current(view.head)
            yield Reading(self._database, language.calendar, view, filters.read(given, language)), language


def _blank(text: object) -> bool:
    if text is None or (isinstance(text, str) and len(text) <= checks.MAX_QUERY and not text.strip()):
        return True
    return not checks.text(text, "query", checks.MAX_QUERY)


def _page_sizes() -> Iterator[int]:
    size = _FIRST_PAGE
    while True:
        yield size
        size = min(size * 4, _LAST_PAGE)


def _needing(sieve: Sieve, needs: Iterable[Need]) -> Sieve:
    return replace(sieve, needs=(*sieve.needs, *needs))


def _take(reading: Reading, candidates: Candidates, k: int, by: str) -> list[tuple[Memory, Ranked]]:
    """The first k candidates that the database confirms, asking for more as long as some are turned down."""

    def group(each: Ranked) -> int:
        return (by == "thread" and each.traits.thread) or -each.traits.seq

    wanted = k
    while True:
        ranked, complete = candidates(wanted)
        taken: dict[object, tuple[Memory, Ranked]] = {}
        while ranked and len(taken) < k:
            firsts: dict[object, Ranked] = {}
            for each in ranked:
                if group(each) not in taken and len(firsts) < max(k, wanted // 4):
                    firsts.setdefault(group(each), each)
            for each, memory in zip(firsts.values(), reading.memories(e.traits for e in firsts.values()), strict=True):
                if memory:
                    taken[group(each)] = memory, each
            tried = set(firsts.values())
            ranked = [each for each in ranked if each not in tried and group(each) not in taken]
        if len(taken) >= k or complete:
            return list(taken.values())[:k]
        wanted *= 4


def _newest(reading: Reading, needs: Iterable[Need] = ()) -> Candidates:
    def candidates(wanted: int) -> tuple[list[Ranked], bool]:
        found = reading.view.newest(_needing(reading.sieve, needs), wanted)
        return [Ranked(traits, 0.0) for traits in found], len(found) < wanted

    return candidates


def _really_matching(reading: Reading, asked: Query) -> Candidates:
    """Newest first among the memories that name the entities and hold as much of the query as any memory does."""
    everything = _newest(reading, (*asked.entity_needs, *asked.needs))
    if not asked.needs or _take(reading, everything, 1, "memory"):
        return everything
    clauses = [Clause(tuple((form, weight) for form in need), flat=True) for need, weight in asked.needs.items()]

    def fullest(wanted: int) -> tuple[list[Ranked], bool]:
        found = reading.view.best(clauses, _needing(reading.sieve, asked.entity_needs), wanted)
        return [Ranked(traits, score) for score, traits in found], len(found) < wanted

    for best in reading.documents(ranked.traits for _, ranked in _take(reading, fullest, 1, "memory")):
        if asked.coverage(terms := set(best.words.split())) >= WEIGHTS.real_match:
            return _newest(reading, (*asked.entity_needs, *asked.met(terms)))
    if asked.refs:
        return _newest(reading, [tuple(form for clause in asked.refs for form, _ in clause.forms)])
    return lambda wanted: ([], True)


def _rescored(reading: Reading, asked: Query, found: list[tuple[Memory, Ranked]]) -> list[tuple[Memory, Ranked]]:
    chosen = Tail(reading.documents(ranked.traits for _, ranked in found))
    scored = chosen.best(asked.clauses, Sieve(user=reading.sieve.user), len(found), reading.view.average_length())
    scores = {traits.seq: score for score, traits in scored}
    return [(memory, ranked._replace(score=scores.get(ranked.traits.seq, 0.0))) for memory, ranked in found]


def _literally(reading: Reading, text: str, k: int, by: str) -> list[Hit]:
    wanted = fold(text).strip()
    recent = reading.memories(reading.view.newest(reading.sieve, _LITERAL_SCAN))
    found: dict[str, Memory] = {}
    for memory in recent:
        if memory and analyzer.holds_literally(fold(memory.text), wanted):
            found.setdefault((by == "thread" and memory.thread) or memory.id, memory)
    return [Hit(memory, 1.0, _why(1.0, 0.0)) for memory in list(found.values())[:k]]


def _names(memory: Memory, name: str, language: Language) -> bool:
    return key(memory.ref or "") == key(name) or language.vocabulary.is_about(name, memory.about, memory.text)


def _hit(memory: Memory, ranked: Ranked, asked: Query, language: Language) -> Hit | None:
    """The hit, without the credit for an alias whose characters the memory has, but not as that name."""
    entity, mistaken, terms = 0.0, 0.0, None
    for name, clause in asked.entities.items():
        if _names(memory, name, language):
            entity += clause.forms[0][1]
        elif len(clause.forms) > 2:
            terms = terms or set(analyzer.terms(memory.text))
            mistaken += max((weight for form, weight in clause.forms if terms.issuperset(form)), default=0.0)
    ref = query.ref_form(memory.ref or "")
    entity += sum(weight for clause in asked.refs for form, weight in clause.forms if form == ref)
    if mistaken and ranked.score - mistaken < 1e-4:
        return None
    why = _why(max(ranked.score - mistaken - entity, 0.0) * ranked.factor, entity * ranked.factor)
    return Hit(memory, why["final"], why)


def _why(lexical: float, entity: float) -> dict[str, float]:
    return {"lexical": round(lexical, 4), "entity": round(entity, 4), "final": round(lexical + entity, 4)}
