import pytest

import passdown
from passdown.skills.skill import Skill

REPRICE = {
    "description": "Change a price here and in the shop",
    "slots": {
        "item": {"kind": "id", "focus": "item", "label": ["item", "商品"]},
        "price": {"minimum": 1, "label": ["price", "价格"]},
    },
    "steps": [
        {"name": "old", "skill": "read_price", "arguments": {"item": "{item}"}},
        {"skill": "set_price", "arguments": {"item": "{item}", "price": "{price}"}},
        {"skill": "publish", "arguments": {"item": "{item}", "price": "{set_price.price}"}},
    ],
    "done": ["{item}: {old.price} -> {price}", "{item}：{old.price} 改为 {price}"],
}


class Shop:
    """A price in the store and its copy in an outside system. `faults` names functions that raise or do nothing."""

    def __init__(self):
        self.outside, self.calls, self.faults, self.keys = {}, [], {}, []

    def skills(self, **changes):
        priced = {"item": str, "price": float}
        skills = {
            "read_price": {"arguments": {"item": str}, "run": self._as("read", lambda call: {"price": price(call)})},
            "set_price": {
                "arguments": priced,
                "effect": "store",
                "before": price,
                "preconditions": lambda call: "it is frozen" if fact(call, "frozen") else None,
                "run": self._as("set", lambda call: put(call, call.arguments["price"])),
                "postconditions": lambda call: None if price(call) == call.arguments["price"] else "it was not saved",
                "invariants": lambda call: (
                    None if price(call) >= (fact(call, "floor") or 0) else "it is under the floor"
                ),
                "compensate": self._as("unset", lambda call: put(call, call.before)),
            },
            "publish": {
                "arguments": priced,
                "effect": "outside",
                "before": self._shown,
                "run": self._as("publish", lambda call: self._show(call, call.arguments["price"])),
                "postconditions": lambda call: self._shown(call) == call.arguments["price"],
                "compensate": self._as("unpublish", lambda call: self._show(call, call.before)),
            },
            "announce": {
                "arguments": {"text": str},
                "effect": "outside",
                "run": self._as("announce", lambda call: {"number": len(self.calls)}),
            },
        }
        return [Skill(name, name.replace("_", " "), **given | changes.get(name, {})) for name, given in skills.items()]

    def _shown(self, call):
        return self.outside.get(call.arguments["item"])

    def _show(self, call, value):
        self.outside[call.arguments["item"]] = value

    def _as(self, name, function):
        def run(call):
            self.calls.append(name)
            self.keys.append(call.key)
            fault = self.faults.get(name)
            if isinstance(fault, BaseException):
                raise fault
            return fault(call, function) if fault else function(call)

        return run


def fact(call, attribute):
    found = call.parts.facts.get(call.arguments["item"], attribute)
    return found and found.value


def price(call):
    return fact(call, "price")


def put(call, value):
    return {"price": call.parts.facts.set(call.arguments["item"], "price", value).value}


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture
def equip(shop):
    """Gives a store the shop's skills, with any changes to their contracts, and the procedure `reprice`."""

    def equip_(store, *more_steps, **changes):
        for skill in shop.skills(**changes):
            store.skills.add(skill)
        store.procedures.add("reprice", REPRICE | {"steps": [*REPRICE["steps"], *more_steps]})
        if not store.facts.get("SKU-1", "price"):
            store.facts.set("SKU-1", "price", 10)
        return store

    return equip_


@pytest.fixture
def mem(open_store, equip):
    return equip(open_store(pack="general"))


@pytest.fixture
def light(clock, equip):
    """A store in memory, for what does not depend on the database."""
    with passdown.open(":memory:", clock=clock, settings=passdown.Settings(timezone="Asia/Shanghai")) as store:
        yield equip(store)


@pytest.fixture
def reprice():
    return lambda store, price=12, user="ENG001", item="SKU-1", **more: store.procedures.start(
        "reprice", {"item": item, "price": price}, user=user, **more
    )
