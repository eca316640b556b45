"""What each task wants to see, as its pack describes it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from passdown import checks
from passdown.context.items import SHARES
from passdown.errors import InvalidInput
from passdown.packs import Pack
from passdown.text.folding import key

DEFAULT = "general"
_PROFILES = ("none", "card", "history")


@dataclass(frozen=True, slots=True)
class View:
    name: str
    instruction: str
    shares: Mapping[str, float]
    """A section whose share is 0 is left out."""
    profile: str
    """How much of the asker's profile: `none`, the `card`, or its `history` too."""
    changes: int
    """How many earlier values of each fact."""


def view_of(pack: Pack, task: str | None) -> View:
    tasks: dict[str, Any] = {DEFAULT: {}} | dict(pack.table("tasks"))
    wanted = DEFAULT if task is None else key(checks.name(task, "task"))
    for name, table in tasks.items():
        if not isinstance(table, dict) or not isinstance(table.get("names", []), list):
            raise InvalidInput(f"pack {pack.name}: tasks.{name} must be a table whose names are a list")
        if wanted in (key(str(each)) for each in [name, *table.get("names", [])]):
            return _view(name, table, f"pack {pack.name}: tasks.{name}")
    raise InvalidInput(f"task must be one of {', '.join(tasks)}; got {task!r:.60}")


def _view(name: str, table: Mapping[str, Any], where: str) -> View:
    instruction, shares = table.get("instruction", ""), table.get("shares", {})
    if not isinstance(instruction, str):
        raise InvalidInput(f"{where}.instruction must be a string")
    if not isinstance(shares, dict):
        raise InvalidInput(f"{where}.shares must be a table")
    for section, share in shares.items():
        checks.one_of(section, SHARES, f"{where}.shares: a section")
        if isinstance(share, bool) or not isinstance(share, int | float) or not 0 <= share < math.inf:
            raise InvalidInput(f"{where}.shares.{section} must be a number, 0 or more")
    if not (total := sum((shares := SHARES | shares).values())):
        raise InvalidInput(f"{where}.shares leaves no section")
    return View(
        name,
        " ".join(instruction.split()),
        {section: share / total for section, share in shares.items()},
        checks.one_of(table.get("profile", "card"), _PROFILES, f"{where}.profile"),
        checks.whole_number(table.get("changes", 0), f"{where}.changes"),
    )
