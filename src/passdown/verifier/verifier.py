"""Checking answers."""

from passdown.parts import Parts


class Verifier:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
