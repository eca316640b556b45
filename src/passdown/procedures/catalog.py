"""Every version of every procedure, as the ledger has them, with the pack's latest on top."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any, NamedTuple

from sqlalchemy import func, select

from passdown import checks
from passdown.errors import NotFound
from passdown.ledger.chain import Change
from passdown.ledger.log import in_order
from passdown.packs import Pack
from passdown.parts import Parts
from passdown.procedures import definition
from passdown.procedures.definition import Procedure
from passdown.storage.database import mine
from passdown.storage.tables import erasures
from passdown.storage.tables.procedures import procedures

_STAMP = select(
    *(select(func.max(table.c.seq)).where(mine(table)).scalar_subquery() for table in (procedures, erasures))
)


class Split(NamedTuple):
    version: int
    share: float
    since: int
    """The event that began it."""


@dataclass
class Line:
    """The versions of one name."""

    defined: dict[int, Procedure] = field(default_factory=dict)
    """Each as it was written, and in the state that it has when it is neither active nor on trial."""
    activated: list[int] = field(default_factory=list)
    """The last is the active one. A rollback removes it."""
    split: Split | None = None
    highest: int = 0
    pattern: dict[str, Any] = field(default_factory=dict)
    """What its last mined version was mined from."""
    evidence: dict[int, list[dict[str, Any]]] = field(default_factory=dict)
    """Each is an event of its own, so that one user's can be erased."""

    @property
    def active(self) -> int | None:
        return self.activated[-1] if self.activated else None

    @property
    def draft(self) -> Procedure | None:
        return next((each for each in self.defined.values() if each.state == "draft"), None)

    def version(self, number: int) -> Procedure:
        found = self.defined[number]
        on_trial = self.split and self.split.version == number
        said = [each["example"] for each in self.evidence.get(number, ()) if each.get("example")]
        state = "active" if number == self.active else "trial" if on_trial else found.state
        return replace(found, state=state, examples=tuple(dict.fromkeys([*found.examples, *said])))

    def apply(self, name: str, verb: str, version: int, detail: Any, seq: int) -> None:
        self.highest = max(self.highest, version)
        if verb == "defined":
            state, parsed = (
                "draft" if detail["origin"] == "mined" else "standby",
                definition.parse(name, detail["data"]),
            )
            self.defined[version] = replace(parsed, version=version, origin=detail["origin"], state=state)
            self.pattern = detail.get("pattern", self.pattern)
        elif version not in self.defined:  # it was mined from what has been erased
            return
        elif verb == "evidenced":
            self.evidence.setdefault(version, []).append(detail)
        elif verb in ("promoted", "dismissed"):
            self.defined[version] = replace(self.defined[version], state="standby" if verb == "promoted" else verb)
        elif verb == "activated":
            self.activated, self.split = [*(each for each in self.activated if each != version), version], None
        elif verb == "split":
            since = self.split.since if self.split and self.split.version == version else seq
            self.split = Split(version, detail, since)
        elif verb == "reverted":
            self.activated, self.split = [each for each in self.activated if each != version], None

    def repeats(self, procedure: Procedure) -> int | None:
        """The last version from the same origin, if it says the same. So a restart does not undo a rollback."""
        last = next((each for each in reversed(self.defined.values()) if each.origin == procedure.origin), None)
        return last.version if last and checks.to_json(last.data()) == checks.to_json(procedure.data()) else None


@dataclass(frozen=True)
class Shelf:
    """The catalog at one moment."""

    lines: Mapping[str, Line]
    packed: frozenset[str]
    unsaved: Mapping[str, list[Change]]
    """The pack's new versions. Each goes into the ledger when it is first used, so that reading writes nothing."""

    def line(self, name: str) -> Line:
        found = self.lines.get(checks.name(name, "a procedure name"))
        if not (found and found.defined):
            known = ", ".join(each.name for each in self.active()[:20])
            raise NotFound(f"there is no procedure {name}" + (f"; there are {known}" if known else ""))
        return found

    def version(self, name: str, number: int) -> Procedure:
        line = self.line(name)
        if checks.whole_number(number, "version") not in line.defined:
            raise NotFound(f"{name} has no version {number}; it has {', '.join(map(str, line.defined))}")
        return line.version(number)

    def active(self) -> list[Procedure]:
        found = [line.version(line.active) for line in self.lines.values() if line.active]
        return sorted((each for each in found if self._is_offered(each)), key=lambda each: each.name)

    def assigned(self, name: str, user: str | None) -> Procedure:
        """The version that a user's new runs get."""
        line = self.line(name)
        if not (line.active and self._is_offered(line.defined[line.active])):
            raise NotFound(f"{name} has no active version: it is a draft, was rolled back, or has left the pack")
        on_trial = (
            line.split if line.split and user and draw(name, line.split.version, user) < line.split.share else None
        )
        return line.version(on_trial.version if on_trial else line.active)

    def _is_offered(self, procedure: Procedure) -> bool:
        return procedure.origin != "pack" or procedure.name in self.packed


class Catalog:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._cached: tuple[object, Pack, Shelf] | None = None

    def current(self) -> Shelf:
        with self._parts.database.read() as transaction:
            stamp, pack, cached = tuple(transaction.rows(_STAMP)[0]), self._parts.glossary.current().pack, self._cached
            if cached and cached[0] == stamp and cached[1] is pack:
                return cached[2]
            lines: dict[str, Line] = {}
            for row in in_order(transaction, procedures):
                detail = json.loads(row.detail or "null")
                lines.setdefault(row.name, Line()).apply(row.name, row.verb, row.version, detail, row.seq)
            shelf = _with_pack(lines, pack)
            if not transaction.writes:  # a write may yet be rolled back, and its numbers given to other events
                self._cached = stamp, pack, shelf
        return shelf

    def saved(self, name: str) -> Shelf:
        """Inside a write: the catalog, with the pack's version of this name in the ledger."""
        shelf = self.current()
        self._parts.log.append(shelf.unsaved.get(name, ()))
        return shelf

    def forget(self) -> None:
        self._cached = None


def event(name: str, verb: str, version: int, detail: Any = None, by: str | None = None) -> Change:
    body = {"name": name, "verb": verb, "version": version} | ({} if detail is None else {"detail": detail})
    return Change(f"procedure.{verb}", body, checks.optional_name(by, "by"))


def defining(procedure: Procedure, version: int, by: str | None = None, **more: Any) -> Change:
    return event(procedure.name, "defined", version, {"origin": procedure.origin, "data": procedure.data(), **more}, by)


def draw(name: str, version: int, user: str) -> float:
    """A user's place in [0, 1) for one trial: the same in every process, and unrelated to other trials'."""
    return int.from_bytes(sha256(checks.to_json([name, version, user]).encode()).digest()[:6]) / 2**48


def _with_pack(lines: dict[str, Line], pack: Pack) -> Shelf:
    packed, unsaved = set(), {}
    with definition.within(f"pack {pack.name}"):
        for name, data in pack.table("procedures").items():
            if isinstance(data, dict):
                if not definition.flag(data.get("enabled", True), f"procedure {name}: enabled"):
                    continue
                data = {key: value for key, value in data.items() if key != "enabled"}
            procedure = replace(definition.written(name, data, pack, lazily=True), origin="pack")
            packed.add(name)
            line = lines.setdefault(name, Line())
            if not line.repeats(procedure):
                version = line.highest + 1
                unsaved[name] = [defining(procedure, version), event(name, "activated", version)]
                line.defined[version] = replace(procedure, version=version, state="standby")
                line.apply(name, "activated", version, None, 0)
    return Shelf(lines, frozenset(packed), unsaved)
