"""Raising a numbered work order, finding the open one that is meant, and closing it with its fix."""

import bisect
import re
from dataclasses import replace
from typing import Any

from passdown.assistant import names
from passdown.assistant.finding import Finder, Scope
from passdown.assistant.lexicon import FAULT
from passdown.assistant.reply import clipped
from passdown.assistant.topic import Topic
from passdown.briefing.gathering import Gathering
from passdown.briefing.period import period_of
from passdown.domains.fab.tools import tool_named
from passdown.domains.results import page, refusal, result, said
from passdown.domains.setting import SOURCE
from passdown.errors import Conflict, InvalidInput, NotFound
from passdown.memories.jobs.jobs import Job, Reader
from passdown.memories.jobs.rules import Rules
from passdown.memories.memories import Target
from passdown.parts import Parts
from passdown.records import Memory
from passdown.skills.skill import Call, Skill
from passdown.text.folding import is_chinese

_MOST_LISTED = 5
_ASIDE = re.compile(r"[(（][^()（）]*[)）]")


def shared_jobs(parts: Parts, tool: str) -> Gathering:
    """A tool's records as the brief reads them, so that the two agree on what is open."""
    language = parts.glossary.current()
    rules = Rules(language.pack)
    period = period_of(language.calendar, None, None, rules.number("shift_hours"))
    return Gathering(parts, rules, _reader(parts), period, None, tool)


def _reader(parts: Parts) -> Reader:
    language = parts.glossary.current()
    return Reader(Rules(language.pack), language.vocabulary)


def _job(parts: Parts, memory: Memory) -> Job:
    return _reader(parts).job(memory)


def _on_one_line(text: str) -> str:
    """A line of its own could pass for the order's fix."""
    return " ".join(text.split())


# Raising


def _earlier(call: Call) -> dict[str, Any]:
    """What the person who raises an order should know: a name that may be a slip, a twin, or an earlier fix."""
    (desk, reply), tool = page(call), call.arguments["tool"]
    if not desk.known(tool):
        reply.add(said(call, f"It is the first record of {tool}.", f"这是 {tool} 的第一条记录。"))
        if alike := names.look_alikes(tool, desk.stored):
            reply.say("look_alikes", names=reply.listed(alike))
        return result(reply)
    still_open = [job.memory for job in shared_jobs(call.parts, tool).still_open()]
    for memory in still_open[:_MOST_LISTED]:
        reply.add(said(call, "Also open: ", "另有未关闭：") + reply.quote([memory]))
    topic = Topic.of(_ASIDE.sub(" ", call.arguments["problem"]), desk.lexicon)
    alike_jobs = Finder(desk, Scope((tool,), topic=topic)).find(_MOST_LISTED).jobs if topic.having(FAULT) else []
    if job := next((job for job in alike_jobs if job[0].user is None and job[0] not in still_open), None):
        reply.say("seen_before", quote=reply.quote(job))
    return result(reply)


