import pytest


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("How often has A had an arm leak?", "2 jobs on 3 rows"),
        ("How many arm leaks has A had since 2020?", ": 1 job."),
        ("A 一共漏了几次", "3 次（共 4 行）"),
        ("How many coolant leaks did B have?", ": 3 jobs."),
        ("How many times was B's fan replaced?", ": 0."),
        ("How many T02 orders are there?", ": 3 jobs."),
        ("How many leaks on the boilers?", ": 3 jobs."),
        ("What did A cost in 2019?", "100 over 1 job; 200 over all 2 rows"),
        ("B 在2021年花了多少钱？", "180（6 次）"),
        ("How much did we spend on compressors?", "2,050 over 4 jobs"),
        ("What is the average cost of a job on Boiler 2?", "211.67 over 3 jobs"),
        ("How many times did B's coolant leak and how much did it cost?", "60 over 3 jobs"),
        ("How many times did the fan on B not start?", "not start” on B: 1 job."),
        ("median cost for Boiler 2", "300 over 3 jobs"),
        ("What was the most expensive job?", "1,100"),
        ("Which machine cost the most in 2021?", "highest for 3号泵: 500"),
        ("Which was the cheapest machine to maintain in 2020?", "lowest for A: 100"),
        ("Which year was the most expensive for B?", "highest for 2020: 1,100"),
        ("哪台设备更换次数最多？", "最高的是 B：4 次"),
        ("Did B cost more in 2019 or 2021?", "highest for 2019: 900"),
        ("Did A have more coolant leaks than B?", "highest for B: 3 jobs"),
        ("What is the average cost per year for Boiler 2?", "317.50"),
        ("What is the mean time between coolant leaks on B?", "20.0 days"),
    ],
)
def test_a_figure_runs_over_every_match_and_states_its_rule(ask, question, said):
    text = ask(question).text
    assert said in text.splitlines()[0]
    assert said == ": 0." or "Rule: " in text or "规则：" in text


def test_a_count_is_not_of_the_top_few(plant, ask):
    plant.remember_many({"text": f"track pad {n} loose", "at": "2022-01-01", "about": "A"} for n in range(300))
    assert "300 jobs" in ask("How many loose track pads on A?").text


def test_a_count_says_what_it_left_out_and_which_misspellings_it_took(ask):
    assert "Not counted: 1 job (the words are in separate clauses)" in ask("How many arm leaks on A?").text
    assert "misspellings counted: coolent" in ask("How many coolant leaks on B?").text


def test_asking_again_changes_no_figure(plant):
    session = plant.session("ENG001")
    answers = {session.ask("How many coolant leaks did B have?").text for _ in range(6)}
    assert len(answers) == 1


def test_a_cell_that_is_no_number_is_left_out_aloud(ask):
    text = ask("What did A cost in 2021?").text
    assert "20 over 2 jobs" in text and "Left out: 1 row without a number in Cost" in text


def test_a_bound_and_a_breakdown_by_column(ask):
    assert "2 jobs" in ask("How many jobs cost more than 500?").text.splitlines()[1]
    assert "- T02: 20 over 3 jobs" in ask("cost by kind").text


@pytest.mark.parametrize(
    "question",
    ["How much downtime did A have?", "When will B's compressor fail next?", "What did all machines except B cost?"],
)
def test_what_cannot_be_computed_is_said(ask, question):
    assert ask(question).text.startswith("I cannot")


def test_the_commonest_fault_and_part(ask):
    assert "By kind: leak 3" in ask("What are the most common faults on B?").text
    assert "1. compressor" in ask("Which part is replaced most often on B?").text


def test_the_usual_fix_is_a_tally_of_the_actions(plant):
    session = plant.session("ENG001")
    session.ask("When did Boiler 2 last have a pump leak?")
    lines = session.ask("what usually fixes this?").text.splitlines()
    assert lines[1].startswith("1. replaced seal: 2 jobs") and lines[2].startswith("2. tightened gland: 1 job")


def test_a_users_own_note_is_not_counted_beside_the_order(plant):
    session = plant.session("ENG001")
    session.ask("B has a coolant leak again")
    text = session.ask("How many coolant leaks has B had?").text
    assert "3 jobs" in text.splitlines()[0] and "1 note of your own" in text


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("How many hours was 5号风机 down?", "7 over 3 jobs"),
        ("How much time has 5号风机 lost?", "7 over 3 jobs"),
        ("5号风机平均每次停机多长时间", "2.33"),
        ("5号风机坏了几次", "：2 次"),
        ("甲组修了多少次", "：2 次"),
        ("Total downtime of 5号风机 in 2022 and 2023", "in 2022, in 2023: 7"),
    ],
)
def test_a_sheet_with_chinese_headers_is_asked_in_everyday_words(plant, ask, question, said):
    for at, text, hours, crew in [
        ("2022-01-05", "振动大", 4, "甲组"),
        ("2022-06-05", "皮带松动", 3, "乙组"),
        ("2023-01-05", "巡检正常", 0, "甲组"),
    ]:
        plant.remember(text, at=at, about=["5号风机"], meta={"停机时间": hours, "班组": crew})
    assert said in ask(question).text.splitlines()[0]


def test_the_second_dearest_is_read_from_the_ranking_of_all(ask):
    assert ask("Which is the second most expensive machine?").text.splitlines()[2].startswith("- Boiler 2")
