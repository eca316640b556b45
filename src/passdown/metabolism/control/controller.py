"""The feedback loop."""

from passdown.parts import Parts
from passdown.stateful import Stateful


class Controller(Stateful):
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
