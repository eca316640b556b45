"""What a question asks about, and whether an order is an occurrence of it."""

import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from typing import Self

from passdown.assistant import choices, filler, orders
from passdown.assistant.lexicon import ACTION, CODE, FAULT, SIDE, THING, TRAILING, WELL, Lexicon, Token
from passdown.assistant.orders import Statement
from passdown.text.folding import fold

_EITHER = {"or", "and", "/", "vs", "vs.", "versus", "than", "或", "或者", "和", "还是", "与"}
_MOST_TERMS = 24


class Verdict(Enum):
    """The first is an occurrence. The others are near-matches, nearest first, and name the reason."""

    MATCH = "match"
    AKIN = "akin"
    UNSPECIFIC = "unspecific"
    OTHER_PART = "other_part"
    APART = "apart"
    SOUGHT = "sought"
    PLANNED = "planned"
    DENIED = "denied"
    RELATED = "related"

    @property
    def is_doubtful(self) -> bool:
        """Whether the order may be an occurrence after all, which only a person can tell."""
        return self in (Verdict.AKIN, Verdict.UNSPECIFIC)


@dataclass(frozen=True, slots=True)
class Term:
    """One word of a topic, or several of which any will do."""

    role: str
    tokens: tuple[Token, ...]
    names: frozenset[str]

    @property
    def written(self) -> str:
        return "/".join(token.written for token in self.tokens)

    def is_(self, token: Token) -> bool:
        if self.role in (ACTION, FAULT):
            return token.role == self.role and token.name in self.names
        return token.role not in (ACTION, FAULT) and any(map(token.is_a, self.names))

    def is_sign(self, lexicon: Lexicon) -> bool:
        return self.role == FAULT and self.names <= set(lexicon.signs)

    def within(self, statement: Statement) -> bool:
        return any(map(self.is_, statement.tokens)) or any(
            _has_chinese(statement.text, token.written) for token in self.tokens if token.loose
        )

    def ends(self, name: list[Token]) -> bool:
        """Whether it is the last word of a part's name, which says what the part is."""
        spelt = "".join(token.written for token in name)
        return bool(name) and (
            self.is_(name[-1]) or any(spelt.endswith(token.written[-2:]) for token in self.tokens if token.loose)
        )


