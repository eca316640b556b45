"""Setting each claim of a reply against the evidence that it cites. It reads no store."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from passdown.text import particulars
from passdown.text.analyzer import holds_literally, terms
from passdown.text.folding import CJK, fold, is_chinese, key, narrow
from passdown.text.particulars import Particular, Stock, days_of
from passdown.text.vocabulary import Concept, Vocabulary
from passdown.verifier import arithmetic
from passdown.verifier.claims import Claim, claims_of
from passdown.verifier.stance import Stance, contradictions
from passdown.verifier.verdict import Evidence, Problem, Verdict

_RELATED, _SHARED = 0.25, 0.6
"""The share of a claim's words that its source must have; and must have if the mark is only nearby."""
_FEWEST_WORDS = 2
_MOST_TO_COMPUTE_FROM = 200
"""Particulars in a record. From a longer one, only those that the reply shows are taken as operands."""
_CHINESE = re.compile(f"[{CJK}]")
_CLAUSE_END = re.compile(
    r"[,;](?!\d)|\b(?:and|but|while)\b|(?=(?<!used )\bto\b|[改调整变]+[为成到至]|\bnow\b|现[在为行])"
)
_WITHDRAWN = re.compile(
    r"\b(?:retired|supersed\w+|previous\w*|former\w*|old (?:sop|rule|version|value|spec|procedure)|earlier|used to"
    r"|no longer|at the time|back then|withdrawn|obsolete|not yet in|takes? effect"
    r"|until (?:\d|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)\w*)\b"
    r"|作废|废止|失效|旧[版的]|原[来先为]|[此之以]前|曾|当时|过去|尚未生效|将于|起生效"
)
_PAST = re.compile(r"\b(?:was|were|had|from|before|last)\b|[从由原]|去年|上个?[月周]")
_STARTS = re.compile(r"\b(?:since|changed|effective|raised|lowered|updated)\b|[自起改调]")
"""Beside a date, these say that a value began then, not merely that it held."""
_PRESENT = re.compile(r"\b(?:is|are|now|current\w*|today)\b|现[在行为]|[目当]前")
_DISPUTE = re.compile(r"conflict|contradict|disagree|disput|inconsisten|differs?\b|冲突|矛盾|不一致|分歧")
_RULED_OUT = re.compile(r"(?:\bnot(?: on| for)?|rather than|instead of|不是|而非|并非) ?\Z")


@dataclass(frozen=True, slots=True)
class Rules:
    """What a check needs to know of a store."""

    vocabulary: Vocabulary
    today: date
    common: Collection[str] = ()
    """The terms that any kind of record may have, and so are no sign of what a claim is about."""


class Source:
    """Evidence, read when it is first cited."""

    def __init__(self, evidence: Evidence, vocabulary: Vocabulary) -> None:
        self.evidence, self._vocabulary = evidence, vocabulary
        self.stance = Stance(f"{evidence.mark}\n{evidence.text}".replace("_", " "), vocabulary)

    @cached_property
    def names(self) -> list[str]:
        """The entities that it names, by ID or by alias."""
        return list({each.name for each in self._vocabulary.mentions(f"{self.evidence.mark}\n{self.evidence.text}")})

    @cached_property
    def stock(self) -> Stock:
        mark = self.evidence.mark
        is_place = mark.isdecimal() and len(mark) < 3  # [2] states no 2, while [4711] is an order's number
        return Stock([self.evidence.text, "" if is_place else mark, *self.names])

    def covers(self, found: Particular) -> bool:
        """Whether it is a fact that held at some time in this day, month or year."""
        return bool(self.evidence.held and particulars.falls_in(found, *self.evidence.held))


