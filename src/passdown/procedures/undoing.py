"""Taking a stopped run back: compensating its writes in reverse, each verified, and flagging what that leaves."""

from typing import Any

from passdown.errors import Conflict, InvalidInput
from passdown.parts import Parts
from passdown.procedures import guard, lanes
from passdown.procedures.guard import Stop
from passdown.procedures.journal import Entry, Journal
from passdown.procedures.reasons import both
from passdown.procedures.runs import RESOLUTIONS, StepRun
from passdown.skills.skill import Call, Skill


def call_of(parts: Parts, entry: Entry, step: StepRun) -> Call:
    run = entry.run
    used = (each.approver for each in reversed(run.approvals) if each.step == step.name and each.state == "used")
    return Call(
        arguments=step.arguments,
        user=run.user,
        parts=parts,
        key=f"{entry.key}-{step.name}",
        before=step.before,
        result=step.result,
        language=run.language,
        approver=next(used, None),
    )


def back(parts: Parts, entry: Entry) -> Entry:
    """Undo the last write that stands, or end the run if there is none."""
    journal, run = parts.one(Journal), entry.run
    standing = [step for step in run.steps if step.effect != "read" and step.state in ("done", "ran", "undoing")]
    if not standing:
        if any(step.state in RESOLUTIONS for step in run.steps):
            return journal.write(entry, "flagged", "flagged")
        return journal.write(entry, "finished", "cancelled" if run.cause == "cancelled" else "failed")
    step = standing[-1]
    skill, call = guard.runnable(parts, step.skill), call_of(parts, entry, step)
    if step.effect == "store":
        try:
            with journal.holding(entry):
                return journal.write(entry, "undone", "undoing", step=_compensated(skill, call, step))
        except Stop as stop:
            return _stuck(journal, entry, step, stop.reason)
    if step.state == "undoing":
        return _recover(journal, entry, skill, call, step)
    with lanes.taken(parts) as lane:
        entry = journal.write(entry, "undoing", "undoing", lane=lane, step={"name": step.name, "state": "undoing"})
        try:
            return journal.write(entry, "undone", "undoing", step=_compensated(skill, call, step))
        except Stop as stop:
            return _stuck(journal, entry, step, stop.reason)


def check_undoable(parts: Parts, entry: Entry) -> None:
    run = entry.run
    if run.state != "done":
        raise Conflict(f"{run.id} is {run.state}; only a finished run can be undone")
    if any(each.state == "used" for each in run.approvals):
        english = f"{run.id} was approved, so changing it back needs an approval too"
        raise Conflict(both(english, f"{run.id} 经过审批，改回去也需要审批"))
    writes = [step for step in run.steps if step.effect != "read" and step.state == "done"]
    if not writes:
        raise Conflict(both(f"{run.id} changed nothing", f"{run.id} 没有任何改动"))
    for step in writes:
        skill = guard.runnable(parts, step.skill)
        guard.permit(parts, run.user, skill)
        if not skill.compensate:
            english = f"{run.id} cannot be undone: {skill.name} has no compensation"
            raise Conflict(both(english, f"{run.id} 无法撤销：{skill.name} 不支持回滚"))
        try:
            guard.check_unchanged(skill, call_of(parts, entry, step))
        except Stop as stop:
            english = f"{run.id} cannot be undone: {stop.reason}"
            raise Conflict(both(english, f"{run.id} 无法撤销：它写入的内容之后又被改动过")) from None


def resolve(journal: Journal, entry: Entry, verdict: str, by: str, note: str | None, result: Any) -> Entry:
    """Record a person's verdict on the last flagged step."""
    run, step = entry.run, entry.run.flagged
    if step is None:
        raise Conflict(f"{run.id} is {run.state}, so there is nothing to resolve")
    if verdict not in RESOLUTIONS[step.state]:
        choices = ", ".join(RESOLUTIONS[step.state])
        raise InvalidInput(f"step {step.name} is {step.state.replace('_', ' ')}: say {choices}; got {verdict!r:.60}")
    if result is not None and verdict != "happened":
        raise InvalidInput("a result goes only with happened")
    onward = run.cause == "in_doubt" and step.state == "in_doubt" and verdict != "settled"
    state = {"settled": "settled", "not-happened": "unrun" if onward else "failed"}.get(verdict, "ran")
    told = {"name": step.name, "state": state, "note": f"{verdict}: {note}" if note else verdict}
    change = told | ({"result": result} if verdict == "happened" else {})
    if onward:
        cleared = {"cause": None, "error": None}
        return journal.write(entry, "resolved", "running", by=by, step=change | {"error": None}, run=cleared)
    return journal.write(entry, "resolved", "undoing", by=by, step=change)


def _compensated(skill: Skill, call: Call, step: StepRun) -> dict[str, Any]:
    if not skill.compensate:
        raise Stop("compensation", "its skill has no compensation")
    if step.state == "done":  # a person's retry makes it `ran`, and so goes ahead regardless
        guard.check_unchanged(skill, call)
    guard.invoke(skill.compensate, call, "compensation")
    unverified = {} if guard.verify_undone(skill, call) else {"note": "its skill has no check of the compensation"}
    return {"name": step.name, "state": "undone"} | unverified


def _recover(journal: Journal, entry: Entry, skill: Skill, call: Call, step: StepRun) -> Entry:
    """A compensation is an outside effect too: if its process died, it is checked, and not run again unasked."""
    try:
        if guard.verify_undone(skill, call):
            told = {"name": step.name, "state": "undone", "note": "its process stopped; it was found to be undone"}
            return journal.write(entry, "undone", "undoing", step=told)
        reason = "its skill has no check of the compensation"
    except Stop as stop:
        reason = stop.reason
    return _stuck(journal, entry, step, f"the process stopped while undoing it, and {reason}")


def _stuck(journal: Journal, entry: Entry, step: StepRun, reason: str) -> Entry:
    return journal.write(entry, "stuck", "undoing", step={"name": step.name, "state": "stuck", "error": reason})
