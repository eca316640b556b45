import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks import crashes
from passdown import Conflict

NUMBERED = {"skill": "announce", "name": "second", "arguments": {"text": "see number {announce.number}"}}


class Killed(BaseException):
    """Ends a step with nothing recorded, as the death of its process would."""


def dying(*, after):
    def fault(call, real):
        if after:
            real(call)
        raise Killed

    return fault


def killed(mem, start):
    with pytest.raises(Killed):
        start()
    return mem.procedures.runs()[0]


def test_no_step_runs_twice_unnoticed_wherever_its_process_is_killed(target, tmp_path):
    kills, flagged, problems = crashes.kill_everywhere(target, tmp_path, fails=True, only_after=True)

    assert problems == []
    assert kills >= 30
    assert set(flagged) == {"blind in_doubt", "blind stuck", "repeatable stuck", "checked stuck"}


def test_a_slow_step_in_another_process_is_not_taken_for_a_crash(mem, open_store, equip, reprice, shop, clock):
    other, inside, go_on = equip(open_store(pack=None)), threading.Event(), threading.Event()
    shop.faults["publish"] = dying(after=False)
    dead = killed(mem, lambda: reprice(mem))
    shop.faults["publish"] = lambda call, real: (inside.set(), go_on.wait(60), real(call))
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(reprice, mem, 13)
        try:
            inside.wait(60)
            clock.advance(hours=5)
            slow = other.procedures.runs()[0]
            assert list(other.procedures.maintain().skipped) == [slow.id]
            assert other.procedures.get(dead).state == "flagged"  # though the slow one now holds the lock that it had
            with pytest.raises(Conflict, match="outcome is open"):
                other.procedures.cancel(slow)
        finally:
            go_on.set()
    assert (running.result().state, shop.calls.count("publish")) == ("done", 2)


def test_a_step_that_never_happened_needs_a_new_approval(light, equip, reprice, shop):
    shop.faults["publish"] = dying(after=False)
    run = reprice(equip(light, publish={"approval": True}))
    run = light.procedures.resume(killed(light, lambda: light.approvals.approve(run.approval, by="ENG002")))
    assert (run.state, run.cause) == ("flagged", "in_doubt")

    run = light.procedures.resolve(run, "not-happened", by="ENG001")
    assert ([each.state for each in run.approvals], shop.calls.count("publish")) == (["used", "pending"], 1)


def test_a_repeatable_step_is_not_repeated_after_its_approval_has_expired(light, equip, reprice, shop, clock):
    shop.faults["publish"] = dying(after=False)
    run = reprice(equip(light, publish={"approval": True, "repeatable": True}))
    killed(light, lambda: light.approvals.approve(run.approval, by="ENG002"))
    clock.advance(days=1)
    assert light.procedures.resume(run).state == "flagged"


def test_a_lost_result_that_a_later_step_needs_is_asked_of_a_person(light, equip, reprice, shop):
    equip(light, {"skill": "announce", "arguments": {"text": "x"}}, NUMBERED, announce={"happened": lambda call: True})
    shop.faults["announce"] = dying(after=True)
    run = light.procedures.resume(killed(light, lambda: reprice(light)))
    assert "its result is lost" in run.error

    shop.faults.clear()
    run = light.procedures.resolve(run, "happened", by="ENG002", result={"number": 7})
    assert (run.state, run.error, run.steps[-1].arguments) == ("done", None, {"text": "see number 7"})


def test_a_step_that_keeps_killing_its_process_is_given_up(light, equip, reprice, shop):
    shop.faults["publish"] = dying(after=False)
    run = killed(light, lambda: reprice(equip(light, publish={"happened": lambda call: False})))
    for _ in range(2):
        killed(light, lambda: light.procedures.resume(run))
    run = light.procedures.resume(run)
    assert (run.state, run.steps[2].attempts, light.facts.get("SKU-1", "price").value) == ("failed", 3, 10)
