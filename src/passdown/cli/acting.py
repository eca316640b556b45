"""`passdown procedures` and `passdown approvals`: starting runs, following them, and deciding on their writes."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

import typer

import passdown
from passdown.checks import to_json
from passdown.cli.app import Call, command, subcommands
from passdown.cli.options import when
from passdown.cli.procedures import Name, aligned, procedures
from passdown.procedures.runs import RESOLUTIONS, Approval, Run

approvals = subcommands("approvals", "Writes that wait for a second person.", bare="list")

RunId = Annotated[str, typer.Argument(metavar="RUN", help="Such as RUN-12.")]
ApprovalId = Annotated[str, typer.Argument(metavar="APPROVAL", help="Such as APR-14.")]
Slots = Annotated[list[str] | None, typer.Argument(metavar="[SLOT=TEXT | SLOT:=JSON]...", help="SLOT= empties one.")]
By = Annotated[str, typer.Option("--by", help="Your user ID.")]
Note = Annotated[str | None, typer.Option("--note", help="Why, for the record.")]
Hold = Annotated[bool, typer.Option("--hold", help="Do nothing yet, even with every slot filled.")]
Limit = Annotated[int, typer.Option("--limit", help="At most this many, newest first.")]

_CELL = 120
"""Characters of a result. Arguments are never cut."""


@command("start", procedures)
def start(
    call: Call,
    name: Name,
    user: Annotated[str, typer.Option("--user", help="Who is asking.")],
    slots: Slots = None,
    hold: Hold = False,
) -> None:
    """Begin a run of a procedure, or of one skill."""
    with call.open() as store:
        _report(call, store, store.procedures.start(name, _slots(slots), user=user, proceed=not hold))


@command("fill", procedures)
def fill(call: Call, run: RunId, slots: Slots = None, hold: Hold = False) -> None:
    """Give or correct a run's slots, and go on."""
    with call.open() as store:
        _report(call, store, store.procedures.fill(run, _slots(slots), proceed=not hold))


@command("cancel", procedures)
def cancel(call: Call, run: RunId) -> None:
    """Stop an unfinished run, and compensate what it has done."""
    with call.open() as store:
        _report(call, store, store.procedures.cancel(run))


@command("undo", procedures)
def undo(call: Call, run: RunId) -> None:
    """Compensate a finished run that needed no approval."""
    with call.open() as store:
        _report(call, store, store.procedures.undo(run))


@command("resume", procedures)
def resume(call: Call, run: RunId) -> None:
    """Take on a run that a crash left midway."""
    with call.open() as store:
        _report(call, store, store.procedures.resume(run))


@command("resolve", procedures)
def resolve(
    call: Call,
    run: RunId,
    verdict: Annotated[str, typer.Argument(metavar="happened|not-happened|retry|settled")],
    by: By,
    note: Note = None,
    result: Annotated[str | None, typer.Option("--result", help="With happened: the step's result, as JSON.")] = None,
) -> None:
    """Settle a flagged run.

    \b
    happened, not-happened   what became of a step that is in doubt
    retry                    try a failed compensation again
    settled                  you have put things right by hand
    """
    given = None if result is None else _json(result, "--result")
    with call.open() as store:
        _report(call, store, store.procedures.resolve(run, verdict, by=by, note=note, result=given), wanted="failed")


@command("runs", procedures)
def runs(
    call: Call,
    run: Annotated[str | None, typer.Argument(metavar="[RUN]", help="Show this one, step by step.")] = None,
    user: Annotated[str | None, typer.Option("--user", help="Only this user's.")] = None,
    state: Annotated[str | None, typer.Option("--state", help="Such as waiting, flagged or failed.")] = None,
    procedure: Annotated[str | None, typer.Option("--procedure", help="Only this procedure's or skill's.")] = None,
    limit: Limit = 20,
) -> None:
    """List runs, or show one."""
    with call.open() as store:
        if run is not None:
            one = store.procedures.get(run, user=user)
            call.show(one, _run(store, one))
            return
        found = store.procedures.runs(user=user, state=state, procedure=procedure, limit=limit)
    rows = [(r.id, when(r.started_at), r.user, _named(r), r.state, _cut(r.error or _pairs(r.slots))) for r in found]
    call.show(found, aligned(rows) or "No runs.")


@command("list", approvals)
def waiting(
    call: Call,
    state: Annotated[
        str, typer.Option("--state", help="pending, used, rejected, expired, withdrawn or all.")
    ] = "pending",
    limit: Limit = 50,
) -> None:
    """List what waits for a decision, with its exact arguments."""
    with call.open() as store:
        found = store.approvals.list(state=None if state == "all" else state, limit=limit)
    call.show(found, "\n\n".join(map(_approval, found)) or f"No {'' if state == 'all' else f'{state} '}approvals.")


