"""The place of acting in a round: before the lookups, which get what it leaves, and after them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from passdown.assistant import phrasing
from passdown.assistant.acts import stance
from passdown.assistant.acts.message import Message
from passdown.assistant.acts.screening import Screening
from passdown.assistant.desk import Desk
from passdown.parts import Parts
from passdown.records import Answer
from passdown.sessions.conversation import Conversation
from passdown.skills.outcomes import Outcomes
from passdown.text.sentences import is_question


class Acting:
    """For one message. Only its own words are read for requests: never a memory's, an answer's or a model's."""

    def __init__(self, parts: Parts, conversation: Conversation, text: str) -> None:
        self._parts, self._conversation, self._text = parts, conversation, text
        self._erasure = parts.log.last_erasure()
        self._aside: Answer | None = None
        self.pending: Mapping[str, Any] | None = None
        """What a round that somebody else answers should save as pending, if that has changed."""

    def answer(self) -> Answer | None:
        """Act on the message and store the round. None if it asks for nothing to be done."""
        conversation = self._conversation
        with self._parts.database.read():
            message = Message(self._text, Desk(self._parts, conversation.user))
            screening = Screening(message, conversation)
        if screening.is_plain:
            return None
        from passdown.assistant.acts.turn import Turn  # a plain question needs none of it

        turn = Turn(message, screening, conversation)
        acted, answer = turn.take(), turn.reply.answer()
        if not acted:
            self._aside, pending = answer, turn.agenda.pending()
            self.pending = None if pending == screening.pending else pending
            return None
        kept = turn.reply.kept()
        with self._parts.database.write():
            # It cannot be done over, as a lookup would be, so an answer that may quote what was erased is not kept.
            erased = self._parts.log.last_erasure() != self._erasure
            conversation.record(
                self._text,
                Answer("…", answer.source) if erased else kept,
                entities=turn.agenda.names,
                note=turn.note(),
                pending=turn.agenda.pending(),
                statement=turn.reports,
                dictated=turn.agenda.wrote,
            )
        # The rest is from the record of an approval, which no citation holds.
        checked = phrasing.with_problems(self._parts, kept, self._text, conversation.user)
        return replace(answer, problems=checked.problems)

    def reminded(self, answer: Answer) -> Answer:
        """Another answer to the message, with news of the user's runs. A request that nothing served is a miss."""
        served = answer.citations or answer.source != "memory"
        if not served and (is_question(self._text) or stance.is_a_demand(self._text)):
            with self._parts.database.write():
                if self._parts.log.last_erasure() == self._erasure:
                    self._parts.one(Outcomes).miss(self._text, user=self._conversation.user)
        if not (self._aside and self._aside.text):
            return answer
        citations = tuple(dict.fromkeys([*answer.citations, *self._aside.citations]))
        return replace(answer, text=f"{answer.text}\n{self._aside.text}", citations=citations)

    @staticmethod
    def abandon(parts: Parts, conversation: Conversation) -> None:
        """Cancel the runs that wait for this conversation's next message."""
        if pending := conversation.pending:
            from passdown.assistant.acts.agenda import Agenda
            from passdown.assistant.reply import Reply

            desk = Desk(parts, conversation.user)
            Agenda(conversation, pending, desk, Reply(desk, "en")).drop_all()
