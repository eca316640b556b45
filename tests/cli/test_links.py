import json

import pytest
from typer.testing import CliRunner

import passdown
from passdown.cli import app


@pytest.fixture
def run(tmp_path):
    with passdown.open(tmp_path / "plant.db", pack="fab") as mem:
        for ref, said in (("A", "setpoint is 25"), ("B", "changed to 28"), ("C", "is 580")):
            mem.remember(f"ETCH-03 pressure {said} mTorr", ref=ref, at="2025-03-01")
        mem.maintain()
    return lambda *words: CliRunner().invoke(app, [*words, "--db", str(tmp_path / "plant.db")], catch_exceptions=False)


def test_links_and_chains_are_shown_with_their_reasons(run):
    shown = json.loads(run("links", "B", "--relation", "supersedes", "--json").stdout)
    assert (shown["route"]["action"], [link["other"]["ref"] for link in shown["links"]]) == ("UPDATE", ["A"])
    assert "changes the value" in run("links", "A").stdout
    assert run("chain", "A").stdout.splitlines()[2].strip() == "supersedes A"


def test_a_conflict_is_listed_until_it_is_settled(run):
    assert "580 mTorr" in run("conflicts", "--about", "ETCH-03").stdout
    assert run("settle", "B", "C").exit_code == 0
    assert json.loads(run("conflicts", "--json").stdout) == []


def test_a_link_is_declared_and_removed_once(run):
    assert run("link", "C", "caused-by", "B").exit_code == 0
    assert "caused by (a person said so)" in run("links", "C").stdout
    assert [run("link", "C", "caused-by", "B", "--remove").exit_code for _ in range(2)] == [0, 1]
    assert "relation must be one of" in run("link", "C", "likes", "B").stderr
