"""What a store has been told about words and time: its zone, its pack, and its users' aliases and synonyms."""

import json
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import func, select

from passdown import checks, packs
from passdown.errors import Conflict, InvalidInput, NotFound
from passdown.ledger.chain import Change, Head
from passdown.ledger.log import Log, in_order
from passdown.ledger.redaction import Doomed
from passdown.ledger.transfer import SET_UP
from passdown.storage.database import mine
from passdown.storage.tables import declarations, erasures
from passdown.text.folding import key
from passdown.text.times import Calendar, zone_named
from passdown.text.vocabulary import Vocabulary, form_of

# Changes whenever the glossary may have: by a declaration, a restore or an erasure.
_STAMP = (
    select(declarations, select(func.max(erasures.c.seq)).where(mine(erasures)).scalar_subquery())
    .where(mine(declarations))
    .order_by(declarations.c.seq.desc())
    .limit(1)
)

logger = logging.getLogger("passdown")


@dataclass(frozen=True)
class Language:
    """The glossary at one moment."""

    calendar: Calendar
    pack: packs.Pack
    vocabulary: Vocabulary
    aliases: Mapping[str, str]
    """Each alias as spelt, with its entity."""
    synonyms: tuple[tuple[str, ...], ...]
    """The store's own groups, without the pack's."""
    degraded: Mapping[str, str]


