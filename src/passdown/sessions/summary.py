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
_LEAST_MENTIONED = 80
_FIGURE = re.compile(
    r"""(?<![A-Za-z0-9_.-])
    (?: -?\d++(?:[.,:]\d++)*+(?![-/]\d)(?:\ ?(?:[A-Za-z/°]{1,8}+(?![A-Za-z0-9-])|[%℃]))?   # 520 mTorr
      | [A-Za-z_-]{0,30}+\d[A-Za-z0-9_.:/-]{0,40}+ )                                       # Lot-A1234""",
    re.VERBOSE,
)
_PAUSE = re.compile(r"[，；;]|,\s")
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
        return max(1, weight + _REPORT * bool(told))

    def gists(self, rounds: Iterable[Round]) -> list[Gist]:
        """For rounds given best first: as many as the summary has room for, best first, without repeats."""
        found: dict[str, Gist] = {}
        room = MAX_SUMMARY
        for each in rounds:
            said = [(turn, kept) for turn in each.turns if (kept := self.kept(turn.role, turn.text))]
            gist = Gist(each.number, tuple(said if len(said) <= _MOST_TURNS else [said[0], *said[1 - _MOST_TURNS :]]))
            if said and key(gist.text) not in found and len(gist.line) < room:
                found[key(gist.text)] = gist
                room -= len(gist.line) + 1
        return list(found.values())

    def kept(self, role: str, text: str) -> str:
        """The weightiest sentences of a turn, on one line."""
        room = _MOST_OF_TURN.get(role, 0)
        parts = list(dict.fromkeys(" ".join(sentence.split()) for sentence in sentences(text[:_READ])))
        weights = {sentence: weight for sentence in parts if (weight := self.weight(role, sentence))}
        kept, left = set(), []
        for sentence in sorted(weights, key=lambda sentence: -weights[sentence]):
            if len(sentence) <= room:
                kept.add(sentence)
                room -= len(sentence) + 1
            else:
                left.append(sentence)
        whole = " ".join(sentence for sentence in parts if sentence in kept)
        return f"{whole} {self._mentions(left, whole, max(room, _LEAST_MENTIONED))}".strip()

    def _mentions(self, left: list[str], kept: str, room: int) -> str:
        """The decisions, IDs and numbers of sentences that do not fit, since a first half may say the opposite."""
        decided = [part.strip() for sentence in left for part in _PAUSE.split(sentence) if self.wording.decides(part)]
        figures = [match[0].rstrip(".:/-") for sentence in left for match in _FIGURE.finditer(sentence)]
        listed = ""
        for each in [*decided, *figures]:
            if len(listed) + len(each) <= room and each not in f"{kept} {listed}":
                listed += f", {each}" if listed else each
        return listed and f"(mentions {listed})"
