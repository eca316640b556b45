import json
import os
import subprocess
import sys
import threading
from contextlib import nullcontext
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

import passdown
from passdown.models import embedding, resting


@pytest.fixture
def backend():
    """Nothing here depends on the database."""
    return "sqlite"


@pytest.fixture
def endpoint(embedder):
    """An OpenAI-compatible server on loopback, which answers in reverse order."""
    state = SimpleNamespace(requests=[], reply=None, release=threading.Event())

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
            state.requests.append((self.path, {name.lower(): value for name, value in self.headers.items()}, asked))
            if state.reply == "never":
                state.release.wait()
                return
            rows = [{"index": n, "embedding": embedder.vector(text).tolist()} for n, text in enumerate(asked["input"])]
            too_many = len(rows) > 10 and (400, "at most 10")
            status, body = state.reply or too_many or (200, json.dumps({"data": rows[::-1]}))
            self.send_response(status)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        state.settings = {"semantic": True, "embedding_url": url, "embedding_url_model": "remote-model"}
        yield state
        state.release.set()
        server.shutdown()


def test_a_function_or_any_usual_object_is_an_embedder(open_store, embedder, near):
    embed, asked = embedder.embed, []
    shapes = [
        lambda texts: [vector.tolist() for vector in embed(texts)],
        SimpleNamespace(name="generator", embed=lambda texts: iter(embed(texts))),
        SimpleNamespace(model_name="unnormalised", encode=lambda texts: 1e30 * np.array(embed(texts))),
        SimpleNamespace(
            model="pair", embed_documents=embed, embed_query=lambda text: asked.append(text) or embed([text])[0]
        ),
    ]
    open_store().remember_many([{"text": "valve leak"}, {"text": "pump noise"}])
    stores = [open_store(embedder=shape) for shape in shapes]

    assert [near(mem, "valve leak") for mem in stores] == [["valve leak"]] * 4
    assert [mem.health().vectors["model"] for mem in stores] == ["<lambda>", "generator", "unnormalised", "pair"]
    assert asked == ["valve leak"]


@pytest.mark.parametrize("wrong", ["a-model-name", 7, dict])
def test_anything_else_is_refused(open_store, wrong):
    with pytest.raises(passdown.InvalidInput, match="embedder must be a function"):
        open_store(embedder=wrong)


@pytest.mark.parametrize(
    ("embed", "said"),
    [
        (lambda texts: [[1.0, 2.0]] * (len(texts) + 1), "one vector for each text"),
        (lambda texts: [[1.0] * len(text) for text in texts], "differ in size"),
        (lambda texts: [[1.0, float("nan")]] * len(texts), "NaN"),
        (lambda texts: [[0, 0]] * len(texts), "zero vector"),
        (lambda texts: [[]] * len(texts), "0 numbers"),
        (lambda texts: [1.0] * len(texts), "a list of numbers for each text"),
        (lambda texts: [["1", "2"]] * len(texts), "a list of numbers for each text"),
        (lambda texts: None, "NoneType"),
    ],
)
def test_what_is_no_vector_is_never_stored_and_health_names_the_fault(open_store, embed, said):
    mem = open_store(embedder=embed)
    mem.remember_many([{"text": "valve leak"}, {"text": "pump hums loudly"}])
    mem.sync()

    health = mem.health()
    assert said in " ".join(health.degraded.values())
    assert (health.vectors["vectors"], health.vectors["pending"]) == (0, 2)
    assert [hit.memory.text for hit in mem.recall("leak")] == ["valve leak"]


@given(arrays.arrays(np.float64, arrays.array_shapes(min_dims=2, max_dims=2)))
def test_whatever_passes_the_check_has_length_one_or_zero(numbers):
    if np.isfinite(numbers).all():
        lengths = np.linalg.norm(embedding.checked(numbers, len(numbers)), axis=1)
        assert lengths == pytest.approx(numbers.any(axis=1).astype(float), abs=1e-5)
    else:
        with pytest.raises(passdown.Unavailable, match="NaN or infinity"):
            embedding.checked(numbers, len(numbers))


