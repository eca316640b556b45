import json

import pytest
from typer.testing import CliRunner

from passdown import Skill
from passdown.cli import app


@pytest.fixture
def run(open_store, target):
    mem = open_store(pack="general")
    mem.skills.add(Skill("page", "Page the engineer", arguments={"who": str}, effect="outside", approval=True))
    mem.skills.route("wake somebody", user="ENG001")

    def run_(*arguments, code=0):
        result = CliRunner().invoke(app, ["--db", str(target), "skills", *arguments], catch_exceptions=False)
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.output

    return run_


def test_a_miss_is_read_taught_and_erased(run):
    assert run("select", "wake somebody up") == "No skill fits.\n"
    assert run("feedback", "wake somebody", "page", "--ok") == "page: 1 ok, 0 failed, 0 misused.\n"
    assert run("select", "wake somebody up", "--json")[0]["parameters"]["required"] == ["who"]
    assert run("route", "wake somebody", "--json")["stage"] == "classifier"
    assert run("route", "feed the cat").startswith("Nothing fits.")
    assert run("misses") == "2025-07-23 10:00  ENG001  wake somebody  (since taught: page)\n"
    assert "writes outside the store; needs approval; no code here; 1 ok" in run("list")
    assert run("--json")[0]["uses"]["ok"] == 1
    run("misses", "--erase")
    assert run("misses", "--json") == []


def test_wrong_feedback_is_refused(run):
    assert "give one of" in run("feedback", "x", "page", code=2)
    assert "no skill pager" in run("feedback", "x", "pager", "--failed", code=1)
