from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

import passdown
from passdown.records import Answer, Citation
from passdown.sessions.conversation import Conversation
from passdown.sessions.summary import MAX_SUMMARY

NOTED = Answer("Noted.", "direct")


def talk(store, user="ENG001", thread=None):
    return Conversation(store._parts, user, thread)


def user(text):
    return {"role": "user", "content": text}


def exchanges(*texts):
    return [message for text in texts for message in (user(text), {"role": "assistant", "content": "Noted."})]


@pytest.fixture
def chat(mem):
    return talk(mem)


def test_the_last_five_rounds_are_word_for_word_and_round_ten_knows_round_one(chat):
    chat.record("你好。ETCH-03 压力 520 mTorr，决定明天更换节流阀。", NOTED, statement=True)
    for number in range(2, 11):
        chat.record(f"第 {number} 个问题？\n  第二行", Answer(f"答案 {number}", "memory"))
    assert [(each.number, each.question, each.answer) for each in chat.rounds] == [
        (number, f"第 {number} 个问题？\n  第二行", f"答案 {number}") for number in range(6, 11)
    ]
    assert chat.summary.splitlines()[0] == "#1 2025-07-23 10:00 user: ETCH-03 压力 520 mTorr，决定明天更换节流阀。"
    assert "答案 5" in chat.summary
    assert "答案 6" not in chat.summary


def test_a_long_shift_keeps_its_opening_and_its_decisions_in_a_bounded_summary(chat):
    texts = [f"Wafer {number} of CVD-07 measured {900 + number} nm" for number in range(300)]
    texts[0], texts[40] = "Lot-A1234 came in at 480 mTorr", "We decided to keep the old matcher"
    chat.add(exchanges(*texts))
    assert len(chat.summary) <= MAX_SUMMARY
    assert all(texts[number] in chat.summary for number in (0, 40, 294))


def test_a_round_reads_and_stores_no_more_as_the_session_grows(mem, chat, monkeypatch):
    thread, rows = mem._parts.memories.thread, []
    monkeypatch.setattr(mem._parts.memories, "thread", lambda *a, **k: rows.extend(got := thread(*a, **k)) or got)

    def cost_after(count):
        chat.add(exchanges(*(f"ETCH-03 read {number} mTorr" for number in range(count))))
        rows.clear()
        chat.record("and now?", NOTED)
        assert chat.focus and chat.summary and chat.rounds
        return len(rows), len(rows[-1].meta["bookmarks"]["spans"])

    assert cost_after(40) == cost_after(400)


def test_a_sentence_too_long_for_the_summary_leaves_its_figures_and_not_its_first_half(chat):
    chat.add(exchanges("We should " + "really " * 60 + "not run Lot-A1234 at 520 mTorr", *["thanks"] * 7))
    assert chat.summary.endswith("user: (mentions Lot-A1234, 520 mTorr)")
    assert len(chat.summary.splitlines()) == 1


def test_a_long_message_keeps_its_decision_and_the_figures_of_the_rest(chat):
    readings = " ".join(
        f"Zone {name} of the heater came out a little warm at {61 + at} °C." for at, name in enumerate("UVWXYZ")
    )
    chat.add(exchanges(f"{readings} After {'much ' * 60}talk, we decided to wait, as usual", *"12345"))
    assert all(each in chat.summary for each in ["we decided to wait", *(f"{61 + at} °C" for at in range(6))])


def test_the_window_is_a_setting(open_store):
    chat = talk(open_store(window=2))
    chat.add(exchanges("step 1", "step 2", "step 3"))
    assert [each.question for each in chat.rounds] == ["step 2", "step 3"]
    assert "step 1" in chat.summary


def test_each_slot_lapses_thirty_minutes_after_it_was_last_named_or_used(chat, clock):
    chat.record("Lot-A1234 在 ETCH-03 上", NOTED)
    assert chat.focus == {"tool": "ETCH-03", "lot": "Lot-A1234"}
    clock.advance(minutes=29)
    chat.record("看看压力", NOTED, entities=["ETCH-03"])
    clock.advance(minutes=29)
    chat.record("谢谢", NOTED)
    assert chat.focus == {"tool": "ETCH-03"}
    clock.advance(minutes=1)
    assert chat.focus == {}


