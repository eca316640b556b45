from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, settings

import passdown

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


class Clock:
    """A clock that moves only when a test moves it."""

    def __init__(self):
        self.now = datetime(2025, 7, 23, 2, 0, tzinfo=UTC)  # 10:00 in Shanghai

    def __call__(self):
        return self.now

    def advance(self, **amount):
        self.now += timedelta(**amount)

    def set(self, iso):
        """To a time in Shanghai."""
        self.now = datetime.fromisoformat(f"{datetime.fromisoformat(iso).isoformat()}+08:00")


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def target(tmp_path):
    """Where the test's store lives."""
    return tmp_path / "plant.db"


@pytest.fixture
def open_store(target, clock):
    """Opens the test's store, in Shanghai time with the fab pack unless told otherwise, and closes it afterwards."""
    opened = []

    def open_(where=target, *, pack="fab", tenant="default", **chosen):
        chosen = passdown.Settings(**{"timezone": "Asia/Shanghai", **chosen})
        opened.append(passdown.open(where, tenant=tenant, pack=pack, settings=chosen, clock=clock))
        return opened[-1]

    yield open_
    for store in opened:
        store.close()


@pytest.fixture
def mem(open_store):
    return open_store()
