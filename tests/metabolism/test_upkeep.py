"""The vitals are derived: however they were arrived at, they are what the ledger says, at a cost that stays small."""

import io
import random
from collections import Counter
from dataclasses import replace
from datetime import timedelta

import pytest

import passdown
from passdown.metabolism import following, settling, window
from passdown.metabolism.merges import Merges
from passdown.models.fake import FakeModel
from tests.storage.test_costs import rows_read  # noqa: F401

ALONE = {"consolidate": False, "controller": False}
THINGS, TROUBLES = ["pump", "valve", "heater", "RF"], ["alarm", "replaced", "leak, waiting for parts", "checked"]


def busy(mem, clock, chance, steps):
    """Writes, revisions, feedback, merges, policies and erasures at random, with a cycle now and then."""
    ids = []
    for step in range(steps):
        clock.advance(hours=chance.choice([0, 1, 200]))
        text = f"ETCH-0{chance.randrange(2)} {chance.choice(THINGS)} {chance.choice(TROUBLES)}"
        fields = {"ref": str(step), "at": clock.now + timedelta(days=chance.choice([0, 0, 0, -90, 9]))}
        extra = chance.choice([{}, {}, {}, {"key": f"k{step % 2}"}, {"user": "ENG001"}, {"origin": "model"}])
        ids.append(mem.remember(chance.choice([text, text, "thanks"]), **fields, **extra).id)
        one, other, policy = chance.choice(ids), chance.choice(ids), mem.life.policy()
        match chance.randrange(16):
            case 0 | 1:
                mem.feedback(one, useful=chance.random() < 0.7)
            case 2:
                mem.pin(one, chance.random() < 0.3)
            case 3:
                mem.retire(one, at=clock.now + timedelta(days=chance.choice([0, 5])))
            case 4:
                mem.correct(one, text, key=None)
            case 5 if one != other and mem.get(other).user is None:
                mem._parts.one(Merges).merge([(one, other, chance.random() < 0.3)])
            case 6:
                weights = replace(policy.weights, use=chance.random())
                changed = replace(policy, half_lives={"general": chance.uniform(5, 50)}, weights=weights)
                mem.life.set_policy(changed, reason="at random")
            case 7 if step % 3 == 0:
                mem.erase(ids=[one])
                ids.remove(one)
            case 8 | 9 | 10 | 11:
                mem.life.maintain()
    mem.life.maintain()


def lives(mem):
    found = map(mem.life.of, mem.memories(user="ENG001"))
    return {each.memory.ref: (each.memory.state, each.memory.importance, round(each.utility, 5)) for each in found}


@pytest.mark.parametrize(
    ("backend", "seed"), [*(("sqlite", seed) for seed in range(4)), ("postgresql", 6), ("postgresql", 7)]
)
def test_a_restored_store_has_the_same_states_after_one_maintain(open_store, clock, monkeypatch, seed):
    monkeypatch.setattr(settling, "_AHEAD", 2)
    settings = {"capacity": [None, 12][seed % 2], "scrub": False, **ALONE}
    mem = open_store(**settings)
    busy(mem, clock, random.Random(seed), 70)
    mem.export(exported := io.StringIO())
    copy = open_store(":memory:", **settings)
    copy.restore(io.StringIO(exported.getvalue()))
    copy.maintain()

    expected = lives(mem)
    assert lives(copy) == expected
    states, figures = Counter(state for state, *_ in expected.values()), mem.life.figures()
    assert (figures.active, figures.dormant) == (states["active"], states["dormant"])
    assert min(states["active"], states["dormant"]) > 3
    listed = list(mem.memories(state="active", user="ENG001"))
    assert [each.ref for each in listed] == [ref for ref, (state, *_) in expected.items() if state == "active"]
    assert figures.mean_strength == pytest.approx(copy.life.figures().mean_strength)
    assert mem.ledger.verify().ok


