import passdown


def test_every_public_name_is_there_and_is_what_the_store_returns():
    assert all(getattr(passdown, name).__name__ == name for name in passdown.__all__)
    assert not hasattr(passdown, "Nothing")
    with passdown.open(":memory:") as mem:
        returned = [mem.session("ENG001"), mem.context("pump"), mem.brief()]

    assert list(map(type, returned)) == [passdown.Session, passdown.Context, passdown.Brief]
