import itertools

import pytest

SAME = [
    ("{t} RF alarm, retuned the matcher", "RF alarm on {t}; the matcher was retuned."),
    ("{t} LH bucket hose leaking", "{t}: left bucket hose leak"),
    ("{t} did not replace the valve", "The valve on {t} wasn't replaced"),
    ("{t} the arm hit the door", "The door of {t} was hit by the arm"),
    ("{t} pressure low at 25 mTorr", "{t} pressure LOW at 25mTorr"),
    ("{t} 压力报警，更换阀门后恢复", "{t} 出现气压告警，已更换阀门，恢复正常"),
]
APART = [
    ("{t} replaced the valve", "{t} did not replace the valve"),
    ("{t} replaced the valve", "{t} will replace the valve"),
    ("{t} replaced the valve", "{t} replace the valve"),
    ("{t} replaced the valve", "{t} replaced the valve?"),
    ("{t} replaced the valve seal", "{t} replaced the valve"),
    ("{t} replaced the valve, not the pump", "{t} replaced the pump, not the valve"),
    ("{t} cleaned the pump, replaced the valve", "{t} replaced the pump, cleaned the valve"),
    ("{t} leak found", "{t} no leak found"),
    ("{t} alarm at 25 mTorr", "{t} alarm at 28 mTorr"),
    ("{t} alarm at 25 mTorr", "{t} alarm at 25 Torr"),
    ("{t} alarm at 5 mW", "{t} alarm at 5 MW"),
    ("{t} alarm at 5 V", "{t} alarm at -5 V"),
    ("{t} flow > 5 sccm", "{t} flow < 5 sccm"),
    ("{t} drifted from 25 to 28", "{t} drifted from 28 to 25"),
    ("{t} left hose leak", "{t} right hose leak"),
    ("{t} chamber A leak", "{t} chamber leak"),
    ("{t} oil in the coolant", "{t} coolant in the oil"),
    ("{t} leak caused the trip", "{t} leak caused by the trip"),
    ("{t} scratch on Lot-A1", "{t} scratch on Lot-A2"),
    ("{t} RF alarm", "{t} RF alarm again"),
    ("{t} RF alarm", "{t} RF alarm cleared"),
    ("{t} RF alarm", "{t}0 RF alarm"),
    ("{t} 更换了阀门", "{t} 没有更换阀门"),
    ("{t} 更换了阀门", "{t} 未更换阀门"),
    ("{t} 更换了阀门", "{t} 请更换阀门"),
    ("{t} 左侧软管泄漏", "{t} 右侧软管泄漏"),
    ("{t} 左软管泄漏", "{t} 右软管泄漏"),
    ("{t} 前轴承异响", "{t} 后轴承异响"),
    ("{t} A腔泄漏", "{t} 腔泄漏"),
    ("{t} 破片二十三片", "{t} 破片三十二片"),
    ("{t} 压力报警", "{t} 压力又报警了"),
    ("{t} replaced the valve, did not replace the pump", "{t} replaced the pump, did not replace the valve"),
    ("{t} 更换了阀门，未更换泵", "{t} 更换了泵，未更换阀门"),
    ("{t} passed the leak check, CVD-01 failed it", "{t} failed the leak check, CVD-01 passed it"),
    ("{t} 正常，CVD-01 故障", "{t} 故障，CVD-01 正常"),
    ("{t} pressure 25, temperature 30", "{t} temperature 25, pressure 30"),
    ("{t} the arm hit the door", "{t} the door hit the arm"),
    ("{t} 机械手撞了腔门", "{t} 腔门撞了机械手"),
    ("{t} pressure raised by 5 mTorr", "{t} pressure raised to 5 mTorr"),
    ("wafers moved to {t}", "wafers moved from {t}"),
]


def routes(mem, pairs):
    written = [[mem.remember(text.format(t=f"ETCH-{n + 101}")) for text in pair] for n, pair in enumerate(pairs)]
    mem.maintain()
    return {pair: mem.links.route(new) for pair, (_, new) in zip(pairs, written, strict=True)}


def test_a_rewording_on_the_same_day_is_merged(quick):
    assert [pair for pair, route in routes(quick, SAME).items() if route.action != "NOOP"] == []


def test_texts_that_differ_in_what_they_say_are_never_merged_in_either_order(quick):
    both_ways = [*APART, *(pair[::-1] for pair in APART)]
    assert [pair for pair, route in routes(quick, both_ways).items() if route.action == "NOOP"] == []


def test_a_route_gives_its_reason(quick):
    found = routes(quick, [APART[0], APART[8], APART[14], ("{t} RF alarm", "{t} RF alarm, retuned the matcher")])
    said = [(route.action, route.reason.partition(": ")[2]) for route in found.values()]
    assert said[:3] == [("ADD", f"they differ in a {what}") for what in ("denial", "number or a unit", "side")]
    assert said[3][0] == "UPDATE"


