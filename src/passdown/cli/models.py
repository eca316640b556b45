"""`model`, `check` and `proposals`: the chat model, the verifier, and the facts that a model proposed."""

import time
from typing import Annotated

import typer

import passdown
from passdown.cli.app import Call, command, subcommands
from passdown.cli.options import User, when
from passdown.models.chat import Chat
from passdown.settings.model import JOBS

proposals = subcommands("proposals", "Facts that a model picked out of conversations, for a person to decide.")
Proposed = Annotated[str, typer.Argument(metavar="ID")]


@command("model")
def model(
    call: Call,
    test: Annotated[bool, typer.Option("--test", help="Send it one short message, with no records.")] = False,
) -> None:
    """Show the chat model that the environment or .env names, and what it is used for."""
    chat = Chat(None, passdown.Settings())
    chosen, jobs, wait, fault = chat.setup
    if fault or (test and not chosen):
        raise passdown.Unavailable(chat.resting())
    url = getattr(chosen, "url", None)
    shown: dict[str, object] = {"model": chat.name, "url": url, "jobs": jobs, "wait": wait}
    unused = ", ".join(job for job in JOBS if job not in jobs)
    lines = [
        f"{chat.name} at {url}",
        f"on: {', '.join(jobs)}",
        f"off: {unused or 'nothing'}",
        f"time limit: {wait:g} s",
    ]
    if test:
        started = time.monotonic()
        said = chat.text("test", "Reply with the one word: ready.", {}, str)
        if said.reason:
            raise passdown.Unavailable(said.reason)
        shown["seconds"] = round(time.monotonic() - started, 2)
        lines.append(f"It answered in {shown['seconds']} s.")
    none = "No model: the rules do everything. Set DEEPSEEK_API_KEY, OPENAI_API_KEY or PASSDOWN_MODEL_URL to use one."
    call.show(shown, "\n".join(lines) if chosen else none)


@command("check")
def check(
    call: Call,
    question: Annotated[str, typer.Argument(help="What was asked.")],
    reply: Annotated[str, typer.Argument(help="A model's reply, with marks in square brackets.")],
    budget: Annotated[int, typer.Option(help="Of the context, in tokens.")] = 2048,
    user: User = None,
) -> None:
    """Check a reply against the context for a question. Exit 1 if it fails."""
    with call.open() as store:
        verdict = store.verifier.check(reply, store.context(question, budget=budget, user=user), question=question)
    passed = f"Passed. It cites {', '.join(verdict.marks) or 'nothing, and claims nothing'}."
    shown = {"ok": verdict.ok, "problems": verdict.problems, "citations": verdict.citations}
    call.show(shown, "\n".join(f"{each.kind}: {each}" for each in verdict.problems) or passed)
    if not verdict.ok:
        raise typer.Exit(1)


@command("list", proposals)
def listing(call: Call, user: Annotated[str, typer.Option(help="Whose messages they came from.")]) -> None:
    """The undecided proposals from one user's messages."""
    with call.open() as store:
        found = store.proposals.list(user)
    lines = [
        f"{each.id}  {each.subject} {each.attribute} = {each.value}"
        + ("" if each.replaces is None else f" (now {each.replaces})")
        + f"\n    {when(each.at)} “{' '.join(each.said.split())[:200]}”"
        for each in found
    ]
    call.show(found, "\n".join(lines) or f"No proposals from the messages of {user}.")


@command("accept", proposals)
def accept(call: Call, proposal: Proposed, by: Annotated[str, typer.Option(help="Who accepts it.")]) -> None:
    """Make a proposal a fact."""
    with call.open() as store:
        fact = store.proposals.accept(proposal, by=by)
    call.show(fact, f"{fact.subject} {fact.attribute} = {fact.value}")


@command("reject", proposals)
def reject(call: Call, proposal: Proposed) -> None:
    """Drop a proposal."""
    with call.open() as store:
        store.proposals.reject(proposal)
    call.show({"rejected": proposal}, f"Rejected {proposal}.")
