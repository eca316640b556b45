import pytest


@pytest.fixture
def session(fab):
    return fab.session("ENG001")


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("ETCH-001 的标准压力", "500 mTorr"),
        ("ｅｔｃｈ－００１的气压是多少", "500 mTorr"),
        ("What is the RF power of etch 001?", "1200 ± 50 W"),
        ("ETCH-001 power spec", "1200 ± 50 W"),
        ("What should the chamber pressure be on EQP-01?", "350 mTorr"),
        ("ETCH-001 三月份的压力", "480 mTorr"),
    ],
)
def test_an_attribute_is_found_in_either_language_and_any_spelling(session, question, value):
    answer = session.ask(question)
    assert value in answer.text
    assert (answer.source, [citation.kind for citation in answer.citations]) == ("memory", ["fact"])


def test_the_answer_comes_in_the_askers_language(session):
    assert session.ask("What is the pressure of EQP-01?").text.startswith("EQP-01 pressure: 350 mTorr (since")
    assert session.ask("ETCH-03 的压力").text.startswith("ETCH-03 压力：28 mTorr")


def test_a_follow_up_asks_for_another_time_or_tool(session):
    session.ask("ETCH-001 的标准压力")
    march = session.ask("what was it in March?").text
    assert "480 mTorr" in march and "500" not in march
    assert session.ask("in April?").text.count("mTorr") == 2
    assert session.ask("when did it change?").text.splitlines()[1].startswith("- 500 mTorr (since 2025-04-10)")
    assert "28 mTorr" in session.ask("ETCH-03 呢").text


def test_the_focus_supplies_the_tool_until_it_lapses(session, clock):
    session.ask("ETCH-03")
    assert session.ask("看看压力").text.startswith("ETCH-03 压力：28 mTorr")
    clock.advance(minutes=31)
    assert session.ask("看看压力").text.startswith("未指明设备")
    assert "哪台设备" in session.ask("上次怎么处理的").text


def test_a_reading_quoted_in_an_order_is_never_a_spec(session):
    answer = session.ask("What is the standard pressure of CVD-02?")
    assert answer.text.startswith("No value") and "777" not in answer.text and not answer.citations


def test_an_alarm_gets_the_last_repair_and_the_spec_whatever_the_order_calls_it(session):
    assert session.ask("EQP-01 alarmed again. How did we fix it last time?").citations[0].ref == "WO-1001"
    answer = session.ask("EQP-01 又报警了，上次怎么处理的？")
    assert (
        "更换 valve" in answer.text and "2025-03-02" in answer.text and "现行标准 EQP-01 气压：350 mTorr" in answer.text
    )
    assert [citation.ref for citation in answer.citations] == ["WO-1001", "EQP-01/气压"]


def test_last_time_is_neither_the_fault_just_reported_nor_a_lots_run(fab, session):
    fab.remember("Lot-B1 在 ETCH-001 刻蚀：压力 501 mTorr", at="2025-07-01")
    session.ask("ETCH-001 的标准压力")
    assert session.ask("上次怎么处理的").citations[0].ref == "WO-1002"
    assert session.ask("ETCH-001 今天又报警了，上次是怎么修的").citations[0].ref == "WO-1002"
    session.ask("ETCH-001 又报警了")
    assert session.ask("上次怎么处理的").citations[0].ref == "WO-1002"


@pytest.mark.parametrize("tool", ["ETCH-30", "ETCH-003", "PECVD-02", "ETCH-99"])
def test_a_look_alike_never_answers_for_a_tool(session, tool):
    session.ask("ETCH-03 的压力")
    for question in (f"{tool} 的标准压力", "看看压力", "上次怎么处理的"):
        answer = session.ask(question)
        assert answer.text.startswith(f"没有 {tool} 的任何记录") and not answer.citations


def test_a_similar_case_on_another_tool_is_labelled(session):
    first, second = session.ask("How was the last RF alarm on ETCH-99 fixed?").text.splitlines()
    assert first == "Nothing is known about ETCH-99."
    assert second.startswith("A similar case on another asset, ETCH-001 (not ETCH-99)")


