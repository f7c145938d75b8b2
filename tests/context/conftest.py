import pytest

from tests.shop.conftest import make_order  # noqa: F401


@pytest.fixture(autouse=True)
def _context_in_traces(settings):
    settings.TRACE_CONTEXT = True
