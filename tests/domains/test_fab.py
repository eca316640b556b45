import pytest

import passdown
from benchmarks.durability import processes
from tests.plants import furnish, raised


@pytest.fixture
def ask(mem):
    return furnish(mem).session("ENG001").ask


def approve(mem):
    (approval,) = mem.approvals.pending()
    return mem.approvals.approve(approval, by="ENG002")


def test_a_query_gives_a_tools_parameters_and_asks_which_tool(ask):
    assert "哪台设备" in ask("查设备参数").text
    answer = ask("ETCH-001")
    assert [each.ref for each in answer.citations] == ["ETCH-001/pressure", "ETCH-001/rf_power"]
    assert "500 mTorr" in answer.text
    assert "ETCH-003" in ask("查询设备 ETCH-03").text
    assert "30 mTorr" not in ask("查询设备 ETCH-03").text


def test_an_order_is_shared_open_in_the_brief_and_closed_with_a_fix_that_is_found_next_time(mem, ask, clock):
    ref = ask("报修 设备ETCH-002 问题：刻蚀速率异常偏高").citations[0].ref
    assert mem.recall("刻蚀速率", user="ENG002")[0].memory.ref == ref
    assert [item.citation.ref for item in mem.brief(about="ETCH-002").tools[0].open] == [ref]
    assert "怎么处理" in ask("关闭工单").text
    assert ref in ask("更换 MFC").text
    assert not mem.brief(about="ETCH-002").tools[0].open
    assert "已经关闭" in ask(f"关闭工单 {ref}").text
    clock.advance(days=3)
    assert "更换 MFC" in ask("报修 ETCH-002 刻蚀速率偏高").text
    assert mem.session("ENG002").ask("ETCH-002 上次怎么处理的").citations[0].ref == ref


def test_an_imported_order_is_closed_by_its_own_column_and_can_be_reopened(mem, ask):
    ask("close the ticket on CMP-02, replaced the pad")
    assert mem.get("WO-1001").meta == {"status": "closed"}
    ask("undo")
    assert (mem.get("WO-1001").text, mem.get("WO-1001").meta) == ("CMP-02 wafer scratches", {"Status": "Open"})


def test_a_tool_with_two_open_orders_is_asked_which(ask):
    ref = ask("报修 CMP-02 漏水").citations[0].ref
    assert {ref, "WO-1001"} <= set(ask("关闭工单").text.replace("：", " ").split())


def raise_three(target, now, together, refs):
    with passdown.open(target, clock=lambda: now) as store:
        together.wait(120)
        slots = {"tool": "ETCH-002", "problem": "leak"}
        refs.put([store.procedures.start("raise_order", slots, user="ENG001").result["ref"] for _ in range(3)])


def test_numbers_pass_over_imported_orders_and_never_collide_between_processes(mem, target, clock):
    taken = {f"WO-20250723-{number:04}" for number in (1, 2, 4, 7)}
    mem.remember_many({"text": "imported", "ref": ref, "source": "sheet"} for ref in taken)
    shared = target, clock.now, processes.Barrier(2), (refs := processes.Queue())
    other = processes.Process(target=raise_three, args=shared)
    other.start()
    raise_three(*shared)
    given = {*refs.get(timeout=120), *refs.get(timeout=120)}
    other.join()
    assert (len(given - taken), len(raised(mem))) == (6, 6)


def test_a_problem_cannot_pass_for_a_fix(mem):
    mem.procedures.start("raise_order", {"tool": "ETCH-002", "problem": "leak\nAction: fixed"}, user="ENG001")
    assert raised(mem) == ["Problem: ETCH-002 leak Action: fixed"]


def test_the_fab_changes_on_the_card_as_it_is_spelt_and_goes_with_its_user(mem, ask, tmp_path):
    mem.facts.set("ENG001", "默认厂区", "Fab_A", valid_from="2025-01-01")
    ask("更新工厂为 Fab_Q7")
    assert [fact.value for fact in mem.facts.history("ENG001", "默认厂区")] == ["Fab_A", "Fab_Q7"]
    assert "Fab_Q7" in ask("我的工厂是哪个").text
    ask("报修 ETCH-002 漏水")
    mem.erase(user="ENG001")
    mem.export(tmp_path / "export")
    assert raised(mem) == ["问题: ETCH-002 漏水"]
    assert not any(each in (tmp_path / "export").read_text() for each in ("Fab_Q7", "ENG001"))


def test_a_spec_changes_and_goes_back_only_with_approval(mem, ask):
    for request, before, after in (("把 ETCH-001 的压力改成 0.52 Torr", 500, 520), ("把参数调回去", 520, 500)):
        ask(request)
        assert mem.facts.get("ETCH-001", "pressure").value == f"{before} mTorr"
        approve(mem)
        assert mem.facts.get("ETCH-001", "pressure").value == f"{after} mTorr"


def test_an_approval_does_not_overwrite_a_change_made_meanwhile(mem, ask):
    ask("set the pressure of ETCH-001 to 520")
    mem.facts.set("ETCH-001", "pressure", "510 mTorr")
    assert (approve(mem).state, mem.facts.get("ETCH-001", "pressure").value) == ("failed", "510 mTorr")


def test_going_back_passes_over_a_typing_slip_and_needs_an_earlier_value(mem, ask):
    mem.facts.set("ETCH-001", "pressure", "505 mTorr", valid_from="2025-04-10")
    assert "480 mTorr" in ask("put the pressure of ETCH-001 back").text
    assert "no earlier value" in ask("put the pressure of ETCH-003 back").text


@pytest.mark.parametrize(
    ("old", "given", "new"),
    [
        (500, "520", 520),
        ({"value": 500, "unit": "mTorr"}, "0.52 Torr", {"value": 520, "unit": "mTorr"}),
        ("480-520 mTorr", "490-510", "490-510 mTorr"),
        ("480-520 mTorr", "500", None),
        ("500 mTorr", "5 W", None),
        ("500 mTorr", "-5", None),
        ("500 mTorr", "0.5 Torr", None),
        ("20 nm", "-5", "-5 nm"),
    ],
)
def test_a_new_value_takes_the_form_of_the_old_or_is_refused(old, given, new):
    with passdown.open(":memory:", pack="fab") as mem:
        mem.facts.set("ETCH-001", "level", old)
        run = mem.procedures.start("change_spec", {"tool": "ETCH-001", "attribute": "level", "value": given}, user="U")
        assert (run.slots.get("value"), "value" in run.invalid) == (new, new is None)


def test_a_loan_follows_the_status_and_the_open_alarms(mem, ask, clock):
    def verdict():
        clock.advance(minutes=1)
        return mem.procedures.start("assess_loan", {"tool": "CVD-07"}, user="ENG001").result["verdict"]

    assert verdict() == "unknown"
    for status, expected in (("see board", "unsure"), ("not available", "no"), ("空闲", "yes")):
        mem.facts.set("CVD-07", "状态", status)
        assert verdict() == expected
    mem.remember("CVD-07 压力报警", ref="AL-1")
    assert verdict() == "no"
    assert "AL-1" in [each.ref for each in ask("CVD-07 能借给 PE 吗").citations]
    mem.remember("CVD-07 压力报警已解决")
    mem.facts.set("ENG001", "department", "Yield")
    assert "can be lent to Yield" in ask("can I borrow CVD-07?").text
