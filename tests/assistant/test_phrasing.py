"""Choices, unlisted verbs, spaced shorthand and repeated questions are read as a person would read them."""

import pytest

# Synthetic orders, a day apart from 2021-01-01.
ORDERS = [
    "flat batteries",
    "R / H track motor leaking",
    "replace L / H mirror",
    "boom cracked",
    "bucket leaking",
    "replace turbo",
    "replace water pump",
    "replace alternator",
    "hose burst",
    "replace starter motor",
    "replace slew motor",
    "boom cracked & bucket leaking",
    "主轴报警，调整间隙",
]


@pytest.fixture
def say(open_store):
    store = open_store(pack="general")
    store.remember_many(
        {"text": text, "at": f"2021-01-{day:02}", "about": ["K"], "origin": "import"}
        for day, text in enumerate(ORDERS, 1)
    )
    session = store.session("ENG001")
    return lambda text: session.ask(text).text


def test_a_cut_list_of_my_questions_counts_the_rest_and_names_all_that_was_asked_about(fab):
    session = fab.session("ENG001")
    session.ask("ETCH-03 的标准压力")
    session.ask("Lot-A1234 的记录有哪些")
    for year in range(2001, 2022):
        session.ask(f"How many alarms did EQP-01 have in {year}?")
    lines = session.ask("What did I do today?").text.splitlines()
    assert "3 earlier questions" in lines[1] and sum(line.startswith("- ") for line in lines) == 20
    assert all(name in lines[-1] for name in ("ETCH-03", "Lot-A1234", "EQP-01"))


@pytest.mark.parametrize("before", ["When did EQP-01 last alarm?", "What usually fixes EQP-01?"])
def test_a_tool_with_specs_and_no_orders_is_said_to_have_none_and_its_specs_are_given(fab, before):
    session = fab.session("ENG001")
    session.ask(before)
    answer = session.ask("And ETCH-03?").text
    assert "no orders for ETCH-03" in answer and answer.count("28 mTorr") == 1


@pytest.mark.parametrize(
    ("question", "word", "order"),
    [
        ("K 上回报警咋整的", "整", "主轴报警"),
        ("K 上次报警是怎么摆平的", "摆平", "主轴报警"),
        ("K 报警闹过几次", "闹过", "主轴报警"),
        ("How was the hose burst on K tackled?", "tackled", "hose burst"),
        ("When did the boom crack on K last reappear?", "reappear", "boom cracked"),
    ],
)
def test_an_unlisted_verb_is_set_aside_and_named(say, question, word, order):
    note, _, answer = say(question).partition("\n")
    assert f"“{word}”" in note and note[0] in "(（" and order in answer


@pytest.mark.parametrize(
    "question",
    [
        "When did K last have a flat tyre?",
        "How was the flat tyre on K tackled?",
        "When did the sprocket on K last leak?",
        "K 上回卡盘报警咋整的",
        "K 卡盘报警闹过几次",
    ],
)
def test_an_unknown_thing_is_not_set_aside(say, question):
    answer = say(question)
    assert answer[0] not in "(（" and ("No record for" in answer or "没有找到" in answer)


@pytest.mark.parametrize(
    ("question", "jobs"),
    [
        ("How many boom cracks or bucket leaks has K had?", 3),
        ("How often has K had a crack on the boom or a leak on the track motor?", 3),
        ("How many times was the turbo or the water pump replaced on K?", 2),
        ("How many times was the alternator or starter motor replaced on K?", 2),
        ("How many times was the slew or starter motor replaced on K?", 2),
        ("How many times was the turbo, mirror or alternator replaced on K?", 3),
        ("How often has K had a crack or a burst hose?", 3),
        ("How many boom or bucket leaks has K had?", 2),
    ],
)
def test_either_side_of_an_or_will_do(say, question, jobs):
    assert f": {jobs} jobs." in say(question).splitlines()[0]


def test_either_side_of_an_or_will_do_in_chinese(say):
    assert "3 次" in say("K 裂纹或者主轴报警有几次").splitlines()[0]


def test_the_choices_of_an_or_can_be_ranked(say):
    assert "highest for boom cracks: 2" in say("Which had more on K, boom cracks or burst hoses?")


def test_which_cost_more_ranks_the_choices_and_not_the_assets(ask):
    assert "highest for feed pump: 635" in ask("Which cost more, the feed pump or the fan?").text


def test_a_side_with_spaces_in_it_is_that_side(say):
    assert "2021-01-02" in say("When did the right track motor on K last leak?").splitlines()[0]
    assert say("When was the right mirror on K replaced?").startswith("No record")


@pytest.mark.parametrize(
    ("message", "order"),
    [
        ("K 上次报警是什么时候？怎么处理的？", "调整间隙"),
        ("When did a hose last burst on K? How was it fixed?", "“hose burst” ["),
    ],
)
def test_an_answer_that_two_questions_share_is_given_once(say, message, order):
    assert say(message).count(order) == 1
