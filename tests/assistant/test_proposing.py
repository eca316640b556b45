import pytest

import passdown
from passdown import FakeModel

SAID = "From today the pressure of ETCH-03 is kept at 510 mTorr, not 520 mTorr."


def facts(*triples):
    return {"facts": [dict(zip(("subject", "attribute", "value"), each, strict=True)) for each in triples]}


@pytest.fixture
def proposed(open_store):
    mem = open_store(model=FakeModel(facts(("etch-03", "Pressure", "510 mTorr"))), model_jobs=["facts"])
    mem.facts.set("ETCH-03", "pressure", "500 mTorr", valid_from="2025-01-01")
    mem.session("ENG001").add({"role": "user", "content": SAID})
    (proposal,) = mem.proposals.list("ENG001")
    return mem, proposal


def test_a_proposal_is_no_fact_and_no_evidence_until_a_second_person_accepts_it(proposed):
    mem, proposal = proposed
    assert (proposal.attribute, proposal.value, proposal.replaces, proposal.said) == (
        "pressure",
        "510 mTorr",
        "500 mTorr",
        SAID,
    )
    assert mem.facts.get("ETCH-03", "pressure").value == "500 mTorr"
    assert proposal.id not in [each.id for each in mem.context("ETCH-03 pressure", user="ENG001").citations]
    assert mem.proposals.list("ENG002") == []
    with pytest.raises(passdown.Denied):
        mem.proposals.accept(proposal.id, by="ENG001")

    fact = mem.proposals.accept(proposal.id, by="ENG002")
    assert (fact.value, fact.author, mem.proposals.list("ENG001")) == ("510 mTorr", "ENG002", [])
    with pytest.raises(passdown.Conflict):
        mem.proposals.accept(proposal.id, by="ENG002")


def test_a_value_that_changed_meanwhile_is_not_overwritten_and_a_proposal_can_be_rejected(proposed):
    mem, proposal = proposed
    mem.facts.set("ETCH-03", "pressure", "505 mTorr")
    with pytest.raises(passdown.Conflict):
        mem.proposals.accept(proposal.id, by="ENG002")
    mem.proposals.reject(proposal.id)
    assert (mem.proposals.list("ENG001"), mem.facts.get("ETCH-03", "pressure").value) == ([], "505 mTorr")
    with pytest.raises(passdown.NotFound):
        mem.proposals.reject(mem.remember("no proposal").id)


def test_a_proposal_is_erased_with_its_user(proposed, tmp_path):
    mem, _ = proposed
    mem.erase(user="ENG001")
    mem.export(tmp_path / "ledger")
    assert not any(b"510 mTorr" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert mem.ledger.verify().ok


@pytest.mark.parametrize(
    ("message", "triple", "kept"),
    [
        ("CVD-07 的负责人换成了 ENG007", ("CVD-07", "owner", "ENG007"), True),
        ("I moved to the night shift", ("me", "shift", "night"), True),
        (SAID, ("ETCH-03", "pressure", "515 mTorr"), False),
        (SAID, ("ETCH-03", "pressure", "51"), False),
        (SAID, ("ETCH-03", "pressure", "520 mTorr"), False),
        (SAID, ("ETCH-30", "pressure", "510 mTorr"), False),
        (SAID, ("ETCH-03", "approved by", "510 mTorr"), False),
        (SAID, ("ETCH-03", "pressure", None), False),
        ("ETCH-03 pressure is 50.5 mTorr", ("ETCH-03", "pressure", "50"), False),
        ("ENG002 has the phone 555-0102", ("ENG002", "phone", "555-0102"), False),
    ],
)
def test_only_what_the_message_states_is_proposed(message, triple, kept):
    settings = passdown.Settings(model_jobs=["facts"])
    with passdown.open(":memory:", pack="fab", model=FakeModel(facts(triple)), settings=settings) as mem:
        answer = mem.session("ENG001").ask(message)
        assert [each.id for each in mem.proposals.list("ENG001")] == list(answer.proposals)
        assert (len(answer.proposals), "does not state" in str(answer.fallback)) == (kept, not kept)
