"""Assessing whether a tool can be lent, from its status and what is open on it."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from passdown.assistant import history
from passdown.assistant.desk import Desk
from passdown.assistant.reply import value_of
from passdown.domains.fab.orders import shared_jobs
from passdown.domains.fab.tools import say_unknown
from passdown.domains.results import page, result, said
from passdown.memories.jobs import attention
from passdown.memories.jobs.rules import any_of
from passdown.records import Fact, Memory
from passdown.skills.skill import Call, Skill
from passdown.text.folding import fold, key

_RECENT = timedelta(days=7)
"""How long a fault that has no status, and that nothing has followed up, counts as open."""
_MOST_LISTED = 10
_VERDICTS = {
    "yes": (
        "{tool} can be lent{to}: its status allows it, and nothing is open.",
        "{tool} 可以借{to}：状态允许，且没有未关闭的报警。",
    ),
    "no": ("{tool} should not be lent{to} now.", "{tool} 目前不宜借{to}。"),
    "unsure": (
        "Nothing is open on {tool}, but the records do not say that it is free. Ask its owner before it is lent{to}.",
        "{tool} 没有未关闭的报警，但记录不能说明它空闲；借{to}之前请向负责人确认。",
    ),
}


def _assess(call: Call) -> dict[str, Any]:
    (desk, reply), tool, borrower = page(call), call.arguments["tool"], call.arguments["borrower"]
    if not desk.known(tool):
        say_unknown(tool, desk, reply)
        return result(reply, verdict="unknown")
    facts = desk.facts_of(tool)
    statuses = [fact for fact in facts if _has(fact.attribute.replace("_", " "), "status_attributes", desk)]
    alarms = [fact for fact in facts if _has(fact.attribute.replace("_", " "), "alarm_attributes", desk)]
    statuses = [fact for fact in statuses if fact not in alarms]
    raised = [
        fact for fact in alarms if fact.value and key(value_of(fact.value)) not in desk.pack.words("loan", "clear")
    ]
    trouble = _open_trouble(tool, desk)
    verdict = "no" if trouble or raised else _by_status(statuses, desk)
    to = said(call, f" to {borrower}", f"给 {borrower} ") if borrower else said(call, "", "出")
    reply.add(said(call, *_VERDICTS[verdict]).format(tool=tool, to=to).replace(" ：", "：").replace(" 。", "。"))
    for fact in [*statuses, *alarms]:
        reply.add(f"- {reply.attribute(fact.attribute)}: {reply.fact(fact)}")
    if not statuses:
        reply.add(said(call, "- No status is on record.", "- 没有状态记录。"))
    for memory in trouble[:_MOST_LISTED]:
        reply.add(said(call, "- Open: ", "- 未关闭：") + reply.quote([memory]))
    if trouble[_MOST_LISTED:]:
        reply.say("more", jobs=len(trouble) - _MOST_LISTED)
    return result(reply, verdict=verdict)


def _has(text: str, listed: str, desk: Desk) -> bool:
    return re.search(any_of(map(key, desk.pack.words("loan", listed))), fold(text)) is not None


def _by_status(statuses: Sequence[Fact], desk: Desk) -> str:
    told = " ".join(value_of(fact.value) for fact in statuses)
    return "no" if _has(told, "unavailable", desk) else "yes" if _has(told, "available", desk) else "unsure"


def _open_trouble(tool: str, desk: Desk) -> list[Memory]:
    """What the brief lists as open, and recent faults that nobody has recorded work on. Newest first."""
    records = shared_jobs(desk.parts, tool)
    unanswered = [
        job
        for job in records.recent
        if job.state is None
        and job.has_fault
        and desk.now - job.memory.at <= _RECENT
        and not history.has_fix(job.memory, desk)
        and not any(attention.closes(later, job) for later in records.recent)
    ]
    return [job.memory for job in attention.distinct([*records.still_open(), *unanswered])]


SKILLS = [
    Skill(
        "read_availability",
        "Assess whether a tool can be lent",
        arguments={"tool": str, "borrower": {"required": False}},
        run=_assess,
    )
]