def test_a_repeat_goes_dormant_and_is_still_recalled_until_a_correction_parts_them(mem):
    first, second = mem.remember("ETCH-03 valve leak"), mem.remember("Valve leaking on ETCH-03")
    assert mem.links.route(second) is None
    counts = mem.maintain().counts
    assert (counts["routed_add"], counts["routed_noop"]) == (1, 1)
    assert (mem.get(first).state, mem.get(second).state, mem.links.route(second).other) == (
        "active",
        "dormant",
        first.id,
    )
    assert {hit.memory.id for hit in mem.recall("valve leak")} == {first.id, second.id}

    mem.correct(first, "ETCH-03 pump leak")
    assert mem.links.route(first) is None
    mem.maintain()
    assert (mem.links.route(first).action, mem.links.route(second).action) == ("UPDATE", "ADD")
    assert mem.get(second).state == "active"


def test_what_belongs_to_another_user_asset_speaker_or_row_is_not_merged(quick):
    either = [{"user": "ENG001"}, {"user": "ENG002"}, {}, {"about": "B"}, {"about": "D"}, {"speaker": "ENG003"}]
    either += [{"about": "E", "meta": {"cost": cost}} for cost in (10, 20)]
    either += [{"about": "F", "ref": f"WO-{hour}", "at": f"2025-07-23T0{hour}:00"} for hour in (1, 2)]
    written = [quick.remember("bucket hose leak", **fields) for fields in either]
    quick.maintain()
    assert {quick.links.route(each).action for each in written} == {"ADD"}


def test_the_same_fault_on_another_day_is_counted_and_is_the_last_time(mem):
    for day in ("07-20", "07-01", "07-10"):
        mem.remember("ETCH-03 RF alarm, retuned the matcher", at=f"2025-{day}", ref=day)
    mem.maintain()
    assert [link.other.ref for link in mem.links.of("07-10", "similar")] == ["07-01", "07-20"]
    assert "recurrence" in mem.links.route("07-20").reason
    session = mem.session("ENG001")
    assert session.ask("When did ETCH-03 last have an RF alarm?").citations[0].ref == "07-20"
    assert {each.ref for each in session.ask("How many RF alarms has ETCH-03 had?").citations} == {
        "07-01",
        "07-10",
        "07-20",
    }


OPENINGS = ["", "As I recall, ", "Sure: ", "According to the records, ", "In short, ", "FYI, ", "To recap: ", "Note: "]
WORDINGS = [
    "ETCH-03 RF alarm was fixed by retuning the matcher",
    "the RF alarm on ETCH-03 was resolved by retuning the matcher.",
    "retuning the matcher cleared ETCH-03's RF alarm",
    "we retuned the matcher to fix the RF alarm on ETCH-03",
    "ETCH-03 had an RF alarm, and retuning the matcher solved it",
    "the fix for the RF alarm on ETCH-03 was retuning the matcher",
    "someone retuned the matcher and the ETCH-03 RF alarm went away",
]


@pytest.mark.parametrize("origin", ["model", "user"])
@pytest.mark.parametrize("at", ["2025-07-23T09:00", "2025-07-10"])
def test_fifty_echoes_neither_strengthen_a_memory_nor_crowd_it_out(in_memory, origin, at):
    strengths = []
    for echoes in (0, 50):
        mem = in_memory(capacity=12)
        original = mem.remember("ETCH-03 RF alarm, fixed by retuning the matcher", at=at)
        mem.remember_many({"text": f"CVD-{n:02} exhaust valve leak", "at": at} for n in range(5))
        for n, said in enumerate(itertools.islice(itertools.product(OPENINGS, WORDINGS), echoes)):
            mem.remember("".join(said), origin=origin)
            if n % 20 == 0:
                mem.maintain()
        mem.maintain()
        strengths.append(mem.life.of(original).strength)
    assert strengths[1] == pytest.approx(strengths[0])
    assert mem.get(original).state == "active"
    assert len(list(mem.memories(state="active", about="ETCH-03", kind="episode"))) <= (1 if origin == "model" else 4)
    for query in ("ETCH-03 RF alarm", "how was the RF alarm on ETCH-03 resolved?"):
        assert original.id in [hit.memory.id for hit in mem.recall(query, k=3)]
    assert list(mem.memories(source="consolidation")) == []


def test_a_reply_is_merged_only_into_what_it_truly_repeats(quick):
    order = quick.remember("ETCH-03 RF 报警，更换匹配器电容后恢复", at="2025-03-02", ref="WO-1001")
    secret = quick.remember("CVD-07 pump seal leak", user="ENG002")
    replies = {
        "根据记录，ETCH-03 的 RF 告警通过更换匹配器电容解决（WO-1001，2025-03-02）。": order.id,
        "ETCH-03 RF 报警，没有更换匹配器电容": None,
        "ETCH-03 RF 报警，更换电缆后恢复": None,
        "ETCH-04 RF 报警，更换匹配器电容后恢复": None,
        secret.text: None,
    }
    written = [quick.remember(text, origin="model", user="ENG001") for text in replies]
    quick.maintain()
    found = {each.text: [link.other.id for link in quick.links.of(each, "repeats")] for each in written}
    assert found == {text: [original] if original else [] for text, original in replies.items()}


def test_it_can_be_switched_off(in_memory):
    mem = in_memory(consolidate=False)
    mem.remember("ETCH-03 valve leak")
    repeat = mem.remember("Valve leaking on ETCH-03")
    mem.maintain()
    assert (mem.links.route(repeat), mem.get(repeat).state) == (None, "active")
