"""Holding one value to a slot's rules, with the reason for a refusal in the user's language."""

import math
import re
from typing import Any

from passdown import checks
from passdown.errors import InvalidInput
from passdown.procedures.definition import Slot, Words
from passdown.text.folding import key, narrow
from passdown.text.vocabulary import Vocabulary

_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,3}(?:,[0-9]{3}){1,5}|[0-9]{1,18})(\.[0-9]{1,18})?")
_TRUTH = dict.fromkeys(("true", "yes", "y", "是", "对", "要"), True) | dict.fromkeys(
    ("false", "no", "n", "否", "不", "不是", "不要"), False
)
_REASONS = {
    "text": Words("{label} must be some text; got {value}", "{label}应为一段文字，收到的是 {value}"),
    "long": Words("{label} is longer than {rule} characters", "{label}超过 {rule} 个字符"),
    "kind": Words("{value} is not a valid {label}", "{value} 不是有效的{label}"),
    "pattern": Words("{label} must match {rule}; got {value}", "{label}须符合 {rule}，收到的是 {value}"),
    "choice": Words("{label} must be one of {rule}; got {value}", "{label}只能是 {rule}，收到的是 {value}"),
    "number": Words("{label} must be a number; got {value}", "{label}应为数字，收到的是 {value}"),
    "integer": Words("{label} must be a whole number; got {value}", "{label}应为整数，收到的是 {value}"),
    "boolean": Words("{label} must be yes or no; got {value}", "{label}应为“是”或“否”，收到的是 {value}"),
    "minimum": Words("{label} must be at least {rule}; got {value}", "{label}不能小于 {rule}，收到的是 {value}"),
    "maximum": Words("{label} must be at most {rule}; got {value}", "{label}不能大于 {rule}，收到的是 {value}"),
}


class _Unfit(Exception):
    """Its arguments are a key of `_REASONS`, and the rule."""


def fitted(slot: Slot, value: Any, vocabulary: Vocabulary, language: str | None = None) -> Any:
    """The value in the slot's type: "12" for a number is 12, and an alias is its entity. Raises `InvalidInput`."""
    try:
        if slot.type in ("text", "entity"):
            return _text(slot, value, vocabulary)
        if slot.type in ("number", "integer"):
            return _number(slot, value)
        if slot.type == "choice":
            return _choice(slot, value)
        return _boolean(value) if slot.type == "boolean" else value
    except _Unfit as unfit:
        reason, rule = unfit.args
        named = {"label": slot.label.say(language), "value": f"{value!r:.60}", "rule": rule}
        raise InvalidInput(_REASONS[reason].say(language).format(**named)) from None


def _text(slot: Slot, value: Any, vocabulary: Vocabulary) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise _Unfit("text", None)
    longest = checks.MAX_NAME if slot.type == "entity" else checks.MAX_QUERY if slot.pattern else checks.MAX_TEXT
    if len(value) > longest:
        raise _Unfit("long", f"{longest:,}")
    text = vocabulary.entity(narrow(value).strip()) if slot.type == "entity" else value.strip()
    if slot.kind and vocabulary.kind_of(text) not in slot.kind:
        raise _Unfit("kind", None)
    if slot.pattern and not re.fullmatch(slot.pattern, text):
        raise _Unfit("pattern", slot.pattern)
    return text


def _number(slot: Slot, value: Any) -> int | float:
    if isinstance(value, str) and (match := _NUMBER.fullmatch(narrow(value).strip())):
        value = (float if match[1] else int)(match[0].replace(",", ""))
    if not (type(value) is int or (isinstance(value, float) and math.isfinite(value))):
        raise _Unfit(slot.type, None)
    if slot.type == "integer" and value != int(value):
        raise _Unfit("integer", None)
    if slot.minimum is not None and value < slot.minimum:
        raise _Unfit("minimum", slot.minimum)
    if slot.maximum is not None and value > slot.maximum:
        raise _Unfit("maximum", slot.maximum)
    return int(value) if slot.type == "integer" else value


def _choice(slot: Slot, value: Any) -> Any:
    exact = [choice for choice in slot.choices if choice == value and type(choice) is type(value)]
    for choice in exact or slot.choices:
        if key(str(choice)) == key(str(value)):
            return choice
    raise _Unfit("choice", ", ".join(map(str, slot.choices)))


def _boolean(value: Any) -> bool:
    truth = _TRUTH.get(key(value)) if isinstance(value, str) else value
    if not isinstance(truth, bool):
        raise _Unfit("boolean", None)
    return truth
