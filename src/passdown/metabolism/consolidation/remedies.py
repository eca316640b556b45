"""What a job says was done about its fault."""

import re
from typing import NamedTuple

from passdown.memories.jobs.jobs import Job
from passdown.memories.jobs.rules import any_of
from passdown.metabolism.consolidation.content import OUTCOME, Contents
from passdown.metabolism.consolidation.phrasing import Phrasing
from passdown.text.analyzer import stem
from passdown.text.folding import narrow

_LONGEST = 60
_DONE = ("ed", "ing", "set")


class Remedy(NamedTuple):
    name: str
    """The same for every wording of it."""
    spelt: str
    """As in "fixed by retuning the RF matcher"."""


def as_written(folded: str, text: str) -> str:
    """A piece of folded text with the capitals of the text that it came from. Its length is kept."""
    text = narrow(text)
    lower = text.lower()
    if len(lower) != len(text):
        return folded
    found = ((piece, lower.find(piece)) for piece in folded.split("  "))  # names and denials were blanked
    return "  ".join(piece if at < 0 else text[at : at + len(piece)] for piece, at in found)


class Remedies:
    def __init__(self, phrasing: Phrasing, contents: Contents) -> None:
        self._contents = contents
        groups = [group.split("|") for group in phrasing.words("remedies")]
        self._verbs = {stem(word): (word, group[0]) for group in groups for word in group if word}
        english = "|".join(re.escape(word) for word in self._verbs if word.isascii()) or "(?!)"
        others = any_of(word for word in self._verbs if not word.isascii())
        self._word = re.compile(rf"(?<![a-z])(?:{english})[a-z]*|{others}")
        outcomes = [word for word, name in phrasing.groups().items() if name == OUTCOME]
        self._end = re.compile(any_of([*outcomes, *phrasing.words("cause_follows")]))

    def of(self, job: Job) -> Remedy | None:
        if job.state == "open":
            return None
        for phrase in (*job.wording.action, *job.wording.problem):
            for match in self._word.finditer(phrase.text):
                # "Replace the hose" asks for it, and in "weld cracked" a weld is a thing.
                done = phrase in job.wording.action or not match[0].isascii() or match[0].endswith(_DONE)
                if not (done and (verbs := self._verbs.get(stem(match[0])))):
                    continue
                thing = self._end.split(phrase.text[match.end() :])[0].strip(" 了")
                if not (thing or phrase.names("fault")):  # "matcher retuned"
                    thing = re.sub(r"\b(?:was|were|has|have|been)\b|已经?", "", phrase.text[: match.start()]).strip()
                # What is asked for or planned has fixed nothing.
                doubts = (token.role in ("mood", "denial") for token in self._contents.tokens(phrase.text))
                if len(thing) <= _LONGEST and (phrase in job.wording.action or not any(doubts)):
                    names = {token.name for token in self._contents.tokens(thing) if token.role != "pivot"}
                    verb, thing = verbs[0], " ".join(as_written(thing, job.memory.text).split())
                    spelt = f"{verb}{' ' * (verb.isascii() or thing[:1].isascii())}{thing}".strip()
                    return Remedy(" ".join([verbs[1], *sorted(names)]), spelt)
        return None