@dataclass(frozen=True, slots=True)
class Topic:
    terms: tuple[Term, ...] = ()
    head: Term | None = None
    """The part that is meant: the hose of "hose on the boom" and of "boom hose"."""
    either: tuple["Topic", ...] = ()
    """For "boom cracks or bucket leaks": topics of which any will do. `terms` then has the words of them all."""

    @classmethod
    def of(cls, text: str, lexicon: Lexicon) -> Self:
        folded = fold(text)
        tokens = itertools.islice(filler.meaningful(lexicon.tokens(folded), folded), _MOST_TERMS)
        return cls._of(list(tokens), folded, lexicon)

    @classmethod
    def _of(cls, tokens: list[Token], folded: str, lexicon: Lexicon) -> Self:
        if either := tuple(cls._of(each, folded, lexicon) for each in choices.split(tokens, folded, lexicon)):
            every = {term for each in either for term in each.terms}
            return cls(tuple(sorted(every, key=lambda term: (term.tokens[0].start, term.written))), None, either)
        terms: list[Term] = []
        for token in tokens:
            role = THING if token.role in (TRAILING, WELL) else token.role
            term = Term(role, (token,), lexicon.counted_as(role, token.name))
            last = terms[-1] if terms else None
            if last and last.role == role and _is_either(folded, last.tokens[-1], token):
                terms[-1] = Term(role, (*last.tokens, token), last.names | term.names)
            elif role in (THING, CODE, SIDE, ACTION, FAULT) and not any(each.names == term.names for each in terms):
                terms.append(term)
        terms = _without_the_implied(terms)
        if len(terms) == 1 and terms[0].names == lexicon.counted_as(FAULT, "failure"):  # an asset fails by any fault
            terms = [replace(terms[0], names=terms[0].names | lexicon.counted_as(FAULT, "fault"))]
        return cls(tuple(terms), _head(terms, folded, lexicon))

    def __bool__(self) -> bool:
        return bool(self.terms)

    @property
    def written(self) -> str:
        if self.either:
            return " / ".join(each.written for each in self.either)
        return " ".join(term.written for term in self.terms)

    def having(self, *roles: str) -> list[Term]:
        return [term for term in self.terms if term.role in roles]

    @property
    def is_broad(self) -> bool:
        """Some mean by "repaired" or "a problem" any work on the part, so its other orders are worth a mention."""
        return any(term.names & {"repair", "fault"} for term in self.having(ACTION, FAULT))

    def without(self, dropped: Collection[Term]) -> "Topic":
        kept = tuple(term for term in self.terms if term not in dropped)
        things = [term for term in kept if term.role == THING]
        if either := tuple(filter(None, (each.without(dropped) for each in self.either))):
            return Topic(kept, None, either)
        return Topic(kept, self.head if self.head in kept else things[-1] if things else None)

    def alternatives(self, lexicon: Lexicon) -> Iterator[tuple[str, "Topic"]]:
        """For "left or right engine": the topic with each of the two."""
        yield from ((each.written, each) for each in self.either)
        for either in [term for term in self.terms if len(term.tokens) > 1 and not self.either][:1]:
            for token in either.tokens:
                one = Term(either.role, (token,), lexicon.counted_as(either.role, token.name))
                terms = tuple(one if term is either else term for term in self.terms)
                yield token.written, replace(self, terms=terms, head=one if self.head is either else self.head)

    def akin(self, lexicon: Lexicon) -> Iterator["Topic"]:
        """The topic in each wording that only sometimes means the same: a water leak, for a coolant leak."""
        if self.either:
            yield from (other for each in self.either for other in each.akin(lexicon))
            return
        own = {term.tokens[0].name: term for term in self.terms if len(term.tokens) == 1 and self.having(ACTION, FAULT)}
        for word, others in lexicon.akin.items():
            names = {token.name for token in lexicon.tokens(word)}
            if not names <= own.keys():
                continue
            rest = tuple(term for term in self.terms if term not in map(own.get, names))
            for other in (Topic.of(each, lexicon) for each in others):
                yield Topic((*rest, *other.terms), self.head if self.head in (*rest, None) else other.head)

    def judge(self, text: str, lexicon: Lexicon, given: Collection[Term] = ()) -> Verdict | None:
        """How an order stands to the topic. `given` are the terms that its asset or its columns already meet."""
        if self.either:
            each = {topic.judge(text, lexicon, given) for topic in self.either}
            return next((verdict for verdict in Verdict if verdict in each), None)
        terms = [term for term in self.terms if term not in given]
        if not terms:
            return Verdict.MATCH
        said = orders.statements(text, lexicon)
        if missing := [term for term in terms if not any(map(term.within, said))]:
            denied = orders.denied(text, lexicon)
            if all(any(map(term.within, denied)) for term in missing):
                return Verdict.DENIED
            if self._is_unspecific(said, terms, missing, lexicon):
                return Verdict.UNSPECIFIC
            things = self.having(THING, CODE)
            other_fault = all(term.is_sign(lexicon) for term in missing) and any(each.has(FAULT) for each in said)
            return Verdict.RELATED if other_fault or (things and not set(things) & set(missing)) else None
        verdicts = {self._in(statement, said, terms, lexicon) for statement in said}
        return next(verdict for verdict in Verdict if verdict in verdicts)

    def _names(self, head: Term, name: list[Token]) -> bool:
        """Whether a part's name ends in the head, or has just the topic's words in a catalogue's order."""
        things = self.having(THING)
        same_words = len(name) == len(things) > 1 and all(any(map(term.is_, name)) for term in things)
        return head.ends(name) or (same_words and head.is_(name[0]))

    def _is_unspecific(
        self, said: tuple[Statement, ...], terms: list[Term], missing: list[Term], lexicon: Lexicon
    ) -> bool:
        """Whether it would match but for not saying which: "replace tooth", for a bucket tooth or a left one."""
        head, rest = self.head, [term for term in terms if term not in missing]
        if head not in rest or head is None or len(rest) < 2 or any(term.role not in (THING, SIDE) for term in missing):
            return False
        # A hose or a leak may be of any medium, but a "main pump" is no water pump.
        carries = bool(self.having(FAULT) or head.names & lexicon.pieces)
        of_a_medium = carries and all(term.names <= lexicon.media for term in missing)
        for statement in said:
            others = [token for token in statement.tokens if token.role in {term.role for term in missing}]
            others = [token for token in others if token.word in lexicon.media or not of_a_medium]
            if all(any(term.is_(token) for term in rest) for token in others):
                return self._in(statement, said, rest, lexicon) is Verdict.MATCH
        return False

    def _in(self, statement: Statement, said: tuple[Statement, ...], terms: list[Term], lexicon: Lexicon) -> Verdict:
        verbs = [term for term in terms if term.role in (ACTION, FAULT)]
        actions = [term for term in verbs if term.role == ACTION]
        # An alarm may be told in a clause of its own, and a fix need not repeat the problem that it answers.
        signs = [term for term in verbs if term.is_sign(lexicon)]
        context = [each for each in said if actions and not each.has(ACTION)]
        for term in terms:
            elsewhere = said if term in signs or term.role == CODE else () if term in (*actions, self.head) else context
            if not (term.within(statement) or any(map(term.within, elsewhere))):
                return Verdict.APART
        for term in verbs:
            places = [at for at, token in enumerate(statement.tokens) if term.is_(token)]
            if not places:
                continue
            looked_for = term.role == FAULT and all(statement.is_sought(at, lexicon) for at in places)
            if looked_for and not any(action.names & set(lexicon.looking) for action in actions):
                return Verdict.SOUGHT
            if all(statement.tokens[at].planned for at in places):
                return Verdict.PLANNED
            of_a_whole = all(token.name in lexicon.whole for token in term.tokens) and (term in actions or not actions)
            head = self.head if of_a_whole and self.head in terms else None
            if head and not any(self._names(head, statement.part_of(at, lexicon)) for at in places):
                return Verdict.OTHER_PART
        return Verdict.MATCH


