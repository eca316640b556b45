import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import passdown
from passdown.memories.strength import DAY, MINUTE, Decay, Policy, Signs, Weights, strength, used, utility

NOW = 20_000 * DAY
moments = st.integers(0, 400 * DAY).map(NOW.__add__)
policies = st.builds(
    Policy, st.floats(0.01, 0.3), st.fixed_dictionaries({"general": st.floats(0.5, 400)}), st.floats(0, 1)
)
signs = st.builds(
    Signs, st.sampled_from(["chatter", "general"]), st.floats(0, 1), moments, st.integers(0, 9), st.integers(0, 9)
)


def test_strength_is_importance_times_the_exponential_of_age():
    decay = Decay(Policy(half_lives={"general": 30, "alarm": 60}))

    assert strength(Signs("chatter", 0.95, NOW), decay, NOW + 37 * MINUTE) == pytest.approx(0.95 * math.exp(-1.85))
    assert strength(Signs("alarm", 0.8, NOW), decay, NOW + 60 * DAY) == pytest.approx(0.4)
    assert strength(Signs("unlisted", 0.8, NOW), decay, NOW + 60 * DAY) == pytest.approx(0.2)
    assert strength(Signs("lasting", 0.8, NOW), decay, NOW + 9000 * DAY) == 0.8


@given(signs, st.lists(st.tuples(moments, policies), max_size=4), policies, moments, moments)
def test_a_new_policy_changes_nothing_before_it_and_strength_never_rises(one, changes, later, first, second):
    first, second = sorted([first, second])
    decay = Decay(Policy(), changes)
    changed = decay.then([(second, later)])

    assert strength(one, changed, first) == pytest.approx(strength(one, decay, first), abs=1e-8)
    assert 0 <= strength(one, changed, second + DAY) <= strength(one, changed, first) + 1e-8 <= 1 + 1e-8


@given(signs, moments)
def test_a_use_strengthens_past_any_threshold_of_the_controller_and_a_doubt_weakens(one, moment):
    decay, moment = Decay(Policy()), max(moment, one.since)
    before = strength(one, decay, moment)

    assert strength(used(one, moment, useful=True), decay, moment) >= max(before, 0.6) - 1e-9
    assert strength(used(one, moment, useful=False), decay, moment) == pytest.approx(before / 2)


def test_utility_rises_with_importance_freshness_use_and_recurrence_and_falls_with_cover():
    plain, decay = Signs("general", 0.5, NOW - DAY), Decay(Policy())

    def of(**changes):
        return utility(plain._replace(**changes), decay, NOW)

    assert (
        min(of(importance=0.6), of(since=NOW), of(uses=1), of(recurrence=1)) > of() > max(of(covered=1), of(doubts=1))
    )
    assert of(importance=0.9) > of(importance=0.25, recurrence=1000)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Policy(chat_rate=0),
        lambda: Policy(threshold=math.nan),
        lambda: Policy(threshold=True),
        lambda: Policy(half_lives={"alarm": 3}),
        lambda: Policy(half_lives={"general": 3, "chatter": 1}),
        lambda: Policy(weights={"use": 1}),
        lambda: Weights(use=-1),
    ],
)
def test_a_policy_out_of_range_is_refused(make):
    with pytest.raises(passdown.InvalidInput):
        make()
