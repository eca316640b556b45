import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import passdown
from passdown.context.items import SHARES, Item
from passdown.context.packing import allowances, pack
from passdown.context.views import View
from passdown.text.tokens import estimate

VIEW = View("general", "Be exact.", {name: share / 100 for name, share in SHARES.items()}, "card", 0)
SENTENCES = ["腔体压力异常，读数 520 mTorr。", "更换节流阀后恢复正常。", "The seal was worn.", "Ran 25 wafers 🔥!"]
# The last counts a whole as more than its lines, which no packing line by line can foresee.
COUNTERS = [estimate, len, lambda text: len(text.split()) + 2, lambda text: len(text) // 3 + text.count("\n") ** 2]

offers = st.lists(
    st.tuples(
        st.sampled_from(list(SHARES)), st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=20), st.booleans()
    ),
    max_size=25,
)


@given(offers, st.integers(1, 1500), st.sampled_from(COUNTERS))
def test_the_budget_holds_sentences_stay_whole_and_every_item_is_accounted_for(offered, budget, count):
    items = [
        Item(section, str(at), "", " ".join(parts), steady=flag and section == "assets", urgent=flag, relevance=len)
        for at, (section, parts, flag) in enumerate(offered)
    ]
    packed = pack(items, VIEW, budget, count)
    assert packed.tokens == (count(packed.text) if packed.text else 0) <= budget
    assert packed.text.startswith(packed.prefix)
    placed = [each for section in packed.sections.values() for each in section]
    for each in placed:
        left = each.line
        for sentence in SENTENCES:
            left = left.replace(sentence, "")
        assert set(left) <= set("- …")
    whole = {each.item.ref for each in placed if each.whole}
    assert {each.ref for each in packed.dropped} - {"instruction"} == {item.ref for item in items} - whole


@given(st.integers(1, 200), st.sampled_from(COUNTERS))
def test_a_required_item_is_whole_or_an_error(budget, count):
    items = [Item("evidence", "other", "", "x"), Item("results", "needed", "", " ".join(SENTENCES), required=True)]
    needed = count(pack(items[1:], View("", "", VIEW.shares, "card", 0), 10_000, count).text)
    if budget < needed:
        with pytest.raises(passdown.InvalidInput, match=rf"\(needed\) needs {needed} tokens; the budget is {budget}"):
            pack(items, VIEW, budget, count)
    else:
        packed = pack(items, VIEW, budget, count)
        assert items[1].text in packed.text and packed.tokens <= budget


def test_full_sections_get_their_shares():
    given_ = allowances(dict.fromkeys(SHARES, 9999), VIEW.shares, 2000)
    assert given_ == pytest.approx({name: share * 20 for name, share in SHARES.items()}, abs=2)


def test_what_a_section_does_not_want_goes_to_facts_and_then_to_the_others_in_proportion():
    wants = dict.fromkeys(SHARES, 0) | {"assets": 200, "evidence": 9999, "errors": 9999}
    given_ = allowances(wants, VIEW.shares, 1000)
    assert (given_["assets"], given_["evidence"], given_["errors"]) == pytest.approx((200, 700, 100), abs=1)
    assert allowances(wants | {"assets": 9999}, VIEW.shares, 1000)["evidence"] == pytest.approx(350, abs=1)


@pytest.mark.parametrize("before", [0, 714, 2500, 5000])
def test_a_very_long_text_is_excerpted_in_whole_sentences_without_scoring_them_all(before):
    scored = []

    def relevance(text):
        scored.append(text)
        return float("valve stuck" in text)

    text = "All is normal. " * before + "The valve stuck. "
    item = Item("results", "log", "", text + "All is normal. " * 20_000, relevance=relevance)
    line = pack([item], VIEW, 200, estimate).sections["results"][0].line
    assert re.fullmatch(r"- (… )?The valve stuck\. (All is normal\. )+…", line)
    assert ("… The" in line) == bool(before)
    assert len(scored) < 3000
