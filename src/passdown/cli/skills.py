"""`passdown skills`: see the skills, try choosing among them, teach that choice, and read the misses."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from passdown.cli.app import Call, command, subcommands
from passdown.cli.options import when

if TYPE_CHECKING:
    from passdown.skills.skill import Skill

skills = subcommands("skills", "List skills, see which fit a request, and teach that choice.", bare="list")

Request = Annotated[str, typer.Argument(metavar="TEXT", help="A request, as a person would word it.")]


@command("list", skills)
def list_(call: Call) -> None:
    """Every skill, with its arguments, its contract and how its uses have gone."""
    with call.open() as store:
        found, standings = store.skills.list(), store.skills.standings()
    blocks = []
    for skill in found:
        uses = standings[skill.name]
        notes = [
            {"read": "reads", "store": "writes to the store", "outside": "writes outside the store"}[skill.effect],
            skill.permission and f"needs the permission {skill.permission}",
            skill.approval and "needs approval",
            not skill.run and "no code here",
            uses.ok + uses.failed + uses.misused and f"{uses.ok} ok, {uses.failed} failed, {uses.misused} misused",
        ]
        blocks.append(f"{_line(skill)}\n    {'; '.join(str(note) for note in notes if note)}")
    call.show([_data(each) | {"uses": standings[each.name]} for each in found], "\n".join(blocks) or "No skills yet.")


@command("select", skills)
def select(call: Call, text: Request, k: Annotated[int, typer.Option("-k", help="At most this many.")] = 5) -> None:
    """The skills that are relevant to a request, best first."""
    with call.open() as store:
        found = store.skills.select(text, k=k)
    call.show([_data(each) for each in found], "\n".join(map(_line, found)) or "No skill fits.")


@command("route", skills)
def route(call: Call, text: Request) -> None:
    """The skill or procedure that a request would go to, the stage that decides, and why. Nothing is run."""
    with call.open() as store:
        found = store.skills.route(text, store.procedures.intents(), log=False)
    lines = [f"{each.kind} {each.name}: {each.text}" for each in found.chosen] or [found.question or "Nothing fits."]
    lines += [f"({found.stage}: {found.why})", *(f"Without the {name}: {why}" for name, why in found.skipped.items())]
    call.show(found, "\n".join(lines))


@command("feedback", skills)
def feedback(
    call: Call,
    text: Request,
    name: Annotated[str, typer.Argument(help="The skill.")],
    ok: Annotated[bool, typer.Option("--ok", help="It was the right skill, and it worked.")] = False,
    failed: Annotated[bool, typer.Option("--failed", help="It was the right skill, and it failed.")] = False,
    misused: Annotated[bool, typer.Option("--misused", help="It was the wrong skill for this request.")] = False,
    user: Annotated[str | None, typer.Option(help="Whose request it was. It is erased with them.")] = None,
) -> None:
    """Say how a skill did on a request."""
    if ok + failed + misused != 1:
        raise typer.BadParameter("give one of --ok, --failed and --misused")
    with call.open() as store:
        store.skills.feedback(text, name, ok=ok, misused=misused, user=user)
        uses = store.skills.standings()[name]
    call.show(uses, f"{name}: {uses.ok} ok, {uses.failed} failed, {uses.misused} misused.")


@command("misses", skills)
def misses(
    call: Call,
    last: Annotated[int, typer.Option(help="At most this many.")] = 50,
    erase: Annotated[bool, typer.Option("--erase", help="Destroy every miss. It cannot be undone.")] = False,
) -> None:
    """The latest requests that nothing served, newest first."""
    with call.open() as store:
        if erase:
            call.show(store.erase(misses=True), "The misses are erased.")
            return
        found = store.skills.misses(last)
    lines = [
        f"{when(each.at)}  {each.user or '-'}  {' '.join(each.text.split())}"
        + (f"  (offered: {', '.join(each.candidates)})" if each.candidates else "")
        + (f"  (since taught: {each.resolved})" if each.resolved else "")
        for each in found
    ]
    call.show(found, "\n".join(lines) or "No misses.")


def _line(skill: "Skill") -> str:
    names = ", ".join(name if each.required else f"[{name}]" for name, each in skill.arguments.items())
    return f"{skill.name}({names})  {' '.join(skill.description.split())}"


def _data(skill: "Skill") -> dict[str, Any]:
    contract = {name: getattr(skill, name) for name in ("effect", "permission", "approval", "repeatable")}
    return skill.schema() | contract | {"examples": skill.examples, "runnable": skill.run is not None}
