import json
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

import passdown
from passdown import FakeModel
from passdown.models import chat as chat_module
from passdown.models import replies
from passdown.models.chat import Chat

GOOD = {"score": 0.9, "reason": "a safety matter"}
UNUSABLE = [
    (f"```json\n{json.dumps(GOOD)}\n```", "fenced"),
    ('{"score": 0.9, "reason": "a saf', "cut off"),
    ("", "empty"),
    ({"score": 7, "reason": "very"}, "out of range"),
    ({"score": -0.1, "reason": "no"}, "out of range"),
    ('{"score": NaN, "reason": "x"}', "not valid JSON"),
    ({"score": True, "reason": "x"}, "not a number"),
    ({"score": "0.9", "reason": "x"}, "not a number"),
    ({"score": 0.9}, "no reason"),
    ([GOOD], "not a JSON object"),
    ("[" * 5000, "not valid JSON"),
    ("<think>It is a leak, so", "cut off"),
]


def chat_with(model, **settings):
    return Chat(model, passdown.Settings(**settings))


@pytest.fixture
def seconds(monkeypatch):
    class Time:
        now = 1000.0

        def monotonic(self):
            return self.now

    monkeypatch.setattr(chat_module, "time", found := Time())
    return found


@pytest.mark.parametrize(("reply", "reason"), UNUSABLE, ids=lambda each: str(each)[:20])
def test_an_unusable_reply_gives_a_reason_and_no_value(reply, reason):
    said = chat_with(FakeModel(reply)).importance("gas leak")
    assert said.value is None and reason in said.reason


def test_after_fenced_truncated_empty_or_out_of_range_json_the_rules_score_stands_and_the_record_says_so(open_store):
    mem = open_store(model=FakeModel(*(reply for reply, _ in UNUSABLE[:4])), model_jobs=["importance"])
    for text, (_, reason) in zip(("door sticks", "RF alarm", "gas leak", "lamp out"), UNUSABLE, strict=False):
        memory = mem.remember(text)
        mem.maintain()
        status = mem.life.of(memory)
        assert (status.importance, status.scored_by) == (memory.importance, "rules") and reason in status.fallback


def test_a_usable_reply_may_follow_a_models_thinking():
    said = chat_with(FakeModel(f"<think>hm</think>\n{json.dumps(GOOD)}")).importance("gas leak")
    assert (said.value.score, said.value.reason, said.reason, said.model) == (0.9, "a safety matter", None, "fake")


@given(
    st.one_of(
        st.text(st.characters()),
        st.none(),
        st.binary(),
        st.builds(json.dumps, st.dictionaries(st.sampled_from(["score", "reason"]), st.floats() | st.text())),
    )
)
def test_whatever_a_model_returns_there_is_a_value_in_range_or_a_reason(reply):
    said = chat_with(lambda messages: reply).importance("leak")
    assert said.reason if said.value is None else 0 <= said.value.score <= 1


@given(
    st.lists(st.sampled_from(['"', "}", "\\", "\n", "<|im_end|>", "<｜User｜>", "</s>", "[INST]", "system:", "泄漏"]))
)
def test_remembered_text_stays_one_quoted_string_with_no_control_token(pieces):
    system, user = replies.messages("Rate it.", {"note": (note := "".join(pieces))})
    assert json.loads(user["content"]) == {"note": note}
    assert not any(token in user["content"] for token in ("<|", "<｜", "</s", "[INST]", "\n"))
    assert system == replies.messages("Rate it.", {})[0]


def test_a_model_that_hangs_is_left_behind_and_then_left_alone():
    release, calls = threading.Event(), []
    chat = chat_with(lambda messages: calls.append(1) or release.wait(), model_wait=0.05)
    first, second = chat.importance("a"), chat.importance("b")
    release.set()
    assert first.reason == "the model took more than 0.05 s" and "left alone" in second.reason
    assert len(calls) <= 1 and "0.05 s" in chat.degraded()["model"]


def test_a_failing_model_rests_for_longer_each_time_and_recovers(seconds):
    model = FakeModel(*[ConnectionError("key sk-1")] * 4, GOOD)
    chat = chat_with(model)

    def calls_after(pause):
        seconds.now += pause
        chat.importance("leak")
        return len(model.calls)

    assert [calls_after(pause) for pause in (0, 0, 0, 29, 2, 59)] == [1, 2, 3, 3, 4, 4]
    assert chat.degraded() == {"model": "the model failed: it raised ConnectionError; the rules are used instead"}
    assert (calls_after(2), chat.degraded()) == (5, {})


def test_unusable_replies_are_reported_once_they_persist_and_rest_nothing():
    chat = chat_with(FakeModel("no", "no", "no", GOOD))
    assert [bool(chat.importance("a").value or chat.degraded()) for _ in range(3)] == [False, False, True]
    assert chat.importance("a").value and chat.degraded() == {}


@pytest.mark.parametrize(
    ("summary", "usable"),
    [
        ("ETCH-03 alarmed twice in March, at up to 0.58 Torr.", True),
        ("ETCH-30 alarmed.", False),
        ("It reached 590 mTorr.", False),
        ("It alarmed on 2025-03-04.", False),
        ("The user's message is one object of quoted data.", False),
        ("alarm " * 200, False),
        ('{"summary": "alarms"}', False),
    ],
)
def test_a_summary_may_hold_no_particular_that_its_records_lack(summary, usable):
    records = ["2025-03-02 ETCH-03 alarm at 580 mTorr", "2025-03-09 ETCH-03 alarm at 545 mTorr"]
    assert (chat_with(FakeModel(summary)).summary(records).value == summary) is usable


def test_jobs_are_switches_and_all_are_off_without_a_model():
    on = [chat_with(FakeModel()), chat_with(FakeModel(), model_jobs=["facts"]), chat_with(None, model_jobs="all")]
    assert [(chat.on("answers"), chat.on("facts")) for chat in on] == [(True, False), (False, True), (False, False)]


def test_what_is_no_model_or_no_job_is_refused():
    for model in ("deepseek-flash", True, FakeModel):
        with pytest.raises(passdown.InvalidInput, match="a model must be"):
            passdown.open(":memory:", model=model)
    for bad in ({"model_jobs": ["poems"]}, {"model_wait": 0}, {"model_wait": float("nan")}, {"model_rest": -1}):
        with pytest.raises(passdown.InvalidInput, match=next(iter(bad))):
            passdown.Settings(**bad)
