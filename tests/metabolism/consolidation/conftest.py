from contextlib import ExitStack

import pytest

import passdown


@pytest.fixture
def in_memory(clock):
    """Opens stores for breadth of wording, which no back end affects."""
    with ExitStack() as stack:

        def open_(model=None, **chosen):
            settings = passdown.Settings(timezone="Asia/Shanghai", **chosen)
            return stack.enter_context(
                passdown.open(":memory:", pack="fab", settings=settings, clock=clock, model=model)
            )

        yield open_


@pytest.fixture
def quick(in_memory):
    return in_memory()
