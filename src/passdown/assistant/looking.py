"""Answering the questions of one message from the store."""

from collections.abc import Sequence

from passdown.assistant import following, recap
from passdown.assistant.desk import Desk
from passdown.assistant.question import Question
from passdown.assistant.reply import Reply
from passdown.assistant.routing import Router
from passdown.sessions.conversation import Conversation


def look_up(
    asked: list[Question],
    note: following.Note | None,
    conversation: Conversation,
    desk: Desk,
    reply: Reply,
    about: Sequence[str] = (),
) -> tuple[list[str], following.Note | None]:
    """Answer each question as a follow-up of the one before. Returns what they were about, and the note to keep."""
    focus, named, kept = conversation.focus, list(about), None
    for question in asked:
        if question.intent == "recap":
            recap.tell(question, conversation, reply)
        elif question.intent != "small_talk":
            router = Router(question, [*named, *focus.values()], kept or note, desk, reply)
            with reply.without_repeats():
                router.answer()
            named = [name.name for name in router.question.names] or named
            if not named and reply.quoted and (asset := desk.asset_of(reply.quoted)):
                named = [asset]
            kept = {**following.note_of(router.question, reply.quoted), "language": reply.language}
    return named, kept
