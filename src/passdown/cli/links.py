"""`passdown links`, `chain`, `link`, `conflicts` and `settle`: how memories bear on each other."""

from typing import Annotated

import typer

from passdown.cli.app import Call, command
from passdown.cli.options import User, when
from passdown.records import Memory

Name = Annotated[str, typer.Argument(metavar="ID_OR_REF")]
Other = Annotated[str, typer.Argument(metavar="OTHER")]
Relations = Annotated[list[str] | None, typer.Option("--relation", help="Only this relation. May be repeated.")]
Author = Annotated[str | None, typer.Option("--author", help="Who decides it.")]

_WIDTH = 100


@command("links")
def links(call: Call, memory: Name, relation: Relations = None, user: User = None) -> None:
    """Show how a memory was routed, and its links with their reasons."""
    with call.open() as store:
        found, route = store.links.of(memory, relation or (), user=user), store.links.route(memory, user=user)
        start = store.get(memory, user=user)
    lines = [_line(start), f"{route.action}: {route.reason}" if route else "Not yet routed: run `passdown maintain`."]
    heading = None
    for link in found:
        if heading != (heading := f"{_spelt(link.relation)} ({link.reason}):"):
            lines.append(heading)
        lines.append(f"  {_line(link.other)}")
    listed = [{"relation": link.relation, "reason": link.reason, "other": link.other} for link in found]
    call.show({"memory": start, "route": route, "links": listed}, "\n".join(lines))


@command("chain")
def chain(
    call: Call,
    memory: Name,
    relation: Relations = None,
    direction: Annotated[str, typer.Option(help="earlier, later or both.")] = "both",
    limit: Annotated[int, typer.Option(help="At most this many memories, the nearest first.")] = 50,
    user: User = None,
) -> None:
    """Follow a memory's links to show how things evolved, oldest first."""
    with call.open() as store:
        steps = store.links.chain(memory, relation or (), direction=direction, limit=limit, user=user)
    lines, listed = [], []
    for step in steps:
        lines.append(_line(step.memory))
        lines += [f"    {_spelt(link.relation)} {_name(link.other)}" for link in step.links]
        back = [{"relation": link.relation, "reason": link.reason, "other": link.other.id} for link in step.links]
        listed.append({"memory": step.memory, "links": back})
    call.show(listed, "\n".join(lines))


@command("link")
def link(
    call: Call,
    memory: Name,
    relation: Annotated[str, typer.Argument(help="similar, supersedes, derived-from, caused-by, resolved-by...")],
    other: Other,
    remove: Annotated[bool, typer.Option("--remove", help="Remove the link, and undo what followed from it.")] = False,
    user: User = None,
    author: Author = None,
) -> None:
    """Declare a link between two memories, or remove one."""
    with call.open() as store:
        (store.links.remove if remove else store.links.add)(memory, relation, other, user=user, author=author)
    said = {"memory": memory, "relation": relation, "other": other, "holds": not remove}
    call.show(said, f"{'Removed' if remove else 'Linked'}: {memory} {_spelt(relation)} {other}")


@command("conflicts")
def conflicts(
    call: Call,
    about: Annotated[list[str] | None, typer.Option("--about", help="Only about this entity.")] = None,
    user: User = None,
) -> None:
    """List the statements that disagree while both are in force."""
    with call.open() as store:
        found = store.links.conflicts(about=about or (), user=user)
    call.show(found, "\n\n".join(f"{_line(each.memory)}\n{_line(each.other)}" for each in found) or "No conflicts.")
    if found and not call.as_json:
        call.note("Settle one with `passdown settle KEEP OTHER`; add --both if both are true.")


@command("settle")
def settle(
    call: Call,
    keep: Annotated[str, typer.Argument(metavar="KEEP")],
    other: Other,
    both: Annotated[bool, typer.Option("--both", help="Both are true: retire neither.")] = False,
    user: User = None,
    author: Author = None,
) -> None:
    """End a conflict: KEEP supersedes OTHER."""
    with call.open() as store:
        store.links.settle(keep, other, both=both, user=user, author=author)
    said = {"kept": [keep, other] if both else [keep], "retired": [] if both else [other]}
    call.show(said, f"Kept {keep} and {other}." if both else f"Kept {keep}; {other} is superseded.")


def _spelt(relation: str) -> str:
    return {"similar": "similar to"}.get(relation, relation.replace("_", " ").replace("-", " "))


def _name(memory: Memory) -> str:
    return memory.id if memory.ref is None or memory.derived_from else memory.ref


def _line(memory: Memory) -> str:
    text = " ".join(memory.text.split())
    state = "" if memory.state == "active" else f" ({memory.state})"
    return f"{when(memory.at)}  [{_name(memory)}]{state}  {text[:_WIDTH]}{'...' * (len(text) > _WIDTH)}"
