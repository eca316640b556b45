"""What each skill is taught from: its description, its examples, and the feedback that the ledger holds on it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

from sqlalchemy import bindparam, select

from passdown.checks import to_json
from passdown.skills import framing, weights
from passdown.skills.outcomes import wording
from passdown.skills.routes import Intent
from passdown.storage.database import Transaction, mine
from passdown.storage.tables.skills import skill_outcomes as outcomes

MOST_FEEDBACK = 300
"""The latest different requests that a skill learns from. Its rates count all of them."""
SMALL = 300
"""Up to this many lessons are quicker to learn afresh than to store and patch."""
_MOST_KEYWORDS = 32

UNRELATED = (
    "The soup needs more salt",
    "How tall is that mountain?",
    "Renew my passport",
    "A violin has four strings",
    "明天会下雪吗",
    "这本小说很好看",
)
"""Some embedders give any two texts a cosine of 0.7. These measure where theirs starts."""
PLAIN = ("thing", "make", "part", "way", "take", "kind", "use", "give", "item", "general", "set", "matter")
"""These measure what the vectors of all lone words share."""

_SINCE = select(outcomes).where(mine(outcomes), outcomes.c.seq > bindparam("after")).order_by(outcomes.c.seq)
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[_.-]")


@dataclass(frozen=True)
class Lessons:
    name: str
    description: str
    examples: tuple[str, ...]
    misuses: tuple[str, ...]
    """Requests for which it was the wrong choice."""
    kind: str = "skill"

    def __len__(self) -> int:
        return 1 + len(self.examples) + len(self.misuses)

    @property
    def title(self) -> str:
        """Its name as words: `close_order` and `CloseOrder` are "close order"."""
        return " ".join(_JOINT.sub(" ", self.name).split()) or self.name

    @property
    def texts(self) -> tuple[str, ...]:
        """What is embedded, besides the keywords."""
        return self.title, self.description, *self.examples, *self.misuses

    @cached_property
    def keywords(self) -> list[str]:
        return framing.keywords(f"{self.title}: {self.description}")[:_MOST_KEYWORDS]

    @cached_property
    def digest(self) -> str:
        return sha256(to_json([self.description, self.examples, self.misuses]).encode()).hexdigest()[:32]

    @cached_property
    def known(self) -> dict[str, bool]:
        """The wordings that it is known to serve, or not to."""
        return dict.fromkeys(map(wording, self.examples), True) | dict.fromkeys(map(wording, self.misuses), False)


def embedded(skills: Iterable[Lessons]) -> list[str]:
    """Every text whose vector is needed to learn these."""
    return [*UNRELATED, *PLAIN, *(text for each in skills for text in (*each.texts, *each.keywords))]


def rate(verdicts: Mapping[str, int]) -> float:
    """The share of uses that went well, starting from a good opinion. A misuse counts as more than a failure."""
    ok, failed, misused = (verdicts.get(name, 0) for name in ("ok", "failed", "misused"))
    return (ok + weights.PRIOR_OK) / (ok + failed + weights.MISUSED * misused + weights.PRIOR_USES)


class Feedback:
    """The ledger's feedback, as far as it has been read. An erasure calls for a new one."""

    def __init__(self) -> None:
        self.seq = 0
        self.verdicts: dict[str, Counter[str]] = defaultdict(Counter)
        self._said: dict[str, dict[str, tuple[str, bool]]] = defaultdict(dict)
        self._lessons: dict[tuple[str, str], tuple[Intent, Lessons]] = {}

    def follow(self, transaction: Transaction) -> None:
        for row in transaction.rows(_SINCE, after=self.seq):
            self.seq = row.seq
            self.verdicts[row.name][row.verdict] += 1
            said = self._said[row.name]
            # A skill that failed may still have been the right one, so that teaches nothing about relevance.
            if row.verdict == "failed" or said.get(row.wording, ("", None))[1] == (row.verdict == "ok"):
                continue
            said.pop(row.wording, None)
            said[row.wording] = row.text, row.verdict == "ok"
            if len(said) > MOST_FEEDBACK:
                del said[next(iter(said))]
            for kind in ("skill", "procedure"):
                self._lessons.pop((row.name, kind), None)

    def lessons(self, intent: Intent) -> Lessons:
        known = self._lessons.get((intent.name, intent.kind))
        if known is None or known[0] != intent:
            said = {wording(text): (text, True) for text in intent.examples} | self._said.get(intent.name, {})
            served, misused = (tuple(text for text, ok in said.values() if ok == side) for side in (True, False))
            known = intent, Lessons(intent.name, intent.description, served, misused, intent.kind)
            self._lessons[intent.name, intent.kind] = known
        return known[1]
