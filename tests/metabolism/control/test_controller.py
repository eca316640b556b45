from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import passdown

ALARM = {"role": "user", "content": "ETCH-03 RF alarm, Lot-A1234 on hold"}
on_one_back_end = pytest.mark.parametrize("backend", ["sqlite"])


def rounds(mem, count, user="ENG001"):
    for _ in range(count):
        mem.session(user).add(ALARM)


def crowd(mem, count=40):
    mem.remember_many({"text": f"shelf {number} holds crate {number * 7}"} for number in range(count))
    mem.maintain()


def test_the_fifth_round_changes_the_rate_and_logs_why(mem):
    rounds(mem, 4)
    assert (mem.life.policy().chat_rate, mem.controller.trend()) == (0.05, [])
    rounds(mem, 1)
    (seen,) = mem.controller.trend()
    mean = mem.session("ENG001").tick.mean_strength
    assert (seen.round, seen.signals.mean_strength) == (5, pytest.approx(mean, abs=1e-4))
    assert seen.chat_rate == mem.life.policy().chat_rate == round(0.05 + 0.02 * (mean - 0.30), 4)
    assert [each.text for each in mem.controller.log()] == [
        f"chat_rate 0.0500 -> {seen.chat_rate:.4f}: mean strength {mean:.3f} is above the band 0.15-0.30"
    ]
    assert mem.life.policies()[0].by == "controller"


def test_a_restart_loses_neither_the_count_nor_the_orders(open_store):
    with open_store() as first:
        first.controller.direct(target=70)
        rounds(first, 8)
    mem = open_store()
    rounds(mem, 2)
    assert ([each.round for each in mem.controller.trend()], mem.controller.status().target) == ([5, 10], 70)
    assert [each.round for each in mem.controller.trend(1)] == [10]


def test_stores_that_speak_at_once_share_one_loop(open_store):
    stores = [open_store() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: rounds(stores[number], 5, f"ENG00{number}"), range(4)))
    made = [change for each in stores[0].controller.trend() for change in each.adjustments]
    assert [each.before for each in made] == [0.05, *(each.after for each in made[:3])]
    assert (stores[1].controller.status().rounds, stores[2].life.policy().chat_rate) == (20, made[-1].after)
    assert stores[0].ledger.verify().ok


@pytest.mark.parametrize("by_setting", [True, False])
@on_one_back_end
def test_switched_off_it_only_observes(open_store, by_setting):
    mem = open_store(controller=not by_setting)
    if not by_setting:
        open_store().controller.direct(on=False)
    rounds(mem, 5)
    assert (mem.controller.status().on, len(mem.controller.trend()), mem.life.policies()) == (False, 1, [])


@pytest.mark.parametrize("way", ["directed", "directed to what it was", "set as a policy"])
@on_one_back_end
def test_what_a_person_set_is_held_until_it_is_released(mem, way):
    rate = 0.05 if way == "directed to what it was" else 0.07
    if way == "set as a policy":
        mem.life.set_policy(replace(mem.life.policy(), chat_rate=rate), reason="tried by hand")
    else:
        mem.controller.direct(chat_rate=rate)
    rounds(mem, 5)
    assert (mem.life.policy().chat_rate, mem.controller.status().held) == (rate, ("chat_rate",))
    assert mem.controller.direct(release="all").held == ()
    rounds(mem, 5)
    assert mem.life.policy().chat_rate > rate


def test_orders_and_the_log_survive_a_restore(mem, open_store, tmp_path):
    mem.controller.direct(threshold=0.2, target=9)
    rounds(mem, 5)
    mem.export(tmp_path / "export.jsonl")
    copy = open_store(":memory:")
    copy.restore(tmp_path / "export.jsonl")
    assert (copy.controller.status().held, copy.controller.status().target) == (("threshold",), 9)
    assert copy.controller.log() == mem.controller.log() != []


def test_the_threshold_waits_to_see_what_its_last_move_did(mem):
    mem.controller.direct(target=5)
    crowd(mem)
    rounds(mem, 15)
    once = mem.life.policy().threshold
    assert [each.threshold for each in mem.controller.trend()] == [once] * 3 and once > 0.15
    mem.maintain()
    rounds(mem, 5)
    assert mem.life.policy().threshold > once


def test_regret_lowers_the_threshold_in_a_store_without_sessions(mem, clock):
    crowd(mem, 12)
    clock.advance(days=400)
    mem.maintain()
    notes = []
    for memory in list(mem.memories(state="dormant", kind="episode"))[:6]:
        mem.feedback(memory, useful=True)
        notes += mem.maintain().notes
    assert mem.life.policy().threshold == 0.14
    assert any(note.startswith("threshold 0.1500 -> 0.1400: 100% of") for note in notes)
    counted = mem.controller.status().rounds
    for _ in range(6):
        mem.maintain()
    assert mem.controller.status().rounds <= counted + 1


@on_one_back_end
def test_under_a_capacity_the_threshold_is_left_alone(open_store):
    mem = open_store(capacity=30)
    mem.controller.direct(target=5)
    crowd(mem)
    rounds(mem, 5)
    assert (mem.life.policy().threshold, mem.controller.status().target) == (0.15, None)


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"on": "no"}, "on must be"),
        ({"on": False, "target": 0}, "target"),
        ({"on": False, "threshold": 7}, "threshold"),
        ({"chat_rate": float("nan")}, "chat_rate"),
        ({"release": "speed"}, "released"),
        ({"threshold": 0.2, "reason": ""}, "reason"),
    ],
)
@on_one_back_end
def test_a_refused_order_changes_nothing(open_store, given, named):
    mem = open_store(":memory:")
    head = mem.ledger.head()
    with pytest.raises(passdown.InvalidInput, match=named):
        mem.controller.direct(**given)
    assert mem.ledger.head() == head


def test_a_second_cycle_with_nothing_new_is_no_round(mem):
    mem.remember("ETCH-03 RF alarm")
    rounds = []
    for _ in range(3):
        mem.maintain()
        mem.facts.set("ETCH-03", "cycles", str(len(rounds)))
        rounds.append(mem.controller.status().rounds)
    assert rounds == [1, 1, 1]
