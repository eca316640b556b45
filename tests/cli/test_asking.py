import json

import pytest
from typer.testing import CliRunner

from passdown.cli import app


@pytest.fixture
def run(mem, target):
    mem.facts.set("ETCH-03", "pressure", "28 mTorr", valid_from="2025-01-01")
    mem.facts.set("ENG001", "phone", "555-0101", valid_from="2025-01-01")
    mem.remember("ETCH-03 RF alarm, replaced the cable", at="2025-03-02", ref="WO-1")
    return lambda *arguments, **more: CliRunner().invoke(app, [*arguments, "--db", str(target)], **more)


def test_ask_gives_text_source_and_citations_as_json(run):
    answer = json.loads(run("ask", "When did ETCH-03 last alarm?", "--json").stdout)
    assert (set(answer) & {"text", "source", "citations"}, answer["source"], answer["citations"][0]["ref"]) == (
        {"text", "source", "citations"},
        "memory",
        "WO-1",
    )


def test_the_next_ask_follows_up_within_its_user_and_thread(run):
    run("ask", "ETCH-03", "--thread", "one")
    assert "replaced the cable" in run("ask", "上次怎么处理的", "--thread", "one").stdout
    assert "哪台设备" in run("ask", "上次怎么处理的", "--thread", "two").stdout
    assert "555-0101" in run("ask", "my", "phone", "--user", "ENG001").stdout
    assert "555-0101" not in run("ask", "my phone").stdout


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_chat_answers_each_piped_line_until_it_is_told_to_quit(run, encoding):
    result = run("chat", "--json", input="你好\n\nETCH-03 的压力\n/reset\n/quit\nhello\n".encode(encoding))
    assert [json.loads(line)["source"] for line in result.stdout.splitlines()] == ["direct", "memory", "system"]


def test_chat_goes_on_after_a_refused_line_and_then_exits_1(run):
    result = run("chat", input="x" * 10_001 + "\nETCH-03 pressure\n")
    assert (result.exit_code, "the limit is 10,000" in result.stderr, "28 mTorr" in result.stdout) == (1, True, True)


def test_asking_a_store_that_does_not_exist_creates_none(tmp_path):
    result = CliRunner().invoke(app, ["ask", "hello", "--db", str(tmp_path / "typo.db")])
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [])
