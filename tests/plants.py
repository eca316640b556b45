"""A small synthetic fab for the tests of acting."""


def furnish(mem):
    mem.facts.set("ETCH-001", "pressure", "480 mTorr", valid_from="2025-01-01")
    mem.facts.set("ETCH-001", "pressure", "500 mTorr", valid_from="2025-04-10")
    mem.facts.set("ETCH-001", "rf_power", "1200 ± 50 W", valid_from="2025-01-01")
    mem.facts.set("ETCH-003", "pressure", "30 mTorr", valid_from="2025-01-01")
    mem.remember("CMP-02 wafer scratches", at="2025-07-20", ref="WO-1001", source="sheet", meta={"Status": "Open"})
    return mem


def raised(mem):
    """The texts of the orders that were raised, and stand."""
    return [each.text for each in mem.memories(source="procedure") if each.state != "retired"]
