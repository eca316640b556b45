"""These read the configuration only. None of them calls the model."""

import subprocess
import sys

import pytest

import passdown
from passdown.models import environment
from passdown.models.chat import Chat

DEEPSEEK, OPENAI, LOCAL = "https://api.deepseek.com", "https://api.openai.com/v1", "http://localhost:8000/v1"
BOTH = {"DEEPSEEK_API_KEY": "d", "OPENAI_API_KEY": "o"}


@pytest.fixture
def dotenv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PASSDOWN_ENV_FILE")
    return tmp_path / ".env"


@pytest.mark.parametrize(
    ("given", "url", "key"),
    [
        (BOTH, DEEPSEEK, "d"),
        ({"OPENAI_API_KEY": "o"}, OPENAI, "o"),
        (BOTH | {"PASSDOWN_MODEL_URL": LOCAL, "PASSDOWN_MODEL": "m"}, LOCAL, ""),
        (BOTH | {"PASSDOWN_MODEL_URL": LOCAL, "PASSDOWN_MODEL": "m", "PASSDOWN_MODEL_KEY": "p"}, LOCAL, "p"),
        (BOTH | {"OPENAI_BASE_URL": LOCAL}, LOCAL, "o"),
        ({"DEEPSEEK_API_KEY": "d", "OPENAI_BASE_URL": LOCAL}, LOCAL, ""),
        (BOTH | {"OPENAI_API_BASE": LOCAL}, LOCAL, "o"),
        (BOTH | {"DEEPSEEK_API_BASE": LOCAL}, LOCAL, "d"),
        (BOTH | {"OPENAI_BASE_URL": DEEPSEEK}, DEEPSEEK, "d"),
        (BOTH | {"PASSDOWN_MODEL_URL": f"{DEEPSEEK}/v1/"}, f"{DEEPSEEK}/v1", "d"),
        (BOTH | {"PASSDOWN_MODEL_URL": f"{DEEPSEEK}.invalid", "PASSDOWN_MODEL": "m"}, f"{DEEPSEEK}.invalid", ""),
    ],
)
def test_a_key_goes_only_to_the_endpoint_that_it_belongs_to(given, url, key):
    model = environment.configured(given).model
    assert (model.url, model._key) == (url, key)


def test_each_service_gets_the_parameters_that_it_takes():
    deepseek, openai = (environment.configured({name: "k"}).model for name in BOTH)
    assert (deepseek.name, deepseek.options["thinking"]) == ("deepseek-flash", {"type": "disabled"})
    assert set(openai.options) == {"max_completion_tokens"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_the_file_is_read_and_the_environment_overrides_it(dotenv, monkeypatch, encoding):
    lines = ['export DEEPSEEK_API_KEY="d"', "# 模型", "PASSDOWN_MODEL_JOBS=importance, facts", "PASSDOWN_MODEL_WAIT=5"]
    dotenv.write_bytes("\r\n".join([*lines, "OTHER=1"]).encode(encoding))
    monkeypatch.setenv("PASSDOWN_MODEL_WAIT", "7")
    setup = Chat(None, passdown.Settings()).setup
    assert (setup.model._key, setup.jobs, setup.wait) == ("d", ("importance", "facts"), 7)
    assert Chat(None, passdown.Settings(model_jobs="answers", model_wait=1)).setup[1:3] == (("answers",), 1)


def test_no_model_can_be_asked_for_whatever_else_is_set(dotenv, monkeypatch):
    dotenv.write_text("DEEPSEEK_API_KEY=d")
    assert Chat(None, passdown.Settings()).on("answers")
    assert not Chat(False, passdown.Settings()).on("answers")
    monkeypatch.setenv("PASSDOWN_MODEL", "none")
    assert not Chat(None, passdown.Settings()).on("answers")


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("PASSDOWN_MODEL", "", "not PASSDOWN_MODEL, the model's name"),
        ("PASSDOWN_MODEL_URL", "", "not PASSDOWN_MODEL_URL"),
        ("PASSDOWN_MODEL_JOBS", "poems", "must be one of answers"),
        ("PASSDOWN_MODEL_WAIT", "soon", "a number of seconds"),
        ("PASSDOWN_MODEL_OPTIONS", "[1]", "a JSON object"),
        ("PASSDOWN_MODEL_KEY", "密钥", "printable ASCII"),
    ],
)
def test_a_mistake_in_the_variables_leaves_the_rules_answering_and_is_reported(monkeypatch, name, value, reason):
    for each in {"PASSDOWN_MODEL_URL": LOCAL, "PASSDOWN_MODEL": "m", name: value}.items():
        monkeypatch.setenv(*each)
    with passdown.open(":memory:") as mem:
        mem.facts.set("PUMP-01", "speed", "900 rpm")
        answer = mem.session("ENG001").ask("What is the speed of PUMP-01?")
        assert "900 rpm" in answer.text and reason in answer.fallback and reason in str(mem.health())


def test_with_nothing_configured_no_client_is_imported(dotenv):
    dotenv.write_text("# DEEPSEEK_API_KEY=\nDEBUG=1")
    journey = (
        "import sys, passdown; mem = passdown.open(':memory:'); mem.remember('PUMP-01 leak'); "
        "answer = mem.session('u').ask('When did PUMP-01 last leak?'); mem.health(); "
        "print(len(answer.citations), answer.fallback, {'openai', 'pydantic', 'dotenv'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", journey], capture_output=True, encoding="utf-8")
    assert done.stdout.strip() == "1 None set()", done.stderr
