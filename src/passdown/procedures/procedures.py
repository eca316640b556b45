"""A store's procedures and their runs."""

from passdown.parts import Parts
from passdown.stateful import Stateful


class Procedures(Stateful):
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
