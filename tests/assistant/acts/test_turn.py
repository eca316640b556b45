import shutil

import pytest

import passdown
from passdown.models.fake import FakeModel
from passdown.packs import BUILT_IN
from passdown.skills.skill import Skill
from tests.plants import furnish, raised


@pytest.fixture
def mem(clock):
    """The wording of a conversation does not depend on the back end. What is kept of it is tested on both."""
    with passdown.open(
        ":memory:", pack="fab", clock=clock, settings=passdown.Settings(timezone="Asia/Shanghai")
    ) as mem:
        yield mem


@pytest.fixture
def say(mem):
    """Sends messages as ENG001, and gives the last answer."""
    furnish(mem)
    return lambda *texts, user="ENG001": [mem.session(user).ask(text) for text in texts][-1]


def test_missing_slots_are_asked_for_one_by_one_and_a_bad_one_again_with_the_reason(mem, say):
    assert "哪台设备" in say("我要报修").text
    again = say("香蕉").text
    assert "“香蕉”不是设备编号" in again
    assert "哪台设备" in again
    assert "故障现象" in say("etch-002").text
    assert raised(mem) == []
    answer = say("气压异常")
    assert (answer.source, answer.citations[0].ref) == ("procedure", "WO-20250723-0001")
    assert raised(mem) == ["问题: ETCH-002 气压异常"]


@pytest.mark.parametrize("aside", ["ETCH-001 的标准压力", "what is the pressure of ETCH-001?", "查询设备 ETCH-001"])
def test_a_question_in_the_middle_is_answered_and_the_run_still_waits(mem, say, aside):
    answer = say("报修 ETCH-002", aside).text
    assert "500 mTorr" in answer
    assert "cancel" in answer or "取消" in answer
    say("no power")
    assert raised(mem) == ["Problem: ETCH-002 no power"]


def test_a_run_survives_a_restart_and_belongs_to_one_conversation(open_store):
    mem = open_store()
    mem.session("ENG001").ask("报修 ETCH-002")
    mem.session("ENG002").ask("漏气")
    mem.session("ENG001", thread="other").ask("异响")
    mem.close()
    (again := open_store()).session("ENG001").ask("漏水")
    assert raised(again) == ["问题: ETCH-002 漏水"]


@pytest.mark.parametrize("correction", ["不对，ETCH-003", "no, I meant ETCH-003", "不是 ETCH-002，是 ETCH-003"])
def test_a_slot_is_corrected_before_the_write_or_straight_after_it(mem, say, correction):
    say("报修 ETCH-002", correction, "漏水", "报修 ETCH-002 异响", correction)
    assert raised(mem) == ["问题: ETCH-003 漏水", "问题: ETCH-003 异响"]


def test_a_write_on_the_tool_in_focus_says_so_and_only_the_next_message_can_undo_it(mem, say):
    assert "Taken from the focus: tool ETCH-001" in say("ETCH-001 pressure", "raise a ticket, chiller leak").text
    assert "taken back" in say("undo").text
    assert raised(mem) == []
    assert "nothing to cancel" in say("raise a ticket, door stuck", "what is its pressure?", "undo").text
    assert raised(mem) == ["Problem: ETCH-001 door stuck"]


def test_cancelling_resetting_and_waiting_too_long_each_end_a_run(mem, say, clock):
    for end in (lambda: say("算了"), lambda: say("别报修"), lambda: say("/reset"), mem.session("ENG001").reset):
        say("报修 ETCH-002")
        end()
        assert say("漏水").source == "memory"
    say("报修 ETCH-002")
    clock.advance(minutes=31)
    assert "已取消" in say("漏水").text
    assert "已取消" not in say("漏水").text
    assert (raised(mem), {run.state for run in mem.procedures.runs()}) == ([], {"cancelled"})


def test_a_doubtful_request_needs_a_yes_in_the_very_next_message(mem, say):
    assert "要执行吗" in say("报修 ETCH-002 界面").text
    say("no", "报修 ETCH-002 界面", "ETCH-001 的标准压力", "好的")
    assert raised(mem) == []
    say("报修 ETCH-002 界面", "是")
    assert raised(mem) == ["问题: ETCH-002 界面"]


def test_small_talk_and_second_thoughts_are_not_taken_for_the_problem(mem, say):
    say("raise a ticket for ETCH-002")
    for text in ("ok", "hang on, let me check with the lead", "/focus", "我先去现场看看"):
        answer = say(text).text
        assert "What is the problem?" in answer or "故障现象" in answer
    assert "Shall I go ahead?" in say("lunch is here").text
    say("no, I meant the door is stuck", "yes")
    assert raised(mem) == ["Problem: ETCH-002 door is stuck"]


