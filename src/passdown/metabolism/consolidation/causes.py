"""The causes that a text itself states."""

import re
from collections.abc import Iterator

from passdown.metabolism.consolidation.content import LONGEST, Content, Contents
from passdown.metabolism.consolidation.phrasing import Phrasing
from passdown.text import clauses
from passdown.text.folding import fold

_MOST = 3


class Causes:
    def __init__(self, phrasing: Phrasing, contents: Contents) -> None:
        self._contents = contents
        self._follows = frozenset(phrasing.words("cause_follows"))
        self._cue = phrasing.any_of("cause_follows", "cause_precedes")
        self._doubt = re.compile(rf"{phrasing.any_of('hedges').pattern}|\?")
        self._any_denial = re.compile(rf"{phrasing.any_of('denials').pattern}|n['’]t")
        self._denial = re.compile(rf"(?:{self._any_denial.pattern})(?: been| be|是| )*$")

    def of(self, text: str) -> list[Content]:
        """Each cause that is stated, and neither doubted nor denied."""
        text = fold(text[:LONGEST])
        if not self._cue.search(text) or self._doubt.search(text):
            return []
        return [self._contents.of(each) for each in self._phrases(text)][:_MOST]

    def _phrases(self, text: str) -> Iterator[str]:
        previous = ""
        for clause in clauses.split(text):
            said = clause.text
            cues = list(self._cue.finditer(said))
            if cues and not any(self._denial.search(said, 0, cue.start()) for cue in cues):
                if " ".join(cues[0][0].split()) in self._follows:  # "由于 A 导致 B" has both cues
                    yield said[cues[0].end() : cues[1].start() if cues[1:] else None]
                elif not self._any_denial.search(said, 0, cues[0].start()):
                    # "B 是由 A 引起的"; and in "A, which caused B" the cause is the clause before.
                    cause = re.split("[由因是]", said[: cues[0].start()])[-1].strip()
                    yield previous if cause in ("", "which", "this", "that") else cause
            previous = said
