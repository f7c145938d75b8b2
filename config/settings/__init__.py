"""Settings, one file a topic. Everything that a shop may change comes from the environment."""

# ruff: noqa: F403
from .chat import *
from .console import *
from .llm import *
from .memory import *
from .privacy import *
from .search import *
from .shop import *
from .stack import *
from .web import *
