import pytest

from passdown import Conflict, Denied
from passdown.skills.outcomes import Outcomes
from passdown.skills.router import Router
from passdown.skills.skill import Skill

NAME = "read_price_then_set_price_then_announce"


@pytest.fixture
def by_hand(clock):
    def by_hand_(mem, number, user="ENG001", text="prices have changed", steps=3):
        """Copy one item's price to another, and say so."""
        mem.facts.set(f"SKU-{number}", "price", 100 + number)
        calls = [
            ("read_price", {"item": f"SKU-{number}"}),
            ("set_price", {"item": f"KIT-{number}", "price": 100 + number}),
            ("announce", {"text": text}),
        ]
        for skill, arguments in calls[:steps]:
            assert mem.procedures.call(skill, arguments, user=user).state == "done"
            mem.procedures.maintain()
        clock.advance(hours=1)

    return by_hand_


@pytest.fixture
def drafted(light, by_hand):
    for number in (1, 2, 3):
        by_hand(light, number, f"ENG00{number}")
    return light


def missed(mem, text, user="ENG001"):
    mem._parts.one(Outcomes).miss(text, user=user)


def test_a_repeated_sequence_becomes_a_draft_that_a_person_promotes(mem, by_hand, shop):
    for number in (1, 2):
        by_hand(mem, number, f"ENG00{number}")
    assert mem.procedures.drafts.list() == []
    by_hand(mem, 3)

    (draft,) = mem.procedures.drafts.list()
    assert (draft.name, list(draft.slots), draft.slots["item"].kind) == (NAME, ["item", "item_2"], ("id",))
    assert [step.arguments for step in draft.steps] == [
        {"item": "{item}"},
        {"item": "{item_2}", "price": "{read_price.price}"},
        {"text": "prices have changed"},
    ]
    assert NAME not in [each.name for each in mem.procedures.list()]
    with pytest.raises(Conflict, match="not been promoted"):
        mem.procedures.versions.activate(NAME, 1)

    calls, head, review = len(shop.calls), mem.ledger.head(), mem.procedures.drafts.review(NAME)
    assert (review.recordings, review.reproduced, review.problems) == (3, 3, ())
    assert (len(shop.calls), mem.ledger.head()) == (calls, head)

    assert mem.procedures.drafts.promote(NAME, by="LEAD").state == "active"
    assert mem.procedures.start(NAME, {"item": "SKU-2", "item_2": "KIT-9"}, user="ENG005").state == "done"
    assert mem.facts.get("KIT-9", "price").value == 102
    assert mem.procedures.versions.rollback(NAME) is None
    assert [each.name for each in mem.procedures.list()] == ["reprice"]


def test_one_persons_constant_stays_a_slot(light, by_hand):
    for number in (1, 2, 3):
        by_hand(light, number, text="call me on 13900417755")
    assert "13900417755" not in str(light.procedures.drafts.list())
    assert "text" in light.procedures.drafts.list()[0].slots


def test_a_use_that_contradicts_a_draft_makes_a_more_general_one(drafted, by_hand):
    by_hand(drafted, 4)
    assert drafted.procedures.drafts.list()[0].version == 1
    by_hand(drafted, 5, text="something else")

    assert "text" in drafted.procedures.drafts.list()[0].slots
    with pytest.raises(Conflict, match="now at version 2"):
        drafted.procedures.drafts.promote(NAME, by="LEAD", version=1)


def test_runs_far_apart_or_failed_or_only_next_to_each_other_by_chance_are_no_habit(light, clock):
    call = light.procedures.call
    for number in range(4):
        call("read_price", {"item": "SKU-1"}, user="slow")
        call("read_price", {"item": "SKU-1"}, user="failing")
        call("set_price", {"item": "SKU-1"}, user="failing")
        for _ in range(number + 1):
            call("read_price", {"item": "SKU-1"}, user="browsing")
        call("announce", {"text": f"news {number}"}, user="browsing")
        clock.advance(minutes=16)
        call("set_price", {"item": "SKU-1", "price": 3}, user="slow")
        clock.advance(minutes=16)
    light.maintain()
    assert light.procedures.drafts.list() == []


@pytest.mark.parametrize("often", [True, False])
def test_a_cycle_done_back_to_back_gives_one_draft(light, often):
    for number in range(7):
        for skill, more in [("read_price", {}), ("set_price", {"price": number}), ("publish", {"price": number})]:
            light.procedures.call(skill, {"item": f"SKU-{number}", **more}, user="ENG001")
            if often:
                light.procedures.maintain()
    light.procedures.maintain()
    assert [each.name for each in light.procedures.drafts.list()] == ["read_price_then_set_price_then_publish"]


