import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import passdown
from passdown import Skill
from passdown.skills import features, machines
from passdown.text.vocabulary import Vocabulary
from tests.skills.conftest import SKILLS, Embedder, names, with_skills

TWINS = (Skill("mail_a", "Send an email to a colleague"), Skill("mail_b", "Send an email to a colleague or a team"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("what's the weather in Paris?", ["get_weather"]),
        ("ＥＭＡＩＬ the shift report", ["send_email"]),
        ("帮我订个会议室", ["book_room"]),
        ("what is the capital of France", []),
        ("can you please give me a hand to the door", []),
        ("今天几号", []),
        ("?!", []),
    ],
)
def test_descriptions_alone_choose_or_decline(quick, text, expected):
    assert names(quick(), text) == expected


def test_a_verb_that_only_frames_a_request_is_no_reason_to_choose(quick):
    mem = quick([*SKILLS, Skill("stock", "查询备件库存信息"), Skill("lots", "Find information on a lot")])
    assert names(mem, "查询我的工资信息") == names(mem, "find information on my salary") == []
    assert names(mem, "查询一下库存") == ["stock"]


def test_k_bounds_what_is_shown(quick):
    mem = quick()
    assert [len(names(mem, "email the weather forecast", k=k)) for k in (0, 1, 5)] == [0, 1, 2]
    assert names(quick(()), "weather") == []


def test_no_record_of_success_gets_an_irrelevant_skill_through_the_gate(quick):
    mem = quick()
    for number in range(100):
        mem.skills.feedback(f"write to colleague {number}", "send_email", ok=True)
        mem.skills.feedback("forecast for Hefei", "get_weather", ok=False)
    assert names(mem, "the weather forecast, please") == ["get_weather"]
    assert names(mem, "how tall is a giraffe") == []


def test_failures_reorder_what_passes_and_a_misuse_counts_for_more(quick):
    mem = quick(TWINS)
    first, second = names(mem, "send an email")
    for _ in range(3):
        mem.skills.feedback("ping them", first, ok=False)
    assert names(mem, "send an email") == [second, first]
    for _ in range(3):
        mem.skills.feedback("ping them", second, ok=False, misused=True)
    assert names(mem, "send an email") == [first, second]
    assert (mem.skills.standings()[second].misused, mem.skills.standings()[first].failed) == (3, 3)


def test_feedback_teaches_at_once_and_the_last_word_holds(quick):
    mem = quick()
    assert names(mem, "do I need an umbrella today") == []
    mem.skills.feedback("should I take an umbrella", "get_weather", ok=True)
    assert names(mem, "do I need an umbrella today") == ["get_weather"]
    mem.skills.feedback("Should I take an umbrella?", "get_weather", ok=False, misused=True)
    assert names(mem, "do I need an umbrella today") == []
    mem.skills.feedback("city forecast of sales", "get_weather", ok=False, misused=True)
    assert (names(mem, "city forecast of sales"), names(mem, "weather forecast")) == ([], ["get_weather"])


def test_a_pattern_is_relevance_enough(quick):
    assert names(quick([*SKILLS, Skill("ack", "Acknowledge", patterns=["^ok$"])]), "OK") == ["ack"]


def test_synonyms_carry_a_request_across_languages_and_a_tools_name_does_not(quick):
    mem = quick([Skill("mute", "Silence an alarm", ["silence ETCH-001"])], pack="fab")
    assert "mute" in names(mem, "消除告警")
    assert "mute" not in names(mem, "who installed ETCH-001 last spring")
    assert "mute" not in names(mem, "hush")
    mem.synonym("hush", "silence")
    assert "mute" in names(mem, "hush")


@pytest.mark.parametrize("offset", [0.0, 2.0])
def test_embeddings_find_other_words_even_if_all_their_cosines_are_high(quick, offset):
    assert names(quick(), "any rain?") == []
    mem = quick(embedder=Embedder(offset=offset))
    assert names(mem, "any rain?") == names(mem, "今天天气") == ["get_weather"]
    assert names(mem, "how tall is a giraffe") == []


def test_a_keyword_counts_even_if_the_vector_of_its_description_has_lost_it(quick):
    words = Embedder(size=2048)

    def first_word_only(texts):
        return words([text.split()[0] for text in texts])

    skills = [Skill("a", "Report traffic"), Skill("b", "Report weather")]
    assert names(quick(skills, embedder=first_word_only), "rain report") == ["b", "a"]


def test_without_its_embedder_it_chooses_by_words_and_says_so(quick):
    mem = quick(embedder=(embedder := Embedder()))
    embedder.broken = True
    assert names(mem, "weather forecast") == ["get_weather"]
    assert "embedder" in mem.skills.route("weather forecast").skipped
    assert "skill vectors" in mem.maintain().skipped


@settings(max_examples=20)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1).filter(str.strip))
def test_any_text_can_be_taught_and_is_then_chosen(text):
    with passdown.open(":memory:", model=False) as mem:
        with_skills(mem, [*SKILLS[:1], Skill("odd", text, [text])])
        assert names(mem, text)[0] == "odd"


@settings(max_examples=30)
@given(st.lists(st.text("ab 泵漏", min_size=1, max_size=20), min_size=2, max_size=30))
def test_the_quick_gram_matrix_is_the_plain_one(texts):
    counted = features.counted(texts, Vocabulary())
    cells = features.Rarity.of(counted.flat, np.arange(len(texts))).applied(counted).flat
    dense = np.zeros((len(texts), len(cells.value)))
    dense[cells.row, np.unique(cells.column, return_inverse=True)[1]] = cells.value
    assert np.allclose(machines._gram(cells, len(texts)), dense @ dense.T, atol=1e-4)
