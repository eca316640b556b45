from datetime import timedelta

import pytest


@pytest.fixture
def note(mem, clock):
    """Remembers a text that many hours or days ago."""

    def note_(text, hours=0, days=0, **fields):
        return mem.remember(text, at=clock.now - timedelta(hours=hours, days=days), **fields)

    return note_


@pytest.fixture
def part(mem):
    """One tool's part of the brief for the whole plant, or None."""
    return lambda name, **options: next((tool for tool in mem.brief(**options).tools if tool.name == name), None)
