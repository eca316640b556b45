"""One message as a request to do something, or as the answer to what a run has asked."""

from passdown.parts import Parts
from passdown.records import Answer
from passdown.sessions.conversation import Conversation


class Acting:
    def __init__(self, parts: Parts, conversation: Conversation, text: str) -> None:
        self._parts, self._conversation, self._text = parts, conversation, text

    def answer(self) -> Answer | None:
        """Act on the message and store the round. None if it asks for nothing to be done."""
        return None

    def reminded(self, answer: Answer) -> Answer:
        """Another answer to the message, followed by the question that a run still waits on."""
        return answer

    @staticmethod
    def abandon(parts: Parts, conversation: Conversation) -> None:
        """Cancel the run that waits for this conversation's next message."""
