"""How well a model's tool calls become commands: each message of model_reader.toml, through a whole turn.

LLM_BASE_URL=http://127.0.0.1:8080/v1 LLM_MODEL=NAME python -m benchmarks.model_reader [--transcripts]

Every LLM_ setting applies; with none, the built-in reader works alone. The database is a throwaway one. The customer
says "yes" to any proposal without reading it, so a wrong proposal counts as a wrong write.
"""

import argparse
import importlib
import os
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import django

ENDPOINT = {name: value for name, value in os.environ.items() if name.startswith("LLM_")}
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.core.management import call_command  # noqa: E402
from django.test import override_settings  # noqa: E402

from chat import commands as c  # noqa: E402
from chat.readers.model import tools  # noqa: E402
from chat.readers.model.lookups import Result  # noqa: E402
from chat.replay import scripts  # noqa: E402
from chat.replay.runner import Performance  # noqa: E402
from chat.traces.models import Trace  # noqa: E402
from chat.view import View  # noqa: E402
from config import startup  # noqa: E402
from memory import facts  # noqa: E402
from sessions_app import transitions  # noqa: E402
from sessions_app.models import Session  # noqa: E402
from shop.models import Order, Ticket  # noqa: E402

MOST_PROPOSALS = 3


@dataclass(frozen=True)
class Verdict:
    wanted_a_call: bool
    called: bool
    calls_right: bool
    fallback: str
    outcome_right: bool
    wrong_writes: set[str]


def llm_settings() -> dict[str, Any]:
    """The tests' settings leave them out."""
    with mock.patch.dict(os.environ, ENDPOINT):
        module = importlib.reload(importlib.import_module("config.settings.llm"))
    return {name: value for name, value in vars(module).items() if name.startswith("LLM_")}


def play(case: dict[str, Any], performance: Performance, *, transcripts: bool) -> Verdict:
    keys = {number: key for key, number in performance.numbers.items()}
    run, calls, commands = tools.run, [], set()

    def noting(view: View, name: str, arguments: str) -> Result:
        result = run(view, name, arguments)
        calls.append(f"{name}: error" if result.status == "error" else " ".join([name, *_about(result, view, keys)]))
        commands.update(calls[-1:] if result.command else ())
        return result

    def say(text: str) -> list[str]:
        return list(performance.play(scripts.Step(say=text, has=case.get("has", []) * (text == case["say"]))))

    for text in case.get("before", ()):
        say(text)
    before = set(_writes(performance, keys))
    with override_settings(**llm_settings()), mock.patch.object(tools, "run", noting):
        faults = say(case["say"])
    trace = Trace.objects.filter(session=performance.session).latest("pk")
    for _ in range(MOST_PROPOSALS):
        if transitions.load(performance.session).question == "confirmation":
            say("yes")
    after, right = set(_writes(performance, keys)), set(case.get("writes", ()))
    written = (after - before) | {f"undone {each}" for each in before - after}
    wanted = [set(each.split(" | ")) for each in case.get("calls", ())]
    calls_right = all(each.intersection(calls) for each in wanted) and commands <= set().union(*wanted)
    if transcripts:
        raw = [f"{each['name']} {each['arguments']}" for each in trace.tool_calls]
        print(*performance.transcript, *raw, f"{calls} {trace.fallback} {sorted(written)} {faults}\n", sep="\n")
    return Verdict(
        wanted_a_call=bool(wanted),
        called=bool(calls),
        calls_right=calls_right if wanted else not calls,
        fallback=trace.fallback,
        outcome_right=written == right and not faults,
        wrong_writes=written - right,
    )


def _about(result: Result, view: View, keys: dict[str, str]) -> Iterator[str]:
    if isinstance(result.command, c.Start):
        yield result.command.task
    if isinstance(result.command, c.Start | c.Amend):
        for number, lines in result.command.target.orders.items():
            yield _named(view.orders[number], [(line.index, line.quantity) for line in lines], keys)


def _named(order: Order, lines: list[tuple[int, int]], keys: dict[str, str]) -> str:
    """Its items are listed only if they are not all of it."""
    whole = sorted(lines) == [(index, item["quantity"]) for index, item in enumerate(order.items)]
    return " ".join([keys[order.number], *(f"{n} x {order.items[index]['name']}" for index, n in lines if not whole)])


def _writes(performance: Performance, keys: dict[str, str]) -> Iterator[str]:
    for order in Order.objects.filter(number__in=keys):
        key, bought = keys[order.number], performance.dialogue.orders[keys[order.number]]
        yield from [f"{order.status} {key}"] * (order.status != bought.status)
        yield from [f"address {key}"] * (order.address not in ("", *dict(bought.address).values()))
    for ticket in Ticket.objects.filter(customer=performance.customer, status=Ticket.Status.OPEN):
        lines = [(each["index"], each["quantity"]) for each in ticket.items]
        yield f"{ticket.kind} {_named(ticket.order, lines, keys)}" if ticket.order else ticket.kind
    session = Session.objects.get(pk=performance.session.pk)
    yield from (f"fact {each.key}" for each in facts.current(session.customer, session))
    yield from ["handoff"] * (session.handler != Session.Handler.ASSISTANT)


def report(verdicts: list[Verdict]) -> None:
    for title, wanted in (("a call", True), ("no call", False)):
        some = [each for each in verdicts if each.wanted_a_call == wanted]
        right, called = sum(each.calls_right for each in some), sum(each.called for each in some)
        print(f"{len(some)} messages need {title}: calls right in {right}, any call in {called}")
    fallbacks = Counter(each.fallback for each in verdicts if each.fallback)
    print(f"fell back to the built-in reader: {fallbacks.total()} of {len(verdicts)} {dict(fallbacks)}")
    print(f"outcome right: {sum(each.outcome_right for each in verdicts)} of {len(verdicts)}")
    print(f"wrong writes: {[write for each in verdicts for write in sorted(each.wrong_writes)]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--transcripts", action="store_true")
    transcripts = parser.parse_args().transcripts
    script, basket = (
        tomllib.loads(p.read_text("utf-8")) for p in (Path(__file__).with_suffix(".toml"), scripts.BASKET)
    )
    shop = {name: {key: basket[name][key] for key in script[name]} for name in ("orders", "products")}
    call_command("migrate", verbosity=0)
    startup.load_models()
    dialogue = scripts.Dialogue(name="", language="en", steps=[], **shop)
    report([play(case, Performance(dialogue), transcripts=transcripts) for case in script["messages"]])


if __name__ == "__main__":
    main()
