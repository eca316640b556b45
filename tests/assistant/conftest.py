import itertools

import pytest

# Synthetic orders: date, asset, text, type, cost.
ORDERS = [
    ("2019-03-04", "A", "L/H ARM CYL GLAND LEAKING", "T01", 100),
    ("2019-03-04", "A", "L/H ARM CYL GLAND LEAKING", "T01", 100),
    ("2020-05-06", "A", "oil weeping at hyd. manifold on arm", "T01", 40),
    ("2020-08-01", "A", "FIT 2 ARM PINS&COOLANT LEAK AT HEADER", "T01", 60),
    ("2021-01-10", "A", "checked arm, no leaks found on arm", "T02", 10),
    ("2021-02-10", "A", "inspect arm for leaks", "T02", 10),
    ("2021-03-01", "A", "A/C NOT WORKING", "T01", "n/a"),
    ("2019-06-01", "B", "Changeout LH compressor KX41", "T01", 900),
    ("2020-06-01", "B", "REPLCAE RH COMPRESSOR KX41", "T01", 1100),
    ("2021-06-01", "B", "Renew compressor outlet hose KX41", "T01", 30),
    ("2021-07-01", "B", "replace belt on compressor", "T01", 20),
    ("2021-08-01", "B", "COOLANT LEAK, TOPPED UP", "T01", 5),
    ("2021-08-11", "B", "coolent leaking", "T01", 5),
    ("2021-09-10", "B", "repair coolant leak", "T01", 50),
    ("2021-10-01", "B", "NO 3 FAN WONT START", "T01", 70),
    ("2020-02-02", "Boiler 2", "Problem: feed pump leaking\nAction: replaced the seal", "T01", 300),
    ("2020-09-09", "Boiler 2", "Problem: feed pump leak\nAction: replaced seal", "T01", 320),
    ("2021-04-04", "Boiler 2", "Problem: leak at feed pump\nAction: tightened gland", "T01", 15),
    ("2021-05-05", "3号泵", "轴承异响，更换轴承", "T01", 500),
    ("2021-06-05", "3号泵", "例行检查，未发现异响", "T02", 0),
]


@pytest.fixture
def plant(open_store):
    store = open_store(pack="general")
    store.remember_many(
        {
            "text": text,
            "at": at,
            "about": [asset],
            "ref": f"r{n}",
            "origin": "import",
            "meta": {"Kind": kind, "Cost": cost},
        }
        for n, (at, asset, text, kind, cost) in enumerate(ORDERS)
    )
    return store


@pytest.fixture
def ask(plant):
    """Asks each question in a conversation of its own."""
    threads = map(str, itertools.count())
    return lambda text: plant.session("ENG001", thread=next(threads)).ask(text)


@pytest.fixture
def fab(mem):
    mem.facts.set("ETCH-001", "chamber_pressure", "480 mTorr", valid_from="2025-01-01")
    mem.facts.set("ETCH-001", "chamber_pressure", "500 mTorr", valid_from="2025-04-10")
    mem.facts.set("ETCH-001", "射频功率", "1200 ± 50 W", valid_from="2025-01-01")
    mem.facts.set("ETCH-03", "pressure", "28 mTorr", valid_from="2025-01-01")
    mem.facts.set("EQP-01", "气压", "350 mTorr", valid_from="2025-01-01")
    mem.facts.set("ENG001", "phone", "555-0101")
    mem.facts.set("ENG002", "phone", "555-0102")
    mem.remember("EQP-01 气压异常 410 mTorr，更换 valve 后恢复", at="2025-03-02", ref="WO-1001")
    mem.remember("ETCH-001 RF 告警，紧固电缆接头", at="2025-05-01", ref="WO-1002")
    mem.remember("CVD-02 pressure read 777 mTorr, cleaned the foreline", at="2025-06-01", ref="WO-1003")
    mem.remember("Lot-A1234 在 ETCH-001 刻蚀：压力 490 mTorr，RF 功率 1.3 kW", at="2025-03-15", ref="RUN-1")
    return mem
