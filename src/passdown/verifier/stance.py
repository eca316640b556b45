"""What a text affirms and denies, so that a claim can be set against its source without a model."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from passdown.text import clauses
from passdown.text.analyzer import terms
from passdown.text.folding import fold
from passdown.text.sentences import sentences
from passdown.text.vocabulary import Concept, Vocabulary

_MOST_DENIALS, _LONGEST_DENIAL = 500, 80
_DENIES = re.compile(
    r"(?:\b(?:not|never|cannot)|n't)\ (?!only\b)|不得|不要|不能|不可|不应|禁止|严禁|请勿|切勿"
    # Only before a verb: 没有压力 reports a fault of the pressure, and does not deny one.
    r"|(?<=[并尚仍])[未没]|(?:未|没有?)(?=[被做能]|恢复|解决|完成|修[复好]|处理|通过)"
)
_LABEL_END = re.compile(r": (?!no|nil|negative)", re.IGNORECASE)
_CONDITION = re.compile(r"\b(?:if|unless|otherwise|avoid\w*|no|without)\b|如果|若|否则|避免|[未没无]")
_HEDGES = re.compile(
    r"\b(?:no|not|never|none|nil|nothing|neither|nor|without|cannot|free|ruled|fail\w*|unable|avoid\w*|instead|rather"
    r"|prohibit\w*|forbid\w*|lost|loss|check\w*|test\w*|look\w*|inspect\w*|if|whether|unless|only|before|until)\b"
    r"|n't|[未没无不否勿免]|禁止|严禁|排除|检查|测试|如果|若|才|方可"
)
"""A clause with one of these does not plainly affirm what it names."""
_LIGHT = frozenset(
    terms("find found see seen observe detect present sign evidence need require directly left right never")
)
_LIGHT |= frozenset("未没无不得要能可应勿发现见出检到任何直接禁止严需再并尚已过")
_OPPOSITES = [
    (re.compile(one), re.compile(other))
    for one, other in (
        (r"\b(?:above|higher than|exceed\w*)\b|高于|超过", r"\b(?:below|lower than)\b|低于"),
        (r"\b(?:too high|high)\b|[偏过]高", r"\b(?:too low|low)\b|[偏过]低"),
        (r"\b(?:rose|risen|increas\w+|raised)\b|[上回]升|升高|调高", r"\b(?:fell|decreas\w+|lowered)\b|下降|降低|调低"),
        (r"\b(?:left(?:-| )?(?:hand|side)|lhs?|l/h)\b|左", r"\b(?:right(?:-| )?(?:hand|side)|rhs?|r/h)\b|右"),
        (r"\bpassed\b|(?<!不)合格", r"\bfailed\b|不合格"),
        (r"\b(?:is|was|still|status|now)\s+open\b|未关闭", r"\b(?:is|was|status|now)\s+closed\b|已关闭"),
        (r"\b(?:is|was|status|state)\s+up\b", r"\b(?:is|was|status|state)\s+down\b"),
    )
]


class Denial(NamedTuple):
    written: str
    concepts: Sequence[Concept]


class Stance:
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self._text, self._vocabulary = text.replace("’", "'"), vocabulary
        self.folded = fold(self._text)

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.folded))

    @cached_property
    def concepts(self) -> list[Concept]:
        return self._words(self.folded)

    @cached_property
    def denials(self) -> list[Denial]:
        found = (Denial(said.strip(), self._words(said)) for said in self._denied()[:_MOST_DENIALS])
        return [each for each in found if each.concepts]

    def affirms(self, concepts: Sequence[Concept]) -> bool:
        """Whether one plain clause has them all."""
        holding = (set().union(*map(self._clauses_with, concept.forms)) for concept in concepts)
        return bool(set.intersection(*holding))

    def doubts(self, concepts: Sequence[Concept]) -> bool:
        names = {concept.name for concept in concepts}
        return any(names & {concept.name for concept in denial.concepts} for denial in self.denials)

    @cached_property
    def sides(self) -> dict[tuple[int, int], str]:
        """Which side of which pair of opposites it affirms, and in what words."""
        said = "\n".join(each.affirmed for each in self._clauses if not _DENIES.search(each.text))
        return {
            (pair, side): found[0]
            for pair, both in enumerate(_OPPOSITES)
            for side in (0, 1)
            if (found := both[side].search(said))
        }

    @cached_property
    def _clauses(self) -> list[clauses.Clause]:
        return clauses.split("\n".join(sentences(_LABEL_END.sub("\n", self._text))))

    @cached_property
    def _plain(self) -> dict[str, set[int]]:
        """For each term, the plain clauses that have it."""
        having = defaultdict(set)
        for at, clause in enumerate(self._clauses):
            for term in () if clause.negated or _HEDGES.search(clause.text) else terms(clause.text):
                having[term].add(at)
        return dict(having)

    def _clauses_with(self, form: Collection[str]) -> set[int]:
        return set.intersection(*(self._plain.get(term, set()) for term in form))

    def _denied(self) -> list[str]:
        found = []
        for clause in self._clauses:
            found += [clause.text[start:end] for start, end in clause.negated]
            if not clause.negated and (cue := _DENIES.search(clause.text)):
                found.append(clause.text[cue.start() : cue.end() + _LONGEST_DENIAL])
        return found

    def _words(self, text: str) -> list[Concept]:
        blanked = "".join(" " if char in _LIGHT else char for char in text) if not text.isascii() else text
        found = self._vocabulary.concepts(blanked)
        return [each for each in found if each.kind != "code" and each.name not in _LIGHT]


def contradictions(claim: Stance, sources: Sequence[Stance]) -> Iterator[str]:
    """What the claim says that its sources say the opposite of, while none of them agrees."""
    for denial in claim.denials:
        affirmed = any(source.affirms(denial.concepts) for source in sources)
        if affirmed and not any(each.doubts(denial.concepts) for each in sources):
            yield f"its source affirms what “{denial.written}” denies"
    for denial in (denial for source in sources for denial in source.denials):
        affirmed = claim.affirms(denial.concepts) and not claim.doubts(denial.concepts)
        if affirmed and not any(each.affirms(denial.concepts) for each in sources):
            yield f"its source says “{denial.written}”"
    theirs = {side for source in sources for side in source.sides}
    for (pair, side), said in () if _CONDITION.search(claim.folded) else claim.sides.items():
        if (pair, side) not in theirs and (pair, 1 - side) in theirs - set(claim.sides):
            yield f"its source says the opposite of “{said}”"
