import pytest
from hypothesis import given
from hypothesis import strategies as st

from passdown.text.tokens import estimate


@given(st.text(st.characters(min_codepoint=0x4E00, max_codepoint=0x9FFF)))
def test_a_chinese_character_is_more_than_a_token(text):
    assert estimate(text) >= 1.5 * len(text)


@given(st.text("0123456789-.:/"))
def test_each_digit_and_mark_is_a_token(text):
    assert estimate(text) == len(text)


@pytest.mark.parametrize("text", ["🔥🧯", "𠀀龘", "µ"])
def test_a_rare_character_is_a_token_for_each_byte(text):
    assert estimate(text) == len(text.encode())


def test_plain_english_is_not_counted_by_the_letter():
    text = "Replace the valve and check the pressure in the chamber again"
    assert len(text.split()) <= estimate(text) <= 2 * len(text.split())


@given(st.lists(st.text(max_size=30), max_size=5))
def test_lines_together_take_no_more_than_apart(lines):
    assert estimate("\n".join(lines)) <= sum(estimate(line + "\n") for line in lines)
