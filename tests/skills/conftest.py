import re
from zlib import crc32

import numpy as np
import pytest

import passdown
from passdown import Skill

SKILLS = (
    Skill("get_weather", "Look up the weather forecast for a city"),
    Skill("send_email", "Send an email message to a colleague"),
    Skill("book_room", "预订会议室，指定时间和人数"),
)


class Embedder:
    """Words as random directions. The words of a group share theirs, which stands in for meaning."""

    name = "words"
    ALIKE = dict.fromkeys(("rain", "snow", "forecast", "weather", "天气"), "weather")

    def __init__(self, size=96, offset=0.0):
        self.size, self.offset, self.seen, self.broken = size, offset, [], False

    def __call__(self, texts):
        if self.broken:
            raise OSError("the embedder is down")
        self.seen += texts
        rows = np.array([sum(map(self._of, re.findall(r"[a-z]{4,}|天气", text.lower()) or [text])) for text in texts])
        return rows / np.linalg.norm(rows, axis=1, keepdims=True) + self.offset * self._of("") / self.size**0.5

    def _of(self, word):
        return np.random.default_rng(crc32(self.ALIKE.get(word, word).encode())).normal(size=self.size)


def with_skills(mem, skills=SKILLS):
    for skill in skills:
        mem.skills.add(skill)
    return mem


def names(mem, text, **options):
    return [skill.name for skill in mem.skills.select(text, **options)]


@pytest.fixture
def quick():
    """Opens a store in memory with three skills, for what does not depend on the back end."""
    opened = []

    def open_(skills=SKILLS, **options):
        opened.append(passdown.open(":memory:", **{"model": False, **options}))
        return with_skills(opened[-1], skills)

    yield open_
    for store in opened:
        store.close()
