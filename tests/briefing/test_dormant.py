import pytest

from passdown.metabolism.merges import Merges


@pytest.fixture
def mem(open_store):
    return open_store(consolidate=False, controller=False)


def cited(brief):
    return sorted(citation.ref for citation in brief.citations)


def test_a_brief_leaves_out_dormant_records_and_says_how_many(mem, clock):
    mem.remember("ETCH-03 RF alarm", ref="kept")
    mem.remember("ETCH-03 window wiped", ref="faded", importance=0.01)
    mem.maintain()

    assert cited(mem.brief()) == ["kept"]
    assert "Dormant records of this period, not listed: 1." in mem.brief().text
    assert "1 条休眠记录" in mem.brief(language="zh").text
    then = clock.now
    clock.advance(days=2)
    assert cited(mem.brief(at=then)) == ["faded", "kept"]
    assert cited(mem.brief()) == []


def test_dormant_records_count_towards_a_recurrence_without_being_cited(mem):
    for day, importance in ((10, 0.01), (15, 0.01), (20, None)):
        mem.remember("ETCH-03 pump leak", at=f"2025-07-{day}", ref=str(day), importance=importance)
    mem.maintain()

    assert "pump leak: 3 times since 2025-07-10, last on 2025-07-20 [20, +2]" in mem.brief().text
    assert cited(mem.brief()) == ["20"]


def test_what_happened_again_is_listed_though_it_was_merged_into_an_earlier_record(mem):
    earlier, again = mem.remember("ETCH-03 RF alarm", at="2025-07-20"), mem.remember("ETCH-03 RF alarm", ref="again")
    mem._parts.one(Merges).merge([(again.id, earlier.id, False)])
    mem.maintain()

    assert mem.get(again).state == "dormant"
    assert cited(mem.brief()) == ["again"]


def test_open_work_is_listed_whatever_the_capacity(open_store):
    mem = open_store(capacity=1, consolidate=False)
    mem.remember_many({"text": f"ETCH-0{n} leak, waiting for parts", "ref": str(n)} for n in range(3))
    mem.maintain()

    assert len(list(mem.memories(state="active"))) == 1
    assert cited(mem.brief()) == ["0", "1", "2"]
