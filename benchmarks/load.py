"""A real server under load, from this process, on loopback.

python -m benchmarks.load [streams] [crowd] [idle] [waiting] [memory] [--turns N]
python -m config.services benchmarks.load ...      on PostgreSQL and Redis, with a separate worker
"""

import argparse
import os
import re
import resource
import socket
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median, quantiles

from benchmarks import chatter
from tests import scripted_llm
from tests.live import Server, Visitor

said = chatter.messages()


@contextmanager
def running(**env: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder, MESSAGES_PER_MINUTE="1000000", **env)
        try:
            yield server.start()
        finally:
            server.stop()


def shopper(server: Server) -> Visitor:
    visitor = server.visitor()
    server.call("POST", "/orders", body=chatter.orders_of(visitor.id))
    return visitor


def chat(visitor: Visitor, texts: list[str]) -> list[float]:
    times = []
    for text in texts:
        began = time.perf_counter()
        reply = visitor.say(text)["reply"]
        times.append((time.perf_counter() - began) * 1000)
        assert "went wrong" not in reply["text"]
    return times


def lines(count: int) -> list[str]:
    return [next(said) for _ in range(count)]


def status(server: Server, name: str) -> int:
    return int(re.findall(rf"{name}:\s+(\d+)", Path(f"/proc/{server.web.pid}/status").read_text())[0])


def held(server: Server) -> str:
    if server.env.get("DATABASE_URL"):
        connections = server.query("SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database()")[0][0]
    else:
        connections = sum(link.resolve().name.endswith("-wal") for link in Path(f"/proc/{server.web.pid}/fd").iterdir())
    return f"{status(server, 'Threads')} threads, {connections} database connections"


def typical_turn(server: Server) -> float:
    return median(took for _ in range(15) for took in chat(shopper(server), lines(8)))


def streams() -> None:
    with running() as server, ExitStack() as sockets:
        typical_turn(server)
        listeners = [server.visitor() for _ in range(1000)]
        before, held_before = typical_turn(server), held(server)
        for visitor in listeners:
            stream = sockets.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            request = f"GET /api/v1/sessions/{visitor.session}/events HTTP/1.1\r\nHost: localhost\r\n"
            stream.sendall(f"{request}Authorization: Bearer {visitor.token}\r\n\r\n".encode())
            assert stream.recv(4096).startswith(b"HTTP/1.1 200")
        during, held_during = typical_turn(server), held(server)
        sockets.close()
        after = typical_turn(server)
    print(f"no streams: {held_before}; 1,000 idle streams: {held_during}")
    print(f"a turn before, with and after them: {before:.1f}, {during:.1f}, {after:.1f} ms; ", end="")
    print(f"{during * 2 / (before + after):.2f} x")


def crowd() -> None:
    with running() as server, ThreadPoolExecutor(50) as pool:
        typical_turn(server)
        visitors = [shopper(server) for _ in range(50)]
        began = time.perf_counter()
        times = [took for each in pool.map(chat, visitors, [lines(16) for _ in visitors]) for took in each]
        ended = time.perf_counter()
        server.settle(600)
        lag = time.perf_counter() - ended
    print(f"50 customers at once, with no pause and no error: {len(times) / (ended - began):.1f} turns a second")
    p95 = quantiles(times, n=20)[-1]
    print(f"median {median(times):.0f} ms, p95 {p95:.0f} ms: {p95 / median(times):.2f} x; ", end="")
    print(f"background work ends {lag:.1f} s later")


def idle() -> None:
    def cpu_seconds(pid: int) -> float:
        return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")

    with running() as server:
        server.settle()
        time.sleep(5)
        processes = [server.web, *server.workers]
        started = [cpu_seconds(each.pid) for each in processes]
        time.sleep(20)
        used = sum(cpu_seconds(each.pid) for each in processes) - sum(started)
    print(f"the server starts in {started[0]:.1f} s of CPU; idle, it and its worker use {used / 20:.2%} of a core")


def waiting() -> None:
    with scripted_llm.serving() as llm, running(**llm.environment) as server, ThreadPoolExecutor(100) as pool:
        visitors = [shopper(server) for _ in range(100)]
        chat(shopper(server), lines(3))
        spans = []

        def slowly(handler: object) -> None:
            began = time.perf_counter()
            scripted_llm.after(5, scripted_llm.says("We wrap them well."))(handler)
            spans.append((began, time.perf_counter()))

        llm.script += [slowly] * 100
        times = [each[0] for each in pool.map(chat, visitors, [[f"How do you wrap {n} vases?"] for n in range(100)])]
    together = max(sum(start <= moment < end for start, end in spans) for moment, _ in spans)
    print(f"100 turns on a model that takes 5 s: {len(spans)} reached it, {together} at once; ", end="")
    print(f"the slowest took {max(times) / 1000:.1f} s")


def memory(turns: int) -> None:
    def visit(texts: list[str]) -> None:
        visitor = shopper(server)
        chat(visitor, texts)
        server.call("POST", f"/sessions/{visitor.session}/close", visitor.token, {})

    with running() as server, ThreadPoolExecutor(2) as pool:
        for tenth in range(1, 11):
            list(pool.map(visit, [lines(20) for _ in range(turns // 200)]))
            print(f"{tenth * turns // 10} turns: {status(server, 'VmRSS') // 1024} MB", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["streams", "crowd", "idle", "waiting", "memory"])
    parser.add_argument("--turns", type=int, default=20_000)
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    parts = {
        "streams": streams,
        "crowd": crowd,
        "idle": idle,
        "waiting": waiting,
        "memory": lambda: memory(options.turns),
    }
    for part in options.parts:
        parts[part]()
