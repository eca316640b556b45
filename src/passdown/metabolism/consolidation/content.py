"""What a text says, apart from how it is worded, and whether two texts say the same."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import pairwise, zip_longest
from typing import NamedTuple

from passdown.memories.drafts import digest
from passdown.memories.jobs.rules import any_of
from passdown.metabolism.consolidation.phrasing import Phrasing
from passdown.text import clauses, quantities
from passdown.text.folding import key, narrow
from passdown.text.vocabulary import Vocabulary

LONGEST = 1000
"""Characters in a text that is compared by its words. A longer one repeats only the very same text."""
OUTCOME = "fixed"
"""The group of `same` that a retelling may add or leave out."""
_LEAST_RETOLD = 0.5
"""The share of a memory's words that a retelling must hold."""
_MOST_ADDED = 3
"""A reply that holds all of a memory may be this many times as long."""
_FLANK = 12
"""How many words on either side of a pivot are compared."""

_LETTER_A = re.compile(r"(?<=[A-Za-z] )(?:A\b|a(?=\W*$))|(?<=[^ -~]) ?[Aa](?![A-Za-z])|(?<![\w-])A(?= ?[^ -~])")
_ID = "\ue000"
"""Keeps an ID's place in a text that has several."""
_SYMBOL = r"[<>≤≥±%]|\+(?=\d)|[零一二两三四五六七八九十百千万]{2,}"


class Token(NamedTuple):
    name: str
    role: str
    """`word`, `number`, `side`, `denial`, `mood` or `pivot`."""
    written: str


class Content(NamedTuple):
    clauses: tuple[tuple[Token, ...], ...]
    words: frozenset[str]
    ids: tuple[str, ...]
    numbers: tuple[str, ...]
    sides: tuple[str, ...]
    denied: frozenset[str]
    """The word after each denial."""
    moods: frozenset[str]
    directions: frozenset[tuple[str, str]] = frozenset()
    """Each word such as "to" or "from", with what follows it."""

    @property
    def marks(self) -> list[list[str]]:
        """All that is no plain word, in a form that is equal exactly when it is."""
        return [list(self.ids), list(self.numbers), list(self.sides), sorted(self.denied), sorted(self.moods)]

    @property
    def written(self) -> str:
        """Its words, to search by."""
        found = (token.written for clause in self.clauses for token in clause if token.role in ("word", "side"))
        return re.sub(r"(?<=[^ -~]) (?=[^ -~])", "", " ".join(found))


class Contents:
    """Reads texts as contents."""

    def __init__(self, phrasing: Phrasing, vocabulary: Vocabulary, sides: Iterable[str]) -> None:
        self._vocabulary = vocabulary
        self._sides = {concept.name for side in sides for concept in vocabulary.concepts(side)}
        self._directions = frozenset(phrasing.words("directions"))
        lists = {"talk": "talk", "retelling": "talk", "denials": "denial", "moods": "mood"}
        lists |= {"pivots": "pivot", "directions": "pivot"}
        self._listed = {word: Token(word, role, word) for name, role in lists.items() for word in phrasing.words(name)}
        # "A caused B" is not "A caused by B", though only a stop word tells them apart.
        for name in ("cause_follows", "cause_precedes"):
            self._listed |= {word: Token(name, "pivot", word) for word in phrasing.words(name)}
        self._listed |= {word: Token(name, "word", word) for word, name in phrasing.groups().items()}
        others = rf"(?P<denial>[a-z]+n['’]t)|(?P<number>{_SYMBOL})|(?P<pivot>{_ID})"
        self._special = re.compile(f"{any_of(self._listed)}|{others}")
        self._requests = frozenset(phrasing.words("requests"))
        self.tokens = lru_cache(maxsize=20_000)(self._tokens)

    def of(self, text: str) -> Content:
        if len(text) > LONGEST:
            return Content((), frozenset([digest(key(text))]), (), (), (), frozenset(), frozenset())
        text = narrow(text)
        mentions = self._vocabulary.mentions(text)
        gap = f" {_ID} " if len(mentions) > 1 else " "
        for mention in reversed(mentions):
            text = text[: mention.start] + gap + text[mention.end :].removeprefix("'s")
        read = (self.tokens(each.text) for each in clauses.split(_LETTER_A.sub(" α", text)))
        said = tuple(clause for clause in read if any(token.name != _ID for token in clause))
        named: dict[str, list[str]] = defaultdict(list)
        for clause in said:
            for token in clause:
                named[token.role].append(token.name)
        numbers = named["number"]
        if numbers:  # case and signs are lost on words: 5 mW is not 5 MW, nor -5 the same as 5
            numbers += [f"{each.value} {quantities.unit_named(each.unit)}" for each in quantities.find(text)]
        moods = {*named["mood"], *(name for name in named["pivot"] if name.startswith("cause_")), *"?" * ("?" in text)}
        return Content(
            said,
            frozenset(named["word"]),
            tuple(dict.fromkeys(key(mention.name) for mention in mentions)),
            tuple(numbers),
            tuple(named["side"]),
            frozenset(name for clause in said for name in _denied(clause)) if named["denial"] else frozenset(),
            frozenset(moods),
            frozenset(
                (token.name, following.name if following else "")
                for clause in said
                for token, following in zip_longest(clause, clause[1:])
                if token.name in self._directions
            ),
        )

    def _tokens(self, clause: str) -> tuple[Token, ...]:
        placed: list[tuple[int, Token]] = []
        taken: set[int] = set()
        for match in self._special.finditer(clause):
            token = Token(match[0], match.lastgroup, match[0]) if match.lastgroup else self._listed[key(match[0])]
            taken.update(range(*match.span()))
            if token.role != "talk":
                placed.append((match.start(), token))
        denies = any(token.role == "denial" for _, token in placed)
        for concept in self._vocabulary.concepts(clause):
            if taken.issuperset(range(concept.start, concept.end)):
                continue
            counts = concept.kind == "code" and any(map(str.isdigit, concept.name))
            role = "number" if counts else "side" if concept.name in self._sides else "word"
            placed.append((concept.start, Token(concept.name, role, concept.written)))
            if concept.written in self._requests and not denies:
                placed.append((concept.start, Token("request", "mood", "")))
        return tuple(token for _, token in sorted(placed))


