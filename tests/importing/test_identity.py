import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import passdown

PLAIN, NUMBERED = "Date,Tool,Fault\n", "ID,Date,Tool,Fault\n"
LEAK, NOISE, JAM = "2025-03-02,ETCH-03,leak\n", "2025-03-05,CVD-02,noise\n", "2025-04-01,CMP-01,jam\n"


def counts(report):
    return report.added, report.updated, report.unchanged


def test_repeats_are_all_kept_and_an_overlapping_export_adds_only_what_is_new(load):
    assert counts(load(PLAIN + LEAK + LEAK + NOISE)) == (3, 0, 0)
    assert counts(load(PLAIN + JAM + LEAK + NOISE + LEAK + LEAK, "april.csv")) == (2, 0, 3)


@settings(max_examples=20)
@given(st.data(), st.lists(st.tuples(st.sampled_from(["", "1", "2"]), st.sampled_from([LEAK, NOISE, JAM])), min_size=1))
def test_any_rows_are_all_kept_and_known_again_in_any_order(open_store, write, data, rows):
    mem, lines = open_store(":memory:"), [f"{name},{rest}" for name, rest in rows]
    assert counts(mem.imports.add(write("a.csv", NUMBERED + "".join(lines)))) == (len(rows), 0, 0)
    some = data.draw(st.permutations(lines))[: data.draw(st.integers(1, len(lines)))]
    assert counts(mem.imports.add(write("b.csv", NUMBERED + "".join(some)))) == (0, 0, len(some))


def test_an_edited_row_is_a_new_version_of_its_memory(mem, load):
    load(f"{NUMBERED}1,{LEAK}2,{NOISE}")
    assert counts(load(f"{NUMBERED}1,{LEAK.replace('leak', 'leak fixed')}2,{NOISE}")) == (0, 1, 1)
    assert [each.text for each in mem.versions("1")] == ["leak", "leak fixed"]


def test_rows_that_share_an_id_keep_their_memories_through_edits_and_additions(mem, load):
    load(f"{NUMBERED}7,{NOISE}")
    assert counts(load(f"{NUMBERED}7,{LEAK}7,{NOISE}")) == (1, 0, 1)
    assert counts(load(f"{NUMBERED}7,{JAM}7,{LEAK.replace('leak', 'big leak')}")) == (1, 1, 0)
    assert [mem.get(ref).text for ref in ("7", "7#2", "7#3")] == ["noise", "big leak", "jam"]


def test_sheets_with_other_headers_or_sources_never_overwrite_each_other(load, stored):
    load(f"{NUMBERED}1,{LEAK}")
    load(f"ID,Date,Tool,Problem\n1,{NOISE}")
    load(f"{NUMBERED}1,{JAM}", source="line 2")
    assert [(each.ref, each.text) for each in stored()] == [("1", "leak"), ("1", "noise"), ("1", "jam")]


def test_replacing_most_rows_with_other_records_waits_for_consent(load, stored):
    load(f"{NUMBERED}1,{LEAK}2,{NOISE}")
    with pytest.raises(passdown.InvalidInput, match=r"replace 2 records.*--source.*--replace"):
        load(f"{NUMBERED}1,{NOISE}2,{JAM}")
    assert [each.text for each in stored()] == ["leak", "noise"]
    report = load(f"{NUMBERED}1,{NOISE}2,{JAM}", replace=True)
    assert (counts(report), "replaces most" in report.warnings[0]) == ((0, 2, 0), True)


def test_sheets_of_one_workbook_numbered_from_one_are_all_kept(mem, workbook):
    headers = ["ID", "Date", "Tool", "Fault"]
    path = workbook(A=[headers, [1, "2025-03-02", "CVD-02", "leak"]], B=[headers, [1, "2025-03-02", "CVD-02", "jam"]])
    assert [counts(mem.imports.add(path)) for _ in range(2)] == [(2, 0, 0), (0, 0, 2)]


def test_of_overlapping_exports_in_one_folder_the_later_holds_every_time(mem, write):
    write("2025-03.csv", f"{NUMBERED}1,{LEAK}")
    folder = write("2025-04.csv", f"{NUMBERED}1,{LEAK.replace('leak', 'leak fixed')}2,{JAM}").parent
    assert [counts(mem.imports.add(folder)) for _ in range(2)] == [(2, 0, 1), (0, 0, 3)]
    assert mem.get("1").text == "leak fixed"


@pytest.mark.parametrize("ids", [("", "", ""), ("ID,", "1,", "2,")])
def test_an_export_that_gains_a_column_updates_its_rows(load, stored, ids):
    load(f"{ids[0]}{PLAIN}{ids[1]}{LEAK}")
    wider = f"Hours,{ids[0]}{PLAIN}2,{ids[1]}{LEAK}3,{ids[2]}{JAM}"
    assert [counts(load(wider)) for _ in range(2)] == [(1, 1, 0), (0, 0, 2)]
    assert stored()[0].meta == {"Hours": 2}


def test_an_id_written_as_a_float_is_the_same_id(load):
    load(f"{NUMBERED}1001,{LEAK}")
    assert counts(load(f"{NUMBERED}1001.0,{LEAK}")) == (0, 0, 1)


def test_a_row_number_is_no_id(load):
    load(f"序号,{PLAIN}1,{LEAK}2,{NOISE}")
    assert load(f"序号,{PLAIN}1,{JAM}2,{NOISE}3,{LEAK}").added == 1


def test_a_corrected_map_updates_rows_and_does_not_double_them(load):
    load("Fault,Where\nleak,north\n")
    assert counts(load("Fault,Where\nleak,north\n", map={"asset": "Where"})) == (0, 1, 0)
