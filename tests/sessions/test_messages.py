import pytest

import passdown
from passdown.sessions.conversation import Conversation

CALL = {"id": "c1", "type": "function", "function": {"name": "read_fdc", "arguments": '{"p": "\\u538b\\u529b"}'}}


class Reply:
    """What an SDK returns."""

    def __init__(self, **fields):
        self.fields = fields

    def model_dump(self):
        return self.fields


@pytest.fixture
def chat(mem):
    return Conversation(mem._parts, "ENG001")


def test_a_chat_loops_messages_make_one_round(chat):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    chat.add({"role": "system", "content": "You help with CVD-01."})
    chat.add([{"role": "developer", "content": "Be brief."}])
    chat.add({"role": "user", "content": [{"type": "text", "text": "ETCH-03 正常吗"}, picture]})
    chat.add(Reply(role="assistant", content=None, refusal=None, function_call=None, tool_calls=[CALL]))
    chat.add({"role": "tool", "tool_call_id": "c1", "content": [{"type": "text", "text": "520 mTorr"}]})
    chat.add([{"role": "assistant", "content": None}, Reply(role="assistant", content="偏高。", tool_calls=None)])
    (only,) = chat.rounds
    assert [(turn.role, turn.text, turn.tool, turn.memory.origin, turn.memory.evidence) for turn in only.turns] == [
        ("user", "ETCH-03 正常吗\n(image)", None, "user", False),
        ("call", 'read_fdc({"p":"压力"})', "read_fdc", "model", False),
        ("tool", "520 mTorr", "read_fdc", "tool", True),
        ("assistant", "偏高。", None, "model", False),
    ]
    assert chat.focus == {"tool": "ETCH-03"}


def test_items_of_the_responses_api_are_read_too(chat):
    chat.add(
        [
            {"role": "user", "content": [{"type": "input_text", "text": "ping it"}]},
            {"type": "reasoning", "summary": []},
            {"type": "function_call", "call_id": "c", "name": "ping", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "c", "output": ""},
            {"role": "assistant", "content": [{"type": "refusal", "refusal": "I cannot."}]},
        ]
    )
    assert [turn.text for turn in chat.rounds[0].turns] == ["ping it", "ping({})", "(no output)", "I cannot."]


def test_a_round_with_many_tool_calls_is_still_one_round(chat):
    work = [{"role": "assistant", "tool_calls": [CALL]}, {"role": "tool", "tool_call_id": "c1", "content": "ok"}] * 40
    chat.add([{"role": "user", "content": "check Lot-A1"}, *work, {"role": "assistant", "content": "Yield is 91%."}])
    assert len(chat.rounds[0].turns) == 82
    chat.add([{"role": "user", "content": "thanks"}] * 5)
    assert chat.summary.endswith("user: check Lot-A1 | assistant: Yield is 91%.")


@pytest.mark.parametrize(
    ("content", "failed"),
    [
        ("Error: no such tool", True),
        ("TimeoutError: 30 s", True),
        ("查询失败，请重试", True),
        ('{"error": "denied"}', True),
        ({"ok": False}, True),
        ('{"error": null, "value": 3}', False),
        ("Error rate is 0.2%", False),
        ([{"type": "alarm", "status": "failed"}], False),
    ],
)
def test_a_failed_call_is_told_from_a_result_and_is_no_evidence(chat, content, failed):
    chat.add({"role": "tool", "tool_call_id": "c1", "content": content})
    (turn,) = chat.rounds[0].turns
    assert (turn.failed, turn.memory.evidence) == (failed, not failed)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("hello", "must be a mapping"),
        ({"content": "hello"}, "role must be one of"),
        ({"role": "robot", "content": "hello"}, "role must be one of"),
        ({"role": "user", "text": "hello"}, "no content"),
        ({"role": "user", "content": 3}, "content must be"),
        ({"role": "user", "content": [{"type": "text"}]}, "must have a string"),
        ({"role": "user", "content": "a\0b"}, "NUL"),
        ({"role": "user", "content": "a" * 2_000_001}, "the limit"),
        ({"role": "assistant", "tool_calls": "ping"}, "tool_calls must be a list"),
        ({"role": "assistant", "tool_calls": [{"function": {}}]}, "name of a called tool"),
    ],
)
def test_one_bad_message_refuses_them_all(mem, chat, bad, cause):
    head = mem.ledger.head()
    with pytest.raises(passdown.InvalidInput, match=f"message 2: .*{cause}"):
        chat.add([{"role": "user", "content": "ETCH-03 is down"}, bad])
    assert (mem.ledger.head(), chat.focus) == (head, {})


@pytest.mark.parametrize("bad", ["hello", None, 3])
def test_what_is_no_message_is_refused_with_an_example(chat, bad):
    with pytest.raises(passdown.InvalidInput, match='"role": "user"'):
        chat.add(bad)
