import itertools

import pytest

import passdown

CERTAIN = [
    ("{t} pressure setpoint is 25 mTorr", "{t} pressure setpoint is 28 mTorr"),
    ("{t} pressure is 25 mTorr", "{t} pressure is now 28 mTorr."),
    ("The chamber pressure of {t} is 25 mTorr", "Update: changed {t}'s pressure from 25 to 28 mTorr, per ECN-12"),
    ("{t} pressure target: 0.5 Torr", "{t} 的压力已调整为 520 mTorr"),
    ("{t} 压力设定值为 25 mTorr", "即日起，将 {t} 气压改为 28 mTorr"),
    ("{t} is owned by ENG001", "ENG002 is now the owner of {t}"),
    ("The owner of {t} is ENG001", "{t} 现在由 ENG002 负责"),
    ("{t} recipe is OX-12", "{t} recipe changed to OX-14"),
    ("{t} vendor is Acme", "{t} vendor is Globex"),
    ("{t} firmware version is 2.1.0", "{t} firmware upgraded to 2.2.0"),
    ("{t} PM interval is 30 days", "{t} PM interval was extended to 6 weeks"),
    ("{t} alarm threshold 5%", "{t} alarm threshold 5% -> 8%"),
    ("{t} pressure setpoint is 25 mTorr", "{t} pressure setpoint is now 28 mTorr (was 25)"),
    ("{t} 的负责人是 ENG001", "{t} 的负责人换成 ENG002 了"),
    ("{t} 保养周期是 30 天", "{t} 保养周期由 30 天缩短到 21 天"),
]
DOUBTFUL = [
    ("{t} pressure is 25 mTorr", "{t} pressure is 28 mTorr"),
    ("{t} pressure setpoint is 25 mTorr", "{t} pressure is now 580 mTorr"),
    ("{t} 压力设定值为 25 mTorr", "{t} 压力是 580 mTorr"),
    ("{t} pressure setpoint is 25 mTorr", "On night shift, {t} pressure is set to 28 mTorr"),
    ("{t} pressure set to 25 mTorr, temperature set to 60 C", "{t} pressure set to 28 mTorr"),
]
UNRELATED = [
    ("{t} pressure setpoint is 25 mTorr", new)
    for new in (
        "{t} pressure alarm, chamber at 580 mTorr, replaced the valve",
        "{t} pressure alarm, pressure is 580 mTorr",
        "{t} pressure reading is 580 mTorr",
        "{t} pressure was 580 mTorr",
        "{t} pressure setpoint was 22 mTorr",
        "{t} pressure setpoint is 5 mTorr higher",
        "{t} pressure rose to 580 mTorr",
        "{t} 压力报警，腔体压力 580 mTorr",
        "{t} 实测压力为 580 mTorr",
        "{t} pressure setpoint changed to 0.025 Torr",
        "{t} pressure was not changed to 28 mTorr",
        "{t} pressure should be set to 28 mTorr",
        "Was {t} pressure changed to 28 mTorr?",
        "If it drifts, set {t} pressure to 28 mTorr",
        "Todo: set {t} pressure to 28 mTorr",
        "{t} 压力未改为 28 mTorr",
        "建议将 {t} 压力改为 28 mTorr",
        "{t} temperature changed to 28 C",
        "{t} pressure upper limit changed to 28 mTorr",
        "{t} chamber A pressure changed to 28 mTorr",
        "{t}0 pressure changed to 28 mTorr",
    )
] + [("{t} owner is ENG001", new) for new in ("{t} owner is on leave", "{t} owner is unhappy", "{t} 的负责人是新来的")]
UNRELATED += [("{t} 的负责人是 ENG001", "{t} 的负责人也是 ENG002"), ("{t} 温度上限为 420", "{t} 温度到上限 3 次")]
UNRELATED += [
    tuple(said.replace("N", value) for value in ("25", "28"))
    for said in (
        "{t} 压力没有改为 N mTorr",
        "{t} 压力升至 N mTorr",
        "{t} particle count increased to N",
        "{t} pressure will be set to N mTorr",
        "Proposal: set {t} pressure to N mTorr",
    )
]


def outcomes(mem, pairs):
    written = [
        [mem.remember(text.format(t=f"ETCH-{n + 101}"), at=f"2025-0{i + 1}-01") for i, text in enumerate(pair)]
        for n, pair in enumerate(pairs)
    ]
    mem.maintain()
    flagged = {link.memory.id for link in mem.links.conflicts()}
    assert not any(mem.get(new).state == "retired" for _, new in written)
    return {
        pair: "retired" if mem.get(old).state == "retired" else "flagged" if old.id in flagged else "kept"
        for pair, (old, _) in zip(pairs, written, strict=True)
    }


@pytest.mark.parametrize(("pairs", "wanted"), [(CERTAIN, "retired"), (DOUBTFUL, "flagged"), (UNRELATED, "kept")])
def test_only_a_certain_change_retires_a_statement(quick, pairs, wanted):
    assert {pair: found for pair, found in outcomes(quick, pairs).items() if found != wanted} == {}


def state(mem, value, month, **fields):
    return mem.remember(f"ETCH-03 pressure setpoint is {value} mTorr", at=f"2025-{month:02}-01", **fields)


def in_force(mem, **filters):
    return sorted(
        int(hit.memory.text.split()[-2]) for hit in mem.recall("pressure setpoint", kind="episode", **filters)
    )


