"""A query's text as clauses to score and needs to meet. Nothing in it is ever syntax."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import cached_property

from passdown.glossary import Language
from passdown.recall import documents
from passdown.recall.filters import entity_need
from passdown.recall.search import K1, Clause, Need
from passdown.recall.view import View
from passdown.recall.weights import WORDS
from passdown.text import periods, typos
from passdown.text.folding import CJK, fold, key, narrow
from passdown.text.stopwords import ASKS_WHEN, FRAMING, RECENCY
from passdown.text.times import EARLIEST, LATEST
from passdown.text.vocabulary import Concept, Form

_CHINESE = re.compile(f"[{CJK}]{{2,}}")
_SHORTEST_REF = 3  # a shorter code in a query is a quantity more often than a ref
_MOST_SLIPS = 32  # words of one query whose typos are looked for
_MOST_SPEAKERS = 2000
_ROLES = frozenset({"user", "assistant", "system", "developer", "tool", "call", "reset"})  # speakers, but not names


class Query:
    """Use it only while the view is held."""

    def __init__(self, text: str, language: Language, view: View, moment: int, *, forgiving: bool = True) -> None:
        self._vocabulary, self._view = language.vocabulary, view
        text = narrow(text)
        mentions = self._vocabulary.mentions(text)
        self._rest = _without(text, [(mention.start, mention.end) for mention in mentions])
        self._concepts = concepts = self._vocabulary.concepts(self._rest)
        self._slips = {each.forms: self._misspellings(each) for each in concepts[:_MOST_SLIPS] if forgiving}
        folded = fold(self._rest)

        self.speakers = self._speakers(folded)
        """Those whose memories the store has, and whom the query names."""
        self._periods = periods.find(self._rest, language.calendar.show(moment))
        stored = language.calendar.start
        self.periods = [
            (stored(each.start) if each.start else EARLIEST, stored(each.end) - 1 if each.end else LATEST)
            for each in self._periods
        ]
        self.asks_when = bool(ASKS_WHEN.search(folded))
        self.words = list(dict.fromkeys(self._word_clauses(folded)))
        self.mass = sum(map(weight_of, self.words))
        """The score of a memory of average length that has every word once."""

        # Entities and refs score whole multiples of a step that no match of the words can reach. So a look-alike
        # tool never answers first, and one number from the index holds both parts.
        self.step = float(2 ** int(self.mass * (K1 + 1) + 1).bit_length())
        self.entities: dict[str, Clause] = {}
        for mention in mentions:
            forms = (*entity_need(mention.name, self._vocabulary), ref_form(mention.name))
            steps = 1 + round(view.idf(sum(map(view.frequency, forms))) / 4)
            self.entities[mention.name] = Clause(tuple((form, steps * self.step) for form in forms), flat=True)
        refs = dict.fromkeys(map(ref_form, [text, *self.entities]))
        self.refs = [Clause(((ref, self.step),), flat=True) for ref in refs if view.frequency(ref)]
        self.clauses = [*self.words, *self.entities.values(), *self.refs]

    @property
    def is_wordless(self) -> bool:
        return not (self._concepts or self.entities or self.refs)

    @property
    def known(self) -> float:
        """The share of its words that any memory has."""
        found = [
            any(map(self._view.frequency, (*each.forms, *self._slips.get(each.forms, ())))) for each in self._concepts
        ]
        return sum(found) / len(found) if found else 0.0

    @property
    def only_names(self) -> bool:
        """Whether it holds nothing but IDs and numbers, which have no meaning to go by."""
        return all(each.kind == "code" and each.written[-1].isdigit() for each in self._concepts)

    @property
    def entity_needs(self) -> tuple[Need, ...]:
        return tuple(tuple(form for form, _ in clause.forms) for clause in self.entities.values())

    @cached_property
    def needs(self) -> dict[Need, float]:
        """What a memory must say to really match, besides naming the entities, with the weight of each part."""
        return self._needs(self._vocabulary.concepts(RECENCY.sub(" ", self._rest)) or self._concepts)

    @cached_property
    def timeless_needs(self) -> dict[Need, float]:
        """`needs`, for a memory whose own time stands in for the dates in the query."""
        undated = _without(self._rest, [each.span for each in self._periods])
        return self._needs(self._vocabulary.concepts(RECENCY.sub(" ", undated)))

    def _needs(self, concepts: list[Concept]) -> dict[Need, float]:
        needs = {(*each.forms, *self._slips.get(each.forms, ())): each for each in concepts}
        frequencies = {need: sum(map(self._view.frequency, need)) for need in needs}
        known = {need: (1 + self._view.idf(frequency)) ** 0.5 for need, frequency in frequencies.items() if frequency}
        # A word that the store has never seen may be the point of the question or mere wording: it counts as average.
        average = sum(known.values()) / len(known) if known else 1.0
        return {need: known.get(need, average) * (0.5 if each.kind == "char" else 1) for need, each in needs.items()}

    def _misspellings(self, concept: Concept) -> tuple[Form, ...]:
        (word, *others), view = concept.forms[0], self._view
        # A word that the vocabulary lists is spelt right, even if the store has never seen it.
        if others or not typos.may_slip(word) or (concept.kind == "phrase" and not view.frequency((word,))):
            return ()
        found = typos.variants(word, view.frequency((word,)), view.slips(word))
        if concept.kind == "phrase":
            found = [other for other in found if view.frequency((other,)) < view.frequency((word,))]
        return tuple((other,) for other in found)

    def _speakers(self, folded: str) -> list[str]:
        tags = self._view.tags(documents.SPEAKER)
        names = {tag.removeprefix(documents.SPEAKER) for tag in tags} - _ROLES if len(tags) <= _MOST_SPEAKERS else ()
        return [name for name in names if name in folded and re.search(f"(?<![a-z]){re.escape(name)}(?![a-z])", folded)]

    def _word_clauses(self, folded: str) -> Iterator[Clause]:
        inside: dict[int, Concept] = {}
        for concept in self._concepts:
            forms = dict.fromkeys(concept.forms, WORDS.synonym) | {concept.forms[0]: 1.0}
            slips = [form for form in self._slips.get(concept.forms, ()) if form not in forms]
            forms |= dict.fromkeys(slips, WORDS.typo)
            if not concept.written.isascii():
                inside.update(dict.fromkeys(range(concept.start, concept.end), concept))
            if concept.kind == "char":
                alone = concept.forms == ((concept.name,),)  # between particles, it is a whole word
                yield from self._clause({(concept.name,): 1.0}, 1.0 if alone else WORDS.character)
            elif concept.kind == "code" and len(concept.written) >= _SHORTEST_REF:
                yield from self._clause(forms, 1.0)
                ref = ref_form(concept.written)  # a caller's ref need not look like an ID
                if frequency := self._view.frequency(ref):
                    yield Clause(((ref, 2 * self._view.idf(frequency)),), flat=True)
            else:
                voice = any(concept.written in (name, f"{name}'s", *name.split()) for name in self.speakers)
                weight = WORDS.speaker if voice else WORDS.framing if concept.name in FRAMING else 1
                yield from self._clause(forms, weight, slips)
        for run in _CHINESE.finditer(folded) if inside else ():
            for at in range(run.start(), run.end() - 1):
                left, right = inside.get(at), inside.get(at + 1)
                if left and right and left.kind == right.kind == "char":
                    yield from self._clause({(folded[at : at + 2],): 1.0}, 1.0)
                elif (left or right) and not (left and left is right and left.end - left.start == 2):
                    yield from self._clause({(folded[at : at + 2],): 1.0}, WORDS.edge_pair)

    def _clause(self, forms: dict[Form, float], weight: float, slips: Sequence[Form] = ()) -> Iterator[Clause]:
        """All the forms share one idf: a rare spelling of a common word is no better a match."""
        if found := {form: frequency for form in forms if (frequency := self._view.frequency(form))}:
            weight *= self._view.idf(sum(found.values()))
            weighted = tuple([(form, weight * forms[form] / len(form)) for form in found])
            yield Clause(weighted, added=len(found.keys() & slips))


def ref_form(ref: str) -> Form:
    return (documents.REF + key(ref),)


def weight_of(clause: Clause) -> float:
    return max(weight * len(form) for form, weight in clause.forms)


def met(needs: dict[Need, float], terms: Container[str]) -> list[Need]:
    return [need for need in needs if any(all(term in terms for term in form) for form in need)]


def coverage(needs: dict[Need, float], terms: Container[str]) -> float:
    """The share of the needs, by weight, that these terms meet."""
    return sum(needs[need] for need in met(needs, terms)) / sum(needs.values()) if needs else 1.0


def _without(text: str, spans: list[tuple[int, int]]) -> str:
    """The text with these spans blanked, so that places in it stay the same."""
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text
