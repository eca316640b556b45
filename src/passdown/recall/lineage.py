"""What links and sources do to a list of hits: originals precede echoes, fixes follow faults, summaries come last."""

import math
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace

from passdown.memories.links import INVERSE, Linked
from passdown.memories.rows import number_of
from passdown.recall.documents import DIGESTS
from passdown.recall.query import Query
from passdown.recall.reading import Reading
from passdown.recall.search import Chosen, Ranked
from passdown.recall.weights import HOP
from passdown.records import Memory

_SEEDS, _MOST_LINKS = 3, 8
_ECHOES = ("repeats", "extends")
_LEADS_ON = ("resolved_by", "caused_by", "resolves", "cause_of")
_STEP = 0.001
"""Enough to tell two scores apart once they are rounded."""


def is_digest(memory: Memory) -> bool:
    return memory.kind in DIGESTS and bool(memory.derived_from)


def links_of(reading: Reading, chosen: Chosen) -> list[Linked]:
    return reading.links([memory.id for memory, _ in chosen], (*_ECHOES, *_LEADS_ON))


def crowd(reading: Reading, chosen: Chosen, links: list[Linked]) -> set[int]:
    """The numbers of all the echoes of each hit that several others repeat."""
    echoed = Counter(link.other for link in links if link.relation in _ECHOES)
    originals = [memory.id for memory, _ in chosen if echoed[memory.id] > 1]
    return {number_of(link.other) for link in reading.links(originals, tuple(INVERSE[name] for name in _ECHOES))}


def last(echoes: Chosen, others: Chosen) -> Chosen:
    """The echoes, scored below every other hit."""
    least = min((ranked.total for _, ranked in others), default=math.inf) - _STEP
    return [(memory, ranked.plus("hop", min(least - ranked.total, 0.0))) for memory, ranked in echoes]


def with_links(reading: Reading, chosen: Chosen, links: list[Linked], may_join: Callable[[Memory], bool]) -> Chosen:
    """The hits, with the originals that they repeat, and what the best lead to in two hops. In no order."""
    found = {memory.id: (memory, ranked) for memory, ranked in chosen}
    seeds = set(list(found)[:_SEEDS])
    for link, (memory, own) in _ends(reading, [link for link in links if link.relation in _ECHOES]):
        _raise(found, memory, own, found[link.memory][1].total + _STEP)
    for far in (False, True):
        leading = [link for link in links if link.memory in seeds and link.relation in _LEADS_ON]
        seeds = set()
        for link, (memory, own) in _ends(reading, leading[:_MOST_LINKS]):
            if memory.state == "active" and may_join(memory):
                seeds.update({memory.id} - found.keys())
                _raise(found, memory, own, HOP * sum(found[link.memory][1].parts))
        links = [] if far else reading.links(seeds, _LEADS_ON)
    return list(found.values())


def digests_last(reading: Reading, choose: Callable[[], Chosen], k: int) -> Chosen:
    """For an order by time, in which a summary is as new as its last source: it only fills a place that is left."""
    chosen = choose()
    if digests := [each for each in chosen if is_digest(each[0])]:
        reading.digests = False
        chosen = choose() + digests
    return chosen[:k]


def below_sources(reading: Reading, query: Query, digests: Chosen, plain: Chosen) -> Chosen:
    """Each summary that may be shown among these other hits: after every source of it that the query's words match."""
    shown, kept = {ranked.traits.number: ranked.total for _, ranked in plain}, []
    for memory, ranked in digests:
        sources = [number_of(name) for name in memory.derived_from if name.startswith("m")]
        matched = reading.view.best(query.clauses, replace(reading.sieve, numbers=sources), len(sources))
        hidden = [traits for _, traits in matched if traits.number not in shown]
        if not any(reading.memories(hidden)):
            least = min((shown[number] for number in sources if number in shown), default=None)
            kept.append((memory, ranked if least is None else ranked.plus("hop", min(least - _STEP - ranked.total, 0))))
    return kept


def _ends(reading: Reading, links: Collection[Linked]) -> list[tuple[Linked, tuple[Memory, Ranked]]]:
    """Each link with its other end, if that passes the filters."""
    if not links:
        return []
    only = replace(reading.sieve, numbers={number_of(link.other) for link in links})
    passed = reading.view.ordered("number", only, len(links), descending=True)
    ends = {each.id: (each, Ranked(at)) for at, each in zip(passed, reading.memories(passed), strict=True) if each}
    return [(link, ends[link.other]) for link in links if link.other in ends]


def _raise(found: dict[str, tuple[Memory, Ranked]], memory: Memory, own: Ranked, score: float) -> None:
    own = found.get(memory.id, (memory, own))[1]
    found[memory.id] = memory, own.plus("hop", max(score - own.total, 0.0))
