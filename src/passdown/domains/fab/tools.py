"""Telling whether a name is a tool's, and listing a tool's parameters."""

from typing import Any

from passdown.assistant import names, specs
from passdown.assistant.desk import Desk
from passdown.assistant.reply import Reply, clipped
from passdown.domains.results import page, refusal, result
from passdown.skills.skill import Call, Skill
from passdown.text.folding import narrow


def tool_named(name: str, call: Call, desk: Desk) -> str:
    """A tool as the store spells it. One that nothing is known of must have the shape of a tool's ID."""
    known = desk.known(name)
    if desk.kind_of(known or name) == "tool":
        return known or narrow(name).upper()
    if known and desk.is_asset(known) and not call.parts.memories.has_user(known):
        return known
    name = clipped(name, 40)
    raise refusal(
        call,
        f"“{name}” is not a tool's ID, such as ETCH-001, nor the name of a tool on record",
        f"“{name}”不是设备编号（如 ETCH-001），也不是已有记录的设备名",
    )


def say_unknown(tool: str, desk: Desk, reply: Reply) -> None:
    reply.say("unknown", names=tool)
    if alike := names.look_alikes(tool, desk.stored):
        reply.say("look_alikes", names=reply.listed(alike))


def _find(call: Call) -> str:
    return tool_named(call.arguments["tool"], call, page(call)[0])


def _parameters(call: Call) -> dict[str, Any]:
    (desk, reply), tool = page(call), call.arguments["tool"]
    if not desk.known(tool):
        say_unknown(tool, desk, reply)
    elif not specs.everything(tool, None, desk, reply):
        reply.say("no_facts", subject=tool)
    return result(reply, parameters={fact.attribute: fact.value for fact in desk.facts_of(tool)})


SKILLS = [
    Skill("find_tool", "Check that a name is a tool's", arguments={"tool": str}, run=_find),
    Skill("read_parameters", "Read a tool's parameters", arguments={"tool": str}, run=_parameters),
]
