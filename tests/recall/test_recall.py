import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import passdown


@pytest.fixture(params=["tail", "sealed"])
def mem(request, mem, monkeypatch):
    """Every promise holds for the newest memories and for those in the sealed index alike."""
    if request.param == "sealed":
        monkeypatch.setattr("passdown.recall.index.TAIL_DOCUMENTS", 0)
    return mem


def fill(mem, *texts):
    mem.remember_many({"text": text} for text in texts)


def found(mem, query=None, **options):
    return [hit.memory.text for hit in mem.recall(query, **options)]


def test_an_order_comes_first_among_a_thousand_look_alikes(mem):
    mem.remember_many({"text": f"工单 WO-{number} 腔体气压异常"} for number in range(1000, 2000))
    fill(mem, "工单 WO-10010 工单 工单", "工单 WO-100")

    for number in (1001, 1010, 1999):
        assert found(mem, f"工单WO-{number}", k=1) == [f"工单 WO-{number} 腔体气压异常"]


@pytest.mark.parametrize("ref", ["WO-1001", "10442", "repair note"])
def test_a_ref_finds_its_memory_before_those_that_mention_it(mem, ref):
    mem.remember("valve replaced", ref=ref)
    fill(mem, f"see {ref}")

    assert found(mem, ref) == ["valve replaced", f"see {ref}"]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("气压", "腔体气压异常"),
        ("ＣＶＤ－０７", "cvd-07 idle"),
        ("报警", "温度告警"),
        ("ETCH-002", "设备ETCH-002的阀门"),
        ("阀", "更换阀门"),
        ("leaking hoses", "Hose leak"),
        ("left cylinder", "L/H CYL"),
        ("500 mTorr", "set to 500mTorr"),
    ],
)
def test_a_query_finds_other_ways_of_writing_it(mem, query, text):
    fill(mem, text, "压缩空气 unrelated")

    assert found(mem, query)[0] == text


def test_look_alike_tools_never_answer_for_each_other(mem):
    tools = ["ETCH-03", "ETCH-30", "ETCH-003", "PECVD-02", "CVD-02"]
    fill(mem, *(f"{tool} RF alarm" for tool in tools), "ETCH-30 had a long day of particles and routine cleaning")

    for tool in tools:
        assert {hit.memory.about for hit in mem.recall(tool)} == {(tool,)}
        assert {hit.memory.about for hit in mem.recall("alarm", about=tool.lower())} == {(tool,)}
    assert mem.recall("ETCH-99") == mem.recall("alarm", about="ETCH-99") == []
    assert [hit.memory.about for hit in mem.recall("ETCH-30 RF alarm", k=2)] == [("ETCH-30",)] * 2
    assert len(mem.recall("ETCH-30 RF alarm")) == 6  # an ID in the query ranks, and does not filter


def test_a_late_alias_reaches_earlier_memories_but_not_a_longer_name(mem):
    fill(mem, "3号刻蚀机射频报警", "ETCH-03 换了匹配器", "13号刻蚀机 3 次漏水")
    assert len(mem.recall(about="ETCH-03")) == 1
    mem.alias("3号刻蚀机", "ETCH-03")

    both = {"3号刻蚀机射频报警", "ETCH-03 换了匹配器"}
    for name in ("ETCH-03", "3号刻蚀机"):
        assert set(found(mem, name)) == set(found(mem, about=name)) == both
        assert {memory.text for memory in mem.memories(about=name)} == both
    mem.remove_alias("3号刻蚀机")
    assert len(mem.recall(about="ETCH-03")) == 1


def test_a_users_synonym_reaches_earlier_memories(mem):
    fill(mem, "donk overheating")
    mem.synonym("donk", "prime mover")

    assert found(mem, "prime mover") == ["donk overheating"]
    mem.remove_synonym("DONK")
    assert found(mem, "prime mover") == []


LITERALS = ["Gi1/0/24", "10.0.0.1", "L/H", "C++", '"', "[", "*", "%", "AND", "🔥"]


def test_nothing_in_a_query_is_syntax(mem):
    fill(mem, *(f"saw {each} here" for each in [*LITERALS, "Gi1/0/2", "10.0.0.10", "R/H", "C", "sand"]))

    for each in LITERALS:
        assert found(mem, each) == [f"saw {each} here"]
    assert set(found(mem, 'C++ AND NOT "L/H" OR (x:[1 TO *]')) == {"saw C++ here", "saw L/H here"}


def test_any_text_is_a_safe_query(mem):
    fill(mem, "ETCH-03 气压异常 L/H", "10.0.0.1 down")
    mem.alias("3号机", "ETCH-03")

    @settings(max_examples=40, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.sampled_from(["ETCH-03", "3号机", "#e", "的", "ß", "-", "气压"]) | st.text(max_size=4)))
    def check(pieces):
        query = "".join(pieces).replace("\0", "")
        for order in ("relevance", "latest"):
            assert len(mem.recall(query, order=order)) <= 2

    check()


