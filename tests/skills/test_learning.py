"""A catalogue too large to train on each use: what is stored, what is trained again, and what erasure reaches."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from passdown import Skill
from passdown.skills import features, layers, shelf
from passdown.skills.routes import Intent
from passdown.text.vocabulary import Vocabulary
from tests.skills.conftest import SKILLS, Embedder, names, with_skills

FRAMES = ("{} the {}", "please {} the {} now", "can you {} my {}", "we have to {} that {}", "{} one {} for the shift")
WORDS = ["".join(random.Random(number).choices("bcdfgklmnprtvz", k=7)) for number in range(64)]
MANY = [
    Skill(f"{verb}_{noun}", f"{verb} a {noun}", [frame.format(verb, noun) for frame in FRAMES])
    for verb, noun in itertools.product(WORDS[:8], WORDS[8:15])
]
FIRST, REQUEST = MANY[0].name, f"{WORDS[0]} this {WORDS[8]} today"
SECRET = "ring quokka about the xylophone"


@pytest.fixture
def trained(monkeypatch):
    """The number of skills in each training."""
    sizes, train = [], layers.train
    monkeypatch.setattr(layers, "train", lambda skills, *rest: sizes.append(len(skills)) or train(skills, *rest))
    return sizes


@pytest.fixture
def opened(open_store):
    return lambda **options: open_store(pack="general", **options)


def test_maintain_trains_only_what_changed_and_no_other_process_repeats_it(opened, trained):
    mem = with_skills(opened(), MANY)
    assert mem.maintain().counts["skills trained"] == len(MANY)
    assert names(opened(), REQUEST)[0] == FIRST
    assert "skills trained" not in opened().maintain().counts

    mem.skills.feedback(SECRET, MANY[9].name, ok=True)
    assert names(mem, "ring quokka about it")[0] == MANY[9].name
    mem.skills.add(SKILLS[0])
    assert mem.maintain().counts["skills trained"] == 2
    mem.skills.feedback(REQUEST, FIRST, ok=False)
    mem.maintain()

    later = opened()
    assert names(later, "ring quokka about it")[0] == MANY[9].name
    assert (names(later, "weather forecast"), names(later, REQUEST)[0]) == (["get_weather"], FIRST)
    assert trained == [len(MANY), 1, 1]


def test_a_stream_of_feedback_is_folded_into_one_layer_now_and_then(quick, trained):
    mem = quick(MANY)
    for skill, word in zip(MANY, WORDS[20:38], strict=False):
        mem.skills.feedback(f"{word} it", skill.name, ok=True)
        assert names(mem, f"just {word}")[0] == skill.name
    assert trained.count(len(MANY)) == 2


def test_many_examples_raise_the_gate(quick):
    bank = [f"{ask} {what} {when}" for ask in WORDS[:5] for what in ("my balance", "my card") for when in WORDS[5:15]]
    text = "the balance of power in medieval Europe and its lasting consequences"
    assert names(quick([Skill("bank", "bank", bank[:2])]), text) == ["bank"]
    assert names(quick([Skill("bank", "bank", bank)]), text) == []


def test_damaged_layers_are_trained_and_stored_again(opened, sql, backend):
    with_skills(opened(), MANY).maintain()
    sql(f"UPDATE skill_layers SET content = {'x' * (backend == 'sqlite')}'00' WHERE place = 1")
    mem = opened()
    assert names(mem, REQUEST)[0] == FIRST
    assert mem.maintain().counts["skills trained"] == len(MANY)


def test_lessons_are_embedded_once_until_the_embedder_changes(opened):
    with_skills(opened(embedder=Embedder())).maintain()
    mem = opened(embedder=(again := Embedder()))
    mem.skills.feedback("drop a line", "send_email", ok=True)
    assert names(mem, "any rain?") == ["get_weather"]
    assert sorted(again.seen) == ["any rain?", "drop a line"]
    assert names(opened(embedder=Embedder(size=128)), "any rain?") == ["get_weather"]
    assert names(opened(), "weather forecast") == ["get_weather"]


def stored_features(mem):
    with mem._parts.database.read() as transaction:
        return {int(each) for saved in shelf.saved_layers(transaction) for each in layers.load(saved).postings.row}


def features_of(word):
    columns = features.counted([word], Vocabulary()).flat.column
    return set(columns[features.anchoring(columns)].tolist())


def test_erasing_a_user_reaches_their_requests_and_all_that_was_learned_from_them(opened, sql, target):
    mem, other = with_skills(opened(embedder=Embedder())), opened()
    mem.skills.feedback(SECRET, "send_email", ok=True, user="ENG771")
    mem.skills.feedback("drop a line", "send_email", ok=True, user="ENG002")
    mem.skills.route("feed the axolotl", user="ENG771")
    mem.maintain()
    assert features_of("quokka") <= stored_features(mem)
    assert names(other, "ring quokka") == ["send_email"]
    vector = bytes(sql(f"SELECT vector FROM skill_vectors WHERE digest = '{shelf.digest(SECRET)}'")[0][0])

    mem.erase(user="ENG771")

    assert not stored_features(mem)
    assert vector not in [bytes(row[0]) for row in sql("SELECT vector FROM skill_vectors")]
    assert names(mem, "ring quokka") == names(other, "ring quokka") == mem.skills.misses() == []
    assert names(other, "drop them a line") == ["send_email"]
    raw = repr(sql("SELECT * FROM events")).encode()
    if isinstance(target, Path):
        raw += b"".join(path.read_bytes() for path in target.parent.rglob("*") if path.is_file())
    assert [each for each in (b"quokka", b"axolotl", b"ENG771", vector[:64]) if each in raw] == []
    mem.maintain()
    assert features_of("line") <= stored_features(mem)
    assert not features_of("quokka") & stored_features(mem)
    assert mem.ledger.verify().ok


def test_what_is_erased_while_maintain_trains_is_not_stored(opened, monkeypatch):
    mem, train = with_skills(opened(embedder=Embedder())), layers.train
    mem.skills.feedback(SECRET, "send_email", ok=True, user="ENG771")
    other = opened(scrub=False)
    monkeypatch.setattr(layers, "train", lambda *given: other.erase(user="ENG771") and train(*given))
    mem.maintain()
    assert not stored_features(mem)


def test_a_procedures_examples_are_never_stored(quick):
    mem = quick(MANY)
    assert mem.skills.route("ring quokka", [Intent("call", "Call", (SECRET,))]).chosen[0].name == "call"
    mem.maintain()
    assert stored_features(mem)
    assert not features_of("quokka") & stored_features(mem)


def test_erasing_a_memory_reaches_its_owners_requests_in_the_same_words(opened):
    mem = with_skills(opened())
    turn = mem.remember("feed the axolotl", user="ENG001")
    for user in ("ENG001", "ENG002"):
        mem.skills.route("Feed the axolotl!", user=user)
    mem.erase(ids=[turn.id])
    assert [miss.user for miss in mem.skills.misses()] == ["ENG002"]


def test_threads_select_while_others_teach_and_maintain(opened):
    mem = with_skills(opened())

    def work(word):
        mem.skills.feedback(f"{word} it", "send_email", ok=True)
        mem.maintain()
        return names(mem, word)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, WORDS[:8])) == [["send_email"]] * 8
    assert mem.skills.standings()["send_email"].ok == 8
