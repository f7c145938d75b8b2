"""PostgreSQL and Redis on loopback, started from programs on PATH or from conda-forge. For the demo and the tests.

python -m config.services run            the demo, with a separate worker; its data stays in data-services/
python -m config.services MODULE [ARGS]  `python -m MODULE` beside throwaway services
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

import platformdirs
import psycopg
import redis

AS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
# PostgreSQL refuses to run as root, and another user cannot read root's cache folder.
INSTALL_DIR = (Path("/var/cache/regulars") if AS_ROOT else platformdirs.user_cache_path("regulars")) / "services"
UNPRIVILEGED: dict[str, Any] = {"user": 65534, "group": 65534, "extra_groups": []} if AS_ROOT else {}
PACKAGES = ["postgresql", "pgvector", "redis-server"]


def find_programs() -> dict[str, str]:
    folders = [str(INSTALL_DIR / "bin"), *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))]
    redis_server = shutil.which("redis-server") or shutil.which("redis-server", path=folders[0])
    for folder in [*os.get_exec_path(), *folders]:
        if redis_server and (Path(folder) / "initdb").exists() and _has_pgvector(Path(folder)):
            return {"redis-server": redis_server} | {
                name: f"{folder}/{name}" for name in ("initdb", "postgres", "pg_dump")
            }
    installer = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    if installer is None or INSTALL_DIR.exists():
        sys.exit(
            "This needs PostgreSQL with pgvector, and Redis. Put initdb, postgres and redis-server on PATH, "
            f"or install micromamba (and remove {INSTALL_DIR} if it exists) to have them fetched from conda-forge."
        )
    print(f"Installing {', '.join(PACKAGES)} from conda-forge into {INSTALL_DIR}", flush=True)
    command = [installer, "create", "-qy", "-p", str(INSTALL_DIR), "--override-channels", "-c", "conda-forge"]
    subprocess.run([*command, *PACKAGES], check=True)
    return find_programs()


def _has_pgvector(folder: Path) -> bool:
    with suppress(OSError):
        shared = subprocess.run([folder / "pg_config", "--sharedir"], capture_output=True, text=True).stdout.strip()
        return (Path(shared) / "extension" / "vector.control").exists()
    return False


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Services:
    def __init__(self, folder: Path) -> None:
        self.folder, self.programs = folder, find_programs()
        self.postgres_port, self.redis_port = free_port(), free_port()
        self.running: dict[str, subprocess.Popen[bytes]] = {}
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o711)
        self.password_file = self._private(folder / "postgres") / "password"
        if not self.password_file.exists():
            self.password_file.write_text(secrets.token_hex(16))
        self.password = self.password_file.read_text()
        self.database_url = f"postgres://regulars:{self.password}@127.0.0.1:{self.postgres_port}/postgres"
        self.redis_url = f"redis://:{self.password}@127.0.0.1:{self.redis_port}/0"

    def __enter__(self) -> Self:
        with ExitStack() as failure:
            failure.push(self)
            self.start_postgres()
            self.start_redis()
            failure.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        for name in list(self.running):
            self.stop(name)

    def start_postgres(self) -> None:
        cluster = self.password_file.parent / "cluster"
        if not cluster.exists():
            options = ["-U", "regulars", "-A", "scram-sha-256", f"--pwfile={self.password_file}", "--no-sync"]
            command = [self.programs["initdb"], "-D", str(cluster), "-E", "UTF8", "--locale=C", *options]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd="/", **UNPRIVILEGED)
        options = ["-h", "127.0.0.1", "-p", str(self.postgres_port), "-k", "", "-c", "log_min_messages=fatal"]
        self._start("postgres", ["-D", str(cluster), *options], lambda: psycopg.connect(self.database_url).close())

    def start_redis(self) -> None:
        config = self._private(self.folder / "redis") / "redis.conf"
        lines = [
            "bind 127.0.0.1",
            f"port {self.redis_port}",
            f"requirepass {self.password}",
            'save ""',
            "databases 1600",
        ]
        config.write_text("\n".join(lines))
        self._start("redis-server", [str(config)], lambda: redis.Redis.from_url(self.redis_url).ping())

    def stop(self, name: str) -> None:
        process = self.running.pop(name)
        process.send_signal(signal.SIGINT)
        process.wait()

    def _private(self, folder: Path) -> Path:
        folder.mkdir(mode=0o700, exist_ok=True)
        if AS_ROOT:
            os.chown(folder, UNPRIVILEGED["user"], UNPRIVILEGED["group"])
        return folder

    def _start(self, name: str, arguments: list[str], probe: Callable[[], object]) -> None:
        log = self.folder / f"{name}.log"
        with log.open("ab") as out:
            command = [self.programs[name], *arguments]
            self.running[name] = subprocess.Popen(
                command, stdout=out, stderr=out, cwd="/", process_group=0, **UNPRIVILEGED
            )
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and self.running[name].poll() is None:
            with suppress(psycopg.OperationalError, redis.RedisError):
                probe()
                return
            time.sleep(0.1)
        sys.exit(f"{name} did not start:\n{log.read_text()[-500:]}")


def _run_demo(arguments: list[str]) -> int:
    with Services(Path("data-services").resolve()) as services:
        urls = {"DATABASE_URL": services.database_url, "REDIS_URL": services.redis_url}
        env = os.environ | urls | {"DATA_DIR": str(services.folder / "files")}
        manage = [sys.executable, "manage.py"]
        subprocess.run([*manage, "migrate", "-v0"], env=env, check=True)
        with subprocess.Popen([*manage, "worker", "--beat"], env=env, process_group=0) as worker:
            try:
                return subprocess.run([*manage, "serve", "--demo", *arguments], env=env).returncode
            finally:
                worker.kill()


def _run_beside_throwaways(arguments: list[str]) -> int:
    with tempfile.TemporaryDirectory(prefix="regulars-services-") as folder, Services(Path(folder)) as services:
        urls = {"THROWAWAY_DATABASE_URL": services.database_url, "THROWAWAY_REDIS_URL": services.redis_url}
        return subprocess.run([sys.executable, "-m", *arguments], env=os.environ | urls).returncode


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if not sys.argv[1:]:
        sys.exit(__doc__)
    try:
        sys.exit(_run_demo(sys.argv[2:]) if sys.argv[1] == "run" else _run_beside_throwaways(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
