import asyncio
import gc
import os
import socket
import sys
from argparse import ArgumentParser
from contextlib import nullcontext, suppress
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import connections
from django.urls import get_resolver

from chat.api import streams
from config import cache_folder, demo, startup, storage
from shop.articles import library


class Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        streams.end_all()
        await super().shutdown(sockets)


class Command(BaseCommand):
    help = "Migrates, then serves. Without REDIS_URL, the worker and the schedule run in this process too."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on; loopback by default")
        parser.add_argument("--demo", action="store_true", help="load the demo shop, with its sign-ins")

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        settings.DEMO = options["demo"]
        listener = _listen(host, port)
        with nullcontext() if settings.DATABASE_URL else storage.sole_user():
            self.serve(listener)

    def serve(self, listener: socket.socket) -> None:
        startup.reach_database()
        startup.open_database()
        startup.load_models()
        cache_folder.remove_unused_classifiers()
        password = demo.load() if settings.DEMO else None
        if not settings.DEMO and demo.lock_staff_out():
            self.stderr.write("This database holds the demo shop. Give a real shop a DATA_DIR of its own.")
        library.current()
        connections.close_all()
        config = uvicorn.Config(
            "config.asgi:application",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,  # its lines hold customer ids
            server_header=False,
            forwarded_allow_ips=settings.TRUSTED_PROXIES,
            timeout_graceful_shutdown=5,
        )
        config.load()
        get_resolver().check()  # imports every view now
        if not settings.REDIS_URL:
            startup.start_worker_thread()
            startup.start_schedule_thread()
        gc.freeze()
        startup.rehearse()
        self.announce(settings.PUBLIC_URL or f"http://127.0.0.1:{listener.getsockname()[1]}", password)
        with suppress(KeyboardInterrupt):
            asyncio.run(Server(config).serve([listener]))
        sys.stdout.flush()
        os._exit(0)  # a job that is cut off is resumed at the next start, so Ctrl-C need not wait for its thread

    def announce(self, url: str, password: str | None) -> None:
        lines = ["Regulars is ready. Ctrl-C stops it.", f"  Chat         {url}/", f"  Staff        {url}/admin/"]
        if password:
            lines += [
                f"  Storefront   {url}/demo/",
                f"  Sign in as   {', '.join(demo.STAFF)}",
                f"  Password     {password}",
            ]
        self.stdout.write("\n".join(lines))
        self.stdout.flush()


def _listen(host: str, port: int) -> socket.socket:
    """Bound first, so that a busy port is reported at once. Connections are refused until uvicorn listens."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except (OSError, OverflowError) as error:
        reason = getattr(error, "strerror", None) or error
        raise CommandError(f"Cannot listen on {host}:{port}: {reason}. Choose another with --port.") from None
    return listener