class Check:
    """One reply."""

    def __init__(self, reply: str, evidence: Sequence[Evidence], question: str, rules: Rules) -> None:
        self._rules, self._question = rules, Source(Evidence("", question), rules.vocabulary)
        self._sources: dict[str, list[Source]] = defaultdict(list)
        for each in evidence:
            self._sources[key(each.mark)].append(Source(each, rules.vocabulary))
        self._all = [source for sources in self._sources.values() for source in sources]
        texts = [fold(question), *(source.stance.folded for source in self._all)]
        self.claims = claims_of(reply, set(self._sources), lambda said: any(fold(said) in text for text in texts))
        self._marks = [mark for claim in self.claims for mark in claim.marks if mark in self._sources]
        self._marks = list(dict.fromkeys(self._marks))
        self._reply = narrow(reply)
        self._notes_dispute = bool(_DISPUTE.search(fold(reply)))

    def verdict(self) -> Verdict:
        problems = [
            Problem(kind, detail, claim.text) for claim in self.claims for kind, detail in self._problems(claim)
        ]
        cited = [source.evidence for source in self.cited(self._marks)]
        return Verdict(
            tuple(dict.fromkeys(problems)),
            tuple(dict.fromkeys(each.mark for each in cited)),
            tuple(dict.fromkeys(each.citation for each in cited if each.citation)),
        )

    def cited(self, marks: Sequence[str]) -> list[Source]:
        return [source for mark in marks for source in self._sources.get(mark, ())]

    def _problems(self, claim: Claim) -> Iterator[tuple[str, str]]:
        for mark in claim.marks:
            if mark not in self._sources:
                yield "unknown_citation", f"[{self._as_written(mark[:60])}] was not in the context"
        text = self._with_entities(claim.text)
        found, stance = particulars.find(text), Stance(text, self._rules.vocabulary)
        if claim.role != "claim":
            yield from self._aside(claim, text, found)
            return
        sources = self.cited(claim.marks or claim.nearby)
        if not claim.marks and not (sources and self._share(stance, sources) >= _SHARED):
            yield "uncited", f"“{claim.text[:60]}” cites nothing"
        elif sources:
            yield from self._standing(sources, stance.folded, found)
            if usable := [source for source in sources if not source.evidence.barred]:
                yield from self._figures(text, found, usable)
                yield from self._meaning(stance, found, usable)
                stated = [each for each in found if any(one.stock.holds(each) for one in (self._question, *usable))]
                quotes = any(one.stance.sides for one in usable)  # then the comparison may be the source's own
                if not quotes and arithmetic.is_backwards(text.lower(), stated):
                    yield "contradicted", "its comparison is the wrong way round"

    def _as_written(self, mark: str) -> str:
        return found[0] if (found := re.search(re.escape(mark), self._reply, re.IGNORECASE)) else mark

    def _aside(self, claim: Claim, text: str, found: list[Particular]) -> Iterator[tuple[str, str]]:
        """It needs no mark, and still may not bring in a particular from nowhere."""
        known = [self._question, *(self.cited(self._marks) if claim.role == "heading" else self._all)]
        counted = self._records(self.cited(self._marks))
        for each in found:
            held = any(source.stock.holds(each) or source.covers(each) for source in known)
            if not (held or arithmetic.follows(each, fold(text), self._stated, counted, self._rules.today)):
                yield "unsupported", f"{each.written} is not in the context"
        if claim.role == "heading" and not self._marks:
            yield "uncited", f"“{claim.text[:60]}” cites nothing"

    def _standing(self, sources: list[Source], words: str, found: list[Particular]) -> Iterator[tuple[str, str]]:
        for source in sources:
            each = source.evidence
            if each.barred:
                yield "not_evidence", f"[{each.mark}] {each.barred}"
            alone = all(other.evidence.lapsed for other in self._sources[key(each.mark)])
            if alone and not _is_of_then(words, found, source):
                yield "retired", f"[{each.mark}] {each.lapsed}"
            if each.disputed_by and not self._notes_dispute:
                yield "disputed", f"[{each.mark}] is in conflict with {', '.join(each.disputed_by)}"

    def _figures(self, text: str, found: list[Particular], sources: list[Source]) -> Iterator[tuple[str, str]]:
        edges = [0, *(match.end() for match in _CLAUSE_END.finditer(text.lower())), len(text) + 1]
        marks = ", ".join(dict.fromkeys(f"[{source.evidence.mark}]" for source in sources))
        for each in found:
            start, end = max(e for e in edges if e <= each.start), min(e for e in edges if e > each.start)
            beside = [other for other in found if start <= other.start < end]
            during = not _STARTS.search(fold(text[max(start, each.start - 30) : each.start + len(each.written) + 4]))
            holding = [source for source in sources if source.stock.holds(each) or (during and source.covers(each))]
            if not holding:
                if not self._is_accounted_for(each, text, found, sources):
                    yield "unsupported", f"{each.written} is not in {marks}"
            elif each.kind == "number" and not days_of(each):
                yield from _out_of_date(each, fold(text[start:end]), beside, holding)

    def _is_accounted_for(self, each: Particular, text: str, found: list[Particular], sources: list[Source]) -> bool:
        """For a particular that no cited source states."""
        if self._question.stock.holds(each):
            kind_of = self._rules.vocabulary.kind_of
            if each.kind == "id":  # a general rule may be applied to the tool in question; another tool's record not
                others = (name for one in sources for name in one.names if key(name) not in key(one.evidence.mark))
                rivals = [*others, *(one.evidence.mark.partition("/")[0] for one in sources if one.evidence.held)]
                is_general = kind_of(each.written) not in map(kind_of, rivals)
                return is_general or bool(_RULED_OUT.search(text[: each.start].lower()))
            # The asker's own reading may be set against a source's figure, and may not stand in for it.
            figures = (one for one in found if one.kind == "number" and one.dimension == each.dimension)
            if each.kind == "number" and any(source.stock.holds(one) for one in figures for source in sources):
                return True
        return arithmetic.follows(each, fold(text), self._stated, self._records(sources), self._rules.today)

    def _meaning(self, claim: Stance, found: list[Particular], sources: list[Source]) -> Iterator[tuple[str, str]]:
        for detail in contradictions(claim, [source.stance for source in sources]):
            yield "contradicted", detail
        for mark, value in {(one.evidence.mark, value): None for one in sources for value in one.evidence.other_values}:
            if holds_literally(claim.folded, fold(value)) and not particulars.find(value):
                stating = [source for source in sources if holds_literally(source.stance.folded, fold(value))]
                if all(each.evidence.lapsed and not _is_of_then(claim.folded, found, each) for each in stating):
                    yield "retired", f"“{value}” is not the present value of [{mark}]"
        named = [_named_value(source.evidence) for source in sources]
        if all(named) and not any(each.kind == "date" or each.keys in named for each in found):
            yield "unsupported", f"[{sources[0].evidence.mark}] has another value"
        alike = [source for source in sources if is_chinese(source.evidence.text) == is_chinese(claim.folded)]
        if len(alike) < len(sources):
            return  # a translation has other words
        values = [_worded_value(source.evidence) for source in sources]
        if all(values) and claim.terms.isdisjoint(terms(" ".join(values))):
            yield "unsupported", f"[{sources[0].evidence.mark}] has another value"
        words = self._telling(claim)
        lacking = [word for word in words if not _has(word, sources)]
        listed = [word for word in lacking if word.kind == "phrase" and not _has(word, [self._question])]
        # Chinese shortens a word to one of its characters: 降温 speaks of 温度.
        if missing := [
            word
            for word in listed
            if all(one.stance.terms.isdisjoint(_CHINESE.findall(word.written)) for one in sources)
        ]:
            yield "unsupported", f"“{missing[0].written}” is not in [{sources[0].evidence.mark}]"
        elif (
            len(lacking) >= _FEWEST_WORDS
            and self._share(claim, sources) < _RELATED
            and all(each.kind == "id" for each in found)
        ):
            yield "unsupported", f"[{sources[0].evidence.mark}] is about something else"

    def _share(self, claim: Stance, sources: list[Source]) -> float:
        words = self._telling(claim)
        return sum(_has(word, sources) for word in words) / len(words) if words else 1.0

    def _telling(self, claim: Stance) -> list[Concept]:
        return [word for word in claim.concepts if not word.found_in(self._rules.common)]

    @cached_property
    def _stated(self) -> list[Particular]:
        """The reply's particulars that a source or the question has."""
        return [
            each
            for claim in self.claims
            for each in particulars.find(claim.text)
            if any(one.stock.holds(each) for one in (self._question, *self.cited(claim.marks or claim.nearby)))
        ] + [each for each in self._question.stock.all if each.unit and each.dimension != "count"]

    @staticmethod
    def _records(sources: list[Source]) -> list[list[Particular]]:
        by_mark: dict[str, list[Particular]] = defaultdict(list)
        for source in sources:
            by_mark[source.evidence.mark] += source.stock.all if len(source.stock.all) <= _MOST_TO_COMPUTE_FROM else ()
        return list(by_mark.values())

    def _with_entities(self, text: str) -> str:
        """With each alias replaced by its entity, so that the 3 of 3号刻蚀机 is no number."""
        text = narrow(text)
        for each in reversed(self._rules.vocabulary.mentions(text)):
            if each.name != text[each.start : each.end]:
                text = f"{text[: each.start]} {each.name} {text[each.end :]}"
        return text


