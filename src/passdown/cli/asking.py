"""`ask` and `chat`: questions answered from the store, and requests carried out."""

import contextlib
import importlib
import os
import sys
from collections.abc import Iterator
from typing import Annotated

import typer

import passdown
from passdown.cli.app import Call, command

DEFAULT_USER = "local"
_LEAVING = ("/quit", "/exit", "quit", "exit")

Asker = Annotated[
    str | None, typer.Option("--user", help=f"Who is asking. Default: $PASSDOWN_USER, or {DEFAULT_USER}.")
]
Thread = Annotated[str | None, typer.Option("--thread", help="One of this user's several conversations.")]


@command("ask")
def ask(
    call: Call,
    text: Annotated[list[str], typer.Argument(help="The question or request, in English or Chinese.")],
    user: Asker = None,
    thread: Thread = None,
) -> None:
    """Answer one question with sources, or carry out a request. The next message may follow it up."""
    with call.open() as store:
        answer = store.session(_asker(user), thread=thread).ask(" ".join(text))
    _show(call, answer, answer.text)


@command("chat")
def chat(call: Call, user: Asker = None, thread: Thread = None) -> None:
    """Answer each line that is typed or piped in. /help lists the commands."""
    refused = False
    with call.open() as store:
        session = store.session(_asker(user), thread=thread)
        for line in _typed(call) if sys.stdin.isatty() else _piped():
            if line.strip().lower() in _LEAVING:
                break
            if not line.strip():
                continue
            try:
                answer = session.ask(line.strip())
            except passdown.InvalidInput as error:
                call.note(f"passdown: {error}")
                if call.as_json:
                    call.show({"error": {"type": type(error).__name__, "message": str(error)}}, "")
                refused = True
            else:
                _show(call, answer, f"[{answer.source}] {answer.text}\n")
    if refused and not sys.stdin.isatty():
        raise typer.Exit(1)


def _show(call: Call, answer: passdown.Answer, text: str) -> None:
    call.show(answer, text)
    notes = [f"answered by rule: {answer.fallback}"] if answer.fallback else []
    notes += [f"check this answer: {problem}" for problem in answer.problems]
    notes += [f"proposed fact {each}; see `passdown proposals list`" for each in answer.proposals]
    for note in [] if call.as_json else notes:
        call.note(f"passdown: {note}")


def _asker(user: str | None) -> str:
    return user if user is not None else os.environ.get("PASSDOWN_USER") or DEFAULT_USER


def _typed(call: Call) -> Iterator[str]:
    with contextlib.suppress(ImportError):  # line editing and history, where the platform has them
        importlib.import_module("readline")
    call.note("Ask in English or Chinese. /help shows examples, and /quit leaves.")
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        while True:
            yield input("" if call.as_json else "> ")


def _piped() -> Iterator[str]:
    """Lines in UTF-8, or in the GB18030 that a Chinese Windows shell pipes."""
    for line in sys.stdin.buffer:
        try:
            yield line.decode("utf-8-sig")
        except UnicodeDecodeError:
            yield line.decode("gb18030", errors="replace")
