"""The numbers that ranking is tuned by. docs/benchmarks.md gives what each one earns."""

from dataclasses import dataclass


@dataclass
class WordWeights:
    """Against a word as the query wrote it."""

    synonym: float = 0.9
    typo: float = 0.6
    speaker: float = 0.005
    """A speaker's name as a word: it mostly appears where the other person addresses them."""
    framing: float = 0.4
    character: float = 0.3
    """One Chinese character, against a pair."""
    edge_pair: float = 0.4
    """A pair that reaches into a particle or a listed phrase."""


WORDS = WordWeights()


@dataclass
class MeaningWeights:
    least: float = 0.3
    """The cosine below which a memory that shares no word with the query is not a hit."""
    real: float = 0.55
    """The cosine from which it really matches, for `order="latest"`, if it is also `within` of the nearest."""
    within: float = 0.1
    grip: float = 0.3
    """When no memory holds this share of the query, the vectors weigh more in proportion."""
    winner: float = 0.7
    """A memory that holds this share of the query stays first, if the next has under `lead` of its score."""
    lead: float = 0.8
    reranked: int = 32
    left: float = 0.5
    """What is left of the scores for words and meaning once the cross-encoder has read the texts."""
    after: float = 0.8
    """The share of a turn's logit that the next turn may claim."""


MEANING = MeaningWeights()

HOP = 0.6
"""The share of a hit's score that its fix or its cause gets."""

NEAR_TIE = 0.01
"""The share of its score that a memory of full strength gains."""

HEARSAY = 0.65
"""What is left of the score of a question or a model's reply."""

REAL_MATCH = 0.62
"""The share of a query that the best memory must hold for `order="latest"` to return anything."""

SIGNALS: dict[str, tuple[str, float]] = {
    "words": ("lexical", 2.0),
    "coverage": ("lexical", 0.75),
    "question": ("lexical", -0.15),
    "opening": ("lexical", 0.5),
    "reply": ("hop", 0.65),
    "follow_up": ("hop", 0.25),
    "window": ("hop", 0.85),
    "passage": ("hop", 0.65),
    "meaning": ("vector", 1.0),
    "meaning_before": ("vector", 0.5),
    "meaning_passage": ("vector", 1.0),
    "reranker": ("vector", 0.15),
    "reranker_passage": ("vector", 0.04),
    "speaker": ("entity", 0.95),
    "period": ("time", 0.65),
    "near_period": ("time", 1.1),
    "answers_when": ("time", 1.0),
}
"""Each signal of `signals.py`: the part of `why` that it counts towards, and its weight."""

MOST_GAIN = 8.0
"""How many times more the vectors may weigh."""

NAMED = 2 * sum(abs(weight) for part, weight in SIGNALS.values() if part != "vector")
"""What a step for a named entity is worth in the final score: more than all the signals together.

The vectors are outside that sum, so their part is cut to what is left.
"""
