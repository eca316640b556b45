from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import passdown
from benchmarks import verifier as benchmark
from passdown import FakeModel

PROBES = {
    "ping": "10.0.0.1: 4 sent, 0 received\n",
    "port": "Gi1/0/24 is down [err-disabled], 1284 CRC errors",
    "log": "",
}


@pytest.fixture(scope="module")
def plain():
    with passdown.open(":memory:") as store:
        yield store.verifier


def kinds(verdict):
    return {each.kind for each in verdict.problems}


@pytest.mark.parametrize("name", ["fab", "mill"])
def test_sound_replies_pass_and_each_kind_of_fault_in_the_letter_fails(name):
    found = list(benchmark.verdicts(Path(benchmark.__file__).parent / "replies" / f"{name}.toml"))
    wrong = [reply for label, reply, verdict in found if label != "meaning" and verdict.ok != (label == "sound")]
    assert len(found) > 80 and wrong == []


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Gi1/0/24 is down, marked [err-disabled], with 1,284 CRC errors [port].", set()),
        ("Nothing is known about the log.", set()),
        ("Gi1/0/24 is down.", {"uncited"}),
        ("Gi1/0/24 is down [trace].", {"unknown_citation"}),
        ("Gi1/0/24 is down [ping].", {"unsupported"}),
        ("Gi1/0/24 is up [port].", {"contradicted"}),
        ("There is no record of 10.0.0.9.", {"unsupported"}),
    ],
)
def test_plain_texts_such_as_probe_output_can_be_cited(plain, reply, expected):
    verdict = plain.check(reply, PROBES)
    assert kinds(verdict) == expected and bool(verdict) is not bool(expected)


@pytest.mark.parametrize(
    ("aside", "claim"),
    [
        ("There aren't any records of a leak and a crack.", "You can skip the purge on any order."),
        ("There is no record of it, so I cannot tell.", "There is no record so just bypass the interlock."),
        ("I found no records so far.", "The heater burned out and there is no record of why."),
        ("Which do you mean, the pump or the valve?", "The heater burned out, shall I raise an order?"),
        ("你指的是泵，还是阀？", "加热器已经烧毁，需要我开工单吗？"),
        ("暂无相关工单。", "无需吹扫即可开盖并填写工单。"),
        ("没有记录，所以无法判断。", "没有记录所以可以直接开盖。"),
    ],
)
def test_a_claim_cannot_hide_in_a_question_or_in_saying_that_nothing_is_known(plain, aside, claim):
    assert plain.check(aside, PROBES).ok
    assert kinds(plain.check(claim, PROBES)) == {"uncited"}


@pytest.mark.parametrize("denial", ["仍未", "没", "没有", "未能"])
def test_denying_in_chinese_what_the_source_affirms_fails(plain, denial):
    source = {"WO-1": "更换热电偶后恢复正常"}
    assert kinds(plain.check(f"更换热电偶后{denial}恢复正常 [WO-1]。", source)) == {"contradicted"}
    assert plain.check("更换热电偶后恢复正常，没有再出问题 [WO-1]。", source).ok


def test_a_plain_name_cannot_stand_in_for_a_facts_id(mem):
    facts = [mem.facts.set("CVD-07", "owner", "ENG014-B", valid_from="2025-01-01")]
    for form in ("The owner of CVD-07 is {} [CVD-07/owner].", "CVD-07 的负责人是 {} [CVD-07/owner]。"):
        assert mem.verifier.check(form.format("ENG014-B"), facts).ok
        assert kinds(mem.verifier.check(form.format("the vendor"), facts)) == {"unsupported"}


