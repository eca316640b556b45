"""Folding old rounds into a few lines that keep their IDs, numbers and decisions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from passdown.sessions.turns import Round, Turn
from passdown.sessions.wording import Wording
from passdown.text.folding import key
from passdown.text.sentences import is_question, sentences
from passdown.text.vocabulary import Vocabulary

MAX_SUMMARY = 2000
"""Characters in a running summary."""
_MOST_OF_TURN = {"user": 240, "assistant": 160, "tool": 120}
_MOST_TURNS = 3
_READ = 20_000
"""Characters of a turn that are looked at."""
_FIGURE = re.compile(r"(?<![A-Za-z0-9_.-])-?[A-Za-z0-9_-]{0,30}\d[A-Za-z0-9_.:/-]{0,30}+(?:\ ?[A-Za-z%°℃]{1,6}\b)?")
_DECISION, _NUMBER, _ID, _REPORT = 8, 2, 1, 3
"""Weights. What a user reports outweighs what they ask or are told, which can be looked up again."""


@dataclass(frozen=True, slots=True)
class Gist:
    """What is kept of one round: whole sentences of its turns."""

    number: int
    said: tuple[tuple[Turn, str], ...]

    @property
    def text(self) -> str:
        return " | ".join(f"{turn.tool or turn.role}: {kept}" for turn, kept in self.said)

    @property
    def line(self) -> str:
        return f"#{self.number} {self.said[0][0].at:%Y-%m-%d %H:%M} {self.text}"


@dataclass(frozen=True, slots=True)
class Folder:
    vocabulary: Vocabulary
    wording: Wording

    def weight(self, role: str, text: str) -> int:
        """How much a turn, or one sentence of it, is worth keeping; 0 if not at all."""
        text = text[:_READ]
        if role not in _MOST_OF_TURN or self.wording.is_chatter(text):
            return 0
        mentions = self.vocabulary.mentions(text)
        has_number = sum(map(str.isdigit, text)) > sum(char.isdigit() for each in mentions for char in each.name)
        weight = _ID * bool(mentions) + _NUMBER * has_number
        if role != "user":
            return weight + self.wording.decides(text)
        told = [sentence for sentence in sentences(text) if not is_question(sentence)]
        if any(map(self.wording.decides, told)):
            return weight + _DECISION
        return max(1, weight + _REPORT * (bool(told) and weight > 0))

    def gists(self, rounds: Iterable[Round]) -> list[Gist]:
        """For rounds given best first: as many as the summary has room for, best first, without repeats."""
        found: dict[str, Gist] = {}
        room = MAX_SUMMARY
        for each in rounds:
            said = [(turn, kept) for turn in each.turns if (kept := self._kept(turn))]
            gist = Gist(each.number, tuple(said if len(said) <= _MOST_TURNS else [said[0], *said[1 - _MOST_TURNS :]]))
            if said and key(gist.text) not in found and len(gist.line) < room:
                found[key(gist.text)] = gist
                room -= len(gist.line) + 1
        return list(found.values())

    def _kept(self, turn: Turn) -> str:
        room = _MOST_OF_TURN.get(turn.role, 0)
        parts = list(dict.fromkeys(" ".join(sentence.split()) for sentence in sentences(turn.text[:_READ])))
        weights = {sentence: self.weight(turn.role, sentence) for sentence in parts}
        kept: dict[str, str] = {}
        for sentence in sorted(parts, key=lambda sentence: -weights[sentence]):
            shown = sentence if len(sentence) <= _MOST_OF_TURN.get(turn.role, 0) else _figures(sentence, room)
            if weights[sentence] and 0 < len(shown) <= room:
                kept[sentence] = shown
                room -= len(shown) + 1
        return " ".join(kept[sentence] for sentence in parts if sentence in kept)


def _figures(sentence: str, room: int) -> str:
    """The IDs and numbers of a sentence that is too long to keep, since half a sentence may say the opposite."""
    listed = ""
    for figure in dict.fromkeys(match[0].rstrip(".:/-") for match in _FIGURE.finditer(sentence)):
        if len(listed) + len(figure) + len(", (mentions )") > room:
            break
        listed += f", {figure}" if listed else figure
    return listed and f"(mentions {listed})"
