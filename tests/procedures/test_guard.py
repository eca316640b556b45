import pytest

from passdown import Conflict, Denied, InvalidInput, Unavailable

ANNOUNCE = {"skill": "announce", "arguments": {"text": "{item} has changed"}}
ROLES = {"roles": {"clerk": [], "pricer": ["price"], "lead": ["*"]}, "default_roles": ["clerk"]}


def states(run):
    return [step.state for step in run.steps]


def prices(mem):
    return [fact.value for fact in mem.facts.history("SKU-1", "price")]


def test_a_store_step_that_breaks_an_invariant_leaves_no_trace_of_its_write(mem, reprice):
    mem.facts.set("SKU-1", "floor", 8)
    run = reprice(mem, 5)

    assert (run.state, run.cause, run.error) == ("failed", "invariant", "it is under the floor")
    assert (states(run), prices(mem)) == (["done", "failed"], [10])
    assert mem.ledger.verify().ok


def test_a_failure_compensates_the_finished_steps_in_reverse(mem, equip, reprice, shop):
    shop.faults["announce"] = InvalidInput("the list is closed")
    run = reprice(equip(mem, ANNOUNCE))

    assert (run.state, run.cause, run.error) == ("failed", "error", "the list is closed")
    assert shop.calls == ["read", "set", "publish", "announce", "unpublish", "unset"]
    assert states(run) == ["done", "undone", "undone", "failed"]
    assert (prices(mem), shop.outside) == ([10, 12, 10], {"SKU-1": None})


def test_a_failed_precondition_stops_the_step_before_it_runs(light, reprice, shop):
    light.facts.set("SKU-1", "frozen", True)
    assert (reprice(light).cause, shop.calls) == ("precondition", ["read"])


@pytest.mark.parametrize(("liar", "ended"), [("set", ["failed"]), ("publish", ["undone", "undone"])])
def test_a_write_that_only_claims_success_is_caught_by_reading_back(light, reprice, shop, liar, ended):
    shop.faults[liar] = lambda call, real: {"price": 12}
    run = reprice(light)
    assert (run.state, run.cause, states(run)[1:], prices(light)[-1]) == ("failed", "postcondition", ended, 10)


@pytest.mark.parametrize("fault", [RuntimeError("down"), lambda call, real: None], ids=["raises", "does nothing"])
@pytest.mark.parametrize(("broken", "flagged"), [("unpublish", "publish"), ("unset", "set_price")])
def test_a_failed_compensation_is_flagged_until_a_person_resolves_it(
    light, equip, reprice, shop, broken, flagged, fault
):
    shop.faults = {"announce": InvalidInput("closed"), broken: fault}
    run = reprice(equip(light, ANNOUNCE))

    assert (run.state, run.flagged.name, sorted(states(run)[1:3])) == ("flagged", flagged, ["stuck", "undone"])
    assert run.id in light.health().degraded["procedures"]
    with pytest.raises(Conflict, match="resolve it first"):
        light.procedures.cancel(run)
    with pytest.raises(InvalidInput, match="say retry, settled"):
        light.procedures.resolve(run, "happened", by="ENG009")
    assert light.procedures.resolve(run, "retry", by="ENG009").state == "flagged"

    del shop.faults[broken]
    run = light.procedures.resolve(run, "retry", by="ENG009")
    assert (run.state, prices(light)[-1], shop.outside) == ("failed", 10, {"SKU-1": None})
    assert light.procedures.degraded() == {}


def test_a_write_with_no_compensation_is_flagged_and_can_be_settled_by_hand(light, equip, reprice, shop):
    run = reprice(equip(light, ANNOUNCE, {"skill": "read_price", "name": "last", "arguments": {"item": "{old.none}"}}))
    assert (run.cause, run.flagged.error) == ("fields", "its skill has no compensation")

    run = light.procedures.resolve(run, "settled", by="ENG009", note="sent a correction")
    assert (run.state, run.steps[3].note, run.steps[3].resolved_by) == (
        "failed",
        "settled: sent a correction",
        "ENG009",
    )


