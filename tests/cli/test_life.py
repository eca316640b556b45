import json
import time

import pytest
from typer.testing import CliRunner

from passdown.cli import app


@pytest.fixture
def run(tmp_path):
    def run_(*arguments):
        return CliRunner().invoke(app, [*arguments, "--db", str(tmp_path / "plant.db")], catch_exceptions=False)

    run_("remember", "ETCH-03 RF 报警", "--ref", "old", "--at", "2020-01-01", "--pack", "fab")
    run_("remember", "Lot-A1234 良率掉了 13%", "--ref", "new")
    return run_


def test_maintain_lets_a_memory_fade_and_feedback_wakes_it(run):
    assert "Not yet maintained" in run("life").stdout
    assert "active 1, dormant 1" in run("maintain").stdout
    shown = run("life", "old").stdout
    assert "a tool ID +0.30, an alarm word +0.25" in shown
    assert "Dormant: its strength is below the threshold of 0.15" in shown
    assert "is active again" in run("feedback", "old").stdout
    assert json.loads(run("feedback", "old", "--not-useful", "--json").stdout)["strength"] < 0.5
    assert json.loads(run("life", "--json").stdout)["regret"] == 1


def test_maintain_keeps_to_a_capacity_and_repeats_until_interrupted(run, monkeypatch):
    naps = iter([None, KeyboardInterrupt])

    def sleep(_):
        if interrupt := next(naps):
            raise interrupt

    monkeypatch.setattr(time, "sleep", sleep)
    done = run("maintain", "--every", "60", "--capacity", "2", "--json")

    assert done.exit_code == 0
    assert [json.loads(line)["counts"]["active"] for line in done.stdout.splitlines()] == [2, 2]


def test_fading_tries_a_policy_and_keeps_it_only_when_told_to(run):
    run("maintain")
    tried = ("fading", "--days", "30", "--half-life", "yield=2")

    assert "1 go dormant" in run(*tried).stdout
    assert "0 go dormant" in run("fading", "--days", "30").stdout
    run(*tried, "--apply", "lots move fast")
    assert json.loads(run("fading", "--json").stdout)["policy"]["half_lives"]["yield"] == 2


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (("maintain", "--every", "0"), 1, "--every"),
        (("maintain", "--capacity", "0"), 2, "--capacity"),
        (("feedback", "none"), 1, "no memory"),
        (("fading", "--days", "nan"), 1, "--days"),
        (("fading", "--half-life", "alarm"), 2, "CATEGORY=DAYS"),
        (("fading", "--half-life", "alarms=3", "--apply", "why"), 1, "no category alarms"),
    ],
)
def test_a_mistake_is_named(run, arguments, code, said):
    done = run(*arguments)

    assert (done.exit_code, said in done.stderr) == (code, True)
