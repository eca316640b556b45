import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest

import passdown


def found(mem, query, **filters):
    return [hit.memory.text for hit in mem.recall(query, **filters)]


def test_a_memory_comes_back_with_every_field(mem):
    fields = {"ref": "WO-1", "source": "mes", "key": "k", "kind": "knowledge", "user": "ENG001", "author": "ENG002"}
    fields |= {"thread": "t", "speaker": "day shift", "origin": "tool", "importance": 0.7, "meta": {"cost": [1.5]}}
    written = mem.remember("设备ＥＴＣＨ－００２的阀门", at="2025-03-02T08:30", about="Line 2", **fields)

    assert mem.get(written.id) == mem.get("WO-1", user="ENG001") == written
    assert {name: getattr(written, name) for name in fields} == fields
    assert written.about == ("Line 2", "ETCH-002")
    assert written.at.isoformat() == "2025-03-02T08:30:00+08:00"


def test_the_same_ref_is_a_no_op_or_a_new_version_of_the_same_memory(mem, clock):
    first = mem.remember("valve stuck", ref="WO-1")
    clock.advance(days=3)
    assert mem.remember("valve stuck", ref="WO-1") == first
    second = mem.remember("valve replaced", ref="WO-1")

    assert (second.id, second.version, second.at) == (first.id, 2, first.at)
    assert found(mem, "valve") == ["valve replaced"]
    assert found(mem, "valve", known_at=first.recorded_at) == ["valve stuck"]
    assert mem.get("WO-1", known_at=first.recorded_at).text == "valve stuck"
    assert [(each.text, each.state) for each in mem.versions("WO-1")] == [
        ("valve stuck", "retired"),
        ("valve replaced", "active"),
    ]


def test_two_sheets_numbered_from_one_never_overwrite_each_other(mem):
    mem.remember("pump", ref="1", source="north")
    mem.remember("fan", ref="1", source="south")
    mem.remember("mine", ref="1", source="south", user="ENG001")

    assert mem.get("1", source="north").text == "pump"
    assert mem.get("1", user="ENG001").text == "mine"
    with pytest.raises(passdown.InvalidInput, match="2 memories have the ref 1"):
        mem.get("1")


@pytest.mark.parametrize(
    "other",
    [{"about": "B"}, {"author": "x"}, {"speaker": "x"}, {"meta": {"n": 1}}, {"user": "x"}, {"at": "2025-07-23T09:00"}],
    ids=str,
)
def test_without_a_ref_a_write_is_a_no_op_only_if_every_field_is_equal(mem, other):
    first = mem.remember("seal leak")

    assert mem.remember("seal leak").id == first.id
    assert mem.remember("seal leak", **other).id == mem.remember("seal leak", **other).id != first.id


def test_an_omitted_time_compares_by_the_stores_day(mem, clock):
    first = mem.remember("seal leak")
    clock.set("2025-07-23T23:59")
    assert mem.remember("seal leak").id == first.id
    clock.set("2025-07-24T00:01")
    assert mem.remember("seal leak").id != first.id