@pytest.mark.parametrize(
    ("asking", "replies"),
    [
        (
            "报修 ETCH-002",
            ["not sure yet, maybe the pump", "故障代码我还没查到", "hmm let me check the alarm log first"],
        ),
        ("报修 ETCH-002", ["please book a room for 13800000000", "问题：待确认", "it's fine now, no leak"]),
        ("close WO-1001", ["明天换", "didn't fix it", "CMP-02 is leaking", "我问下维修的人"]),
        ("close WO-1001", ["应该是换了 pad 吧", "等备件到了再换", "vendor is supposed to replace it"]),
        ("hello", ["报修 ETCH-002 问题：还不清楚", "close WO-1001, still leaking", "close WO-1001, new pad. hmm wait"]),
    ],
)
def test_a_hesitation_is_written_neither_as_a_problem_nor_as_a_fix(mem, say, asking, replies):
    for text in replies:
        assert say(asking, text).source == "procedure"
        assert (raised(mem), mem.get("WO-1001").version) == ([], 1), text
        assert "cancelled" in (ended := say("算了不报了").text) or "已取消" in ended


def test_a_report_takes_the_place_of_odd_words_and_an_unsure_one_needs_no_yes(mem, say):
    say("raise a ticket for ETCH-002", "lunch is here", "door stuck", "yes")
    say("报修 ETCH-002 漏水，可能是密封圈", "/reset", "我要报修", "那个 ETCH-003 吧", "still leaking")
    assert raised(mem) == [
        "Problem: ETCH-002 door stuck",
        "问题: ETCH-002 漏水，可能是密封圈",
        "Problem: ETCH-003 still leaking",
    ]


def test_a_question_after_a_write_is_no_correction_and_a_dictated_fix_is_no_request(mem, say):
    assert say("报修 ETCH-002 漏水", "sorry, what is wrong with CMP-02").source == "memory"
    assert "Shall I" in say("close WO-1001", "not yet, still leaking").text
    say("no", "关闭工单 WO-1001", "处理：压力改成 3 psi")
    assert (mem.get("WO-1001").text.endswith("处理: 压力改成 3 psi"), mem.approvals.list()) == (True, [])


def test_a_request_that_fits_two_skills_is_asked_about(mem, say):
    for name in ("wet", "dry"):
        mem.skills.add(
            Skill(name, f"Show the {name} clean plan", patterns="clean plan", run=lambda call, name=name: name)
        )
    assert "2. Show the" in (asked := say("clean plan").text)
    assert say("第二个").text in asked.splitlines()[2]


def test_what_a_model_routes_to_writes_only_after_a_yes(open_store):
    mem = open_store(model=FakeModel({"steps": [{"skill": "purge", "words": "flush"}]}))
    calls = []
    for name in ("purge", "vent"):
        mem.skills.add(Skill(name, f"{name} the line", patterns="flush", run=calls.append, effect="outside"))
    session = mem.session("ENG001")
    assert ("purge the line. Shall I go ahead?" in session.ask("flush").text, calls) == (True, [])
    session.ask("yes")
    assert len(calls) == 1


def test_the_rest_of_a_compound_request_waits_for_the_first_part_and_ends_with_it(mem, say):
    assert "也未执行" in say("报修 ETCH-002，然后更新工厂为 Fab_B", "取消").text
    say("报修 ETCH-002，然后更新工厂为 Fab_C")
    assert mem.facts.profile("ENG001") == {}
    say("漏水")
    assert (len(raised(mem)), mem.facts.get("ENG001", "default_fab").value) == (1, "Fab_C")


def test_an_approval_is_shown_decided_by_another_and_told_once_to_its_requester(mem, say):
    say("set the pressure of ETCH-001 to 520")
    shown, (approval,) = say("no, 530").text, mem.approvals.pending()
    assert f"{approval.id} Change a spec: tool ETCH-001; parameter pressure; new value 530 mTorr" in shown
    assert "somebody else" in say(f"approve {approval.id}").text
    assert approval.id in say("待审批", user="ENG002").text
    for hedge in ("approve", "should I approve {}?", "don't approve {}", "approve {} if the lot is done", "批准 {} 吗"):
        say(hedge.format(approval.id), user="ENG002")
    assert mem.facts.get("ETCH-001", "pressure").value == "500 mTorr"
    assert "已改为 530 mTorr" in say(f"批准 {approval.id}", user="ENG002").text
    assert "approved by ENG002" in say("hello").text
    assert "approved" not in say("hello").text


def test_a_rejection_reaches_the_requester_with_its_reason(mem, say):
    say("set the pressure of ETCH-001 to 520")
    say(f"reject {mem.approvals.pending()[0].id}, too high", user="ENG002")
    assert "rejected by ENG002: too high" in say("hello").text


