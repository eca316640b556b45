import pytest
from hypothesis import given
from hypothesis import strategies as st

from passdown.text.clauses import affirmed, split


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("FIT 2 TEETH&GREASE LEAK AT PIN", ["fit 2 teeth", "grease leak at pin"]),
        ("weep at hyd. manifold", ["weep at hyd. manifold"]),
        ("Drained tank. Refilled it", ["drained tank", "refilled it"]),
        ("sent to R&D, 1,200 units", ["sent to r&d", "1,200 units"]),
        ("气压异常，更换阀门；已恢复", ["气压异常", "更换阀门", "已恢复"]),
    ],
)
def test_a_text_splits_where_a_clause_ends(text, clauses):
    assert [clause.text for clause in split(text)] == clauses


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("no leaks found", "leak"),
        ("no oil leaks", "leak"),
        ("leak: none", "leak"),
        ("leak not found", "leak"),
        ("seal is not leaking", "leak"),
        ("no cracks or leaks on the frame", "leak"),
        ("nothing abnormal found", "abnormal"),
        ("pump not replaced", "replaced"),
        ("未发现泄漏", "泄漏"),
        ("检查无明显泄漏", "泄漏"),
    ],
)
def test_what_is_denied_is_left_out(text, word):
    assert word not in affirmed(text)


@pytest.mark.parametrize(
    "text",
    [
        "no 3 pump leaking",
        "not working",
        "no power",
        "no oil pressure",
        "will not start",
        "无法启动",
        "压力不稳定报警",
        "无信号报警",
    ],
)
def test_a_number_or_a_fault_that_did_occur_is_not_denied(text):
    assert affirmed(text) == text


def test_a_denial_ends_with_its_clause():
    assert affirmed("no leaks, but bracket cracked").split() == ["bracket", "cracked"]


@given(
    st.lists(
        st.sampled_from(["no", "not", "leak", "found", ",", ".", "&", "未", "发现", "无", "漏", ":", "none", "\n"])
    )
)
def test_a_denial_lies_within_its_clause(words):
    for clause in split(" ".join(words)):
        assert all(0 <= start < end <= len(clause.text) for start, end in clause.negated)
        assert len(clause.affirmed) == len(clause.text)
