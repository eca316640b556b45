import io

import pytest

import passdown


def named(links):
    return [(link.relation, link.other.ref) for link in links]


@pytest.fixture
def story(mem):
    for ref, day, text in [
        ("trip", 1, "CH-01 chiller pump tripped"),
        ("alarm", 2, "CVD-07 temperature alarm caused by the CH-01 chiller pump trip; waiting for parts"),
        ("other", 3, "CVD-07 door seal replaced"),
        ("over", 5, "CVD-07 temperature alarm cleared"),
    ]:
        mem.remember(text, ref=ref, at=f"2025-07-0{day}")
    mem.maintain()
    return mem


def test_a_chain_runs_from_cause_to_resolution_from_either_end(story):
    assert named(story.links.of("alarm")) == [("caused_by", "trip"), ("resolved_by", "over")]
    for start in ("trip", "over"):
        assert [(step.memory.ref, named(step.links)) for step in story.links.chain(start)] == [
            ("trip", []),
            ("alarm", [("caused_by", "trip")]),
            ("over", [("resolves", "alarm")]),
        ]

    def refs(*relations, **how):
        return [step.memory.ref for step in story.links.chain("alarm", relations, **how)]

    assert refs(direction="earlier") == refs("caused by") == refs(limit=2) == ["trip", "alarm"]
    assert refs(direction="later") == ["alarm", "over"]


def test_a_cause_is_linked_only_where_the_text_says_so(quick):
    said = {
        "{t} temperature alarm due to the coolant leak": True,
        "The coolant leak caused a temperature alarm on {t}": True,
        "{t} temperature alarm. Root cause: coolant leak": True,
        "{t} 温度报警，原因是冷却液泄漏": True,
        "由于冷却液泄漏导致 {t} 温度报警": True,
        "{t} 温度报警是由冷却液泄漏引起的": True,
        "{t} temperature alarm caused by WO-{n}": True,
        "{t} temperature alarm after the coolant leak": False,
        "{t} coolant leak, temperature alarm": False,
        "{t} temperature alarm was not caused by the coolant leak": False,
        "{t} temperature alarm, possibly due to the coolant leak": False,
        "{t} temperature alarm due to a gas leak": False,
        "{t} 温度报警不是冷却液泄漏导致的": False,
        "{t} 温度报警可能是由于冷却液泄漏": False,
        "{t}0 temperature alarm due to the coolant leak": False,
    }
    effects = []
    for n, text in enumerate(said, 101):
        quick.remember(f"ETCH-{n} coolant leak", at="2025-07-01", ref=f"WO-{n}")
        quick.remember(f"ETCH-{n} no coolant leak found", at="2025-07-02")
        effects.append(quick.remember(text.format(t=f"ETCH-{n}", n=n), at="2025-07-03"))
    quick.maintain()
    found = [named(quick.links.of(each, "caused_by")) for each in effects]
    wanted = [[("caused_by", f"WO-{n}")] * caused for n, caused in enumerate(said.values(), 101)]
    assert dict(zip(said, found, strict=True)) == dict(zip(said, wanted, strict=True))


def test_finished_work_resolves_the_open_record_of_its_own_part_whichever_comes_first(quick):
    quick.remember("ETCH-03 冷却泵已更换", at="2025-07-09", ref="done")
    quick.remember("ETCH-03: WO-2 completed", at="2025-07-09", ref="by ref")
    quick.remember("ETCH-03 door stuck", at="2025-06-01", ref="WO-2")
    quick.remember("ETCH-04 冷却泵异响，等待备件", at="2025-07-01", ref="elsewhere")
    quick.maintain()
    quick.remember("ETCH-03 冷却泵异响，等待备件", at="2025-07-01", ref="open")
    quick.maintain()
    assert named(quick.links.of("done", "resolves")) == [("resolves", "open")]
    assert named(quick.links.of("WO-2")) == [("resolved_by", "by ref")]


def test_memories_under_one_key_supersede_each_other_in_order_of_time(mem):
    for ref, month in (("C", 5), ("A", 1), ("B", 3)):
        mem.remember(f"RF alarm SOP, revision {ref}", key="sop", kind="knowledge", ref=ref, at=f"2025-0{month}-01")
        mem.maintain()
    assert [named(step.links) for step in mem.links.chain("A")] == [[], [("supersedes", "A")], [("supersedes", "B")]]
    with pytest.raises(passdown.Conflict, match="one key"):
        mem.links.remove("B", "supersedes", "A")


def test_peoples_decisions_outlast_the_rules_and_a_restore(story, open_store):
    story.links.remove("trip", "cause-of", "alarm", author="ENG001")
    story.links.add("other", "similar", "trip")
    assert story.links.add("over", "supersedes", "other").other.state == "retired"
    story.correct("alarm", "CVD-07 temperature alarm due to the CH-01 chiller pump trip; waiting for parts")
    story.maintain()
    story.export(exported := io.StringIO())
    copy = open_store(tenant="copy")
    copy.restore(io.StringIO(exported.getvalue()))
    copy.maintain()
    for mem in (story, copy):
        assert named(mem.links.of("trip")) == [("similar", "other")]
        assert mem.get("other").state == "retired"
        assert mem.ledger.verify().ok
    copy.links.remove("other", "superseded_by", "over")
    assert copy.get("other").state != "retired"


def test_removing_a_link_undoes_the_retirement_or_the_merge(quick):
    old, new = (quick.remember(f"ETCH-03 owner is ENG00{n}", at=f"2025-0{n}-01") for n in (1, 2))
    first, repeat = quick.remember("CVD-07 valve leak"), quick.remember("Valve leaking on CVD-07")
    quick.maintain()
    quick.links.remove(new, "supersedes", old)
    quick.links.remove(repeat, "repeats", first)
    quick.maintain()
    assert (quick.get(old).state != "retired", quick.get(repeat).state) == (True, "active")
    quick.remember("ETCH-03 owner is ENG003")
    quick.maintain()
    assert {quick.get(each).state for each in (old, new)} == {"retired"}


def test_a_private_memory_shows_only_to_its_user_and_cannot_retire_a_shared_one(quick):
    shared, mine, theirs = (quick.remember("note", user=user) for user in (None, "ENG001", "ENG002"))
    quick.links.add(mine, "caused_by", shared)
    assert [len(quick.links.of(shared, user=user)) for user in (None, "ENG002", "ENG001")] == [0, 0, 1]
    assert len(quick.links.chain(shared, user="ENG002")) == 1
    with pytest.raises(passdown.NotFound):
        quick.links.of(mine, user="ENG002")
    for link in ((mine, "similar", theirs), (mine, "supersedes", shared)):
        with pytest.raises(passdown.InvalidInput, match="private"):
            quick.links.add(*link)


def test_a_bad_link_is_refused_and_nothing_is_written(quick):
    one, two = quick.remember("one"), quick.remember("two")
    quick.links.add(two, "supersedes", one)
    head = quick.ledger.head()
    for error, message, link in [
        (passdown.InvalidInput, "relation must be one of", (one, "likes", two)),
        (passdown.InvalidInput, "itself", (one, "similar", one)),
        (passdown.NotFound, "WO-9", (one, "similar", "WO-9")),
        (passdown.Conflict, "circle", (one, "supersedes", two)),
    ]:
        with pytest.raises(error, match=message):
            quick.links.add(*link)
    assert quick.ledger.head() == head
