"""The control policy as data, and its decisions: who may do what, and which fields a skill may be given."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from passdown import checks
from passdown.errors import InvalidInput
from passdown.procedures import definition, values
from passdown.procedures.definition import Slot, Step
from passdown.skills.skill import Skill
from passdown.text.vocabulary import Vocabulary

_LONGEST = 366 * 24 * 60


@dataclass(frozen=True, slots=True)
class Rule:
    """What the policy asks of one skill, on top of the skill's own contract."""

    permission: str | None = None
    approval: bool = False
    fields: Mapping[str, Slot] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class Policy:
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """Each role's permissions. With no roles at all, everybody has every permission."""
    default_roles: tuple[str, ...] = ()
    """Of a user who was assigned none."""
    skills: Mapping[str, Rule] = field(default_factory=dict, hash=False)
    approval_minutes: int = 24 * 60
    idle_minutes: int = 30
    """After this long, a run that lacks slots no longer takes a session's next message for an answer."""

    def rule(self, skill: str) -> Rule:
        return self.skills.get(skill) or Rule()

    def needs_approval(self, step: Step, skill: Skill) -> bool:
        return step.approval or skill.approval or self.rule(skill.name).approval

    def allows(self, roles: Collection[str], permission: str) -> bool:
        """`approve` covers `approve:set_price`, and `*` covers everything."""
        enough = {permission, permission.partition(":")[0], "*"}
        return not self.roles or any(enough.intersection(self.roles.get(role, ())) for role in roles)

    def check_fields(
        self, skill: str, arguments: Mapping[str, Any], vocabulary: Vocabulary, language: str | None
    ) -> None:
        for name, slot in self.rule(skill).fields.items():
            if name not in arguments:
                raise InvalidInput(f"the control policy has a rule for {name}, which is not an argument of {skill}")
            if arguments[name] is not None:
                values.fitted(slot, arguments[name], vocabulary, language)
            elif slot.required:
                raise InvalidInput(f"the control policy requires {name}")


def parse(data: object) -> Policy:
    with definition.within("control"):
        given = definition.table(data, Policy)
        roles = {name: checks.names(held, f"roles.{name}") for name, held in _part(given, "roles").items()}
        default = checks.names(given.get("default_roles"), "default_roles")
        for role in default:
            checks.one_of(role, roles, "a default role")
        minutes = {name: checks.whole_number(given[name], name, 1) for name in given if name.endswith("_minutes")}
        if max(minutes.values(), default=0) > _LONGEST:
            raise InvalidInput(f"minutes may be up to {_LONGEST:,}, which is a year")
        return Policy(
            roles, default, {name: _rule(name, each) for name, each in _part(given, "skills").items()}, **minutes
        )


def _rule(skill: str, data: object) -> Rule:
    with definition.within(f"skills.{skill}"):
        given = definition.table(data, Rule)
        return Rule(
            checks.optional_name(given.get("permission"), "permission"),
            definition.flag(given.get("approval", False), "approval"),
            {name: definition.slot_of(name, _open(spec)) for name, spec in _part(given, "fields").items()},
        )


def _open(spec: object) -> object:
    """A field's rule that only says whether it is required leaves its type open."""
    return {"type": "any", **spec} if isinstance(spec, dict) and spec.keys() <= {"required"} else spec


def _part(given: Mapping[str, Any], name: str) -> dict[str, Any]:
    found = given.get(name, {})
    if not isinstance(found, dict):
        raise InvalidInput(f"{name} must be a table")
    return found
