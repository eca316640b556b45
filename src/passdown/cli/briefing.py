"""The `brief` and `demo` commands."""

import os
import shlex
import subprocess
from dataclasses import replace
from typing import Annotated

import typer

import passdown
from passdown.cli.app import Call, command
from passdown.records import plain
from passdown.storage.backends import is_url

DEMO_DB = "passdown-demo.db"


@command("brief")
def brief(
    call: Call,
    tools: Annotated[list[str] | None, typer.Argument(help="Only these tools.", show_default=False)] = None,
    about: Annotated[list[str] | None, typer.Option(help="The same as naming a tool. May be repeated.")] = None,
    since: Annotated[
        str | None, typer.Option(help="A date, a time, or a length such as 24h or 7d. Default: the last shift.")
    ] = None,
    at: Annotated[str | None, typer.Option(help="When the period ends. Default: now.")] = None,
    user: Annotated[
        str | None, typer.Option(envvar="PASSDOWN_USER", help="Add this user's private notes, and use their language.")
    ] = None,
    language: Annotated[str | None, typer.Option(help="en or zh. Default: the user's, or that of the records.")] = None,
) -> None:
    """Write the shift passdown: what happened, what changed, what is still open and what keeps recurring."""
    with call.open() as store:
        written = store.brief(about=(tools or []) + (about or []), since=since, at=at, user=user, language=language)
    call.show(written, written.text)
    if written.last and written.last.citation.at and not call.as_json:
        call.note(f"For the week up to that record, use: --since 7d --at {written.last.citation.at.date()}")


@command("demo")
def demo(call: Call) -> None:
    """Build a synthetic fab, in passdown-demo.db unless --db names an empty store, and ask it some questions."""
    from passdown import demo as fab

    if call.pack not in (None, "fab"):
        raise passdown.InvalidInput(f"the demo is a fab and uses the fab pack, not {call.pack}; leave out --pack")
    call = replace(call, db=DEMO_DB if call.chosen_target is None else call.chosen_target, pack=None)
    if call.exists:
        with call.open() as store:  # without a pack, which would replace that of a store that is then refused
            fab.check(store)
    with replace(call, pack="fab").open(create=True) as store:
        built = fab.build(store)
        exchanges = fab.tour(store, built)

    where = "the database" if is_url(call.target) else call.target
    lines = [
        f"A synthetic fab is in {where}: {built.tools} tools, {built.orders:,} work orders, {built.lots} lots "
        f"and {built.notes} notes. All of it is invented."
    ]
    if built.mixed:
        lines.append("It holds records of your own too, so nothing synthetic was added.")
    for exchange in exchanges:
        lines += ["", f"{fab.USER}> {exchange.question}", exchange.answer.text]
    steps = _next_steps(call, fab.USER)
    asked = [{"question": each.question, **plain(each.answer)} for each in exchanges]
    data = {"db": None if is_url(call.target) else call.target, **plain(built), "tour": asked, "next": steps}
    call.show(data, "\n".join([*lines, "", "Try next:", *(f"  {step}" for step in steps)]))


def _next_steps(call: Call, user: str) -> list[str]:
    if call.target == ":memory:":
        return ["passdown demo"]
    # A URL may hold a password, and is not printed.
    store = ["--db", "URL" if is_url(call.target) else call.target]
    store += ["--tenant", call.tenant] if call.tenant else []
    steps = [
        ["brief", *store],
        ["ask", "How many pressure alarms has EQP-01 had this year?", *store],
        ["chat", "--user", user, *store],
        ["import", "YOUR-ORDERS.xlsx", "--db", "plant.db"],
    ]
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return [join(["passdown", *step]) for step in steps]
