"""`passdown procedures`: definitions and their versions, mined drafts, and roles."""

import json
import tomllib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

import passdown
from passdown import files
from passdown.checks import to_json
from passdown.cli.app import Call, command, subcommands

if TYPE_CHECKING:
    from passdown.procedures.comparison import Arm
    from passdown.procedures.definition import Procedure, Slot

procedures = subcommands(
    "procedures", "Versioned steps over skills: run them, follow them, and learn new ones.", bare="list"
)

Name = Annotated[str, typer.Argument(metavar="NAME")]
Version = Annotated[int, typer.Argument(metavar="VERSION")]
File = Annotated[str, typer.Argument(metavar="FILE", help="TOML, or JSON if it is named .json.")]
By = Annotated[str | None, typer.Option("--by", help="Your user ID, for the record and its permission.")]

_MAX_FILE = 2_000_000


@command("list", procedures)
def listed(call: Call) -> None:
    """List the active procedures."""
    with call.open() as store:
        found, drafts = store.procedures.list(), store.procedures.drafts.list()
    rows = [(each.name, f"v{each.version}", f"({', '.join(each.slots)})", _about(each)) for each in found]
    call.show(found, aligned(rows) or "No procedures. A pack brings some, and `passdown procedures add` adds one.")
    if drafts:
        call.note(f"Drafts waiting: {len(drafts)}. See `passdown procedures drafts`.")


@command("show", procedures)
def show(
    call: Call,
    name: Name,
    version: Annotated[int | None, typer.Argument(metavar="[VERSION]", help="Default: active, or else newest.")] = None,
    data: Annotated[bool, typer.Option("--data", help="As JSON that `add` and `revise` read.")] = False,
) -> None:
    """Show a procedure's slots, steps and versions."""
    with call.open() as store:
        versions = store.procedures.versions.list(name)
        usual = next((each for each in versions if each.state == "active"), versions[-1])
        found = usual if version is None else store.procedures.definition(name, version)
        described = _described(store, found)
    if data:
        call.show(found.data(), json.dumps(found.data(), ensure_ascii=False, indent=2))
    else:
        others = ", ".join(f"v{each.version} {each.state}" for each in versions)
        call.show(found, described + (f"\nVersions: {others}" if len(versions) > 1 else ""))


@command("add", procedures)
def add(
    call: Call,
    name: Name,
    file: File,
    standby: Annotated[bool, typer.Option("--standby", help="Keep the active version, to `split` them.")] = False,
    by: By = None,
) -> None:
    """Define a procedure, or its next version."""
    data = _read(file, name)
    with call.open(create=True) as store:
        _changed(call, store.procedures.add(name, data, activate=not standby, by=by))


@command("activate", procedures)
def activate(call: Call, name: Name, version: Version, by: By = None) -> None:
    """Give everybody this version."""
    with call.open() as store:
        _changed(call, store.procedures.versions.activate(name, version, by=by))


@command("split", procedures)
def split(
    call: Call,
    name: Name,
    version: Version,
    share: Annotated[float, typer.Option("--share", help="Of the users, between 0 and 1.")] = 0.5,
    by: By = None,
) -> None:
    """Try this version on some users, against the active one."""
    with call.open() as store:
        found = store.procedures.versions.split(name, version, share=share, by=by)
    call.show(found, f"{name} v{version} is on trial with {share * 100:g}% of the users.")


@command("compare", procedures)
def compare(
    call: Call,
    name: Name,
    a: Annotated[int | None, typer.Argument(metavar="[A]", help="Default: the two sides of the split.")] = None,
    b: Annotated[int | None, typer.Argument(metavar="[B]")] = None,
) -> None:
    """Compare how many runs of two versions finish, with 95% intervals."""
    with call.open() as store:
        found = store.procedures.versions.compare(name, a, b)
    lines = [aligned([("version", "users", "runs", "done", "rate", "95% interval"), _arm(found.a), _arm(found.b)])]
    if found.difference is not None:
        points = (f"{100 * each:+.0f}" for each in (found.difference, found.low, found.high))
        lines.append("v{} less v{}: {} points ({} to {}).".format(found.b.version, found.a.version, *points))
    call.show(
        found,
        "\n".join([*lines, f"v{found.better} is better." if found.better else "Too few runs to tell them apart."]),
    )


