"""The loop's pure functions, alone and against a simulated store."""

import math
import random
from functools import cache

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from passdown.memories.strength import CHATTER, DAY, MINUTE, Decay, Policy, Signs
from passdown.metabolism.control import regulation
from passdown.metabolism.control.loop import Aim, Loop, Reading
from passdown.metabolism.control.regulation import CHAT_RATE, THRESHOLD, Sample, Signals
from passdown.metabolism.control.values import with_values
from passdown.sessions import working

TARGET = 200
AIM = Aim(frozenset({"chat_rate", "threshold"}), 0.15, TARGET)


def threshold(value=0.15, ceiling=0.6, **signals):
    made = regulation.threshold(Signals(**signals), value, resting=0.15, target=TARGET, ceiling=ceiling)
    return made.after if made else value


def test_a_mean_strength_above_the_band_speeds_up_the_fading_of_chat():
    made = regulation.chat_rate(Signals(mean_strength=0.556), 0.05)
    assert str(made) == "chat_rate 0.0500 -> 0.0551: mean strength 0.556 is above the band 0.15-0.30"


@pytest.mark.parametrize("mean", [None, 0.15, 0.22, 0.30])
def test_nothing_changes_inside_the_dead_bands(mean):
    assert regulation.chat_rate(Signals(mean_strength=mean), 0.05) is None
    assert [threshold(0.2, active=size, regret=0.12, uses=50) for size in (165, 245)] == [0.2, 0.2]


def test_losing_what_is_worth_keeping_slows_chat_and_never_raises_the_threshold():
    signals = {"eviction_rate": 0.6, "consolidation_rate": 0.8, "mean_strength": 0.5, "active": TARGET}
    assert regulation.chat_rate(Signals(**signals), 0.05).after < 0.05
    assert threshold(**signals) == 0.15


def test_size_raises_the_threshold_only_while_regret_allows():
    assert threshold(active=800, regret=0.0, uses=20) > threshold(active=800) > 0.15
    assert threshold(active=800, regret=0.2, uses=20) == 0.15
    assert threshold(active=800, regret=0.5, uses=20) < 0.15
    assert threshold(active=800, regret=0.0, uses=20, ceiling=0.15) == 0.15
    assert threshold(0.25, active=800, regret=0.0, uses=20) > threshold(0.25, active=800) == 0.25


def test_one_unlucky_use_changes_nothing_and_a_small_store_keeps_its_threshold():
    assert threshold(active=10, regret=1.0, uses=1) == threshold(active=10) == 0.15
    assert threshold(0.155, active=10) == 0.15


def test_the_window_is_twenty_rounds():
    loop, rates = Loop(), []
    for number in range(25):
        loop = loop.after(Sample(cited=number < 5))
        if loop.is_due:
            loop, signals, _ = loop.decided(Reading(0, 0, 0), Policy(), AIM)
            rates.append(signals.hit_rate)
    assert rates == [1, 0.5, 0.3333, 0.25, 0]


share = st.floats(0, 1)


@settings(max_examples=60, phases=[Phase.generate])
@given(
    st.builds(Signals, share, share, share, share, st.integers(0, 10**7), share, st.integers(0, 500)),
    st.floats(*CHAT_RATE.clamp),
    st.floats(*THRESHOLD.clamp),
)
def test_signals_that_never_respond_bring_it_to_rest_short_of_the_clamps(signals, rate, value):
    for _ in range(200):
        made = regulation.chat_rate(signals, rate), regulation.threshold(signals, value, resting=0.15, target=TARGET)
        rate, value = (each.after if each else old for each, old in zip(made, (rate, value), strict=True))
        assert CHAT_RATE.clamp[0] <= rate <= CHAT_RATE.clamp[1] and THRESHOLD.clamp[0] <= value <= THRESHOLD.clamp[1]
        if not any(made):
            break
    assert rate not in CHAT_RATE.clamp and value not in THRESHOLD.clamp
    assert not any(made) or all(abs(each.after - each.before) < 0.0005 for each in made if each)


@cache
def simulated(load, seed=0, days=240):
    """For each decision: the day, the policy after it, and the signals. A load gives a day's records, its rounds,
    the minutes between them, and the mean age in days of what is needed."""
    chance, policy, loop, decay = random.Random(seed), Policy(), Loop(), Decay(Policy())
    records, held, trend, uses, woken, position = [], [], [], 0, 0, 0
    for day in range(days):
        written, rounds, gap, age = LOADS[load](day)
        records += [[day, chance.uniform(0.2, 0.9), day, True] for _ in range(written)]
        for record in records:
            record[3] = record[1] * 0.5 ** ((day - record[2]) / 30) >= policy.threshold
        active, loop = sum(record[3] for record in records), loop._replace(waiting=False)
        for number in range(rounds):
            now, position = day * DAY + number * gap * MINUTE, position + 1
            held.append((position, Signs(CHATTER, chance.uniform(0.05, 0.8), now)))
            kept = working.tick(held, decay, now)
            left = [signs for at, signs in held if at not in kept.held]
            held = [each for each in held if each[0] in kept.held]
            if cited := chance.random() < 0.5:
                wanted = day - chance.expovariate(1 / age)
                record = records[min(math.ceil(len(records) * max(wanted, 0) / (day + 1)), len(records) - 1)]
                uses, woken, record[2:] = uses + 1, woken + (not record[3]), [day, True]
            folded = sum(signs.importance >= working.WORTH_KEEPING for signs in left)
            loop = loop.after(Sample(cited, len(held), sum(kept.held.values()), len(kept.faded), len(left), folded))
            if loop.is_due:
                loop, signals, made = loop.decided(Reading(active, uses, woken), policy, AIM)
                if made:
                    policy = with_values(policy, {each.name: each.after for each in made})
                    decay = decay.then([(now, policy)])
                trend.append((day, policy, signals))
    return trend


LOADS = {
    "quiet": lambda day: (1, 3, 45, 5),
    "steady": lambda day: (6, 10, 2, 4),
    "bursty": lambda day: (50, 50, 1, 4) if day % 20 >= 18 else (1, 3, 45, 4),
    "shifting": lambda day: (10, 10, 1, 3) if day < 80 else (1, 10, 20, 3),
    "overloaded": lambda day: (25, 10, 1, 2),
    "needing the old": lambda day: (6, 10, 5, 90),
}


@pytest.mark.parametrize("load", LOADS)
def test_over_months_it_settles_and_never_sits_at_a_clamp(load):
    trend = simulated(load)
    for knob, spread in ((CHAT_RATE, 0.03), (THRESHOLD, 0.05)):
        assert not [day for day, policy, _ in trend if getattr(policy, knob.name) in knob.clamp]
        late = [getattr(policy, knob.name) for day, policy, _ in trend if day >= 190]
        assert max(late) - min(late) <= spread


def test_it_brings_the_active_set_to_its_target_and_lets_go_when_the_load_does():
    _, policy, signals = simulated("steady")[-1]
    assert 0.8 * TARGET <= signals.active <= 1.25 * TARGET and policy.threshold > 0.2
    values = [policy.threshold for _, policy, _ in simulated("shifting")]
    assert max(values) > 0.25 and values[-1] == 0.15


def test_regret_outweighs_size():
    _, policy, signals = simulated("needing the old")[-1]
    assert signals.active > 1.25 * TARGET and policy.threshold < 0.15