def difference(new: Content, old: Content) -> str | None:
    """Why they are not the same: `id`, `negation`, `number`, `side`, `adds` or `wording`. None if they are."""
    for reason, mine, other in (
        ("id", new.ids, old.ids),
        ("number", new.numbers, old.numbers),
        ("negation", new.denied, old.denied),
        ("side", new.sides, old.sides),
    ):
        if mine != other:
            return reason
    if new.moods != old.moods or not new.words >= old.words or _is_rearranged(new, old):
        return "wording"
    return "adds" if new.words != old.words else None


def retells(echo: Content, old: Content, labels: Collection[str], *, loosely: bool) -> bool:
    """Whether a text that is known to be second-hand repeats a memory, or part of it.

    It may add the memory's `labels`, such as its ref and its date, and if `loosely`, other words too.
    """
    mine, other = echo.words - {OUTCOME}, old.words - {OUTCOME}
    part = mine <= other and len(mine) >= _LEAST_RETOLD * len(other)
    whole = loosely and mine >= other and len(mine) <= _MOST_ADDED * len(other)
    return (
        bool(mine and (part or whole))
        and _is_within([each for each in echo.ids if each in old.ids], old.ids)
        and _is_within([each for each in echo.numbers if each not in labels], old.numbers)
        and (echo.sides, echo.denied) == (old.sides, old.denied)
        and "?" not in echo.moods
        and (old.moods <= echo.moods if loosely else old.moods == echo.moods)
        and not _is_rearranged(echo, old)
    )


def _denied(clause: tuple[Token, ...]) -> Iterator[str]:
    names = [token.name if token.role != "denial" else None for token in clause if token.role not in ("pivot", "mood")]
    return (following or "" for name, following in pairwise([*names, ""]) if name is None)


def _is_within(some: Iterable[str], others: tuple[str, ...]) -> bool:
    remaining = iter(others)
    return all(each in remaining for each in some)


def _is_rearranged(one: Content, other: Content) -> bool:
    """Whether the same words go together differently: "cleaned the pump, replaced the valve" and its reverse."""
    if one.clauses == other.clauses:
        return False
    if {end for _, end in one.directions - other.directions} & {end for _, end in other.directions - one.directions}:
        return True
    mine, theirs = ([_names(clause) for clause in each.clauses] for each in (one, other))
    shared = frozenset().union(*mine) & frozenset().union(*theirs)
    mine, theirs = [each & shared for each in mine], [each & shared for each in theirs]
    if any(a & b and a - b and b - a for a in mine if a not in theirs for b in theirs if b not in mine):
        return True
    # With no "by" or "of" to account for it, a swap around any word changes who does what: "the arm hit the door".
    alike = _pivots(one) == _pivots(other)
    flanks = defaultdict(set)
    for pivot, before, after in _flanks(other, every_word=alike):
        flanks[pivot].add((before, after))
    return any(
        (before - after) & (their_after - their_before) and after & their_before
        for pivot, before, after in set(_flanks(one, every_word=alike))
        for their_before, their_after in flanks[pivot]
    )


def _names(tokens: Iterable[Token]) -> frozenset[str]:
    named = (token for token in tokens if token.role not in ("pivot", "mood") and token.name != OUTCOME)
    return frozenset(token.role if token.role == "denial" else token.name for token in named)


def _pivots(content: Content) -> set[str]:
    return {token.name for clause in content.clauses for token in clause if token.role == "pivot"}


def _flanks(content: Content, *, every_word: bool) -> Iterator[tuple[str, frozenset[str], frozenset[str]]]:
    """What stands on either side of each pivot: in its clause, or for one of several IDs or numbers, in the text."""
    for clause in content.clauses:
        for at, token in enumerate(clause):
            if token.name != OUTCOME and (every_word or token.role == "pivot"):
                yield token.name, _near(clause, at, -1), _near(clause, at, 1)
    whole = tuple(token for clause in content.clauses for token in clause)
    numbers = [at for at, token in enumerate(whole) if token.role == "number"]
    for at in [*(numbers if len(numbers) > 1 else ()), *(at for at, token in enumerate(whole) if token.name == _ID)]:
        yield whole[at].name, _near(whole, at, -1), _near(whole, at, 1)


def _near(tokens: tuple[Token, ...], at: int, side: int) -> frozenset[str]:
    return _names(tokens[at + 1 : at + 1 + _FLANK] if side > 0 else tokens[max(at - _FLANK, 0) : at])