def test_latest_follows_when_it_happened_and_skips_what_only_shares_a_word(mem):
    for text, day in [("bucket leak B", "03-10"), ("engine leak", "05-01"), ("bucket leaking A", "01-05")]:
        mem.remember(text, at=f"2025-{day}")

    assert found(mem, "bucket leak", order="latest") == ["bucket leak B", "bucket leaking A"]
    assert found(mem, "when was the last bucket leak?", order="latest", at="2025-03-09") == ["bucket leaking A"]
    assert found(mem, "leak", since="2025-03-01", at="2025-03-31") == ["bucket leak B"]
    assert found(mem, "turbo leak", order="latest") == []
    assert found(mem, "bucket leak ETCH-99", order="latest") == []


def test_latest_reads_chinese_with_other_words_in_between(mem):
    mem.remember("EQP-01 气压出现异常", at="2025-01-01")
    mem.remember("EQP-01 温度异常", at="2025-02-01")
    mem.remember("EQP-02 气压异常", at="2025-03-01")

    assert found(mem, "EQP-01 上次气压异常", order="latest") == ["EQP-01 气压出现异常"]


def test_filters_combine(mem):
    base = {"text": "pump noise", "about": ["A", "Line 2"], "at": "2025-03-01", "meta": {"cost": 5, "tags": ["x"]}}
    others = [{"about": "A"}, {"kind": "knowledge"}, {"at": "2025-01-01"}, {"at": "2025-04-01"}]
    others += [{"meta": {"cost": 6, "tags": ["x"]}}, {"meta": {"cost": 5, "tags": ["y"]}}, {"user": "ENG002"}]
    wanted, *_ = mem.remember_many([base, *(base | other for other in others)])
    filters = {"about": ["a", "line 2"], "kind": "episode", "since": "2025-03-01", "at": "2025-03-01"}
    filters |= {"where": {"cost": 5.0, "tags": ["x"]}, "user": "ENG001"}

    assert [hit.memory for hit in mem.recall("pump", **filters)] == list(mem.memories(**filters)) == [wanted]


def test_a_filter_is_applied_before_the_top_k_are_cut(mem):
    mem.remember_many({"text": "pump", "ref": str(number), "meta": {"tags": ["a"]}} for number in range(300))
    mem.remember("pump, among a great many other words about the shift", meta={"tags": ["b"]}, at="2020-01-01")

    assert len(mem.recall("pump", k=1, where={"tags": ["b"]})) == 1


def test_by_thread_gives_the_best_of_each_thread(mem):
    mem.remember_many({"text": f"pump noise {number}", "thread": "long"} for number in range(60))
    mem.remember_many([{"text": "pump", "thread": "short"}, {"text": "fan", "thread": "short"}, {"text": "old pump"}])

    hits = mem.recall("pump noise", k=3, by="thread")
    assert hits[0].memory.thread == "long"
    assert {hit.memory.text for hit in hits[1:]} == {"pump", "old pump"}


def test_among_equals_the_newest_comes_first(mem):
    mem.remember_many({"text": "ETCH-03 check", "at": f"{year}-01-01"} for year in [*range(1900, 2000), 1800])

    assert [hit.memory.at.year for hit in mem.recall("ETCH-03", k=2)] == [1999, 1998]
    assert [hit.memory.at.year for hit in mem.recall(k=2)] == [1999, 1998]
    mem.remember_many({"text": "ETCH-03 check", "at": "2020-01-01", "ref": f"n{number}"} for number in range(700))
    assert [hit.memory.ref for hit in mem.recall("ETCH-03 check", k=2)] == ["n699", "n698"]


def test_why_adds_up_to_the_score(mem):
    fill(mem, "ETCH-03 RF alarm", "ETCH-30 RF alarm")
    named, other = mem.recall("ETCH-03 RF alarm")

    assert named.why["entity"] > 0 == other.why["entity"] == named.why["hop"] == named.why["time"]
    assert named.why["lexical"] == pytest.approx(other.why["lexical"], abs=1e-3)
    parts = sum(score for part, score in named.why.items() if part != "final")
    assert named.score == named.why["final"] == pytest.approx(parts, abs=1e-3)


def test_a_listing_pages_through_everything_in_the_order_written(mem):
    written = mem.remember_many({"text": f"row {number}"} for number in range(400))
    mem.pin(written[0])

    assert [memory.id for memory in mem.memories()] == [memory.id for memory in written]


@pytest.mark.parametrize(
    "options",
    [
        {"query": "x" * 10_001},
        {"query": 5},
        {"k": -1},
        {"order": "newest"},
        {"by": "user"},
        {"kind": "note"},
        {"at": "May"},
    ],
    ids=lambda options: next(iter(options)),
)
def test_a_bad_argument_is_refused_by_name(mem, options):
    with pytest.raises(passdown.InvalidInput, match=f"^{next(iter(options))} "):
        mem.recall(**{"query": "x", **options})
