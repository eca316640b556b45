import json
import random
import statistics
from dataclasses import replace

import pytest

import passdown
from passdown.memories.strength import Signs, Weights
from passdown.metabolism.control import history, learning, replay
from passdown.metabolism.control.replay import Spell, Stretch, Use

QUICK = {"groups": 4, "size": 6}
on_one_back_end = pytest.mark.parametrize("backend", ["sqlite"])


def lived(mem, clock, needed, steps=70):
    """An alarm and a note are written each step, and the one of the kind and age that `needed` gives is used."""
    written = {"alarm": [], "note": []}
    with mem._parts.database.write():
        for step in range(steps):
            clock.advance(days=10)
            written["alarm"].append(mem.remember(f"pump P{step} alarm {step * 37}", importance=0.5))
            written["note"].append(mem.remember(f"shelf S{step} holds crate {step * 41}", importance=0.5))
            kind, age = needed(step)
            mem.feedback(written[kind][max(step - age, 0)], useful=True)
    mem.maintain()


@pytest.fixture
def mem(open_store):
    return open_store(controller=False, consolidate=False)


@pytest.fixture
def needy(mem, clock):
    """Alarms are needed after 120 days, by when the pack's half-life has let them go."""
    lived(mem, clock, lambda step: ("alarm", 12))
    return mem


@pytest.mark.parametrize(
    ("backend", "capacity", "own"),
    [("sqlite", None, False), ("sqlite", None, True), ("sqlite", 12, False), ("postgresql", 12, True)],
)
def test_a_replay_predicts_what_the_store_does(open_store, clock, capacity, own):
    mem, chance, written, real = open_store(controller=False, capacity=capacity), random.Random(3), [], []
    policy = mem.life.policy()
    if own:
        lives = {**policy.half_lives, "alarm": 200, "general": 9}
        policy = replace(policy, threshold=0.3, half_lives=lives, weights=Weights(0.5, 0.2, 0.05, 0.4, 0.1))
        mem.life.set_policy(policy, reason="another")
    texts = ["CVD-0{0} {1} alarm, reset", "replaced the {1} of CVD-0{0}", "the {1} crate is on shelf {0}", "thanks"]
    for step in range(30):
        for _ in range(2):
            clock.advance(hours=chance.randrange(1, 150))
            text = chance.choice(texts).format(chance.randrange(1, 4), chance.choice(["pump", "valve", "robot"]))
            written.append(mem.remember(text))
        if step in (8, 14, 20):
            {8: mem.pin, 14: mem.retire, 20: lambda each: mem.feedback(each, useful=False)}[step](written.pop(step))
        clock.advance(hours=1)
        mem.maintain()
        needed = mem.get(chance.choice(written))
        real.append((int(needed.state == "active"), mem.life.figures().active))
        mem.feedback(needed, useful=True)
    mem.maintain()
    with mem._parts.database.read() as transaction:
        spells, uses = history.read(transaction, policy, 0)
    assert list(zip(*Stretch(spells, uses, capacity).replay(policy), strict=True)) == real
    assert {found for found, _ in real} == {0, 1}


@on_one_back_end
def test_a_memory_is_not_replayed_before_it_was_written_though_its_summary_is_older(mem, clock):
    first = mem.remember("pump alarm")
    summary = mem.remember("one alarm", kind="summary", ref="S", derived_from=[first.id])
    mem.feedback(first, useful=True)
    second = mem.remember("valve leak")
    mem.remember("two faults", kind="summary", ref=summary.ref, derived_from=[first.id, second.id])
    mem.feedback(second, useful=True)
    mem.maintain()
    with mem._parts.database.read() as transaction:
        spells, uses = history.read(transaction, mem.life.policy(), 0)
    assert Stretch(spells, uses, None).replay(mem.life.policy()).active == [2, 3]


@on_one_back_end
def test_a_sample_of_a_long_ledger_estimates_the_whole(open_store, clock, monkeypatch):
    mem = open_store(":memory:", controller=False, consolidate=False)
    mem.remember_many({"text": f"crate {number}", "key": f"k{number}"} for number in range(600))
    lived(mem, clock, lambda step: ("alarm", 2), steps=10)

    def replayed():
        with mem._parts.database.read() as transaction:
            spells, uses = history.read(transaction, mem.life.policy(), 0)
        return len(spells), Stretch(spells, uses, None).replay(mem.life.policy())

    count, whole = replayed()
    monkeypatch.setattr(history, "WHOLLY", 30)
    fewer, sampled = replayed()
    assert fewer < count / 3 and sampled.found == whole.found
    assert sampled.active == pytest.approx(whole.active, rel=0.05)


@on_one_back_end
def test_within_a_step_what_was_just_written_or_used_is_active(mem, monkeypatch):
    monkeypatch.setattr(replay, "MOST_STEPS", 1)
    spells = [Spell(number, Signs("general", 0.01, 0), number, 99) for number in (1, 11)]
    uses = [Use(10, 0, 1), Use(12, 0, 1), Use(13, 0, 11)]
    assert Stretch(spells, uses, None).replay(mem.life.policy()) == ([2], [0])


