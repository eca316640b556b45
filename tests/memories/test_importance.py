import pickle
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import passdown
from passdown import packs
from passdown.memories.importance import Scorer

FAB, GENERAL = Scorer(packs.load("fab")), Scorer(packs.load("general"))


@pytest.mark.parametrize(
    ("text", "category", "least", "most"),
    [
        ("今天天气不错", "chatter", 0.05, 0.15),
        ("nice weather today", "chatter", 0.05, 0.15),
        ("午饭吃什么？", "chatter", 0.0, 0.15),
        ("Lot-A1234 良率掉了 13%", "yield", 0.9, 1.0),
        ("Yield on Lot-A1234 fell by 13%", "yield", 0.9, 1.0),
        ("设备ＥＴＣＨ－０３告警", "alarm", 0.75, 1.0),
        ("气压异常", "alarm", 0.4, 0.6),
        ("停电", "alarm", 0.4, 0.6),
        ("The chiller is down today", "general", 0.2, 0.3),
        ("今天冷却水停了", "general", 0.2, 0.3),
        ("adjusted the recipe", "process", 0.2, 0.3),
        ("pump replaced", "repair", 0.2, 0.3),
        ("I moved to the night shift last month", "personal", 0.4, 0.6),
    ],
)
def test_the_fab_pack_scores_and_sorts_in_both_languages(text, category, least, most):
    scored = FAB.score(text)

    assert scored.category == category
    assert least <= scored.score <= most


def test_the_reason_names_each_rule_that_was_met():
    reason = FAB.score("ETCH-03 报警，Lot-A1234 损失 2%").reason

    for part in ("a tool ID +0.30", "an alarm word +0.25", "a lot +0.20", "a percentage +0.15"):
        assert part in reason


@pytest.mark.parametrize("text", ["ETCH-03 checked, no alarms found", "ETCH-03 无报警"])
def test_a_denied_alarm_is_no_alarm(text):
    assert "alarm" not in FAB.score(text).reason
    assert FAB.score(text).category != "alarm"


def test_what_a_speaker_tells_of_themself_counts_and_what_they_ask_or_tell_the_listener_does_not():
    told = GENERAL.score("I fitted a booster pump last week.").score

    assert told > GENERAL.score("You fitted a booster pump last week.").score + 0.2
    assert told > GENERAL.score("Who fitted a booster pump last week?").score + 0.2


@given(st.text(st.sampled_from('ab I1%?.。你我了吗报警 \n"-'), min_size=1, max_size=200) | st.text(min_size=1))
def test_any_text_scores_from_0_to_1_and_its_parts_add_up(text):
    scored = FAB.score(text)

    assert 0 <= scored.score <= 1
    assert sum(add for _, add in scored.parts) == pytest.approx(scored.score, abs=1e-4)


def test_a_memory_has_the_rules_score_or_its_writers(mem):
    scored, given = mem.remember("Lot-A1234 良率掉了 13%"), mem.remember("ETCH-03 报警", importance=0.0)

    assert scored.importance == mem.get(scored).importance == mem.recall("良率")[0].memory.importance > 0.9
    assert given.importance == 0.0
    mem.maintain()
    assert (mem.get(scored).importance, mem.get(given).importance) == (scored.importance, 0.0)
    assert mem.life.of(given).scored_by == "writer"


def test_a_memory_that_was_not_scored_yet_copies_and_pickles_as_a_number(mem):
    for copy in (replace, lambda memory: pickle.loads(pickle.dumps(memory))):
        assert copy(mem.remember("ETCH-03 报警")).importance == FAB.score("ETCH-03 报警").score


def test_maintain_takes_novelty_into_account_within_one_users_memories(open_store):
    mem, said = open_store(consolidate=False), "ETCH-03 throttle valve bellows cracked near flange"
    private = mem.remember(said, user="ENG001")
    first, second = (mem.remember(said, ref=ref) for ref in "ab")
    mem.maintain()

    assert mem.get(private).importance == mem.get(first).importance == first.importance
    assert mem.get(second).importance < first.importance


def test_an_answer_matters_more_than_the_same_words_unasked(open_store):
    mem = open_store(consolidate=False)
    for user, before in (("a", "Which clamp fits?"), ("b", "This clamp fits.")):
        mem.remember_many(
            {"text": text, "thread": user, "user": user, "ref": text} for text in (before, "The brass one")
        )
    mem.maintain()

    assert "answers a question" in mem.life.of("The brass one", user="a").reason
    assert mem.get("The brass one", user="a").importance > mem.get("The brass one", user="b").importance


def folder(tmp_path, text):
    (tmp_path / "own").mkdir(exist_ok=True)
    (tmp_path / "own" / "pack.toml").write_text(text, encoding="utf-8")
    return tmp_path / "own"


def test_a_pack_adds_its_own_rules_and_a_changed_pack_scores_everything_again(open_store, tmp_path):
    mem = open_store(pack=folder(tmp_path, ""))
    before = mem.remember("crane rope frayed")
    mem.maintain()
    mem.close()
    own = """extends = "general"
        fading = { categories = { lifting = ["crane"] }, half_lives = { lifting = 400 } }
        importance.rules.safety = { add = 0.5, why = "safety", words = ["fray"] }"""
    mem = open_store(pack=folder(tmp_path, own))

    assert "scored again" in str(mem.maintain().notes)
    status = mem.life.of(before)
    assert (status.category, status.half_life) == ("lifting", pytest.approx(400))
    assert status.importance == pytest.approx(before.importance + 0.5)
    assert mem.life.figures().active == 1


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("importance = 3", "importance must be a table"),
        ("importance.base = 'x'", "importance.base"),
        ("importance.bass = 0.1", "has no bass"),
        ("importance.rules.a = { why = 'no add' }", "importance.rules.a.add"),
        ("importance.rules.a = { add = 0.1, patterns = ['('] }", "importance.rules.a.patterns"),
        ("importance.rules.a = { add = 0.1, categories = ['none'] }", "none"),
        ("fading.categories = { a = 'word' }", "fading.categories.a"),
        ("fading.half_lives = { alarm = -1 }", "half-life of alarm"),
        ("fading.categories.chatter = ['x']", "chatter"),
        ("fading.weights = { use = -1 }", "use"),
    ],
)
def test_a_malformed_pack_is_refused_by_name_and_health_says_so(tmp_path, text, named):
    with passdown.open(":memory:", pack=folder(tmp_path, f'extends = "general"\n{text}')) as mem:
        with pytest.raises(passdown.InvalidInput, match=named):
            mem.life.policy()
        assert named in mem.life.degraded()["fading"]