class Glossary:
    def __init__(self, log: Log, clock: Callable[[], datetime]) -> None:
        self._log, self._clock = log, clock
        self._cached: tuple[Head, object, Language] | None = None

    def set_up(self, timezone: str | None, pack: packs.Pack | None) -> None:
        """Save the zone and pack of a new store, or the change to an existing store's pack."""
        if self._set_up_changes(timezone, pack):
            with self._log.database.write():
                self._log.append(self._set_up_changes(timezone, pack))
        saved = str(self.current().calendar.zone)
        if timezone and timezone != saved:
            logger.warning("This store's time zone is %s, saved when it was created; %s is not used.", saved, timezone)

    def current(self, head: Head | None = None) -> Language:
        """The glossary now. A caller who has just read the head saves a look-up by passing it."""
        cached = self._cached
        if cached and cached[0] == head:
            return cached[2]
        with self._log.database.read() as transaction:
            last = transaction.first(_STAMP)
            language = cached[2] if cached and cached[1] == last else self._load()
        self._cached = head or Head(), last, language
        return language

    def alias(self, alias: str, entity: str, author: str | None = None) -> None:
        alias, entity = checks.name(alias, "alias").strip(), checks.name(entity, "entity").strip()
        with self._log.database.write():
            language = self.current()
            entity, taken = language.vocabulary.entity(entity), language.vocabulary.entity(alias)
            if key(alias) == key(entity):
                raise InvalidInput(f"{alias} cannot be an alias of itself")
            if not form_of(alias):
                raise InvalidInput(f"{alias!r} cannot be an alias: it has no word that can be searched for")
            if key(taken) == key(entity):
                return
            if taken != alias:
                raise Conflict(f"{alias} already stands for {taken}; remove that alias first")
            # Whatever stood for the new alias now stands for its entity, so no alias points at another.
            moved = [name for name, target in language.aliases.items() if key(target) == key(alias)]
            self._declare("alias", {key(name): [name, entity] for name in [*moved, alias]}, author)

    def remove_alias(self, alias: str, author: str | None = None) -> None:
        with self._log.database.write():
            if key(checks.name(alias, "alias")) not in map(key, self.current().aliases):
                raise NotFound(f"{alias} is not an alias")
            self._declare("alias", {key(alias): None}, author)

    def synonyms(self, words: tuple[str, ...], author: str | None = None) -> None:
        words = checks.names(words, "synonym")
        if len({key(word) for word in words}) < 2:
            raise InvalidInput("synonyms need at least two different words")
        if blank := [word for word in words if not form_of(word)]:
            raise InvalidInput(f"{blank[0]!r} cannot be a synonym: it has no word that can be searched for")
        with self._log.database.write():
            if _group_name(words) not in map(_group_name, self.current().synonyms):
                self._declare("synonyms", {_group_name(words): list(words)}, author)

    def remove_synonyms(self, word: str, author: str | None = None) -> None:
        wanted = key(checks.name(word, "synonym"))
        with self._log.database.write():
            groups = [group for group in self.current().synonyms if wanted in map(key, group)]
            if not groups:
                raise NotFound(f"{word} is in none of this store's synonyms; a pack's are changed in the pack")
            self._declare("synonyms", dict.fromkeys(map(_group_name, groups)), author)

    def erasable(self, doomed: Doomed) -> list[int]:
        """The events of the aliases that ever stood for a user, which are the user's names."""
        with self._log.database.read() as transaction:
            rows = [(row, json.loads(row.value)) for row in in_order(transaction, declarations) if row.topic == "alias"]
        theirs, found = set(), []
        for row, value in rows:
            if doomed.user in (value or ()) or (value is None and row.name in theirs):
                doomed.aliases.update(value or ())
                found.append(row.seq)
                theirs.add(row.name)
            else:
                theirs.discard(row.name)
        return found

    def _declare(self, topic: str, values: Mapping[str, Any], author: str | None) -> None:
        author = checks.optional_name(author, "author")
        self._log.append(
            Change(f"declaration.{topic}", {"topic": topic, "name": name, "value": value}, author)
            for name, value in values.items()
        )

    def _declared(self) -> dict[str, dict[str, Any]]:
        found: dict[str, dict[str, Any]] = {"store": {}, "alias": {}, "synonyms": {}}
        with self._log.database.read() as transaction:
            for row in in_order(transaction, declarations):
                with suppress(ValueError, TypeError):  # tampered with: the store must open for `verify` to say so
                    found.setdefault(row.topic, {})[row.name] = json.loads(row.value)
        return {topic: {name: value for name, value in values.items() if value} for topic, values in found.items()}

    def _set_up_changes(self, timezone: str | None, pack: packs.Pack | None) -> list[Change]:
        with self._log.database.read():
            saved, begun = self._declared()["store"], self._log.head().seq
        if begun and not saved.keys() >= {"pack", "timezone"}:
            return []
        if pack is None:
            pack = _saved_pack(saved["pack"])[0] if "pack" in saved else packs.load("general")
        # A folder's contents are saved too, for the day when the store is opened where the folder is not.
        copy = None if pack.name in packs.built_in() else json.loads(checks.json_text(pack.data, f"pack {pack.name}"))
        wanted = {
            "timezone": saved.get("timezone") or timezone or _system_zone(),
            "pack": {"name": pack.name, "copy": copy},
        }
        return [
            Change(SET_UP, {"topic": "store", "name": name, "value": value})
            for name, value in wanted.items()
            if saved.get(name) != value
        ]

    def _load(self) -> Language:
        declared = self._declared()
        # The defaults serve only a store whose first events were removed, so that `verify` can still say so.
        pack, degraded = _saved_pack(declared["store"].get("pack", {"name": "general", "copy": None}))
        calendar = Calendar(zone_named(declared["store"].get("timezone", "UTC")), self._clock)
        aliases = dict(declared["alias"].values())
        synonyms = tuple(map(tuple, declared["synonyms"].values()))
        vocabulary = pack.vocabulary
        if aliases or synonyms:
            vocabulary = Vocabulary(pack.table("ids"), [*pack.synonyms, *synonyms], aliases)
        return Language(calendar, pack, vocabulary, aliases, synonyms, degraded)


def _group_name(words: tuple[str, ...]) -> str:
    return checks.to_json(sorted({key(word) for word in words}))


def _saved_pack(saved: Mapping[str, Any]) -> tuple[packs.Pack, dict[str, str]]:
    if saved["copy"] is not None and not (Path(saved["name"]) / "pack.toml").exists():
        return packs.Pack(saved["name"], saved["copy"]), {"pack": f"{saved['name']} is gone; its saved copy is used"}
    return packs.load(saved["name"]), {}


def _system_zone() -> str:
    import tzlocal  # needed once in a store's life

    try:
        return str(zone_named(tzlocal.get_localzone_name() or "UTC"))
    except (LookupError, ValueError) as error:
        raise InvalidInput(
            f"cannot tell this system's time zone ({error}); set TZ, or give a timezone such as Asia/Shanghai"
        ) from None
