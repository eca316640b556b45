"""A chat model for tests."""

import json
import threading
from typing import Any

from passdown.models.replies import Messages


class FakeModel:
    """Gives its replies in turn, then the last one again and again. It opens no connection.

    A reply is a string; a dict or list, sent as JSON; an exception, which is raised; or a function from the quoted
    data to one of those.
    """

    name = "fake"

    def __init__(self, *replies: object) -> None:
        self._replies, self._lock = replies or ("",), threading.Lock()
        self.calls: list[Messages] = []
        """The messages of each call so far."""

    @property
    def data(self) -> list[Any]:
        """The quoted data of each call so far."""
        return [json.loads(call[-1]["content"]) for call in self.calls]

    def __call__(self, messages: Messages) -> str:
        with self._lock:
            reply = self._replies[min(len(self.calls), len(self._replies) - 1)]
            self.calls.append(messages)
        if callable(reply) and not isinstance(reply, type):
            reply = reply(json.loads(messages[-1]["content"]))
        if isinstance(reply, BaseException) or (isinstance(reply, type) and issubclass(reply, BaseException)):
            raise reply
        return reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
