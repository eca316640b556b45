import pytest


def refs(answer):
    return [citation.ref for citation in answer.citations]


def headline(answer):
    return next(line for line in answer.text.splitlines() if not line.startswith(("(", "（")))


@pytest.mark.parametrize(
    ("question", "date"),
    [
        ("When did excavator A last have an arm leak?", "2020-05-06"),
        ("when did excavator a last have a leak on the arm", "2020-05-06"),
        ("What's the most recent left arm leak on A?", "2019-03-04"),
        ("When was the first leak on A?", "2019-03-04"),
        ("When was B's compressor last replaced?", "2020-06-01"),
        ("When's the last time we changed the left hand compressor on B?", "2019-06-01"),
        ("When was B's compressor last replaced before 2020?", "2019-06-01"),
        ("When was the compressor hose on B last changed?", "2021-06-01"),
        ("When did the air conditioner last fail?", "2021-03-01"),
        ("When did B's fan last fail to start?", "2021-10-01"),
        ("When did the fan on B last not start?", "2021-10-01"),
        ("When was the feed pump seal replaced on boiler 2?", "2020-09-09"),
        ("When did B last suffer a coolnat leak?", "2021-09-10"),
        ("3号泵上次异响是什么时候？", "2021-05-05"),
        ("B 的压缩机上次是什么时候换的", "2020-06-01"),
        ("When did B last get a new compressor?", "2020-06-01"),
        ("How recently was the compressor on B swapped?", "2020-06-01"),
        ("When did A last have an arm leak in 2019 or 2020?", "2020-05-06"),
        ("3#泵上次异响是什么时候？", "2021-05-05"),
    ],
)
def test_the_last_or_first_time_is_found_in_any_wording(ask, question, date):
    answer = ask(question)
    assert date in headline(answer)
    assert (answer.source, answer.citations[0].at.date().isoformat()) == ("memory", date)


def test_a_last_time_answer_gives_earlier_matches_and_newer_near_matches_with_their_reasons(ask):
    earlier, newer = ask("When did A last have an arm leak?").text.split("Earlier:")[1].split("Newer")
    assert "2019-03-04" in earlier and "2 identical rows" in earlier
    assert all(reason in newer for reason in ("separate clauses", "denied", "only looked for"))


def test_a_part_is_not_its_hose_nor_the_place_of_a_belt(ask):
    newer = ask("When was B's compressor last replaced?").text.split("Newer")[1]
    assert newer.count("about another part") == 2


@pytest.mark.parametrize(
    ("text", "part", "replaced"),
    [
        ("swap CYLINDER ARM - LEFT", "left arm cylinder", True),
        ("renew o-ring slew motor", "slew motor", False),
        ("renew engine top hose", "engine", False),
        ("renew boom to stick hose", "boom", False),
        ("stick cylinder scored, renewed", "stick cylinder", True),
        ("renew wiper & mirror", "mirror", True),
        ("renew bolt on door and mirror", "mirror", False),
        ("renew full set of pads", "pad", True),
        ("mirror not replaced", "mirror", False),
        ("renew belt adjusting screw", "belt", False),
        ("renew window wash motor", "window", False),
        ("renew cracked clamp / boom", "boom", False),
        ("renew air line stick cylinder", "stick cylinder", False),
        ("renew dip stick", "stick", False),
        ("renew fire damaged LH door", "left door", True),
        ("will replace mirror", "mirror", False),
        ("建议更换轴承", "bearing", False),
        ("Problem: belt worn\nAction: belt needs replacing", "belt", False),
        ("Problem: belt needs replacing\nAction: done", "belt", True),
        ("更换泵的软管", "pump", False),
    ],
)
def test_what_was_replaced_is_the_part_that_the_order_names(plant, ask, text, part, replaced):
    plant.remember(text, at="2024-01-01", about="K")
    assert headline(ask(f"When was the {part} on K last replaced?")).startswith("Last record") is replaced


def test_a_pump_whose_seal_was_replaced_was_not_replaced(ask):
    assert ask("When was the feed pump on Boiler 2 last replaced?").text.startswith("No record")


def test_the_most_recent_is_by_when_it_happened_not_when_it_was_told(plant, ask):
    plant.remember("arm leak at the pivot", at="2018-01-01", about="A")
    plant.remember("arm leak, to be repaired", at="2030-01-01", about="A")
    assert "2020-05-06" in headline(ask("most recent arm leak on A"))
    assert "pivot" in ask("What happened to A in January 2018?").text


def test_a_slash_and_an_article_are_not_asset_a(ask):
    assert "on all assets" in headline(ask("How many times was there a leak?"))
    assert "on B" in headline(ask("Did B have an A/C fault?"))


@pytest.mark.parametrize("name", ["excavator Z", "Boiler 9", "7号泵", "KX99"])
def test_an_unknown_asset_is_said_to_be_unknown(ask, name):
    answer = ask(f"What did {name} cost in 2020?")
    assert answer.text == f"Nothing is known about {name.removeprefix('excavator ')}."
    assert not answer.citations


def test_an_id_that_only_one_assets_orders_use_stands_for_that_asset_aloud(ask):
    answer = ask("When did KX41 last have a coolant leak?")
    assert "take it to mean B" in answer.text and "2021-09-10" in headline(answer)


def test_a_word_that_no_record_has_is_not_silently_dropped(ask):
    answer = ask("When did A last have a unicorn leak?")
    assert answer.text.startswith("No record") and answer.text.splitlines()[1] == "Nearest, without “unicorn”:"


