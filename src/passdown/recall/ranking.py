"""From the index's scores to the order of the hits."""

from typing import NamedTuple

from passdown.recall.documents import Traits
from passdown.recall.query import Query
from passdown.recall.search import Scored, Sieve
from passdown.recall.view import View
from passdown.recall.weights import WEIGHTS

_MOST_TIES = 20_000


class Ranked(NamedTuple):
    traits: Traits
    score: float
    """The index's, for words and entities together."""
    factor: float = 1.0

    @property
    def final(self) -> float:
        return self.score * self.factor


def rank(view: View, query: Query, sieve: Sieve, wanted: int) -> tuple[list[Ranked], bool]:
    """The best candidates in order, and whether they are all that there are."""
    limit = 2 * wanted + 20
    found = view.best(query.clauses, sieve, limit)
    # Among equals the newest comes first, so a tie that runs past the limit has to be seen whole.
    while len(found) == limit < _MOST_TIES and _tied(found[wanted - 1], found[-1]):
        limit *= 8
        found = view.best(query.clauses, sieve, limit)
    ranked = [Ranked(traits, score, WEIGHTS.hearsay if traits.hearsay else 1.0) for score, traits in found]
    ranked.sort(key=lambda each: (round(each.final, 4), each.traits.at, each.traits.number), reverse=True)
    return ranked, len(found) < limit


def _tied(one: Scored, other: Scored) -> bool:
    return one[0] - other[0] < 1e-4