def test_a_late_alias_reaches_facts_and_earlier_orders(fab, session):
    fab.remember("3号刻蚀机 腔门泄漏，更换 O-ring", at="2025-02-01", ref="WO-7")
    assert session.ask("/alias 3号刻蚀机 = ETCH-03").source == "system"
    assert "28 mTorr" in session.ask("3号刻蚀机的压力").text
    assert session.ask("When did ETCH-03 last leak?").citations[0].ref == "WO-7"


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("压力 520 mTorr，跟标准值差多少", "比标准值高 20 mTorr（+4.0%）"),
        ("How far is 0.49 Torr from the spec?", "(= 490 mTorr) is 10 mTorr (-2.0%) below"),
        ("Is 1300 W ok?", "outside its limits"),
        ("压力 520 W，跟标准值差多少", "无法将 520 W 与标准值比较"),
    ],
)
def test_a_reading_is_set_against_the_spec_with_units(session, question, said):
    session.ask("ETCH-001")
    assert said in session.ask(question).text


def test_a_lots_readings_are_set_against_the_spec_then_in_force(session):
    session.ask("Lot-A1234")
    answer = session.ask("这批 Lot 的刻蚀参数跟标准值差多少")
    assert "比标准值高 10 mTorr" in answer.text and "480 mTorr" in answer.text and "比标准值高 100 W" in answer.text
    assert answer.citations[0].ref == "RUN-1"


def test_a_lot_without_readings_gets_no_figure(fab, session):
    fab.remember("Lot-B7 已放行", at="2025-07-01")
    assert session.ask("Lot-B7 的参数跟标准值差多少").text.startswith("无法计算")


def test_an_order_is_found_by_its_id(session):
    assert [citation.ref for citation in session.ask("工单WO-1002").citations] == ["WO-1002"]


def test_the_previous_value_is_a_fact_and_not_an_order(fab):
    answer = fab.session("ENG001").ask("What was the previous pressure of ETCH-001?")
    assert "480 mTorr" in answer.text and {citation.kind for citation in answer.citations} == {"fact"}


@pytest.mark.parametrize(
    ("turn", "question"), [("换成 ETCH-03", "看看压力"), ("switch to ETCH-03", "check the pressure")]
)
def test_turning_to_another_tool_replaces_nothing_and_checking_inspects_nothing(fab, turn, question):
    session = fab.session("ENG001")
    session.ask("ETCH-001 pressure")
    assert "28 mTorr" in session.ask(turn).text
    assert [citation.ref for citation in session.ask(question).citations] == ["ETCH-03/pressure"]


def test_an_order_to_change_a_spec_is_told_that_nothing_changed(fab):
    assert "is not done yet" in fab.session("ENG001").ask("set the pressure of ETCH-03 to 30 mTorr").text
    assert fab.facts.get("ETCH-03", "pressure").value == "28 mTorr"


def test_a_persons_default_fab_is_private_and_a_tools_fab_is_not(mem):
    mem.facts.set("visitor-7", "default_fab", "FAB-9")
    mem.facts.set("ETCH-03", "fab", "FAB-2")
    session = mem.session("ENG001")
    assert "FAB-9" not in session.ask("visitor-7").text
    assert "FAB-2" in session.ask("ETCH-03 的厂区").text


@pytest.mark.parametrize(
    ("text", "ids"),
    [("due Mar-2024 or 12-Mar-24", []), ("a 2-in-1 filter", []), ("SEP-01 feeds P1-03", ["SEP-01", "P1-03"])],
)
def test_a_date_or_a_phrase_with_a_digit_is_no_id(mem, text, ids):
    assert list(mem.remember(text).about) == ids


def test_a_bare_number_follows_up_a_difference(fab):
    session = fab.session("ENG001")
    session.ask("ETCH-001 压力 520 mTorr，跟标准值差多少")
    assert "低 30 mTorr" in session.ask("那 470 呢").text


def test_a_lots_pressure_is_its_reading(fab):
    assert "490 mTorr" in fab.session("ENG001").ask("Lot-A1234 的压力是多少").text
