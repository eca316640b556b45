"""Which skills a store has: its pack's, and those that were added, with the functions that this process holds."""

import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from sqlalchemy import bindparam, select

from passdown import checks
from passdown.errors import InvalidInput, NotFound, Unavailable
from passdown.ledger.chain import Change
from passdown.packs import Pack
from passdown.parts import Parts
from passdown.skills import definitions
from passdown.skills.routes import Intent
from passdown.skills.skill import Skill
from passdown.storage.database import mine
from passdown.storage.tables.skills import skills

MAX_SKILLS = 1000
MAX_ALL_EXAMPLES = 100_000

_SINCE = select(skills).where(mine(skills), skills.c.seq > bindparam("after")).order_by(skills.c.seq)


@dataclass(frozen=True, eq=False)
class Catalog:
    """The skills at one moment, without their functions. It is the same object until they change."""

    pack: Pack | None = None
    seq: int = 0
    packed: Mapping[str, Skill] = field(default_factory=dict)
    added: Mapping[str, Skill] = field(default_factory=dict)

    @cached_property
    def skills(self) -> Mapping[str, Skill]:
        return {**self.packed, **self.added}

    @cached_property
    def intents(self) -> tuple[Intent, ...]:
        return tuple(
            Intent(name, skill.description, tuple(skill.examples), tuple(skill.patterns), "skill")
            for name, skill in self.skills.items()
        )

    def in_pack(self, name: str) -> Mapping[str, object]:
        """The pack's table for a skill, unless an added one stands in its place."""
        return {} if name in self.added or not self.pack else self.pack.table("skills").get(name, {})


class Registry:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._catalog = Catalog()
        self._held: dict[str, tuple[Skill, Skill]] = {}
        """Each skill that this process added: as the ledger describes it, and whole."""
        self._lock = threading.Lock()

    def catalog(self) -> Catalog:
        known = self._catalog
        with self._parts.database.read() as transaction:
            pack, rows = self._parts.glossary.current().pack, transaction.rows(_SINCE, after=known.seq)
        if pack is known.pack and not rows:
            return known
        added = dict(known.added)
        for name, definition in {row.name: row.definition for row in rows}.items():
            if definition is None:
                added.pop(name, None)
            else:
                try:
                    added[name] = Skill(name, **json.loads(definition))
                except (ValueError, TypeError) as error:
                    raise InvalidInput(f"the saved skill {name} is damaged ({error}); verify the ledger") from None
        packed = known.packed if pack is known.pack else definitions.in_pack(pack)
        catalog = Catalog(pack, rows[-1].seq if rows else known.seq, packed, added)
        if not (rows and transaction.writes):  # a write may yet be rolled back
            self._catalog = catalog
        return catalog

    def add(self, skill: Skill, author: str | None) -> None:
        if not isinstance(skill, Skill):
            raise InvalidInput(f"a skill must be a passdown.Skill, not {type(skill).__name__}")
        checks.optional_name(author, "author")
        definition = definitions.saved(skill)
        bare = Skill(skill.name, **json.loads(checks.json_text(definition, f"skill {skill.name}")))
        with self._lock:
            if self.catalog().added.get(skill.name) != bare:
                with self._parts.database.write():
                    catalog = self.catalog()
                    _check_room({**catalog.skills, skill.name: skill})
                    if catalog.added.get(skill.name) != bare:
                        body = {"name": skill.name, "definition": definition}
                        self._parts.log.append([Change("skill.added", body, author)])
            self._held[skill.name] = bare, skill

    def remove(self, name: str, author: str | None) -> None:
        checks.optional_name(author, "author")
        with self._lock:
            with self._parts.database.write():
                catalog = self.catalog()
                if described(catalog, name) is not catalog.added.get(name):
                    raise InvalidInput(f"{name} belongs to the pack; remove it there, or add a skill in its place")
                self._parts.log.append([Change("skill.removed", {"name": name}, author)])
            self._held.pop(name, None)

    def whole(self, catalog: Catalog, name: str) -> tuple[Skill, str | None]:
        """A skill with its functions. If the code that its pack names is not there, without them, and the reason."""
        skill = described(catalog, name)
        if code := catalog.in_pack(name).get("code"):
            try:
                return definitions.with_code(skill, str(code)), None
            except Unavailable as error:
                return skill, str(error)
        # Functions written for one definition are never run under another, which some other process has saved since.
        held = self._held.get(name)
        return held[1] if held and name in catalog.added and held[0] == skill else skill, None


def described(catalog: Catalog, name: str) -> Skill:
    if checks.name(name, "a skill's name") not in catalog.skills:
        raise NotFound(f"there is no skill {name}")
    return catalog.skills[name]


def _check_room(wanted: Mapping[str, Skill]) -> None:
    if len(wanted) > MAX_SKILLS or sum(len(each.examples) for each in wanted.values()) > MAX_ALL_EXAMPLES:
        raise InvalidInput(f"a store holds at most {MAX_SKILLS:,} skills and {MAX_ALL_EXAMPLES:,} examples")
