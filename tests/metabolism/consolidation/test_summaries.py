from datetime import date, timedelta

from passdown.metabolism.consolidation.summarising import MOST_CALLS
from passdown.models.fake import FakeModel


def alarms(mem, count=6, **fields):
    return mem.remember_many(
        {
            "text": f"ETCH-03 RF alarm, {'retuned the matcher' if n < 4 else 'replaced the RF cable'}",
            "at": date(2025, 3, 1) + timedelta(n),
            "ref": f"WO-{n}",
            **fields,
        }
        for n in range(count)
    )


def standing(mem, grain, **filters):
    return [
        each
        for each in mem.memories(source="consolidation", where={"grain": grain}, **filters)
        if each.state != "retired"
    ]


def insight(mem):
    mem.maintain()
    return "".join(each.text for each in standing(mem, "trouble"))


def test_an_insight_counts_jobs_and_their_fixes_and_cites_them(mem):
    sources = alarms(mem)
    mem.remember("ETCH-03 RF alarm, retuned the matcher", at="2025-03-01", ref="the same job")
    mem.remember("ETCH-03 RF alarm, retuned the matcher", at="2024-03-01", ref="long before")
    fuller = mem.remember("ETCH-03 RF alarm at startup, retuned the matcher", at="2025-03-02T12:00")
    mem.remember("ETCH-03 no RF alarm found", at="2025-03-02")
    mem.remember("If ETCH-03 has an RF alarm, retune the matcher", at="2025-03-02")
    mem.remember("ETCH-30 RF alarm", at="2025-03-02")
    mem.remember("ETCH-03 RF alarm, replaced the generator", at="2025-03-02", origin="model")
    mem.remember("As I recall, ETCH-03 had an RF alarm and we retuned the matcher")
    assert insight(mem) == (
        "ETCH-03: 6 RF alarms in 90 days (2025-03-01 to 2025-03-06), "
        "4 fixed by retuning the matcher, 2 fixed by replacing the RF cable"
    )
    (found,) = mem.memories(kind="insight")
    assert (set(found.derived_from), found.evidence) == ({each.id for each in [*sources, fuller]}, False)
    assert [link.other.id for link in mem.links.of("WO-0", "source_of")] == [found.id]


def test_an_alarm_that_comes_back_hours_later_is_merged_and_still_counted(quick):
    for at in ("01T08:00", "01T08:20", "01T19:00", "02T08:00"):
        quick.remember("ETCH-03 RF alarm", at=f"2025-03-{at}")
    assert insight(quick).startswith("ETCH-03: 3 RF alarms")
    assert quick.links.route(list(quick.memories(kind="episode"))[2]).action == "NOOP"


def test_a_day_of_chatter_leaves_no_summary_and_nothing_active(quick, clock):
    praise, meals = ("nice", "great", "good", "awesome"), ("weather", "lunch", "coffee", "chat")
    quick.remember_many({"text": f"{word} {thing}"} for word in praise for thing in meals)
    clock.advance(hours=1)
    quick.maintain()
    assert {(each.kind, each.state) for each in quick.memories()} == {("episode", "dormant")}


def test_an_insight_in_chinese_counts_the_english_records_and_not_the_all_clear(quick):
    quick.remember("EQP-01 pressure alarm, replaced the valve", at="2025-03-01")
    quick.remember("EQP-01 气压告警，更换阀门后恢复", at="2025-03-05")
    quick.remember("EQP-01 压力报警", at="2025-03-09T08:00")
    quick.remember("EQP-01 压力报警解除，已恢复", at="2025-03-09T09:00")
    assert insight(quick) == "EQP-01：90 天内（2025-03-01 至 2025-03-09）压力报警 3 次，2 次通过更换阀门解决"


def test_an_insight_follows_its_sources_as_one_memory(mem):
    alarms(mem)
    changes = [
        (lambda: mem.remember("RF alarm on ETCH-03", at="2025-03-09", ref="new"), "7 RF alarms"),
        (
            lambda: mem.correct("WO-0", "ETCH-03 door stuck"),
            "6 RF alarms in 90 days (2025-03-02 to 2025-03-09), 3 fixed",
        ),
        (lambda: mem.retire("new"), "5 RF alarms"),
    ]
    insight(mem)
    for change, said in changes:
        change()
        assert said in insight(mem)
    assert [each.version for each in mem.memories(kind="insight")] == [4]
    mem.erase(ids=["WO-4", "WO-5"])
    assert list(mem.memories(kind="insight")) == []
    assert insight(mem).endswith("3 RF alarms in 90 days (2025-03-02 to 2025-03-04), 3 fixed by retuning the matcher")
    mem.retire("WO-1")
    assert insight(mem) == ""
    assert mem.recall("RF alarms", kind="insight", at="2025-06-01") == []
    mem.remember("RF alarm on ETCH-03", at="2025-03-10")
    assert "3 RF alarms" in insight(mem)


