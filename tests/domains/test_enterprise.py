import pytest

from passdown.packs import BUILT_IN


@pytest.fixture
def shop(open_store):
    mem = open_store(pack="enterprise")
    mem.imports.add(BUILT_IN / "enterprise" / "products.csv")
    return mem


def prices(shop, product):
    return [shop.facts.get(product, name).value for name in ("price", "storefront price")]


def approve(shop):
    return shop.session("MGR001").ask(f"approve {shop.approvals.pending()[0].id}").text


def test_a_price_is_held_above_the_floor_and_published_once_approved(shop):
    ask = shop.session("EMP001").ask
    assert "the lowest price for SKU-1001 is 75.00" in ask("change the price of SKU-1001 to 74.99").text
    ask("75")
    assert prices(shop, "SKU-1001") == [100, 100]
    approve(shop)
    assert prices(shop, "SKU-1001") == [75, 75]
    assert "65.39" in ask("把 SKU-1003 的价格改成 60 元").text


def test_a_price_that_the_storefront_refuses_is_put_back(shop):
    shop.session("EMP001").ask("SKU-1002 降价到 299")
    assert "Undone again" in approve(shop)
    assert [fact.value for fact in shop.facts.history("SKU-1002", "price")] == [349, 299, 349]


def test_the_floor_is_checked_again_if_the_cost_rose_before_the_approval(shop):
    shop.session("EMP001").ask("set the price of SKU-1001 to $80")
    shop.facts.set("SKU-1001", "cost", 70)
    assert "87.50" in approve(shop)
    assert prices(shop, "SKU-1001") == [100, 100]


def test_the_storefront_takes_no_price_but_the_approved_one(shop):
    run = shop.procedures.call("publish_price", {"product": "SKU-1001", "value": 1}, user="EMP001")
    assert (run.cause, prices(shop, "SKU-1001")) == ("precondition", [100, 100])
