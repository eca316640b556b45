import pytest

from passdown.importing.limits import MAX_CELL

GOOD = "Date,Tool,Fault,Type,Cost\n" + "".join(
    f"2025-03-{day:02},ETCH-03,fault number {day} seen,CM,{day}.5\n" for day in range(1, 9)
)
LAST = "2025-04-01,CVD-02,door leak,CM,1\n"


@pytest.mark.parametrize(
    ("row", "reason", "text", "meta"),
    [
        ("2025-03-20,ETCH-03,hot, then cold,CM,7", "stray ',' in Fault", "hot, then cold", {"Type": "CM", "Cost": 7}),
        ("2025-03-20,ETCH-03,a, b, c,CM,7", "stray ',' in Fault", "a, b, c", {"Type": "CM", "Cost": 7}),
        ("2025-03-20,ETCH-03,can,t start,CM", "Cost is missing", "can,t start", {"Type": "CM"}),
        ("2025-03-20,ETCH-03,new pump,CM,1,200.50", "stray ',' in Cost", "new pump", {"Type": "CM", "Cost": 1200.5}),
        ("2025-03-20,ETCH-03,new pump,7", "Type was taken to be the missing", "new pump", {"Cost": 7}),
        ("2025-03-20,ETCH-03,new pu", "has 3 cells where the header has 5", "new pu", {}),
        ('2025-03-20,ETCH-03,"new pump,CM,7', "quote is never closed", '"new pump', {"Type": "CM", "Cost": 7}),
        ("2025-03-20,ETCH-03,new pump,CM,ask", "Cost is not a number", "new pump", {"Type": "CM", "Cost": "ask"}),
        ("2025-02-31,ETCH-03,new pump,,", "Date is not a date", "new pump", {"Date": "2025-02-31"}),
        ("2025-03-20,ETCH-03,,CM,7", "has no Fault", "Cost: 7\nType: CM", {"Type": "CM", "Cost": 7}),
    ],
)
def test_a_bad_row_is_reported_and_kept_and_spoils_no_other(load, stored, row, reason, text, meta):
    report = load(f"{GOOD}{row}\n{LAST}")
    (rejected,) = report.rejected
    assert (report.added, rejected.file, rejected.line, rejected.kept) == (10, "orders.csv", 10, True)
    assert reason in rejected.reason
    assert [(each.text, each.meta) for each in stored()[-2:]] == [
        (text, meta),
        ("door leak", {"Type": "CM", "Cost": 1}),
    ]


def test_between_two_texts_the_split_one_is_that_which_reads_on(load, stored):
    load("Problem,Action,Cost\nJam,Cleared the whole feed chute,1\nDoor leak, hinge side,Replaced seal,2\n")
    assert stored()[1].text == "Problem: Door leak, hinge side\nAction: Replaced seal"


def test_a_stray_quote_closed_by_an_inch_mark_does_not_swallow_the_rows_between(load):
    report = load(f'{GOOD}2025-03-20,ETCH-03,"new pump,CM,7\n{LAST}2025-04-02,CVD-02,hose of 3",CM,2\n')
    assert (report.added, [each.line for each in report.rejected]) == (11, [10])


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("Total,,,,44", "row of totals"),
        ("Checked by: ENG001,Shift: night,,,", "too little else"),
        ("Printed on the night shift", "too little else"),
        (f"2025-03-20,ETCH-03,{'x' * (MAX_CELL + 1)},CM,7", "the limit is 1,000,000"),
    ],
    ids=["totals", "signature", "footer", "huge"],
)
def test_what_is_no_record_is_reported_and_left_out(load, row, reason):
    report = load(f"{GOOD}{row}\n")
    assert (report.added, report.rejected[0].line, report.rejected[0].kept) == (8, 10, False)
    assert reason in report.rejected[0].reason


def test_a_bad_line_of_json_spoils_no_other(load):
    report = load('{"text": "leak"}\n{"text": \n[1]\n{"text": "noise"}\n', "a.jsonl")
    assert (report.added, [(each.line, each.kept) for each in report.rejected]) == (2, [(2, False), (3, False)])
