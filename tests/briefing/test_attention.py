import pytest


def open_refs(mem, **options):
    return [item.citation.ref for tool in mem.brief(**options).tools for item in tool.open]


def recurring(mem):
    return [(found.fault, len(found.items)) for tool in mem.brief().tools for found in tool.recurring]


@pytest.mark.parametrize(
    "meta", [{"status": "open"}, {"Status": "In Progress"}, {"WO_STATUS": "ON_HOLD"}, {"工单状态": "处理中"}]
)
def test_an_open_status_counts_long_after(mem, note, meta):
    note("ETCH-03 chiller", days=400, ref="old", meta=meta)
    assert open_refs(mem) == ["old"]


def test_a_status_outranks_the_wording(mem, note):
    note("ETCH-03 chiller: waiting for parts", days=2, meta={"status": "Closed"})
    note("CVD-07 heater replaced", days=2, ref="open", meta={"status": "open"})
    assert open_refs(mem) == ["open"]


@pytest.mark.parametrize(
    ("text", "is_open"),
    [
        ("chiller leak, waiting for parts", True),
        ("replaced the valve, still leaking", True),
        ("valve not fixed", True),
        ("leak temporarily repaired", True),
        ("冷却机漏水，等待备件", True),
        ("更换阀门后压力未恢复", True),
        ("waiting for parts; parts arrived, valve replaced", False),
        ("等待备件，到货后已更换", False),
        ("no follow-up needed", False),
        ("无需跟进", False),
        ("door won't open", False),
        ("spending review", False),
    ],
)
def test_the_wording_says_what_is_open(mem, note, text, is_open):
    note(f"ETCH-03 {text}", days=60, ref="WO-1")
    assert open_refs(mem) == ["WO-1"] * is_open


@pytest.mark.parametrize(
    ("first", "later", "closed"),
    [
        ("chiller leak, waiting for parts", "ETCH-03 chiller hose replaced", True),
        ("chiller leak, waiting for parts", "WO-1001 closed", True),
        ("chiller leak, waiting for parts", "ETCH-03 back to normal", True),
        ("door sticks, waiting for an actuator", "ETCH-03 actuator fitted", True),
        ("冷却机漏水，等待备件", "ETCH-03 冷却机已修复", True),
        ("冷却机漏水，等待备件", "ETCH-03 chiller repaired", True),
        ("chiller leak, waiting for parts", "ETCH-30 chiller hose replaced", False),
        ("chiller leak, waiting for parts", "WO-10011 closed", False),
        ("chiller leak, waiting for parts", "ETCH-03 chiller not repaired", False),
        ("chiller leak, waiting for parts", "ETCH-03 chiller leak seen again", False),
        ("chiller leak, waiting for parts", "ETCH-03 daily inspection done", False),
        ("pump leak, pending", "ETCH-03 pump noise fixed", False),
        ("pressure alarm, pending", "ETCH-03 RF alarm fixed", False),
        ("L/H lift cylinder leak, on order", "ETCH-03 right lift cylinder replaced", False),
        ("pump 1 noisy, awaiting parts", "ETCH-03 pump 2 replaced", False),
    ],
)
def test_only_a_later_record_of_the_same_work_closes_it(mem, note, first, later, closed):
    note(f"ETCH-03 {first}", days=9, ref="WO-1001")
    note(later, days=3)
    assert ("WO-1001" not in open_refs(mem)) == closed


def test_a_past_brief_shows_what_was_open_then_and_an_earlier_repair_closes_nothing(mem):
    mem.remember("ETCH-03 chiller replaced", at="2025-05-01")
    mem.remember("ETCH-03 chiller leak, waiting for parts", at="2025-06-01", ref="WO-1")
    mem.remember("ETCH-03 chiller repaired", at="2025-06-20")
    assert open_refs(mem, at="2025-06-10") == ["WO-1"]
    assert open_refs(mem) == []


def test_an_open_status_outlasts_other_work_on_the_part_but_not_the_repair(mem, note):
    note("ETCH-03 chiller leak", days=9, ref="WO-1", meta={"status": "open"})
    note("ETCH-03 chiller filter replaced", days=5, meta={"status": "closed"})
    assert open_refs(mem) == ["WO-1"]
    note("ETCH-03 chiller leak: new hose", days=2, meta={"status": "closed"})
    assert open_refs(mem) == []


def test_a_new_version_of_an_order_closes_it(mem, note):
    note("ETCH-03 chiller", days=5, ref="WO-1", meta={"status": "open"})
    assert open_refs(mem) == ["WO-1"]
    note("ETCH-03 chiller", days=5, ref="WO-1", meta={"status": "closed"})
    assert open_refs(mem) == []


@pytest.mark.parametrize(
    ("texts", "fault"),
    [
        (["pressure alarm at 560 mTorr", "压力告警，更换阀门", "chamber pressure alarm again"], "pressure alarm"),
        (["Oil leak at the pump", "leaking oil", "repair oil leak"], "Oil leak"),
        (["传片臂异响", "传片臂异响，已润滑", "传片臂又有异响"], "传片臂异响"),
        (["replace door seal", "door seal replaced", "replaced the door seal"], "replace door seal"),
        (["alarm E101", "E101 alarm", "alarm E101 again"], "alarm E101"),
        (["routine check\nAction: found a helium leak"] * 3, "found a helium leak"),
    ],
)
def test_one_fault_in_several_wordings_recurs(mem, note, texts, fault):
    for days, text in enumerate(texts):
        note(f"ETCH-03 {text}", days=days * 5 + 1)
    assert recurring(mem) == [(fault, 3)]


@pytest.mark.parametrize(
    "texts",
    [
        ["helium leak", "helium leak", "no helium leak found"],
        ["氦气泄漏", "氦气泄漏", "未发现氦气泄漏"],
        ["pressure alarm", "RF alarm", "door alarm"],
        ["bucket tooth missing", "bucket pin missing", "bucket shroud missing"],
        ["Problem: preventive maintenance\nAction: done"] * 3,
        ["问题: 例行真空检漏\n处理: 未发现泄漏"] * 3,
        ["Lot-A1234 刻蚀：压力 520 mTorr"] * 3,
    ],
)
def test_denials_other_faults_and_routine_work_do_not_recur(mem, note, texts):
    for days, text in enumerate(texts):
        note(text, about="ETCH-03", days=days * 5 + 1)
    assert recurring(mem) == []


def test_identical_rows_other_tools_and_old_faults_do_not_add_up(mem, note):
    for ref in "123":
        note("ETCH-03 helium leak", hours=1, ref=ref)
    note("ETCH-03 helium leak", days=2)
    note("ETCH-30 helium leak", days=3)
    note("ETCH-03 helium leak", days=31)
    assert recurring(mem) == []
    assert "helium leak (3 identical rows) [1]" in mem.brief().text
    note("ETCH-03 helium leak", days=29)
    assert recurring(mem) == [("helium leak", 3)]


@pytest.mark.parametrize(
    ("column", "no", "yes"), [("是否解决", "否", "是"), ("Done", "N", "Y"), ("closed", False, True)]
)
def test_a_column_of_yes_and_no_says_what_is_open(mem, column, no, yes):
    mem.remember("ETCH-03 door leak", at="2025-03-01", ref="left", meta={column: no})
    mem.remember("ETCH-03 pump noise, waiting for parts", at="2025-03-02", meta={column: yes})
    assert [item.citation.ref for tool in mem.brief().tools for item in tool.open] == ["left"]