@command("rollback", procedures)
def rollback(call: Call, name: Name, by: By = None) -> None:
    """End a split, or go back to the version before."""
    with call.open() as store:
        found = store.procedures.versions.rollback(name, by=by)
    call.show(found, f"{name} v{found.version} is active for everybody." if found else f"{name} is switched off.")


@command("drafts", procedures)
def drafts(call: Call, name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None) -> None:
    """List the drafts that `maintain` has mined, or review one: replay it, and test the routes."""
    with call.open() as store:
        if name is not None:
            _review(call, store, name)
            return
        found = store.procedures.drafts.list()
    rows = [
        (
            each.name,
            f"v{each.version}",
            " -> ".join(step.skill for step in each.steps) or "no steps",
            *map(to_json, each.examples[:1]),
        )
        for each in found
    ]
    call.show(found, aligned(rows) or "No drafts. `passdown maintain` mines them from what is done again and again.")


@command("revise", procedures)
def revise(call: Call, name: Name, file: File, by: By = None) -> None:
    """Replace a draft with your edit of it."""
    data = _read(file, name)
    with call.open() as store:
        store.procedures.drafts.revise(name, data, by=by)
        _review(call, store, name)


@command("promote", procedures)
def promote(
    call: Call,
    name: Name,
    by: Annotated[str, typer.Option("--by", help="Your user ID.")],
    version: Annotated[int | None, typer.Argument(metavar="[VERSION]", help="The one that you reviewed.")] = None,
) -> None:
    """Approve a draft, which becomes active if its review finds nothing."""
    with call.open() as store:
        _changed(call, store.procedures.drafts.promote(name, by=by, version=version))


@command("dismiss", procedures)
def dismiss(call: Call, name: Name, by: By = None) -> None:
    """Drop a draft for good."""
    with call.open() as store:
        store.procedures.drafts.dismiss(name, by=by)
    call.show({"dismissed": name}, f"The draft {name} is dismissed.")


@command("roles", procedures)
def roles(
    call: Call,
    user: Annotated[str | None, typer.Argument(metavar="[USER]")] = None,
    given: Annotated[list[str] | None, typer.Argument(metavar="[ROLE]...", help="Exactly these, from now on.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Give the user the default roles again.")] = False,
    by: By = None,
) -> None:
    """Show the roles and who holds them, or assign a user's."""
    if reset and (given or user is None):
        raise typer.BadParameter("--reset takes a user and no roles")
    with call.open() as store:
        control = store.procedures.control
        if user is not None:
            if given or reset:
                control.assign(user, given or None, by=by)
            call.show(held := control.roles(user), f"{user}: {', '.join(held) or 'no roles'}")
            return
        policy, assigned = control.policy(), control.assigned()
    rows = [("role", "may", "held by")]
    for role, permissions in policy.roles.items():
        holders = [each for each, held in assigned.items() if role in held]
        rows.append(
            (role, ", ".join(permissions), ", ".join(holders + ["the default"] * (role in policy.default_roles)))
        )
    nobody = "There are no roles: everybody may do everything, except approve their own request."
    call.show({"policy": policy, "assigned": assigned}, aligned(rows) if policy.roles else nobody)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=False)]
    padded = (
        [cell.ljust(width) for cell, width in zip(row, widths, strict=False)] + list(row[len(widths) :]) for row in rows
    )
    return "\n".join("  ".join(row).rstrip() for row in padded)


def _changed(call: Call, procedure: "Procedure") -> None:
    state = {"standby": "on standby", "trial": "on trial"}.get(procedure.state, procedure.state)
    call.show(procedure, f"{procedure.name} v{procedure.version} is {state}.")


