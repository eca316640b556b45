"""Making one procedure out of several occurrences of the same sequence of runs."""

import itertools
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from passdown.checks import to_json
from passdown.procedures import templates
from passdown.procedures.definition import Procedure, Slot, Step, Words
from passdown.procedures.runs import Run

Recording = Sequence[Run]
"""One occurrence: finished runs of one user, in order."""

DESCRIPTION = "Mined"
"""Routing reads a description, so one made of its parts' descriptions would draw their requests away."""
_DEEPEST, _MOST_FIELDS = 3, 200
"""How far into a result a later argument is looked for."""


def is_linked(recording: Recording) -> bool:
    """Whether each run after the first takes up something that an earlier one was given or found."""
    seen: set[str] = set()
    for place, run in enumerate(recording):
        given = set(_telling(run.slots))
        if place and not given & seen:
            return False
        seen |= given | set(_telling(run.results))
    return True


def generalise(
    units: Sequence[Procedure], recordings: Sequence[Recording], kind_of: Callable[[str], str | None]
) -> Procedure:
    """The units' steps in a row. What always equals an earlier slot or result refers to it; what varies is a slot."""
    slots: dict[str, Slot] = {}
    steps: list[Step] = []
    replies: list[Words] = []
    users = [recording[0].user for recording in recordings]
    known = {to_json(users): "{user}"}  # a reference, by its values in all the recordings
    taken = {"user"}
    for place, unit in enumerate(units):
        runs, names = [recording[place] for recording in recordings], dict[str, Any]()
        may_fix = len(set(users)) > 1 and len(units) > 1 and not any(slot.check for slot in unit.slots.values())
        for name, slot in unit.slots.items():
            values = [run.slots.get(name) for run in runs]
            varies, kinds = len(set(map(to_json, values))) > 1, {_kind(value, kind_of) for value in values}
            same = known.get(to_json(values))
            if not values:  # feedback named it, and there is nothing to go by
                names[name], slots[name] = f"{{{_free(name, taken)}}}", slot
            elif same and (varies or None not in kinds or same == f"{{{name}}}"):
                names[name] = same
            elif may_fix and not varies and kinds == {None} and values[0] is not None:
                # One person's habit stays a slot: their words do not belong in a shared procedure.
                names[name] = templates.literal(values[0])
            else:
                own = _free(name, taken)
                names[name], slots[own] = f"{{{own}}}", _slot(slot, own, kinds, unit)
                known.setdefault(to_json(values), names[name])
                if any(new != f"{{{old}}}" for old, new in names.items()):  # a check finds its slots by name
                    slots[own] = replace(slots[own], check=None)
        for step in unit.steps:
            own, when = _free(step.name, taken), templates.renamed(step.when, names)
            if step.when and not templates.whole(when):  # it has become a constant
                if not when:
                    names[step.name] = None
                    continue
                when = None
            approved = any(each.step == step.name for run in runs for each in run.approvals)
            steps.append(
                Step(own, step.skill, templates.renamed(step.arguments, names), when, step.approval or approved)
            )
            names[step.name] = f"{{{own}}}"
            found = [dict(itertools.islice(_fields(own, run.results.get(step.name)), _MOST_FIELDS)) for run in runs]
            for path in (path for first in found[:1] for path in first if all(path in each for each in found)):
                known.setdefault(to_json([each[path] for each in found]), f"{{{path}}}")
        replies.append(Words(*(_reply(text, names) for text in unit.done)))
    return Procedure(
        _free("_then_".join(unit.name for unit in units), set()),
        DESCRIPTION,
        Words(", then ".join(unit.title.en for unit in units), "，然后".join(unit.title.zh for unit in units)),
        permissions=tuple(dict.fromkeys(each for unit in units for each in unit.permissions)),
        slots=slots,
        steps=tuple(steps),
        done=Words(*("\n".join(filter(None, texts)) for texts in zip(*replies, strict=True))),
        origin="mined",
    )


def _slot(slot: Slot, name: str, kinds: Collection[str | None], unit: Procedure) -> Slot:
    """A skill's plain text argument that always held one kind of ID becomes a slot for that kind."""
    if unit.origin == "skill" and slot.type == "text" and len(kinds) == 1 and (kind := next(iter(kinds))):
        return replace(slot, name=name, type="entity", kind=(kind,), focus=kind)
    return replace(slot, name=name)


def _reply(text: str, names: Mapping[str, Any]) -> str:
    return templates.shown(templates.renamed(text, names))


def _kind(value: Any, kind_of: Callable[[str], str | None]) -> str | None:
    return kind_of(value) if isinstance(value, str) and len(value) < 100 else None


def _free(wanted: str, taken: set[str]) -> str:
    base = re.sub(r"^(?=[\d-])|[^\w-]", "_", wanted)[:90]
    name = next(each for n in itertools.count(1) if (each := base if n == 1 else f"{base}_{n}") not in taken)
    taken.add(name)
    return name


def _fields(path: str, value: Any, depth: int = _DEEPEST) -> Iterator[tuple[str, Any]]:
    if value is not None:
        yield path, value
    if depth and isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value[:1]):
            if re.fullmatch(r"[\w-]+", str(name)):
                yield from _fields(f"{path}.{name}", item, depth - 1)


def _telling(values: Mapping[str, Any]) -> Iterator[str]:
    """The values that are unlikely to recur by chance."""
    for _, value in itertools.islice(_fields("", dict(values), _DEEPEST + 1), _MOST_FIELDS):
        if type(value) in (str, int, float) and len(str(value)) > 1:
            yield str(value)