@pytest.mark.parametrize(
    ("happened", "state", "step"),
    [(None, "flagged", "in_doubt"), (lambda call: True, "failed", "undone"), (lambda call: False, "failed", "failed")],
)
def test_an_outside_step_that_breaks_off_is_not_assumed_to_have_done_nothing(
    light, equip, reprice, shop, happened, state, step
):
    shop.faults["publish"] = Unavailable("timed out")
    run = reprice(equip(light, publish={"happened": happened}))
    assert (run.state, states(run)[1:]) == (state, ["undone", step])


def test_an_outside_step_whose_result_cannot_be_recorded_is_undone(light, reprice, shop):
    shop.faults["publish"] = lambda call, real: real(call) or object()
    assert (states(reprice(light))[1:], shop.outside) == (["undone", "undone"], {"SKU-1": None})


def test_a_check_cannot_alter_the_arguments(light, equip, reprice):
    reprice(equip(light, set_price={"preconditions": lambda call: call.arguments.update(price=99)}))
    assert prices(light) == [10, 12]


def test_a_store_skill_cannot_drive_a_run_inside_its_transaction(light, reprice, shop):
    shop.faults["set"] = lambda call, real: light.procedures.call("announce", {"text": "x"}, user="u")
    assert "inside a write" in reprice(light).error
    assert "announce" not in shop.calls


def test_a_user_without_the_permission_is_refused_before_any_step_and_that_is_recorded(mem, equip, reprice, shop):
    control = equip(mem, publish={"permission": "price"}).procedures.control
    control.set(ROLES)
    for attempt in (lambda: reprice(mem), lambda: mem.procedures.call("publish", {}, user="ENG001")):
        with pytest.raises(Denied, match="ENG001 lacks the permission price; it comes with the role pricer, lead"):
            attempt()
    assert ([run.cause for run in mem.procedures.runs()], shop.calls) == (["denied", "denied"], [])

    control.assign("ENG001", "pricer")
    control.roles_from({"ENG002": ["lead"]}.get)
    assert [reprice(mem, user=user).state for user in ("ENG001", "ENG002")] == ["done", "done"]
    assert control.assigned() == {"ENG001": ("pricer",)}
    control.assign("ENG001", None)
    assert control.roles("ENG001") == ("clerk",)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"item": "SKU-1"}, "price must be given"),
        ({"item": "SKU-1", "price": "12"}, "must be a number"),
        ({"item": "SKU-1", "price": 12, "colour": 1}, "no argument 'colour'"),
        ({"item": "SKU-1", "price": 500}, "price must be at most 100"),
    ],
)
def test_a_direct_call_meets_the_same_guard_and_is_recorded(light, arguments, reason):
    light.procedures.control.set({"skills": {"set_price": {"fields": {"price": {"maximum": 100}}}}})
    run = light.procedures.call("set_price", arguments, user="ENG001")

    assert (run.state, run.cause, prices(light)) == ("failed", "fields", [10])
    assert reason in run.error
    assert light.procedures.runs(procedure="set_price") == [run]


def test_the_policy_can_require_what_a_skill_leaves_optional(light, equip):
    equip(light, announce={"arguments": {"text": str, "reason": {"required": False}}})
    light.procedures.control.set({"skills": {"announce": {"fields": {"reason": {"required": True}}}}})
    assert light.procedures.call("announce", {"text": "x"}, user="u").error == "the control policy requires reason"


@pytest.mark.parametrize(
    "data",
    [
        {"role": {}},
        {"roles": []},
        {"default_roles": ["nobody"]},
        {"approval_minutes": 0},
        {"approval_minutes": 10**15},
        {"skills": {"x": {"approval": "yes"}}},
    ],
)
def test_a_malformed_policy_is_refused(light, data):
    with pytest.raises(InvalidInput, match=r"^control: "):
        light.procedures.control.set(data)