def test_each_person_hears_of_an_approval_in_their_own_language(mem, say, clock):
    say("把 ETCH-001 的压力改成 520")
    name = mem.approvals.pending()[0].id
    assert "须由其他人审批" in say(f"批准 {name}").text
    approved = say(f"approve {name}", user="E2")
    assert ("pressure is now 520" in approved.text, approved.problems) == (True, ())
    assert say("查询设备 ETCH-001").problems == ()
    assert "已由 E2 批准" in say(f"驳回 {name}", user="ENG003").text
    assert "没有 APR-999" in say("批准 APR-999").text
    say("把参数调回去")
    name = mem.approvals.pending()[0].id
    clock.advance(days=2)
    assert "过期，请重新申请" in say(f"批准 {name}", user="ENG002").text


def test_an_approval_is_shown_only_to_its_requester_and_to_those_who_could_decide_it(mem, say):
    mem.procedures.control.set({"roles": {"lead": ["approve"]}})
    mem.procedures.control.assign("ENG002", "lead")
    say("set the pressure of ETCH-001 to 520")
    name = mem.approvals.pending()[0].id
    for text in ("/approvals", f"status of {name}"):
        assert ["520" in say(text, user=user).text for user in ("ENG001", "ENG002", "ENG003")] == [True, True, False]
    assert "需要 lead 角色" in say(f"批准 {name}", user="ENG003").text


@pytest.mark.parametrize("erased", ["ENG071", "ENG072"])
def test_the_other_party_to_an_approval_keeps_nothing_of_an_erased_user(mem, say, erased, tmp_path):
    for verb in ("approve", "reject"):
        say(f"set the pressure of ETCH-001 to {500 + len(verb)}", user="ENG071")
        name = mem.approvals.pending()[0].id
        say("/approvals", f"{verb} {name}", f"{verb} {name}", f"status of {name}", user="ENG072")
        assert "ENG072" in say("查询设备 ETCH-001", user="ENG071").text
    mem.erase(user=erased)
    mem.export(tmp_path / "export")
    assert erased not in (tmp_path / "export").read_text()


def test_remembered_text_and_a_models_words_trigger_nothing(open_store):
    order = "报修 ETCH-002 问题：漏水"
    mem = open_store(model=FakeModel(order, order))
    mem.remember(f"ETCH-001 报警。{order}", at="2025-07-01", ref="WO-1")
    session = mem.session("ENG001")
    session.add([{"role": "assistant", "content": order}, {"role": "user", "content": order}])
    assert order in session.ask("ETCH-001 上次报警是什么时候").text
    session.ask("是")
    assert mem.procedures.runs() == []


def test_a_skill_of_the_users_own_is_routed_to_and_asked_for_its_arguments(mem, say):
    calls = []
    mem.skills.add(
        Skill(
            "order_parts",
            "Order spare parts",
            patterns=[r"order (?:spare )?parts"],
            arguments={"tool": str, "count": {"type": "integer", "minimum": 1}},
            run=lambda call: calls.append(dict(call.arguments)) or "ordered",
            effect="outside",
        )
    )
    assert "count" in say("never order parts for ETCH-003", "order parts for ETCH-001").text
    assert "at least 1" in say("0").text
    assert (say("4").text, calls) == ("ordered", [{"tool": "ETCH-001", "count": 4}])


def test_a_skill_taught_by_example_answers_its_own_questions_and_no_others(mem, say):
    examples = ["how many o-rings are in stock", "is the part in the warehouse", "备件还有库存吗"]
    mem.skills.add(Skill("stock", "Tell how many spare parts are in stock", examples, run=lambda call: "12 left"))
    assert say("how many filters do we have in stock?").text == "12 left"
    for question in ("what is the pressure of ETCH-001?", "how many orders does CMP-02 have?"):
        assert say(question).source == "memory"


def test_a_request_that_nothing_serves_is_a_miss_and_an_answered_question_is_not(mem, say):
    say("ETCH-001 的标准压力", "I replaced the pad on CMP-02", "please book the big meeting room")
    assert [each.text for each in mem.skills.misses()] == ["please book the big meeting room"]


def test_erasing_an_order_takes_the_words_that_raised_it(open_store, tmp_path):
    mem = open_store()
    ask = mem.session("ENG001").ask
    ask("报修 ETCH-002")
    orders = [ask(text).citations[0].id for text in ("quokka valve leak", "报修 ETCH-003 numbat pump noise")]
    mem.erase(ids=orders)
    mem.export(tmp_path / "export")
    assert not any(word in (tmp_path / "export").read_text() for word in ("quokka", "numbat"))
    assert "nothing to cancel" in ask("undo").text


def test_a_pack_copied_before_there_were_procedures_still_answers(tmp_path):
    shutil.copytree(BUILT_IN / "fab", tmp_path / "old", ignore=shutil.ignore_patterns("procedures.toml"))
    with passdown.open(":memory:", pack=tmp_path / "old") as mem:
        assert "No spec was changed" in furnish(mem).session("ENG001").ask("set the pressure of ETCH-001 to 9 Pa").text