def test_a_follow_up_keeps_the_focus_and_other_talk_does_not(open_store, clock):
    chat = talk(open_store(focus=timedelta(minutes=10)))
    chat.add(user("ETCH-03 tripped"))
    for text, expected in [("why does it do that?", {"tool": "ETCH-03"}), ("lunch anyone?", {"tool": "ETCH-03"})]:
        clock.advance(minutes=8)
        chat.add(user(text))
        assert chat.focus == expected
    clock.advance(minutes=3)
    assert chat.focus == {}


@pytest.mark.parametrize(
    ("text", "tool"),
    [
        ("再看看ETCH-30的温度", "ETCH-30"),
        ("ETCH-03 is fine, now CVD-07", "CVD-07"),
        ("what about PUMP-07?", "PUMP-07"),
        ("CVD-07 shows X-4411", "CVD-07"),
        ("3号光刻机呢", "LITHO-03"),
        ("see WO-20250723-8841", "ETCH-03"),
        ("ask ENG002", "ETCH-03"),
        ("报警代码 E1234", "ETCH-03"),
        ("as in MX-77", "ETCH-03"),
    ],
)
def test_naming_another_tool_switches_but_an_order_a_code_or_a_person_does_not(mem, chat, text, tool):
    mem.alias("3号光刻机", "LITHO-03")
    mem.remember("new seal", ref="MX-77")
    chat.add([user("ETCH-03 报警"), user(text)])
    assert chat.focus == {"tool": tool}


def test_the_general_pack_follows_plain_names_and_lots(open_store):
    chat = talk(open_store(pack="general"), "planner")
    chat.record("when did it leak?", NOTED, entities=["B", "WO-17", "batch-9", "planner"])
    assert chat.focus == {"tool": "B", "lot": "batch-9"}


def test_a_reply_fills_an_empty_slot_and_never_takes_a_full_one(chat):
    chat.add([user("which tool is down?"), {"role": "assistant", "content": "CVD-07 is."}])
    chat.add({"role": "assistant", "content": "CVD-08 had the same fault."})
    assert chat.focus == {"tool": "CVD-07"}


def test_a_note_stays_until_it_is_replaced_cleared_or_lapses(chat, clock):
    chat.record("a", NOTED, note={"attribute": "pressure"})
    chat.record("b", NOTED)
    assert chat.note == {"attribute": "pressure"}
    chat.record("c", NOTED, note={})
    assert chat.note is None
    chat.record("d", NOTED, note={"attribute": "dose"})
    clock.advance(minutes=30)
    assert chat.note is None


def test_what_is_pending_outlasts_questions_and_time_but_not_the_shift(chat, clock):
    chat.record("a", NOTED, pending={"run": "r1"})
    chat.record("b", NOTED, note={})
    clock.advance(hours=5)
    assert chat.pending == {"run": "r1"}
    chat.record("c", NOTED, pending={})
    assert chat.pending is None
    chat.record("d", NOTED, pending={"run": "r2"})
    chat.reset()
    assert chat.pending is None


def test_a_reset_ends_the_shift_and_leaves_its_history_recallable(mem, chat):
    chat.record("ETCH-03 更换了节流阀", NOTED, statement=True, note={"a": 1})
    chat.add(exchanges(*"123456"))
    chat.reset()
    assert (chat.focus, chat.rounds, chat.summary, chat.note) == ({}, [], "", None)
    chat.record("new shift", NOTED)
    assert [(each.number, each.question) for each in chat.rounds] == [(1, "new shift")]
    assert [hit.memory.text for hit in mem.recall("节流阀", user="ENG001", k=1)] == ["ETCH-03 更换了节流阀"]


def test_a_session_survives_a_restart(open_store):
    with open_store() as first:
        talk(first).add(exchanges("ETCH-03 at 520 mTorr", *"12345"))
    chat = talk(open_store())
    assert (chat.focus, len(chat.rounds)) == ({"tool": "ETCH-03"}, 5)
    assert "520 mTorr" in chat.summary


