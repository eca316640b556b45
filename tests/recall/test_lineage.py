"""What sources, links and strength do to a ranking."""


def found(mem, query, **options):
    return [hit.memory.ref for hit in mem.recall(query, **options)]


def test_a_summary_follows_its_sources_and_hides_none(mem):
    sources = [mem.remember(f"long note {n} on the chiller, which had a small leak", ref=f"N{n}").id for n in range(3)]
    mem.remember("chiller leak, thrice", kind="summary", derived_from=sources, ref="S")
    hits = mem.recall("chiller leak")

    assert [hit.memory.ref for hit in hits] == ["N2", "N1", "N0", "S"]
    assert hits[-1].score < hits[-2].score
    assert found(mem, "chiller leak", k=2) == ["N2", "N1"]
    assert found(mem, "chiller leak", order="latest") == found(mem, None) == ["N2", "N1", "N0", "S"]
    assert found(mem, "chiller leak", order="latest", k=1) == ["N2"]
    assert found(mem, "thrice") == found(mem, "chiller leak", kind="summary") == ["S"]


def test_a_fault_leads_on_to_its_fix_and_that_to_its_cause_but_no_further(mem):
    texts = ["chamber pressure drifts", "swapped the throttle valve", "worn bellows", "a bad batch of parts"]
    fault, fix, cause, remote = (mem.remember(text, ref=f"N{n}") for n, text in enumerate(texts))
    mem.links.add(fault, "resolved_by", fix)
    mem.links.add(fix, "caused_by", cause)
    mem.links.add(cause, "caused_by", remote)
    hits = mem.recall("pressure drifts")

    assert [hit.memory.ref for hit in hits] == ["N0", "N1", "N2"]
    assert hits[1].why["hop"] == hits[1].score > hits[2].score


def test_a_link_leads_to_nothing_that_is_filtered_out_or_of_another_tool(mem):
    fault = mem.remember("ETCH-03 pressure drifts", ref="N0", at="2025-03-01")
    mem.links.add(fault, "resolved_by", mem.remember("swapped the valve", ref="N1", at="2025-03-05"))
    mem.links.add(fault, "caused_by", mem.remember("CVD-07 tripped the shared line", ref="N2", at="2025-03-05"))

    assert found(mem, "ETCH-03 pressure") == ["N0", "N1"]
    assert found(mem, "pressure", at="2025-03-02") == ["N0"]


def test_strength_breaks_a_tie_but_buries_no_better_match(mem):
    for day, part in enumerate(["valve", "gauge", "seal"], 1):
        mem.remember(f"pressure alarm, {part} swapped", ref=part, at=f"2025-03-0{day}")
    assert found(mem, "pressure alarm", k=1) == ["seal"]
    mem.maintain()
    mem.feedback("valve", useful=True)

    assert found(mem, "pressure alarm", k=1) == ["valve"]
    assert found(mem, "pressure alarm gauge", k=1) == ["gauge"]


def test_echoes_on_a_later_day_crowd_out_neither_the_original_nor_other_matches(mem):
    said = "ETCH-03 RF alarm, retuned the matcher"
    mem.remember(f"{said} after the wet clean on night shift", ref="WO-1", at="2025-03-02")
    mem.remember("ETCH-03 RF cable was loose, so an alarm came and went all day", ref="WO-2", at="2025-03-03")
    mem.remember_many({"text": said, "at": f"2025-07-01T10:{minute:02}"} for minute in range(50))
    mem.maintain()

    assert set(found(mem, "ETCH-03 RF alarm", k=5)[:3]) == {None, "WO-1", "WO-2"}
