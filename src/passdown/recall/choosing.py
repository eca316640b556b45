"""The ways of choosing k memories: by relevance, by recency among real matches, or literally."""

from collections.abc import Callable, Iterable

from passdown.recall import query as queries
from passdown.recall.documents import ENTITY
from passdown.recall.query import Query
from passdown.recall.reading import Reading
from passdown.recall.search import Clause, Need, Ranked, Sieve
from passdown.recall.tail import Tail
from passdown.recall.view import needing, within
from passdown.recall.weights import REAL_MATCH
from passdown.records import Memory
from passdown.text import analyzer
from passdown.text.folding import fold, key
from passdown.text.vocabulary import Vocabulary

Chosen = list[tuple[Memory, Ranked]]
Candidates = Callable[[int], tuple[list[Ranked], bool]]
"""Given how many are wanted: candidates in order, and whether there are no more."""

_LITERAL_SCAN = 5000
"""How many of the newest memories are read for a query that has no indexed word, such as `%`."""
_TURNS = 16
"""About how many candidates one thread puts ahead of the next thread's best."""
_SEEDS, _LINKS, _HUB = 3, 8, 50
"""The second hop starts from so many hits, follows so many entities, and none that has more memories than this."""


def take(reading: Reading, candidates: Candidates, k: int, by: str = "memory") -> Chosen:
    """The first k candidates that the database confirms, asking for more as long as some are turned down."""

    def group(each: Ranked) -> int:
        return (by == "thread" and each.traits.thread) or -each.traits.seq

    wanted, taken = k, dict[int, tuple[Memory, Ranked]]()
    while True:
        ranked, complete = candidates(wanted)
        waiting = [each for each in ranked if group(each) not in taken]
        while waiting and len(taken) < k:
            firsts: dict[int, Ranked] = {}
            for each in waiting:
                firsts.setdefault(group(each), each)
                if len(firsts) == max(k - len(taken), wanted // 4):
                    break
            for each, memory in zip(firsts.values(), reading.memories(e.traits for e in firsts.values()), strict=True):
                if memory:
                    taken[group(each)] = memory, each
            tried = set(firsts.values())
            waiting = [each for each in waiting if each not in tried and group(each) not in taken]
        if len(taken) >= k or complete:
            reading.skip_threads(())
            return list(taken.values())[:k]
        if by == "thread":  # or one long thread would be read to its end
            reading.skip_threads(memory.thread for memory, _ in taken.values())
        wanted *= 4


def newest(reading: Reading, needs: Iterable[Need] = (), period: tuple[int, int] | None = None) -> Candidates:
    def candidates(wanted: int) -> tuple[list[Ranked], bool]:
        found = reading.view.newest(_narrowed(reading.sieve, needs, period), wanted)
        return list(map(Ranked, found)), len(found) < wanted

    return candidates


def by_relevance(reading: Reading, query: Query, vocabulary: Vocabulary, k: int, by: str) -> Chosen:
    from passdown.recall import ranking  # it needs NumPy, which most commands need not wait for

    each = _TURNS if by == "thread" else 2
    chosen = take(
        reading, lambda wanted: ranking.rank(reading.view, query, reading.sieve, wanted, each * wanted), k, by
    )
    if len(chosen) < k and query.periods and not query.entities and not query.timeless_needs:
        then = take(reading, newest(reading, (), query.periods[0]), k, by)
        chosen = _joined(chosen, _scored(reading, query, then), by)
    if len(chosen) < k and query.entities:
        chosen = _joined(chosen, _second_hop(reading, query, vocabulary, chosen, k, by), by)
    return chosen[:k]


def by_recency(reading: Reading, query: Query, k: int, by: str) -> Chosen:
    """The newest among the memories that name the entities and hold as much of the query as any memory does.

    A date in the query is first taken for when the memory happened, then for something that its text says.
    """
    ways = [(query.timeless_needs, query.periods[0])] if query.periods else []
    for needs, period in [*ways, (query.needs, None)]:
        found = take(reading, newest(reading, (*query.entity_needs, *needs), period), k, by)
        # With a date, part of the words will do only inside the period: else "leak in March" would find May's.
        if not found and (period or not ways) and (most := _most_that_is_met(reading, query, needs, period)):
            found = take(reading, newest(reading, (*query.entity_needs, *most), period), k, by)
        if found:
            return _scored(reading, query, found)
    refs = tuple(form for clause in query.refs for form, _ in clause.forms)
    return _scored(reading, query, take(reading, newest(reading, [refs]), k, by)) if refs else []


def literally(reading: Reading, text: str, k: int, by: str) -> Chosen:
    wanted, recent = fold(text).strip(), reading.view.newest(reading.sieve, _LITERAL_SCAN)
    found = [
        Ranked(traits).plus("lexical", 1.0)
        for traits, memory in zip(recent, reading.memories(recent), strict=True)
        if memory and analyzer.holds_literally(fold(memory.text), wanted)
    ]
    return take(reading, lambda _: (found, True), k, by)


def _narrowed(sieve: Sieve, needs: Iterable[Need], period: tuple[int, int] | None) -> Sieve:
    return needing(within(sieve, "at", *period) if period else sieve, needs)


def _most_that_is_met(
    reading: Reading, query: Query, needs: dict[Need, float], period: tuple[int, int] | None
) -> list[Need]:
    """The needs that the fullest match meets, provided that they are most of the query."""
    clauses = [Clause(tuple((form, weight) for form in need), flat=True) for need, weight in needs.items()]

    def fullest(wanted: int) -> tuple[list[Ranked], bool]:
        found = reading.view.best(clauses, _narrowed(reading.sieve, query.entity_needs, period), wanted)
        return [Ranked(traits) for _, traits in found], len(found) < wanted

    for best in reading.documents(ranked.traits for _, ranked in take(reading, fullest, 1)):
        if queries.coverage(needs, terms := set(best.words.split())) >= REAL_MATCH:
            return queries.met(needs, terms)
    return []


def _scored(reading: Reading, query: Query, chosen: Chosen) -> Chosen:
    """The same memories in the same order, with the scores that they would have by relevance."""
    from passdown.recall import ranking

    view, candidates = reading.view, [ranked.traits for _, ranked in chosen]
    alone = Tail(reading.documents(candidates))
    found = alone.best(query.clauses, Sieve(user=reading.sieve.user), len(chosen), view.average_length())
    weighed = ranking.weigh(view, query, [(0.0, traits) for traits in candidates] + found, [])
    scores = {each.traits: each for each in ranking.order(weighed._replace(claim=weighed.claim | True))}
    return [(memory, scores[ranked.traits]) for memory, ranked in chosen]


def _second_hop(reading: Reading, query: Query, vocabulary: Vocabulary, first: Chosen, k: int, by: str) -> Chosen:
    """Memories of the rare entities that the best hits also name: a tool's order leads on to the lot in it.

    It never crosses to an entity of the kind that was asked about, so one tool does not answer for another.
    """
    asked = {vocabulary.kind_of(name) for name in query.entities}
    names = [name for memory, ranked in first[:_SEEDS] if ranked.named for name in memory.about[:_LINKS]]
    tags = [(ENTITY + key(name),) for name in names if vocabulary.kind_of(name) not in (None, *asked)]
    links = tuple([tag for tag in dict.fromkeys(tags) if reading.view.frequency(tag) <= _HUB][:_LINKS])
    found = take(reading, newest(reading, [links]), k + len(first), by) if links else []
    least = min((sum(ranked.parts) + ranked.named for _, ranked in first), default=0.0)
    return [
        (memory, ranked.plus("hop", min(least, 1.0) / 2))
        for memory, ranked in found
        if not any(vocabulary.kind_of(name) in asked - {None} for name in memory.about)
    ]


def _joined(first: Chosen, more: Chosen, by: str) -> Chosen:
    def group(memory: Memory) -> str:
        return (by == "thread" and memory.thread) or memory.id

    taken = {group(memory) for memory, _ in first}
    return first + [each for each in more if group(each[0]) not in taken]
