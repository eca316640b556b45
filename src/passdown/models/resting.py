"""Why a model last failed, and how long it is left alone."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from passdown.errors import Unavailable

# A rest follows what the failure cost, so a time-out is not soon paid again, and a quick failure is soon forgiven.
REST_FACTOR, LONGEST_REST = 10, 300.0

logger = logging.getLogger("passdown")


class Failed(Unavailable):
    """A model gave nothing usable, perhaps because of the texts."""


class Down(Failed):
    """A model cannot be loaded or reached, whatever the texts."""


class Resting:
    def __init__(self, name: str) -> None:
        self.name = name
        self.trouble: str | None = None
        self._until, self._failures = 0.0, 0
        self._quotes = False

    def rest(self) -> float:
        """Seconds until it is worth trying again."""
        return max(self._until - time.monotonic(), 0.0)

    def forget(self) -> None:
        """After an erasure: someone else's error may quote the text that it failed on."""
        if self._quotes and self.trouble:
            self.trouble = f"{self.name} failed"

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Around a use of the model. A failure is noted, and raised again."""
        started = time.monotonic()
        try:
            yield
        except Failed as error:
            now, trouble = time.monotonic(), f"{self.name} failed: {error}"
            if trouble != self.trouble:
                logger.warning("%s", trouble)
            self._until = now + min((now - started) * REST_FACTOR * 2**self._failures, LONGEST_REST)
            self.trouble, self._failures = trouble, min(self._failures + 1, 30)
            self._quotes = not isinstance(error, Down)
            raise
        self.trouble, self._until, self._failures = None, 0.0, 0


@contextmanager
def foreign(kind: type[Failed] = Failed) -> Iterator[None]:
    """Around a call of someone else's code, which may raise anything."""
    try:
        yield
    except Failed:
        raise
    except Exception as error:
        raise kind(f"{type(error).__name__}: {' '.join(str(error)[:300].split())}") from error
