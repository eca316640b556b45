"""A reply as claims, each with the marks that it cites."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace

from passdown.text.folding import fold, key, narrow
from passdown.text.sentences import sentences

_BRACKETS = re.compile(r"(?<!\\)\[((?:\\.|[^\[\]\n\\]){1,600}+)\]|【([^【】\n]{1,600}+)】")
_MARK = "\ue000"
"""Stands for a citation while the text is split, so that nothing inside a mark ends a sentence."""
_MARK_AFTER_STOP = re.compile(rf"([.!?。][\"”]?)((?: ?{_MARK})++)(?![ ]?[a-z])")
_CITED_CLAUSE = re.compile(rf"(?<={_MARK})(?:;|, (?=and |but |while |whereas )|,(?=[^\x00-\x7f{_MARK}]|[A-Z]))")
_LIST_ITEM = re.compile(r"\s*+(?:[-*•>]\s+|\(?\d{1,2}(?:[.)]\s+|[.)、](?=[^\x00-\x7f])))")
_HEADING = re.compile(r"#{1,6} [^.。]{0,40}|\*\*[^*.。]{1,40}\*\*|.*:\**")
_TABLE_HEAD = re.compile(r"^(\|.*+)\n\|[-:| ]++$", re.MULTILINE)
_SOURCES = re.compile(rf"\W*(?:sources?|references?|see|来源|出处|依据|参考)?[\W{_MARK}]*", re.IGNORECASE)
_PIECES = re.compile(
    r"[,;:]|—| [-–] |\b(?:but|however|although|though|because|therefore|so(?! far)"
    r"|and(?= (?:it|you|there|i|we|no|nothing)\b))\b|但是?|不过|因为|所以|因此|并且|而且"
)
_RECORDS = r"(?:records?|information|data|evidence|orders?|history|mention|details?|match(?:es)?|documents?|specs?)"
_ABSTAINS = re.compile(
    rf"""\bnothing\ (?:\w+\ )?(?:known|recorded|on\ record|in\ the|about|matches)
    | (?:\b(?:no|insufficient)|(?:\bnot|n't|\bunable)\ (?:\w+\ ){{0,3}}(?:any|enough))\ (?:\w+\ )?{_RECORDS}\b
    | \b(?:i|we)\ (?:do\ not|don't|cannot|can't|could\ not|couldn't|did\ not|didn't|am\ not|am\ unable\ to)
        \ (?:know|tell|say|find|answer|see|determine|confirm|sure|have)\b
    | \b(?:{_RECORDS}|context|sources?)\ (?:\w+\ )?(?:do|does|did)(?:\ not|n't)
        \ (?:say|show|mention|state|contain|include|give|specify)
    | \b(?:not\ (?:known|recorded|on\ record)|is\ unknown|inconclusive)\b
    | (?:没有?|未(?![来经])|暂?无(?![需须论])|找不到|查不到)
        .{{0,40}}?(?:记录|信息|资料|数据|工单|提到|提及|写明)(?![显表])
    | 无法(?:确定|判断|回答|确认)|不知道|不清楚""",
    re.VERBOSE,
)
_ASKS = re.compile(
    r"\W*(?:wh(?:at|ich|en|ere|o|y)|how|do|does|did|is|are|was|were|can|could|shall|should|would|will|have|has)\b"
    r"|请问|[^,;:]*(?:哪|什么|是否|是指|指的是|问的是)"
)
_LEADS_IN = re.compile(r"\W*(?:if|for|to|on|in|about|just|so)\b|如果|关于|对于|为了|\W*(?:\w{1,3}|[a-z]+)\W*$")
_COURTESY = re.compile(
    r"\W*(?:yes|no|ok(?:ay)?|sure|hello|hi|thanks?(?: you)?|(?:i'm |i am )?sorry|unfortunately|in short|however"
    r"|(?:i )?hope (?:this|that) helps|(?:please )?let me know[a-z' ]{0,60}|if you (?:need|want|have)[a-z' ]{0,40}"
    r"|(?:based on|according to) the (?:\w+ )?(?:records|context)|please (?:name|tell me|specify|give me)[a-z' ]{0,40}"
    r"|是的?|不是|好的|你好|您好|很?抱歉|对不起|谢谢|希望.{0,8}帮助|如[有需].{0,10}|请(?:告诉|告知|提供|说明).{0,12}"
    r"|根据(?:现有)?(?:记录|资料))?\W*"
)


@dataclass(frozen=True, slots=True)
class Claim:
    text: str
    """Half-width, without its marks."""
    marks: tuple[str, ...] = ()
    """Its own, as keys, whether or not the evidence has them."""
    nearby: tuple[str, ...] = ()
    """If it has none: those that close its paragraph or open its list, which it may share."""
    role: str = "claim"
    """`claim`; a `heading`; or an `aside` that asserts nothing: a question, a courtesy, "nothing is known"."""


def claims_of(reply: str, marks: Collection[str], is_quoted: Callable[[str], bool]) -> list[Claim]:
    """`marks` are the keys of the evidence. Brackets that `is_quoted` finds in it are text, as in "[ALM 3]"."""
    cited: list[tuple[str, ...]] = []

    def take(found: re.Match[str]) -> str:
        whole = key(re.sub(r"\\(.)", r"\1", found[1] or found[2]))
        named = (whole,) if whole in marks else tuple(key(each) for each in re.split("[,;、]", whole))
        if not all(each in marks for each in named) and is_quoted(found[0]):
            return found[0]
        cited.append(named)
        return _MARK

    text = _BRACKETS.sub(take, narrow(reply).replace(_MARK, "").replace("’", "'"))
    text = _MARK_AFTER_STOP.sub(r"\2\1 ", text)
    waiting, found, opening = iter(cited), list[Claim](), tuple[str, ...]()
    for line in filter(str.strip, _TABLE_HEAD.sub(r"\1:", text).splitlines()):
        item = _LIST_ITEM.match(line)
        said = list(_line(line[item.end() :] if item else line, waiting))
        if _MARK in line and _SOURCES.fullmatch(line) and found:  # "Sources: [a] [b]" closes all that is above it
            closing = tuple(mark for claim in said for mark in claim.marks)
            found = [claim if claim.marks else replace(claim, nearby=claim.nearby + closing) for claim in found]
            found.append(Claim("", closing, role="aside"))
            continue
        following = opening if item else ()
        for at in reversed(range(len(said))):
            following = said[at].marks or following
            said[at] = said[at] if said[at].marks else replace(said[at], nearby=following)
        found += said
        if said and not item:
            opening = said[-1].marks if said[-1].text.rstrip("* ").endswith(":") else ()
    return found


def _line(line: str, waiting: Iterator[tuple[str, ...]]) -> Iterator[Claim]:
    for sentence in sentences(line):
        pieces = _CITED_CLAUSE.split(sentence)
        if _MARK not in pieces[-1] or not all(len(piece) > 8 for piece in pieces):
            pieces = [sentence]
        for piece in pieces:
            marks = tuple(mark for _ in range(piece.count(_MARK)) for mark in next(waiting))
            text = re.sub(f" ?{_MARK}", " ", piece).strip()
            text = re.sub(r" (?=[ ,.;:。])", "", text)
            yield Claim(text, tuple(dict.fromkeys(marks)), role=_role(fold(text), bool(marks)))


def _role(folded: str, cites: bool) -> str:
    pieces = _PIECES.split(folded)
    if folded.endswith("?"):  # "the heater burned out, shall I raise an order?" still tells something
        pieces = [] if _ASKS.match(folded) else [piece for piece in pieces[:-1] if not _LEADS_IN.match(piece)]
    if all(_ABSTAINS.search(piece) or _COURTESY.fullmatch(piece) for piece in pieces):
        return "aside"
    return "heading" if not cites and _HEADING.fullmatch(folded) else "claim"
