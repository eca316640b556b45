"""Listing, approving and rejecting approvals from a conversation."""

import re
from contextlib import suppress

from passdown.assistant.acts import telling
from passdown.assistant.desk import Desk
from passdown.assistant.reply import Reply
from passdown.errors import Denied, NotFound
from passdown.procedures.approvals import Approvals
from passdown.procedures.procedures import Procedures
from passdown.procedures.runs import Approval

_MOST_LISTED = 20
_ID = r"(?:apr[- ]?|#)(?P<number>\d{1,9})"
_REJECT = "reject(?:ed)?|deny|decline|驳回|拒绝|否决|不批准?|不同意|不通过"
_VERB = rf"(?:(?P<approve>approved?|批准|同意|(?:审批)?通过)|{_REJECT})"
_LEAD = r"/?(?:(?:please|ok|i|请|我|好的?)[\s,]*)?"
# Only a rejection may be followed by any words: "approve APR-1 if the lot is done" approves nothing.
_END = r"[吧.!。]*(?:(?(approve)\s*(?:note|备注)\s*:|[\s,:]+)\s*(?P<note>[^?吗]+))?"
_DECIDES = rf"{_LEAD}{_VERB}\s*{_ID}{_END}", rf"{_LEAD}{_ID}[\s,:]*{_VERB}{_END}"
_LISTS = (
    rf"{_LEAD}{_VERB}(?: it| that)?\W*"
    r"|/?(?:(?:show|list|any|are there any)(?: me)?(?: the)? )?(?:pending |open )?approvals\W*"
    r"|(?:what|anything)(?:'s| is)? (?:waiting (?:for|on)|awaiting|pending|needs?) (?:my )?approval\W*"
    r"|(?:查看?|有没有|有哪些|有什么|有)?(?:待|等待|需要我?|要我?)(?:审批|批准)的?(?:申请|列表|事项|变更)?(?:有哪些|吗)?\W*"
)
_NAMES_ONE = r".{0,20}?(?<![\dA-Za-z-])(APR-[1-9]\d{0,8})(?![\d-]).{0,30}"


def attend(text: str, desk: Desk, reply: Reply) -> bool:
    """False if the message is not about approvals."""
    approvals, procedures = desk.parts.one(Approvals), desk.parts.one(Procedures)
    if said := next(filter(None, (re.fullmatch(each, text, re.IGNORECASE) for each in _DECIDES)), None):
        name, decide = f"APR-{int(said['number'])}", approvals.approve if said["approve"] else approvals.reject
        run = decide(name, by=desk.user, note=(said["note"] or "").strip() or None)
        if said["approve"]:
            reply.say("act_approved", approval=name, by=desk.user)
        telling.outcome(run, desk, reply)
    elif re.fullmatch(_LISTS, text, re.IGNORECASE):
        pending = [each for each in approvals.pending() if _may_see(each, desk)]
        reply.say("act_pending" if pending else "act_none_pending")
        for each in pending[:_MOST_LISTED]:
            reply.add("- " + telling.approval(each, procedures.get(each.run), desk, reply))
        if pending[_MOST_LISTED:]:
            reply.say("more_groups", groups=len(pending) - _MOST_LISTED)
    elif (asked := _named(text, desk)) and _may_see(asked, desk):
        telling.decided(procedures.get(asked.run), desk, reply)
    else:
        return False
    return True


def _may_see(asked: Approval, desk: Desk) -> bool:
    """Its arguments are shown to its requester, and to those who could decide it."""
    with suppress(Denied):
        desk.parts.one(Procedures).control.require(desk.user, f"approve:{asked.skill}")
        return True
    return desk.user == asked.requester


def _named(text: str, desk: Desk) -> Approval | None:
    """The approval that a short message is about. APR-12 may also be a day, or somebody's own record."""
    with suppress(NotFound):
        if (said := re.fullmatch(_NAMES_ONE, text)) and not desk.by_ref(said[1]):
            return desk.parts.one(Approvals).get(said[1])
    return None
