import io

import pytest

from passdown import Conflict, InvalidInput, NotFound, Unavailable
from passdown.skills.skill import Skill


def test_a_run_asks_for_what_is_missing_and_another_process_finishes_it(mem, open_store, equip, shop):
    run = mem.procedures.start("reprice", user="ENG001", thread="desk")
    assert (run.state, run.missing, shop.calls) == ("filling", ("item", "price"), [])
    mem.procedures.fill(run, {"item": "ＳＫＵ－１"})
    mem.close()

    other = equip(open_store(pack=None))
    assert other.procedures.open_run("ENG001") is other.procedures.open_run("ENG002", "desk") is None
    run = other.procedures.fill(other.procedures.open_run("ENG001", "desk"), {"price": "1,200.5"})

    assert (run.state, shop.outside, other.facts.get("SKU-1", "price").value) == ("done", {"SKU-1": 1200.5}, 1200.5)
    assert [other.procedures.reply(run, each) for each in ("en", "zh")] == [
        "SKU-1: 10 -> 1200.5",
        "SKU-1：10 改为 1200.5",
    ]
    assert other.procedures.get(run.id.lower()) == run
    assert other.procedures.open_run("ENG001", "desk") is None
    assert other.ledger.verify().ok


def test_a_restored_store_has_the_same_runs_and_can_continue_them(mem, open_store, equip, reprice):
    done, held = reprice(mem), reprice(mem, 13, proceed=False)
    mem.export(export := io.StringIO())
    copy = open_store(pack="general", tenant="copy")
    copy.restore(io.StringIO(export.getvalue()))

    assert copy.procedures.runs() == [held, done]
    assert copy.procedures.runs(before=held.id) == [done]
    assert copy.procedures.runs(state="done", user="ENG001", procedure="reprice") == [done]
    assert equip(copy).procedures.fill(held).state == "done"
    assert mem.procedures.get(held).state == "filling"


def test_slots_come_from_the_request_then_the_focus_the_profile_and_the_default(light):
    slot = {"kind": "id", "focus": "item", "profile": "usual item", "default": "SKU-4"}
    steps = [{"skill": "read_price", "arguments": {"item": "{item}"}}]
    light.procedures.add("look", {"slots": {"item": slot}, "steps": steps})
    light.facts.set("ENG001", "Usual_Item", "SKU-3")

    def item(given=None, user="ENG001", **focus):
        run = light.procedures.start("look", {"item": given}, user=user, focus=focus)
        return run.slots.get("item"), run.sources.get("item")

    assert item("SKU-1", item="SKU-2") == ("SKU-1", None)
    assert item(item="SKU-2") == ("SKU-2", "focus")
    assert item() == item(item="no ID") == ("SKU-3", "profile")
    assert item(user="eng001") == ("SKU-4", "default")
    assert item("no ID", item="SKU-2") == (None, None)


def test_a_wrong_value_is_asked_for_again_with_the_reason_in_the_users_language(light, reprice):
    run = reprice(light, 0, language="zh")
    assert (run.missing, run.invalid) == (("price",), {"price": "价格不能小于 1，收到的是 0"})
    assert light.procedures.fill(run, {"item": "SKU-2"}).missing == ("price",)
    assert light.procedures.fill(run).state == "filling"
    assert light.procedures.fill(run, {"price": 5}).slots == {"item": "SKU-2", "price": 5}


def test_a_slots_check_waits_for_the_slots_it_needs_and_is_redone_when_they_change(light):
    def known(call):
        if not (found := call.parts.facts.get(call.arguments["item"], call.arguments["what"])):
            raise InvalidInput("it has no such attribute")
        return found.attribute

    light.skills.add(Skill("known", "known", arguments={"item": str, "what": str}, run=known))
    slots = {"item": "entity", "what": {"check": "known"}}
    light.procedures.add("tell", {"slots": slots, "steps": [{"skill": "announce", "arguments": {"text": "{what}"}}]})

    run = light.procedures.start("tell", {"what": "PRICE"}, user="ENG001")
    assert run.missing == ("item",)
    assert light.procedures.fill(run, {"item": "SKU-9"}).invalid == {"what": "it has no such attribute"}
    assert light.procedures.fill(run, {"item": "SKU-1"}).steps[0].arguments == {"text": "price"}


def test_a_users_braces_stay_text_and_a_step_can_be_conditional(light):
    steps = [{"skill": "announce", "when": "{loud}", "arguments": {"text": "{{{what}}} from {user}"}}]
    light.procedures.add("tell", {"slots": {"what": "text", "loud": "boolean"}, "steps": steps})

    def step(loud):
        return light.procedures.start("tell", {"what": "{user} {0.x}", "loud": loud}, user="ENG001").steps[0]

    assert step("是").arguments == {"text": "{{user} {0.x}} from ENG001"}
    assert step("no").state == "skipped"
    assert light.procedures.call("announce", {"text": "{user}"}, user="ENG001").steps[0].arguments == {"text": "{user}"}


def test_a_question_stops_taking_answers_when_idle_and_lapses_after_a_day(light, clock):
    run = light.procedures.start("reprice", user="ENG001")
    clock.advance(minutes=30)
    assert light.procedures.open_run("ENG001") is None
    assert light.procedures.maintain().counts == {}
    clock.advance(days=1)
    assert light.procedures.maintain().counts == {"runs_lapsed": 1}
    assert light.procedures.get(run).state == "cancelled"


def test_a_skill_can_be_started_like_a_procedure(light):
    run = light.procedures.start("set_price", {"item": "SKU-1"}, user="ENG001")
    assert (run.version, run.missing) == (None, ("price",))
    assert light.procedures.fill(run, {"price": "7"}).result == {"price": 7}


def test_a_finished_run_can_be_undone_unless_somebody_has_changed_it_since(light, reprice, shop):
    first, second = reprice(light, 12), reprice(light, 13)
    with pytest.raises(Conflict, match="changed since"):
        light.procedures.undo(first)
    assert light.procedures.undo(second, user="ENG001").state == "cancelled"
    assert (light.facts.get("SKU-1", "price").value, shop.outside) == (12, {"SKU-1": 12})
    with pytest.raises(Conflict, match="only a finished run"):
        light.procedures.undo(second)


def test_bad_calls_are_refused_and_write_nothing(light, reprice):
    done, held, procedures = reprice(light), reprice(light, proceed=False), light.procedures
    light.skills.add(Skill("elsewhere", "has no code here"))
    head = light.ledger.head()
    for error, words, call in [
        (NotFound, "no procedure nothing; there are reprice", lambda: procedures.start("nothing", user="u")),
        (InvalidInput, "no slot 'cost'; it has item, price", lambda: procedures.fill(held, {"cost": 1})),
        (InvalidInput, "nan", lambda: reprice(light, float("nan"))),
        (InvalidInput, "must be a mapping", lambda: procedures.start("reprice", ["SKU-1"], user="u")),
        (InvalidInput, "user is empty", lambda: reprice(light, user=" ")),
        (InvalidInput, "such as RUN-12", lambda: procedures.get("APR-3")),
        (NotFound, "no run", lambda: procedures.cancel(held, user="ENG002")),
        (Conflict, "is done", lambda: procedures.fill(done, {"price": 3})),
        (Conflict, "already done", lambda: procedures.cancel(done)),
        (Conflict, "nothing to resolve", lambda: procedures.resolve(done, "settled", by="u")),
        (Unavailable, "no code for the skill elsewhere", lambda: procedures.call("elsewhere", user="u")),
    ]:
        with pytest.raises(error, match=words):
            call()
    assert light.ledger.head() == head
