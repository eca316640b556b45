import json
import logging

import pytest

import passdown
from passdown.models import client
from passdown.models.chat import Chat
from passdown.models.client import ChatModel
from tests.models.endpoint import Endpoint, completion

KEY = "sk-synthetic-0123456789"
SCORE = json.dumps({"score": 0.7, "reason": "a fault"})


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.setattr(client, "_PAUSES", (0, 0))
    with Endpoint() as server:
        yield server


def chat_with(endpoint, name="small", key=KEY, **settings):
    return Chat(ChatModel(name, url=endpoint.url, key=key), passdown.Settings(**settings))


def test_a_json_call_asks_for_json_mode_says_json_and_turns_thinking_off(endpoint):
    endpoint.replies = [SCORE]
    assert chat_with(endpoint, "deepseek-flash").importance("pump leak").value.score == 0.7

    (request,) = endpoint.requests
    assert (request.path, request.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert (request.body["response_format"], request.body["thinking"]) == (
        {"type": "json_object"},
        {"type": "disabled"},
    )
    assert "json" in request.body["messages"][0]["content"]
    assert "tools" not in request.body


def test_options_are_added_to_the_request_and_none_leaves_one_out(endpoint):
    model = ChatModel("small", url=endpoint.url, options={"seed": 3, "temperature": None})
    assert model([{"role": "user", "content": "hello"}]) == "ready"
    assert set(endpoint.requests[0].body) == {"model", "messages", "max_tokens", "seed"}


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_busy_server_is_tried_again_and_then_given_up(endpoint, status):
    endpoint.replies = [status, status, SCORE, status]
    chat = chat_with(endpoint)
    assert chat.importance("leak").value
    assert f"answered {status}" in chat.importance("leak").reason
    assert len(endpoint.requests) == 6


@pytest.mark.parametrize("status", [400, 401, 402, 404, 408, 422, 502])
def test_any_other_status_is_not_tried_again(endpoint, status):
    endpoint.replies = [status, SCORE]
    assert f"answered {status}" in chat_with(endpoint).importance("leak").reason
    assert len(endpoint.requests) == 1


def test_a_pause_that_would_pass_the_time_limit_is_not_waited_for(endpoint):
    endpoint.replies = [lambda request: request.send(429, {}, retry_after=3600), SCORE]
    assert "429" in chat_with(endpoint).importance("leak").reason


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (completion(None), "it is empty"),
        (completion(SCORE, finish="length"), "it is cut off"),
        ({"choices": []}, "not a chat completion"),
        (b"<html>Sign in</html>", "not a chat completion"),
        (lambda request: None, "cannot be reached"),
        (lambda request: request.send(200, b"{", **{"content-length": 99}), "cannot be reached"),
    ],
)
def test_a_broken_reply_is_a_reason_to_fall_back(endpoint, reply, reason):
    endpoint.replies = [reply]
    said = chat_with(endpoint).importance("leak")
    assert said.value is None and reason in said.reason


def test_blank_lines_that_keep_the_connection_alive_do_not_stretch_the_time_limit(endpoint):
    finished = []

    def busy(request):
        request.send_response(200)
        request.end_headers()
        for _ in range(500):
            request.wfile.write(b"\n")
            if endpoint.closing.wait(0.02):
                return
        finished.append(True)

    endpoint.replies = [busy]
    with pytest.raises(TimeoutError):
        ChatModel("small", url=endpoint.url)([], wait=0.2)
    assert not finished


def test_a_server_that_has_stopped_is_named(endpoint):
    endpoint.__exit__()
    assert f"{endpoint.url} cannot be reached (ConnectionRefusedError)" in chat_with(endpoint).importance("a").reason


def test_a_redirect_is_not_followed(endpoint):
    with Endpoint() as other:
        endpoint.replies = [lambda request: request.send(307, {}, location=f"{other.url}/chat/completions")]
        assert "answered 307" in chat_with(endpoint).importance("leak").reason
        assert other.requests == []


def test_a_local_server_gets_no_other_services_key_or_headers(endpoint, monkeypatch):
    for name in ("OPENAI_API_KEY", "DEEPSEEK_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("PASSDOWN_MODEL_URL", endpoint.url)
    monkeypatch.setenv("PASSDOWN_MODEL", "small")
    assert Chat(None, passdown.Settings()).text("answers", "Say ready.", {}, str).value == "ready"
    assert KEY not in str(endpoint.requests[0].headers) and "authorization" not in endpoint.requests[0].headers


def test_a_key_that_the_server_echoes_reaches_no_answer_log_health_or_file(endpoint, open_store, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    endpoint.replies, model = [401], ChatModel("small", url=endpoint.url, key=KEY)
    mem = open_store(model=model, model_jobs="all")
    mem.remember("ETCH-03 RF alarm, replaced the cable", at="2025-03-02")
    answer = mem.session("ENG001").ask("When did ETCH-03 last alarm?")
    report, health = mem.maintain(), mem.health()
    mem.export(tmp_path / "ledger")

    assert "401 (the key was refused)" in answer.fallback and "401" in str(health)
    assert KEY not in f"{answer} {report} {health} {model} {caplog.text}"
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "url", ["localhost:8000", "http://", "http://h:port", f"http://u:{KEY}@h", f"http://h?key={KEY}"]
)
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(passdown.InvalidInput, match="URL") as raised:
        ChatModel("small", url=url)
    assert KEY not in str(raised.value)
