"""What a query is about once its framing is gone, and whether a text bears on that or only shares a word."""

import itertools
import re
from collections.abc import Collection, Container
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, Self

from passdown.packs import Pack
from passdown.sessions.wording import any_of
from passdown.text import analyzer
from passdown.text.folding import fold
from passdown.text.stopwords import CHINESE, RECENCY
from passdown.text.vocabulary import Concept, Vocabulary

# A word weighs 1. docs/context.md gives what these let in and keep out.
_CHARACTER = 0.5
_WEAK = 0.3
_ENOUGH = ((0.0, 0.6), (1.5, 0.4), (2.0, 0.3), (3.0, 0.15), (5.0, 0.0))
"""Pairs of the weight that a text matches and its share of the topic. Reaching both of any pair is enough."""
_ON_TOPIC = 0.6
_MOST_WORDS = 1000


class Word(NamedTuple):
    concept: Concept
    weight: float
    weak: bool


@dataclass(frozen=True, slots=True)
class Topic:
    text: str
    """The query without its entities, dates and framing."""
    words: tuple[Word, ...]

    @classmethod
    def of(cls, text: str, vocabulary: Vocabulary, pack: Pack) -> Self:
        """`text` has had its entities and dates taken out."""
        framing = _listed((*pack.words("context", "framing"), *CHINESE))
        weak = _listed(tuple(pack.words("context", "weak")))
        folded = RECENCY.sub(_blank, fold(text))
        # "work" frames a question, but not in "work order"; nor does 能 in 能量.
        terms = [each for each in vocabulary.concepts(folded) if each.kind == "phrase"]
        inside = {at for each in terms for at in range(each.start + 1, each.end)}
        folded = framing.blank(folded, inside)
        strong = weak.blank(folded, inside)
        words: dict[object, Word] = {}
        for concept in vocabulary.concepts(folded):
            is_weak = strong[concept.start : concept.end].isspace()
            weight = (_CHARACTER if concept.kind == "char" else 1.0) * (_WEAK if is_weak else 1.0)
            # One character is in too many words to show anything, unless it stands alone.
            pairs = tuple(form for form in concept.forms if concept.kind != "char" or len(form[0]) > 1)
            words.setdefault(concept.forms, Word(replace(concept, forms=pairs or concept.forms), weight, is_weak))
        kept = tuple(words.values())[:_MOST_WORDS]
        return cls(" ".join(folded[: kept[-1].concept.end if kept else 0].split()), kept)

    @property
    def is_vague(self) -> bool:
        """Whether it names no subject of its own, like "how was it fixed?"."""
        return all(word.weak for word in self.words)

    def score(self, text: str) -> float:
        terms = terms_of(text)
        return sum(word.weight for word in self.words if word.concept.found_in(terms))

    def strength(self, terms: Container[str]) -> float:
        """The weight of the subject that these terms hold, weak words aside."""
        return sum(word.weight for word in self.words if not word.weak and word.concept.found_in(terms))

    def touches(self, terms: Container[str]) -> bool:
        return any(word.concept.found_in(terms) for word in self.words if self.is_vague or not word.weak)

    def is_met_by(self, terms: Container[str], known: Container[str]) -> bool:
        """Whether a text with these terms bears on the topic. `known` are the terms of all that was found."""
        if not self.touches(terms):
            return False
        met = [word for word in self.words if word.concept.found_in(terms)]
        weight, total = (round(sum(word.weight for word in words), 3) for words in (met, self.words))
        if any(weight >= least and weight >= share * total for least, share in _ENOUGH):
            return True
        # Half of a short query will do ("pump screaming"), unless a strange word changes its sense ("peer pressure").
        strong = sum(word.weight for word in self.words if not word.weak)
        if weight < 1 or 2 * weight < strong or not any(map(_is_of_the_trade, met)):
            return False
        return not any(
            after in met and not before.weak and not _is_known(before, known)
            for before, after in itertools.pairwise(self.words)
        )

    def is_familiar(self, known: Container[str]) -> bool:
        """Whether it is mostly terms of the trade, or words that the store has."""
        familiar = sum(word.weight for word in self.words if word.weak or _is_known(word, known))
        return bool(self.words) and familiar >= _ON_TOPIC * sum(word.weight for word in self.words)


def terms_of(text: str) -> frozenset[str]:
    return frozenset(analyzer.terms(text))


def _is_of_the_trade(word: Word) -> bool:
    return word.concept.kind == "phrase" and not word.weak


def _is_known(word: Word, known: Container[str]) -> bool:
    return word.concept.kind == "phrase" or word.concept.found_in(known)


class _Listed(NamedTuple):
    stems: frozenset[str]
    phrases: re.Pattern[str]

    def blank(self, folded: str, inside: Collection[int]) -> str:
        """The text with spaces in place of the listed words, but for those that are part of a longer term."""
        spans = [match.span() for match in self.phrases.finditer(folded)]
        spans += [(unit.start, unit.end) for unit in analyzer.units(folded) if unit.term in self.stems]
        chars = list(folded)
        for start, end in spans:
            if start not in inside and end not in inside:
                chars[start:end] = " " * (end - start)
        return "".join(chars)


@lru_cache(maxsize=16)
def _listed(phrases: tuple[str, ...]) -> _Listed:
    single = {phrase for phrase in map(fold, phrases) if phrase.isascii() and phrase.isalpha()}
    return _Listed(frozenset(map(analyzer.stem, single)), any_of(set(phrases) - single))


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])
