"""Sheets that were laid out for people to read: groups, subtotals, ditto marks and headers of two rows."""

import pytest

import passdown


@pytest.mark.parametrize("label", [",,P-1 Total", "Total for March,,", "本月合计,,", ",,ETCH-01 汇总"])
def test_a_subtotal_is_no_order_but_a_total_loss_is(load, stored, label):
    report = load(
        f"WO,Date,Asset,Description,Cost\n1,2025-03-02,P-1,leak,10\n{label},,30\n,,,Total loss of pressure,5\n"
    )
    assert [each.text for each in stored()] == ["leak", "Total loss of pressure"]
    assert [(each.line, each.reason) for each in report.rejected] == [(3, "is a row of totals, not a record")]


@pytest.mark.parametrize("heading", ["Asset: {},,", "设备编号：,{},"])
def test_rows_belong_to_the_asset_that_heads_their_group(load, stored, heading):
    first, second = heading.format("ETCH-01"), heading.format("Boiler")
    report = load(f"Date,Hours,Description\n{first}\n2025-03-02,1,leak\n{second}\n2025-03-02,1,leak\n")
    assert ([each.about for each in stored()], report.rejected) == ([("ETCH-01",), ("Boiler",)], [])


def test_a_machines_own_card_names_it_above_the_headers(load, stored):
    for tool in ("ETCH-01", "ETCH-02"):
        load(f"设备履历卡,,\n设备编号：{tool},,车间：一车间\n日期,故障现象,处理措施\n2025-03-02,漏油,更换密封\n")
    assert [each.about for each in stored()] == [("ETCH-01",), ("ETCH-02",)]


def test_a_ditto_mark_stands_for_the_cell_above(load, stored):
    report = load("日期,设备,故障,措施\n2025-03-02,ETCH-01,漏油,更换密封\n同上,同上,异响,紧固\n〃,〃,过热,Ditto\n")
    last = stored()[-1]
    assert (last.at.day, last.about, last.text, report.rejected) == (2, ("ETCH-01",), "故障: 过热\n措施: 紧固", [])


def test_rows_left_undated_are_pointed_out(load):
    report = load("Date,Tool,Problem\n2025-03-02,ETCH-01,leak\n,,noise\n,,heat\n")
    assert "undated (2, first on line 3)" in report.warnings[0]


@pytest.mark.parametrize(
    ("text", "mapped"),
    [
        ("年,月,日,设备,故障\n2025,3,2,ETCH-01,漏油\n", None),
        ("Day,Month,Year,Tool,Problem\n2,Mar,2025,ETCH-01,leak\n", None),
        ("Day,Month,Year,Tool,Problem\n2,3,25,ETCH-01,leak\n", None),
        ("J,M,T,Tool,Problem\n2025,3,2,ETCH-01,leak\n", {"date": ["J", "M", "T"]}),
    ],
)
def test_a_date_may_be_in_three_columns(load, stored, text, mapped):
    load(text, map=mapped)
    assert stored()[0].at.date().isoformat() == "2025-03-02"


def test_a_number_under_a_merged_equipment_header_is_the_asset_and_no_id(mem, workbook, stored):
    rows = [["序号", "设备信息", None, "故障情况", None], [None, "编号", "型号", "日期", "现象"]]
    rows += [[1, "10023", "X2", "2025-03-02", "漏油"], [2, "10023", "X2", "2025-03-05", "异响"]]
    mem.imports.add(workbook(edit=lambda book: book["Log"].merge_cells("A1:A2"), Log=rows))
    assert [(each.about, each.ref[:4]) for each in stored()] == [(("10023",), "row-")] * 2


def test_order_numbers_that_a_spreadsheet_rounded_overwrite_nothing(load, stored):
    load("WO,Date,Description\n2.02503E+11,2025-03-02,leak\n")
    report = load("WO,Date,Description\n2.02503E+11,2025-03-09,noise\n")
    assert [each.text for each in stored()] == ["leak", "noise"]
    assert "rounded" in report.rejected[0].reason


def test_even_one_record_replaced_by_another_is_pointed_out(load):
    load("No,Date,Problem\n1,2025-03-02,leak\n")
    assert "--source" in load("No,Date,Problem\n1,2025-04-09,noise\n").warnings[0]


def test_each_recipe_keeps_its_own_spec(mem, load):
    header = "Tool,Recipe,Parameter,Target,Unit\n"
    report = load(f"{header}ETCH-01,POLY,pressure,500,mTorr\nETCH-01,OXIDE,pressure,300,mTorr\n")
    held = {name: fact.value for name, fact in mem.facts.of("ETCH-01").items()}
    assert (held, report.rejected) == ({"POLY/pressure": "500 mTorr", "OXIDE/pressure": "300 mTorr"}, [])
    load(f"{header}ETCH-02,POLY,pressure,450,mTorr\n")
    assert mem.facts.get("ETCH-02", "pressure").value == "450 mTorr"


def test_a_spec_that_changes_under_its_old_date_is_called_a_correction(load):
    sheet = "Tool,Parameter,Value,Valid from\nETCH-01,pressure,{},2025-0{}-01\n".format
    reports = [load(sheet(*told)) for told in [(500, 1), (500, 1), (510, 1), (520, 2)]]
    assert [len(each.warnings) for each in reports] == [0, 0, 1, 0]
    assert "corrections" in reports[2].warnings[0]


def test_values_of_no_named_parameter_are_refused(load):
    with pytest.raises(passdown.InvalidInput, match="--map attribute=COLUMN"):
        load("Tool,Value,Unit,Valid from\nETCH-01,500,mTorr,2025-01-01\n")


def test_a_filter_on_all_assets_names_none(load, stored):
    load("Asset: All,,\nDate,Hours,Description\n2025-03-02,1,leak\n")
    assert stored()[0].about == ()


def test_versions_and_small_specs_read_as_written(mem, load):
    load("Tool,Parameter,Value,Unit\nETCH-01,firmware,1.10,\nETCH-01,base pressure,0.00005,Torr\n")
    assert {fact.value for fact in mem.facts.of("ETCH-01").values()} == {"1.10", "0.00005 Torr"}
