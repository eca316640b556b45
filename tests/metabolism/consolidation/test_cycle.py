import io
import random
import subprocess
from datetime import date, timedelta

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import passdown
from passdown.metabolism.consolidation.consolidation import Consolidation
from passdown.metabolism.consolidation.relating import Relating
from tests.storage.test_costs import rows_read  # noqa: F401

TABLES = ("links", "series", "filings", "unsettled", "summarised", "link_decisions")
TEXTS = [
    "ETCH-03 RF alarm",
    "RF alarm on ETCH-03",
    "ETCH-03 RF alarm, retuned the matcher",
    "ETCH-03 RF alarm cleared",
    "ETCH-03 pressure is 25 mTorr",
    "ETCH-03 pressure is 26 mTorr",
    "ETCH-03 pressure changed to 28 mTorr",
    "ETCH-03 pressure setpoint is 25 mTorr",
]


def outcome(mem):
    """All that consolidation concluded and that has an effect, by ref."""
    deciding = ("repeats", "superseded_by", "conflicts_with")
    return (
        {(each.ref, link.relation, link.other.ref) for each in mem.memories() for link in mem.links.of(each, deciding)},
        {each.ref for each in mem.memories(state="retired", kind="episode")},
        {each.text for each in mem.memories(source="consolidation") if each.state != "retired"},
    )


@settings(max_examples=5, phases=[Phase.generate])
@given(st.integers(0, 10**6))
def test_following_every_change_ends_where_one_cycle_over_the_result_does(seed):
    found = []
    for stepwise in (True, False):
        chance = random.Random(seed)
        with passdown.open(":memory:", pack="fab") as mem:
            for _ in range(22):
                ref, roll = f"r{chance.randrange(12)}", chance.random()
                mem.remember(chance.choice(TEXTS), at=f"2025-03-0{chance.randint(1, 4)}", ref=ref)
                if roll < 0.1:
                    mem.erase(ids=ref)
                if stepwise and roll < 0.7:
                    mem.maintain()
            mem.maintain()
            found.append(outcome(mem))
    assert found[0] == found[1]


def test_a_restored_store_comes_to_the_same_and_writes_nothing(mem, open_store):
    mem.remember_many({"text": text, "at": f"2025-03-0{1 + n // 2}", "ref": f"r{n}"} for n, text in enumerate(TEXTS))
    mem.remember_many({"text": TEXTS[2], "at": f"2025-03-1{n}"} for n in range(3))
    mem.maintain()
    mem.export(exported := io.StringIO())
    copy = open_store(tenant="copy")
    head = copy.restore(io.StringIO(exported.getvalue()))
    copy.maintain()
    assert all(outcome(mem))
    assert outcome(copy) == outcome(mem)
    assert [event.kind for event in copy.ledger.events(after=head.seq)] == []


def private_history(mem):
    said = [{"text": "ETCH-03 zanzibar alarm, replaced the zanzibar", "at": f"2025-03-0{n}"} for n in range(1, 5)]
    said += [{"text": f"My phone number is 1380013800{n}", "at": f"2025-03-0{n}"} for n in (1, 2)]
    return mem.remember_many(each | {"user": "ENG777"} for each in said)


def test_nothing_derived_from_an_erased_user_is_left(mem, sql, tmp_path):
    shared = mem.remember("power dip")
    mem.links.add(private_history(mem)[0], "caused_by", shared, author="ENG777")
    assert mem.maintain().counts.keys() >= {"insights", "superseded"}
    mem.erase(ids=shared, user="ENG777")
    assert {table: sql(f"SELECT * FROM {table}") for table in TABLES} == {table: [] for table in TABLES}
    # Read by another process: closing a SQLite file in this one would drop its locks.
    grep = ["grep", "-rlaiE", "zanzibar|ENG777|1380013800", tmp_path]
    assert subprocess.run(grep, capture_output=True, check=False).stdout == b""
    assert mem.ledger.verify().ok


def test_an_erasure_in_the_middle_of_a_cycle_is_not_undone_by_it(mem, open_store, sql, monkeypatch):
    private_history(mem)
    other, links, pending = open_store(), Relating.links, ["ENG777"]

    def erasing_meanwhile(relating):
        found = links(relating)
        if pending:
            other.erase(user=pending.pop())
        return found

    monkeypatch.setattr(Relating, "links", erasing_meanwhile)
    mem.maintain()
    assert not pending
    assert [row for table in TABLES for row in sql(f"SELECT * FROM {table}")] == []


def test_a_cycle_that_is_cut_short_is_finished_by_the_next(quick, monkeypatch):
    old, _ = (quick.remember(f"ETCH-03 owner is ENG00{n}", at=f"2025-0{n}-01") for n in (1, 2))
    with monkeypatch.context() as patch:
        patch.setattr(Relating, "links", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            quick.maintain()
    quick.maintain()
    assert quick.get(old).state == "retired"


def test_a_cycle_reads_no_more_in_a_store_with_a_longer_history(mem, backend, sql, rows_read):  # noqa: F811
    def write(days):
        mem.remember_many(
            {"text": TEXTS[n % 8].replace("03", f"0{n % 3}"), "at": date(1990, 1, 1) + timedelta(n)} for n in days
        )

    costs = []
    part = mem._parts.one(Consolidation)
    for start, end in ((0, 120), (145, 960)):
        write(range(start, end))
        part.maintain()
        if backend == "postgresql":  # as autovacuum would; until then it keeps the plans made for a tiny table
            sql("ANALYZE")
        write(range(end, end + 25))
        rows_read.clear()
        part.maintain()
        costs.append(sum(rows_read))
    assert 0 < costs[1] < min(2 * costs[0], 25 * 1000)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("reflect_times = 'three'", "reflect_times must be a number"),
        ("changed = ['(']", "changed must be valid patterns"),
        ("changed = ['x is y']", "groups subject and value"),
        ("same = { a = 'b' }", "same.a must be a list of strings"),
        ("text = { en = { day = 5 } }", "text.en.day must be a string"),
    ],
)
def test_a_malformed_pack_is_reported_by_name(tmp_path, table, message):
    (tmp_path / "pack.toml").write_text(f"extends = 'general'\n[consolidation]\n{table}\n")
    with passdown.open(":memory:", pack=tmp_path) as mem:
        mem.remember("pump leak")
        assert message in mem.maintain().skipped["consolidation"]


def test_a_pack_without_the_table_and_texts_of_any_shape_are_consolidated(tmp_path):
    (tmp_path / "pack.toml").write_text("")
    odd = ["$name {0} %s", "?", "x is " * 50_000, "为" * 399, "a = " * 99, "İ leak", "due to", "1" * 300]
    with passdown.open(":memory:", pack=tmp_path) as mem:
        times = ("0001-01-01", "2025-01-01", "9999-12-31")
        mem.remember_many({"text": text, "about": "P", "at": at} for text in odd for at in times)
        old, _ = (mem.remember(f"speed set to {n} rpm", about="P", at=f"2025-0{n}-01") for n in (1, 2))
        mem.maintain()
        assert mem.get(old).state == "retired"
