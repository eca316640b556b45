"""A pack's [brief] table, checked and ready to use."""

import re
from collections.abc import Iterable, Mapping, Sequence
from string import Template
from typing import Any

from passdown.errors import InvalidInput
from passdown.packs import Pack, load
from passdown.text.folding import key

_MOST = 100_000


class Rules:
    def __init__(self, pack: Pack) -> None:
        # A pack that extends nothing still gets a brief.
        defaults = load("general").table("brief")
        self._pack = pack
        self._table = {**defaults, **pack.table("brief")}
        self._texts = self._read_texts(defaults["text"])

    def statuses(self, state: str) -> list[tuple[Sequence[str], Sequence[str]]]:
        """Columns of meta, with the values that mean `open` or `closed` in them."""
        return [
            (self.words("status_columns"), self.words(f"{state}_statuses")),
            (self.words("done_columns"), self.words(f"{state}_answers")),
        ]

    def number(self, name: str) -> float:
        found = self._table[name]
        if isinstance(found, bool) or not isinstance(found, int | float) or not 0 < found <= _MOST:
            raise InvalidInput(f"pack {self._pack.name}: brief.{name} must be a number above 0 and up to {_MOST:,}")
        return found

    def count(self, name: str) -> int:
        return max(int(self.number(name)), 1)

    def words(self, *names: str) -> list[str]:
        """The folded words of these lists."""
        own = self._pack.table("brief")
        lists = [self._pack.words("brief", name) if name in own else self._table[name] for name in names]
        return list(dict.fromkeys(filter(None, (key(word) for words in lists for word in words))))

    def language(self, name: object) -> str | None:
        """The code of a language that the pack has wording for: zh, for zh-CN or 中文."""
        wanted = key(name) if isinstance(name, str) else ""
        for spelling in (wanted, re.split("[-_]", wanted)[0]):
            for code, text in self._texts.items():
                if spelling in map(key, [code, *text["names"]]):
                    return code
        return None

    @property
    def languages(self) -> list[str]:
        return sorted(self._texts)

    def say(self, language: str, line: str, **values: object) -> str:
        return Template(self._texts[language][line]).safe_substitute(values)

    def _read_texts(self, defaults: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
        """Each language's wording, with English for the lines that it lacks."""
        given = self._table["text"]
        if not isinstance(given, dict) or not all(isinstance(lines, dict) for lines in given.values()):
            raise InvalidInput(f"pack {self._pack.name}: brief.text must hold one table for each language")
        texts = {
            code: {**defaults["en"], "names": [], **defaults.get(code, {}), **given.get(code, {})}
            for code in [*defaults, *given]
        }
        for code, lines in texts.items():
            for name, line in lines.items():
                strings = line if name == "names" else [line]
                if not isinstance(strings, list) or not all(isinstance(each, str) for each in strings):
                    wanted = "a list of strings" if name == "names" else "a string"
                    raise InvalidInput(f"pack {self._pack.name}: brief.text.{code}.{name} must be {wanted}")
        return texts


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest of these folded phrases, never inside an English word."""

    def either(listed: Iterable[str]) -> str:
        spelt = (r"\s+".join(map(re.escape, each.split())) + "(?![a-z])" * each[-1].isascii() for each in listed)
        return "|".join(spelt) or "(?!)"

    # One guard for all: a guard for each would be tried at every character.
    ordered = sorted(phrases, key=len, reverse=True)
    english, other = (either(each for each in ordered if each[0].isascii() == wanted) for wanted in (True, False))
    return rf"(?:(?<![a-z])(?:{english})|(?=[^\x00-\x7f])(?:{other}))"
