"""Schemathesis against a throwaway demo on loopback. Fails on a 5xx, a hang, or an answer at odds with the schema.

python -m benchmarks.fuzz_api [ROLE ...] [--seconds N] [--seed N]
python -m config.services benchmarks.fuzz_api ...      on PostgreSQL and Redis, with a separate worker
"""

import argparse
import json
import os
import subprocess
import sys

from benchmarks.load import running, shopper
from tests.live import Server, Visitor

ROLES = ("customer", "service", "memory", "support", "compliance")
CHECKS = "not_a_server_error,content_type_conformance,response_schema_conformance"
HANG_SECONDS = 20


def regular(server: Server) -> Visitor:
    """A customer with orders, two memories and a ticket."""
    visitor = shopper(server)
    for text in ("My shoe size is 42", "I am allergic to latex", "I want a refund for the running shoes", "yes"):
        visitor.say(text)
    server.settle()
    return visitor


def real_ids(server: Server, visitor: Visitor) -> str:
    """Schemathesis's configuration. What ends or deletes something gets a spare, so that the rest keep theirs."""
    kept, spare = (row["id"] for row in server.call("GET", f"/customers/{visitor.id}/memories")["results"][:2])
    receipt = server.call("DELETE", f"/customers/{server.visitor().id}", server.token("compliance"))
    by_operation = {
        "DELETE /customers/{customer}": {"customer": server.visitor().id},
        "PATCH /customers/{customer}/memories/{id}": {"customer": visitor.id, "id": kept},
        "DELETE /customers/{customer}/memories/{id}": {"customer": visitor.id, "id": spare},
        "POST /sessions/{session_id}/close": {"session_id": server.call("POST", "/sessions", visitor.token, {})["id"]},
        "GET /articles/{id}": {"id": 1},
        "GET /erasures/{id}": {"id": receipt["id"]},
        "GET /orders/{id}": {"id": f"{visitor.id}-0"},
    }
    session = server.call("POST", "/sessions", visitor.token, {})["id"]
    lines = [parameters({"customer": visitor.id, "session_id": session})]
    for name, ids in by_operation.items():
        lines += ["[[operations]]", f'include-name = "{name.replace(" ", " /api/v1")}"', parameters(ids)]
    return "\n".join(lines)


def parameters(ids: dict[str, object]) -> str:
    return "parameters = {" + ", ".join(f'"path.{name}" = {json.dumps(value)}' for name, value in ids.items()) + "}"


def fuzz(server: Server, token: str, configuration: str, options: argparse.Namespace) -> bool:
    (server.folder / "schemathesis.toml").write_text(configuration)
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/api/v1/schema", f"--url={server.url}"]
    command += [f"--header=Authorization: Bearer {token}", f"--checks={CHECKS}", "--phases=coverage,fuzzing"]
    command += [f"--max-time={options.seconds}", f"--seed={options.seed}", f"--request-timeout={HANG_SECONDS}"]
    command += ["--max-redirects=0", "--no-shrink", "--suppress-health-check=all", "--warnings=off"]
    command += ["--exclude-path-regex=/events$"]  # a stream never ends; tests/api/test_streams.py covers it
    return subprocess.run(command, cwd=server.folder, env=os.environ | {"no_proxy": "*"}).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roles", nargs="*", default=ROLES, help=", ".join(ROLES))
    parser.add_argument("--seconds", type=int, default=30, help="for each role, with real ids and with made-up ones")
    parser.add_argument("--seed", type=int, default=1)
    options, failed = parser.parse_args(), []
    with running() as server:
        for role in options.roles:
            visitor = regular(server)
            token = visitor.token if role == "customer" else server.token(role)
            for ids, configuration in (("real", real_ids(server, visitor)), ("made-up", "")):
                print(f"\n{role}, {ids} ids", flush=True)
                if not fuzz(server, token, configuration, options):
                    failed.append(f"{role} with {ids} ids")
        server.settle()
        if server.http.get("/healthz").json()["parked"] or server.jobs_left():
            failed.append("background work")
        if failed:
            sys.exit(f"{server.log.read_text()[-20_000:]}\nFailed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
