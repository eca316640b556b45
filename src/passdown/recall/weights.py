"""The numbers that ranking is tuned by."""

from dataclasses import dataclass


@dataclass
class Weights:
    synonym: float = 0.9
    """A synonym, against the word as the query wrote it."""
    character: float = 0.3
    """One Chinese character, against a pair."""
    edge_pair: float = 0.4
    """A pair that reaches into a particle or a listed phrase."""
    entity: float = 1.6
    """A named entity, as a multiple of all the query's words together."""
    shortest_ref: int = 3
    """A shorter code in a query is a quantity more often than a ref."""
    hearsay: float = 0.6
    """What is left of the score of a question or a model's reply."""
    real_match: float = 0.62
    """The share of a query that the best memory must hold for `order="latest"` to return anything."""


WEIGHTS = Weights()