def _next_number(call: Call) -> str:
    """The write lock is held, so no other process can take it. Imported orders count, whatever their source."""
    day = call.parts.glossary.current().calendar.now()

    def ref(number: int) -> str:
        return f"WO-{day:%Y%m%d}-{number:04}"

    def is_free(number: int) -> bool:
        try:
            call.parts.memories.get(Target(ref(number), call.user))
        except NotFound:
            return True
        except InvalidInput:  # several sources have it
            pass
        return False

    free = 1
    while not is_free(free):
        free *= 2
    # Bisection ends only on a number that it found free, or on the bound, even if the taken ones have gaps.
    return ref(bisect.bisect_left(range(free), True, lo=free // 2 + 1, key=is_free))


def _raise(call: Call) -> dict[str, Any]:
    tool, problem = call.arguments["tool"], _on_one_line(call.arguments["problem"])
    order = {
        "text": f"{'问题' if is_chinese(problem) else 'Problem'}: {tool} {problem}",
        "ref": _next_number(call),
        "source": SOURCE,
        "about": [tool],
        "author": call.user,
        "meta": {"status": "open", "type": "repair"},
    }
    memory = call.parts.memories.write([order], numbered=False)[0].memory
    return {"ref": memory.ref, "memories": [memory.id]}


def _written(call: Call) -> Memory:
    return call.parts.memories.get(Target(call.result["memories"][0]))


def _is_new_and_open(call: Call) -> str | None:
    order = _written(call)
    if order.version == 1 and order.user is None and _job(call.parts, order).state == "open":
        return None
    return said(call, f"{order.ref} does not read back as a new, open order", f"{order.ref} 读回后不是新建的未关闭工单")


def _withdraw(call: Call) -> None:
    order = _written(call)
    if _job(call.parts, order).state != "open":
        raise Conflict(said(call, f"{order.ref} has been closed since", f"{order.ref} 已被关闭"))
    call.parts.memories.retire(Target(order))


def _is_withdrawn(call: Call) -> str | None:
    order = _written(call)
    return None if order.state == "retired" else said(call, f"{order.ref} still stands", f"{order.ref} 仍然有效")


# Closing


def _find_open(call: Call) -> str:
    """The ref of an open order, given that ref or a tool that has only one."""
    (desk, _), name = page(call), call.arguments["order"]
    if order := desk.by_ref(name) or desk.by_ref(name.upper()):
        if reason := _why_not_open(call, order):
            raise InvalidInput(reason)
        return _name_of(call, order)
    if desk.kind_of(name) != "tool" and not (desk.known(name) and desk.is_asset(name)):
        raise refusal(call, f"there is no order “{clipped(name, 40)}”", f"没有工单“{clipped(name, 40)}”")
    tool = tool_named(name, call, desk)
    found = [job.memory for job in shared_jobs(call.parts, tool).still_open()]
    if not found:
        raise refusal(call, f"{tool} has no open order", f"{tool} 没有未关闭的工单")
    if len(found) > 1:
        # Only refs: a reason is kept with the run, where erasing an order would not find its text.
        refs = ", ".join(f"{each.ref or each.id} ({each.at:%m-%d %H:%M})" for each in found[: 2 * _MOST_LISTED])
        raise refusal(
            call, f"{tool} has {len(found)} open orders: {refs}", f"{tool} 有 {len(found)} 张未关闭的工单：{refs}"
        )
    return _name_of(call, found[0])


def _name_of(call: Call, order: Memory) -> str:
    """Its ref, unless that is not enough to find it."""
    try:
        return order.ref if order.ref and call.parts.memories.get(Target(order.ref)).id == order.id else order.id
    except InvalidInput:
        return order.id


def _why_not_open(call: Call, order: Memory) -> str | None:
    name = order.ref or order.id
    if order.user is not None or order.kind != "episode" or order.key or order.state == "retired":
        return said(call, f"{name} is not a work order that stands", f"{name} 不是有效的工单")
    if _job(call.parts, order).status == "closed":
        return said(call, f"{name} is closed already", f"{name} 已经关闭")
    return None


def _to_close(call: Call) -> Memory:
    return call.parts.memories.get(Target(call.arguments["order"]))


def _close(call: Call) -> dict[str, Any]:
    order, fix = _to_close(call), _on_one_line(call.arguments["fix"])
    # An imported order has its own name for the status, and would stay open by that column.
    reader = _reader(call.parts)
    kept = {name: cell for name, cell in order.meta.items() if not reader.job(replace(order, meta={name: cell})).status}
    changes = {
        "text": f"{order.text}\n{'处理' if is_chinese(fix) else 'Action'}: {fix}",
        "meta": kept | {"status": "closed"},
        "author": call.user,
    }
    closed = call.parts.memories.correct(Target(order), changes)
    tool = next(iter(_job(call.parts, closed).tools), "")
    return {"ref": closed.ref or closed.id, "tool": tool, "memories": [closed.id]}


def _earlier_version(call: Call) -> Memory:
    return next(each for each in call.parts.memories.versions(Target(_to_close(call))) if each.version == call.before)


def _is_closed(call: Call) -> str | None:
    order = _to_close(call)
    if _job(call.parts, order).status == "closed" and _on_one_line(call.arguments["fix"]) in order.text:
        return None
    return said(call, f"{order.ref} does not read back as closed", f"{order.ref} 读回后仍未关闭")


def _keeps_its_problem(call: Call) -> str | None:
    order, earlier = _to_close(call), _earlier_version(call)
    if order.text.startswith(earlier.text) and order.at == earlier.at:
        return None
    return said(call, f"{order.ref} lost its problem or its date", f"{order.ref} 的问题描述或日期被改动了")


def _reopen(call: Call) -> None:
    order, earlier = _to_close(call), _earlier_version(call)
    if order.version > earlier.version + 1 and order.text != earlier.text:
        raise Conflict(said(call, f"{order.ref} has been changed since", f"{order.ref} 之后又被修改过"))
    call.parts.memories.correct(Target(order), {"text": earlier.text, "meta": earlier.meta, "author": earlier.author})


def _is_reopened(call: Call) -> str | None:
    order, earlier = _to_close(call), _earlier_version(call)
    if (order.text, order.meta) == (earlier.text, earlier.meta):
        return None
    return said(call, f"{order.ref} is not as it was", f"{order.ref} 没有恢复原状")


SKILLS = [
    Skill("read_earlier_orders", "Read a tool's earlier orders", arguments={"tool": str, "problem": str}, run=_earlier),
    Skill(
        "create_order",
        "Create a work order",
        arguments={"tool": str, "problem": str},
        run=_raise,
        effect="store",
        postconditions=[_is_new_and_open],
        compensate=_withdraw,
        compensated=[_is_withdrawn],
    ),
    Skill("find_open_order", "Find an open work order", arguments={"order": str}, run=_find_open),
    Skill(
        "record_fix",
        "Close a work order with its fix",
        arguments={"order": str, "fix": str},
        run=_close,
        effect="store",
        before=lambda call: _to_close(call).version,
        preconditions=[lambda call: _why_not_open(call, _to_close(call))],
        postconditions=[_is_closed],
        invariants=[_keeps_its_problem],
        compensate=_reopen,
        compensated=[_is_reopened],
    ),
]
