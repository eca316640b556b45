"""References to slots and results, such as `{tool}` and `{order.ref}`: finding them, and filling them in."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from passdown.checks import to_json
from passdown.errors import NotFound

NAME = re.compile(r"[^\W\d][\w-]{0,99}")
_FIELD = re.compile(r"\{\{|\}\}|\{([\w-]+(?:\.[\w-]+)*)\}")


def whole(template: object) -> str | None:
    """The reference that is all of a template, if there is one."""
    match = _FIELD.fullmatch(template) if isinstance(template, str) else None
    return match[1] if match else None


def references(template: Any) -> Iterator[str]:
    for text in strings(template):
        yield from filter(None, _FIELD.findall(text))


def strings(value: Any, *, keys: bool = False) -> Iterator[str]:
    """Every string in a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in (value.items() if keys else value.values()) if isinstance(value, Mapping) else value:
            yield from strings(item, keys=keys)


def resolve(template: Any, values: Mapping[str, Any]) -> Any:
    """A reference by itself keeps its value's type. Values are never read for references in their turn."""
    if isinstance(template, Mapping):
        return {name: resolve(item, values) for name, item in template.items()}
    if isinstance(template, list):
        return [resolve(item, values) for item in template]
    if path := whole(template):
        return look_up(path, values)
    return render(template, values) if isinstance(template, str) else template


def render(template: str, values: Mapping[str, Any]) -> str:
    return _FIELD.sub(lambda match: shown(look_up(match[1], values)) if match[1] else match[0][0], template)


def look_up(path: str, values: Mapping[str, Any]) -> Any:
    """A value, or a field of one. Every field of an empty slot or of a skipped step's result is None."""
    found: Any = values
    for part in path.split("."):
        if isinstance(found, Mapping) and part in found:
            found = found[part]
        elif isinstance(found, list) and part.isdecimal() and int(part) < len(found):
            found = found[int(part)]
        elif found is not None:
            raise NotFound(f"{{{path}}} has no value: there is no {part}")
    return found


def shown(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else to_json(value)


def renamed(template: Any, names: Mapping[str, Any]) -> Any:
    """A template with each of these names replaced by another template."""

    def replace(match: re.Match[str]) -> str:
        name, dot, rest = (match[1] or "").partition(".")
        if name not in names:
            return match[0]
        path = whole(names[name])
        return f"{{{path}{dot}{rest}}}" if path else shown(names[name])

    if isinstance(template, Mapping):
        return {name: renamed(item, names) for name, item in template.items()}
    if isinstance(template, list):
        return [renamed(item, names) for item in template]
    if (name := whole(template)) in names:
        return names[str(name)]
    return _FIELD.sub(replace, template) if isinstance(template, str) else template


def literal(value: Any) -> Any:
    """The template that always gives this value."""
    if isinstance(value, Mapping):
        return {name: literal(item) for name, item in value.items()}
    if isinstance(value, list):
        return [literal(item) for item in value]
    return value.replace("{", "{{").replace("}", "}}") if isinstance(value, str) else value