def test_a_slow_failure_is_not_paid_for_by_every_query(mem, embedder, monkeypatch):
    now, calls = [0.0], []

    def time_out(texts):
        calls.append(now[0])
        now[0] += 5
        raise TimeoutError

    monkeypatch.setattr(resting, "time", SimpleNamespace(monotonic=lambda: now[0]))
    mem.remember("valve leak")
    embedder.before, vectors = time_out, mem._parts.vectors
    for _ in range(200):
        assert vectors.query("leak") is None
        assert vectors.trouble.endswith("recall is by words alone")
        now[0] += 1
    assert calls == [0, 55, 160]

    embedder.before = None
    now[0] += resting.LONGEST_REST
    assert vectors.query("leak")
    assert mem.health().ok


def test_an_error_that_quotes_a_memory_goes_with_its_erasure(mem, embedder):
    def quoting(texts):
        raise ValueError(f"cannot embed {texts}")

    embedder.before = quoting
    mem.remember("call 13900417755", user="ENG077")
    mem.sync()
    assert "13900417755" in str(mem.health())
    mem.erase(user="ENG077")
    assert "13900417755" not in str(mem.health())


def test_the_endpoint_stands_in_for_a_missing_local_model_with_only_its_own_key(
    open_store, endpoint, near, tmp_path, monkeypatch
):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, "from-the-environment")
    mem = open_store(**endpoint.settings, embedding_model=tmp_path / "absent", embedding_key="its-own")
    mem.remember_many({"text": f"order{number}"} for number in range(25))
    assert endpoint.requests == []
    mem.sync()

    assert [near(mem, f"order{number}") for number in (0, 24)] == [["order0"], ["order24"]]
    assert "absent failed: there is no such folder; remote-model at http" in mem._parts.vectors.trouble
    assert mem.health().degraded["embedder"].endswith("is used instead")
    path, headers, asked = endpoint.requests[0]
    assert (path, headers["authorization"], asked["model"]) == ("/v1/embeddings", "Bearer its-own", "remote-model")
    assert "from-the-environment" not in str(endpoint.requests)
    assert "its-own" not in repr(mem._parts.settings)


def test_nothing_is_sent_while_the_first_embedder_works(open_store, endpoint, meanings, near):
    mem = open_store(**endpoint.settings, embedder=(first := meanings(8)))
    mem.remember("valve leak")
    mem.sync()
    assert (near(mem, "leak"), endpoint.requests) == (["valve leak"], [])

    first.before = lambda texts: 1 / 0
    assert near(mem, "leak") == ["valve leak"]
    assert mem.health().vectors["size"] == 16
    first.before = None
    mem.sync()
    assert (mem.health().ok, mem.health().vectors["size"]) == (True, 8)


def test_a_key_in_the_environment_turns_no_endpoint_on(open_store, endpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "from-the-environment")
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.settings["embedding_url"])
    mem = open_store(semantic=True, embedding_model=tmp_path / "absent")
    mem.remember("valve leak")
    mem.sync()

    assert mem.recall("leak")
    assert mem.health().degraded["embedder"].endswith("recall is by words alone")
    assert endpoint.requests == []


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ((401, "bad key its-own"), "answered 401 Unauthorized"),
        ((503, "busy"), "answered 503"),
        ((200, "<html>"), "not a list of embeddings"),
        ((200, '{"data": []}'), "a list of numbers for each text"),
        ("never", "did not answer within 0.5 s"),
    ],
)
def test_a_failing_endpoint_leaves_words(open_store, endpoint, reply, said):
    endpoint.reply = reply
    wait = 0.5 if reply == "never" else 60
    mem = open_store(**endpoint.settings, embedding_model=None, embedding_key="its-own", embedding_wait=wait)
    mem.remember("valve leak")

    assert mem._parts.vectors.query("leak") is None
    assert said in mem.health().degraded["embedder"]
    assert "its-own" not in str(mem.health())
    assert mem.recall("leak")


