from tests.scripted_llm import endpoint  # noqa: F401
from tests.shop.conftest import make_order  # noqa: F401
