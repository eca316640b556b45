import pytest

LONG = (
    "Tool,Parameter,Value,Unit,Valid from\n"
    "ETCH-03,pressure,520,mTorr,2025-05-01\nETCH-03,pressure,500,mTorr,2025-01-01\n"
)


def values(mem, subject, **when):
    return {name: fact.value for name, fact in mem.facts.of(subject, **when).items()}


def test_the_long_form_gives_a_history_of_facts_with_their_lines(mem, load, stored):
    assert load(LONG, "specs.csv").added == 2
    assert mem.facts.get("ETCH-03", "pressure", at="2025-03-01").value == "500 mTorr"
    fact = mem.facts.get("ETCH-03", "pressure")
    assert (fact.value, str(fact.location), stored()) == ("520 mTorr", "specs.csv:2", [])
    assert load(LONG, "again.csv").unchanged == 2


@pytest.mark.parametrize(
    "sheet",
    [
        "Tool,pressure (mTorr),gas,zones\nETCH-03,500.0,CF4,2\nCVD-02,,SiH4,3\n",
        "机台,pressure（mTorr）,gas,zones\nETCH-03,500,CF4,2\n",
        "Tool,pressure_mtorr,gas,zones\nETCH-03,500,CF4,2\n",
        "Tool,pressure,gas,zones\n,mTorr,-,\nETCH-03,500,CF4,2\n",
        "Tool,pressure,gas,zones\nETCH-03,500 mTorr,CF4,2\n",
        "设备编号,参数名称,标准值,单位\nETCH-03,pressure,500,mTorr\nETCH-03,gas,CF4,\nETCH-03,zones,2,-\n",
        "Parameter,Unit,CVD-02,ETCH-03\npressure,mTorr,9,500\ngas,,SiH4,CF4\nzones,,,2\n",
        "Tool,Spec,Value\nETCH-03,pressure,500 mTorr\n,gas,CF4\n,zones,2\n",
        "subject,attribute,value\nETCH-03,pressure (mTorr),500\nETCH-03,gas,CF4\nETCH-03,zones,2\n",
    ],
)
def test_wide_and_long_forms_give_the_same_facts(mem, load, sheet):
    load(sheet)
    assert values(mem, "ETCH-03") == {"pressure": "500 mTorr", "gas": "CF4", "zones": 2}


def test_limits_and_notes_are_not_lost(mem, load):
    load("Tool,Parameter,Target,Min,Max,Unit,Note\nETCH-03,pressure,500,480,520,mTorr,after season\n")
    assert values(mem, "ETCH-03") == {
        "pressure": "500 mTorr",
        "pressure Min": "480 mTorr",
        "pressure Max": "520 mTorr",
        "pressure Note": "after season",
    }


def test_a_changed_undated_spec_takes_effect_now_and_can_be_undone(mem, load, clock):
    load("Tool,pressure (mTorr),power (W)\nETCH-03,500,800\n")
    clock.advance(days=2)
    report = load("Tool,pressure (mTorr),power (W)\nETCH-03,510,800\n")
    assert (report.added, report.updated, report.unchanged) == (0, 1, 1)
    assert [values(mem, "ETCH-03", at=at)["pressure"] for at in ("2025-07-24", None)] == ["500 mTorr", "510 mTorr"]
    mem.imports.undo()
    assert values(mem, "ETCH-03") == {"pressure": "500 mTorr", "power": "800 W"}


def test_brackets_that_hold_no_unit_are_part_of_the_name(mem, load):
    load("Tool,Parameter,Value,Unit\nETCH-03,flow (Ar),50,sccm\nETCH-03,flow (O2),5,\n")
    assert values(mem, "ETCH-03") == {"flow (Ar)": "50 sccm", "flow (O2)": 5}


def test_a_sheet_named_after_a_tool_holds_its_specs(mem, workbook):
    mem.imports.add(workbook(**{"ETCH-03": [["Parameter", "Value", "Unit"], ["pressure", 1.234, "Torr"]]}))
    assert values(mem, "ETCH-03") == {"pressure": "1.234 Torr"}


def test_phone_numbers_stay_text(mem, load):
    load("User,name,phone\nENG001,Day shift,5550100\n")
    assert values(mem, "ENG001") == {"name": "Day shift", "phone": "5550100"}


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("ETCH-03,pressure,999,mTorr,2025-05-01", "but 520 mTorr at orders.csv:2"),
        ("ETCH-03,pressure,999,mTorr,next week", "not a date"),
        ("ETCH-03,pressure,#REF!,mTorr,2025-06-01", "spreadsheet's error"),
        ("ETCH-03,pressure,9,99,mTorr,2025-06-01", "stray"),
        (",pressure,999,mTorr,2025-06-01", "Tool is empty"),
    ],
)
def test_a_doubtful_row_makes_no_fact(mem, load, row, reason):
    (rejected,) = load(f"{LONG}{row}\n").rejected
    assert (rejected.line, rejected.kept, values(mem, "ETCH-03")) == (4, False, {"pressure": "520 mTorr"})
    assert reason in rejected.reason


@pytest.mark.parametrize(
    "sheet",
    [
        "Date,Tool,Lot,Pressure (mTorr)\n2025-03-02,ETCH-03,Lot-A1234,520\n",
        "Date,Tool,Pressure (mTorr)\n2025-03-02,ETCH-03,520\n",
        "Date,Tool,Lot,Parameter,Value,Unit\n2025-03-02,ETCH-03,Lot-A1234,Pressure,520,mTorr\n",
        "Time,Tool,Parameter,Value,Unit\n2025-03-02 14:30,ETCH-03,Pressure,520,mTorr\n",
    ],
)
def test_dated_readings_are_episodes_and_never_specs(mem, load, stored, sheet):
    load(sheet)
    assert (values(mem, "ETCH-03"), stored()[0].kind) == ({}, "episode")
    assert "Pressure: 520 mTorr" in stored()[0].text.splitlines()


def test_the_caller_can_say_what_a_sheet_holds(mem, load):
    load("Date,Tool,Pressure (mTorr)\n2025-03-02,ETCH-03,520\n", kind="specs")
    assert mem.facts.get("ETCH-03", "pressure").valid_from.day == 2
