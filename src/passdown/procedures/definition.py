"""What a procedure is, and reading one from the tables of a pack or the mappings of a caller."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, NamedTuple

from passdown import checks
from passdown.errors import InvalidInput
from passdown.packs import Pack
from passdown.procedures import templates
from passdown.records import plain
from passdown.skills.arguments import Argument, compiled
from passdown.skills.routes import Intent
from passdown.skills.skill import Skill, texts

TYPES = ("text", "entity", "choice", "number", "integer", "boolean", "any")
MOST = 100
"""Slots, or steps, in one procedure."""


class Words(NamedTuple):
    """One text in both languages."""

    en: str = ""
    zh: str = ""

    def say(self, language: str | None) -> str:
        return self.zh if language == "zh" else self.en


NO_WORDS = Words()


@dataclass(frozen=True, slots=True)
class Slot:
    name: str
    type: str = "text"
    kind: tuple[str, ...] = ()
    """For an entity: the pack's ID patterns that it may fit. With none, any name will do."""
    choices: tuple[Any, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    pattern: str | None = None
    """A regular expression that the whole of a text must match."""
    check: str | None = None
    """A read skill that is given the slots it has arguments for. It returns the tidied value or raises InvalidInput."""
    required: bool = True
    focus: str | None = None
    """The slot of the session's focus that fills it when the request does not."""
    profile: str | None = None
    """Failing that, an attribute of the user's profile."""
    default: Any = field(default=None, hash=False)
    label: Words = NO_WORDS
    ask: Words = NO_WORDS
    cues: tuple[str, ...] = ()
    """Words that introduce its value in a message."""


@dataclass(frozen=True, slots=True)
class Step:
    name: str
    skill: str
    arguments: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Constants, and templates over the slots, the results of earlier steps and `{user}`."""
    when: str | None = None
    """A reference. The step is skipped if its value is missing, false or empty."""
    approval: bool = False
    """Asks for an approval even if the skill does not."""


@dataclass(frozen=True, slots=True)
class Procedure:
    name: str
    description: str
    title: Words = NO_WORDS
    examples: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    permissions: tuple[str, ...] = ()
    slots: Mapping[str, Slot] = field(default_factory=dict, hash=False)
    steps: tuple[Step, ...] = ()
    done: Words = NO_WORDS
    """The reply to a finished run: a template like a step's arguments."""
    version: int = 0
    state: str = "active"
    """Of this version: `active`, `trial` (the B of a split), `standby`, `draft` or `dismissed`."""
    origin: str = "code"
    """`pack`, `code` or `mined`; or `skill`, with version 0, for a skill by itself."""

    def intent(self) -> Intent:
        return Intent(self.name, self.description, self.examples, self.patterns)

    def data(self) -> dict[str, Any]:
        """What `Procedures.add` takes to make this procedure."""
        found = _stated(self, "name", "version", "state", "origin")
        if self.title == Words(self.name, self.name):
            del found["title"]
        slots = {name: _stated(slot, "name") for name, slot in self.slots.items()}
        return found | {"slots": slots, "steps": [_stated(step) for step in self.steps]}


def of_skill(skill: Skill) -> Procedure:
    """A skill by itself, with a slot for each argument."""
    slots = {
        name: Slot(
            name,
            "choice"
            if each.choices
            else "text"
            if each.type == "string"
            else each.type
            if each.type in TYPES
            else "any",
            choices=each.choices,
            minimum=each.minimum,
            maximum=each.maximum,
            pattern=each.pattern,
            required=each.required,
            default=each.default,
            label=Words(name, name),
        )
        for name, each in skill.arguments.items()
    }
    step = Step(skill.name, skill.name, {name: f"{{{name}}}" for name in slots})
    return Procedure(
        skill.name, skill.description, Words(skill.name, skill.name), slots=slots, steps=(step,), origin="skill"
    )


def written(name: str, data: object, pack: Pack, *, lazily: bool = False) -> Procedure:
    """A procedure that somebody wrote. Only a mined draft may lack steps.

    A pack's are read `lazily`, at every start: a bad pattern is then refused when it is first needed.
    """
    procedure = parse(name, data)
    with within(f"procedure {name}"):
        for pattern in () if lazily else procedure.patterns:
            compiled(pattern)
    if not procedure.steps:
        raise InvalidInput(f"procedure {name} has no steps")
    for slot in procedure.slots.values():
        for kind in slot.kind:
            checks.one_of(kind, pack.table("ids"), f"procedure {name}: slot {slot.name}: kind")
    return procedure


def parse(name: str, data: object) -> Procedure:
    with within(f"procedure {checks.name(name, 'a procedure name')}"):
        given = table(json.loads(checks.json_text(plain(data), "it")), Procedure, "name", "version", "state", "origin")
        slots, steps = given.get("slots", {}), given.get("steps", [])
        if not (isinstance(slots, dict) and isinstance(steps, list) and len(slots) <= MOST and len(steps) <= MOST):
            raise InvalidInput(f"slots must be a table and steps a list, each of at most {MOST}")
        procedure = Procedure(
            name,
            checks.text(given.get("description", name), "description", checks.MAX_QUERY),
            _words(given.get("title", name), "title"),
            texts(given.get("examples", ()), "examples"),
            texts(given.get("patterns", ()), "patterns"),
            checks.names(given.get("permissions"), "permissions"),
            {each: slot_of(each, spec) for each, spec in slots.items()},
            _steps(steps),
            _words(given.get("done"), "done"),
        )
        _check_references(procedure)
    return procedure


def slot_of(name: str, spec: object) -> Slot:
    with within(f"slot {name}"):
        given = table({"type": spec} if isinstance(spec, str) else spec, Slot, "name")
        implied = "choice" if "choices" in given else "entity" if "kind" in given else "text"
        if given.keys() & {"minimum", "maximum"}:
            implied = "number"
        kind = checks.one_of(given.get("type", implied), TYPES, "type")
        rule = Argument(
            {"text": "string", "entity": "string", "choice": "any"}.get(kind, kind),
            **{each: given[each] for each in ("choices", "minimum", "maximum", "pattern", "default") if each in given},
        )
        if (kind == "choice") != bool(rule.choices) or ("kind" in given and kind != "entity"):
            raise InvalidInput("choices go with the type choice, and kind with the type entity")
        return Slot(
            name,
            kind,
            checks.names(given.get("kind"), "kind"),
            rule.choices,
            rule.minimum,
            rule.maximum,
            rule.pattern,
            checks.optional_name(given.get("check"), "check"),
            flag(given.get("required", True), "required"),
            checks.optional_name(given.get("focus"), "focus"),
            checks.optional_name(given.get("profile"), "profile"),
            rule.default,
            _words(given.get("label", name), "label"),
            _words(given.get("ask"), "ask"),
            checks.names(given.get("cues"), "cues"),
        )


def _steps(listed: list[Any]) -> tuple[Step, ...]:
    # Lists join when a pack extends another, so a step with an earlier one's explicit name takes its place.
    found: dict[str, Step] = {}
    for number, spec in enumerate(listed, 1):
        with within(f"step {number}"):
            given = table(spec, Step)
            skill, arguments, when = (
                checks.name(given.get("skill"), "skill"),
                given.get("arguments", {}),
                given.get("when"),
            )
            if not isinstance(arguments, dict):
                raise InvalidInput("arguments must be a table")
            if when is not None and not templates.whole(when):
                raise InvalidInput(f'when must be one reference, such as "{{urgent}}"; got {when!r:.60}')
            implied = skill if templates.NAME.fullmatch(skill) and skill not in found else f"step{number}"
            name = checks.name(given.get("name", implied), "name")
            found[name] = Step(name, skill, arguments, when, flag(given.get("approval", False), "approval"))
    return tuple(found.values())


def _check_references(procedure: Procedure) -> None:
    known = ["user"]

    def check(template: Any, where: str) -> None:
        for path in templates.references(template):
            if path.partition(".")[0] not in known:
                raise InvalidInput(f"{where} refers to {{{path}}}, but only these are known there: {', '.join(known)}")

    def declare(name: str) -> None:
        if not templates.NAME.fullmatch(name):
            raise InvalidInput(f"{name!r:.60} cannot name a slot or a step: use letters, digits, _ and -")
        if name in known:
            raise InvalidInput(f"the name {name} is taken: slots, steps and {{user}} must all differ")
        known.append(name)

    for name in procedure.slots:
        declare(name)
    for step in procedure.steps:
        check([step.arguments, step.when], f"step {step.name}")
        declare(step.name)
    check(procedure.done, "done")


def table(given: object, record: type, *without: str) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise InvalidInput(f"it must be a table, not {type(given).__name__}")
    known = [each.name for each in fields(record) if each.name not in without]
    return {checks.one_of(name, known, "a key"): value for name, value in given.items() if value is not None}


def _words(given: object, what: str) -> Words:
    if given is None:
        return NO_WORDS
    if isinstance(given, dict) and given.keys() <= {"en", "zh"}:
        given = [given[language] for language in ("en", "zh") if language in given]
    listed = [given] if isinstance(given, str) else given
    if not (isinstance(listed, list) and 1 <= len(listed) <= 2):
        raise InvalidInput(f"{what} must be a string, or a list of two: English, then Chinese")
    return Words(*(checks.text(listed[at], what, checks.MAX_QUERY) for at in (0, -1)))


def flag(value: object, what: str) -> bool:
    if not isinstance(value, bool):
        raise InvalidInput(f"{what} must be true or false; got {value!r:.60}")
    return value


def _stated(record: Any, *without: str) -> dict[str, Any]:
    """The fields that differ from their defaults."""
    values = {each.name: (getattr(record, each.name), each.default) for each in fields(record)}
    return {
        name: value.en if isinstance(value, Words) and value.en == value.zh else plain(value)
        for name, (value, default) in values.items()
        if name not in without
        and (default is MISSING or value != default)
        and not (name == "label" and value == Words(record.name, record.name))
    }


@contextmanager
def within(place: str) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{place}: {error}") from None
