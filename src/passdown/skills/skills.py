"""A store's skills."""

from collections.abc import Iterable

from passdown.ledger.redaction import Doomed
from passdown.parts import Parts
from passdown.skills.outcomes import Outcomes
from passdown.skills.registry import Registry
from passdown.skills.skill import Skill
from passdown.stateful import Stateful


class Skills(Stateful):
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._registry, self._outcomes = parts.one(Registry), parts.one(Outcomes)

    def add(self, skill: Skill, *, author: str | None = None) -> None:
        self._registry.add(skill, author)

    def remove(self, name: str, *, author: str | None = None) -> None:
        self._registry.remove(name, author)

    def get(self, name: str) -> Skill:
        return self._registry.whole(self._registry.catalog(), name)[0]

    def erasable(self, doomed: Doomed) -> Iterable[int]:
        given, missed = self._outcomes.erasable(doomed)
        return given + missed

    def list(self) -> list[Skill]:
        catalog = self._registry.catalog()
        return [self._registry.whole(catalog, name)[0] for name in sorted(catalog.skills)]
