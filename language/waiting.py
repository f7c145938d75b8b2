"""Lets a request that is about to wait for an outside service make way for others (see config/admission.py)."""

from collections.abc import Callable
from contextvars import ContextVar

on_wait: ContextVar[Callable[[], object]] = ContextVar("on_wait")


def make_way() -> None:
    if leave := on_wait.get(None):
        leave()
