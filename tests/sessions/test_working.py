from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from passdown.memories.strength import CHATTER, MINUTE, Decay, Policy, Signs
from passdown.records import Answer, Citation
from passdown.sessions import working
from passdown.sessions.conversation import Conversation
from passdown.storage.database import Transaction

NOTED = Answer("Noted.", "direct")
ALARM = "ETCH-03 RF 报警，Lot-A1234 良率掉了 13%"
QUESTION = "EQP-01 又报警了，Lot-B77 良率掉了 9%，上次怎么处理的？"
on_one_back_end = pytest.mark.parametrize("backend", ["sqlite"])


def talk(store, user="ENG001", thread=None):
    return Conversation(store._parts, user, thread)


def user(text):
    return {"role": "user", "content": text}


def held(chat):
    return {each.memory.text: each.strength for each in chat.working.messages}


@pytest.fixture
def chat(open_store):
    return talk(open_store(controller=False))


@on_one_back_end
def test_chat_fades_in_minutes_and_an_alarm_does_not(chat, clock):
    chat.add([user(ALARM), user(QUESTION)])
    before = held(chat)
    clock.advance(minutes=14)
    assert held(chat)[QUESTION] == pytest.approx(before[QUESTION] * 0.4966, abs=1e-3)
    clock.advance(minutes=26)
    chat.add(user("今天天气不错"))
    assert held(chat) == {ALARM: pytest.approx(before[ALARM], abs=0.01)}
    tick = chat.tick
    assert (tick.held, tick.faded, tick.displaced, tick.folded, tick.let_go) == (1, 2, 0, 1, 1)
    assert tick.total_strength == tick.mean_strength == chat.working.total_strength == held(chat)[ALARM]


def test_what_is_worth_keeping_is_folded_into_a_private_summary_that_cites_it(mem, clock):
    chat = talk(mem)
    for text in (ALARM, "今天天气不错", "We decided to wait"):
        chat.record(text, NOTED, statement=True)
    assert chat.episodes == []
    clock.advance(hours=2)
    chat.record("thanks", NOTED)
    (summary,) = chat.episodes
    assert summary.text.splitlines() == [
        f"2025-07-23 10:00 user: {ALARM} [turn:1]",
        "2025-07-23 10:00 user: We decided to wait [turn:5]",
    ]
    assert [mem.get(each).ref for each in summary.derived_from] == ["turn:1", "turn:5"]
    assert (summary.kind, summary.user, summary.evidence) == ("summary", "ENG001", False)
    assert mem.recall("良率") == mem.recall("良率", user="ENG002") == []
    mem.maintain()
    assert [mem.get(ref, user="ENG001").state for ref in ("turn:1", "turn:3")] == ["active", "dormant"]
    assert [hit.memory.ref for hit in mem.recall("Lot-A1234 良率", user="ENG001", k=2)] == ["turn:1", "summary:1"]


@on_one_back_end
def test_chatter_alone_leaves_no_summary(chat, clock):
    chat.add([user("thanks"), user("今天天气不错")])
    chat.reset()
    assert (chat.episodes, chat.working.messages, chat.working.mean_strength) == ([], (), 0)


@pytest.mark.parametrize("at_once", [1, 7, 45])
@on_one_back_end
def test_every_report_of_a_long_shift_is_folded_exactly_once(chat, at_once):
    texts = [f"CVD-07 alarm {number}" for number in range(45)]
    for start in range(0, 45, at_once):
        chat.add(list(map(user, texts[start : start + at_once])))
        assert len(chat.working.messages) == chat.tick.held <= working.MOST
    chat.reset()
    assert len(chat.episodes) == 3
    assert [line.split(": ")[1] for each in chat.episodes for line in each.text.splitlines()] == [
        f"{text} [turn:{number}]" for number, text in enumerate(texts, 1)
    ]


def test_shifts_and_threads_have_summaries_of_their_own(mem):
    for thread, text in [(None, "CVD-07 alarm"), (None, "CVD-08 alarm"), ("night", "CVD-09 alarm")]:
        talk(mem, thread=thread).add(user(text))
        talk(mem, thread=thread).reset()
    found = [*talk(mem).episodes, *talk(mem, thread="night").episodes]
    assert [each.about for each in found] == [("CVD-07",), ("CVD-08",), ("CVD-09",)]


