"""What the store says now of cited records: whether each still holds, is evidence, and is undisputed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from passdown import checks
from passdown.memories import links
from passdown.parts import Parts
from passdown.records import Citation, Fact, Memory
from passdown.text.folding import key
from passdown.verifier.verdict import Evidence

_INSTANT = timedelta(microseconds=1)
_LAPSED = {"retired": "is retired", "scheduled": "is not yet in force"}
_LONGEST_VALUE = 100


class Standing:
    """One reading of the records behind some citations."""

    def __init__(self, parts: Parts, citations: Iterable[Citation]) -> None:
        self._parts, cited = parts, list(citations)
        self._rivals: dict[str, list[Memory]] = defaultdict(list)
        with parts.database.read() as transaction:
            self.now = parts.glossary.current().calendar.now()
            ids = {each.id for each in cited if each.id}
            self.memories = parts.memories.many(ids) if ids else {}
            conflicts = links.linked(transaction, ids, ("conflicts_with",)) if ids else []
            others = parts.memories.many({each.other for each in conflicts}) if conflicts else {}
            self._histories = {ref: self._history(ref) for ref in {c.ref for c in cited if c.kind == "fact"}}
        for link in conflicts:
            mine, other = self.memories.get(link.memory), others.get(link.other)
            # Somebody's private note must not show through an answer to somebody else.
            if mine and other and other.state not in _LAPSED and other.user in (None, mine.user):
                self._rivals[mine.id].append(other)

    def rivals(self, citation: Citation) -> list[Memory]:
        """The standing records that contradict it."""
        return self._rivals.get(citation.id or "", [])

    def history(self, citation: Citation) -> list[Fact]:
        return self._histories.get(citation.ref, [])

    def fact(self, citation: Citation) -> Fact | None:
        """The entry that was cited."""
        history = reversed(self.history(citation))
        return next(
            (
                each
                for each in history
                if (cited := Citation.of(each)).at == citation.at and cited.text == citation.text
            ),
            None,
        )

    def of(self, evidence: Evidence, at: datetime | None = None) -> Evidence:
        """With its standing filled in. `at` is the time that the reply is about, if not now."""
        citation = evidence.citation
        if citation and citation.kind == "fact":
            return self._of_fact(evidence, citation, at or self.now)
        if not (citation and citation.id):
            return evidence
        memory = self.memories.get(citation.id)
        if memory is None:
            return replace(evidence, barred="is no longer in the store")
        if memory.origin == "model":
            return replace(evidence, barred="is a model's own words")
        if not memory.evidence:
            return replace(evidence, barred="is not evidence; cite the records behind it")
        lapsed = "has since been corrected" if memory.text != citation.text else _LAPSED.get(memory.state)
        disputed = tuple(each.ref or each.id for each in self.rivals(citation))
        return replace(evidence, lapsed=None if at else lapsed, disputed_by=disputed)

    def _of_fact(self, evidence: Evidence, citation: Citation, at: datetime) -> Evidence:
        fact = self.fact(citation)
        if fact is None:
            return replace(evidence, barred="is no longer in the store")
        # Another process's clock may be a little ahead of ours.
        at = max(at, fact.recorded_at) if at == self.now and fact.valid_from == fact.recorded_at else at
        lapsed = None
        if fact.corrected:
            lapsed = "has since been corrected"
        elif fact.valid_from > at:
            lapsed = _LAPSED["scheduled"]
        elif fact.valid_to and fact.valid_to <= at:
            lapsed = "has been superseded"
        end = fact.valid_to - _INSTANT if fact.valid_to else max(self.now, at, fact.valid_from)
        values = {each.value for each in self._histories[citation.ref] if isinstance(each.value, str)}
        others = [
            each for each in sorted(values) if 1 < len(each) <= _LONGEST_VALUE and key(each) != key(str(fact.value))
        ]
        return replace(evidence, lapsed=lapsed, held=(fact.valid_from, end), other_values=tuple(others))

    def _history(self, ref: str) -> list[Fact]:
        """Of `subject/attribute`, either of which may hold a slash of its own."""
        for at in (at for at in range(len(ref) - 1, 0, -1) if ref[at] == "/"):
            names = ref[:at], ref[at + 1 :]
            if all(name.strip() and len(name) <= checks.MAX_NAME for name in names) and (
                found := self._parts.facts.history(*names)
            ):
                return found
        return []
