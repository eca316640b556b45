import pytest
from hypothesis import given
from hypothesis import strategies as st

from passdown import packs
from passdown.text import analyzer
from passdown.text.vocabulary import Vocabulary

FAB = packs.load("fab").vocabulary


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("设备ETCH-002的阀门", [("ETCH-002", "tool")]),
        ("ＣＶＤ－０７、PECVD-02。", [("CVD-07", "tool"), ("PECVD-02", "tool")]),
        ("Lot-A1234/WO-20250723-8841", [("Lot-A1234", "lot"), ("WO-20250723-8841", "order")]),
        ("Gi1/0/24 to 10.0.0.1.", [("Gi1/0/24", "port"), ("10.0.0.1", "address")]),
        ("500 mTorr on 2025-03-02, O2 at 25C", []),
    ],
)
def test_ids_are_found_whole_even_where_they_touch_chinese(text, expected):
    assert [(mention.name, mention.kind) for mention in FAB.mentions(text)] == expected


def test_a_pattern_does_not_fire_inside_a_longer_id():
    assert Vocabulary({"tool": r"CVD-\d+"}).ids("PECVD-02, CVD-02A, CVD-02-7 and CVD-03") == ["CVD-03"]


def test_groups_that_share_a_word_are_one_concept():
    vocabulary = Vocabulary(synonyms=[["left", "l/h"], ["left hand", "L/H", "左侧"]])

    assert [concept.name for concept in vocabulary.concepts("LEFT HAND, 左侧, l/h pumps")] == [*["left"] * 3, "pump"]


pieces = st.sampled_from(["ETCH-03", "l/h", "报警", "的", "500mTorr", "won't", " ", "-", "/"]) | st.text(max_size=3)


@given(st.lists(pieces, max_size=8).map("".join))
def test_a_text_holds_every_one_of_its_own_concepts(text):
    terms = set(analyzer.terms(text))

    assert [concept.written for concept in FAB.concepts(text) if not concept.found_in(terms)] == []
    assert not any(term.startswith("#") for term in terms)
