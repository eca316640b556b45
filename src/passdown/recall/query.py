"""A query's text as clauses to score and needs to meet. Nothing in it is ever syntax."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from passdown.recall import documents
from passdown.recall.filters import entity_need
from passdown.recall.search import Clause, Need
from passdown.recall.view import View
from passdown.recall.weights import WEIGHTS
from passdown.text.folding import CJK, fold, key, narrow
from passdown.text.stopwords import RECENCY
from passdown.text.vocabulary import Concept, Form, Vocabulary, form_of

_CHINESE = re.compile(f"[{CJK}]{{2,}}")


@dataclass(frozen=True)
class Query:
    words: list[Clause]
    entities: dict[str, Clause]
    refs: list[Clause]
    needs: dict[Need, float]
    """What a memory must say to really match, besides naming the entities, with the weight of each part."""

    @property
    def clauses(self) -> list[Clause]:
        return [*self.words, *self.entities.values(), *self.refs]

    @property
    def entity_needs(self) -> tuple[Need, ...]:
        return tuple(tuple(form for form, _ in clause.forms) for clause in self.entities.values())

    def met(self, terms: Container[str]) -> list[Need]:
        return [need for need in self.needs if any(all(term in terms for term in form) for form in need)]

    def coverage(self, terms: Container[str]) -> float:
        """The share of the query's words, by weight, that these terms hold."""
        return sum(self.needs[need] for need in self.met(terms)) / sum(self.needs.values()) if self.needs else 1.0


def ref_form(ref: str) -> Form:
    return (documents.REF + key(ref),)


def read(text: str, vocabulary: Vocabulary, view: View) -> Query:
    text = narrow(text)
    mentions = vocabulary.mentions(text)
    rest = text
    for mention in mentions:
        rest = rest[: mention.start] + " " * (mention.end - mention.start) + rest[mention.end :]
    concepts = vocabulary.concepts(rest)
    words = list(dict.fromkeys(_word_clauses(fold(rest), concepts, view)))

    # A named entity outweighs any match of the other words, so a look-alike tool never answers first.
    others = WEIGHTS.entity * sum(max(weight * len(form) for form, weight in clause.forms) for clause in words)
    entities, refs = {}, {}
    for mention in mentions:
        ref = ref_form(mention.name)
        forms = (*entity_need(mention.name, vocabulary), ref)
        weight = view.idf(sum(map(view.frequency, forms))) + others
        entities[mention.name] = Clause(tuple((form, weight) for form in forms), flat=True)
        refs[ref] = weight
    # A caller's ref need not look like an ID: "10442" and "r17" find their memory too.
    for code in (concept.written for concept in concepts if concept.kind == "code"):
        if len(code) >= WEIGHTS.shortest_ref:
            refs.setdefault(ref_form(code), view.idf(1))
    refs.setdefault(ref_form(text), view.idf(1) + others)
    ref_clauses = [Clause(((ref, weight),), flat=True) for ref, weight in refs.items() if view.frequency(ref)]
    return Query(words, entities, ref_clauses, _needs(vocabulary.concepts(RECENCY.sub(" ", rest)) or concepts, view))


def _word_clauses(folded: str, concepts: list[Concept], view: View) -> Iterator[Clause]:
    inside: dict[int, Concept] = {}
    for concept in concepts:
        inside.update(dict.fromkeys(range(concept.start, concept.end), concept))
        if concept.kind == "char":
            yield from _clause([(concept.name,)], WEIGHTS.character, view)
        else:
            yield from _clause(list(concept.forms), 1.0, view)
    for run in _CHINESE.finditer(folded):
        for at in range(run.start(), run.end() - 1):
            left, right = inside.get(at), inside.get(at + 1)
            if left and right and left.kind == right.kind == "char":
                weight = 1.0
            elif left and left is right and left.end - left.start == 2:
                continue  # a listed word, scored above
            else:
                weight = WEIGHTS.edge_pair if left or right else 0.0
            yield from _clause([form_of(folded[at : at + 2])], weight, view)


def _clause(forms: list[Form], weight: float, view: View) -> Iterator[Clause]:
    """Synonyms share one idf: a rare spelling of a common word is no better a match."""
    found = {form: frequency for form in forms if form and (frequency := view.frequency(form))}
    if found and weight:
        weight *= view.idf(sum(found.values()))
        yield Clause(tuple((form, weight * (1 if form == forms[0] else WEIGHTS.synonym) / len(form)) for form in found))


def _needs(concepts: list[Concept], view: View) -> dict[Need, float]:
    frequencies = {concept.forms: sum(map(view.frequency, concept.forms)) for concept in concepts}
    known = {need: (1 + view.idf(frequency)) ** 0.5 for need, frequency in frequencies.items() if frequency}
    # A word that the store has never seen may be the point of the question or mere wording: it counts as average.
    average = sum(known.values()) / len(known) if known else 1.0
    return {each.forms: known.get(each.forms, average) * (0.5 if each.kind == "char" else 1) for each in concepts}
