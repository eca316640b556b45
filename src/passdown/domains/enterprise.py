"""The skills that the enterprise pack names: a product's price, its margin floor, and the storefront."""

import math
from decimal import ROUND_CEILING, Decimal
from typing import Any

from passdown.assistant.reply import clipped, value_of
from passdown.domains.results import page, refusal, result, said
from passdown.domains.setting import Setting
from passdown.errors import InvalidInput
from passdown.skills.skill import Call, Skill
from passdown.text import quantities
from passdown.text.folding import key

POLICY = "Pricing policy"
"""The subject whose `margin floor` holds for a product that has none of its own."""
_CENT = Decimal("0.01")


def _number(call: Call, subject: str, attribute: str) -> Decimal | None:
    """A stored amount. 20% is 0.2."""
    fact = call.parts.facts.get(subject, attribute)
    spec = quantities.spec_of(fact.value) if fact else None
    if spec is None or spec.target is None:
        return None
    return Decimal(str(spec.target)) / (100 if spec.unit == "%" else 1)


def _find(call: Call) -> str:
    name = clipped(call.arguments["product"], 40)
    if price := call.parts.facts.get(call.arguments["product"], "price"):
        return price.subject
    raise refusal(call, f"no product “{name}” has a price", f"没有“{name}”这个商品的价格")


def _under_the_floor(call: Call, price: float) -> str | None:
    """A margin is (price - cost) / price. Without a cost and a floor no price can be shown to be safe."""
    product = call.arguments["product"]
    cost, own = _number(call, product, "cost"), _number(call, product, "margin floor")
    floor = _number(call, POLICY, "margin floor") if own is None else own
    if cost is None or floor is None or floor >= 1:
        return said(call, f"{product} lacks a cost or a margin floor", f"{product} 缺少成本或毛利率下限")
    lowest = max((cost / (1 - floor)).quantize(_CENT, ROUND_CEILING), _CENT)
    if Decimal(str(price)) >= lowest:
        return None
    return said(
        call,
        f"{value_of(price)} is under the margin floor of {floor:.0%}: the lowest price for {product} is {lowest}",
        f"{value_of(price)} 低于 {floor:.0%} 的毛利率下限，{product} 的最低售价是 {lowest}",
    )


def _check_price(call: Call) -> float:
    price: float = call.arguments["price"]
    if reason := _under_the_floor(call, price):
        raise InvalidInput(reason)
    if not math.isclose(price, round(price, 2), abs_tol=1e-9):
        raise refusal(call, "a price has at most two decimals", "价格最多两位小数")
    if Decimal(str(price)) == _number(call, call.arguments["product"], "price"):
        raise refusal(call, "that is its price already", "当前已经是这个价格")
    return price


def _read(call: Call) -> dict[str, Any]:
    (desk, reply), product = page(call), _find(call)
    facts = desk.facts_of(product)
    for fact in facts:
        reply.add(f"{product} {reply.attribute(fact.attribute)}: {reply.fact(fact)}")
    return result(reply, price=next(fact.value for fact in facts if key(fact.attribute) == "price"))


def _keeps_the_margin(call: Call) -> str | None:
    return _under_the_floor(call, float(_number(call, call.arguments["product"], "price") or 0))


def _is_its_price(call: Call) -> str | None:
    """Publishing needs no approval of its own, so it may only show the price that has had one."""
    product = call.arguments["product"]
    if Decimal(str(call.arguments["value"])) == _number(call, product, "price"):
        return None
    return said(call, f"that is not the approved price of {product}", f"这不是 {product} 经审批的售价")


def _is_not_frozen(call: Call) -> str | None:
    product = call.arguments["product"]
    listing = call.parts.facts.get(product, "listing")
    if listing and key(value_of(listing.value)) == "frozen":
        return said(call, f"the storefront has frozen the listing of {product}", f"商城已冻结 {product} 的上架信息")
    return None


_PRICE = {"product": str, "value": "number"}

SKILLS = [
    Skill("find_product", "Check that a product has a price", arguments={"product": str}, run=_find),
    Skill("check_price", "Check a price", arguments={"product": str, "price": "number"}, run=_check_price),
    Skill("read_product", "Read a product's price and cost", arguments={"product": str}, run=_read),
    Setting(lambda call: (call.arguments["product"], "price")).skill(
        "set_price",
        "Set a product's price",
        _PRICE | {"replaces": "any"},
        approval=True,
        # The cost may have risen while the approval was awaited.
        preconditions=[lambda call: _under_the_floor(call, call.arguments["value"])],
        invariants=[_keeps_the_margin],
    ),
    Setting(lambda call: (call.arguments["product"], "storefront price")).skill(
        "publish_price", "Show a price on the storefront", _PRICE, preconditions=[_is_its_price, _is_not_frozen]
    ),
]