def test_a_reranker_that_cannot_load_is_said_aloud(open_store, embedder, tmp_path):
    mem = open_store(embedder=embedder, rerank=tmp_path / "absent")

    assert mem._parts.vectors.rerank("leak", ["valve leak"]) is None
    assert "hits are not re-ranked" in mem._parts.vectors.trouble
    assert "no such folder" in mem.health().degraded["reranker"]


def test_the_default_reranker_comes_only_with_a_model_from_the_hub(open_store, embedder, endpoint, tmp_path):
    def has_one(**chosen):
        return "reranker" in open_store(**chosen).health().vectors

    assert has_one(semantic=True)
    assert has_one(embedder=embedder, rerank=True)
    assert not has_one(semantic=True, rerank=False)
    assert not has_one(semantic=True, embedder=embedder)
    assert not has_one(semantic=True, embedding_model=tmp_path)
    assert not has_one(**endpoint.settings, embedding_model=None)


def test_the_default_reranker_passes_over_chinese_quietly_and_a_named_one_does_not(open_store, embedder, monkeypatch):
    model = SimpleNamespace(predict=lambda pairs, **options: [len(text) for _, text in pairs])
    monkeypatch.setattr("passdown.models.embedding_files.borrowed", lambda *names, **options: nullcontext(model))
    default, named = (open_store(embedder=embedder, rerank=name)._parts.vectors for name in (True, "some/model"))

    assert default.rerank("valve leak", ["leak"] * 4 + ["漏油"]).tolist() == [4, 4, 4, 4, 2]
    assert default.rerank("valve leak", ["leak"] * 3 + ["漏油"]) is None
    assert default.rerank("ETCH-03 报警", ["leak"]) is None
    assert default.trouble is None
    assert named.rerank("ETCH-03 报警", ["漏油"]).tolist() == [2]


REAL = """
import sys

from huggingface_hub import try_to_load_from_cache

import passdown

settings, connections = passdown.Settings(semantic=True), []
if isinstance(try_to_load_from_cache(settings.embedding_model, "1_Pooling/config.json"), str):
    sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and connections.append(event))

with passdown.open("plant.db", settings=settings) as mem:
    mem.remember("Cabin windscreen smashed by a stone", ref="WO-1")
    mem.remember("Flat tyre, fitted the spare wheel", ref="WO-2")
    mem.remember("Rats chewed the wiring", ref="WO-3")
    for question in ["挡风玻璃被石头砸了", "老鼠咬过的地方"]:
        hits = mem.recall(question)
        nearest = max(hits, key=lambda hit: hit.why["vector"])  # a pack may translate some of the words
        print(hits[0].memory.ref, nearest.memory.ref, nearest.why["vector"] > 0)
    print(mem.health().ok, connections)
"""


def test_with_the_real_model_a_chinese_question_finds_an_english_order_offline_once_it_is_cached(tmp_path):
    # The model is downloaded once, to the usual cache and not to the tests' own.
    environment = {"HF_HOME": str(Path.home() / ".cache" / "huggingface"), **os.environ}
    done = subprocess.run([sys.executable, "-c", REAL], cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert done.stdout.split() == ["WO-1", "WO-1", "True", "WO-3", "WO-3", "True", "True", "[]"], done.stderr
    assert "it/s" not in done.stderr


def test_other_parts_get_unit_vectors_that_are_not_stored(mem, embedder, open_store):
    vectors = mem._parts.vectors
    rows = vectors.embed(["valve leak", "pump", "valve leak"])

    assert rows == pytest.approx(np.array([embedder.vector(text) for text in ["valve leak", "pump", "valve leak"]]))
    assert (vectors.model, mem.health().vectors["vectors"]) == ("Meanings", 0)
    with pytest.raises(passdown.Unavailable, match="semantic=True"):
        open_store()._parts.vectors.embed(["pump"])
