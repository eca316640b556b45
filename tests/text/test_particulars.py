import pytest
from hypothesis import given
from hypothesis import strategies as st

from passdown.text import particulars
from passdown.text.particulars import Stock


def held(claim, source):
    found = particulars.find(claim)
    assert found
    return all(map(Stock([source]).holds, found))


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("0.58 Torr", "at 580mTorr"),
        ("５８０ ｍＴｏｒｒ", "580 mTorr"),
        ("五百八十毫托", "580 mTorr"),
        ("五百八毫托", "580 mTorr"),
        ("508 W", "五百零八瓦"),
        ("two hundred and five wafers", "205 wafers"),
        ("two and a half hours", "150 min"),
        ("1,043,770", "1043769.75"),
        ("104万", "1,043,769.75"),
        ("about 880,000", "875,388.07"),
        ("百分之二", "2%"),
        ("零下20度", "-20 °C"),
        ("140 °F", "60℃"),
        ("0.48 Torr", "480-520 mTorr"),
        ("March 2nd, 2025", "2025-03-02T14:30"),
        ("2:30 pm", "2025-03-02 14:30: alarm"),
        ("二〇二五年三月二日", "2025/3/2"),
        ("in 2025", "2 Mar 2025"),
        ("设备ｅｔｃｈ－０３的", "ETCH-03"),
        ("Lot-A12", "Lot-A12/4"),
    ],
)
def test_the_same_particular_is_recognised_however_it_is_written(claim, source):
    assert held(claim, source)


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("580 Torr", "580 mTorr"),
        ("1 Torr", "580 mTorr"),
        ("500", "502"),
        ("5 MW", "5 mW"),
        ("3 times", "3 days"),
        ("20 °C", "-20 °C"),
        ("三次", "两次"),
        ("420", "1,420"),
        ("3", "ETCH-03 on 2025-03-03"),
        ("ETCH-03", "ETCH-003 and ETCH-30"),
        ("CVD-02", "PECVD-02"),
        ("SOP-7-B", "SOP-7-A"),
        ("10.0.0.1", "10.0.0.12"),
        ("Gi1/0/2", "Gi1/0/24"),
        ("2 March 2024", "2025-03-02"),
        ("2025-03-02", "March 2025"),
    ],
)
def test_a_look_alike_is_not(claim, source):
    assert not held(claim, source)


@pytest.mark.parametrize(
    "text", ["一般十分正常，万一有问题看一下零件和二极管", "One may see step 2 the 3rd time. May I?"]
)
def test_words_that_only_look_like_numbers_are_none(text):
    assert particulars.find(text) == []


@given(
    st.lists(st.sampled_from([*"0123456789-/.:,e 年月日点分十百万零一两第%", "Mar", "mTorr", "two", "2025", "A", "٣"]))
)
def test_any_text_holds_its_own_particulars(pieces):
    text = "".join(pieces)
    assert all(map(Stock([text]).holds, particulars.find(text)))
