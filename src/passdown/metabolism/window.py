"""The memories just before one in the ledger, which tell what is new in it and what it repeats."""

from collections import defaultdict
from typing import NamedTuple, cast

import numpy as np

from passdown.memories.importance import Features, new_words
from passdown.records import Memory
from passdown.text.folding import key

SIZE = 1024
"""Rows. A fixed number, so that scoring costs the same in any store and comes out the same after a restore."""
_MOST_TERMS = 100
_ALIKE, _SAME = 0.5, 0.85
"""Shares of two memories' words. From the first, the later covers the earlier in part; from the second, wholly."""
_IN_PART = 0.25


class Placing(NamedTuple):
    novelty: float
    answers: int
    resemblance: float
    precedent: str | None = None
    likeness: float = 0.0
    shadow: float = 0.0


class _Slot(NamedTuple):
    memory: str
    user: str | None
    at: int
    marks: tuple[str, ...]
    """One for what it is about; one for that with its numbers and denials; then its terms."""
    question: tuple[str | None, str | None, int | None] | None


class Window:
    """A memory is compared only with those of its own user, or with shared ones if it is shared."""

    def __init__(self) -> None:
        self._slots: list[_Slot | None] = [None] * SIZE
        self._sizes = np.zeros(SIZE, np.int64)
        self._next = 0
        self._place_of: dict[str, int] = {}
        self._holding: dict[str | None, dict[str, int]] = defaultdict(dict)
        """For each user and term, a bit for each slot that has it."""
        self._questions: set[object] = set()

    def place(self, memory: Memory, at: int, features: Features, *, stands: bool) -> Placing:
        """Compare a memory with those before it, then count it among them."""
        self._empty(self._place_of.get(memory.id))
        holding, slot = self._holding.get(memory.user, {}), _slot(memory, at, features, stands=stands)
        follows = memory.position and (memory.user, memory.thread, memory.position - 1) in self._questions
        found = Placing(
            new_words(features.told, lambda term: holding.get(term, 0).bit_count()), 1 if follows else 0, 0.0
        )
        if bits := [holding[term] for term in slot.marks[2:] if term in holding]:
            found = self._compared(found, [*(holding.get(mark, 0) for mark in slot.marks[:2]), *bits], slot)
        self._add(slot)
        return found

    def add(self, memory: Memory, at: int, features: Features, *, stands: bool) -> None:
        """`place`, without comparing."""
        self._empty(self._place_of.get(memory.id))
        self._add(_slot(memory, at, features, stands=stands))

    def _compared(self, found: Placing, bits: list[int], new: _Slot) -> Placing:
        packed = np.frombuffer(b"".join([each.to_bytes(SIZE // 8, "little") for each in bits]), np.uint8)
        table = np.unpackbits(packed, bitorder="little").reshape(-1, SIZE)
        shared = table[2:].sum(axis=0, dtype=np.uint8)
        shares = shared / (self._sizes + (len(new.marks) - 2) - shared)
        # Summed as whole numbers, so that the result does not depend on which slot holds which memory.
        found = found._replace(resemblance=int((shares * shares * shares * 1e6).astype(np.int64).sum()) / 1e6)
        for peers, least, whole in ((table[1], _SAME, True), (table[0], _ALIKE, False)):
            if (share := float((among := shares * peers).max())) >= least:
                tied = np.flatnonzero(among == share)
                latest = cast(_Slot, self._slots[tied[np.argmax((tied - self._next) % SIZE)]])
                likeness = 1.0 if whole else _IN_PART * share**3
                if latest.at > new.at:
                    return found._replace(shadow=likeness)
                return found._replace(precedent=latest.memory, likeness=likeness)
        return found

    def _add(self, slot: _Slot) -> None:
        place, self._next = self._next, (self._next + 1) % SIZE
        self._empty(place)
        self._slots[place], self._sizes[place], self._place_of[slot.memory] = slot, max(len(slot.marks) - 2, 0), place
        holding, bit = self._holding[slot.user], 1 << place
        for mark in slot.marks:
            holding[mark] = holding.get(mark, 0) | bit
        self._questions.add(slot.question)

    def _empty(self, place: int | None) -> None:
        if place is None or (slot := self._slots[place]) is None:
            return
        holding, bit = self._holding[slot.user], 1 << place
        for mark in slot.marks:
            if left := holding.pop(mark) ^ bit:
                holding[mark] = left
        if not holding:
            del self._holding[slot.user]
        self._questions.discard(slot.question)
        self._slots[place] = None
        del self._place_of[slot.memory]


def _slot(memory: Memory, at: int, features: Features, *, stands: bool) -> _Slot:
    question = (memory.user, memory.thread, memory.position) if features.asks and memory.thread else None
    # A model's words and summaries only repeat what others said.
    if not (stands and memory.evidence and memory.kind in ("episode", "knowledge")):
        return _Slot(memory.id, memory.user, at, (), question)
    terms = sorted(features.terms)[:_MOST_TERMS]
    subject = "\0".join([" ", *sorted(map(key, memory.about)), memory.speaker or "", memory.kind])
    # "Did not replace" and "28 mTorr" do not stand in for "replaced" and "25 mTorr".
    detail = "\1".join([subject, str(features.denies), *(term for term in terms if term[0].isdigit())])
    return _Slot(memory.id, memory.user, at, (subject, detail, *terms), question)
