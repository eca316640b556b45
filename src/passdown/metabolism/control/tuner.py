"""Learning a policy by replay."""

from passdown.parts import Parts
from passdown.stateful import Stateful


class Tuner(Stateful):
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
