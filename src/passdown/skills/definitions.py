"""A skill without its functions, as the ledger and packs hold it, and the registered code that a pack names."""

import re
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cache
from typing import Any

from passdown import checks
from passdown.errors import InvalidInput, Unavailable
from passdown.packs import Pack
from passdown.skills.skill import Skill

GROUP = "passdown.skills"
"""The entry points that packs may name. Each loads a list of skills."""

_SAVED = ("description", "effect", "permission", "approval", "repeatable")
_IN_PACKS = ("description", "examples", "patterns", "code", "routed", "permission", "approval")


def saved(skill: Skill) -> dict[str, Any]:
    """What outlasts the process."""
    return {name: getattr(skill, name) for name in _SAVED} | {
        "examples": list(skill.examples),
        "patterns": list(skill.patterns),
        "arguments": {name: asdict(each) | {"choices": list(each.choices)} for name, each in skill.arguments.items()},
    }


def in_pack(pack: Pack) -> dict[str, Skill]:
    """A pack's skills as it describes them. No code is loaded."""
    found = {}
    for name, table in pack.table("skills").items():
        try:
            if not isinstance(table, dict) or "description" not in table:
                raise InvalidInput(f"skills.{name} must be a table with a description")
            for field in table:
                checks.one_of(field, _IN_PACKS, f"a key of skills.{name}")
            if not re.fullmatch(r"[\w.-]+", checks.name(table.get("code", "none"), f"skills.{name}.code")):
                raise InvalidInput(f"skills.{name}.code must be the name of an entry point in the group {GROUP}")
            if not isinstance(table.get("routed", True), bool):
                raise InvalidInput(f"skills.{name}.routed must be true or false")
            found[name] = Skill(name, **{key: value for key, value in table.items() if key not in ("code", "routed")})
        except InvalidInput as error:
            raise InvalidInput(f"pack {pack.name}: {error}") from None
    return found


def with_code(described: Skill, entry_point: str) -> Skill:
    """The code's arguments and contract under the pack's words. A pack may add a safeguard, and cannot lift one."""
    code = _registered(entry_point).get(described.name)
    if code is None:
        raise Unavailable(f"the entry point {entry_point} has no skill {described.name}")
    return replace(
        code,
        description=described.description,
        examples=described.examples,
        patterns=described.patterns,
        permission=code.permission or described.permission,
        approval=code.approval or described.approval,
    )


@cache
def _registered(name: str) -> Mapping[str, Skill]:
    from importlib.metadata import entry_points  # slow to import

    point = next(iter(entry_points(group=GROUP, name=name)), None)
    if point is None:
        raise Unavailable(f"no installed package has an entry point {name} in the group {GROUP}")
    try:
        loaded = point.load()
    except Exception as error:  # another package's code
        raise Unavailable(f"the entry point {name} ({point.value}) cannot be loaded: {error!r}") from error
    if not (isinstance(loaded, list | tuple) and all(isinstance(each, Skill) for each in loaded)):
        raise Unavailable(f"the entry point {name} ({point.value}) must be a list of passdown.Skill")
    return {skill.name: skill for skill in loaded}
