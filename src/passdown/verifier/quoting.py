"""Checking an answer by rule, which quotes records and also computes over more of them than it cites.

A line with a mark speaks for cited records, and is held to them. On a line without one, a count, sum, date or
group is the result of the rules' own pass over the store, and only its IDs are checked.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from passdown.records import Answer, Citation
from passdown.sessions.turns import SOURCE
from passdown.text import particulars, periods
from passdown.text.folding import narrow
from passdown.text.particulars import Particular, Stock
from passdown.verifier import arithmetic
from passdown.verifier.evidence import described
from passdown.verifier.standing import Standing
from passdown.verifier.verdict import Evidence, Problem

_MARK = re.compile(r"\[[^\[\]\n]{1,600}+\]")
_QUOTE = re.compile(r"(?:^|[-:] ?|\d |[a-z] )(?:\d{4}-\d\d-\d\d|undated|无日期)[^“]{0,600}+“(.{1,500})”(?: \(.*\))? \[")
_RANK = re.compile(r"^\d{1,3}\. (?:[^“\n]{1,300}?: ?(?=\d))?")
"""A place in a ranking, with the heading that was made from all the records under it."""
_GROUP = re.compile(r"^- ([^:“\[\n]{1,100}):[^\[\n]*$", re.MULTILINE)
_CITES_A_FEW = re.compile(r", \+\d+\]")
_SAYS_RETIRED = re.compile("retired|作废")
_READ = 20_000
"""Characters of a record that an answer quotes from."""


class Quoting:
    def __init__(self, answer: Answer, question: str, standing: Standing, is_known: Callable[[str], bool]) -> None:
        self._answer, self._question, self._standing, self._is_known = answer, question, standing, is_known
        self._texts = [narrow(self._text_of(each)) for each in answer.citations]
        self._everything = "\n".join([narrow(question), *self._texts, *_GROUP.findall(narrow(answer.text))])

    def problems(self) -> Iterator[Problem]:
        for citation in self._answer.citations:
            yield from self._of_record(citation)
        cited = self._standing.memories.values()
        if cited and all(each.source == SOURCE and not each.evidence for each in cited):
            return  # it replays the conversation, cut short, and asserts none of it
        opened = False
        for line in narrow(self._answer.text).splitlines():
            marked = bool(_MARK.search(line)) and not _CITES_A_FEW.search(line)
            yield from self._of_line(line, marked or (opened and not line.startswith("- ")))
            opened = marked and line.endswith(":")

    def _of_record(self, citation: Citation) -> Iterator[Problem]:
        found = self._standing.of(Evidence(citation.ref, "", citation))
        memory = self._standing.memories.get(citation.id or "")
        # A recap quotes the conversation as conversation, and a fact is always given with the time that it held.
        if found.barred and not (memory and memory.source == SOURCE):
            yield Problem("not_evidence", f"[{found.mark}] {found.barred}")
        unsaid = memory and found.lapsed and not _SAYS_RETIRED.search(self._answer.text)
        if unsaid and not periods.find(self._question[:2000], self._standing.now):
            yield Problem("retired", f"[{found.mark}] {found.lapsed}")
        if found.disputed_by:
            yield Problem("disputed", f"[{found.mark}] is in conflict with {', '.join(found.disputed_by)}")

    def _of_line(self, line: str, cites: bool) -> Iterator[Problem]:
        quote = _QUOTE.search(line) if cites else None
        if quote and not all("".join(piece.split()) in self._squeezed for piece in quote[1].rstrip(".").split(" | ")):
            yield Problem("unsupported", f"“{quote[1][:60]}” is in no cited record", line)
        said = _MARK.sub(" ", _RANK.sub("", line))
        found = particulars.find(said)
        for each in found:
            if each.dimension == "count" or not (cites or each.kind == "id") or self._is_stated(each):
                continue
            if self._is_known(each.written) if each.kind == "id" else self._is_covered(each, line):
                continue
            stated = [other for other in found if self._is_stated(other)]
            if not arithmetic.follows(each, said.lower(), stated, [self._stock.all], self._standing.now.date()):
                yield Problem("unsupported", f"{each.written} is in no cited record", line)

    def _is_stated(self, found: Particular) -> bool:
        """Most are there letter for letter, which is quicker to see."""
        text, at = self._everything, self._everything.find(found.written)
        edges = text[max(at - 1, 0) : at] + text[at + len(found.written) :][:1]
        return (at >= 0 and not any(c.isascii() and (c.isalnum() or c in ".-") for c in edges)) or self._stock.holds(
            found
        )

    def _is_covered(self, found: Particular, line: str) -> bool:
        """Whether it is a date on which a cited fact held, or a value that the line shows it changing from."""
        earlier = (described(fact) for each in self._answer.citations for fact in self._standing.history(each))
        if " -> " in line and Stock(earlier).holds(found):
            return True
        facts = (self._standing.of(Evidence(each.ref, "", each)) for each in self._answer.citations)
        return any(each.held and particulars.falls_in(found, *each.held) for each in facts)

    @cached_property
    def _stock(self) -> Stock:
        return Stock([self._everything])

    @cached_property
    def _squeezed(self) -> str:
        return "".join(self._everything.split())

    def _text_of(self, citation: Citation) -> str:
        record = self._standing.memories.get(citation.id or "") or self._standing.fact(citation)
        said = described(record) if record else ""
        return f"{citation.ref} {said if len(said) <= 2 * _READ else said[: _READ + 1000] + said[-1000:]}"
