"""Reading and declaring links."""

from passdown.parts import Parts


class Links:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
