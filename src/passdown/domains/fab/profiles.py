"""Changing the fab on the caller's own profile."""

import re

from passdown.domains.results import page, refusal
from passdown.domains.setting import Setting
from passdown.skills.skill import Call, Skill
from passdown.text.folding import narrow

_ATTRIBUTES = ("default fab", "fab")
_NAME = re.compile(r"(?:fab ?)?[\w#.-]{1,24}", re.IGNORECASE)


def _check(call: Call) -> str:
    name, desk = narrow(call.arguments["fab"]).strip(), page(call)[0]
    if not _NAME.fullmatch(name) or desk.kind_of(name) in ("tool", *desk.lexicon.not_assets):
        raise refusal(call, "that is not the name of a fab, such as Fab_C", "这不是工厂的名称（如 Fab_C）")
    return name


def _place(call: Call) -> tuple[str, str]:
    """The attribute as the card already spells it, so that the history stays in one piece."""
    if call.user is None:
        raise refusal(call, "a profile needs a user", "修改档案需要指定用户")
    lexicon, spelt = page(call)[0].lexicon, call.parts.facts.attributes(call.user)
    for attribute in _ATTRIBUTES:
        for name in spelt:
            if lexicon.words(name) in lexicon.other_names(lexicon.words(attribute)):
                return call.user, name
    return call.user, "default_fab"


SKILLS = [
    Skill("check_fab", "Check the name of a fab", arguments={"fab": str}, run=_check),
    Setting(_place).skill("set_fab", "Set the fab on the caller's profile", {"value": str}),
]