@pytest.mark.parametrize(("backend", "capacity"), [("sqlite", None), ("sqlite", 50), ("postgresql", 50)])
def test_a_cycle_and_the_list_of_active_memories_read_a_small_part_of_a_large_store(
    open_store,
    clock,
    capacity,
    rows_read,  # noqa: F811
):
    mem, size = open_store(capacity=capacity, **ALONE), 3 * window.SIZE

    def write(numbers, at):
        mem.remember_many({"text": f"part{n % 97} of unit{n % 89} oiled", "at": at, "ref": str(n)} for n in numbers)

    write(range(size), "2020-01-01")
    assert mem.life.maintain().counts["scored"] == size
    for start in range(size, size + 12 * 5, 5):  # by the last time, PostgreSQL has settled on one plan for all values
        write(range(start, start + 5), clock.now)
        mem.sync()
        rows_read.clear()
        mem.feedback(str(start - size), useful=True)
        mem.life.maintain()
        cycle = sum(rows_read)
        rows_read.clear()
        listed = len(list(mem.memories(state="active")))

    assert listed == (capacity or 72)
    assert cycle < size / 2
    assert sum(rows_read) < 30 * listed


def test_erasing_a_user_takes_their_uses_merges_and_ratings(open_store, sql):
    model = FakeModel({"score": 0.9, "reason": "names the number 13900417755"})
    mem = open_store(model=model, model_jobs=["importance"], **ALONE)
    first, second = (mem.remember("call 13900417755 about the pump", user="ENG077", ref=ref) for ref in "ab")
    mem.feedback(first, useful=True)
    mem._parts.one(Merges).merge([(second.id, first.id, False)])
    mem.maintain()
    tables = ("uses", "merges", "ratings", "vitals")
    assert all(sql(f"SELECT * FROM {table}") for table in tables)

    mem.erase(user="ENG077")

    assert not any(sql(f"SELECT * FROM {table}") for table in tables)
    assert "13900417755" not in str(sql("SELECT * FROM events"))
    assert (mem.life.figures().active, mem.life.figures().dormant, mem.life._upkeep._follower) == (0, 0, None)
    assert mem.ledger.verify().ok


def test_what_is_erased_while_a_page_is_being_scored_leaves_no_vital(open_store, sql, monkeypatch):
    mem, other, score = open_store(**ALONE), open_store(**ALONE), following.Follower.score
    doomed, kept = mem.remember("pump alarm"), mem.remember("valve alarm")

    def interrupted(*arguments):
        monkeypatch.undo()
        other.erase(ids=[doomed])
        return score(*arguments)

    monkeypatch.setattr(following.Follower, "score", interrupted)
    mem.life.maintain()

    assert sql("SELECT id FROM vitals") == [(kept.id,)]


def test_a_model_scores_importance_only_in_maintain_and_only_once(open_store):
    model = FakeModel({"score": 0.7, "reason": "it stops the line"}, '```json\n{"score": 1}\n```')
    mem = open_store(model=model, model_jobs=["importance"], **ALONE)
    rated, refused = mem.remember("door sticks"), mem.remember("ETCH-03 RF alarm")
    mem.remember("given", importance=0.3)
    assert (rated.importance < 0.3, model.calls) == (True, [])

    assert "importance" in mem.maintain().skipped
    mem.export(exported := io.StringIO())
    copy = open_store(":memory:", model=model, model_jobs=["importance"], **ALONE)
    copy.restore(io.StringIO(exported.getvalue()))
    for store in (mem, copy):
        store.maintain()
        by_model, by_rule = store.life.of(rated), store.life.of(refused)
        assert (store.get(rated).importance, by_model.scored_by, by_model.reason) == (0.7, "fake", "it stops the line")
        assert (by_rule.importance, by_rule.scored_by) == (refused.importance, "rules")
        assert "not used" in by_rule.fallback
    assert len(model.calls) == 2


def test_a_model_is_not_asked_for_importance_unless_that_is_switched_on():
    with passdown.open(":memory:", model=(model := FakeModel({"score": 1, "reason": "r"}))) as mem:
        mem.remember("door sticks")
        mem.maintain()

    assert model.calls == []


def test_what_a_failing_model_did_not_reach_is_rated_later(open_store):
    mem = open_store(model=FakeModel(RuntimeError()), model_jobs=["importance"], **ALONE)
    written = mem.remember_many({"text": f"door {n} sticks"} for n in range(6))

    assert "later cycle" in mem.maintain().skipped["importance"]
    assert mem.life.of(written[0]).fallback
    mended = open_store(model=FakeModel({"score": 0.7, "reason": "r"}), model_jobs=["importance"], **ALONE)
    mended.maintain()
    assert mended.get(written[-1]).importance == 0.7
