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
    "speaker": ("entity", 0.95),
    "period": ("time", 0.45),
    "near_period": ("time", 0.8),
    "answers_when": ("time", 0.7),
}
"""Each signal of `signals.py`: the part of `why` that it counts towards, and its weight."""

NAMED = 2 * sum(abs(weight) for _, weight in SIGNALS.values())
"""What a step for a named entity is worth in the final score: more than all the signals together."""