def test_it_learns_what_is_needed_adopts_it_and_rolls_it_back(needy, open_store):
    before = needy.life.policy()
    found = needy.tuner.tune(**QUICK)
    assert (found.outcome, found.learned_on, found.tested_on) == ("adopted", 49, 21)
    assert found.before.found == 0 and found.after.found == 1 and found.after.reward > found.before.reward
    other = open_store()
    assert other.life.policy() != before and other.life.policies()[0].by == "tuner"
    assert other.tuner.history() == [found]
    assert other.tuner.tune().outcome == "skipped"  # its stretch is no longer unseen
    assert other.tuner.rollback().outcome == "rolled back"
    assert needy.life.policy() == before and needy.ledger.verify().ok
    with pytest.raises(passdown.NotFound, match="no adopted policy"):
        needy.tuner.rollback()


@on_one_back_end
def test_a_candidate_that_loses_on_the_later_stretch_takes_no_effect(mem, clock):
    lived(mem, clock, lambda step: ("alarm", 12 if step < 49 else 0))
    found = mem.tuner.tune(**QUICK)
    assert (found.outcome, mem.life.policies()) == ("rejected", []) and found.changes


@on_one_back_end
def test_a_dry_run_is_repeatable_adds_no_event_and_leaves_its_groups_to_export(needy):
    head, found = needy.ledger.head(), needy.tuner.tune(adopt=False, **QUICK)
    assert found == needy.tuner.tune(adopt=False, **QUICK) and (found.outcome, needy.ledger.head()) == ("won", head)
    groups = json.loads(json.dumps(list(needy.tuner.trajectories())))
    assert [(each["group"], len(each["candidates"])) for each in groups] == [(number, 6) for number in range(1, 5)]
    for group in groups:
        mean = statistics.fmean(each["reward"] for each in group["candidates"])
        for each in group["candidates"]:
            assert (each["advantage"] > 0) == (each["reward"] > mean)
            assert len(each["found"]) == len(each["active"]) == len(group["uses"]) == len(group["at"])
    assert groups[-1]["mean_reward"] > groups[0]["mean_reward"]


@on_one_back_end
def test_it_leaves_alone_what_a_person_set_before_or_after(needy):
    needy.controller.direct(threshold=0.15)
    assert "threshold" not in (changes := needy.tuner.tune(**QUICK).changes) and "half_lives.alarm" in changes
    policy = needy.life.policy()
    needy.life.set_policy(replace(policy, half_lives={**policy.half_lives, "alarm": 77}), reason="by hand")
    needy.tuner.rollback()
    assert needy.life.policy().half_lives["alarm"] == 77


@on_one_back_end
def test_it_adopts_nothing_that_the_controller_would_work_against(needy, open_store):
    guarded = open_store(consolidate=False)
    guarded.controller.direct(target=16)
    lives = {"half_lives.alarm": 100}
    with needy._parts.database.read() as transaction:
        spells, uses = history.read(transaction, needy.life.policy(), 0)
    trial = [Stretch(spells, uses[-20:], None), needy.life.policy(), lives, 16]
    assert learning.trial(*trial, guarded=False)[0]
    assert learning.trial(*trial, guarded=True)[1].endswith("too many active")
    guarded.life.set_policy(replace(guarded.life.policy(), threshold=0.2), reason="crowded", by="controller")
    guarded.tuner.tune(adopt=False, **QUICK)
    tried = [each["policy"] for group in guarded.tuner.trajectories() for each in group["candidates"]]
    assert {(each["threshold"], each["chat_rate"]) for each in tried} == {(0.2, 0.05)}


@on_one_back_end
def test_a_policy_that_changes_while_it_runs_is_not_overwritten(needy, monkeypatch):
    learn = learning.learn
    monkeypatch.setattr(learning, "learn", lambda *a, **k: needy.controller.direct(threshold=0.3) and learn(*a, **k))
    assert needy.tuner.tune(**QUICK).outcome == "skipped"
    assert [each.by for each in needy.life.policies()] == ["person"]


def test_maintain_runs_it_only_when_told_to_and_after_enough_new_uses(needy, monkeypatch):
    needy.tuner.automatic(True)
    assert "tuned" not in needy.maintain().counts
    monkeypatch.setattr("passdown.metabolism.control.tuner._AUTOMATIC_AFTER", 60)
    needy.tuner.automatic(False)
    assert "tuned" not in needy.maintain().counts
    needy.tuner.automatic(True)
    assert needy.maintain().counts["tuned"] == 1
    assert "tuned" not in needy.maintain().counts


@on_one_back_end
def test_too_few_uses_and_bad_arguments_are_named(mem):
    assert mem.tuner.tune().reason == "it needs 60 verified uses, and maintain has seen 0"
    for given in ({"groups": 0}, {"groups": 10**6}, {"size": 1}, {"seed": "x"}, {"adopt": "no"}):
        with pytest.raises(passdown.InvalidInput, match=next(iter(given))):
            mem.tuner.tune(**given)
