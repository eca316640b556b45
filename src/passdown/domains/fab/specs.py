"""Changing a tool's spec, and finding the value that it had before."""

import re
from typing import Any

from passdown.assistant import attributes
from passdown.assistant.desk import INSTANT
from passdown.assistant.reply import LANGUAGES, clipped, value_of
from passdown.assistant.topic import Topic
from passdown.domains.fab.tools import tool_named
from passdown.domains.results import page, refusal
from passdown.domains.setting import Setting
from passdown.records import Fact
from passdown.skills.skill import Call, Skill
from passdown.text import quantities
from passdown.text.folding import key, narrow

_SIGNED = (None, "temperature", "length", "voltage", "current")
"""What a spec may measure and still turn negative."""
_ANY = "*"
_GENERAL = re.compile(
    r"\b(?:param(?:eter)?s?|spec(?:ification)?s?|settings?|setpoint|values?|changes?|tool|last|previous|old|original|(?:yesterday|today)'s|standard|target)\b"
    "|工艺(?=参数)|参数|规格|设定值?|标准值?|设备|机台|刚才|上次|修改|改的|一下|往[上下]?|还是|那个",
    re.IGNORECASE,
)
_TARGET_THEN_MARGIN = re.compile(r"[-+]?[\d.,]+(?=[^±+]*(?:±|\+/?-))")


def _specs(call: Call) -> dict[str, Fact]:
    desk, _ = page(call)
    tool = tool_named(call.arguments["tool"], call, desk)
    if found := {fact.attribute: fact for fact in call.parts.shown(None, call.parts.facts.of(tool).values())}:
        return found
    raise refusal(call, f"{tool} has no specs on record", f"{tool} 没有参数记录")


def _find_tool(call: Call) -> str:
    return next(iter(_specs(call).values())).subject


def _find_or_any(call: Call) -> str:
    """The spec's name, or `_ANY` for words such as "the parameters" that name no one spec."""
    words = call.arguments["attribute"]
    return _spec(call).attribute if page(call)[0].lexicon.words(_GENERAL.sub(" ", words)) else _ANY


def _spec(call: Call) -> Fact:
    (desk, reply), held, words = page(call), _specs(call), call.arguments["attribute"]
    named = _GENERAL.sub(" ", words)
    chosen = attributes.meant(held, named, Topic.of(named, desk.lexicon), desk.lexicon)
    found = [name for name in held if key(name) == key(words)] or ([] if chosen.unexplained else chosen.attributes)
    if len(found) == 1:
        return held[found[0]]
    tool, words, listed = call.arguments["tool"], clipped(words, 40), reply.listed(map(reply.attribute, found or held))
    if found:
        raise refusal(call, f"“{words}” could be any of: {listed}", f"“{words}”可能指：{listed}")
    raise refusal(
        call, f"{tool} has no spec “{words}”. It has: {listed}", f"{tool} 没有“{words}”这项参数，现有：{listed}"
    )


def _new_value(call: Call) -> Any:
    spec = _spec(call)
    value, old = _in_the_form_of(spec.value, call.arguments["value"], call), value_of(spec.value)
    if value == spec.value:
        raise refusal(call, f"it is {old} already", f"当前已经是 {old}")
    return value


