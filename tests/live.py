"""Real `serve` processes for tests and benchmarks. Beside services, each gets its own database and a real worker."""

import hashlib
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import httpx
import psycopg
import redis
from filelock import FileLock

from config.services import free_port

ROOT = Path(__file__).resolve().parents[1]
TEMPLATES = ROOT / ".pytest_cache" / "databases"
SHOP_SECRET = "what-the-shop-signs-its-customers-in-with"
# Each pytest-xdist worker has a hundred Redis databases to itself, and keeps the first two for its own process.
FIRST_REDIS_NUMBER = 100 * int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
_redis_numbers = count(FIRST_REDIS_NUMBER + 2, 2)


def wait_for(condition, what="the condition", seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


def migrated_file():
    """Migrating is the slowest part of a first start, so servers begin from a copy. `.ci/try-wheel` does not."""
    sources = sorted([*ROOT.glob("[a-z]*/**/migrations/*.py"), ROOT / "requirements.txt"])
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
    file = TEMPLATES / f"{digest}.sqlite3"
    with FileLock(TEMPLATES / "lock"):
        if not file.exists():
            with tempfile.TemporaryDirectory() as folder:
                (server := Server(folder, DATABASE_URL="")).manage("migrate")
                server.query(f"VACUUM INTO '{folder}/whole'")
                shutil.move(f"{folder}/whole", file)
    return file


def migrated_template(connection, database_url):
    """The same on PostgreSQL. The lock is held until the connection closes, since a template must not be in use."""
    connection.execute("SELECT pg_advisory_lock(1)")
    if not connection.execute("SELECT 1 FROM pg_database WHERE datname = 'migrated'").fetchone():
        connection.execute("CREATE DATABASE migrated")
        with tempfile.TemporaryDirectory() as folder:
            Server(folder, DATABASE_URL=f"{database_url.rpartition('/')[0]}/migrated").manage("migrate")
    return "migrated"


def throwaway_services(migrated=False):
    """Settings for a new database and empty Redis databases, if `config.services` started any."""
    database_url, redis_url = os.environ.get("THROWAWAY_DATABASE_URL"), os.environ.get("THROWAWAY_REDIS_URL")
    if not database_url:
        return {}
    name = f"live_{uuid.uuid4().hex[:8]}"
    with psycopg.connect(database_url, autocommit=True) as connection:
        template = migrated_template(connection, database_url) if migrated else "template1"
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    base, number = redis_url.rpartition("/")[0], next(_redis_numbers)
    for each in (number, number + 1):
        redis.Redis.from_url(f"{base}/{each}").flushdb()
    return {"DATABASE_URL": f"{database_url.rpartition('/')[0]}/{name}", "REDIS_URL": f"{base}/{number}"}


# An idle connection is dropped well before the server would close it, or a request could meet that closing.
LIMITS = httpx.Limits(max_connections=None, keepalive_expiry=2)


class Server:
    def __init__(self, folder, *, demo=True, **env):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("DATABASE_URL", "REDIS_URL", "LLM_"))}
        stack = {} if "DATABASE_URL" in env else throwaway_services(migrated=True)
        self.folder, self.demo, self.port = Path(folder), demo, free_port()
        self.env = inherited | {"DATA_DIR": str(self.folder / "data"), "DJANGO_SETTINGS_MODULE": "config.settings"}
        self.env |= {"SHOP_JWT_SECRET": SHOP_SECRET} | stack | env
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / "server.log"
        self.http = httpx.Client(base_url=self.url, timeout=90, trust_env=False, limits=LIMITS)
        self.web, self.workers, self._tokens = None, [], {}

    @property
    def database_file(self):
        return Path(self.env["DATA_DIR"]) / "regulars.sqlite3"

    def start(self):
        if not self.env.get("DATABASE_URL") and not self.database_file.exists():
            self.database_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.copy(migrated_file(), self.database_file)
        self.start_web()
        if self.env.get("REDIS_URL") and not self.workers:
            self.start_worker()
        return self

    def start_web(self):
        self.web = self.spawn("serve", "--port", str(self.port), *["--demo"] * self.demo)

        def ready():
            assert self.web.poll() is None, self.log.read_text()[-3000:]
            with suppress(httpx.TransportError):
                return self.http.get("/healthz").status_code == 200

        wait_for(ready, "the server to start", seconds=300)

    def start_worker(self):
        self.workers.append(self.spawn("worker", "--beat"))

    def spawn(self, *arguments):
        with self.log.open("ab") as out:
            command = [sys.executable, "manage.py", *arguments]
            return subprocess.Popen(command, cwd=ROOT, env=self.env, stdout=out, stderr=out)

    def restart(self):
        kill(self.web)
        self.start_web()

    def stop(self):
        for process in filter(None, [self.web, *self.workers]):
            kill(process)
        self.workers.clear()

    def manage(self, *arguments, check=True, **options):
        command = [sys.executable, "manage.py", *arguments]
        done = subprocess.run(command, cwd=ROOT, env=self.env, capture_output=True, text=True, **options)
        assert not check or done.returncode == 0, done.stderr
        return done

    @property
    def password(self):
        """Of demo-support, demo-supervisor, demo-compliance and demo-administrator."""
        return re.findall(r"Password +(\S+)", self.log.read_text())[-1]

    def token(self, role):
        """Written straight to the table: `create_token` has its own test, and a process takes seconds to start."""
        if role not in self._tokens:
            digest = hashlib.sha256((secret := f"rg_{uuid.uuid4().hex}").encode()).hexdigest()
            self.query(
                "INSERT INTO customers_token (digest, role, label, created_at) "
                f"VALUES ('{digest}', '{role}', '', CURRENT_TIMESTAMP) RETURNING id"
            )
            self._tokens[role] = secret
        return self._tokens[role]

    def request(self, method, path, token=None, body=None):
        headers = {"Authorization": f"Bearer {token or self.token('service')}"}
        return self.http.request(method, f"/api/v1{path}", json=body, headers=headers)

    def call(self, method, path, token=None, body=None):
        response = self.request(method, path, token, body)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text[:300]}"
        return response.json() if response.content else None

    def settle(self, seconds=90):
        wait_for(lambda: self.http.get("/healthz").json()["backlog"] == 0, "the backlog to drain", seconds)

    def query(self, sql):
        if url := self.env.get("DATABASE_URL"):
            with psycopg.connect(url) as connection:
                return connection.execute(sql).fetchall()
        with closing(sqlite3.connect(self.database_file, timeout=30, isolation_level=None)) as connection:
            return connection.execute(sql).fetchall()

    def jobs_left(self):
        """Unlike the backlog, this counts a failed job that waits for its next attempt."""
        return (
            self.query("SELECT count(*) FROM jobs_job WHERE attempts > 0 AND NOT parked")[0][0]
            or (self.http.get("/healthz").json()["backlog"])
        )

    def visitor(self, customer_id=None):
        return Visitor(self, customer_id or f"c{uuid.uuid4().hex[:10]}")


class Visitor:
    """A signed-in customer with an open session."""

    def __init__(self, server, customer_id):
        self.server, self.id = server, customer_id
        self.token = server.call("POST", f"/customers/{customer_id}/token", body={})["token"]
        self.session = server.call("POST", "/sessions", self.token, {})["id"]

    def say(self, text, client_id=None):
        body = {"text": text, "client_id": client_id or uuid.uuid4().hex}
        return self.server.call("POST", f"/sessions/{self.session}/messages", self.token, body)

    def messages(self):
        return self.server.call("GET", f"/sessions/{self.session}/messages", self.token)["results"]

    def memories(self):
        self.server.settle()
        return {
            row["key"]: row["value"] for row in self.server.call("GET", f"/customers/{self.id}/memories")["results"]
        }


def kill(process):
    if process.poll() is None:
        process.send_signal(signal.SIGKILL)
        process.wait()
