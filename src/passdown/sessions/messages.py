"""OpenAI-style messages, checked and reduced to a role and a text."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from passdown import checks
from passdown.errors import InvalidInput

_ROLES = {
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
    "function": "tool",
    "system": "system",
    "developer": "system",
}
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
_FAILURE = re.compile(
    r"\s*+(?:(?:error|exception|failed|failure|fatal|timed out|timeout)\s*+(?:[:!.-]|\Z)|failed to\b|traceback \("
    r"|[\w.]{0,60}(?:error|exception):|(?:错误|异常|失败|超时)\s*+(?:[:：]|\Z)|(?:调用|查询|执行|连接|请求|读取)(?:失败|超时|出错))",
    re.IGNORECASE,
)
NO_OUTPUT = "(no output)"


@dataclass(frozen=True, slots=True)
class Message:
    role: str
    """`user`, `assistant`, `call` for the assistant's call of a tool, `tool` for its result, or `system`."""
    text: str
    name: str | None = None
    """Of the tool."""
    call: str | None = None
    """The ID that pairs a call with its result."""
    failed: bool = False


def read(messages: object) -> list[Message]:
    """One message or several. Raises `InvalidInput`, naming the one at fault."""
    if isinstance(messages, Mapping) or hasattr(messages, "model_dump"):
        messages = [messages]
    if isinstance(messages, str | bytes) or not isinstance(messages, Iterable):
        raise InvalidInput(
            'messages must be a message, such as {"role": "user", "content": "..."}, or a list of them, '
            f"not {type(messages).__name__}"
        )
    found: list[Message] = []
    for number, message in enumerate(messages, 1):
        try:
            found += _read_one(_mapping(message, "it"))
        except InvalidInput as error:
            raise InvalidInput(f"message {number}: {error}") from None
    return found


def _read_one(message: Mapping[str, Any]) -> Iterator[Message]:
    # The Responses API gives calls, results and reasoning as items without a role.
    match message.get("type") if "role" not in message else None:
        case "function_call":
            yield _call(message, message.get("call_id"))
            return
        case "function_call_output":
            yield _result(message, message.get("output"), message.get("call_id"))
            return
        case "reasoning":
            return
    role = _ROLES[checks.one_of(message.get("role"), _ROLES, "role")]
    if role == "tool":
        yield _result(message, message.get("content"), message.get("tool_call_id"))
        return
    if not message.keys() & {"content", "tool_calls", "function_call", "refusal"}:
        raise InvalidInput("it has no content")
    if (text := _content(message.get("content")) or _content(message.get("refusal"))).strip():
        yield Message(role, checks.text(text, "content"))
    calls = message.get("tool_calls") or []
    if not isinstance(calls, list | tuple):
        raise InvalidInput(f"tool_calls must be a list, not {type(calls).__name__}")
    for call in (_mapping(each, "a tool call") for each in calls):
        yield _call(_mapping(call.get("function") or call.get("custom") or call, "a function"), call.get("id"))
    if message.get("function_call"):
        yield _call(_mapping(message["function_call"], "function_call"), None)


def _mapping(value: object, what: str) -> Mapping[str, Any]:
    if callable(dump := getattr(value, "model_dump", None)):
        value = dump()
    if not isinstance(value, Mapping):
        raise InvalidInput(f"{what} must be a mapping, not {type(value).__name__}")
    return value


def _content(content: object) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list | tuple):
        raise InvalidInput(f"content must be a string, a list of parts or None, not {type(content).__name__}")
    return "\n".join(filter(None, map(_part, content)))


def _part(given: object) -> str:
    if isinstance(given, str):
        return given
    part = _mapping(given, "a part of the content")
    kind = checks.name(part.get("type", "text"), "the type of a part")
    if kind not in _TEXT_PARTS:
        # An image or a recording is only noted: its megabytes of base64 are nothing to recall.
        return f"({kind.removeprefix('input_').removesuffix('_url')})"
    text = part.get("refusal" if kind == "refusal" else "text")
    if not isinstance(text, str):
        raise InvalidInput(f"a part of type {kind} must have a string, not {type(text).__name__}")
    return text


def _call(function: Mapping[str, Any], call: object) -> Message:
    name = checks.name(function.get("name"), "the name of a called tool")
    arguments = function.get("arguments") or function.get("input") or ""
    written = _legible(arguments) if isinstance(arguments, str) else checks.json_text(arguments, "arguments")
    return Message("call", checks.text(f"{name}({written})", "a tool call"), name, _call_id(call))


def _result(message: Mapping[str, Any], content: object, call: object) -> Message:
    is_parts = isinstance(content, list | tuple) and all(map(_is_part, content))
    if is_parts or isinstance(content, str | None):
        text = _legible(_content(content))
    else:
        text = checks.json_text(content, "content")
    text = checks.text(text if text.strip() else NO_OUTPUT, "content")
    failed = _reports_failure(message) or _reports_failure(_parsed(text)) or bool(_FAILURE.match(text))
    return Message("tool", text, checks.optional_name(message.get("name") or None, "name"), _call_id(call), failed)


def _is_part(item: object) -> bool:
    kinds = (*_TEXT_PARTS, "image", "image_url", "input_image", "input_audio", "file", "input_file")
    return (
        isinstance(item, str)
        or hasattr(item, "model_dump")
        or (isinstance(item, Mapping) and item.get("type") in kinds)
    )


def _call_id(call: object) -> str | None:
    return checks.optional_name(call or None, "the ID of a tool call")


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _legible(text: str) -> str:
    r"""JSON with its `\u538b` escapes written out, so that the words in it can be found."""
    if "\\u" not in text or (value := _parsed(text)) is None:
        return text
    try:
        return checks.json_text(value, "content")
    except InvalidInput:
        return text


def _reports_failure(value: object) -> bool:
    return isinstance(value, Mapping) and (
        any(value.get(name) for name in ("error", "is_error", "isError"))
        or any(value.get(name) is False for name in ("ok", "success"))
        or value.get("status") in ("error", "failed", "failure", "timeout")
    )
