import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import passdown
from tests.plants import furnish

THREADS = map(str, itertools.count())


@pytest.fixture(scope="module")
def fab():
    with passdown.open(":memory:", pack="fab") as mem:
        mem.alias("3号刻蚀机", "ETCH-003")
        yield furnish(mem)


def runs_after(mem, text):
    """The runs that a message begins, oldest first, with ETCH-001 in focus."""
    session = mem.session("ENG001", thread=next(THREADS))
    session.ask("/focus ETCH-001")
    session.ask(text)
    return [run for run in mem.procedures.runs(limit=5) if run.thread == session.thread][::-1]


@pytest.mark.parametrize(
    ("text", "procedure", "slots"),
    [
        ("报修 设备ETCH-002 问题：刻蚀速率异常偏高", "raise_order", ["ETCH-002", "刻蚀速率异常偏高"]),
        ("帮我给ｅｔｃｈ－００２报个修，冷却水漏了，有异响", "raise_order", ["ETCH-002", "冷却水漏了，有异响"]),
        ("3号刻蚀机下电极打火，麻烦报修一下", "raise_order", ["ETCH-003", "下电极打火"]),
        ("ETCH-002 漏水了 报修", "raise_order", ["ETCH-002", "漏水了"]),
        (
            "报修 ETCH-002 问题：MFC-2 漂移，把压力改成 520 也没用",
            "raise_order",
            ["ETCH-002", "MFC-2 漂移，把压力改成 520 也没用"],
        ),
        ("ETCH-002 won't start please raise a ticket", "raise_order", ["ETCH-002", "won't start"]),
        ("can you log a work order on ETCH-002 for scratches?", "raise_order", ["ETCH-002", "scratches"]),
        ("ETCH-002坏了 真空抽不下去 报修", "raise_order", ["ETCH-002", "坏了 真空抽不下去"]),
        ("is CMP-02 free to lend to PE", "assess_loan", ["CMP-02", "PE"]),
        ("raise a ticket for ETCH-002: wafer did not unload", "raise_order", ["ETCH-002", "wafer did not unload"]),
        ("报修 ETCH-002 问题：额定功率达不到", "raise_order", ["ETCH-002", "额定功率达不到"]),
        ("ETCH-002 真空泵异响 麻烦提单", "raise_order", ["ETCH-002", "真空泵异响"]),
        ("查一下 ETCH-003 的参数", "query_tool", ["ETCH-003"]),
        ("show the tool parameters", "query_tool", ["ETCH-001"]),
        ("change my fab to Fab B", "update_fab", ["Fab B"]),
        ("把 ETCH-003 的压力从 30 调到 28", "change_spec", ["ETCH-003", "pressure", "28 mTorr"]),
        ("set the rf power on ETCH-001 to 1.25 kW", "change_spec", ["ETCH-001", "rf_power", "1250 ± 50 W"]),
        ("change the pressure back to what it was before", "restore_spec", ["ETCH-001", "pressure"]),
        ("PE 想借 CMP-02", "assess_loan", ["CMP-02", "PE"]),
    ],
)
def test_a_request_is_read_in_many_wordings(fab, text, procedure, slots):
    (run,) = runs_after(fab, text)
    assert (run.procedure, list(run.slots.values())) == (procedure, slots)
    assert run.state in ("done", "waiting")


@pytest.mark.parametrize(
    "text",
    [
        "怎么报修？",
        "上次报修是什么时候",
        "ETCH-002 漏水需要报修吗",
        "要不要给 ETCH-002 报修",
        "ETCH-002 漏水，已经报修了",
        "ETCH-002 有点漏，先别报修",
        "如果 ETCH-002 再漏水，就报修",
        "报修 ETCH-002 漏水，算了",
        "报修流程",
        "ETCH-002 漏水 不去报修",
        "压力改成 520 了",
        "ETCH-001 压力升到 580 mTorr",
        "漏水的事有人报修没",
        "do we need a work order for the leak",
        "what happened on APR-12",
        "更新工厂为 Fab_C 了吗",
        "WO-1001 关了吗",
        "CMP-02 上次借给谁了",
        "don't raise an order",
        "no need to open a ticket for the leak",
        "should I raise a ticket for the leak",
        "did you close WO-1001 after the pad change",
        "I'll raise a ticket for the leak tomorrow",
        "the SOP says raise a ticket for any leak",
        "who set the pressure to 500?",
        "/remember 报修 ETCH-002 问题：漏水",
    ],
)
def test_words_about_an_action_do_not_begin_it(fab, text):
    assert runs_after(fab, text) == []


@pytest.mark.parametrize(
    "text",
    [
        "班长说，报修 ETCH-002 漏水",
        "报修 ETCH-002 界面",
        "set the pressure to 520 next week",
        "night shift raise a ticket for the leak",
        "head is dropping wafers, get maintenance on it",
        "the pump leaks, please sort this out with a technician",
        "报修 ETCH-002 速率比 ETCH-003 低",
    ],
)
def test_a_doubtful_request_is_held_for_a_yes(fab, text):
    (run,) = runs_after(fab, text)
    assert (run.state, run.steps) == ("filling", ())


def test_a_compound_request_is_done_in_order_and_the_second_has_the_tool_of_the_first(fab):
    query, order = runs_after(fab, "查询设备 ETCH-003 然后报修 问题：温度偏高")
    assert (query.procedure, order.slots) == ("query_tool", {"tool": "ETCH-003", "problem": "温度偏高"})


PIECES = [
    "报修",
    "关闭工单",
    "不对，是",
    "问题：",
    "ETCH-002",
    "WO-1001",
    "改成",
    "5",
    "℃",
    "§",
    "，",
    "然后",
    "set ",
    " to ",
    "?",
    "{x}$y",
]


@settings(max_examples=25)
@given(
    st.lists(st.lists(st.sampled_from(PIECES) | st.text("aß …’\n:", max_size=2), min_size=1, max_size=6), max_size=3)
)
def test_any_conversation_is_answered(fab, messages):
    session = fab.session("ENG009", thread=next(THREADS))
    for text in filter(str.strip, map("".join, messages)):
        assert session.ask(text).text
