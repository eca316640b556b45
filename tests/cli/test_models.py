import json

import pytest
from typer.testing import CliRunner

from passdown.cli import app
from tests.models.endpoint import Endpoint


@pytest.fixture
def run(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, [*arguments, "--db", str(tmp_path / "plant.db"), "--pack", "fab"])

    run("facts", "set", "ETCH-03", "pressure", "500 mTorr")
    return run


@pytest.fixture
def endpoint(tmp_path, monkeypatch):
    with Endpoint() as server:
        lines = [f"PASSDOWN_MODEL_URL={server.url}", "PASSDOWN_MODEL=small", "PASSDOWN_MODEL_KEY=sk-synthetic"]
        (tmp_path / ".env").write_text("\n".join([*lines, "PASSDOWN_MODEL_JOBS=answers,facts"]))
        monkeypatch.setenv("PASSDOWN_ENV_FILE", str(tmp_path / ".env"))
        yield server


def test_model_shows_the_setup_without_the_key_and_calls_only_when_told(run, endpoint):
    shown = run("model").output
    assert f"small at {endpoint.url}" in shown and "sk-" not in shown and endpoint.requests == []
    endpoint.replies = ["ready", 401]
    assert "It answered" in run("model", "--test").output
    failed = run("model", "--test")
    assert failed.exit_code == 1 and "the key was refused" in failed.output


def test_ask_uses_the_model_of_the_env_file_and_says_when_it_could_not(run, endpoint):
    endpoint.replies = ["It is 0.5 Torr [ETCH-03/pressure].", "It is 5 Torr [ETCH-03/pressure]."]
    good, bad = (json.loads(run("ask", "What is the pressure of ETCH-03?", "--json").stdout) for _ in range(2))
    assert (good["text"], good["phrased_by"]) == (endpoint.replies[0], "small")
    assert "500 mTorr" in bad["text"] and "5 Torr is not in" in bad["fallback"]


def test_a_proposal_is_listed_and_accepted(run, endpoint):
    endpoint.replies = [json.dumps({"facts": [{"subject": "ETCH-03", "attribute": "location", "value": "bay 4"}]})]
    (proposal,) = json.loads(run("ask", "ETCH-03 was moved to bay 4", "--user", "ENG001", "--json").stdout)["proposals"]
    assert f"{proposal}  ETCH-03 location = bay 4" in run("proposals", "list", "--user", "ENG001").output
    assert run("proposals", "accept", proposal, "--by", "ENG001").exit_code == 0
    assert "bay 4" in run("facts", "ETCH-03").output
    assert run("proposals", "reject", proposal).exit_code == 1


def test_check_exits_1_for_a_reply_that_fails(run):
    results = [run("check", "ETCH-03 pressure", f"It is {value} mTorr [ETCH-03/pressure].") for value in (500, 50)]
    assert [each.exit_code for each in results] == [0, 1] and "unsupported: 50 mTorr" in results[1].output
