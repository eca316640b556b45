"""What the packs' skills hand back: a reason in the user's language, or lines with the records that they quote."""

from typing import Any

from passdown.assistant.desk import Desk
from passdown.assistant.reply import Reply
from passdown.errors import InvalidInput
from passdown.skills.skill import Call


def said(call: Call, english: str, chinese: str) -> str:
    return chinese if call.language == "zh" else english


def refusal(call: Call, english: str, chinese: str) -> InvalidInput:
    return InvalidInput(said(call, english, chinese))


def page(call: Call) -> tuple[Desk, Reply]:
    """The store as the caller may see it, and an empty reply in their language."""
    desk = Desk(call.parts, call.user or "")
    return desk, Reply(desk, call.language or "en")


def result(reply: Reply, **more: Any) -> dict[str, Any]:
    """A reply as JSON. A conversation cites its `memories` and `facts`."""
    answer = reply.answer()
    return {
        "text": answer.text,
        "memories": [each.id for each in answer.citations if each.id],
        "facts": [each.ref for each in answer.citations if each.kind == "fact"],
        **more,
    }
