"""The tick after a round: weighing new turns, folding what leaves working memory, and telling the controller."""

import itertools
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from passdown.errors import InvalidInput, NotFound
from passdown.memories.importance import Scorer, Text
from passdown.memories.memories import Target
from passdown.memories.strength import LASTING, Signs, strength
from passdown.metabolism.control.controller import Controller
from passdown.metabolism.control.regulation import Sample
from passdown.metabolism.policies import Policies
from passdown.parts import Parts
from passdown.records import Memory
from passdown.sessions import working
from passdown.sessions.summary import Folder
from passdown.sessions.turns import SOURCE, Entry
from passdown.sessions.wording import Wording
from passdown.sessions.working import Counts, Held, WorkingMemory

_TURNS_OF_SUMMARY = 20
"""A summary grows until the shift is this many turns further on. Then the next one starts."""
_MARK = re.compile(r"\[([^\[\]\n]{1,200})\]")
_MOST_MARKS, _MOST_NAMES, _READ = 3, 40, 20_000


class Message(NamedTuple):
    """A turn in working memory, stored or about to be."""

    position: int
    signs: Signs
    role: str
    text: str


class Leaving(NamedTuple):
    held: tuple[int, ...]
    counts: Counts
    lines: dict[int, str]
    """What is kept of each turn that is folded."""


class Ticker:
    """For one call on one session."""

    def __init__(self, parts: Parts, user: str) -> None:
        self._parts, self._user, self._language = parts, user, parts.glossary.current()
        self._now, self._decay = self._language.calendar.tick(), parts.one(Policies).decay()
        self.folder = Folder(self._language.vocabulary, Wording.of(self._language.pack))

    def weighed(self, entry: Entry) -> list[Any]:
        """The category and importance that a new turn carries, so that no tick reads its text again."""
        text, evidence = entry["text"], entry["evidence"]
        about = (*entry.get("about", ()), *self._language.vocabulary.ids(text[:_READ]))
        found = Scorer.of(self._language).score(Text(text, about, evidence=evidence))
        return [working.category_here(found.category, evidence=evidence), found.score]

    def new(self, position: int, entry: Entry) -> Message:
        category, importance = entry["meta"]["weighed"]
        return Message(position, Signs(category, importance, self._now), entry["meta"]["role"], entry["text"])

    def stored(self, turn: Memory) -> Message:
        category, importance = turn.meta["weighed"]
        signs = Signs(LASTING if turn.pinned else category, importance, self._language.calendar.start(turn.at))
        return Message(turn.position or 0, signs, turn.meta["role"], turn.text)

    def shown(self, turns: Sequence[Memory]) -> WorkingMemory:
        held = [
            Held(turn, signs.category, signs.importance, round(strength(signs, self._decay, self._now), 4))
            for turn in turns
            for signs in [self.stored(turn).signs]
        ]
        total, at = round(sum(each.strength for each in held), 4), self._language.calendar.show(self._now)
        return WorkingMemory(at, self._decay.policy.threshold, tuple(held), total, working.mean(total, len(held)))

    def tick(self, messages: Sequence[Message], *, ending: bool) -> Leaving:
        found = working.tick([each[:2] for each in messages], self._decay, self._now, ending=ending)
        lines = {
            each.position: line for each in messages if each.position not in found.held and (line := self._kept(each))
        }
        total = round(sum(found.held.values()), 4)
        return Leaving(
            tuple(found.held), Counts(len(found.held), total, len(found.faded), len(found.displaced), len(lines)), lines
        )

    def fold(self, lines: Sequence[tuple[Memory, str]], start: int, thread: str, ref: Callable[[int], str]) -> None:
        """Add turns, each with what is kept of it, to the summaries of the shift that began at `start`."""

        def part(line: tuple[Memory, str]) -> str:
            position = line[0].position or 0
            return ref(position - (position - start) % _TURNS_OF_SUMMARY)

        place = {"user": self._user, "source": SOURCE, "thread": thread}
        parts = itertools.groupby(lines, part)
        if summaries := [_grown(self._summary(name), list(added)) | place | {"ref": name} for name, added in parts]:
            self._parts.memories.write(summaries, numbered=False)

    def report(self, counts: Counts, *, rounds: int, cited: int) -> None:
        """Rounds that came in one call share its tick. With none, this tick goes on with a round already counted."""
        held = Sample(held=counts.held, strength=counts.strength)
        last = (held if rounds else Sample(spoken=0))._replace(
            cited=cited if not rounds else int(cited >= rounds),
            faded=counts.faded,
            left=counts.faded + counts.displaced,
            folded=counts.folded,
        )
        earlier = [held._replace(cited=int(number < cited)) for number in range(rounds - 1)]
        if rounds or any(last):
            self._parts.one(Controller).observe([*earlier, last], self._now, rounds=bool(rounds))

    def cites(self, reply: str) -> bool:
        """Whether a model's reply has a mark such as a context gives, of a memory or a fact that the store holds."""
        for mark in itertools.islice(_MARK.finditer(reply[:_READ]), _MOST_MARKS):
            subject, _, attribute = mark[1].rpartition("/")
            with suppress(NotFound, InvalidInput):
                if subject and self._parts.facts.get(subject, attribute):
                    return True
                return bool(self._parts.memories.get(Target(mark[1], self._user)))
        return False

    def _kept(self, message: Message) -> str:
        """The assistant's words are not kept: they repeat a record, or prove nothing."""
        if message.role not in ("user", "tool"):
            return ""
        decides = message.role == "user" and self.folder.wording.decides(message.text[:_READ])
        if not (decides or message.signs.importance >= working.WORTH_KEEPING):
            return ""
        return self.folder.kept(message.role, message.text)

    def _summary(self, ref: str) -> Memory | None:
        try:
            return self._parts.memories.get(Target(ref, self._user, SOURCE))
        except NotFound:
            return None


def _grown(summary: Memory | None, added: Sequence[tuple[Memory, str]]) -> Entry:
    turns, earlier = [turn for turn, _ in added], [summary] if summary else []
    lines = summary.text.split("\n") if summary else []
    lines += [f"{turn.at:%Y-%m-%d %H:%M} {_speaker(turn)}: {kept} [{turn.ref}]" for turn, kept in added]
    return {
        "text": "\n".join(sorted(dict.fromkeys(lines), key=_order)),
        "at": max(each.at for each in (*earlier, *turns)),
        "about": [name for each in (*earlier, *turns) for name in each.about[:_MOST_NAMES]],
        "derived_from": list(dict.fromkeys([*(summary.derived_from if summary else ()), *(each.id for each in turns)])),
        "kind": "summary",
        "origin": "tool",
        "evidence": False,
    }


def _speaker(turn: Memory) -> str:
    return " ".join(str(turn.meta.get("tool") or turn.meta["role"]).split())


def _order(line: str) -> str:
    """By its time: a strong message leaves working memory after weaker ones that came later."""
    return line[: len("2025-01-01 00:00")]
