"""How important a memory is, and in which category: a pack's rules, over general signs of information."""

import math
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple, Protocol

from passdown.glossary import Language
from passdown.memories.importance_rules import Rule, Rules
from passdown.memories.strength import CHATTER, GENERAL
from passdown.packs import Pack
from passdown.text import analyzer, clauses
from passdown.text.folding import narrow

MOST_READ = 2000
"""Characters of a text that are scored."""
_MOST_NAMES = 20
_MOST_NEW = 40
"""New words beyond so many make a text longer, and no more important."""
_MOST_PACKS = 16
_SENTENCE = re.compile(r"(?:[^.!?。\n]|\.(?=\w))+[.!?。]*")
_ASKS = re.compile(r"\?|[吗呢]\W{0,3}$|什么|怎么")
_DENIAL = re.compile(r"\b(?:no|not|nil|none|nothing|never|without)\b|n['’]t|[未没无不]", re.IGNORECASE)


class Scorable(Protocol):
    """A memory, or as much of one as is scored."""

    @property
    def text(self) -> str: ...
    @property
    def about(self) -> tuple[str, ...]: ...
    @property
    def kind(self) -> str: ...
    @property
    def evidence(self) -> bool: ...


class Text(NamedTuple):
    text: str
    about: tuple[str, ...] = ()
    kind: str = "episode"
    evidence: bool = True


class Importance(NamedTuple):
    score: float
    category: str
    parts: tuple[tuple[str, float], ...]
    """What was added up."""

    @property
    def reason(self) -> str:
        return ", ".join(f"{why} {add:+.2f}" for why, add in self.parts if round(add, 2))


class Features(NamedTuple):
    """What a memory says, apart from what was said before it."""

    terms: frozenset[str]
    told: frozenset[str]
    """The terms of its statements, without small talk."""
    asks: bool
    denies: bool
    parts: tuple[tuple[str, float], ...]
    category: str | None
    idle: bool
    """Whether it is chatter unless it scores well."""
    evidence: bool


def new_words(told: Iterable[str], seen: Callable[[str], int] = lambda term: 0) -> float:
    """How many of the words are new, given how often each was seen. Overlapping Chinese pairs count half."""
    return math.fsum([(1.0 if term < "\u3040" else 0.5) / (1 + seen(term)) for term in told])


class Scorer:
    _made: dict[int, "Scorer"] = {}  # noqa: RUF012

    def __init__(self, pack: Pack) -> None:
        self._pack = pack

    @classmethod
    def of(cls, language: Language) -> "Scorer":
        """The scorer of a store's pack. Nothing is compiled until it first scores."""
        found = cls._made.get(id(language.pack))  # it holds its pack, so the ID is not used again
        if found is None:
            if len(cls._made) >= _MOST_PACKS:
                cls._made.clear()
            found = cls._made[id(language.pack)] = cls(language.pack)
        return found

    @cached_property
    def rules(self) -> Rules:
        return Rules(self._pack)

    def __call__(self, memory: Scorable) -> float:
        return self.score(memory).score

    def score(self, memory: Scorable | str, *, given: float | None = None) -> Importance:
        """By its own words, all of which are taken to be new."""
        if isinstance(memory, str):
            memory = Text(memory, tuple(self._pack.vocabulary.ids(memory[:MOST_READ])))
        features = self.read(memory)
        return self.weigh(features, new_words(features.told), answers=False, given=given)

    def read(self, memory: Scorable) -> Features:
        rules, text = self.rules, narrow(memory.text[:MOST_READ])
        terms = frozenset(analyzer.terms(text))
        sentences = _SENTENCE.findall(text)
        statements = [each for each in sentences if not _ASKS.search(each)]
        own = [each for each in statements if not (rules.listener and rules.listener.search(each))]
        stated = " ".join(own)
        told = terms if len(own) == len(sentences) else frozenset(analyzer.terms(stated))
        told, polite = _words(told - rules.pleasantries), _words(terms & rules.pleasantries)
        asks, denies = len(statements) < len(sentences), _DENIAL.search(text) is not None

        lists = {name for _, name in rules.words.found(terms)}
        if lists and denies:  # "no alarms" is no alarm
            lists = {name for _, name in rules.words.found(set(analyzer.terms(clauses.affirmed(text))))}
        kinds = {self._pack.vocabulary.kind_of(name) for name in memory.about[:_MOST_NAMES]}

        def met(listed: Iterable[Rule], said: str) -> list[Rule]:
            return [r for r in listed if r.kinds & kinds or r.lists & lists or (r.pattern and r.pattern.search(said))]

        ruled, signs, weight = met(rules.rules, text), met(rules.signs, stated), rules.weight
        general = [
            ("about something named", weight["entity"] * bool(memory.about)),
            ("knowledge", weight["knowledge"] * (memory.kind in ("knowledge", "insight"))),
            ("a question", weight["question"] * asks),
            ("small talk", weight["small_talk"] * math.log1p(len(polite))),
        ]
        parts = (*((rule.why, rule.add) for rule in (*ruled, *signs)), *(each for each in general if each[1]))
        named = [
            memory.kind if memory.kind in ("summary", "insight") else None,
            *(rule.category for rule in ruled),
            *(name for name in rules.categories if name in lists),
            *(rule.category for rule in signs),
        ]
        plain = memory.kind == "episode" and not (ruled or memory.about or lists)
        idle = plain and bool(polite - rules.innocent or asks or len(told) < 2)
        return Features(
            _words(terms), told, asks, denies, parts, next(filter(None, named), None), idle, memory.evidence
        )

    def weigh(self, features: Features, novelty: float, *, answers: bool, given: float | None = None) -> Importance:
        """`novelty` is its `new_words`, and `answers` whether it follows a question. `given` overrules the score."""
        weight = self.rules.weight

        def fresh(words: float) -> float:
            return weight["novelty"] * math.log1p(min(words, _MOST_NEW))

        parts = [*features.parts, ("answers a question", weight["answer"] * answers), ("base", weight["base"])]
        steady = sum(add for _, add in parts)
        parts.insert(-1, ("new words", fresh(novelty)))
        # Saying a thing again makes it less important, but does not make it chatter.
        alone = steady + fresh(new_words(features.told)) if features.idle else 1.0
        chatter = features.idle and (alone if given is None else given) < weight["chatter"]
        category = CHATTER if chatter else features.category or GENERAL
        if given is not None:
            return Importance(given, category, ())
        total = steady + fresh(novelty)
        score = min(max(total, 0.0 if chatter else weight["substance"]), 1.0)
        if score != total:
            parts.append(("kept in range", score - total))
        if not features.evidence:
            parts.append(("no evidence", score * (weight["hearsay"] - 1)))
            score *= weight["hearsay"]
        return Importance(round(score, 4), category, tuple(parts))


def _words(terms: frozenset[str]) -> frozenset[str]:
    """Without single Chinese characters, which its pairs already hold."""
    return frozenset([term for term in terms if len(term) > 1 or term < "\u2600"])