def test_a_draft_of_procedures_keeps_their_rules_approvals_and_replies(light, equip, clock):
    told = {"slots": {"item": "entity"}, "permissions": "tell", "done": "Told about {item}"}
    step = {"skill": "announce", "arguments": {"text": "{item} has changed"}, "approval": True}
    light.procedures.add("tell", told | {"steps": [step]})
    for number in (1, 2, 3):
        light.procedures.start("reprice", {"item": f"SKU-{number}", "price": 20 + number}, user="ENG001")
        light.approvals.approve(
            light.procedures.start("tell", {"item": f"SKU-{number}"}, user="ENG001").approval, by="L"
        )
        clock.advance(hours=1)
    light.maintain()

    draft = light.procedures.drafts.promote("reprice_then_tell", by="LEAD")
    assert (list(draft.slots), draft.slots["price"].minimum, draft.permissions) == (["item", "price"], 1, ("tell",))
    run = light.procedures.start(draft.name, {"item": "SKU-1", "price": 5}, user="ENG001")
    assert light.procedures.reply(light.approvals.approve(run.approval, by="L")) == "SKU-1: 21 -> 5\nTold about SKU-1"


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (lambda data: data["steps"][1]["arguments"].update(price=101), "price=101 where the recording has 102"),
        (lambda data: data["steps"][1]["arguments"].update(item="{item}"), 'where the recording has "KIT-1"'),
        (lambda data: data["steps"].pop(), "would stop before announce"),
        (lambda data: data["steps"].append({"skill": "publish"}), "where the recording ends"),
        (lambda data: data["steps"].insert(0, data["steps"].pop()), "use announce where the recording has read_price"),
        (lambda data: data["slots"]["item"].update(pattern="KIT.*"), "must match KIT"),
        (lambda data: data["slots"].update(reason="text"), "would ask for reason"),
        (lambda data: data.update(examples=["set price", "set the price"]), "goes to set_price today"),
        (lambda data: data.update(patterns=["stock of .*"]), "goes to stock today, and would go to read_price_then"),
    ],
)
def test_a_draft_that_departs_from_the_recordings_or_takes_a_route_is_not_promoted(drafted, edit, problem):
    drafted.skills.add(Skill("stock", "Count what is in store", ["stock of SKU-1"], patterns=["stock of"]))
    data = drafted.procedures.drafts.list()[0].data()
    edit(data)
    drafted.procedures.drafts.revise(NAME, data)

    with pytest.raises(Conflict, match=problem):
        drafted.procedures.drafts.promote(NAME, by="LEAD")


def test_promotion_needs_the_permission_and_a_dismissed_draft_does_not_return(drafted, by_hand):
    drafted.procedures.control.set({"roles": {"lead": ["promote"]}})
    with pytest.raises(Denied, match="promote"):
        drafted.procedures.drafts.promote(NAME, by="ENG001")
    drafted.procedures.drafts.dismiss(NAME)
    by_hand(drafted, 4, text="something else")
    assert drafted.procedures.drafts.list() == []


def test_repeated_misses_become_a_draft_of_what_users_did_next(drafted, clock):
    light = drafted
    light.procedures.drafts.promote(NAME, by="LEAD")
    asked = ["put SKU-1 on clearance", "please put SKU-2 on clearance", "Put SKU-3 on clearance now"]
    for number, text in enumerate(asked, 1):
        missed(light, text, f"ENG00{number}")
        missed(light, ["what a day", "今天天气不错", "who won"][number - 1], "ENG009")
        light.procedures.maintain()
        light.procedures.start("reprice", {"item": f"SKU-{number}", "price": number}, user=f"ENG00{number}")
        light.procedures.maintain()
        clock.advance(hours=1)

    (draft,) = light.procedures.drafts.list()
    assert (draft.name, draft.examples, list(draft.slots)) == ("request_1", tuple(asked), ["item", "price"])
    light.procedures.drafts.promote(draft.name, by="LEAD")
    route = light._parts.one(Router).route("put SKU-8 on clearance", light.procedures.intents())
    assert [choice.name for choice in route.chosen] == ["request_1"]


def test_misses_that_nobody_followed_up_wait_for_steps_and_then_for_recordings(light):
    for number in (1, 2, 3):
        missed(light, f"帮我把 SKU-{number} 挂到网店")
    assert light.maintain().counts["procedures_drafted"] == 1
    drafts = light.procedures.drafts
    assert drafts.review("request_1").problems == ("it has no steps; revise it to give it some",)

    step = {"skill": "publish", "arguments": {"item": "{item}", "price": 9}}
    drafts.revise("request_1", drafts.list()[0].data() | {"slots": {"item": "entity"}, "steps": [step]})
    with pytest.raises(Conflict, match="needs 3 recorded uses to replay, and has 0"):
        drafts.promote("request_1", by="LEAD")
    for number in (1, 2, 3):
        light.procedures.call("publish", {"item": f"SKU-{number}", "price": 9}, user="ENG002")
    assert len(drafts.promote("request_1", by="LEAD").examples) == 3


def test_misses_that_feedback_has_explained_are_drafted_with_that_skill(light):
    for number in (1, 2, 3):
        missed(light, f"shout about sale {number}")
        light._parts.one(Outcomes).record(f"shout about sale {number}", "announce", ok=True)
    light.procedures.maintain()
    assert [(step.skill, step.arguments) for step in light.procedures.drafts.list()[0].steps] == [
        ("announce", {"text": "{text}"})
    ]
