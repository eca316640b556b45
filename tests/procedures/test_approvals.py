import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from passdown import Conflict, Denied

NEEDED = {"approval": True}


def price(mem):
    return mem.facts.get("SKU-1", "price").value


def test_an_approval_binds_another_person_to_exact_arguments_once(mem, equip, reprice, shop):
    seen = []
    run = reprice(equip(mem, set_price=NEEDED | {"invariants": lambda call: seen.append(call.approver)}))
    (asked,) = mem.approvals.pending()
    assert (run.state, price(mem), run.approval) == ("waiting", 10, asked)
    assert (asked.skill, asked.arguments, asked.before) == ("set_price", {"item": "SKU-1", "price": 12}, 10)

    mem.alias("阿一", "ENG001")
    for same in ("ENG001", "eng001", " ＥＮＧ００１", "阿一"):
        with pytest.raises(Denied, match="somebody else"):
            mem.approvals.approve(asked, by=same)
    run = mem.approvals.approve(asked.id, by="ENG002", note="agreed")
    assert (run.state, price(mem), seen) == ("done", 12, ["ENG002"])
    assert [(each.state, each.approver, each.note) for each in mem.approvals.list()] == [("used", "ENG002", "agreed")]

    for decide in (mem.approvals.approve, mem.approvals.reject):
        with pytest.raises(Conflict, match="already approved by ENG002"):
            decide(asked, by="ENG003")
    with pytest.raises(Conflict, match="needs an approval too"):
        mem.procedures.undo(run)
    assert (reprice(mem).state, shop.calls.count("set")) == ("waiting", 1)


def test_of_several_who_approve_at_the_same_moment_one_succeeds(mem, open_store, equip, reprice, shop):
    stores = [equip(each, publish=NEEDED) for each in (mem, *(open_store(pack=None) for _ in range(3)))]
    asked, together = reprice(mem).approval, threading.Barrier(len(stores))

    def approve(number):
        together.wait()
        try:
            return stores[number].approvals.approve(asked, by=f"LEAD{number}").state
        except Conflict:
            return "too late"

    with ThreadPoolExecutor(len(stores)) as pool:
        outcomes = list(pool.map(approve, range(len(stores))))
    assert sorted(outcomes) == ["done", "too late", "too late", "too late"]
    assert (mem.approvals.get(asked).approver, shop.calls.count("publish")) == (f"LEAD{outcomes.index('done')}", 1)


def test_a_correction_withdraws_the_approval_and_asks_anew(light, equip, reprice):
    first = reprice(equip(light, set_price=NEEDED))
    assert light.procedures.fill(first, {"price": 12}) == first
    second = light.procedures.fill(first, {"price": 99})

    with pytest.raises(Conflict, match="already withdrawn"):
        light.approvals.approve(first.approval, by="ENG002")
    assert [each.arguments["price"] for each in light.approvals.pending()] == [99]
    assert light.approvals.list(state="withdrawn") == [second.approvals[0]]


def test_an_approval_does_not_cover_arguments_that_a_changed_skill_would_add(light, equip, reprice, shop):
    run = reprice(equip(light, publish=NEEDED))
    equip(light, publish={"arguments": {"item": str, "price": float, "to": {"default": "everyone"}}} | NEEDED)
    run = light.approvals.approve(run.approval, by="ENG002")

    assert [each.state for each in run.approvals] == ["withdrawn", "pending"]
    assert (run.approval.arguments["to"], shop.outside) == ("everyone", {})


@pytest.mark.parametrize("how", ["rejected", "cancelled", "expired", "approved too late"])
def test_without_its_approval_a_run_undoes_its_earlier_steps(light, equip, reprice, shop, clock, how):
    run = reprice(equip(light, publish=NEEDED))
    assert price(light) == 12
    with pytest.raises(Conflict, match="already done set_price"):
        light.procedures.fill(run, {"price": 13})
    if how == "rejected":
        light.approvals.reject(run.approval, by="ENG002")
    elif how == "cancelled":
        light.procedures.cancel(run)
    else:
        clock.advance(days=1)
        assert light.approvals.pending() == []
        if how == "expired":
            light.maintain()
        else:
            with pytest.raises(Conflict, match="expired at 2025-07-24 10:00"):
                light.approvals.approve(run.approval, by="ENG002")

    run, cause = light.procedures.get(run), how if " " not in how else "expired"
    assert (run.cause, run.approval.state) == (cause, "withdrawn" if cause == "cancelled" else cause)
    assert (run.state, price(light), shop.outside) == ("cancelled" if cause == "cancelled" else "failed", 10, {})


def test_undoing_after_a_wait_does_not_overwrite_what_somebody_has_changed_meanwhile(light, equip, reprice):
    run = reprice(equip(light, publish=NEEDED))
    light.facts.set("SKU-1", "price", 15)
    run = light.approvals.reject(run.approval, by="ENG002")

    assert (run.state, price(light)) == ("flagged", 15)
    assert "changed since" in run.flagged.error
    assert (light.procedures.resolve(run, "retry", by="ENG002").state, price(light)) == ("failed", 10)


@pytest.mark.parametrize("cause", ["precondition", "denied"])
def test_preconditions_and_permission_are_checked_again_after_the_wait(light, equip, reprice, cause):
    control = equip(light, set_price=NEEDED | {"permission": "price"}).procedures.control
    control.set({"roles": {"all": ["*"]}, "default_roles": ["all"]})
    run = reprice(light)
    light.facts.set("SKU-1", "frozen", True) if cause == "precondition" else control.assign("ENG001", [])

    run = light.approvals.approve(run.approval, by="ENG002")
    assert (run.state, run.cause, run.approval.state, price(light)) == ("failed", cause, "withdrawn", 10)


def test_the_policy_can_ask_for_an_approval_and_say_who_gives_it(light):
    control = light.procedures.control
    control.set({"roles": {"a": ["approve:publish"], "b": ["approve:set_price"]}, "skills": {"set_price": NEEDED}})
    control.assign("ENG002", "a")
    control.assign("ENG003", "b")
    run = light.procedures.call("set_price", {"item": "SKU-1", "price": 3}, user="ENG001")

    with pytest.raises(Denied, match="approve:set_price"):
        light.approvals.approve(run.approval, by="ENG002")
    assert light.approvals.approve(run.approval, by="ENG003").result == {"price": 3}


@pytest.mark.parametrize(("hours", "state"), [(1, "done"), (24, "failed")])
def test_approved_where_the_code_is_not_a_run_waits_for_a_process_that_has_it(
    mem, open_store, equip, reprice, clock, hours, state
):
    run, bare = reprice(equip(mem, set_price=NEEDED)), open_store(pack=None)
    assert "no code for the skill set_price" in bare.approvals.approve(run.approval, by="ENG002").stalled
    clock.advance(hours=hours)
    assert run.id in bare.procedures.maintain().skipped
    assert run.id in bare.procedures.degraded()["runs"]

    assert mem.procedures.maintain().counts == {"runs_resumed": 1}
    assert (mem.procedures.get(run).state, price(mem)) == (state, 12 if state == "done" else 10)