def test_users_and_threads_are_kept_apart(mem):
    pairs = [("a", None), ("A", None), ("a", "b"), ("a:b", None), ("a", "b" * 300), ("a", "b" * 301), ("*", "%")]
    for number, pair in enumerate(pairs):
        talk(mem, *pair).record(f"secret ETCH-{number}", NOTED)
    mem.remember("a note of the caller's", user="a", thread="b")
    assert [[each.question for each in talk(mem, *pair).rounds] for pair in pairs] == [
        [f"secret ETCH-{number}"] for number in range(len(pairs))
    ]
    assert mem.recall("secret") == []


def test_concurrent_writers_lose_no_round_even_if_all_say_the_same(open_store):
    stores = [open_store(window=50) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda store: [talk(store).record("yes", NOTED) for _ in range(6)], stores))
    assert [(each.number, each.question, each.answer) for each in talk(stores[0]).rounds] == [
        (number, "yes", "Noted.") for number in range(1, 25)
    ]
    assert stores[0].ledger.verify().ok


def test_only_a_report_is_evidence(mem, chat):
    chat.record("valve replaced", Answer("valve noted", "direct"), statement=True)
    chat.record("was the valve replaced", Answer("valve: yes", "memory"))
    chat.add([user("valve leaks"), user("does the valve leak?"), user("/find valve"), user("好的，谢谢")])
    chat.add({"role": "assistant", "content": "the valve is fine"})
    assert [each.text for each in mem.memories(user="ENG001", evidence=True)] == ["valve replaced", "valve leaks"]


def test_erasing_a_turn_or_what_a_reply_quoted_leaves_no_copy(mem, chat):
    order = mem.remember("vendor line 555-0188")
    chat.record("my badge is 770011", NOTED, statement=True)
    chat.record("who to call?", Answer("Call 555-0188", "memory", (Citation.of(order),)))
    chat.add(exchanges(*"123456"))
    assert "770011" in chat.summary and "555-0188" in chat.summary
    mem.erase(ids=[order.id, mem.get("turn:1", user="ENG001").id])
    left = chat.summary + repr(list(mem.memories(user="ENG001")))
    assert "770011" not in left and "555-0188" not in left
    assert len(chat.rounds) == 5


def test_a_retired_turn_leaves_the_session(mem, chat):
    chat.add(exchanges("ETCH-03 is down"))
    mem.retire("turn:1", user="ENG001")
    assert (chat.focus, chat.rounds[0].question) == ({}, "")


def test_a_refused_round_writes_nothing(mem, chat):
    head = mem.ledger.head()
    with pytest.raises(passdown.InvalidInput, match="meta"):
        chat.record("hello", NOTED, note={"when": object()})
    with pytest.raises(passdown.InvalidInput, match="empty"):
        chat.record("hello", Answer("", "direct"))
    with pytest.raises(passdown.InvalidInput, match="user"):
        talk(mem, "")
    assert mem.ledger.head() == head


@pytest.mark.parametrize(
    "toml", ["[focus]\nslots = 3", "[focus.slots]\nline = 3", "[focus]\nnever = ['(']", "[summary]\ndecisions = 1"]
)
def test_a_malformed_pack_is_named(open_store, tmp_path, toml):
    (tmp_path / "pack.toml").write_text(toml)
    with pytest.raises(passdown.InvalidInput, match=r"pack .*(focus|summary)\."):
        talk(open_store(pack=tmp_path)).add(user("hello"))


def test_a_pack_can_add_a_slot(open_store, tmp_path):
    (tmp_path / "pack.toml").write_text(
        "extends = 'fab'\n[ids]\nfoup = 'F\\d+'\n[focus.slots]\ncarrier.kinds = ['foup']"
    )
    chat = talk(open_store(pack=tmp_path))
    chat.add(user("F12 is on ETCH-03"))
    assert chat.focus == {"carrier": "F12", "tool": "ETCH-03"}
