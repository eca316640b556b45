"""Replaying a procedure against recorded runs. Results come from the recording, so no skill's code is called."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

from passdown.checks import to_json
from passdown.errors import InvalidInput, NotFound
from passdown.parts import Parts
from passdown.procedures import engine, guard, templates, values
from passdown.procedures.control import Control
from passdown.procedures.definition import Procedure, Step
from passdown.procedures.generalising import Recording
from passdown.procedures.guard import Stop
from passdown.procedures.runs import StepRun
from passdown.skills.skills import Skills

_MOST_GUESSES = 200


def difference(parts: Parts, procedure: Procedure, recording: Recording) -> str | None:
    """None if some valid slots make the procedure use the same skills with the same arguments. Else how it departs."""
    first = None
    for slots in itertools.islice(_guesses(procedure, recording), _MOST_GUESSES):
        try:
            _replay(parts, procedure, recording, slots)
        except (InvalidInput, NotFound, Stop) as error:
            first = first or (error.reason if isinstance(error, Stop) else str(error))
        else:
            return None
    return first


def _guesses(procedure: Procedure, recording: Recording) -> Iterator[dict[str, Any]]:
    """Values for the slots that cannot be read off an argument: those that the runs had under a like name."""
    direct = {templates.whole(template) for step in procedure.steps for template in step.arguments.values()}
    early = {path for step in procedure.steps for path in templates.references(step.when)}
    names = [name for name in procedure.slots if name not in direct or name in early]
    recorded = [item for run in recording for item in run.slots.items()]
    options = [[*(value for had, value in recorded if name.startswith(had)), None] for name in names]
    return (dict(zip(names, guess, strict=True)) for guess in itertools.product(*options))


def _replay(parts: Parts, procedure: Procedure, recording: Recording, guessed: Mapping[str, Any]) -> None:
    recorded = [
        (step, any(each.step == step.name for each in run.approvals))
        for run in recording
        for step in run.steps
        if step.state == "done"
    ]
    known = {**guessed, "user": recording[0].user}
    for step in procedure.steps:
        if step.when and engine.arguments_of(Step("", "", when=step.when), known) is None:
            known[step.name] = None
            continue
        if not recorded:
            raise InvalidInput(f"it would go on to {step.skill}, where the recording ends")
        done, approved = recorded.pop(0)
        _match(parts, procedure, step, done, known, approved=approved)
    if recorded:
        raise InvalidInput(f"it would stop before {recorded[0][0].skill}")
    vocabulary = parts.glossary.current().vocabulary
    for name, slot in procedure.slots.items():
        if known.get(name) is not None and not slot.check:  # what a check has tidied need not look like its input
            values.fitted(slot, known[name], vocabulary)
        elif known.get(name) is None and slot.required:
            raise InvalidInput(f"it would ask for {name}, which the recording did without")


def _match(
    parts: Parts, procedure: Procedure, step: Step, done: StepRun, known: dict[str, Any], *, approved: bool
) -> None:
    if step.skill != done.skill:
        raise InvalidInput(f"it would use {step.skill} where the recording has {done.skill}")
    for argument, template in step.arguments.items():
        if (name := templates.whole(template)) in procedure.slots:
            known.setdefault(str(name), done.arguments.get(argument))
    skill = parts.one(Skills).get(step.skill)
    given = engine.arguments_of(step, dict.fromkeys(procedure.slots) | known) or {}
    arguments = guard.checked(parts, skill, given, None)
    for name in {**done.arguments, **arguments}:
        if arguments.get(name) != done.arguments.get(name):
            would, was = (to_json(each.get(name))[:80] for each in (arguments, done.arguments))
            raise InvalidInput(f"it would give {step.skill} {name}={would} where the recording has {was}")
    if approved and not parts.one(Control).policy().needs_approval(step, skill):
        raise InvalidInput(f"it would use {step.skill} without the approval that the recording has")
    known[step.name] = done.result