@command("show", approvals)
def show(call: Call, approval: ApprovalId) -> None:
    """Show one approval."""
    with call.open() as store:
        found = store.approvals.get(approval)
    call.show(found, _approval(found))


@command("approve", approvals)
def approve(call: Call, approval: ApprovalId, by: By, note: Note = None) -> None:
    """Allow exactly this write, once, and take its run on."""
    with call.open() as store:
        _report(call, store, store.approvals.approve(approval, by=by, note=note))


@command("reject", approvals)
def reject(call: Call, approval: ApprovalId, by: By, note: Note = None) -> None:
    """Refuse it, which stops its run and compensates the earlier steps."""
    with call.open() as store:
        _report(call, store, store.approvals.reject(approval, by=by, note=note), wanted="failed")


def _report(call: Call, store: passdown.Store, run: Run, wanted: str | None = None) -> None:
    call.show(run, _run(store, run))
    if run.invalid or (run.state in ("failed", "flagged") and run.state != wanted):
        raise typer.Exit(1)


def _run(store: passdown.Store, run: Run) -> str:
    lines = [f"{run.id}  {_named(run)}  {run.state}  (by {run.user}, {when(run.started_at)})"]
    for name, value in run.slots.items() if run.state == "filling" else ():
        lines.append(f"  {name} = {to_json(value)}" + (f"  ({run.sources[name]})" if name in run.sources else ""))
    lines += [f"  {name} is needed" + (f": {run.invalid[name]}" if name in run.invalid else "") for name in run.missing]
    for number, step in enumerate(run.steps, 1):
        lines.append(f"  {number}. {step.name}: {step.state.replace('_', ' ')}  {step.skill}({_pairs(step.arguments)})")
        granted = [each for each in run.approvals if (each.step, each.state) == (step.name, "used")]
        remarks = [
            *(f"{each.id} approved by {each.approver or 'an erased user'}" for each in granted),
            step.result is not None and f"-> {_cut(to_json(step.result))}",
            step.error != run.error and step.error,
            step.note and step.note + (f" ({step.resolved_by})" if step.resolved_by else ""),
        ]
        lines += [f"     {_one_line(remark)}" for remark in remarks if remark]
    if run.error and run.cause != "cancelled":
        lines.append(f"Stopped ({run.cause}): {run.error}")
    return "\n".join([*lines, *filter(None, [_next(store, run)])])


def _next(store: passdown.Store, run: Run) -> str:
    if run.state == "done":
        return store.procedures.reply(run) if run.version else ""
    if run.state == "filling":
        return " ".join([f"Go on with: passdown procedures fill {run.id}", *(f"{name}=..." for name in run.missing)])
    if run.state == "waiting" and run.approval:
        return _approval(run.approval)
    if run.flagged:
        verdicts = "|".join(RESOLUTIONS[run.flagged.state])
        return f"Check step {run.flagged.name}, then: passdown procedures resolve {run.id} {verdicts} --by USER"
    return f"Not finished: {run.stalled}" if run.stalled else ""


def _approval(approval: Approval) -> str:
    lines = [
        f"{approval.id}  {approval.state}  {approval.skill}  "
        f"(for {approval.run}, asked by {approval.requester}, {when(approval.requested_at)})",
        *(f"  {_one_line(name)} = {to_json(value)}" for name, value in approval.arguments.items()),
    ]
    if approval.before is not None:
        lines.append(f"  State when asked: {_cut(to_json(approval.before))}")
    if approval.decided_at:
        said = f": {_one_line(approval.note)}" if approval.note else ""
        lines.append(f"  Decided by {approval.approver or 'an erased user'}, {when(approval.decided_at)}{said}")
    if approval.state == "pending":
        lines.append(f"  Until {when(approval.expires_at)}: passdown approvals approve|reject {approval.id} --by USER")
    return "\n".join(lines)


def _named(run: Run) -> str:
    return f"{run.procedure} v{run.version}" if run.version else run.procedure


def _pairs(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={to_json(value)}" for name, value in values.items())


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _cut(text: str) -> str:
    return _one_line(text if len(text) <= _CELL else f"{text[:_CELL]}...")


def _slots(words: list[str] | None) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for word in words or ():
        name, equals, value = word.partition("=")
        if not equals or name.removesuffix(":") in ("", *found):
            raise typer.BadParameter(f"give each slot once, as SLOT=TEXT or SLOT:=JSON; got {word!r:.60}")
        found[name.removesuffix(":")] = _json(value, name[:-1]) if name.endswith(":") else value or None
    return found


def _json(text: str, what: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise passdown.InvalidInput(f"{what} is not JSON: {error}") from None