def _out_of_date(
    number: Particular, clause: str, beside: list[Particular], holding: list[Source]
) -> Iterator[tuple[str, str]]:
    """One mark may stand for a fact's present value and its earlier ones: the number must be that of the time named."""
    first, dates = holding[0].evidence, list(filter(days_of, beside))
    if all(each.evidence.lapsed and not _is_of_then(clause, beside, each) for each in holding):
        yield "retired", f"{number.written} is from [{first.mark}], which {first.lapsed}"
    elif dates and not any(
        not each.evidence.held or each.covers(day) or each.stock.holds(day) for each in holding for day in dates
    ):
        yield "contradicted", f"{number.written} did not hold in {dates[0].written}"


def _is_of_then(words: str, found: Sequence[Particular], source: Source) -> bool:
    """Whether these words speak of a time other than now. An event is always past, so for one "was" says nothing."""
    if _WITHDRAWN.search(words):
        return True
    dated = any(map(source.covers, found))
    return bool(source.evidence.held and (dated or _PAST.search(words)) and not _PRESENT.search(words))


def _value(evidence: Evidence) -> str:
    return evidence.citation.text.partition(" = ")[2] if evidence.citation and evidence.held else ""


def _named_value(evidence: Evidence) -> tuple[object, ...]:
    """The keys of a fact's value, if it is one ID. A claim may put a plain name in its place, in either language."""
    value = narrow(_value(evidence))
    return next((each.keys for each in particulars.find(value) if each.kind == "id" and each.written == value), ())


def _worded_value(evidence: Evidence) -> str:
    """A fact's value, if it is words. The check of particulars cannot see those."""
    value = _value(evidence)
    return "" if particulars.find(value) or not terms(value) or value in ("True", "False", "None") else value


def _has(word: Concept, sources: Sequence[Source]) -> bool:
    return any(word.found_in(source.stance.terms) for source in sources)
