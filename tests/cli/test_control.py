import json
from datetime import timedelta

import pytest
from typer.testing import CliRunner

from passdown.cli import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    for name in ("PASSDOWN_TENANT", "PASSDOWN_CAPACITY"):
        monkeypatch.delenv(name, raising=False)
    return lambda line: CliRunner().invoke(app, [*line.split(), "--db", tmp_path / "plant.db"], catch_exceptions=False)


@pytest.mark.parametrize("backend", ["sqlite"])
def test_the_controller_is_shown_and_directed(mem, run):
    assert run("controller --log 5").stdout == "No changes yet.\n"
    mem.session("ENG001").add([{"role": "user", "content": "ETCH-03 RF alarm"}] * 5)
    assert "chat_rate 0.0500 -> " in run("controller --log 5").stdout
    assert [each["round"] for each in json.loads(run("controller --trend 5 --json").stdout)] == [5]
    assert "chat rate: 0.0800 a minute (held)" in run("controller --off --chat-rate 0.08").stdout
    refused = run("controller --on --threshold 3")
    assert (refused.exit_code, run("controller --on --log 3").exit_code) == (1, 2) and "threshold" in refused.stderr
    status = json.loads(run("controller --release chat_rate --json").stdout)
    assert (status["on"], status["held"], status["chat_rate"]) == (False, [], 0.08)


@pytest.mark.parametrize("backend", ["sqlite"])
def test_the_tuner_is_run_exported_and_rolled_back(mem, run, clock):
    assert run("tune").stdout.startswith("Skipped: it needs 60 verified uses")
    assert (run("tune --export").stdout, run("tune --rollback").exit_code) == ("", 1)
    alarms = mem.remember_many({"text": f"pump P{n} alarm", "at": clock.now - timedelta(days=200)} for n in range(60))
    for each in alarms:
        mem.feedback(each, useful=True)
    mem.maintain()
    assert run("tune --dry-run --groups 3").stdout.startswith("Won: ")
    assert [json.loads(line)["group"] for line in run("tune --export").stdout.splitlines()] == [1, 2, 3]
    assert "uses found active: 0.0% -> 100.0%" in run("tune").stdout
    assert json.loads(run("tune --rollback --json").stdout)["outcome"] == "rolled back"
    assert run("tune --history --rollback").exit_code == 2