def test_a_common_word_is_no_misspelling_of_another(plant, ask):
    plant.remember_many(
        {"text": f"{part} cracked", "at": f"2022-01-{day:02}", "about": "A"}
        for part in ("spring", "sprig")
        for day in range(1, 6)
    )
    assert "5 jobs" in headline(ask("How many spring cracks on A?"))


def test_follow_ups_keep_what_they_do_not_change(plant):
    session = plant.session("ENG001")
    session.ask("When was B's compressor last replaced?")
    assert refs(session.ask("what did that cost?")) == ["r8"]
    assert "2019-06-01" in headline(session.ask("and before that?"))
    session.ask("What did B cost in 2020?")
    assert "620" in headline(session.ask("and Boiler 2?"))
    assert "15 over 1 job" in headline(session.ask("what about 2021?"))


def test_the_tool_in_focus_does_not_narrow_a_question_about_the_plant(plant):
    session = plant.session("ENG001")
    session.ask("When did A last leak?")
    assert "on all assets" in headline(session.ask("What was the total cost in 2020?"))
    assert "on A" in headline(session.ask("What did it cost in 2020?"))


def test_an_order_filed_under_one_asset_is_not_that_of_another_which_it_mentions(mem):
    mem.remember("pump leak, spare borrowed from ETCH-04", about="ETCH-03", at="2025-01-01", origin="import")
    mem.remember("door repaired", about="ETCH-04", at="2025-01-02", origin="import")
    assert mem.session("ENG001").ask("When did ETCH-04 last have a pump leak?").text.startswith("No record")


def test_records_without_dates_have_no_last(mem, tmp_path):
    (tmp_path / "orders.csv").write_text("Asset,Description\nPress 1,ram seal leaking\nPress 1,oil leak at ram\n")
    mem.imports.add(tmp_path / "orders.csv")
    session = mem.session("ENG001")
    assert "no dates" in session.ask("When did Press 1 last leak?").text
    assert "no date" in session.ask("How many leaks did Press 1 have in 2025?").text


@pytest.mark.parametrize(
    "question",
    [
        "When did B last have a coolant leak on the winch?",
        "When did B last leak brine?",
        "When was B's fan last relined?",
    ],
)
def test_an_unknown_word_that_names_the_part_is_never_left_out(ask, question):
    assert ask(question).text.startswith("No record")


@pytest.mark.parametrize("exception", ["that wasn't on the arm", "anywhere but the arm"])
def test_a_question_with_an_exception_is_declined_rather_than_turned_round(ask, exception):
    answer = ask(f"When did A last have a leak {exception}?")
    assert answer.text.startswith("I cannot") and not answer.citations


@pytest.mark.parametrize("text", ["SITE CREW - HORN FAILED", "check horn (not sounding)"])
def test_what_failed_is_not_what_stands_before_a_dash_or_after_a_not(plant, ask, text):
    plant.remember(text, at="2021-02-02", about=["B"])
    assert "2021-02-02" in headline(ask("When did the horn on B last fail?"))


def test_a_rebuild_is_not_any_repair_though_a_repair_may_be_one(plant, ask):
    plant.remember("overhaul gearbox", at="2020-02-02", about=["B"])
    plant.remember("repair gearbox guard", at="2021-02-02", about=["B"])
    assert "2020-02-02" in headline(ask("When was B's gearbox last rebuilt?"))
    assert ": 2 jobs" in headline(ask("How many times was B's gearbox repaired?"))


def test_every_way_of_writing_a_fault_is_counted(plant, ask):
    for day, text in enumerate(["overheating", "oil over temp", "high temp on pump", "running hot"], 1):
        plant.remember(text, at=f"2021-02-0{day}", about=["B"])
    assert ": 4 jobs" in headline(ask("How many times has B overheated?"))


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("How many leaks has Boiler 2 had since its seal was last replaced?", "since 2020-09-10: 1 job"),
        ("How many leaks did Boiler 2 have before the seal was last replaced?", "up to 2020-09-08: 1 job"),
        ("What has B cost since the left compressor was changed?", "1,280 over 7 jobs"),
        ("B 上次更换压缩机以来漏了几次", "3 次"),
        ("How many leaks has B had since the mirror was replaced?", "I cannot tell when that was"),
    ],
)
def test_an_order_can_stand_in_for_a_date(ask, question, said):
    assert said in headline(ask(question))


def test_what_we_did_last_time_is_about_the_fault_just_reported(plant):
    session = plant.session("ENG001")
    session.ask("B is leaking coolant again")
    assert "2021-09-10" in headline(session.ask("what did we do last time?"))
    assert "on B: 3 jobs" in headline(session.ask("how many times in total?"))


def test_a_lots_run_is_never_offered_as_the_latest_fault(fab):
    assert headline(fab.session("ENG001").ask("ETCH-001 压力报警上次怎么处理的？")).startswith("没有找到")


def test_open_work_is_what_the_brief_lists(mem):
    mem.remember("ETCH-03 chiller unstable", at=mem.now(), ref="WO-1", meta={"状态": "处理中"})
    mem.remember("ETCH-03 RF alarm", at=mem.now(), ref="WO-2", meta={"状态": "已完成"})
    for question in ("哪些工单还没关闭", "What is still open on ETCH-03?"):
        assert refs(mem.session("ENG001").ask(question)) == ["WO-1"]