def _is_either(folded: str, left: Token, right: Token) -> bool:
    return folded[left.end : right.start].strip() in _EITHER or choices.are_choices(folded, left, right)


def _without_the_implied(terms: list[Term]) -> list[Term]:
    """A leak that was "repaired" is any leak, and a "leak problem" is a leak."""
    faults = [term for term in terms if term.role == FAULT]
    widest = max(faults, key=lambda term: len(term.names), default=None)
    implied = [term for term in terms if term.role == ACTION and "repair" in term.names and faults]
    if widest and any(term is not widest and term.names <= widest.names for term in faults):
        implied.append(widest)
    return [term for term in terms if term not in implied]


def _head(terms: list[Term], folded: str, lexicon: Lexicon) -> Term | None:
    head = None
    verbs = [term for term in terms if term.role in (ACTION, FAULT)]
    parts = [term for term in terms if term.role == THING and not term.names <= lexicon.media]
    if parts and verbs and all(term.role == FAULT and term.names.isdisjoint(lexicon.whole) for term in verbs):
        terms = parts  # "an oil leak on the pump" is about the pump
    for term in terms:
        if term.role == THING and term.tokens[0].role == THING:
            if head and folded[head.tokens[-1].end : term.tokens[0].start].strip(" -的"):
                break
            head = term
    return head


def _has_chinese(text: str, word: str) -> bool:
    """Whether each character is there beside one of its neighbours: unlisted Chinese has no word boundaries."""
    pairs = [a + b in text for a, b in itertools.pairwise(word)]
    return all(any(pairs[max(at - 1, 0) : at + 1]) for at in range(len(word))) if pairs else word in text
