"""Private PostgreSQL, Redis and S3 servers, which a test may stop without harming anything else."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import psycopg
import redis


class MissingProgramError(Exception):
    pass


def find_program(name: str) -> str:
    debian_postgresql = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    if path := shutil.which(name) or next(map(str, debian_postgresql), None):
        return path
    raise MissingProgramError(f"needs {name} on the PATH")


def free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        return [
            held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


def wait_until[Found](
    condition: Callable[[], Found], what: str, *ignored: type[Exception], limit_s: float = 180
) -> Found:
    deadline_s = time.monotonic() + limit_s
    while time.monotonic() < deadline_s:
        try:
            if found := condition():
                return found
        except ignored:
            pass
        time.sleep(0.1)
    raise TimeoutError(f"Waited in vain for {what}")


class Service:
    """A server with a temporary folder and a free port. As a context manager it runs, and is then removed."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="juncture-service-"))
        (self.port,) = free_ports(1)

    def start(self) -> None:
        raise NotImplementedError

    def _launch(self, *command: object, **options: Any) -> None:
        with (self.folder / "log").open("ab") as log:
            self._process = subprocess.Popen(
                [*map(str, command)], stdout=log, stderr=log, cwd=self.folder, **options
            )

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def __enter__(self) -> Self:
        try:
            self.start()
        except MissingProgramError:
            shutil.rmtree(self.folder)
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)


class Redis(Service):
    @property
    def url(self) -> str:
        return f"redis://127.0.0.1:{self.port}/0"

    def start(self) -> None:
        self._launch(find_program("redis-server"), "--bind", "127.0.0.1", "--port", self.port, "--save", "")
        wait_until(self._ping, "Redis", redis.RedisError)

    def _ping(self) -> object:
        with redis.Redis.from_url(self.url) as client:
            return client.ping()

    def holds_jobs(self) -> bool:
        with redis.Redis.from_url(self.url) as client:
            return bool(client.exists("quick", "long"))

    def empty(self) -> None:
        with redis.Redis.from_url(self.url) as client:
            client.flushall()


class PostgreSQL(Service):
    def url(self, database: str) -> str:
        return f"postgres://juncture@127.0.0.1:{self.port}/{database}"

    def start(self) -> None:
        cluster = self.folder / "cluster"
        # PostgreSQL refuses to run as root.
        user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if not cluster.exists():
            command = [
                find_program("initdb"),
                str(cluster),
                "-Ujuncture",
                "-Atrust",
                "-EUTF8",
                "--no-locale",
                "--no-sync",
            ]
            if user:
                shutil.chown(self.folder, user)
            subprocess.run(command, user=user, cwd=self.folder, check=True, capture_output=True)
        self._launch(
            find_program("postgres"), "-D", cluster, "-h", "127.0.0.1", "-p", self.port, "-k", "", user=user
        )
        wait_until(lambda: self._execute("SELECT 1"), "PostgreSQL", psycopg.OperationalError)

    def stop(self) -> None:
        """Without a checkpoint, as in a power cut: the next start recovers from the log."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def create_database(self) -> str:
        name = f"juncture_{time.time_ns()}"
        self._execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _execute(self, statement: str) -> bool:
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)
        return True


class S3(Service):
    """SeaweedFS, with one bucket."""

    @property
    def environment(self) -> dict[str, str]:
        return {
            "JUNCTURE_S3_BUCKET": "juncture",
            "JUNCTURE_S3_ENDPOINT": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "test-key",
            "AWS_SECRET_ACCESS_KEY": "test-secret",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def start(self) -> None:
        import boto3
        from botocore.exceptions import BotoCoreError, ClientError

        names = [
            f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")
        ]
        ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.port = ports["s3.port"]
        self._launch(
            *(
                find_program("weed"),
                "server",
                "-s3",
                f"-dir={self.folder}",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
            ),
            *(
                "-master.telemetry=false",
                "-master.peers=none",
                "-master.volumeSizeLimitMB=256",
                "-volume.max=64",
            ),
            *("-s3.port.iceberg=0", *(f"-{name}={port}" for name, port in ports.items())),
            env=os.environ | self.environment,
        )
        _, endpoint, key, secret, region, _ = self.environment.values()
        client = boto3.client(
            "s3", region, endpoint_url=endpoint, aws_access_key_id=key, aws_secret_access_key=secret
        )
        wait_until(lambda: socket.create_connection(("127.0.0.1", self.port)), "S3", OSError).close()
        wait_until(lambda: client.create_bucket(Bucket="juncture"), "the bucket", BotoCoreError, ClientError)