def test_a_batch_sees_its_own_earlier_rows(mem):
    a, again, revised = mem.remember_many([{"text": "a1", "ref": "a"}] * 2 + [{"text": "a2", "ref": "a"}])

    assert a == again
    assert (revised.id, revised.version) == (a.id, 2)
    assert [memory.text for memory in mem.memories()] == ["a2"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"text": " "}, "text is empty"),
        ({"text": 5}, "must be a string"),
        ({"text": "x" * 2_000_001}, "the limit is 2,000,000"),
        ({"text": "a\0b"}, "NUL"),
        ({"text": "x", "at": "03/04/2025"}, "ISO"),
        ({"text": "x", "kind": "note"}, "kind must be one of"),
        ({"text": "x", "importance": 2}, "from 0 to 1"),
        ({"text": "x", "about": [1]}, "about"),
        ({"text": "x", "meta": {"when": object()}}, "meta"),
        ({"text": "x", "abuot": "A"}, "no field 'abuot'"),
        ("x", "must be a mapping"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_one_bad_row_is_named_and_nothing_is_written(mem, bad, cause):
    head = mem.ledger.head()
    with pytest.raises(passdown.InvalidInput, match=f"memory 2: .*{cause}"):
        mem.remember_many([{"text": "good row"}, bad])

    assert mem.ledger.head() == head
    assert mem.recall("good row") == []


def test_a_text_of_over_a_megabyte_is_stored_and_found(mem):
    text = "routine reading " * 70_000 + "ferrofluid"
    mem.remember(text)

    assert found(mem, "ferrofluid") == [text]


SOPS = [("old", "2024-01-01"), ("new", "2025-06-01"), ("next", "2025-07-30")]


@pytest.mark.parametrize("arrival", list(itertools.permutations(SOPS))[::2])
def test_the_latest_sop_holds_as_of_the_time_asked_whatever_order_they_arrive_in(mem, clock, arrival):
    for name, day in arrival:
        mem.remember(f"{name} sop", at=day, ref=name, key="ETCH-03/rf-alarm-sop", kind="knowledge")

    assert found(mem, "sop") == ["new sop"]
    assert found(mem, "sop", at="2024-07-01") == ["old sop"]
    assert {each.ref: each.state for each in mem.memories()} == {"old": "retired", "new": "active", "next": "scheduled"}
    clock.advance(days=7)
    assert found(mem, "sop") == ["next sop"]


def test_retiring_the_new_sop_does_not_bring_back_the_old_but_cancelling_a_future_one_leaves_it(mem, clock):
    for name, day in SOPS:
        mem.remember(f"{name} sop", at=day, ref=name, key="sop")
    mem.retire("next")
    clock.advance(days=30)
    assert found(mem, "sop") == ["new sop"]
    mem.retire("new")
    assert found(mem, "sop") == []


def test_a_private_claim_retires_nobody_elses(mem):
    mem.remember("shared rule", key="rule", at="2025-01-01")
    mem.remember("my rule", key="rule", at="2025-02-01", user="ENG001")

    assert found(mem, "rule") == found(mem, "rule", user="ENG002") == ["shared rule"]


def test_many_superseded_versions_do_not_crowd_out_the_one_that_holds(mem):
    mem.remember_many(
        {"text": "status ok", "key": "s", "at": f"2025-01-01T{n // 60:02}:{n % 60:02}"} for n in range(600)
    )
    mem.remember("status has changed to something rather longer", key="s", at="2025-02-01")

    assert found(mem, "status ok", k=3) == ["status has changed to something rather longer"]


def test_a_correction_takes_its_entities_from_the_new_text(mem):
    wrong = mem.remember("ETCH-30 RF alarm", about="Line 2", at="2025-03-01", meta={"cost": 5}, author="ENG001")
    right = mem.correct(wrong.id, "ETCH-03 RF alarm")

    assert (right.id, right.version, right.about) == (wrong.id, 2, ("Line 2", "ETCH-03"))
    assert (right.at, right.meta, right.author) == (wrong.at, {"cost": 5}, "ENG001")
    assert mem.recall(about="ETCH-30") == []
    assert mem.correct(right, at="2025-03-02").at.day == 2
    with pytest.raises(passdown.InvalidInput, match="ref cannot be corrected"):
        mem.correct(right, ref="other")


def test_a_retired_memory_is_kept_and_found_only_at_earlier_times(mem, clock):
    mem.remember("use the bypass", at="2025-01-01", ref="tip")
    clock.advance(hours=1)
    assert mem.retire("tip").state == "retired"
    mem.remember("use the bypass", at="2025-01-01", ref="tip")

    assert found(mem, "bypass") == []
    assert (
        found(mem, "bypass", at="2025-06-01") == found(mem, "bypass", known_at="2025-07-23T10:30") == ["use the bypass"]
    )
    assert [memory.ref for memory in mem.memories(state="retired")] == ["tip"]


def test_a_pin_outlasts_new_versions_until_it_is_removed(mem):
    mem.remember("lockout first", ref="rule")
    assert mem.pin("rule").version == 1
    assert mem.remember("lockout and tagout first", ref="rule").pinned
    assert not mem.pin("rule", False).pinned


def test_a_private_memory_is_seen_only_by_its_user(mem):
    secret = mem.remember("my locker code", user="ENG001", ref="note")

    for user in (None, "ENG002", "eng001", "*", "%"):
        assert mem.recall("locker", user=user) == mem.recall(user=user) == list(mem.memories(user=user)) == []
        with pytest.raises(passdown.NotFound):
            mem.get("note", user=user)
    with pytest.raises(passdown.NotFound):
        mem.retire(secret.id, user="ENG002")
    assert found(mem, "locker", user="ENG001") == ["my locker code"]


def test_eight_threads_writing_the_same_memory_make_one(mem):
    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(lambda _: mem.remember("EQP-01 valve replaced").id, range(8)))

    assert ids == {memory.id for memory in mem.memories()}
    assert len(ids) == 1


def test_threads_share_a_store_in_memory():
    with passdown.open(":memory:") as mem, ThreadPoolExecutor(4) as pool:

        def write_then_find(number):
            written = mem.remember(f"pump P{number:04} leak")
            return mem.recall(f"P{number:04}")[0].memory == written

        assert all(pool.map(write_then_find, range(300)))
        assert mem.ledger.verify().ok


def test_a_claim_can_go_back_to_what_it_said_earlier_today(mem):
    for recipe in "ABAA":
        mem.remember(f"use recipe {recipe}", key="recipe")

    assert found(mem, "recipe") == ["use recipe A"]
    assert len(list(mem.memories())) == 3


def test_a_corrected_memory_is_known_by_what_it_says_now(mem):
    corrected = mem.correct(mem.remember("pump leak"), "valve noise")

    assert mem.remember("valve noise").id == corrected.id != mem.remember("pump leak").id


def test_next_weeks_text_cannot_take_the_place_of_the_one_in_force(mem):
    mem.remember("old sop", ref="SOP-1", key="sop", at="2024-01-01")
    with pytest.raises(passdown.InvalidInput, match="another ref"):
        mem.remember("new sop", ref="SOP-1", key="sop", at="2025-07-30")

    assert found(mem, "sop") == ["old sop"]
