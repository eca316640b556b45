"""A skill's typed arguments: declaring them, checking values against them, and their JSON Schema."""

import math
import re
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, fields
from typing import Any

from passdown import checks
from passdown.errors import InvalidInput

_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (float, int),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}
_NAMES = {kinds[0]: name for name, kinds in _TYPES.items()}


@dataclass(frozen=True, slots=True)
class Argument:
    type: str = "string"
    """As JSON Schema names it: `string`, `integer`, `number`, `boolean`, `array` or `object`. Or `any`."""
    description: str = ""
    required: bool = True
    default: Any = None
    """What the callable gets when the argument is left out. An argument with a default is not required."""
    choices: tuple[Any, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    pattern: str | None = None
    """A regular expression that the whole of a string must match."""

    def __post_init__(self) -> None:
        if isinstance(self.type, type):
            object.__setattr__(self, "type", _NAMES.get(self.type, self.type))
        checks.one_of(self.type, [*_TYPES, "any"], "type")
        if self.description != "":
            checks.text(self.description, "description", checks.MAX_QUERY)
        checks.flag(self.required, "required")
        for bound in (self.minimum, self.maximum):
            if bound is not None and not (self.type in ("integer", "number") and _is_number(bound)):
                raise InvalidInput(f"minimum and maximum are numbers, for an integer or a number; got {bound!r:.60}")
        if self.minimum is not None and self.maximum is not None and self.minimum > self.maximum:
            raise InvalidInput(f"minimum {self.minimum} is above maximum {self.maximum}")
        if self.pattern is not None:
            compiled(self.pattern)
            if self.type != "string":
                raise InvalidInput("only a string can have a pattern")
        if not isinstance(self.choices, list | tuple):
            raise InvalidInput(f"choices must be a list, not {type(self.choices).__name__}")
        object.__setattr__(self, "choices", tuple(self.choices))
        for choice in self.choices:
            self.check(choice, "a choice")
        if self.default is not None:
            self.check(self.default, "default")
            object.__setattr__(self, "required", False)

    def check(self, value: Any, what: str) -> Any:
        """The value, if it fits. Nothing is converted, except that 3.0 is the integer 3, as in JSON Schema."""
        checks.json_text(value, what)
        if self.type == "integer" and isinstance(value, float) and value.is_integer():
            value = int(value)
        if self.type != "any" and not (
            isinstance(value, _TYPES[self.type]) and isinstance(value, bool) == (self.type == "boolean")
        ):
            raise InvalidInput(
                f"{what} must be {'an' if self.type[0] in 'aio' else 'a'} {self.type}; got {value!r:.60}"
            )
        if isinstance(value, str) and (value.strip() or self.required):
            checks.text(value, what)
        if self.choices and value not in self.choices:
            raise InvalidInput(f"{what} must be one of {', '.join(map(str, self.choices))}; got {value!r:.60}")
        if self.minimum is not None and value < self.minimum:
            raise InvalidInput(f"{what} must be at least {self.minimum}; got {value!r:.60}")
        if self.maximum is not None and value > self.maximum:
            raise InvalidInput(f"{what} must be at most {self.maximum}; got {value!r:.60}")
        if self.pattern is not None and not re.fullmatch(self.pattern, value):
            raise InvalidInput(f"{what} must match {self.pattern}; got {value!r:.60}")
        return value

    def schema(self) -> dict[str, Any]:
        found = {
            "type": None if self.type == "any" else self.type,
            "description": self.description or None,
            "default": self.default,
            "enum": list(self.choices) or None,
            "minimum": self.minimum,
            "maximum": self.maximum,
            "pattern": self.pattern and f"^(?:{self.pattern})$",  # JSON Schema's patterns are not anchored
        }
        return {key: value for key, value in found.items() if value is not None}


def declared(given: object) -> dict[str, Argument]:
    """Arguments by name, each given as an `Argument`, a mapping of its fields, or only its type."""
    if not isinstance(given, Mapping):
        raise InvalidInput(f"arguments must map each name to its type, not be a {type(given).__name__}")
    found, known = {}, [each.name for each in fields(Argument)]
    for name, spec in given.items():
        checks.name(name, "an argument's name")
        try:
            if isinstance(spec, Mapping):
                found[name] = Argument(**{checks.one_of(key, known, "a field"): value for key, value in spec.items()})
            else:
                found[name] = spec if isinstance(spec, Argument) else Argument(spec)
        except InvalidInput as error:
            raise InvalidInput(f"argument {name}: {error}") from None
    return found


def checked(arguments: Mapping[str, Argument], values: object) -> dict[str, Any]:
    """A value for every argument: one that is optional and was left out, or is None, gets its default."""
    if not isinstance(values, Mapping):
        raise InvalidInput(f"arguments must be a mapping, not {type(values).__name__}")
    if unknown := [name for name in values if name not in arguments]:
        raise InvalidInput(f"there is no argument {unknown[0]!r:.60}; it takes {', '.join(arguments) or 'none'}")
    if missing := [name for name, each in arguments.items() if each.required and values.get(name) is None]:
        raise InvalidInput(f"{', '.join(missing)} must be given")
    return {
        name: deepcopy(each.default) if values.get(name) is None else each.check(values[name], name)
        for name, each in arguments.items()
    }


def compiled(pattern: object) -> re.Pattern[str]:
    """A routing rule's regular expression, which ignores case."""
    try:
        return re.compile(checks.text(pattern, "a pattern", checks.MAX_QUERY), re.IGNORECASE)
    except (re.error, OverflowError, RecursionError) as error:
        raise InvalidInput(f"{pattern!r:.60} is not a valid pattern: {error}") from None


def _is_number(value: object) -> bool:
    return math.isfinite(value) if isinstance(value, float) else type(value) is int
