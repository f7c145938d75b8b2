"""How soon an erasure starts, and how long a turn takes, beside a hanging model, a large import and nightly decay.

python -m benchmarks.queues [--messages N] [--customers N]
python -m config.services benchmarks.queues      on PostgreSQL and Redis, with a separate worker
"""

import argparse
import threading
import time
from contextlib import suppress
from statistics import median

import httpx

from benchmarks import chatter
from benchmarks.load import chat, lines, running, shopper
from tests import scripted_llm
from tests.live import Server, wait_for

ERASURES = 5
NIGHT = """
from customers.models import Customer
from memory.models import MemoryProgress
from memory.tasks import decay_daily
made = Customer.objects.bulk_create(Customer(external_id=f"regular-{{n}}") for n in range({customers}))
MemoryProgress.objects.bulk_create(MemoryProgress(customer=each) for each in made)
decay_daily()
"""


def send_history(server: Server, messages: int) -> None:
    headers = {"Authorization": f"Bearer {server.token('service')}"}
    with suppress(httpx.TransportError):  # the server is stopped before it has finished
        answer = server.http.post(
            "/api/v1/customers/old/history", json=chatter.history(messages), headers=headers, timeout=3600
        )
        answer.raise_for_status()


def waiting(server: Server) -> dict[str, int]:
    return dict(server.query("SELECT kind, count(*) FROM jobs_job WHERE queue = 'bulk' GROUP BY kind"))


def erase(server: Server, customer_id: str) -> tuple[float, float]:
    """Seconds from sending the request until a worker has taken the erasure, and until it is done."""
    began = time.perf_counter()
    server.call("DELETE", f"/customers/{customer_id}", server.token("compliance"))
    rows = "SELECT 1 FROM jobs_job WHERE kind = 'privacy.erase'"
    wait_for(lambda: not server.query(f"{rows} AND attempts = 0"), "the erasure to start")
    started = time.perf_counter() - began
    wait_for(lambda: not server.query(rows), "the erasure to end")
    return started, time.perf_counter() - began


def main(messages: int, customers: int) -> None:
    with scripted_llm.serving() as llm, running(**llm.environment, MEMORY_LLM_IMPORTS="true") as server:
        leaving, staying = [shopper(server) for _ in range(ERASURES)], shopper(server)
        for visitor in leaving:
            visitor.say("My shoe size is 42")
        calm = median(chat(staying, lines(8)))
        server.settle()
        llm.default, asked = scripted_llm.hangs(), len(llm.requests)
        for visitor in leaving:
            llm.script.append(scripted_llm.says("Noted."))
            visitor.say("I run marathons and my daughter loves purple")
        wait_for(lambda: any(not each.get("tools") for each in llm.requests[asked:]), "a job to hang on the model")
        server.manage("shell", "-c", NIGHT.format(customers=customers))
        threading.Thread(target=send_history, args=[server, messages], daemon=True).start()
        wait_for(lambda: "memory.learn" in waiting(server), "the import to begin")
        times = [erase(server, visitor.id) for visitor in leaving]
        llm.script += [scripted_llm.says("Noted.")] * 100
        busy, left = median(chat(staying, lines(8))), waiting(server)
        ((imported,),) = server.query("SELECT count(*) FROM sessions_app_message WHERE external_id <> ''")
    assert {"memory.decay", "memory.learn"} <= left.keys(), f"the bulk work ended too soon: {left}"
    print("erasures started after", ", ".join(f"{started:.2f}" for started, _ in times), "s")
    print("and ended after", ", ".join(f"{ended:.2f}" for _, ended in times), "s")
    print(f"a turn took {busy:.0f} ms, against {calm:.0f} ms before")
    print(f"by then {imported} of {messages} messages were in, and these bulk jobs waited: {left}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=50_000)
    parser.add_argument("--customers", type=int, default=10_000)
    main(**vars(parser.parse_args()))
