"""The limits on input, and the checks that hold arguments to them."""

import json
import math
from collections.abc import Collection

from passdown.errors import InvalidInput

MAX_TEXT = 2_000_000
"""Characters in a memory, a message, or a value written as JSON."""
MAX_QUERY = 10_000
"""Characters in a query or a question."""
MAX_NAME = 500
"""Characters in a subject, attribute, entity, ref, key, user or tenant."""
MAX_DEPTH = 50
"""Levels of nesting in a JSON value."""

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False, check_circular=False).encode
"""The one spelling of JSON that is stored and hashed. Keys keep their order."""


def text(value: object, what: str = "text", limit: int = MAX_TEXT) -> str:
    """A string that is not blank, within the limit, and storable in any database."""
    if not isinstance(value, str):
        raise InvalidInput(f"{what} must be a string, not {type(value).__name__}")
    if len(value) > limit:
        raise InvalidInput(f"{what} has {len(value):,} characters; the limit is {limit:,}")
    if not value or value.isspace():
        raise InvalidInput(f"{what} is empty")
    if "\0" in value:
        raise InvalidInput(f"{what} has a NUL character at position {value.index(chr(0))}")
    if not value.isascii():
        _encodable(value, what)
    return value


def name(value: object, what: str) -> str:
    return text(value, what, MAX_NAME)


def optional_name(value: object, what: str) -> str | None:
    return None if value is None else text(value, what, MAX_NAME)


def names(value: object, what: str) -> tuple[str, ...]:
    """Several names. A bare string is one."""
    if value is None:
        return ()
    if isinstance(value, str):
        return (name(value, what),)
    if not isinstance(value, Collection) or isinstance(value, bytes | dict):
        raise InvalidInput(f"{what} must be a string or a list of strings, not {type(value).__name__}")
    return tuple([name(one, what) for one in (sorted(value, key=str) if isinstance(value, set | frozenset) else value)])


def one_of(value: object, choices: Collection[str], what: str) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InvalidInput(f"{what} must be one of {', '.join(choices)}; got {value!r:.60}")
    return value


def flag(value: object, what: str) -> bool:
    if not isinstance(value, bool):
        raise InvalidInput(f"{what} must be True or False; got {value!r:.60}")
    return value


def whole_number(value: object, what: str, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not least <= value < 2**62:
        raise InvalidInput(f"{what} must be a whole number, {least} or more; got {value!r:.60}")
    return value


def json_text(value: object, what: str) -> str:
    """The value as JSON, provided that it would be read back exactly as given."""
    _plain(value, what, MAX_DEPTH)
    try:
        written = to_json(value)
    except ValueError as error:  # an integer too long to print
        raise InvalidInput(f"{what} cannot be written as JSON: {error}") from None
    return text(written, what)


def _plain(value: object, what: str, depth: int) -> None:
    if value is None or isinstance(value, str | int):
        return
    if isinstance(value, float):
        if not math.isfinite(value):
            raise InvalidInput(f"{what} holds {value}, which JSON cannot express")
        return
    if depth == 0:
        raise InvalidInput(f"{what} is nested more than {MAX_DEPTH} levels deep")
    if isinstance(value, dict):
        if not all(isinstance(key, str) for key in value):
            raise InvalidInput(f"{what} has a key that is not a string")
        value = list(value.values())
    if not isinstance(value, list):
        raise InvalidInput(
            f"{what} holds a {type(value).__name__}; use JSON values: strings, numbers, booleans, None, lists and dicts"
        )
    for item in value:
        _plain(item, what, depth - 1)


def _encodable(value: str, what: str) -> None:
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise InvalidInput(f"{what} is not valid Unicode: a lone surrogate at position {error.start}") from None
