import pytest
from hypothesis import given
from hypothesis import strategies as st

from passdown.text.sentences import is_question, sentences


@pytest.mark.parametrize(
    "parts",
    [
        ["压力 1.5 Torr，偏高。", "已更换阀门！", "还漏吗？"],
        ["他说：“先停机。”", "随后复机"],
        ["Ping 10.0.0.1 failed.", "Replaced the dist. block, e.g. the seal.", "OK?"],
        ["See No. 3 pump.", "It leaks."],
        ["1. Vent the chamber.", "2. Open the lid."],
        ["Set it to 500.", "Then wait."],
    ],
)
def test_a_sentence_ends_at_its_mark_and_not_at_a_number_or_shorthand(parts):
    assert sentences(" ".join(parts)) == parts


def test_a_line_is_a_sentence_unless_it_was_broken_at_the_margin():
    assert sentences("Problem: leak\nAction: new seal\n\n- vent\n- open") == [
        "Problem: leak",
        "Action: new seal",
        "- vent",
        "- open",
    ]
    assert sentences("Never open the\nlid while hot.") == ["Never open the\nlid while hot."]
    assert sentences("先关闭阀门，\n再打开腔体。") == ["先关闭阀门，\n再打开腔体。"]


@given(st.text(alphabet="ab A1.!?。？，”)\n\r 压-"))
def test_splitting_loses_nothing_but_spaces(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    "text",
    [
        "压力正常？",
        "上次怎么处理的",
        "压力 520 mTorr，跟标准值差多少",
        "阀门换了吗",
        "修好了没",
        "是不是漏气",
        "看看压力",
        "帮我查一下 ETCH-03",
        "what was it in March",
        "When did B last leak",
        "ok, and how often",
        "Is ETCH-03 down",
        "did we replace the valve",
        "The pump tripped. Show me its history",
        "pressure is high, what should I do",
    ],
)
def test_asking_needs_no_question_mark(text):
    assert is_question(text)


@pytest.mark.parametrize(
    "text",
    [
        "检查了阀门，没什么问题",
        "不管怎么调压力都偏高",
        "几乎没有颗粒",
        "前几天换过密封圈",
        "查看了日志，一切正常",
        "When the lid closed, the alarm cleared",
        "Did the PM on ETCH-03",
        "Checked the valve, which was worn",
        "Will replace the seal tomorrow",
        "Logs are at http://fdc/runs?tool=3",
        "",
    ],
)
def test_a_report_with_a_question_word_is_no_question(text):
    assert not is_question(text)


@pytest.mark.parametrize("piece", [".", "a. ", "吗 ", "\n ", "hi ", "不管", "1."])
def test_a_long_run_of_one_thing_is_read_to_its_end(piece):
    assert is_question(piece * 30_000 + "\n\nwhy")
