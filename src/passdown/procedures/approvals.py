"""Approvals."""

from passdown.parts import Parts


class Approvals:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
