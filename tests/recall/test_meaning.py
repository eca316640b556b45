"""What vectors do to a ranking. The embedder here is a table of topics, so that each cosine is known."""

import numpy as np
import pytest

TOPICS = [("哆嗦", "judder"), ("烫手", "scalding"), ("午饭", "lunch")]


def by_topic(texts):
    return [[float(any(word in text for word in topic)) for topic in TOPICS] + [0.01] for text in texts]


@pytest.fixture
def mem(open_store):
    return open_store(pack="general", embedder=by_topic)


def fill(mem, *texts, **fields):
    mem.remember_many({"text": text, **fields} for text in texts)
    mem.sync()


def found(mem, query, **options):
    return [hit.memory.text for hit in mem.recall(query, **options)]


def test_a_memory_that_shares_no_word_is_found_and_an_unlike_one_is_not(mem):
    fill(mem, "reducer juddering at speed", "lunch is at noon")
    (hit,) = mem.recall("牙箱哆嗦")

    assert hit.memory.text == "reducer juddering at speed"
    assert hit.why["vector"] > 0 == hit.why["lexical"]
    assert hit.score == pytest.approx(sum(hit.why.values()) - hit.why["final"], abs=1e-3)


def test_a_stray_word_does_not_outweigh_the_meaning(mem):
    fill(mem, "reducer juddering at speed", "午饭在三楼的箱子里")

    assert found(mem, "牙箱哆嗦得很厉害")[0] == "reducer juddering at speed"


def test_vectors_never_displace_an_exact_id(mem):
    fill(mem, "PUMP-03 lunch break", "PUMP-30 juddering", "PUMP-003 juddering")

    assert found(mem, "PUMP-03 哆嗦")[0] == "PUMP-03 lunch break"
    assert found(mem, "PUMP-99") == []


def test_vectors_never_displace_a_clear_winner_by_words(open_store):
    def contrary(texts):
        return [[1.0, 0.0] if "replaced" in text else [0.0, 1.0] for text in texts]

    mem = open_store(embedder=contrary)
    fill(mem, "replaced the swivel flange gasket", "swivel flange checked", "flange painted")

    assert found(mem, "swivel flange gasket")[:2] == ["replaced the swivel flange gasket", "swivel flange checked"]


def test_what_vectors_find_obeys_privacy_filters_and_retirement(mem):
    fill(mem, "fan juddering", user="ENG001")
    fill(mem, "belt juddering", about="B", at="2025-01-01")
    fill(mem, "drum juddering", about="C", at="2025-06-01")
    mem.retire(mem.remember("frame juddering"))

    assert set(found(mem, "哆嗦")) == {"belt juddering", "drum juddering"}
    assert "fan juddering" in found(mem, "哆嗦", user="ENG001")
    assert found(mem, "哆嗦", about="B") == found(mem, "哆嗦", at="2025-03-01") == ["belt juddering"]


def test_a_few_that_pass_are_found_behind_many_that_do_not(mem):
    fill(mem, *(f"fan {number} juddering" for number in range(150)), user="ENG001")
    fill(mem, "scalding drum juddering")

    assert found(mem, "哆嗦") == ["scalding drum juddering"]


def test_a_corrected_memory_is_found_by_what_it_says_now(mem):
    mem.remember("drum juddering", ref="WO-1")
    mem.sync()
    mem.correct("WO-1", "drum scalding")
    mem.sync()

    assert (found(mem, "哆嗦"), found(mem, "烫手")) == ([], ["drum scalding"])


def test_the_last_time_is_the_newest_that_means_the_same(mem):
    for day, text in enumerate(["fan juddering", "drum juddering", "drum scalding"], 1):
        fill(mem, text, at=f"2025-03-0{day}")

    assert found(mem, "哆嗦", order="latest") == ["drum juddering", "fan juddering"]


def test_a_cross_encoder_reorders_the_best_but_not_past_an_id(mem, monkeypatch):
    fill(mem, "fan juddering", "drum juddering", "PUMP-03 juddering")
    vectors = mem._parts.vectors
    monkeypatch.setattr(type(vectors), "reranks", True)
    monkeypatch.setattr(vectors, "rerank", lambda _, texts: np.array([900.0 * ("fan" in text) for text in texts]))

    assert found(mem, "哆嗦")[0] == "fan juddering"
    assert found(mem, "PUMP-03 哆嗦")[:2] == ["PUMP-03 juddering", "fan juddering"]


def test_the_result_says_when_it_is_by_words_alone(open_store):
    working = [True]
    mem = open_store(embedder=lambda texts: by_topic(texts) if working else 1 / 0)
    fill(mem, "fan juddering")
    assert mem.recall("fan").degraded is None
    working.clear()
    hits = mem.recall("the fan")

    assert [hit.memory.text for hit in hits] == ["fan juddering"]
    assert "words alone" in hits.degraded


def test_a_context_and_an_answer_have_the_record_that_says_it_in_another_language(mem):
    mem.remember("PUMP-03 reducer juddering at speed", ref="WO-1")
    mem.remember("PUMP-30 juddering", ref="WO-2")
    mem.remember("PUMP-03 juddering again", ref="MINE", user="ENG002")
    mem.remember("lunch is at noon", ref="WO-3")

    for question, refs in [("牙箱哆嗦怎么处理的？", {"WO-1", "WO-2"}), ("PUMP-03 上次哆嗦是什么时候？", {"WO-1"})]:
        answer = mem.session("ENG001", thread=question).ask(question)
        assert {each.ref for each in mem.context(question).citations} == refs
        assert {each.ref for each in answer.citations} == refs and "意思相近" in answer.text
