"""A pack's [consolidation] table, checked and ready to use."""

import re
from collections.abc import Mapping
from string import Template
from typing import Any

from passdown.errors import InvalidInput
from passdown.memories.jobs.rules import any_of
from passdown.packs import Pack, load
from passdown.text.folding import key

_MOST = 100_000


class Phrasing:
    def __init__(self, pack: Pack) -> None:
        self._name = pack.name
        # A pack that extends nothing is still consolidated.
        self._defaults = load("general").table("consolidation")
        self._table = {**self._defaults, **pack.table("consolidation")}
        for name, default in self._defaults.items():
            self._check(name, self._table[name], default)

    def number(self, name: str) -> float:
        return float(self._table[name])

    def words(self, *names: str) -> list[str]:
        """The folded words of these lists."""
        return list(dict.fromkeys(filter(None, (key(word) for name in names for word in self._table[name]))))

    def any_of(self, *names: str) -> re.Pattern[str]:
        return re.compile(any_of(self.words(*names)))

    def groups(self) -> dict[str, str]:
        """Each phrase of `same`, with the name of its group."""
        return {key(phrase): name for name, group in self._table["same"].items() for phrase in group if key(phrase)}

    def patterns(self, name: str, *needed: str) -> list[re.Pattern[str]]:
        try:
            found = [re.compile(pattern) for pattern in self._table[name]]
        except re.error as error:
            raise self._refusal(name, f"valid patterns: {error}") from None
        if not all(pattern.groupindex.keys() >= set(needed) for pattern in found):
            raise self._refusal(name, f"patterns with the groups {' and '.join(needed)}")
        return found

    def say(self, language: str, line: str, **values: object) -> str:
        lines = {**self._defaults["text"][language], **self._table["text"].get(language, {})}
        return Template(lines[line]).safe_substitute(values)

    def _check(self, name: str, given: Any, default: Any) -> None:
        """A value must have the shape of the general pack's."""
        if isinstance(default, Mapping):
            if not isinstance(given, Mapping):
                raise self._refusal(name, "a table")
            for inner, value in given.items():
                self._check(f"{name}.{inner}", value, next(iter(default.values())))
        elif isinstance(default, list):
            if not isinstance(given, list) or not all(isinstance(each, str) for each in given):
                raise self._refusal(name, "a list of strings")
        elif isinstance(default, str):
            if not isinstance(given, str):
                raise self._refusal(name, "a string")
        elif isinstance(given, bool) or not isinstance(given, int | float) or not 0 < given <= _MOST:
            raise self._refusal(name, f"a number above 0 and up to {_MOST:,}")

    def _refusal(self, name: str, wanted: str) -> InvalidInput:
        return InvalidInput(f"pack {self._name}: consolidation.{name} must be {wanted}")