@on_one_back_end
def test_a_change_of_rate_does_not_rewrite_the_past(mem, clock):
    chat = talk(mem)
    chat.add(user(QUESTION))
    clock.advance(minutes=10)
    before = held(chat)
    mem.controller.direct(chat_rate=0.3)
    assert held(chat) == before
    clock.advance(minutes=1)
    assert held(chat)[QUESTION] == pytest.approx(before[QUESTION] * 0.7408, abs=1e-3)


@on_one_back_end
def test_a_pinned_turn_does_not_fade_and_a_retired_one_is_not_folded(mem, clock):
    chat = talk(mem)
    chat.add([user(QUESTION), user(ALARM)])
    before = held(chat)
    mem.pin("turn:1", user="ENG001")
    mem.retire("turn:2", user="ENG001")
    clock.advance(minutes=50)
    assert held(chat) == {QUESTION: before[QUESTION]}
    chat.reset()
    assert ALARM not in chat.episodes[0].text


@pytest.mark.parametrize("whole", [True, False])
def test_erasure_reaches_the_summaries(mem, tmp_path, whole):
    chat = talk(mem)
    for _ in range(6):
        chat.add(user("ETCH-03 alarm" if chat.tick else "ETCH-03 alarm, call 13900001111"))
    chat.reset()
    mem.maintain()
    assert "13900001111" in chat.episodes[0].text
    mem.erase(**{"user": "ENG001"} if whole else {"ids": [mem.get("turn:1", user="ENG001")]})
    mem.export(tmp_path / "export.jsonl")
    assert chat.episodes == [] and mem.ledger.verify().ok
    for file in filter(Path.is_file, tmp_path.rglob("*")):
        assert b"13900001111" not in file.read_bytes() and not (whole and b"ENG001" in file.read_bytes())
    chat.add(user("CVD-07 alarm"))
    assert chat.tick.held == 1


def test_working_memory_is_restored_with_the_ledger(open_store, tmp_path):
    mem, copy = open_store(), open_store(":memory:")
    talk(mem).record(ALARM, NOTED, statement=True)
    mem.export(tmp_path / "export.jsonl")
    copy.restore(tmp_path / "export.jsonl")
    assert (talk(copy).tick, held(talk(copy))) == (talk(mem).tick, held(talk(mem))) != (None, {})


def test_a_round_is_counted_once_and_is_a_hit_if_its_reply_cites_a_record(mem):
    chat, order = talk(mem), mem.remember("valve replaced", ref="WO-1")
    mem.facts.set("ETCH-03", "pressure", "500 mTorr")
    chat.record("when?", Answer("Today", "memory", (Citation.of(order),)))
    for replies in (["See [WO-1].", "Again [WO-1]."], ["[1] says [ETCH-03/pressure]"], ["See [WO-2] or [a/b]."]):
        chat.add(user("and?"))
        for reply in replies:
            chat.add({"role": "assistant", "content": reply})
    status = mem.controller.status()
    assert (status.rounds, status.signals.hit_rate) == (4, 0.75)


@on_one_back_end
def test_ticks_run_no_more_statements_late_in_a_session_than_early(open_store, monkeypatch):
    chat, run, rows = talk(open_store(controller=False)), Transaction.rows, []
    monkeypatch.setattr(Transaction, "rows", lambda *a, **k: rows.append(len(got := run(*a, **k))) or got)

    def cost(after):
        chat.add([user(f"CVD-07 alarm {number}") for number in range(after)])
        rows.clear()
        for _ in range(30):
            chat.record(ALARM, NOTED, statement=True)
        return len(rows), sum(rows)

    assert cost(40) == cost(400)


@given(st.lists(st.tuples(st.integers(1, 5), st.floats(0, 1), st.integers(-5, 90)), max_size=60), st.booleans())
def test_a_tick_sorts_each_message_once_and_holds_only_what_is_strong_and_recent(drawn, ending):
    messages, position = [], 0
    for gap, importance, age in drawn:
        messages.append((position := position + gap, Signs(CHATTER, importance, (100 - age) * MINUTE)))
    found = working.tick(messages, Decay(Policy()), 100 * MINUTE, ending=ending)
    assert sorted([*found.held, *found.faded, *found.displaced]) == [at for at, _ in messages]
    assert len(found.held) <= (0 if ending else working.MOST)
    assert all(0.15 <= strength <= 1 for strength in found.held.values())
