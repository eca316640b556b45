"""A text's clauses, and the stretches of them that say a thing did not happen."""

import re
from typing import NamedTuple

from passdown.text.folding import narrow

_BREAK = re.compile(
    r"""[\n;!?。；！？，]|(?<!\d),|,(?!\d)|\.{2,}|\s[-–—/+]+\s
    | \.$|(?<=[a-z]{5})\.(?=\s)|(?<=[^a-z])\.(?=\s)|(?<!\bno)\.(?=\s+(?-i:[A-Z][a-z]))   # not the dot of "hyd. pump"
    | (?<!\b[a-z])&|&(?![a-z]\b)|\b(?:and|but|then|however)\b|但是?|并且?|然后|随后|以及|同时""",
    re.VERBOSE | re.IGNORECASE,
)
_SPACED = re.compile(r"(?<![\w/'’-])([a-z]) {0,2}/ {0,2}([a-z]|hand|hs)(?![a-z0-9]|[/-][a-z0-9])", re.IGNORECASE)
"""Shorthand with spaces in it, as in "R / H" and "A / C", whose stroke ends no clause."""
# What a machine needs: to have none of it is a fault, and did occur.
_NEEDED = (
    r"power|pressure|flow|signal|response|output|input|start|go|drive|charge|charging|comms?|communications?|display"
    r"|vacuum|plasma|air|oil|fuel|water|coolant|grease|gas|lights?|brakes?|spark|voltage|heat|cooling|movement|link"
    r"|connection|connectivity|reading|feed|supply|rf|data|sound|control|steering|slew|travel|hydraulics"
)
_FAULT = (
    r"leak|crack|damage|fault|defect|problem|issue|alarm|error|wear|worn|broken|abnormal|nois|vibrat|loss|drop"
    r"|drift|fail|contamina|corro|block|trip|spike|overheat|loose"
)
_DONE = (
    r"found|seen|observed|detected|present|needed|required|necessary|replaced?|changed?|repaired|fitted|done|performed"
    r"|reproduced|confirmed|evident|find|see|observe|detect|need|require"
)
_UNTIL = r"(?:(?!\b(?:so|because|after|until|only|just|replaced|repaired|changed|fitted|due)\b).){0,80}"
_FAULT_ZH = (
    "泄漏|渗漏|漏|异常|异响|报警|告警|故障|问题|损坏|破损|裂|磨损|污染|堵|超标|超限|漂移|偏移|颗粒|缺陷|松动|腐蚀|划伤"
)
_NEEDED_ZH = "法|线|响应|反应|信号|输出|压力|流量|电|动作|显示|动力"
_NEGATED = re.compile(
    rf"""\b(?:no|nil|zero)\s+(?![\d\#.]|(?:one|two|three|four|longer)\b)
        (?!(?:\w+\s+)?(?:{_NEEDED})\b(?!\s+(?:\w+\s+)?(?:{_FAULT})))
        (?:(?=.{{0,60}}?\b(?:{_FAULT}|(?:{_DONE})\b|signs?\b|evidence))|(?=\w+\W*$)){_UNTIL}
    | \b(?:nothing(?=\s+(?:\w+\s+)?(?:wrong|unusual|{_FAULT}))|without|free\ (?:of|from)|ruled\ out
        |no\ longer(?=\s+(?:{_FAULT})))\s+{_UNTIL}
    | (?:\b(?:not|never)|n['’]t)\s+(?:(?:an?|any|been|be|yet)\s+)*
        (?:{_FAULT}|(?:find|see|observe|detect|need|require|replace|change)\b){_UNTIL}
    | ^.{{0,80}}?(?:(?:\b(?:not|never)|n['’]t)\s+(?:(?:been|be|yet)\s+)*(?:{_DONE})\b|\bruled\ out\W*$)
    | \b(?:\w+\ ){{0,3}}\w+\s*[:=]\s*(?:none|nil|no|negative|无|没有|否)\W*$
    | \b(?:leak|crack|fault|defect|error|alarm)[-\ ]free\b
    | (?:[未没]有?再?(?:发现|见|出现|发生|检出|检测到|更换|换)
        |无需|无须|不需要?|不用|排除了?(?!故障)|不是|不存在).{{0,30}}
    | (?:(?:无|没有?)(?!有?(?:{_NEEDED_ZH})(?!异常|问题))[^\W无没未不]{{0,6}}?|[未不]再?)
        (?:{_FAULT_ZH})[^\W后]{{0,8}}""",
    re.VERBOSE,
)
_CUE = re.compile(r"\b(?:no|not|nothing|nil|none|zero|never|without|free|ruled|negative)\b|n['’]t|[未没无不否]|排除")
_LONGEST = 2000
"""Characters of one clause that are read for negations."""


class Clause(NamedTuple):
    text: str
    """Folded, without the mark or word that ended it."""
    joint: str
    """What parts it from the clause before: "", ",", "&", "and"..."""
    negated: tuple[tuple[int, int], ...]
    """The stretches of `text` that are denied."""

    def denies(self, position: int) -> bool:
        return any(start <= position < end for start, end in self.negated)

    @property
    def affirmed(self) -> str:
        """The text with what it denies blanked out."""
        text = self.text
        for start, end in self.negated:
            text = text[:start] + " " * (end - start) + text[end:]
        return text


def split(text: str) -> list[Clause]:
    """The clauses of a text. "No leaks found" denies a leak; "no power" and "NO 3 PUMP" deny nothing."""
    plain, found, start, joint = _SPACED.sub(r"\1/\2", narrow(text)), [], 0, ""
    for end, following, mark in [*((m.start(), m.end(), m[0]) for m in _BREAK.finditer(plain)), (len(plain), 0, "")]:
        if said := plain[start:end].strip().casefold():
            denied = _NEGATED.finditer(said, 0, _LONGEST) if _CUE.search(said) else ()
            found.append(Clause(said, joint, tuple(match.span() for match in denied)))
        if said or mark == "\n":
            joint = mark.strip(" ").lower()
        start = following
    return found


def affirmed(text: str) -> str:
    """The folded text without what it denies, a clause to a line."""
    return "\n".join(clause.affirmed for clause in split(text))
