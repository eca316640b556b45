"""Fading, waking and capacity."""

from passdown.memories.memories import Target
from passdown.parts import Parts
from passdown.records import Memory
from passdown.stateful import Stateful


class Life(Stateful):
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def feedback(self, target: Target, *, useful: bool) -> Memory:
        raise NotImplementedError
