"""What a turn notes down for its trace as it goes."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from chat.context.material import Context, Material, ToolStep
from chat.context.past import Past
from language.llm import Usage


@dataclass
class TurnLog:
    reader: str = "code"  # whose commands were used
    fallback: str = ""  # why the model's were not
    overrun: str = ""
    past: Past | None = None
    material: Material | None = None
    context: Context | None = None  # the latest
    sent: list[Context] = field(default_factory=list)
    steps: list[ToolStep] = field(default_factory=list)
    usage: list[Usage] = field(default_factory=list)
    reshape: Callable[[Material], Material] | None = None  # an ablation's change to what the context is made of
    timings: dict[str, float] = field(default_factory=dict)  # milliseconds, by stage

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        began = time.perf_counter()
        try:
            yield
        finally:
            self.timings[stage] = round(self.timings.get(stage, 0) + (time.perf_counter() - began) * 1000, 1)
