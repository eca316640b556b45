"""What `maintain` does with each new memory."""

from passdown.parts import Parts
from passdown.stateful import Stateful


class Consolidation(Stateful):
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