def test_in_whatever_order_they_arrive_each_value_holds_for_its_own_time(open_store):
    for number, order in enumerate(itertools.permutations([(25, 1), (30, 3), (28, 5)])):
        mem = open_store(tenant=f"t{number}")
        for value, month in order:
            state(mem, value, month)
            mem.maintain()
        assert [in_force(mem, at=at) for at in ("2025-02-01", "2025-04-01", None)] == [[25], [30], [28]]


def test_next_weeks_value_retires_nothing_yet(quick, clock):
    old, _ = state(quick, 25, 1), state(quick, 28, 8)
    quick.maintain()
    assert quick.get(old).state != "retired"
    clock.set("2025-08-02")
    assert in_force(quick) == [28]


def test_going_back_to_an_earlier_value_on_the_same_day_ends_at_that_value(quick, clock):
    for value in (25, 28, 25):
        quick.remember(f"ETCH-03 pressure setpoint is {value} mTorr")
        quick.maintain()
        clock.advance(minutes=5)
    assert in_force(quick) == [25]


def test_the_old_value_returns_when_the_new_one_turns_out_never_to_have_held(mem, tmp_path):
    state(mem, 25, 1)
    sheet = tmp_path / "orders.csv"
    sheet.write_text("Order,Date,Asset,Description\nWO-1,2025-03-01,ETCH-03,Pressure setpoint changed to 28 mTorr\n")
    ways = [
        (lambda: state(mem, 28, 3, ref="a"), lambda new: mem.correct(new, "ETCH-04 temperature limit is 60 C")),
        (lambda: state(mem, 28, 3, ref="b"), lambda new: mem.erase(ids=new)),
        (lambda: state(mem, 28, 3, ref="c"), lambda new: mem.retire(new, at="2025-01-01")),
        (lambda: mem.imports.add([sheet]), lambda _: mem.imports.undo()),
    ]
    for write, take_back in ways:
        new = write()
        assert mem.maintain().counts["superseded"] == 1
        take_back(new)
        assert mem.maintain().counts["reinstated"] == 1
        assert in_force(mem) == [25]
    assert mem.ledger.verify().ok


def test_retiring_the_new_value_later_does_not_bring_back_the_old_and_moving_it_moves_the_end(quick):
    state(quick, 25, 1)
    new = state(quick, 28, 3)
    quick.maintain()
    quick.correct(new, at="2025-05-01")
    quick.retire(new)
    quick.maintain()
    assert [in_force(quick, at=at) for at in ("2025-04-01", "2025-06-01", None)] == [[25], [28], []]


def test_a_work_order_a_pin_and_another_users_note_are_never_retired(quick):
    kept = [state(quick, 21, 1, ref="WO-7"), state(quick, 22, 1, user="ENG001"), quick.pin(state(quick, 23, 2))]
    state(quick, 24, 3, origin="model")
    state(quick, 28, 4)
    quick.maintain()
    assert "retired" not in {quick.get(each).state for each in kept}
    assert [link.memory.id for link in quick.links.conflicts()] == [kept[2].id]


def test_a_change_retires_all_that_went_before_it_and_ends_their_conflict(quick):
    for month, said in enumerate(["is 25", "is 26", "is 27", "is 27", "changed to 28"], 1):
        quick.remember(f"ETCH-03 pressure {said} mTorr", at=f"2025-0{month}-01")
        quick.maintain()
        assert len(quick.links.conflicts()) == [0, 1, 2, 2, 0][month - 1]
    assert len(list(quick.memories(state="retired"))) == 4


def test_a_person_settles_a_conflict_either_way_or_for_both(mem):
    pairs = [[mem.remember(f"ETCH-0{n} pressure is 2{m} mTorr", at=f"2025-0{m}-01") for m in (1, 2)] for n in range(3)]
    assert mem.maintain().counts["conflicts"] == 3
    assert [link.other.id for link in mem.links.conflicts(about="etch-01")] == [pairs[1][1].id]
    mem.links.settle(*pairs[0])
    mem.links.settle(*pairs[1][::-1])
    mem.links.settle(*pairs[2], both=True)
    for _ in range(2):
        assert mem.links.conflicts() == []
        assert [each.id for each in mem.memories(state="retired")] == [pairs[0][1].id, pairs[1][0].id]
        mem.maintain()
    with pytest.raises(passdown.NotFound, match="no such link"):
        mem.links.settle(*pairs[2])


def test_a_late_alias_reaches_earlier_statements(quick):
    old = quick.remember("3号刻蚀机的压力设定值为 25 mTorr", at="2025-01-01")
    state(quick, 28, 3)
    quick.maintain()
    quick.alias("3号刻蚀机", "ETCH-03")
    quick.maintain()
    assert quick.get(old).state == "retired"
    quick.remove_alias("3号刻蚀机")
    quick.maintain()
    assert quick.get(old).state != "retired"


def test_a_named_asset_and_a_users_own_attribute_need_no_id(quick):
    old = [
        quick.remember("Pump 3 speed setpoint is 900 rpm", about="Pump 3", at="2025-01-01"),
        quick.remember("My phone number is 555-0101", user="ENG001", at="2025-01-01"),
    ]
    quick.remember("Speed changed to 950 rpm", about="Pump 3")
    quick.remember("我的电话改为 555-0199", user="ENG001")
    quick.maintain()
    assert [quick.get(each).state for each in old] == ["retired", "retired"]
