"""Filling a run's slots: from the request, the focus, the profile and the defaults, each value checked."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from passdown import checks
from passdown.errors import InvalidInput
from passdown.parts import Parts
from passdown.procedures import guard, values
from passdown.procedures.definition import Procedure, Slot
from passdown.procedures.guard import Stop
from passdown.skills.skill import Call
from passdown.text.folding import fold


@dataclass(frozen=True, slots=True)
class Form:
    """One user's slots of one procedure."""

    parts: Parts
    procedure: Procedure
    user: str
    language: str | None

    def accepted(self, slots: object) -> dict[str, Any]:
        """A caller's slots, if they are this procedure's and can be stored."""
        given = mapping(slots, "slots")
        if unknown := [name for name in given if name not in self.procedure.slots]:
            has = ", ".join(self.procedure.slots) or "none"
            raise InvalidInput(f"{self.procedure.name} has no slot {unknown[0]!r:.60}; it has {has}")
        return given

    def filled(
        self, given: Mapping[str, Any], sources: Mapping[str, str], focus: Mapping[str, str] | None
    ) -> dict[str, Any]:
        """The change to a run that these values make. Only a new run has a `focus`, and looks in the profile."""
        given, sources = {name: value for name, value in given.items() if value is not None}, dict(sources)
        # What the user gave is never replaced by a default, however wrong it is. A default that does not fit is.
        offers = {name: self._offers(slot, focus) for name, slot in self.procedure.slots.items()}
        empty = [name for name in offers if name not in given]
        while True:
            for name in empty:
                given.pop(name, None)
                sources.pop(name, None)
                if offer := next(offers[name], None):
                    sources[name], given[name] = offer
            slots, invalid = self._checked(given)
            if not (empty := [name for name in invalid if name in sources]):
                break
        missing = [n for n, slot in self.procedure.slots.items() if n in invalid or (slot.required and n not in slots)]
        run = {"slots": slots, "sources": sources, "missing": missing, "invalid": invalid}
        return {"run": run, "given": {"values": given}}

    def _offers(self, slot: Slot, focus: Mapping[str, str] | None) -> Iterator[tuple[str, Any]]:
        if focus is not None:
            if slot.focus and focus.get(slot.focus):
                yield "focus", focus[slot.focus]
            if slot.profile and (known := self._from_profile(slot.profile)) is not None:
                yield "profile", known
        if slot.default is not None:
            yield "default", slot.default

    def _from_profile(self, attribute: str) -> Any:
        declared = self.parts.glossary.current().pack.table("attributes")
        groups = ({_bare(each) for each in [name, *about.get("names", [])]} for name, about in declared.items())
        names = next((group for group in groups if _bare(attribute) in group), {_bare(attribute)})
        found = [fact for name, fact in self.parts.facts.profile(self.user).items() if _bare(name) in names]
        return max(found, key=lambda fact: fact.valid_from).value if found else None

    def _checked(self, given: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
        vocabulary, declared = self.parts.glossary.current().vocabulary, self.procedure.slots
        slots, invalid = {}, {}
        for name in filter(given.__contains__, declared):
            try:
                slots[name] = values.fitted(declared[name], given[name], vocabulary, self.language)
            except InvalidInput as error:
                invalid[name] = str(error)
        for name in list(slots):
            try:
                slots[name] = self._tidied(declared[name], slots, invalid)
            except Stop as stop:
                invalid[name] = stop.reason
                del slots[name]
        return slots, invalid

    def _tidied(self, slot: Slot, slots: Mapping[str, Any], invalid: Mapping[str, str]) -> Any:
        if not slot.check:
            return slots[slot.name]
        skill = guard.runnable(self.parts, slot.check)
        if skill.writes:
            raise InvalidInput(f"slot {slot.name} is checked by {skill.name}, which writes; a check must only read")
        to_come = {n for n, each in self.procedure.slots.items() if n in invalid or (each.required and n not in slots)}
        if any(argument.required and name in to_come for name, argument in skill.arguments.items()):
            return slots[slot.name]
        try:
            arguments = skill.check({name: slots[name] for name in skill.arguments if name in slots})
        except InvalidInput as error:
            raise Stop("fields", error) from None
        call = Call(arguments=arguments, user=self.user, parts=self.parts, key="", language=self.language)
        tidied = guard.as_json(guard.run(skill, call), skill)
        return slots[slot.name] if tidied is None else tidied


def _bare(attribute: str) -> str:
    return "".join(filter(str.isalnum, fold(attribute)))


def mapping(given: object, what: str) -> dict[str, Any]:
    if not isinstance(given, Mapping | None):
        raise InvalidInput(f"{what} must be a mapping of names to values, not {type(given).__name__}")
    found = dict(given or {})
    checks.json_text(found, what)
    return found