def _about(procedure: "Procedure") -> str:
    return procedure.title.en if procedure.origin == "mined" else procedure.description


def _described(store: passdown.Store, procedure: "Procedure") -> str:
    lines = [f"{procedure.name} v{procedure.version} ({procedure.state}, {procedure.origin}): {_about(procedure)}"]
    if procedure.permissions:
        lines.append(f"Needs: {', '.join(procedure.permissions)}")
    if procedure.slots:
        lines += ["Slots:", aligned([(f"  {name}", _rules(slot)) for name, slot in procedure.slots.items()])]
    lines += ["Steps:"] * bool(procedure.steps)
    for number, step in enumerate(procedure.steps, 1):
        arguments = ", ".join(f"{name}={to_json(value)}" for name, value in step.arguments.items())
        terms = [f"if {step.when}"] if step.when else []
        try:
            skill = store.skills.get(step.skill)
            terms += {"store": ["writes"], "outside": ["acts outside"]}.get(skill.effect, [])
            terms += ["needs approval"] * store.procedures.control.policy().needs_approval(step, skill)
        except passdown.NotFound:
            terms.append("no such skill yet")
        lines.append(f"  {number}. {step.name}: {step.skill}({arguments})" + f"  [{', '.join(terms)}]" * bool(terms))
    if procedure.examples:
        lines.append(f"Examples: {', '.join(map(to_json, procedure.examples[:5]))}")
    return "\n".join(lines)


def _rules(slot: "Slot") -> str:
    rules = {
        "one of": " ".join(map(to_json, slot.choices)) or None,
        "at least": slot.minimum,
        "at most": slot.maximum,
        "matching": slot.pattern,
        "checked by": slot.check,
        "else the focus's": slot.focus,
        "else the profile's": slot.profile,
        "else": None if slot.default is None else to_json(slot.default),
    }
    stated = [f"{words} {value}" for words, value in rules.items() if value is not None]
    return ", ".join([" or ".join(slot.kind) or slot.type, *stated, *["optional"] * (not slot.required)])


def _review(call: Call, store: passdown.Store, name: str) -> None:
    review = store.procedures.drafts.review(name)
    draft = review.draft
    verdict = [f"Ready: passdown procedures promote {draft.name} {draft.version} --by USER"]
    lines = [
        _described(store, draft),
        f"Replay: reproduces {review.reproduced} of {review.recordings} recorded uses.",
        f"Routes: breaks {review.broken} of {review.routes}.",
        *(["Cannot be promoted:", *(f"  {each}" for each in review.problems[:10])] if review.problems else verdict),
    ]
    call.show(review, "\n".join(lines))


def _arm(arm: "Arm") -> tuple[str, ...]:
    rates = ("-", "-") if arm.rate is None else (f"{arm.rate:.0%}", f"{arm.low:.0%} to {arm.high:.0%}")
    return (f"v{arm.version}", str(arm.users), str(arm.runs), str(arm.done), *rates)


def _read(file: str, name: str) -> Any:
    """The procedure's table: the whole file, or its `procedures.NAME` as in a pack."""
    path = files.path(file, "the file")
    try:
        with path.open("rb") as opened:
            content = opened.read(_MAX_FILE + 1)
        if len(content) > _MAX_FILE:
            raise ValueError(f"it is over {_MAX_FILE:,} bytes")
        text = content.decode("utf-8-sig")
        data = json.loads(text) if path.suffix.lower() == ".json" else tomllib.loads(text)
    except UnicodeDecodeError:
        raise passdown.InvalidInput(f"cannot read {file}: save it as UTF-8") from None
    except (OSError, ValueError, RecursionError) as error:
        raise passdown.InvalidInput(f"cannot read {file}: {getattr(error, 'strerror', error)}") from None
    if isinstance(data, dict) and isinstance(tables := data.get("procedures"), dict):
        if name not in tables:
            raise passdown.InvalidInput(f"{file} has no procedure {name}; it has {', '.join(tables) or 'none'}")
        return tables[name]
    return data
