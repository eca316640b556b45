import json

import pytest
from typer.testing import CliRunner

import passdown
from passdown.cli import app
from passdown.skills.skill import Skill

TOML = """
[procedures.label]
slots = { item = { kind = "id" }, note = "text" }
steps = [{ skill = "label_item", arguments = { item = "{item}", note = "{note}" }, approval = true }]
done = "{item} is labelled."
"""
ARGUMENTS = {"item": str, "note": str}


def label(call):
    call.parts.facts.set(call.arguments["item"], "label", call.arguments["note"])


@pytest.fixture
def run(tmp_path, monkeypatch):
    """The command line, in a program that registers its own skills whenever it opens the store."""
    monkeypatch.chdir(tmp_path)
    opening = passdown.open

    def with_skills(*arguments, **options):
        store = opening(*arguments, **options)
        store.skills.add(Skill("label_item", "Label an item", arguments=ARGUMENTS, effect="store", run=label))
        store.skills.add(
            Skill("ship", "Ship an item", arguments={"item": str}, effect="outside", run=lambda call: 1 / 0)
        )
        store.skills.add(Skill("weigh", "Weigh an item", arguments={"item": str}, run=lambda call: 5))
        return store

    def run_(line, *more, code=0):
        result = CliRunner().invoke(app, [*line.split(), *more], catch_exceptions=False)
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in line else result.output

    monkeypatch.setattr(passdown, "open", with_skills)
    monkeypatch.delenv("PASSDOWN_DB", raising=False)
    (tmp_path / "label.toml").write_text(TOML, encoding="utf-8-sig")
    assert run_("procedures add label label.toml") == "label v1 is active.\n"
    return run_


def test_a_run_is_filled_and_approved_with_its_exact_arguments_in_view(run):
    note = "fragile\n  item = SKU-2\x1b[2J" + "!" * 300
    started = run("procedures start label item=nothing --user ENG001 --json", code=1)
    assert "item is needed: 'nothing' is not a valid item" in run(f"procedures runs {started['id']}")
    asked = run(f"procedures fill {started['id']} item=SKU-1 --json", f"note={note}")["approvals"][0]["id"]

    assert run("approvals list").splitlines()[1:3] == ['  item = "SKU-1"', f"  note = {json.dumps(note)}"]
    assert "somebody else" in run(f"approvals approve {asked} --by ENG001", code=1)
    assert run(f"approvals approve {asked} --by ENG002").endswith(f"{asked} approved by ENG002\nSKU-1 is labelled.\n")
    assert run("approvals list") == "No pending approvals.\n"
    assert "Decided by ENG002" in run(f"approvals show {asked}")
    assert "label v1  done" in run("procedures runs --state done")


def test_a_flagged_run_says_how_to_resolve_it(run):
    shown = run("procedures start ship item=SKU-1 --user ENG001", code=1)
    number = shown.split()[0]
    assert "Stopped (error): ZeroDivisionError" in shown
    assert f"passdown procedures resolve {number} happened|not-happened|settled --by USER" in shown
    assert run(f"procedures resolve {number} not-happened --by ENG002 --json")["state"] == "failed"


def test_a_draft_is_reviewed_revised_promoted_split_and_rolled_back(run, tmp_path):
    name = "weigh_then_label_item"
    with passdown.open("passdown.db") as store:
        for number in range(3):
            store.procedures.call("weigh", {"item": f"SKU-{number}"}, user="ENG001")
            store.procedures.call("label_item", {"item": f"SKU-{number}", "note": f"n{number}"}, user="ENG001")
        store.maintain()
    assert run("procedures drafts") == f"{name}  v1  weigh -> label_item\n"
    (tmp_path / "edit.json").write_text(run(f"procedures show {name} --data").replace("Mined", "Check goods in"))
    assert "reproduces 3 of 3" in run(f"procedures revise {name} edit.json")
    assert run(f"procedures promote {name} 2 --by LEAD") == f"{name} v2 is active.\n"

    assert run(f"procedures add {name} edit.json --standby") == f"{name} v3 is on standby.\n"
    assert "20% of the users" in run(f"procedures split {name} 3 --share 0.2")
    assert "Versions: v1 dismissed, v2 active, v3 trial" in run(f"procedures show {name}")
    assert run(f"procedures compare {name}").endswith("Too few runs to tell them apart.\n")
    assert run(f"procedures rollback {name}") == f"{name} v2 is active for everybody.\n"


def test_bad_files_and_slots_are_refused_in_a_line(run, tmp_path):
    (tmp_path / "bad.toml").write_text("steps = [")
    (tmp_path / "gbk.toml").write_bytes('description = "报修"'.encode("gbk"))
    for line, words in [
        ("add x missing.toml", "No such file"),
        ("add x bad.toml", "cannot read bad.toml"),
        ("add x gbk.toml", "save it as UTF-8"),
        ("add x label.toml", "it has label"),
        ("start label note:={ --user u", "note is not JSON"),
        ("roles ENG001 lead", "has no roles"),
    ]:
        assert words in run(f"procedures {line}", code=1)
    assert "SLOT=TEXT" in run("procedures start label SKU-1 --user u", code=2)
