import json
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import passdown
from passdown.cli import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("PASSDOWN_DB", "PASSDOWN_USER", "PASSDOWN_TENANT"):
        monkeypatch.delenv(name, raising=False)
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_the_demo_runs_twice_in_its_own_file_and_its_next_steps_work(run):
    first = run("demo")
    assert first.exit_code == 0
    assert "500 mTorr" in first.stdout
    assert not Path("passdown.db").exists()
    second = json.loads(run("demo", "--json").stdout)
    assert (second["db"], second["mixed"]) == ("passdown-demo.db", False)
    assert "480 mTorr" in second["tour"][1]["text"]
    for step in second["next"][:3]:
        assert step in first.stdout
        assert run(*shlex.split(step)[1:]).exit_code == 0


def test_the_demo_leaves_a_real_store_and_its_pack_untouched(run, monkeypatch):
    with passdown.open("real.db") as mem:
        mem.remember("pump replaced")
        head = mem.ledger.head()
    monkeypatch.setenv("PASSDOWN_DB", "real.db")
    result = run("demo")
    assert result.exit_code == 1
    assert "--db passdown-demo.db" in result.stderr
    with passdown.open("real.db") as mem:
        assert mem.ledger.head() == head


def test_the_demo_refuses_another_pack(run):
    assert run("demo", "--pack", "general").exit_code == 1
    assert not Path("passdown-demo.db").exists()


def test_brief_takes_tools_and_a_period_and_says_where_the_records_are(run):
    with passdown.open("passdown.db") as mem:
        mem.remember_many({"text": "hose blown", "about": name, "at": "2010-01-29", "ref": name} for name in "ABC")
    assert "--since 7d --at 2010-01-29" in run("brief").stderr
    found = json.loads(run("brief", "A", "--about", "C", "--since", "7d", "--at", "2010-01-29", "--json").stdout)
    assert (
        [citation["ref"] for citation in found["citations"]] == [tool["name"] for tool in found["tools"]] == ["A", "C"]
    )
    assert run("brief", "--language", "zh").stdout.startswith("交接班简报")
    assert run("brief", "--since", "soon").exit_code == 1


def test_brief_creates_no_store(run):
    assert run("brief").exit_code == 1
    assert not Path("passdown.db").exists()
