"""The child processes of `juncture serve` and `juncture worker`, kept running and never left behind."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.process import BaseProcess
from typing import Any

import django
from django.db import Error as DatabaseError
from django.db import close_old_connections

logger = logging.getLogger(__name__)


def prepare_children() -> None:
    # A forked child would share the parent's database connection.
    multiprocessing.set_start_method("spawn", force=True)
    os.environ["PYTHONSAFEPATH"] = "1"


def end_with_parent() -> None:
    """Without this, a parent that is killed would leave its children holding the port and taking jobs."""
    parent = multiprocessing.parent_process()

    def watch(parent: BaseProcess) -> None:
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

    if parent:
        threading.Thread(target=watch, args=[parent], daemon=True).start()


def serve_site(target: str, host: str, port: int) -> None:
    """Serve a WSGI application until the process is told to stop."""
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    server = Granian(
        target,
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        workers=1 if os.name == "nt" else min(os.process_cpu_count() or 1, 4),
        blocking_threads=4,
        backpressure=4096,  # Each listener's browser keeps a connection open.
        backpressure_timeout=10_000,
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=5,
        log_level=LogLevels.error,
    )
    server.serve(target_loader=_load_site)


def _load_site(target: str) -> Any:
    """Granian's loader, which runs in each web process."""
    from django.urls import get_resolver
    from django.utils.module_loading import import_string

    end_with_parent()
    application = import_string(target)
    _ = get_resolver().url_patterns  # Import the views now, so that the first visitor does not wait.
    gc.freeze()  # Or a full collection would walk through all of Django, in the middle of some request.
    return application


def _become_worker(queue: str) -> Any:
    end_with_parent()
    if queue == "long" and hasattr(os, "nice"):
        os.nice(10)  # Listeners' answers come first.
    from juncture.celery import app

    django.setup()
    return app


def run_local_worker(queue: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    _become_worker(queue).loader.import_default_modules()
    from workspace.jobs.workers import repeat, run_next_job

    repeat(partial(run_next_job, queue), rest_s=0.15)


def run_celery_worker(queue: str, process_count: int) -> None:
    options = [f"--queues={queue}", f"--concurrency={process_count}", f"--hostname={queue}-{os.getpid()}@%h"]
    _become_worker(queue).worker_main(["--quiet", "worker", *options, "--without-mingle", "--without-gossip"])


class Supervisor:
    """While it is open, runs each target in a process of its own, restarts any that ends, and sweeps jobs."""

    def __init__(self, targets: list[Callable[[], None]]) -> None:
        self._targets = targets
        self._processes: list[BaseProcess] = []
        self._closing = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> None:
        from workspace.jobs.workers import repeat, sweep

        self._processes = [self._start(target) for target in self._targets]
        self._watcher.start()
        threading.Thread(target=repeat, args=[sweep, 0.5], daemon=True).start()

    def __exit__(self, *exception: object) -> None:
        self._closing.set()
        self._watcher.join()
        for process in self._processes:
            process.terminate()
        for process in self._processes:
            process.join()
            self._release_jobs(process)

    @staticmethod
    def _start(target: Callable[[], None]) -> BaseProcess:
        process = multiprocessing.Process(target=target)
        process.start()
        return process

    @staticmethod
    def _release_jobs(process: BaseProcess) -> None:
        from workspace.jobs.workers import release_jobs_of

        close_old_connections()
        with suppress(DatabaseError):  # Then the sweeper finds them when their lease ends.
            release_jobs_of(process.pid or 0)

    def _watch(self) -> None:
        while not self._closing.wait(0.3):
            for index, process in enumerate(self._processes):
                if not process.is_alive():
                    logger.warning("A worker ended with code %s and is started again", process.exitcode)
                    self._release_jobs(process)
                    self._processes[index] = self._start(self._targets[index])
