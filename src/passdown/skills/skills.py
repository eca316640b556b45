"""A store's skills."""

from passdown.parts import Parts
from passdown.stateful import Stateful


class Skills(Stateful):
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