def test_little_importance_earns_no_reflection(quick):
    alarms(quick, importance=0.1)
    assert insight(quick) == ""


def test_a_large_insight_waits_only_for_later_days_and_never_claims_more_than_it_cites(quick):
    alarms(quick, 40)
    insight(quick)
    quick.remember("ETCH-03 RF alarm", at="2025-04-15")
    assert "40 RF alarms in 90 days (2025-03-01 to 2025-04-09)" in insight(quick)
    quick.remember("ETCH-03 RF alarm", at="2025-03-15T12:00", ref="late")
    assert "42 RF alarms" in insight(quick)
    quick.remember_many({"text": f"ETCH-03 RF alarm at {n} W", "at": "2025-04-16"} for n in range(100, 170))
    assert "at least 100 RF alarms" in insight(quick)


def test_a_busy_day_an_entity_and_a_conversation_are_summarised_once(quick):
    parts = ["pump", "door", "belt", "fan", "lamp", "robot"]
    quick.remember_many({"text": f"CVD-07 {part} broken", "at": "2025-07-01"} for part in parts)
    quick.remember_many({"text": "CVD-07 gas leak", "at": f"2025-07-1{n}"} for n in range(6))
    turns = ["Morning", "Hello", "ETCH-03 gas valve is stuck", "Oh dear", "Lot-A1 is held for 2 hours", "Thanks"]
    quick.remember_many(
        {"text": text, "thread": "handover", "speaker": f"ENG00{n % 2}"} for n, text in enumerate(turns)
    )
    quick.remember_many({"text": f"Nice weather, {word}", "thread": "chat"} for word in parts)
    quick.session("ENG001").add([{"role": "user", "content": f"CMP-02 {part} broken"} for part in parts])
    quick.maintain()
    day, entity, talk = (standing(quick, grain, user="ENG001") for grain in ("day", "entity", "conversation"))
    assert [each.text.partition(" Among")[0] for each in day] == ["CVD-07, 2025-07-01: 6 records."]
    assert [each.text for each in entity] == [
        "CVD-07: 12 records in 90 days (2025-07-01 to 2025-07-15). Most often: gas leak (6)."
    ]
    assert [each.text for each in talk] == [
        "Conversation handover, 2025-07-23: 6 turns. "
        "Among them: ENG000: “ETCH-03 gas valve is stuck”; ENG000: “Lot-A1 is held for 2 hours”"
    ]
    head = quick.ledger.head()
    quick.maintain()
    assert quick.ledger.head() == head


def test_what_is_private_is_summarised_privately_and_apart(quick):
    alarms(quick, 3, user="ENG001")
    alarms(quick, 2, user="ENG002")
    alarms(quick, 2)
    quick.maintain()
    assert [
        [each.meta["count"] for each in standing(quick, "trouble", user=user)] for user in (None, "ENG001", "ENG002")
    ] == [[], [3], []]


def test_answers_and_briefs_are_the_same_once_there_are_summaries(quick):
    def said(user):
        asked = ["How many RF alarms has ETCH-03 had?", "ETCH-03 又 RF 报警了，上次怎么处理的？"]
        return [quick.brief().text, *(quick.session(user).ask(each).text for each in asked)]

    quick.remember_many(
        {"text": "ETCH-03 RF alarm, retuned the matcher", "at": f"2025-07-{n}T08:00"} for n in range(12, 24)
    )
    before = said("ENG001")
    assert quick.maintain().counts.keys() >= {"insights", "summaries"}
    assert said("ENG002") == before


def busy_days(mem, days):
    mem.remember_many(
        {"text": f"CVD-{day:02} pump {n} alarm", "at": "2025-07-01"} for day in range(days) for n in range(6)
    )


def test_a_models_summary_is_labelled_and_keeps_the_rules_count(in_memory):
    mem = in_memory(model=FakeModel("Pumps kept alarming."))
    busy_days(mem, 1)
    mem.maintain()
    (day,) = standing(mem, "day")
    assert (day.text, day.origin) == ("CVD-00, 2025-07-01: 6 records. Pumps kept alarming.", "model")


def test_a_model_that_invents_a_number_or_has_had_its_turns_leaves_the_rule_text_and_the_reason(in_memory):
    model = FakeModel(*["There were 77 alarms."] * 20)
    mem = in_memory(model=model)
    busy_days(mem, MOST_CALLS + 2)
    assert "summaries by model" in mem.maintain().skipped
    days = standing(mem, "day")
    assert {(each.origin, "77" in each.text) for each in days} == {("tool", False)}
    assert sum("at most" in each.meta["fallback"] for each in days) == 2
    assert len(model.calls) == MOST_CALLS
