import pytest

from passdown import NotFound
from passdown.skills.outcomes import Outcomes
from passdown.skills.skill import Skill
from tests.operating.test_erasure import stored_bytes  # noqa: F401

PHONE, USER = "13900417755", "ENG077"


def habit(mem, clock, users):
    for number, user in enumerate(users):
        mem._parts.one(Outcomes).miss(
            f"text the weekly clearance list to {PHONE if user == USER else number}", user=user
        )
        mem.procedures.call("read_price", {"item": f"SKU-{number}"}, user=user)
        mem.procedures.call("set_price", {"item": f"SKU-{number}", "price": number}, user=user)
        clock.advance(hours=1)
    mem.maintain()
    return [each.name for each in mem.procedures.drafts.list()]


def test_erasing_a_user_reaches_their_runs_approvals_roles_and_drafts(mem, equip, reprice, clock, stored_bytes):  # noqa: F811
    procedures = equip(mem, announce={"approval": True}).procedures
    procedures.control.set({"roles": {"all": ["*"]}, "default_roles": ["all"]}, by=USER)
    procedures.control.assign(USER, "all")
    assert len(habit(mem, clock, ["ENG001", USER, "ENG002"])) == 2
    procedures.drafts.revise("request_1", procedures.drafts.list()[1].data() | {"title": "Clear"}, by=USER)
    reprice(mem, f"tel {PHONE}", USER, text=f"my number is {PHONE}", thread=f"chat {PHONE}")
    waiting = procedures.call("announce", {"text": PHONE}, user=USER)
    procedures.call("announce", {"text": f"ask {USER}'s desk"}, user="ENG001")
    others = mem.approvals.approve(procedures.call("announce", {"text": "x"}, user="ENG001").approval, by=USER)
    assert PHONE.encode() in stored_bytes(mem)

    mem.erase(user=USER)
    mem.maintain()

    assert [each for each in (PHONE, USER) if each.encode() in stored_bytes(mem)] == []
    assert (procedures.runs(user=USER), mem.approvals.pending(), procedures.drafts.list()) == ([], [], [])
    with pytest.raises(NotFound):
        mem.approvals.approve(waiting.approval, by="ENG002")
    assert (procedures.get(others).approval.state, procedures.get(others).approval.approver) == ("used", None)
    assert len(procedures.runs()) == 5
    assert mem.ledger.verify().ok


def test_a_promoted_procedure_loses_an_erased_users_words_and_goes_with_its_last_source(light, clock):
    habit(light, clock, ["ENG001", USER, "ENG001"])
    light.procedures.drafts.promote("request_1", by="LEAD")
    held = light.procedures.start("request_1", user="ENG005")

    light.erase(user=USER)
    assert [text[-1] for text in light.procedures.definition("request_1").examples] == ["0", "2"]
    light.erase(user="ENG001")
    assert [each.name for each in light.procedures.list()] == ["reprice"]
    assert light.procedures.cancel(held).state == "cancelled"


def test_erasing_a_memory_reaches_the_runs_that_wrote_or_quote_it(light):
    def write(call):
        call.parts.memories.write([{"text": f"Noted: {call.arguments['text']}", "ref": "WO-7"}])

    light.skills.add(Skill("note", "note", arguments={"text": str}, effect="store", run=write))
    light.procedures.call("note", {"text": f"the vendor is on {PHONE}"}, user="ENG001")
    for text in ("see WO-7", light.get("WO-7").id, f"1. {light.get('WO-7').text}...", "see WO-70"):
        light.procedures.call("announce", {"text": text}, user="ENG002")

    light.erase(ids="WO-7")
    assert [run.slots["text"] for run in light.procedures.runs()] == ["see WO-70"]


def test_the_same_words_from_another_user_are_not_erased(light, reprice):
    light.remember("set the price of SKU-1 to twelve", user=USER)
    run = reprice(light, text="set the price of SKU-1 to twelve")
    light.erase(user=USER)
    assert light.procedures.runs() == [run]


def test_a_run_erased_in_the_middle_of_a_step_leaves_nothing_behind(light, reprice, shop):
    shop.faults["publish"] = lambda call, real: light.erase(user=USER) and None
    with pytest.raises(NotFound):
        reprice(light, user=USER)
    assert light.procedures.runs() == []
