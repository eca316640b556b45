"""A callable with a description, typed arguments and a contract; and what its functions are handed."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

from passdown import checks
from passdown.errors import InvalidInput
from passdown.skills import arguments

if TYPE_CHECKING:
    from passdown.parts import Parts

EFFECTS = ("read", "store", "outside")
MAX_EXAMPLES = 2000


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    """One use of a skill. Its callable and every function of its contract take this and nothing else."""

    arguments: Mapping[str, Any] = field(hash=False)
    """Checked, and complete: an optional one that was left out holds its default, or None."""
    user: str | None
    parts: "Parts" = field(repr=False, compare=False)
    """The store's `facts`, `memories`, `recall` and `glossary`."""
    key: str
    """The same on every attempt at this step, and on no other step: an idempotency key."""
    before: Any = field(default=None, hash=False)
    """What the skill's `before` returned."""
    result: Any = field(default=None, hash=False)
    """What its `run` returned, once it has."""
    language: str | None = None
    """`en` or `zh`, for wording a reason."""
    approver: str | None = None


Check = Callable[[Call], str | None]
"""Reads real state, and returns None if all is well, or else the reason."""


@dataclass(frozen=True, slots=True)
class Skill:
    name: str
    description: str
    examples: Collection[str] = ()
    """Requests that it serves, as people would word them."""
    _: KW_ONLY
    patterns: Collection[str] = ()
    """Regular expressions. A request that holds a match is routed here by rule; a named group gives an argument."""
    arguments: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Each name with its type, or a mapping of `Argument`'s fields. Read back, each is an `Argument`."""
    run: Callable[[Call], Any] | None = None
    """Does the work and returns a JSON value. Without it the skill can be selected, but not run."""

    effect: str = "read"
    """`read`; `store` if it writes only to this store, so that a transaction can hold it; else `outside`."""
    permission: str | None = None
    """What the user must be permitted."""
    approval: bool = False
    """Whether a second person must approve the exact arguments first."""
    before: Callable[[Call], Any] | None = None
    """Reads the state that the checks and the compensation will need, as a JSON value that is saved with the step."""
    preconditions: Sequence[Check] = ()
    postconditions: Sequence[Check] = ()
    invariants: Sequence[Check] = ()
    """What the step must leave as it was, or within bounds."""
    compensate: Callable[[Call], object] | None = None
    """Undoes `run`."""
    compensated: Sequence[Check] = ()
    """Checks that `compensate` worked."""
    repeatable: bool = False
    """Whether running it again with the same `Call.key` is harmless, when a crash hid the outcome."""
    happened: Callable[[Call], bool | None] | None = None
    """After a crash: whether the step took effect, or None if that cannot be told."""

    def __post_init__(self) -> None:
        checks.name(self.name, "a skill's name")
        try:
            self._settle()
        except InvalidInput as error:
            raise InvalidInput(f"skill {self.name}: {error}") from None

    @property
    def writes(self) -> bool:
        return self.effect != "read"

    def check(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The values for a `Call`, with defaults filled in. `InvalidInput` names what is missing, unknown or wrong."""
        try:
            return arguments.checked(self.arguments, values)
        except InvalidInput as error:
            raise InvalidInput(f"{self.name}: {error}") from None

    def schema(self) -> dict[str, Any]:
        """The name, the description and the arguments' JSON Schema, as the `function` of a model's tool list."""
        parameters = {
            "type": "object",
            "properties": {name: each.schema() for name, each in self.arguments.items()},
            "required": [name for name, each in self.arguments.items() if each.required],
            "additionalProperties": False,
        }
        return {"name": self.name, "description": self.description, "parameters": parameters}

    def _settle(self) -> None:
        checks.text(self.description, "description", checks.MAX_QUERY)
        checks.one_of(self.effect, EFFECTS, "effect")
        checks.optional_name(self.permission, "permission")
        for name in ("approval", "repeatable"):
            checks.flag(getattr(self, name), name)
        for name in ("run", "before", "compensate", "happened"):
            if not (getattr(self, name) is None or callable(getattr(self, name))):
                raise InvalidInput(f"{name} must be a function, not {type(getattr(self, name)).__name__}")
        if self.compensate and not self.writes:
            raise InvalidInput('a read has nothing to compensate; give effect="store" or effect="outside"')
        for name in ("preconditions", "postconditions", "invariants", "compensated"):
            given = getattr(self, name)
            listed = (given,) if callable(given) else given
            if not (isinstance(listed, list | tuple) and all(map(callable, listed))):
                raise InvalidInput(f"{name} must be a list of functions")
            object.__setattr__(self, name, tuple(listed))
        object.__setattr__(self, "examples", texts(self.examples, "examples"))
        object.__setattr__(self, "patterns", texts(self.patterns, "patterns"))
        object.__setattr__(self, "arguments", arguments.declared(self.arguments))
        for pattern in self.patterns:
            arguments.compiled(pattern)


def texts(given: object, what: str) -> tuple[str, ...]:
    """Several short texts. A bare string is one."""
    if isinstance(given, str):
        given = (given,)
    if not isinstance(given, Collection) or isinstance(given, bytes | Mapping):
        raise InvalidInput(f"{what} must be a list of strings, not {type(given).__name__}")
    if len(given) > MAX_EXAMPLES:
        raise InvalidInput(f"there are {len(given):,} {what}; the limit is {MAX_EXAMPLES:,}")
    listed = sorted(given, key=str) if isinstance(given, set | frozenset) else given
    return tuple([checks.text(each, f"one of the {what}", checks.MAX_QUERY) for each in listed])
