"""The newest documents, searched in memory so that a write need not wait for an index commit."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Set
from operator import attrgetter, itemgetter

from passdown.recall.documents import PRIVATE, USER, Document, Traits
from passdown.recall.search import K1, B, Clause, Scored, Sieve
from passdown.text.vocabulary import Form

_NONE: dict[int, int] = {}


class Tail:
    def __init__(self, documents: Iterable[Document] = ()) -> None:
        self._documents: dict[int, Document] = {}
        self._postings: dict[str, dict[int, int]] = defaultdict(dict)
        self._initials: dict[str, set[str]] = defaultdict(set)
        self.length = 0
        self.replaced: set[int] = set()
        """The numbers of the memories whose sealed documents, if any, are out of date."""
        for document in documents:
            self.add(document)

    def add(self, document: Document) -> None:
        number = document.traits.number
        if old := self._documents.get(number):
            self.length -= old.traits.length
            for term in {*old.words.split(), *old.tags}:
                del self._postings[term][number]
        elif document.replaces:
            self.replaced.add(number)
        self._documents[number] = document
        self.length += document.traits.length
        for term, count in Counter(document.words.split() + document.tags).items():
            self._postings[term][number] = count
            self._initials[term[:2] if term[0] == "#" else term[0]].add(term)

    def size(self) -> int:
        return len(self._documents)

    def frequency(self, term: str) -> int:
        return len(self._postings.get(term, _NONE))

    def words(self, initial: str) -> Set[str]:
        """The terms with this first letter, or the tags of this kind."""
        return self._initials.get(initial, frozenset())

    def best(self, clauses: list[Clause], sieve: Sieve, limit: int, average_length: float) -> list[Scored]:
        scores: dict[int, float] = defaultdict(float)
        for clause in (each for whole in clauses for each in whole.summands()):
            best: dict[int, float] = {}
            for form, weight in clause.forms:
                for number in self._having(form):
                    score = weight if clause.flat else weight * self._factor(form, number, average_length)
                    best[number] = max(score, best.get(number, 0.0))
            for number, score in best.items():
                scores[number] += score
        passed = (
            (scores[traits.number], traits)
            for traits in self._passing(self._documents if sieve.unmatched else scores, sieve)
        )
        return heapq.nlargest(limit, passed, key=itemgetter(0))

    def ordered(self, by: str, sieve: Sieve, limit: int, *, descending: bool) -> list[Traits]:
        return sorted(self._passing(self._documents, sieve), key=attrgetter(by), reverse=descending)[:limit]

    def counts(self, prefix: str, sieve: Sieve, stale: Collection[int]) -> dict[str, int]:
        passed = {traits.number for traits in self._passing(self._documents, sieve)}.difference(stale)
        return {term: count for term in self.words(prefix) if (count := len(passed.intersection(self._postings[term])))}

    def _having(self, form: Form) -> Collection[int]:
        found: Collection[int] = self._postings.get(form[0], _NONE)
        for term in form[1:]:
            found = self._postings.get(term, _NONE).keys() & found
        return found

    def _factor(self, form: Form, number: int, average_length: float) -> float:
        norm = K1 * (1 - B + B * _as_indexed(self._documents[number].traits.length) / average_length)
        return sum((K1 + 1) * (count := self._postings[term][number]) / (count + norm) for term in form)

    def _passing(self, numbers: Collection[int], sieve: Sieve) -> Iterable[Traits]:
        left = set(numbers) if sieve.numbers is None else set(numbers).intersection(sieve.numbers)
        left.difference_update(sieve.passed_over)
        for need in sieve.needs:
            left &= {number for form in need for number in self._having(form)}
        for tag in sieve.without:
            left.difference_update(self._having((tag,)))
        own = self._having((USER + sieve.user,)) if sieve.user else ()
        left.difference_update(number for number in self._having((PRIVATE,)) if number not in own)
        for tag, holder in sieve.holders.items():
            left.difference_update(number for number in self._having((tag,)) if number != holder)
        found = [self._documents[number] for number in left]
        if sieve.standing_at is not None:
            found = [document for document in found if document.until > sieve.standing_at]
        for name, (low, high) in sieve.ranges.items():
            value = attrgetter(name if name == "recorded" else f"traits.{name}")
            found = [document for document in found if low <= value(document) <= high]
        return (document.traits for document in found)


def _as_indexed(length: int) -> int:
    """A length as tantivy keeps it in one byte: exact up to 40, then to four significant bits."""
    shift = max((length - 24).bit_length() - 4, 0) if length > 40 else 0
    return (length - 24 >> shift << shift) + 24