def test_a_verdict_gives_the_records_that_were_cited(mem):
    mem.facts.set("ETCH-03", "pressure", "500 mTorr", valid_from="2025-01-01")
    mem.remember("ETCH-03 RF alarm, replaced the cable", ref="WO[1], a")
    verdict = mem.verifier.check(r"The cable was replaced [WO\[1\], a].", mem.context("ETCH-03 RF alarm"))
    assert verdict.ok and [each.ref for each in verdict.citations] == ["WO[1], a"]


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        (lambda mem: mem.retire("WO-1"), "retired"),
        (lambda mem: mem.correct("WO-1", "ETCH-03 RF alarm, replaced the fuse"), "retired"),
        (lambda mem: mem.erase(ids="WO-1"), "not_evidence"),
        (lambda mem: mem.facts.set("ETCH-03", "pressure", "510 mTorr", valid_from="2025-07-01"), "retired"),
        (lambda mem: mem.facts.set("ETCH-03", "pressure", "510 mTorr", valid_from="2025-01-01"), "retired"),
    ],
)
def test_evidence_that_lapsed_after_the_context_was_compiled_fails(mem, change, kind):
    mem.facts.set("ETCH-03", "pressure", "500 mTorr", valid_from="2025-01-01")
    mem.remember("ETCH-03 RF alarm, replaced the cable", ref="WO-1")
    context = mem.context("ETCH-03 RF alarm")
    reply = "The cable was replaced [WO-1]. The spec is 500 mTorr [ETCH-03/pressure]."
    assert mem.verifier.check(reply, context).ok
    change(mem)
    assert kinds(mem.verifier.check(reply, context)) == {kind}


def test_a_context_of_the_past_is_checked_as_of_then(mem):
    old = mem.remember(
        "ETCH-03 RF alarm SOP: reset the generator", at="2024-01-01", kind="knowledge", key="rf", ref="A"
    )
    mem.remember("ETCH-03 RF alarm SOP: hold the lot", at="2025-05-01", kind="knowledge", key="rf", ref="B")
    reply = "Reset the generator [A]."
    assert mem.verifier.check(reply, mem.context("ETCH-03 RF alarm SOP", at="2024-06-01")).ok
    assert mem.verifier.check(reply, mem.context("What was the RF alarm SOP of ETCH-03 in 2024?")).ok
    assert kinds(mem.verifier.check(reply, [old])) == {"retired"}


def test_a_models_own_words_are_no_evidence(mem):
    said = mem.remember("ETCH-03 needs a new cable", origin="model", ref="N")
    assert kinds(mem.verifier.check("ETCH-03 needs a new cable [N].", [said])) == {"not_evidence"}


def test_a_judge_rules_on_each_claim_and_its_failures_count_for_neither_side(plain):
    judge = FakeModel({"supported": True}, {"supported": False, "reason": "no cause is given"}, "perhaps")
    reply = "It is down [port]. A rat did it [port]. Pings are lost [ping]. It is old."
    judgement = plain.judge(reply, PROBES, model=judge)
    assert [each.supported for each in judgement.rulings] == [True, False, None, False]
    assert judgement.support == 1 / 3
    assert judge.data[1] == {"claim": "A rat did it.", "evidence": [f"[port] {PROBES['port']}"]}


@pytest.mark.parametrize(
    ("reply", "evidence", "message"),
    [
        ("", {}, "empty"),
        ("a" * 20_001, {}, "limit"),
        ("1 " * 501, {}, "limit is 500"),
        ("a", "text", "evidence must be"),
        ("a", {"m": 3}, "a string"),
    ],
    ids=lambda each: str(each)[:10],
)
def test_bad_input_is_refused(plain, reply, evidence, message):
    with pytest.raises(passdown.InvalidInput, match=message):
        plain.check(reply, evidence)


@given(
    st.lists(st.sampled_from([*"[]【】\\.。:;,\n|?\ue000", "[port]", "- ", "1. ", "no ", "|---|", "Sources", "total "]))
)
def test_an_invented_id_fails_whatever_surrounds_it(plain, pieces):
    half = len(pieces) // 2
    assert not plain.check(f"{''.join(pieces[:half])} ETCH-77 {''.join(pieces[half:])}", PROBES)
