from datetime import timedelta

import pytest

import passdown
from passdown import demo


def test_the_demo_is_a_year_of_a_dozen_tools_all_marked_synthetic(mem, clock):
    built = demo.build(mem)
    records = list(mem.memories())
    orders = [memory for memory in records if memory.ref.startswith("WO-")]
    assert built.orders == len(orders) > 500
    assert built.tools == len({order.about[0] for order in orders}) == 12
    assert clock.now - timedelta(days=366) < min(order.at for order in orders) < clock.now - timedelta(days=355)
    assert max(memory.at for memory in records) <= clock.now
    assert {order.text.split(":")[0] for order in orders} == {"问题", "Problem"}
    assert {memory.source for memory in records} == {"synthetic demo"}
    assert all("合成" in each.text or "Synthetic" in each.text for each in records if each.kind == "knowledge")
    assert mem.ledger.verify().ok


@pytest.mark.parametrize(
    ("today", "march"),
    [("2025-07-23T10:00", 2025), ("2026-03-31T23:00", 2025), ("2026-04-01T00:00", 2026), ("2028-02-29T06:00", 2027)],
)
def test_the_story_holds_on_any_day(mem, clock, today, march):
    clock.set(today)
    demo.build(mem)
    assert mem.facts.get("ETCH-001", "pressure").value == "500 mTorr"
    assert {mem.facts.get("ETCH-001", "pressure", at=f"{march}-03-{day}").value for day in ("01", "31")} == {
        "480 mTorr"
    }
    assert mem.facts.get("ETCH-002", "pressure").value == "450 mTorr"
    assert mem.facts.get("ETCH-002", "pressure", at=clock.now + timedelta(days=7)).value == "460 mTorr"
    assert [fact.corrected for fact in mem.facts.history("CVD-07", "temperature")] == [False, True, False]
    assert mem.recall("压力报警", about="EQP-01", kind="episode", order="latest")[0].memory.ref.endswith("-8841")
    assert "压力 520 mTorr" in mem.recall(about=["Lot-A1234", "ETCH-001"])[0].memory.text
    sops = {hit.memory.ref for hit in mem.recall("SOP", about="3号刻蚀机", kind="knowledge")}
    assert sops == {"SOP-ETCH03-RF-B/zh", "SOP-ETCH03-RF-B/en"}


def test_its_brief_has_every_kind_of_line(mem):
    demo.build(mem)
    tools = {tool.name: tool for tool in mem.brief().tools}
    assert {name for name, tool in tools.items() if tool.open} == {"CVD-07", "ETCH-03", "LITHO-01"}
    assert [(found.fault, len(found.items)) for found in tools["EQP-01"].recurring] == [("压力报警", 4)]
    assert {change.kind for tool in tools.values() for change in tool.changes} == {"changed", "corrected", "upcoming"}
    assert tools[None].events
    recurring = [found for tool in mem.brief(since="365d").tools for found in tool.recurring]
    assert {mem.get(item.citation.id).meta["type"] for found in recurring for item in found.items} == {"repair"}


def test_building_twice_writes_nothing(mem):
    demo.build(mem)
    head = mem.ledger.head()
    assert demo.build(mem).added == 0
    assert mem.ledger.head() == head


def test_a_later_build_adds_only_the_days_since(mem, clock):
    first = demo.build(mem)
    before, history = list(mem.memories()), mem.facts.history("CVD-07", "temperature")
    clock.advance(days=10)
    second = demo.build(mem)
    after = list(mem.memories())
    assert after[: len(before)] == before
    assert second.added == len(after) - len(before) >= 9
    assert all(memory.at > first.first_built for memory in after[len(before) :])
    assert mem.facts.history("CVD-07", "temperature") == history


def test_a_build_that_was_cut_short_is_finished_by_the_next(mem, open_store, monkeypatch):
    real = mem.facts.set

    def interrupted(subject, *more, **options):
        if subject == "CVD-07":
            raise KeyboardInterrupt
        return real(subject, *more, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(mem.facts, "set", interrupted)
        demo.build(mem)
    demo.build(mem)
    demo.build(whole := open_store(tenant="whole"))
    assert mem.ledger.head().seq == whole.ledger.head().seq


@pytest.mark.parametrize(
    "write",
    [
        lambda mem: mem.remember("pump replaced"),
        lambda mem: mem.remember("a private note", user="ENG002"),
        lambda mem: mem.facts.set("P-1", "speed", 3),
    ],
)
def test_synthetic_records_never_join_real_ones(mem, open_store, clock, write):
    write(mem)
    head = mem.ledger.head()
    with pytest.raises(passdown.Conflict, match="not the demo's"):
        demo.build(mem)
    assert mem.ledger.head() == head

    demo.build(grown := open_store(tenant="grown"))
    write(grown)
    clock.advance(days=5)
    built = demo.build(grown)
    assert (built.added, built.mixed) == (0, True)


def test_the_tour_acts_and_leaves_the_demo_as_it_was(mem):
    answers = [each.answer for each in demo.tour(mem, demo.build(mem)) if each.answer.source == "procedure"]
    assert any(citation.ref == "WO-20250723-0001" for answer in answers for citation in answer.citations)
    assert [each.state for each in mem.approvals.list()] == ["withdrawn"]
    assert [each.state for each in mem.memories(source="procedure")] == ["retired"]
    assert not demo.build(mem).mixed
