import subprocess
import sys

import pytest

from passdown import Skill
from passdown.models.fake import FakeModel
from passdown.skills.asking import picked
from passdown.skills.routes import Choice, Intent
from tests.skills.conftest import SKILLS, with_skills

RULED = (
    *SKILLS,
    Skill("vent", "Vent a chamber", patterns=[r"vent (?P<tool>[a-z]+-\d+)", "放气"]),
    Skill("vent_slowly", "Soft vent", patterns=[r"vent [a-z]+-\d+ slowly"]),
)
BOTH = "get the weather forecast and send an email to the team"


def chosen(route):
    return route.stage, [(choice.name, choice.text) for choice in route.chosen]


def test_the_first_stage_that_can_decide_does_and_the_model_is_not_asked(quick):
    mem = quick(RULED, model=(model := FakeModel()))
    route = mem.skills.route("please VENT ＣＶＤ－０７")
    assert (route.stage, route.chosen[0].arguments, route.why) == (
        "rule",
        {"tool": "CVD-07"},
        "a pattern of vent matches",
    )
    assert mem.skills.route("vent CVD-07 slowly").chosen[0].name == "vent_slowly"
    assert chosen(mem.skills.route("帮我预订会议室")) == ("classifier", [("book_room", "帮我预订会议室")])
    assert chosen(mem.skills.route("how tall is a giraffe")) == ("none", [])
    assert model.calls == []


def test_a_procedure_is_routed_to_like_a_skill_and_hides_one_of_its_name(quick):
    mem, procedures = quick(), [Intent("get_weather", "Weather forecast"), Intent("lend", "借机", ("把机台借给别人",))]
    for text, name in (("把机台借给他们", "lend"), ("weather forecast", "get_weather")):
        assert [(each.name, each.kind) for each in mem.skills.route(text, procedures).chosen] == [(name, "procedure")]
    assert mem.skills.select("机台能借给他们吗") == []


def test_steps_in_order_are_routed_one_by_one(quick):
    mem = quick(RULED)
    assert chosen(mem.skills.route("vent CVD-07, then send an email")) == (
        "classifier",
        [("vent", "vent CVD-07"), ("send_email", "send an email")],
    )
    assert chosen(mem.skills.route("放气然后预订会议室"))[1] == [("vent", "放气"), ("book_room", "预订会议室")]


def test_doubt_is_a_question_in_the_requests_language(quick):
    mem = quick([*SKILLS, Skill("cancel_room", "取消会议室，通知参会的人")])
    assert mem.skills.route("会议室").question.startswith("您指的是哪一项？\n1. ")
    route = mem.skills.route(BOTH)
    assert (route.stage, route.chosen) == ("clarify", ())
    assert route.question.splitlines()[0] == "Which do you mean?"
    assert {each.name for each in route.candidates} == {"get_weather", "send_email"}


def test_patterns_that_match_alike_settle_nothing(quick):
    route = quick([Skill(name, name, patterns=["reset"]) for name in ("alarm", "counter")]).skills.route("reset it")
    assert (route.stage, route.why) == ("clarify", "patterns of alarm and counter match equally well")


def test_the_model_splits_a_compound_request_among_what_passed_the_gate(quick):
    steps = [("get_weather", "get the weather forecast"), ("send_email", "send an email to the team")]
    model = FakeModel({"steps": [{"skill": name, "words": words} for name, words in steps]})
    mem = quick(model=model)
    assert chosen(mem.skills.route(BOTH)) == ("model", steps)
    assert {each["name"] for each in model.data[0]["skills"]} == {"get_weather", "send_email"}
    assert BOTH not in model.calls[0][0]["content"]
    assert mem.skills.misses() == []


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ({"steps": [{"skill": "book_room"}]}, "not offered"),
        ({"steps": [{"skill": ["send_email"]}]}, "not offered"),
        ({"steps": [{"skill": "send_email", "words": "email everyone"}] * 2}, "not part of the request"),
        ({"steps": "send_email"}, "not a list"),
        ('{"steps": [{"skill": "send_', "not used"),
        ("", "not used"),
        (OSError("down"), "failed"),
    ],
)
def test_a_reply_that_cannot_be_used_leaves_the_question_and_the_reason(quick, reply, reason):
    route = quick(model=FakeModel(reply)).skills.route(BOTH)
    assert (route.stage, route.chosen) == ("clarify", ())
    assert reason in route.skipped["model"]


def test_a_model_may_choose_nothing(quick):
    route = quick(model=FakeModel({"steps": []})).skills.route(BOTH)
    assert (route.stage, route.why.endswith("fake chose none")) == ("clarify", True)


@pytest.mark.parametrize(
    ("reply", "name"),
    [
        *((each, "b_b") for each in ("2", "２。", "the second one", "第二个", "选2", "option 2, please", "B b")),
        *((each, None) for each in ("3", "12", "not the first", "2 pumps leak", "等一下")),
    ],
)
def test_an_answer_picks_by_number_or_name(reply, name):
    choice = picked([Choice(each, "skill", "", 1.0, "") for each in ("a", "b_b")], reply)
    assert (choice and choice.name) == name


def test_misses_are_logged_resolved_by_feedback_and_erased(open_store):
    mem = with_skills(open_store(pack="general"))
    for text in ("feed the axolotl", "weather forecast", BOTH):
        mem.skills.route(text, user="ENG001")
    mem.skills.route("only trying", log=False)
    mem.skills.feedback("Feed the axolotl.", "send_email", ok=True)
    assert [(each.text, len(each.candidates), each.resolved) for each in mem.skills.misses()] == [
        (BOTH, 2, None),
        ("feed the axolotl", 0, "send_email"),
    ]
    mem.erase(misses=True)
    assert (mem.skills.misses(), mem.skills.standings()["send_email"].ok, mem.ledger.verify().ok) == ([], 1, True)


def test_a_route_by_rule_does_not_import_numpy():
    program = """
import sys, passdown
mem = passdown.open(":memory:")
mem.skills.add(passdown.Skill("vent", "Vent", patterns=["vent"]))
print(mem.skills.route("vent it").stage, "numpy" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "rule False\n"