def _in_the_form_of(old: Any, given: Any, call: Call) -> Any:
    """A value in the spec's own unit and type. A new target keeps the tolerance."""
    given = re.sub(r"(?i)deg(?:rees?)? ?c?$", "°C", given) if isinstance(given, str) else given
    was, new = quantities.spec_of(old), quantities.spec_of(given)
    if was is None:
        return given
    shown, now = clipped(value_of(given), 40), value_of(old)
    ends = [end for end in (new.target, new.low, new.high) if end is not None] if new else []
    amounts = [each for end in ends if new and (each := quantities.Quantity(end, new.unit).to(was.unit))]
    if not (new and amounts):
        raise refusal(call, f"“{shown}” cannot stand in place of {now}", f"“{shown}”与当前值 {now} 不是同一类量")
    unit = quantities.unit_named(was.unit)
    if amounts[0].value < 0 <= (was.target or was.low or 0) and (unit and unit.dimension) not in _SIGNED:
        raise refusal(call, f"{shown} is below zero", f"{shown} 不能为负")
    if new.low is not None or new.high is not None:
        return given if new.unit or not isinstance(given, str) else f"{given} {was.unit}".strip()
    if was.target is None:
        raise refusal(call, f"the spec is {now}: give its new limits", f"当前值是 {now}，请给出新的上下限")
    target = float(quantities.shown(amounts[0].value)) if new.unit != was.unit and new.unit else amounts[0].value
    number = int(target) if target.is_integer() else target
    if isinstance(old, dict):
        return old | {"value" if "value" in old else "target": number}
    if not isinstance(old, str):
        return number
    if margin := _TARGET_THEN_MARGIN.match(narrow(old).strip()):
        return f"{number}{margin.string[margin.end() :]}"
    return f"{number}{'' if was.unit == '%' else ' '}{amounts[0].unit}".strip()


def _described(spec: Fact, call: Call) -> dict[str, Any]:
    lexicon = page(call)[0].lexicon
    label = {each: lexicon.label(spec.attribute, each) for each in LANGUAGES}  # the approver may speak the other
    facts = [f"{spec.subject}/{spec.attribute}"]
    return {"attribute": spec.attribute, "label": label, "value": spec.value, "facts": facts}


def _previous(call: Call) -> dict[str, Any]:
    """The named spec, or else the one that changed last, with the value that it displaced."""
    named = call.arguments["attribute"] not in (None, _ANY)
    specs = [_spec(call)] if named else list(_specs(call).values())
    for spec in sorted(specs, key=lambda spec: (spec.valid_from, spec.recorded_at), reverse=True):
        if earlier := _displaced(spec, call):
            return _described(spec, call) | {"previous": earlier.value}
    what = call.arguments["tool"] + (f" {specs[0].attribute}" if named else "")
    raise refusal(call, f"{what} has no earlier value to go back to", f"{what} 没有可以调回的历史值")


def _displaced(spec: Fact, call: Call) -> Fact | None:
    """A mistyped value that was corrected back to its start never held, so it is passed over."""
    facts, took_effect_as_told = call.parts.facts, spec.valid_from == spec.recorded_at
    history = facts.history(spec.subject, spec.attribute)
    at_once = [each for each in history if each.valid_from == spec.valid_from and each.version < spec.version]
    held = [facts.get(spec.subject, spec.attribute, at=each.valid_from - INSTANT) for each in history]
    earlier = sorted(filter(None, held), key=lambda each: each.valid_from) + at_once * took_effect_as_told
    past = (each for each in reversed(earlier) if each.valid_from <= spec.valid_from and not each.retracted)
    return next((each for each in past if each.value != spec.value), None)


_OF_A_SPEC = {"tool": str, "attribute": str}

SKILLS = [
    Skill("find_specified_tool", "Check that a tool has specs", arguments={"tool": str}, run=_find_tool),
    Skill("find_spec", "Find the spec that words name", arguments=_OF_A_SPEC, run=lambda call: _spec(call).attribute),
    Skill("find_spec_or_any", "Find the spec, if words name one", arguments=_OF_A_SPEC, run=_find_or_any),
    Skill("check_spec_value", "Check a new value", arguments=_OF_A_SPEC | {"value": "any"}, run=_new_value),
    Skill("read_spec", "Read a spec", arguments=_OF_A_SPEC, run=lambda call: _described(_spec(call), call)),
    Skill(
        "read_previous_spec",
        "Read the value that a spec had before",
        arguments={"tool": str, "attribute": {"required": False}},
        run=_previous,
    ),
    Setting(lambda call: (call.arguments["tool"], call.arguments["attribute"])).skill(
        "set_spec", "Set a tool's spec", _OF_A_SPEC | {"value": "any", "replaces": "any"}, approval=True
    ),
]
