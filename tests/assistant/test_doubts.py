"""What the rules cannot settle is shown apart, and plain wording is not taken for the topic."""

import pytest

# Synthetic orders: date, text, cost.
ORDERS = [
    ("2021-01-05", "coolant leak at thermostat", 10),
    ("2021-02-05", "water leak under the cowl", 20),
    ("2021-03-05", "hydraulic hose burst", 40),
    ("2021-04-05", "burst winch hose", 80),
    ("2021-05-05", "burst fuel hose", 160),
    ("2021-06-05", "weld axle housing", 320),
    ("2021-07-05", "renew winch", 640),
    ("2021-08-05", "renew drum guard on winch", 1280),
    ("2021-01-18", "sump plug leaking", 0),
    ("2021-01-19", "fan not turning", 0),
    ("2021-01-20", "engine overheating", 0),
    ("2021-01-21", "vents blow hot air", 0),
    ("2021-09-05", "pipe LH spool gasket blown", 1),
    ("2021-10-05", "2 way dead", 5),
    ("2021-11-05", "radio dead", 6),
    ("2021-12-05", "winch noisy", 7),
]


@pytest.fixture
def say(open_store):
    store = open_store(pack="general")
    store.remember_many(
        {"text": text, "at": at, "about": [asset], "origin": "import", "meta": {"Cost": cost}}
        for asset, rows in (("K", ORDERS), ("M", ORDERS[2:3]))
        for at, text, cost in rows
    )
    session = store.session("ENG001")
    return lambda text: session.ask(text).text


def test_an_order_in_words_that_may_mean_the_same_is_quoted_and_not_counted(say):
    counted, _, apart = say("How many coolant leaks has K had?").partition("Not counted")
    assert ": 1 job." in counted and "water leak" not in counted and "water leak" in apart


def test_an_order_that_names_no_medium_is_a_near_match_and_one_that_names_another_is_not(say):
    last, _, newer = say("When did K last have a burst hydraulic hose?").partition("Newer")
    assert "2021-03-05" in last.splitlines()[0] and "winch hose" in newer and "fuel" not in newer


@pytest.mark.parametrize(
    ("question", "headline"),
    [
        ("When did we last put a winch on K?", "2021-07-05"),
        ("When was a winch last fitted to K?", "2021-07-05"),
        ("When did the winch on K last play up?", "2021-12-05"),
        ("When did the two way radio on K last fail?", "2021-10-05"),
        ("When did K last shed a winch?", "No record"),
        ("What have hoses cost on K?", "280 over 3 jobs"),
        ("What have hoses cost on K and M together?", "320 over 4 jobs"),
        ("What did K cost in the last quarter of 2021?", "18 over 3 jobs"),
        ("What did K cost in the 2021/10 financial year?", "I do not know which months"),
        ("How many leaks did K have in the summer of 2021?", "I do not know which months"),
        ("How many zonked winches has K had?", "No record"),
        ("What did the hose jobs on K come to?", "280 over 3 jobs"),
        ("What were K's two biggest jobs by cost?", "1,280"),
        ("How many gaskets have blown on K?", ": 1 job"),
        ("How often has K overheated?", ": 1 job"),
        ("When did the fan on K last stop turning?", "2021-01-19"),
        ("Which two months were the most expensive for K?", "highest for 2021-08"),
        ("What was K's most expensive quarter?", "highest for 2021 Q3"),
    ],
)
def test_a_planners_wording_is_understood(say, question, headline):
    assert headline in say(question).splitlines()[0]


def test_the_machines_are_all_of_them_whichever_is_in_focus(say):
    say("When did M last have a burst hose?")
    assert "highest for K: 3 jobs" in say("Rank the machines by number of burst hoses")


def test_a_count_of_none_shows_the_periods_near_matches(say):
    assert "water leak" in say("How many coolant leaks did K have in February 2021?")


def test_a_word_for_any_fault_beside_a_columns_value_only_names_those_orders(ask):
    assert "over 3 jobs" in ask("What did breakdowns (T02) cost?").text.splitlines()[0]


def test_a_leak_of_a_medium_on_a_part_is_about_the_part(say):
    nearest = say("When did K last have an oil leak on the sump?").splitlines()[2]
    assert "sump plug leaking" in nearest and nearest.endswith("does not say which one")


def test_how_hot_asks_for_the_temperature(fab):
    fab.facts.set("EQP-01", "温度", 65)
    assert fab.session("ENG001").ask("How hot should EQP-01 be?").citations[0].ref == "EQP-01/温度"


@pytest.mark.parametrize("question", ["What have I been up to today?", "Recap what I did today"])
def test_my_day_is_asked_for_in_other_words(say, question):
    say("When did M last have a burst hose?")
    assert "“When did M last have a burst hose?”" in say(question)


@pytest.mark.parametrize(
    "question",
    [
        "现在读数是 31，偏了多少",
        "跑到31了，正常吗",
        "It sits at 31, how much over is that?",
        "量到 31，超了没有",
        "We got 31. Is that ok?",
    ],
)
def test_a_bare_number_is_a_reading_of_the_spec_just_asked_for(fab, question):
    session = fab.session("ENG001")
    assert "28 mTorr" in session.ask("What pressure is ETCH-03 supposed to run at?").text.splitlines()[0]
    assert "3 mTorr" in session.ask(question).text


@pytest.mark.parametrize(
    ("question", "ref"),
    [
        ("ETCH-03 现在用的压力是多大", "ETCH-03/pressure"),
        ("ETCH-001 上回报警是咋回事，后来怎么解决的", "WO-1002"),
        ("我留的手机号是多少来着", "ENG001/phone"),
        ("What phone have you got for me?", "ENG001/phone"),
        ("ETCH-03 压力应该稳在多少", "ETCH-03/pressure"),
        ("Lot-A1234 的数据和规格对得上吗", "RUN-1"),
        ("ETCH-03 压力正常该是多少", "ETCH-03/pressure"),
        ("ETCH-03 规定的压力值给我一下", "ETCH-03/pressure"),
        ("换到 ETCH-03，瞧瞧压力", "ETCH-03/pressure"),
        ("我的联系电话是？", "ENG001/phone"),
        ("Remind me how the last alarm on ETCH-001 got cleared", "WO-1002"),
    ],
)
def test_spoken_wording_is_not_taken_for_the_topic(fab, question, ref):
    assert fab.session("ENG001").ask(question).citations[0].ref == ref
