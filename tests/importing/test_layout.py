import pytest

import passdown


@pytest.mark.parametrize(
    ("headers", "roles"),
    [
        ("Work Order No.,Reported,Equipment ID,Description", "id date asset text"),
        ("工单号,报修时间,设备编号,故障现象", "id date asset text"),
        ("ticket_id,created_at,machine_name,long_text", "id date asset text"),
        ("OrderNumber,ActStartDate,MainAsset,ShortText", "id date asset text"),
        ("单号 WO,日期 Date,机台 Tool,描述 Description", "id date asset text"),
        ("Ref,Due date,Equipment name,Summary", "id date asset text"),
        ("Technician ID,Date raised,Asset,Fault description", "meta date asset text"),
        ("a,b,c,d", "id date asset text"),
    ],
)
def test_columns_are_guessed_from_headers_or_values(load, headers, roles):
    who = "ENG001" if headers.startswith("Technician") else "WO-1001"
    rows = (
        f"{who},2025-03-02,ETCH-03,pressure alarm at pump down\n{who[:-1]}2,2025-03-04,ETCH-03,valve stuck open again\n"
    )
    columns = load(f"{headers}\n{rows}").files[0].columns
    assert [next(role for role in columns if name in columns[role]) for name in headers.split(",")] == roles.split()


@pytest.mark.parametrize(
    ("closed", "began"), [("Closed date", "Start"), ("ACTFINISH", "REPORTDATE"), ("完成日期", "发生时间")]
)
def test_the_day_it_happened_is_preferred_to_the_day_it_was_closed(load, stored, closed, began):
    load(f"{closed},{began},Text\n2025-03-09,2025-03-02,leak\n")
    assert (stored()[0].at.day, stored()[0].meta) == (2, {closed: "2025-03-09"})


def test_dates_without_a_year_are_not_passed_over_in_silence(load):
    assert "日期 holds no full dates" in load("日期,描述\n3月2日,漏水\n").warnings[0]


def test_several_text_columns_are_all_kept_with_the_problem_first(load, stored):
    load("Action,Notes,Problem,Tool\nreplaced valve,,pressure high,ETCH-03\n")
    assert stored()[0].text == "Problem: pressure high\nAction: replaced valve"


def test_a_date_and_an_asset_are_optional(load, stored):
    load("Description\nleak at the door, again\nnoisy fan\n")
    assert [(each.text, each.dated) for each in stored()] == [("leak at the door, again", False), ("noisy fan", False)]


def test_the_asset_comes_first_as_spelt_and_lots_follow_but_people_and_labels_do_not(load, stored):
    load("Lot,Type,Owner,Machine,Text\nLot-A1234,PM01,ENG001,big press,scratch seen after CVD-02\n")
    assert stored()[0].about == ("big press", "Lot-A1234", "CVD-02")
    assert stored()[0].meta == {"Lot": "Lot-A1234", "Type": "PM01", "Owner": "ENG001"}


def test_a_date_and_a_time_in_two_columns_are_joined(load, stored):
    load("Date,Time,Repair time,Text\n2025-03-02,2:30 PM,1.5,leak\n")
    assert (stored()[0].at.isoformat(), stored()[0].meta) == ("2025-03-02T14:30:00+08:00", {"Repair time": 1.5})


def test_a_map_overrides_the_guess_by_header_or_number(load, stored):
    load(
        "Date,x,y,z,Secret\n2025-03-02,7,north,hums,s3\n",
        map={"id": "x", "asset": "3", "text": ["Z"], "date": "", "skip": "secret"},
    )
    (memory,) = stored()
    assert (memory.ref, memory.about, memory.text, memory.dated) == ("7", ("north",), "hums", False)
    assert memory.meta == {"Date": "2025-03-02"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"map": {"text": "Nope"}}, "no column 'Nope'; it has Date, Text"),
        ({"map": {"colour": "Text"}}, "must be one of id, date"),
        ({"map": {"date": ["Date", "Text"]}}, "only one column"),
        ({"encoding": "klingon"}, "unknown encoding"),
        ({"decimal": ";"}, "decimal must be"),
        ({"colour": "red"}, "no option 'colour'"),
    ],
)
def test_a_wrong_option_is_refused_with_what_would_be_right(load, options, message):
    with pytest.raises(passdown.InvalidInput, match=message):
        load("Date,Text\n2025-03-02,leak\n", **options)


def test_a_sheet_without_headers_loses_no_row(load, stored):
    report = load("2025-03-02,ETCH-03,pump fault\n2025-03-04,CVD-02,door will not close\n")
    assert [(each.at.day, each.about[0], each.text) for each in stored()] == [
        (2, "ETCH-03", "pump fault"),
        (4, "CVD-02", "door will not close"),
    ]
    assert "no row of headers" in report.warnings[0]


def test_a_pack_adds_its_own_header_words(open_store, write):
    pack = write("pack/pack.toml", 'extends = "general"\n[columns]\nasset = ["Anlage"]\ntext = ["Befund"]\n').parent
    report = open_store(pack=pack).imports.add(write("a.csv", "Anlage,Befund\nPresse,undicht\n"))
    assert report.files[0].columns == {"asset": ["Anlage"], "text": ["Befund"]}
