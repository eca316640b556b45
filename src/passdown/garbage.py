"""Keeping Python's cycle collector out of a bulk load."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uncollected() -> Iterator[None]:
    """A load makes millions of objects and no cycles. Walking them again and again took a sixth of its time."""
    if was_on := gc.isenabled():  # only whoever turns it off turns it on, so overlapping threads cannot leave it off
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
