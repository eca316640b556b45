"""Domain data: a pack is a folder of TOML files, which is read and never executed."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from passdown.errors import InvalidInput
from passdown.text.folding import key
from passdown.text.vocabulary import Vocabulary

BUILT_IN = Path(__file__).parent
_MAX_EXTENDS = 8


@dataclass(frozen=True)
class Pack:
    name: str
    """A built-in pack's name, or a folder's full path."""
    data: Mapping[str, Any]
    """Its files merged, over those of the pack that it extends."""

    def __post_init__(self) -> None:
        for kind, pattern in self.table("ids").items():
            try:
                if re.compile(f"(?:{pattern})").groupindex or not isinstance(pattern, str):
                    raise re.error("it must be a string without named groups")
            except re.error as error:
                raise InvalidInput(f"pack {self.name}: ids.{kind} is not a valid pattern: {error}") from None
        if not isinstance(self.synonyms, list) or not all(map(_is_words, self.synonyms)):
            raise InvalidInput(f"pack {self.name}: synonyms must be a list of lists of strings")
        for name, attribute in self.table("attributes").items():
            if not isinstance(attribute, dict) or not _is_words(attribute.get("names", [])):
                raise InvalidInput(f"pack {self.name}: attributes.{name} must be a table whose names are strings")

    def table(self, name: str) -> Mapping[str, Any]:
        """One top-level table, or an empty one."""
        found = self.data.get(name, {})
        if not isinstance(found, dict):
            raise InvalidInput(f"pack {self.name}: {name} must be a table")
        return found

    def words(self, table: str, name: str) -> list[str]:
        """A list of strings in a table, or an empty one."""
        found = self.table(table).get(name, [])
        if not _is_words(found):
            raise InvalidInput(f"pack {self.name}: {table}.{name} must be a list of strings")
        return list(found)

    @property
    def synonyms(self) -> list[list[str]]:
        return self.data.get("synonyms", [])  # type: ignore[no-any-return]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Its IDs and synonyms, before a store adds its own."""
        return Vocabulary(self.table("ids"), self.synonyms)

    def is_personal(self, attribute: str) -> bool:
        """Whether only the subject is shown it. phone_number and Phone Number are one attribute."""
        return _bare(attribute) in self._personal

    @cached_property
    def _personal(self) -> frozenset[str]:
        return frozenset(
            _bare(spelling)
            for name, attribute in self.table("attributes").items()
            if attribute.get("personal")
            for spelling in [name, *attribute.get("names", [])]
        )


def built_in() -> list[str]:
    return sorted(path.parent.name for path in BUILT_IN.glob("*/pack.toml"))


def load(pack: str | Path) -> Pack:
    """A built-in pack by name, or the pack in a folder."""
    if isinstance(pack, str) and pack in built_in():
        return _load_built_in(pack)
    folder = Path(pack).expanduser().resolve()
    return Pack(str(folder), _read(folder, _MAX_EXTENDS))


@cache
def _load_built_in(name: str) -> Pack:
    return Pack(name, _read(BUILT_IN / name, _MAX_EXTENDS))


def _read(folder: Path, depth: int) -> dict[str, Any]:
    if not (folder / "pack.toml").is_file():
        raise InvalidInput(f"no pack at {folder}: give {' or '.join(built_in())}, or a folder that holds a pack.toml")
    data: dict[str, Any] = {}
    for path in sorted(folder.glob("[!.]*.toml")):
        try:
            data = _merge(data, tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except UnicodeDecodeError:
            raise InvalidInput(f"{path} is not UTF-8, which TOML requires; save it as UTF-8") from None
        except (OSError, tomllib.TOMLDecodeError) as error:
            raise InvalidInput(f"cannot read {path}: {error}") from None
    if base := str(data.pop("extends", "")):
        if depth == 0:
            raise InvalidInput(f"pack {folder} extends itself, or more than {_MAX_EXTENDS} others")
        data = _merge(_read(BUILT_IN / base if base in built_in() else folder / base, depth - 1), data)
    return data


def _merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Tables merge, lists join and other values are replaced. The extending pack's keys come first."""
    merged = over | {name: value for name, value in base.items() if name not in over}
    for name in base.keys() & over.keys():
        if isinstance(base[name], dict) and isinstance(over[name], dict):
            merged[name] = _merge(base[name], over[name])
        elif isinstance(base[name], list) and isinstance(over[name], list):
            merged[name] = base[name] + over[name]
    return merged


def _bare(name: str) -> str:
    return re.sub(r"[\s_.-]", "", key(name))


def _is_words(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
