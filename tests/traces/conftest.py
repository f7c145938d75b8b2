from tests.shop.conftest import make_order  # noqa: F401
